//! Checking a quotation against what was really said or returned.

use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, Result};

use crate::{Evidence, Source};

/// Fewer are found nearly anywhere, and show nothing.
const MIN_QUOTE_BYTES: usize = 6;
const MAX_QUOTE_BYTES: usize = 2048;

/// A text that counts as evidence, and where it stands.
#[derive(Debug, Clone)]
pub struct Witness {
    pub source: Source,
    pub text: String,
}

/// Finds `words`, exactly, in the last of the witnesses that has them. The human's word comes before a tool's.
pub fn quote(witnesses: &[Witness], words: &str) -> Result<Evidence> {
    let words = words.trim();
    let unverified = |why: String| {
        Error::new(Code::Unverified, format!("the quotation `{}` {why}", one_line(words, 80)))
            .hint("Nothing was saved. Copy a passage exactly from the user's message or a tool's result.")
    };
    if !(MIN_QUOTE_BYTES..=MAX_QUOTE_BYTES).contains(&words.len()) {
        return Err(unverified(format!("must have {MIN_QUOTE_BYTES} to {MAX_QUOTE_BYTES} bytes")));
    }
    let having = witnesses.iter().filter(|witness| witness.text.contains(words));
    match having.max_by_key(|witness| matches!(witness.source, Source::Human { .. })) {
        Some(witness) => Ok(Evidence { quote: words.into(), source: witness.source.clone() }),
        None => Err(unverified("is in none of the user's messages or the tools' results".into())),
    }
}
