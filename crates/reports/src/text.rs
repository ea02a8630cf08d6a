//! Pieces of a line that several formats share.

use std::borrow::Cow;

use crate::{Counts, Verdict};

const MAX_LABEL_BYTES: usize = 250;
const MAX_DEPTH: usize = 32;

/// A line as a terminal would leave it: without colours, and without what a carriage return overwrote.
pub fn plain(bytes: &[u8]) -> Cow<'_, str> {
    let bytes = bytes.trim_ascii_end();
    let bytes = &bytes[memchr::memrchr(b'\r', bytes).map_or(0, |at| at + 1)..];
    let line = String::from_utf8_lossy(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes));
    if !line.contains('\x1b') {
        return line;
    }
    let mut pieces = line.split('\x1b');
    pieces.next().into_iter().chain(pieces.map(after_escape)).collect()
}

fn after_escape(piece: &str) -> &str {
    let rest = match piece.as_bytes().first() {
        Some(b'[') => piece[1..].split_once(|c| ('@'..='~').contains(&c)).map(|(_, rest)| rest),
        Some(b']') => piece.split_once('\x07').map(|(_, rest)| rest),
        Some(b'(') => piece.get(2..),
        _ => piece.get(1..),
    };
    rest.unwrap_or_default()
}

pub fn clip(text: &str, max_bytes: usize) -> &str {
    &text[..text.floor_char_boundary(max_bytes)]
}

/// A name or a place, as far as it is kept.
pub fn label(text: &str) -> &str {
    clip(text, MAX_LABEL_BYTES)
}

pub fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Such as `12ms`, `3 ms` or `0.5s`.
pub fn is_duration(text: &str) -> bool {
    let number = text.strip_suffix("ms").or_else(|| text.strip_suffix('s'));
    number.is_some_and(|number| number.trim_end().split('.').all(is_number))
}

/// The name in `name (12 ms)`.
pub fn before_duration(text: &str) -> Option<&str> {
    text.strip_suffix(')')?.rsplit_once(" (").filter(|(_, time)| is_duration(time)).map(|(name, _)| name)
}

/// Whether it ends in a line number, as `a.rs:3` does.
pub fn is_place(text: &str) -> bool {
    text.rsplit_once(':').is_some_and(|(file, number)| !file.is_empty() && is_number(number))
}

/// The place in a frame of a JavaScript stack, if it is in the project's own code.
pub fn javascript_place(frame: &str) -> Option<&str> {
    let frame = frame.trim().trim_end_matches(" {");
    let place = match frame.strip_suffix(')') {
        Some(frame) => frame.split_once('(')?.1,
        None => frame.rsplit(' ').next()?,
    };
    let is_own = !place.starts_with("node:") && !place.contains("node_modules/");
    (is_own && is_place(place)).then(|| place.trim_start_matches("file://"))
}

/// What a runner's word for some tests says of them.
pub fn verdict(word: &str) -> Option<Verdict> {
    match word {
        "pass" | "passed" | "xpassed" => Some(Verdict::Passed),
        // nextest has "timed out" and "exec failed".
        "fail" | "failed" | "error" | "errors" | "cancelled" | "timed" | "exec" => Some(Verdict::Failed),
        "skipped" | "ignored" | "todo" | "xfailed" => Some(Verdict::Skipped),
        _ => None,
    }
}

/// Adds up the likes of `3 passed` in a summary.
pub fn counts(summary: &str) -> Counts {
    let words = summary.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut counts = Counts::default();
    for (number, word) in words.clone().zip(words.skip(1)) {
        if let (Ok(number), Some(verdict)) = (number.parse(), verdict(word)) {
            counts.add(verdict, number);
        }
    }
    counts
}

/// The groups around a test, known by their indentation.
#[derive(Default)]
pub struct Nesting(Vec<(usize, String)>);

impl Nesting {
    pub fn enter(&mut self, indent: usize, name: &str) {
        self.leave(indent);
        if self.0.len() < MAX_DEPTH {
            self.0.push((indent, label(name).into()));
        }
    }

    pub fn leave(&mut self, indent: usize) {
        self.0.retain(|(outer, _)| *outer < indent);
    }

    pub fn full_name(&mut self, indent: usize, name: &str, separator: &str) -> String {
        self.leave(indent);
        self.0.iter().flat_map(|(_, group)| [group.as_str(), separator]).chain([name]).collect()
    }
}

/// Tells tests from groups, where a group's verdict follows those of its members and is indented less.
#[derive(Default)]
pub struct Groups {
    last_indent: usize,
    /// The indentation of the last failure that no verdict further out has followed.
    failed_at: usize,
}

impl Groups {
    /// False for a group, unless it failed for a reason of its own.
    pub fn counts(&mut self, indent: usize, verdict: Verdict) -> bool {
        let (is_group, member_failed) = (self.last_indent > indent, self.failed_at > indent);
        self.last_indent = indent;
        if verdict == Verdict::Failed || member_failed {
            self.failed_at = indent;
        }
        !is_group || (verdict == Verdict::Failed && !member_failed)
    }
}
