//! Taking secrets out of output that comes in chunks, which may split one.

use std::sync::Arc;

use crate::Redactor;
use crate::redact::{PRIVATE_KEY, SHAPES};

/// No secret is longer. A private key of 8192 bits fits.
const MAX_SECRET_BYTES: usize = 8 << 10;

/// Passes text on at once, except for an end that may turn out to be the start of a secret.
pub struct Scrubber {
    redactor: Arc<Redactor>,
    held: Vec<u8>,
    /// Whether `held` begins at an arbitrary byte, so perhaps inside a secret.
    torn: bool,
}

impl Scrubber {
    pub fn new(redactor: Arc<Redactor>) -> Self {
        Self { redactor, held: Vec::new(), torn: false }
    }

    /// The text that is now known to be clean.
    pub fn push(&mut self, chunk: &[u8]) -> String {
        self.held.extend_from_slice(chunk);
        // A character may be split too.
        let last = self.held.utf8_chunks().last().map(|piece| piece.invalid().len());
        let split_character = self.held.split_off(self.held.len() - last.unwrap_or(0));
        let text = self.take();
        let text = PRIVATE_KEY.remove(self.redactor.without_whole_keys(text.into()));
        let (ready, unsettled) = text.split_at(self.unsettled_from(&text));
        self.held = [unsettled.as_bytes(), &split_character].concat();
        self.redactor.without_secrets(ready).into_owned()
    }

    /// For a flood: keeps, unexamined, only enough for the next `push` to end in `wanted` clean bytes.
    pub fn skim(&mut self, chunk: &[u8], wanted: usize) {
        let room = wanted + MAX_SECRET_BYTES;
        self.torn |= self.held.len() + chunk.len() > room;
        self.held.extend_from_slice(&chunk[chunk.len().saturating_sub(room)..]);
        self.held.drain(..self.held.len().saturating_sub(room));
    }

    /// What was held back, once no more will come.
    pub fn flush(&mut self) -> String {
        let text = self.take();
        self.redactor.without_secrets(text).into_owned()
    }

    fn take(&mut self) -> String {
        let held = std::mem::take(&mut self.held);
        let first_space = std::mem::take(&mut self.torn).then(|| held.iter().position(u8::is_ascii_whitespace));
        String::from_utf8_lossy(&held[first_space.flatten().unwrap_or(0)..]).into_owned()
    }

    fn unsettled_from(&self, text: &str) -> usize {
        let recent = kioku_protocol::text::tail(text, MAX_SECRET_BYTES);
        let word = recent.rfind(|c: char| c.is_ascii_whitespace()).map_or(0, |space| space + 1);
        let keys = self.redactor.keys.iter().filter_map(|key| unfinished(recent, key).next());
        let shapes = SHAPES.iter().filter_map(|shape| {
            // An opening may end in a space, just before the last word.
            let from = recent.floor_char_boundary(word.saturating_sub(shape.opening.len()));
            let whole = recent[from..].match_indices(shape.opening).map(|(at, _)| from + at);
            let in_a_word = |at: usize| {
                shape.opening.starts_with(char::is_lowercase) && recent[..at].ends_with(char::is_alphanumeric)
            };
            let whole = whole.filter(|at| at + shape.opening.len() >= word);
            whole.chain(unfinished(recent, shape.opening)).find(|at| !in_a_word(*at))
        });
        let block = recent.rfind(PRIVATE_KEY.opening).filter(|at| {
            let header = recent[*at..].split_once('\n').map(|(header, _)| header);
            header.is_none_or(|header| header.contains("PRIVATE KEY"))
        });
        text.len() - recent.len() + keys.chain(shapes).chain(block).min().unwrap_or(recent.len())
    }
}

/// Where `text` ends in a start of `wanted`, longest first.
fn unfinished(text: &str, wanted: &str) -> impl Iterator<Item = usize> {
    let starts = text.len().saturating_sub(wanted.len() - 1)..text.len();
    starts.filter(move |at| text.get(*at..).is_some_and(|end| wanted.starts_with(end)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::MARKER;

    fn scrubber() -> Scrubber {
        Scrubber::new(Redactor::new(["held key of plain words".into()]).into())
    }

    #[test]
    fn the_result_is_the_same_however_the_output_is_cut() {
        let filler = "a1B2".repeat(9);
        let text = format!(
            "記憶 held key of plain words, sk-{filler} ghp_{filler}\nAuthorization: Bearer {filler}\n\
             db://me:hunter2@db/x DB_PASSWORD='{filler}'\n-----BEGIN {0}-----\n{filler}\n{filler}\n-----END {0}-----\n\
             -----BEGIN CERTIFICATE-----\n{filler}\nheld key npm_{filler}",
            "PRIVATE KEY"
        );
        let whole = scrubber().redactor.without_secrets(&text);
        assert_eq!(whole.matches(MARKER).count(), 8);
        for size in 1..text.len() {
            let mut scrubber = scrubber();
            let pushed: String = text.as_bytes().chunks(size).map(|chunk| scrubber.push(chunk)).collect();
            assert_eq!(pushed + &scrubber.flush(), whole, "in chunks of {size}");
        }
    }

    #[test]
    fn ordinary_output_is_not_held_back() {
        for text in ["begun", "....F.", "Name: ", "see http://localhost/\n"] {
            assert_eq!(scrubber().push(text.as_bytes()), text);
        }
    }

    #[test]
    fn a_skimmed_flood_never_starts_inside_a_secret() {
        for wanted in 100..150 {
            let mut scrubber = scrubber();
            scrubber.skim(format!("ghp_{}\n", "Z".repeat(36)).repeat(1000).as_bytes(), wanted);
            let text = scrubber.push(b"end\n");
            assert!(text.ends_with("end\n") && !text.contains('Z'), "{text}");
        }
    }
}
