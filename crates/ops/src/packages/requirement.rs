//! Moves a requirement in Cargo.toml or pyproject.toml to a version, and leaves every other byte as it is.

use std::ops::Range;

use regex::Regex;
use toml_edit::{Document, Item, Value};

use super::project::Manager;

const CARGO_TABLES: [&str; 3] = ["dependencies", "dev-dependencies", "build-dependencies"];
/// A string that holds one version, after at most one of Cargo's simple operators.
const CARGO: &str = r#"^["']\s*[=^~]?\s*(?<version>[0-9][0-9A-Za-z.+-]*)\s*["']$"#;
/// A name, any extras and other bounds, and then a pin or a lower bound that comes before any marker.
const PYTHON: &str =
    r#"^["']\s*(?<name>[A-Za-z0-9._-]+)[^;@]*?(?<operator>==|>=|~=)\s*(?<version>[0-9][0-9A-Za-z.+!]*)[\s,;)"']"#;

/// A requirement that has no single version to move, such as `1.*`, stays. So does a file that is not TOML.
pub fn moved(manager: Manager, text: &str, name: &str, version: &str) -> String {
    let Ok(document) = Document::parse(text) else { return text.into() };
    let top = document.as_item();
    let (pattern, places) =
        if manager == Manager::Cargo { (CARGO, in_cargo(top, name)) } else { (PYTHON, in_python(top)) };
    let pattern = Regex::new(pattern).expect("a valid pattern");
    let edit = |place: Range<usize>| {
        let found = pattern.captures(&text[place.clone()])?;
        found.name("name").is_none_or(|found| manager.canonical(found.as_str()) == name).then_some(())?;
        let old = found.name("version")?;
        // How many numbers `~=` has says which of them may rise.
        let is_tilde = found.name("operator").is_some_and(|operator| operator.as_str() == "~=");
        let parts = if is_tilde { old.as_str().split('.').count() } else { usize::MAX };
        let new = version.split('.').take(parts).collect::<Vec<_>>().join(".");
        Some((place.start + old.start()..place.start + old.end(), new))
    };
    let mut edits: Vec<_> = places.into_iter().filter_map(edit).collect();
    edits.sort_by_key(|(range, _)| range.start);
    let mut text = text.to_owned();
    edits.into_iter().rev().for_each(|(range, new)| text.replace_range(range, &new));
    text
}

fn entries(table: Option<&Item>) -> impl Iterator<Item = (&str, &Item)> {
    table.and_then(Item::as_table_like).into_iter().flat_map(|table| table.iter())
}

fn in_cargo(top: &Item, name: &str) -> Vec<Range<usize>> {
    let targets = entries(top.get("target")).map(|(_, target)| target);
    let owners = [top].into_iter().chain(top.get("workspace")).chain(targets);
    let all = owners.flat_map(|owner| CARGO_TABLES.iter().flat_map(|table| entries(owner.get(table))));
    let named = all.filter(|(key, entry)| entry.get("package").and_then(Item::as_str).unwrap_or(key) == name);
    named.filter_map(|(_, entry)| entry.get("version").unwrap_or(entry).span()).collect()
}

fn in_python(top: &Item) -> Vec<Range<usize>> {
    let at = |path: &[&str]| path.iter().try_fold(top, |item, key| item.get(key));
    let groups = entries(at(&["project", "optional-dependencies"])).chain(entries(at(&["dependency-groups"])));
    let lists = [at(&["project", "dependencies"]), at(&["tool", "uv", "dev-dependencies"])].into_iter().flatten();
    lists.chain(groups.map(|(_, list)| list)).filter_map(Item::as_array).flatten().filter_map(Value::span).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each `@` stands for the version that must move.
    #[track_caller]
    fn check(manager: Manager, template: &str) {
        for template in [template.to_owned(), format!("\u{feff}\r\n{}", template.replace('\n', "\r\n"))] {
            assert_eq!(moved(manager, &template.replace('@', "1.0"), "a-b", "2.1"), template.replace('@', "2.1"));
        }
    }

    #[test]
    fn moves_each_form_of_a_cargo_requirement() {
        check(
            Manager::Cargo,
            "[workspace.dependencies]\na-b = '@' # why\nother = '1.0'\n[dependencies]\na-b.workspace = true\n\
             [dev-dependencies]\nalias = { package = 'a-b', version = \"=@\" }\n[build-dependencies]\na-b = '1.*'\n\
             [target.'cfg(unix)'.dependencies.a-b]\nversion = '~@'\n",
        );
    }

    #[test]
    fn moves_each_form_of_a_python_requirement() {
        check(
            Manager::Uv,
            "[project]\ndependencies = ['A_b[x] >= @, <3', 'a-bc==1.0', \"a-b; python_version >= '3.9'\"]\n\
             optional-dependencies.x = ['a.b<3,~=@']\n[dependency-groups]\ndev = ['a-b==@', 'a-b==1.*', { x = 1 }]\n",
        );
    }
}
