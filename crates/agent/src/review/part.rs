//! As much of the snapshot as one request holds, and the check of a finding against it.

use kioku_protocol::review::{Finding, Omission, Reason};
use kioku_protocol::text::one_line;
use similar::ChangeTag;

use super::snapshot::{FileDiff, Line};

/// A line's mark, number and ending, and the sign of a gap before it.
const LINE_OVERHEAD: usize = 12;
const HEADER_OVERHEAD: usize = 16;
const MAX_QUOTE_CHARS: usize = 300;

#[derive(Default)]
pub struct Part<'a>(Vec<(&'a FileDiff, &'a Line)>);

/// Parts of at most `room` bytes. A file is cut only if it needs more than one.
pub fn split<'a>(files: &'a [FileDiff], room: usize, omitted: &mut Vec<Omission>) -> Vec<Part<'a>> {
    let (mut parts, mut part, mut used) = (Vec::new(), Part::default(), 0);
    let size = |line: &Line| line.text.len() + LINE_OVERHEAD;
    for file in files {
        let header = file.path.len() + file.status.len() + HEADER_OVERHEAD;
        if file.lines.iter().any(|line| header + size(line) > room) {
            omitted.push(Omission { path: file.path.clone(), reason: Reason::TooLarge });
            continue;
        }
        let whole = file.lines.iter().map(size).sum();
        used += header;
        for (at, line) in file.lines.iter().enumerate() {
            if used + if at == 0 { whole } else { size(line) } > room {
                parts.push(std::mem::take(&mut part));
                used = header;
            }
            part.0.push((file, line));
            used += size(line);
        }
    }
    parts.push(part);
    parts.retain(|part| !part.0.is_empty());
    parts
}

impl<'a> Part<'a> {
    pub fn files(&self) -> Vec<&'a FileDiff> {
        self.by_file().map(|lines| lines[0].0).collect()
    }

    pub fn halves(&self) -> Option<[Self; 2]> {
        let (first, second) = self.0.split_at(self.0.len() / 2);
        (!first.is_empty()).then(|| [Self(first.into()), Self(second.into())])
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        for lines in self.by_file() {
            text += &format!("\nFile {:?}, {}\n", lines[0].0.path, lines[0].0.status);
            for (at, (_, line)) in lines.iter().enumerate() {
                let gap = if line.starts_hunk && at > 0 { "…\n" } else { "" };
                text += &format!("{gap}{}{}: {}\n", line.tag, line.number, line.text);
            }
        }
        text
    }

    /// Returns whether the finding is about a line that was shown, and then gives it that line's number and text.
    /// Models miscount, so a quotation that fits just one line outweighs the number.
    pub fn locate(&self, finding: &mut Finding) -> bool {
        let words = |text: &str| one_line(text, usize::MAX);
        let quote = finding.quote.trim().lines().next().unwrap_or_default();
        // A small model copies the mark and the number too.
        let is_label = |text: &str| text.trim_start_matches(['+', '-']).parse() == Ok(finding.line);
        let quote = words(quote.split_once(':').filter(|(label, _)| is_label(label)).map_or(quote, |(_, text)| text));
        let in_file = self.0.iter().filter(|(file, _)| file.path == finding.path).map(|(_, line)| *line);
        let quoted: Vec<_> = in_file.filter(|line| words(&line.text).contains(&quote)).collect();
        let is_named = |line: &Line| line.number == finding.line && (line.tag == ChangeTag::Delete) == finding.removed;
        let line = match (quoted.iter().find(|line| is_named(line)), quoted.as_slice()) {
            (Some(line), _) => line,
            (None, [only]) if !quote.is_empty() => only,
            _ => return false,
        };
        (finding.line, finding.removed) = (line.number, line.tag == ChangeTag::Delete);
        finding.quote = one_line(&line.text, MAX_QUOTE_CHARS);
        true
    }

    fn by_file(&self) -> impl Iterator<Item = &[(&'a FileDiff, &'a Line)]> {
        self.0.chunk_by(|a, b| std::ptr::eq(a.0, b.0))
    }
}
