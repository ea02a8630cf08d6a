//! Taking secrets out of text.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

/// Stands where a secret was. In two parts, so that kioku can write this very file.
pub const MARKER: &str = concat!("[REDACTED", " by kioku]");

/// A shorter value is a placeholder such as `none`, and removing it would mangle ordinary text.
const MIN_KEY_BYTES: usize = 8;

/// Each shape of secret, with a fragment that all its instances hold. A pattern is compiled only once its fragment
/// turns up, which spares most runs the time and memory. Group 1, where there is one, is context that stays.
macro_rules! shapes {
    ($($fragment:literal => $pattern:literal,)*) => {
        [$(($fragment, LazyLock::new(|| Regex::new($pattern).expect("a valid pattern"))),)*]
    };
}

static SHAPES: [(&str, LazyLock<Regex>); 14] = shapes![
    "sk-" => r"(?-u:\b)sk-[A-Za-z0-9_-]{20,}",
    "k_live_" => r"(?-u:\b)[sr]k_live_[A-Za-z0-9]{16,}",
    "gh" => r"(?-u:\b)gh[pousr]_[A-Za-z0-9]{30,}",
    "github_pat_" => r"github_pat_[A-Za-z0-9_]{30,}",
    "glpat-" => r"glpat-[A-Za-z0-9_-]{20,}",
    "AKIA" => r"(?-u:\b)AKIA[A-Z0-9]{16}(?-u:\b)",
    "AIza" => r"(?-u:\b)AIza[A-Za-z0-9_-]{35}",
    "xox" => r"(?-u:\b)xox[abprs]-[A-Za-z0-9-]{10,}",
    "npm_" => r"(?-u:\b)npm_[A-Za-z0-9]{36}",
    "hf_" => r"(?-u:\b)hf_[A-Za-z0-9]{30,}",
    "eyJ" => r"(?-u:\b)eyJ[A-Za-z0-9_-]{8,}\.eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}",
    "Bearer " => r"(Bearer )[A-Za-z0-9._~+/=-]{20,}",
    "://" => r"(://[A-Za-z0-9._%-]+:)[A-Za-z0-9._%~!*+=-]{4,}(?<after>@)",
    "PRIVATE KEY-----" => r"-----BEGIN [A-Z ]*PRIVATE KEY-----[A-Za-z0-9+/=,: \r\n\\-]*?-----END [A-Z ]*PRIVATE KEY-----",
];

/// Knows the keys that kioku holds for one turn.
#[derive(Default)]
pub struct Redactor {
    keys: Vec<String>,
}

impl Redactor {
    pub fn new(keys: impl IntoIterator<Item = String>) -> Self {
        let mut keys: Vec<_> = keys.into_iter().map(|key| key.trim().to_owned()).collect();
        keys.retain(|key| key.len() >= MIN_KEY_BYTES);
        // A key that holds another goes first.
        keys.sort_by_key(|key| std::cmp::Reverse(key.len()));
        Self { keys }
    }

    /// Without kioku's own keys: for all that a model sees.
    pub fn without_keys<'a>(&self, text: impl Into<Cow<'a, str>>) -> Cow<'a, str> {
        let remove =
            |text: Cow<'a, str>, key: &String| if text.contains(key) { text.replace(key, MARKER).into() } else { text };
        self.keys.iter().fold(text.into(), remove)
    }

    /// Without anything shaped like a secret either: for what is saved.
    pub fn without_secrets<'a>(&self, text: impl Into<Cow<'a, str>>) -> Cow<'a, str> {
        SHAPES.iter().fold(self.without_keys(text), |text, (fragment, shape)| {
            if text.contains(fragment) && shape.is_match(&text) {
                shape.replace_all(&text, format!("${{1}}{MARKER}${{after}}")).into_owned().into()
            } else {
                text
            }
        })
    }

    /// [`Self::without_keys`] for every string in `value`.
    pub fn remove_keys(&self, value: &mut Value) {
        each_string(value, &|text| *text = self.without_keys(std::mem::take(text)).into_owned());
    }

    /// [`Self::without_secrets`] for every string in `value`.
    pub fn remove_secrets(&self, value: &mut Value) {
        each_string(value, &|text| *text = self.without_secrets(std::mem::take(text)).into_owned());
    }
}

fn each_string(value: &mut Value, change: &impl Fn(&mut String)) {
    match value {
        Value::String(text) => change(text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_string(item, change)),
        Value::Object(fields) => fields.values_mut().for_each(|field| each_string(field, change)),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_shapes_go_and_their_surroundings_stay() {
        let filler = "a1B2".repeat(9);
        let redactor = Redactor::default();
        for prefix in ["sk-proj-", "sk_live_", "ghp_", "github_pat_", "glpat-", "xoxb-", "npm_", "hf_"] {
            assert_eq!(redactor.without_secrets(format!("a={prefix}{filler};")), format!("a={MARKER};"));
        }
        assert_eq!(redactor.without_secrets(format!("Bearer {filler}")), format!("Bearer {MARKER}"));
        assert_eq!(redactor.without_secrets("postgres://me:hunter2@db/x"), format!("postgres://me:{MARKER}@db/x"));
        let pem = format!("x\n-----BEGIN EC {0}-----\n{filler}\n-----END EC {0}-----\ny", "PRIVATE KEY");
        assert_eq!(redactor.without_secrets(pem), format!("x\n{MARKER}\ny"));
    }

    #[test]
    fn ordinary_text_and_placeholder_keys_stay() {
        let text = "none of task-list-rendering-with-long-name at http://localhost:8080/a@b is a secret, though";
        assert_eq!(Redactor::new(["none".into()]).without_secrets(text), text);
    }

    #[test]
    fn a_held_key_goes_whatever_its_shape() {
        assert_eq!(Redactor::new(["plain-words\n".into()]).without_keys("k=plain-words."), format!("k={MARKER}."));
    }
}
