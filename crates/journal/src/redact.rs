//! Taking secrets out of text.

use std::borrow::Cow;
use std::sync::OnceLock;

use regex::Regex;
use serde_json::Value;

/// Stands where a secret was. In two parts, so that kioku can write this very file.
pub const MARKER: &str = concat!("[REDACTED", " by kioku]");

/// So much of either end of a key is removed too, where a shortened text has cut it.
const MIN_PIECE_BYTES: usize = 16;

/// Each shape of secret, after the text that all its instances open with. A pattern is compiled only once its opening
/// turns up, which spares most runs the time and memory. Group 1, where there is one, is context that stays.
macro_rules! shapes {
    ($($opening:literal => $pattern:literal,)* named: $($name:literal),*) => {
        [
            $(Shape { opening: $opening, pattern: $pattern, regex: OnceLock::new() },)*
            $(Shape {
                opening: $name,
                pattern: concat!("(", $name, r#"["']?)[A-Za-z0-9+/=_~!@#%^*-]{8}[A-Za-z0-9+/=_~!@#%^*.-]*"#),
                regex: OnceLock::new(),
            },)*
        ]
    };
}

pub(crate) struct Shape {
    pub opening: &'static str,
    pattern: &'static str,
    regex: OnceLock<Regex>,
}

pub(crate) static PRIVATE_KEY: Shape = Shape {
    opening: "-----BEGIN ",
    pattern: r"-----BEGIN [A-Z ]*PRIVATE KEY-----[A-Za-z0-9+/=,: \t\r\n\\-]*?-----END [A-Z ]*PRIVATE KEY-----",
    regex: OnceLock::new(),
};

pub(crate) static SHAPES: [Shape; 23] = shapes![
    // A private key whose end was cut off.
    "-----BEGIN " => r"-----BEGIN [A-Z ]*PRIVATE KEY-----(?:\r?\n(?:[0-9]+\t)?[A-Za-z0-9+/=]{16,})+",
    "sk-" => r"(?-u:\b)sk-[A-Za-z0-9_-]{20,}",
    "sk_live_" => r"(?-u:\b)sk_live_[A-Za-z0-9]{16,}",
    "rk_live_" => r"(?-u:\b)rk_live_[A-Za-z0-9]{16,}",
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
    named: "SECRET=", "TOKEN=", "PASSWORD=", "API_KEY=", "ACCESS_KEY=", "SECRET_KEY=", "--password=", "--token="
];

impl Shape {
    pub fn remove<'a>(&self, text: Cow<'a, str>) -> Cow<'a, str> {
        let regex = || self.regex.get_or_init(|| Regex::new(self.pattern).expect("a valid pattern"));
        if text.contains(self.opening) && regex().is_match(&text) {
            regex().replace_all(&text, format!("${{1}}{MARKER}${{after}}")).into_owned().into()
        } else {
            text
        }
    }
}

/// Knows the keys that kioku holds for one turn.
#[derive(Clone, Default)]
pub struct Redactor {
    pub(crate) keys: Vec<String>,
    /// Phrases that a person may see but that are not saved, each with its stand-in.
    unsaved: Vec<(String, String)>,
}

impl Redactor {
    pub fn new(keys: impl IntoIterator<Item = String>) -> Self {
        let mut keys: Vec<_> = kioku_protocol::keys::among(keys).collect();
        // A key that holds another goes first.
        keys.sort_by_key(|key| std::cmp::Reverse(key.len()));
        Self { keys, unsaved: Vec::new() }
    }

    /// One that also saves a stand-in for each of these phrases.
    pub fn saving_instead(&self, phrases: impl IntoIterator<Item = (String, String)>) -> Self {
        Self { keys: self.keys.clone(), unsaved: self.unsaved.iter().cloned().chain(phrases).collect() }
    }

    /// Without kioku's own keys: for all that a model sees.
    pub fn without_keys<'a>(&self, text: impl Into<Cow<'a, str>>) -> Cow<'a, str> {
        self.keys.iter().fold(self.without_whole_keys(text.into()), |text, key| without_pieces(text, key))
    }

    pub(crate) fn without_whole_keys<'a>(&self, text: Cow<'a, str>) -> Cow<'a, str> {
        self.keys.iter().fold(text, |text, key| replace(text, key, MARKER))
    }

    /// Without anything shaped like a secret either: for what is saved.
    pub fn without_secrets<'a>(&self, text: impl Into<Cow<'a, str>>) -> Cow<'a, str> {
        let text = self.unsaved.iter().fold(text.into(), |text, (phrase, stand_in)| replace(text, phrase, stand_in));
        SHAPES.iter().fold(PRIVATE_KEY.remove(self.without_keys(text)), |text, shape| shape.remove(text))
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

fn replace<'a>(text: Cow<'a, str>, from: &str, to: &str) -> Cow<'a, str> {
    if text.contains(from) { text.replace(from, to).into() } else { text }
}

/// Removes a long start or end of `key`, unless it goes on as another word does: keys of one kind begin alike.
fn without_pieces<'a>(mut text: Cow<'a, str>, key: &str) -> Cow<'a, str> {
    if key.len() <= MIN_PIECE_BYTES || !key.is_ascii() {
        return text;
    }
    for offset in [0, key.len() - MIN_PIECE_BYTES] {
        let (piece, mut kept, mut done) = (&key[offset..offset + MIN_PIECE_BYTES], String::new(), 0);
        if !text.contains(piece) {
            continue;
        }
        while let Some(at) = text[done..].find(piece).map(|at| done + at) {
            let before = text[done..at].bytes().rev().zip(key[..offset].bytes().rev());
            let after = text[at..].bytes().zip(key[offset..].bytes());
            let start = at - before.take_while(|(a, b)| a == b).count();
            let end = at + after.take_while(|(a, b)| a == b).count();
            let is_cut = offset > 0 || !text[end..].starts_with(|c: char| c.is_ascii_alphanumeric());
            kept.extend([&text[done..start], if is_cut { MARKER } else { &text[start..end] }]);
            done = end;
        }
        kept += &text[done..];
        if kept != text {
            text = kept.into();
        }
    }
    text
}

fn each_string(value: &mut Value, change: &impl Fn(&mut String)) {
    match value {
        Value::String(text) => change(text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_string(item, change)),
        Value::Object(fields) => {
            for (mut name, mut field) in std::mem::take(fields) {
                change(&mut name);
                each_string(&mut field, change);
                fields.insert(name, field);
            }
        }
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
    fn a_value_goes_if_its_name_says_that_it_is_secret() {
        let saved = |text: &'static str| Redactor::default().without_secrets(text).replace(MARKER, "*");
        assert_eq!(
            saved("DB_PASSWORD='correct-horse' x --token=0123.4567 --token=01234567.89"),
            "DB_PASSWORD='*' x --token=0123.4567 --token=*"
        );
        for code in ["TOKEN=$GITHUB_TOKEN", "TOKEN=os.environ['T']", "MAX_TOKENS=100000000", "SORT_KEY=created_at"] {
            assert_eq!(saved(code), code);
        }
    }

    #[test]
    fn a_key_that_was_cut_goes_too() {
        let key = "v1.common-opening.0123456789abcdefghijklmn";
        let seen = |text: String| Redactor::new([key.into()]).without_keys(text).replace(MARKER, "*");
        for cut in MIN_PIECE_BYTES..=key.len() - MIN_PIECE_BYTES {
            assert_eq!(seen(format!("é{}… and …{}é", &key[..cut], &key[cut..])), "é*… and …*é");
        }
        assert_eq!(seen("v1.common-opening.other".into()), "v1.common-opening.other");
    }

    #[test]
    fn a_held_key_goes_whatever_its_shape() {
        assert_eq!(Redactor::new(["plain-words\n".into()]).without_keys("k=plain-words."), format!("k={MARKER}."));
    }
}
