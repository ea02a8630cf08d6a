//! Positions as language servers count them.

use serde::{Deserialize, Serialize};

pub(crate) type Bytes = std::ops::Range<usize>;

/// Both count from zero, and `character` in UTF-16 units.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position {
    pub line: u32,
    pub character: u32,
}

/// Holds `start` and not `end`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Range {
    pub start: Position,
    pub end: Position,
}

/// A file's text without its byte order mark. Lines end at LF, CRLF or CR.
#[derive(Debug, Clone)]
pub struct Text {
    text: String,
    line_starts: Vec<usize>,
}

impl Text {
    pub fn new(text: String) -> Self {
        let bytes = text.as_bytes();
        let ends =
            memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n")).map(|at| at + 1);
        Self { line_starts: [0].into_iter().chain(ends).collect(), text }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The byte at `position`. None if it is past its line's end or the last line, or halves a character.
    pub fn offset(&self, position: Position) -> Option<usize> {
        let (start, line) = self.line(position.line)?;
        let length = bytes_within(line, position.character as usize);
        (units(&line.as_bytes()[..length]) == position.character as usize).then_some(start + length)
    }

    /// A byte past the end gives the end.
    pub fn position(&self, byte: usize) -> Position {
        let byte = self.text.floor_char_boundary(byte);
        let line = self.line_at(byte);
        let start = self.line_starts[line as usize];
        Position { line, character: units(&self.text.as_bytes()[start..byte]) as u32 }
    }

    pub fn range(&self, bytes: Bytes) -> Range {
        Range { start: self.position(bytes.start), end: self.position(bytes.end) }
    }

    pub fn slice(&self, bytes: Bytes) -> &str {
        &self.text[self.text.floor_char_boundary(bytes.start)..self.text.floor_char_boundary(bytes.end)]
    }

    /// The longest start of `bytes` that has at most `max` UTF-16 units.
    pub fn head(&self, bytes: Bytes, max: usize) -> &str {
        let slice = self.slice(bytes);
        &slice[..bytes_within(slice, max)]
    }

    /// The first byte of a line, and its text without the ending.
    pub fn line(&self, line: u32) -> Option<(usize, &str)> {
        let start = *self.line_starts.get(line as usize)?;
        let end = self.line_starts.get(line as usize + 1).copied().unwrap_or(self.text.len());
        Some((start, self.text[start..end].trim_end_matches(['\r', '\n'])))
    }

    pub(crate) fn line_at(&self, byte: usize) -> u32 {
        (self.line_starts.partition_point(|&start| start <= byte) - 1) as u32
    }
}

fn units(utf8: &[u8]) -> usize {
    utf8.iter().map(|&byte| usize::from(byte & 0xc0 != 0x80) + usize::from(byte >= 0xf0)).sum()
}

fn bytes_within(text: &str, max_units: usize) -> usize {
    let mut used = 0;
    let past = text.char_indices().find(|(_, character)| {
        used += character.len_utf16();
        used > max_units
    });
    past.map_or(text.len(), |(at, _)| at)
}
