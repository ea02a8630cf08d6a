//! Regular expressions for a Lisp image that has no cl-ppcre.

use kioku_journal::blocking;
use kioku_protocol::{Code, Error, Result};
use parking_lot::Mutex;
use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Call, Kind, Offered, Operation, Output};

/// Bounds the server's memory, whatever a worker asks for.
const MAX_SPANS: usize = 1_000_000;

/// The character offsets of a match and then of each of its groups.
type Spans = Vec<Option<[usize; 2]>>;

/// Returns where `pattern` matches in each of `texts`. `regex-match` and the like call it if cl-ppcre is missing.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MatchRegex {
    pattern: String,
    texts: Vec<String>,
    /// Every match, and not only the first in each text.
    all: Option<bool>,
}

impl Operation for MatchRegex {
    const NAME: &str = "match_regex";
    const PART_OF: &str = "lisp_eval";
    const KIND: Kind = Kind::Read;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, _: &Call) -> Result<Output> {
        blocking(move || Output::json(self.find()?)).await?
    }
}

impl MatchRegex {
    fn find(&self) -> Result<Vec<Vec<Spans>>> {
        let regex = compile(&self.pattern)?;
        let mut left = MAX_SPANS / regex.captures_len();
        let in_text = |text: &String| {
            let most = if self.all == Some(true) { left + 1 } else { 1 };
            let found: Vec<_> = matches(&regex, text).take(most).collect();
            left = left.checked_sub(found.len()).ok_or_else(|| {
                Error::new(Code::LimitExceeded, format!("the limit of {MAX_SPANS} matches and groups is passed"))
                    .hint("Match a part of the text at a time, or install cl-ppcre.")
            })?;
            Ok(found)
        };
        self.texts.iter().map(in_text).collect()
    }
}

/// A loop tends to use one pattern throughout, so the last is kept.
fn compile(pattern: &str) -> Result<Regex> {
    static LAST: Mutex<Option<Regex>> = Mutex::new(None);
    if let Some(last) = LAST.lock().as_ref().filter(|last| last.as_str() == pattern) {
        return Ok(last.clone());
    }
    let regex = Regex::new(pattern).map_err(|cause| {
        let needs_library = cause.to_string().contains("not supported");
        Error::new(Code::InvalidArgument, format!("{cause}{}", if needs_library { " without cl-ppcre" } else { "" }))
    })?;
    *LAST.lock() = Some(regex.clone());
    Ok(regex)
}

/// As in Perl, and unlike in `captures_iter`, an empty match may follow directly on another match.
fn matches<'a>(regex: &'a Regex, text: &'a str) -> impl Iterator<Item = Spans> + 'a {
    let (mut next, mut counted_bytes, mut counted_chars) = (Some(0), 0, 0);
    std::iter::from_fn(move || {
        let groups = regex.captures_at(text, next?)?;
        let whole = groups.get_match();
        counted_chars += text[counted_bytes..whole.start()].chars().count();
        counted_bytes = whole.start();
        next = match whole.is_empty() {
            true => text[whole.end()..].chars().next().map(|skipped| whole.end() + skipped.len_utf8()),
            false => Some(whole.end()),
        };
        let offset = |byte| counted_chars + text[counted_bytes..byte].chars().count();
        Some(groups.iter().map(|group| group.map(|group| [group.start(), group.end()].map(offset))).collect())
    })
}
