//! Secrets that have no telling shape, but that the sentence around them gives away.

use std::sync::LazyLock;

use regex::{Captures, Regex};

const STAND_IN: &str = "[REDACTED]";
const NOUNS: [&str; 6] = ["passw", "passphrase", "secret", "token", "key", "パスワード"];

static STATED: LazyLock<Regex> = LazyLock::new(|| {
    let noun = r"(?i-u:pass(?:word|wd|phrase)|secret|token|(?:api|access|secret)[ _-]?key)|パスワード";
    let pattern = format!(
        r#"((?:{noun})(?: (?:for|of|to) [ -~]{{1,40}}?)?(?: is |["']?[ ]?[:=][ ]?|は[ ]?)["'`]?)([!#-&(-_a-~]{{6,}})"#
    );
    Regex::new(&pattern).expect("a valid pattern")
});

/// Takes the value out of "the password is hunter2", and leaves "the password is stored in the vault".
pub fn without_stated(text: String) -> String {
    let lower = text.to_ascii_lowercase();
    if !NOUNS.iter().any(|noun| lower.contains(noun)) {
        return text;
    }
    let replace = |found: &Captures<'_>| {
        let value = found[2].trim_end_matches(['.', ',', ';', ')']);
        let is_a_place = value.starts_with(['/', '~', '$', '.', '[']) || value.contains("://");
        let is_mixed =
            value.contains(|c: char| c.is_ascii_digit()) && value.contains(|c: char| c.is_ascii_alphabetic());
        if is_mixed && !is_a_place { [&found[1], STAND_IN, &found[2][value.len()..]].concat() } else { found[0].into() }
    };
    STATED.replace_all(&text, replace).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stated_secret_goes_and_talk_of_one_stays() {
        for (text, left) in [
            ("The password is hunter2.", "The password is [REDACTED]."),
            ("the API key for staging is `a8f3k2j9x`", "the API key for staging is `[REDACTED]`"),
            ("パスワードはs3cr3t!です", "パスワードは[REDACTED]です"),
        ] {
            assert_eq!(without_stated(text.into()), left);
        }
        for text in ["The password is stored in the vault", "token: $CI_TOKEN2", "the secret is ~/.keys/s3.json"] {
            assert_eq!(without_stated(text.into()), text);
        }
    }
}
