use std::os::unix::fs::symlink;

use super::*;
use crate::instructions::{self, Instruction};

fn along(fixture: &Fixture, dir: &str) -> Vec<Instruction> {
    let may_read = |path: &Path| !path.starts_with(fixture.root.join(".ssh"));
    instructions::along(&fixture.repo(), &fixture.repo().join(dir), Some(&fixture.root), &may_read)
}

fn paths<'a>(fixture: &Fixture, found: &'a [Instruction]) -> Vec<&'a str> {
    found.iter().map(|one| one.path.strip_prefix(&fixture.root).unwrap().to_str().unwrap()).collect()
}

#[test]
fn each_folder_on_the_way_down_gives_one_file() {
    let fixture = Fixture::new();
    for path in ["AGENTS.md", "repo/AGENTS.md", "repo/CLAUDE.md", "repo/a/b/CLAUDE.md", "repo/c/AGENTS.md"] {
        fixture.write(path, "\u{feff}one\r\ntwo\r\n");
    }
    let found = along(&fixture, "a/b");
    assert_eq!(paths(&fixture, &found), ["repo/AGENTS.md", "repo/a/b/CLAUDE.md"]);
    assert_eq!(found[0].text, "one\ntwo\n");
    assert_eq!(paths(&fixture, &along(&fixture, "..")), ["repo/AGENTS.md"]);
}

#[test]
fn imports_are_followed_once_and_never_inside_code() {
    let fixture = Fixture::new();
    let text =
        "See @docs/a.md, and (@~/mine.md). Ask @alice or me@no.md.\n`x @no.md`\n\n```\n@no.md\n```\n\n    @no.md\n";
    fixture.write("repo/CLAUDE.md", text);
    symlink("CLAUDE.md", fixture.repo().join("AGENTS.md")).unwrap();
    fixture.write("repo/docs/a.md", "- @b.md");
    fixture.write("repo/docs/b.md", "@a.md @../CLAUDE.md");
    fixture.write("repo/no.md", "no");
    fixture.write("mine.md", "mine");
    assert_eq!(
        paths(&fixture, &along(&fixture, "")),
        ["repo/CLAUDE.md", "repo/docs/a.md", "repo/docs/b.md", "mine.md"]
    );
}

#[test]
fn a_repository_cannot_import_or_link_to_what_the_agent_may_not_read() {
    let fixture = Fixture::new();
    for name in ["one", "two", "three"] {
        fixture.write(format!(".ssh/{name}"), "PRIVATE");
    }
    fixture.write("repo/a/CLAUDE.md", "@~/.ssh/one @link/two");
    symlink("../../.ssh", fixture.repo().join("a/link")).unwrap();
    symlink("../.ssh/three", fixture.repo().join("AGENTS.md")).unwrap();
    let found = along(&fixture, "a");
    assert!(found.iter().all(|one| !one.text.contains("PRIVATE")), "{found:?}");
    assert_eq!(found.iter().filter(|one| one.text.contains("may not read")).count(), 3);

    fixture.write("kioku/CLAUDE.md", "@~/.ssh/one");
    assert_eq!(instructions::user(&fixture.home)[1].text, "PRIVATE");
}

#[test]
fn size_depth_and_number_are_bounded_with_a_notice() {
    let last_notice = |fixture: &Fixture, dir| along(fixture, dir).pop().unwrap().notice.unwrap();
    let large = Fixture::new();
    for path in ["repo/AGENTS.md", "repo/a/AGENTS.md", "repo/a/b/AGENTS.md"] {
        large.write(path, "x".repeat(1 << 20));
    }
    assert!(last_notice(&large, "").contains("first 65536 bytes"));
    assert!(last_notice(&large, "a/b").contains("limit of 128 KiB"));
    assert!(along(&large, "a/b").iter().map(|one| one.text.len()).sum::<usize>() < 130 << 10);

    let many = Fixture::new();
    many.write("repo/CLAUDE.md", "@0");
    (0..100).for_each(|n| many.write(format!("repo/{n}"), format!("@{}", n + 1)));
    assert!(last_notice(&many, "").contains("5 deep"));
    (0..100).for_each(|n| many.write(format!("repo/{n}"), "text"));
    many.write("repo/CLAUDE.md", (0..100).map(|n| format!("@{n} ")).collect::<String>());
    assert!(last_notice(&many, "").contains("first 64 imports"));
    assert_eq!(along(&many, "").len(), 66);
}
