//! The written pages keep up with the product: their links, and their lists of flags and error codes.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use kioku_test_support::*;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(root().join(path)).unwrap()
}

/// From the top of the repository.
fn pages() -> Vec<PathBuf> {
    let files =
        fs::read_dir(root().join("docs")).unwrap().map(|file| Path::new("docs").join(file.unwrap().file_name()));
    files.filter(|path| path.extension().is_some_and(|it| it == "md")).collect()
}

/// The text that is not between a pair of `mark`.
fn outside(text: &str, mark: &str) -> String {
    text.split(mark).step_by(2).collect()
}

/// As GitHub makes them from the headings.
fn anchors(page: &Path) -> BTreeSet<String> {
    let anchor = |title: &str| {
        let kept = title.chars().filter(|c| c.is_alphanumeric() || " -_".contains(*c));
        kept.collect::<String>().trim().replace(' ', "-").to_lowercase()
    };
    outside(&read(page), "```").lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}

#[test]
fn every_link_leads_somewhere_and_the_readme_lists_every_page() {
    let (mut faults, readme) = (Vec::new(), read("README.md"));
    let unlisted = pages().into_iter().filter(|page| !readme.contains(&format!("]({})", page.display())));
    faults.extend(unlisted.map(|page| format!("README.md does not list {}", page.display())));
    for page in pages().into_iter().chain(["README.md", "ARCHITECTURE.md"].map(PathBuf::from)) {
        let prose = outside(&outside(&read(&page), "```"), "`");
        let links = prose.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            if !root().join(&target).exists() || !(anchor.is_empty() || anchors(&target).contains(anchor)) {
                faults.push(format!("{} links to {link}", page.display()));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn every_flag_has_help_and_is_on_some_page() {
    let text: String = pages().iter().map(read).collect();
    let words: BTreeSet<_> = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').collect();
    // One run names the flags of all commands, one on each line.
    let script = TestHome::without_model().kioku(["completions", "fish"]).success().stdout;
    let flags = script.lines().filter(|line| line.starts_with("complete ")).filter_map(|line| {
        let options = line.split(" -d ").next()?;
        Some((format!("--{}", options.split_once(" -l ")?.1.split(' ').next()?), line))
    });
    let (known, faulty): (Vec<_>, Vec<_>) =
        flags.partition(|(flag, line)| words.contains(flag.as_str()) && line.contains(" -d "));
    assert!(faulty.is_empty(), "{faulty:#?}");
    assert!(known.iter().any(|(flag, _)| flag == "--fail-on"));
}

#[test]
fn the_page_on_errors_has_exactly_the_codes() {
    let (source, page) = (read("crates/protocol/src/error.rs"), read("docs/errors.md"));
    let variants = source.split_once("pub enum Code {").unwrap().1.split_once('}').unwrap().0;
    let names = variants.lines().filter(|line| !line.contains("//")).filter_map(|line| line.trim().strip_suffix(','));
    let rows = page.lines().filter_map(|row| Some(row.strip_prefix("| `")?.split_once('`')?.0));
    let documented: BTreeSet<_> = rows.map(|code| code.replace('_', "")).collect();
    assert_eq!(documented, names.map(str::to_uppercase).collect());
}
