//! Replacing text while every other byte stays. New bytes are spliced into the old; nothing is encoded twice.

mod locate;

use std::ops::Range;
use std::time::Instant;

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use crate::read::{MAX_FILE_BYTES, not_text};
use crate::text::{BOM, Encoding, Format, has_cr_endings};
use crate::{Error, ErrorKind, Result, diff};

/// A file's new contents, and what the caller should hear about them.
pub struct Edited {
    pub bytes: Vec<u8>,
    pub note: Option<String>,
}

pub fn replace(bytes: &[u8], old: &str, new: &str, all: bool, display: &str) -> Result<Edited> {
    let document = Document::new(bytes).ok_or_else(|| not_text(display))?;
    let (old, new) = (old.trim_start_matches(BOM), new.trim_start_matches(BOM));
    if old.is_empty() && !document.text.is_empty() {
        return Err(Error::new(ErrorKind::Invalid, "old_text is empty")
            .hint("Give the text to replace, or use `write` for a whole file."));
    }
    if old == new {
        return Err(Error::new(ErrorKind::Invalid, "old_text and new_text are the same"));
    }
    let (plain_old, plain_new) = (with_lf(old, document.is_cr), with_lf(new, document.is_cr));
    let only_endings_change = plain_old == plain_new;
    let matches = match only_endings_change {
        true => locate::find(&document.text, old, all, display)?,
        false => locate::find(&document.plain, &plain_old, all, display)?,
    };
    // Before the splices are made, since each holds a copy of the new text.
    if matches.ranges.len().saturating_mul(plain_new.len()) as u64 > MAX_FILE_BYTES {
        return Err(too_large(display));
    }
    let splices = if only_endings_change {
        matches.ranges.iter().map(|range| (range.clone(), new.to_owned())).collect()
    } else {
        let rewrite = Rewrite::new(&plain_old, &plain_new);
        matches.ranges.iter().flat_map(|range| document.splices(range.clone(), &rewrite)).collect()
    };
    let bytes = document.splice(splices).ok_or_else(|| {
        let message = format!("{display} is not UTF-8, and its encoding (read as Windows-1252) cannot hold new_text");
        Error::new(ErrorKind::Invalid, message).hint("Use plain ASCII, or convert the file with `iconv` first.")
    })?;
    Ok(Edited { bytes, note: matches.note() })
}

pub fn too_large(display: &str) -> Error {
    Error::new(ErrorKind::TooLarge, format!("{display} would pass the limit of {} MiB", MAX_FILE_BYTES >> 20))
        .hint("Produce it with a command instead.")
}

/// `content` as the existing file would store it: same encoding, same mark, and same line endings unless `content`
/// spells out its own.
pub fn overwrite(existing: &[u8], content: &[u8]) -> Edited {
    let as_given = |note: Option<&str>| Edited { bytes: content.to_vec(), note: note.map(str::to_owned) };
    if str::from_utf8(existing).is_ok_and(|text| !text.contains(['\r', '\0']) && !text.starts_with(BOM)) {
        return as_given(None);
    }
    let (Some(document), Ok(text)) = (Document::new(existing), str::from_utf8(content)) else { return as_given(None) };
    if text.contains('\0') {
        return as_given(None);
    }
    let text = text.trim_start_matches(BOM);
    let (splices, kept_endings) = if text.contains(if document.is_cr { "\r" } else { "\r\n" }) {
        (vec![(0..document.text.len(), text.to_owned())], None)
    } else {
        let shown = with_lf(&document.format.decode(existing), document.is_cr);
        let crlf = (!document.crlf.is_empty()).then_some("CRLF line endings");
        let endings = document.is_cr.then_some("CR line endings").or(crlf);
        (document.splices(0..document.plain.len(), &Rewrite::new(&shown, text)), endings)
    };
    let Some(bytes) = document.splice(splices) else {
        return as_given(Some("The file is now UTF-8: its old encoding could not hold the new text."));
    };
    let encoding = match document.format.encoding {
        Encoding::Utf8 => (document.format.bom > 0).then_some("byte order mark"),
        Encoding::Utf16Le | Encoding::Utf16Be => Some("UTF-16 encoding"),
        Encoding::Windows1252 => Some("8-bit encoding"),
    };
    let kept: Vec<&str> = encoding.into_iter().chain(kept_endings).collect();
    Edited { bytes, note: (!kept.is_empty()).then(|| format!("Kept the file's {}.", kept.join(" and "))) }
}

fn with_lf(text: &str, cr_ends_lines: bool) -> String {
    let text = text.replace("\r\n", "\n");
    if cr_ends_lines { text.replace('\r', "\n") } else { text }
}

/// Which lines of the old text give way to which new ones. The others are context, and keep their bytes.
struct Rewrite<'a>(Vec<(Range<usize>, Vec<&'a str>)>);

impl<'a> Rewrite<'a> {
    fn new(old: &str, new: &'a str) -> Self {
        let old: Vec<&str> = old.split_inclusive('\n').collect();
        let new: Vec<&str> = new.split_inclusive('\n').collect();
        let ops = capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(Instant::now() + diff::DEADLINE));
        let mut line = 0;
        let mut hunks = Vec::new();
        for op in ops {
            let lines = line..line + op.old_range().len();
            line = lines.end;
            if op.tag() != DiffTag::Equal {
                hunks.push((lines, new[op.new_range()].to_vec()));
            }
        }
        Self(hunks)
    }
}

/// A range of `Document::text`, and what takes its place.
type Splice = (Range<usize>, String);

struct Document<'a> {
    bytes: &'a [u8],
    format: Format,
    text: String,
    /// Whether every line ends in a lone CR.
    is_cr: bool,
    /// `text` with LF for each line ending.
    plain: String,
    /// Where in `plain` the LFs are that stand for CRLF.
    crlf: Vec<usize>,
}

impl<'a> Document<'a> {
    fn new(bytes: &'a [u8]) -> Option<Self> {
        let format = Format::of(bytes)?;
        let text = format.decode_aligned(bytes);
        let crlf = text.match_indices("\r\n").enumerate().map(|(dropped, (at, _))| at - dropped).collect();
        let is_cr = has_cr_endings(text.as_bytes());
        Some(Self { bytes, format, is_cr, plain: with_lf(&text, is_cr), text, crlf })
    }

    /// The splices that carry out `rewrite` on a range of `plain`, which has as many lines as the old text.
    fn splices(&self, range: Range<usize>, rewrite: &Rewrite) -> Vec<Splice> {
        let mut starts = vec![range.start];
        starts.extend(self.plain[range.clone()].match_indices('\n').map(|(at, _)| range.start + at + 1));
        let start_of = |line: usize| starts.get(line).copied().unwrap_or(range.end);
        let in_text = |at: usize| at + self.crlf.partition_point(|&lf| lf < at);
        let splice = |(old, new): &(Range<usize>, Vec<&str>)| {
            let mut text = String::new();
            for (index, line) in new.iter().enumerate() {
                let neighbour = start_of((old.start + index).min(old.end.saturating_sub(1)));
                match line.strip_suffix('\n') {
                    Some(body) if self.is_cr => text.extend([body, "\r"]),
                    Some(body) if self.is_crlf_line(neighbour) => text.extend([body, "\r\n"]),
                    _ => text.push_str(line),
                }
            }
            (in_text(start_of(old.start))..in_text(start_of(old.end)), text)
        };
        rewrite.0.iter().map(splice).collect()
    }

    /// Whether the line around `at` ends in CRLF. A last line with no ending goes by the one before.
    fn is_crlf_line(&self, at: usize) -> bool {
        let ending = || self.plain[at..].find('\n').map(|found| at + found).or_else(|| self.plain.rfind('\n'));
        !self.crlf.is_empty() && ending().is_some_and(|lf| self.crlf.binary_search(&lf).is_ok())
    }

    /// `None` if the file's encoding cannot hold the new text.
    fn splice(&self, splices: Vec<Splice>) -> Option<Vec<u8>> {
        let mut result = self.bytes[..self.format.bom].to_vec();
        let (mut in_text, mut in_bytes) = (0, self.format.bom);
        // A UTF-16 file that ends in half a unit has one byte less than its text suggests.
        let advance = |from: usize, text: &str| (from + self.format.stored_len(text)).min(self.bytes.len());
        for (range, text) in splices {
            let start = advance(in_bytes, &self.text[in_text..range.start]);
            result.extend_from_slice(&self.bytes[in_bytes..start]);
            result.extend(self.format.encode(&text)?);
            (in_text, in_bytes) = (range.end, advance(start, &self.text[range]));
        }
        result.extend_from_slice(&self.bytes[in_bytes..]);
        Some(result)
    }
}
