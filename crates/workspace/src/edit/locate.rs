//! Finding the text that an edit means, or explaining why that is not possible.

use std::collections::HashMap;
use std::ops::Range;

use crate::text::{STRAY_BYTE, clip};
use crate::{Error, ErrorKind, Result};

/// Loose matching and suggestions take several times a file's size in memory.
const MAX_LOOSE_BYTES: usize = 4 << 20;
const MAX_MATCHES: usize = 1_000_000;
const SHOWN_LINE_BYTES: usize = 200;
const SHOWN_LINES: usize = 12;

pub struct Matches {
    pub ranges: Vec<Range<usize>>,
    loose: bool,
}

impl Matches {
    pub fn note(&self) -> Option<String> {
        let count = (self.ranges.len() > 1).then(|| format!("Replaced {} matches.", self.ranges.len()));
        let loose = self.loose.then(|| "old_text matched apart from quotes, dashes or trailing spaces.".to_owned());
        count.into_iter().chain(loose).reduce(|first, second| format!("{first} {second}"))
    }
}

pub fn find(text: &str, wanted: &str, all: bool, display: &str) -> Result<Matches> {
    let mut matches = Matches { ranges: occurrences(text, wanted, all), loose: false };
    if matches.ranges.is_empty() && text.len() <= MAX_LOOSE_BYTES && !wanted.trim().is_empty() {
        let (folded, origins) = fold(text);
        let ranges = occurrences(&folded, &fold(wanted).0, all).into_iter().map(|range| {
            let last = origins[range.end - 1] as usize;
            origins[range.start] as usize..text.ceil_char_boundary(last + 1)
        });
        matches = Matches { ranges: ranges.collect(), loose: true };
    }
    match matches.ranges.len() {
        0 => Err(no_match(text, wanted, display)),
        count if count > MAX_MATCHES => {
            let message = format!("old_text is in more than {MAX_MATCHES} places in {display}");
            Err(Error::new(ErrorKind::TooLarge, message).hint("Give more of the text, or use a command."))
        }
        count if count > 1 && !all => Err(ambiguous(text, &matches.ranges, display)),
        _ => Ok(matches),
    }
}

fn occurrences(text: &str, wanted: &str, all: bool) -> Vec<Range<usize>> {
    let at = |start: usize| start..start + wanted.len();
    let mut ranges: Vec<_> = text.match_indices(wanted).take(MAX_MATCHES + 1).map(|(start, _)| at(start)).collect();
    // A second match that overlaps the first makes a single edit just as ambiguous.
    if let ([only], false) = (&ranges[..], all || wanted.is_empty()) {
        let next = text.ceil_char_boundary(only.start + 1);
        ranges.extend(text[next..].find(wanted).map(|start| at(next + start)));
    }
    ranges
}

/// The text without the differences that are hard to see or to type, and where each of its bytes came from.
fn fold(text: &str) -> (String, Vec<u32>) {
    let (mut folded, mut origins) = (String::new(), Vec::new());
    for (at, character) in text.char_indices() {
        if character == '\n' {
            folded.truncate(folded.trim_end_matches([' ', '\t']).len());
            origins.truncate(folded.len());
        }
        folded.push(match character {
            '\u{2018}'..='\u{201b}' => '\'',
            '\u{201c}'..='\u{201f}' => '"',
            '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
            '\u{a0}' | '\u{2002}'..='\u{200a}' | '\u{202f}' => ' ',
            char::REPLACEMENT_CHARACTER => STRAY_BYTE,
            other => other,
        });
        origins.resize(folded.len(), at as u32);
    }
    (folded, origins)
}

fn ambiguous(text: &str, ranges: &[Range<usize>], display: &str) -> Error {
    let mut message = format!("old_text matches {} places in {display}, so nothing was changed:", ranges.len());
    for range in ranges.iter().take(SHOWN_LINES) {
        let index = text[..range.start].matches('\n').count();
        message.push_str(&excerpt(text, index, 1));
    }
    Error::new(ErrorKind::Ambiguous, message).hint("Include more of the lines around it, or set `all` to change each.")
}

fn no_match(text: &str, wanted: &str, display: &str) -> Error {
    let mut message = format!("old_text is not in {display}, so nothing was changed");
    let starts = if text.len() <= MAX_LOOSE_BYTES { nearest(text, wanted) } else { Vec::new() };
    for (rank, start) in starts.into_iter().enumerate() {
        message.push_str(if rank == 0 { ". The nearest text is:" } else { "\nor:" });
        message.push_str(&excerpt(text, start, wanted.lines().count().min(SHOWN_LINES)));
    }
    Error::new(ErrorKind::NoMatch, message)
        .hint("Copy the text exactly as it is in the file, with its indentation and without line numbers.")
}

fn excerpt(text: &str, start: usize, count: usize) -> String {
    let lines = text.lines().zip(1..).skip(start).take(count);
    lines.map(|(line, number): (_, usize)| format!("\n{number}\t{}", clip(line, SHOWN_LINE_BYTES))).collect()
}

/// Where the passages most like `wanted` begin. Each similar line votes for the start that it implies, and a long
/// one counts for more, since a short one is like many.
fn nearest(text: &str, wanted: &str) -> Vec<usize> {
    let probes: Vec<(usize, Vec<[u8; 2]>)> =
        wanted.lines().map(pairs).enumerate().filter(|(_, pairs)| !pairs.is_empty()).take(SHOWN_LINES).collect();
    let mut votes: HashMap<usize, f64> = HashMap::new();
    for (index, line) in text.lines().map(pairs).enumerate() {
        for (offset, probe) in &probes {
            let shared = probe.iter().filter(|pair| line.binary_search(pair).is_ok()).count() as f64;
            // Old text is often part of a line, so what the line has in addition counts for little.
            let score = shared / (0.8 * probe.len() as f64 + 0.2 * line.len() as f64);
            if score >= 0.5 {
                *votes.entry(index.saturating_sub(*offset)).or_default() += score * probe.len() as f64;
            }
        }
    }
    let mut ranked: Vec<(usize, f64)> = votes.into_iter().collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    let best = ranked.first().map_or(0.0, |(_, score)| *score);
    ranked.into_iter().take(3).filter(|(_, score)| *score >= 0.9 * best).map(|(start, _)| start).collect()
}

/// The distinct pairs of neighbouring bytes in a line, sorted.
fn pairs(line: &str) -> Vec<[u8; 2]> {
    let bytes = clip(line.trim(), SHOWN_LINE_BYTES).as_bytes();
    let mut pairs: Vec<_> = bytes.windows(2).map(|pair| [pair[0], pair[1]]).collect();
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}
