//! Comparing a recorded result with a new one, without what differs in every run.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use crate::words::outline;

/// They tell of the worker, the task or the sandbox, which a replay does not share.
const CIRCUMSTANCES: [&str; 6] = ["generation", "ref", "checks", "notices", "hint", "agent"];

/// One of kioku's IDs, or the commit that `git commit` reports.
static ID: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?-u)\b(?<own>[0-9a-hjkmnp-tv-z]{12})\b|\[[!-~]+ (?:\(root-commit\) )?(?<commit>[0-9a-f]{7,40})\]")
});
static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?-u)\b[0-9a-z]{7,40}\b"));
/// A Lisp value's reference.
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?-u)\br\d+\.\d+\b"));
static PASSING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x-u)
          \b\d{4}-\d\d-\d\d[T\x20]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?Z?
        | \b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\x20)?(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)
          \x20+\d\d?\x20\d\d:\d\d(?::\d\d)?
        | \b\d\d:\d\d:\d\d(?:[.,]\d+)?
        | \b(?:\d+m)?\d+(?:\.\d+)?\x20?(?:ns|us|(?u:µ)s|ms|s|secs?|seconds?)\b
        | \bduration_ms:?\x20[\d.]+
        | \b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b
        | \{[0-9A-F]{8,16}\} | \bat\x200x[0-9a-f]{8,16}\b",
    )
});

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

/// Learns which new ID stands for each recorded one.
#[derive(Default)]
pub struct Comparer {
    ids: HashMap<String, String>,
    references: HashMap<String, String>,
}

impl Comparer {
    /// Recorded arguments as they must read now.
    pub fn translate(&self, arguments: &Value) -> Value {
        let mut arguments = each_text(arguments, &|text| renamed(text, &WORD, &self.ids));
        for name in ["ref", "code"] {
            if let Some(Value::String(text)) = arguments.get_mut(name) {
                *text = renamed(text, &REFERENCE, &self.references);
            }
        }
        if let Some(Value::String(op)) = arguments.get_mut("op")
            && let Some((_, new)) = self.ids.iter().find(|(old, _)| !op.is_empty() && old.starts_with(op.as_str()))
        {
            op.clone_from(new);
        }
        arguments
    }

    /// The two as they were compared, if they differ.
    pub fn difference(&mut self, recorded: &Value, replayed: &Value) -> Option<(String, String)> {
        for (name, known) in [("op", &mut self.ids), ("ref", &mut self.references)] {
            if let (Some(old), Some(new)) = (recorded[name].as_str(), replayed[name].as_str()) {
                known.insert(old.into(), new.into());
            }
        }
        let [old, new] =
            [recorded, replayed].map(|result| PASSING.replace_all(&outline(&steady(result)), "…").into_owned());
        for (old, new) in ids(&old).zip(ids(&new)).filter(|(old, new)| old != new) {
            let ((old, is_commit), (new, _)) = (old, new);
            if is_commit || is_random(old) || is_random(new) {
                self.ids.entry(old.into()).or_insert_with(|| new.into());
            }
        }
        Some((renamed(&old, &WORD, &self.ids), new)).filter(|(old, new)| old != new)
    }
}

fn renamed(text: &str, name: &Regex, new: &HashMap<String, String>) -> String {
    name.replace_all(text, |old: &Captures<'_>| new.get(&old[0]).map_or(&old[0], String::as_str).to_owned())
        .into_owned()
}

fn ids(text: &str) -> impl Iterator<Item = (&str, bool)> {
    ID.captures_iter(text).filter_map(|found| {
        let commit = found.name("commit");
        Some((commit.or(found.name("own"))?.as_str(), commit.is_some()))
    })
}

/// Neither a word nor a number.
fn is_random(word: &str) -> bool {
    word.contains(|c: char| c.is_ascii_digit()) && word.contains(|c: char| c.is_ascii_alphabetic())
}

fn steady(result: &Value) -> Value {
    let is_steady = |name: &str| !CIRCUMSTANCES.contains(&name) && !name.ends_with("_ms") && !name.ends_with("_at");
    match result {
        // A Lisp value is the model's own data, whatever its keys are.
        Value::Object(fields) => fields
            .iter()
            .filter(|(name, _)| is_steady(name))
            .map(|(name, field)| (name.clone(), if name == "value" { field.clone() } else { steady(field) }))
            .collect(),
        Value::Array(items) => items.iter().map(steady).collect(),
        other => other.clone(),
    }
}

/// `value` with the folder `to` wherever it names the folder `from`.
pub fn moved(value: &Value, from: &str, to: &str) -> Value {
    let in_name = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_');
    each_text(value, &|text| {
        let mut parts = text.split(from);
        let mut all = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let is_other = all.ends_with(in_name) || part.strip_prefix('.').unwrap_or(part).starts_with(in_name);
            all.extend([if is_other { from } else { to }, part]);
        }
        all
    })
}

fn each_text(value: &Value, change: &impl Fn(&str) -> String) -> Value {
    match value {
        Value::String(text) => change(text).into(),
        Value::Array(items) => items.iter().map(|item| each_text(item, change)).collect(),
        Value::Object(fields) => fields.iter().map(|(name, field)| (name.clone(), each_text(field, change))).collect(),
        other => other.clone(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn differ(old: &str, new: &str) -> bool {
        Comparer::default().difference(&json!({ "output": old }), &json!({ "output": new })).is_some()
    }

    #[test]
    fn times_and_ids_are_ignored() {
        for (old, new) in [
            ("3 passed in 0.12s", "3 passed in 11.5s"),
            ("took 5 ms", "took 800µs"),
            ("real\t0m0.003s", "real\t1m2.000s"),
            ("Fri Jan  2 23:59:59 UTC", "Sat Jan  3 00:00:01 UTC"),
            ("at 2025-01-02T03:04:05.678Z", "at 2025-02-03T04:05:06Z"),
            ("#<HASH-TABLE {1004A3B2C3}>", "#<HASH-TABLE {10077700F3}>"),
            ("\ncandidate-0a1b2c3d4e5f", "\ncandidate-zzzzzzzzzzz9"),
            ("[main 12ab34c] Fix\n12ab34c Fix", "[main 7654321] Fix\n7654321 Fix"),
        ] {
            assert!(!differ(old, new), "{old}");
        }
    }

    #[test]
    fn counts_words_and_digests_are_not() {
        for (old, new) in [
            ("3 passed in 0.12s", "4 passed in 0.12s"),
            ("5 samples", "6 samples"),
            ("100000000000", "100000000001"),
            ("transparency", "enhancements"),
            ("d41d8cd98f00b204e9800998ecf8427e", "0cc175b9c0f1b6a831c399e269772661"),
            ("a\n", "a"),
        ] {
            assert!(differ(old, new), "{old}");
        }
    }

    #[test]
    fn later_arguments_get_the_new_ids_and_the_new_folder() {
        let mut comparer = Comparer::default();
        assert_eq!(comparer.difference(&json!({ "ref": "r1.3" }), &json!({ "ref": "r1.2" })), None);
        assert_eq!(comparer.translate(&json!({ "ref": "r1.3" })), json!({ "ref": "r1.2" }));
        assert_eq!(comparer.difference(&json!({ "op": "aaaaaaaaaaaa" }), &json!({ "op": "bbbbbbbbbbbb" })), None);
        assert_eq!(
            comparer.translate(&json!({ "op": "aaa", "code": "(f \"aaaaaaaaaaaa\")" })),
            json!({ "op": "bbbbbbbbbbbb", "code": "(f \"bbbbbbbbbbbb\")" })
        );
        assert_eq!(
            moved(&json!("/a/b /a/b/c /a/bc /x/a/b /a/b.old /a/b."), "/a/b", "/t"),
            "/t /t/c /a/bc /x/a/b /a/b.old /t."
        );
    }
}
