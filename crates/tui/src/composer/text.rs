//! The text being written, its cursor, and the pastes that are folded in it.

use std::ops::Range;
use std::rc::Rc;

use kioku_protocol::mention;
use kioku_protocol::text::{count, printable, size};
use kioku_protocol::world::Attachment;
use unicode_segmentation::UnicodeSegmentation;

const MAX_PASTED_LINES: usize = 10;
const MAX_PASTED_BYTES: usize = 1000;
/// More than this is folded wherever it comes from, so that laying the text out stays quick.
const MAX_OPEN_BYTES: usize = 32 << 10;

/// A whole draft as it is being edited. Copies are cheap.
#[derive(Clone, Default, PartialEq)]
pub struct Unsent {
    /// With each folded paste as its label.
    pub(super) text: String,
    pub(super) cursor: usize,
    pub(super) attachments: Vec<Rc<Attachment>>,
    folds: Vec<Rc<Fold>>,
}

#[derive(PartialEq)]
struct Fold {
    label: String,
    text: String,
}

impl Unsent {
    pub fn is_empty(&self) -> bool {
        self.text.is_empty() && self.attachments.is_empty()
    }

    pub(super) fn replace(&mut self, range: Range<usize>, text: &str) {
        self.cursor = range.start + text.len();
        self.text.replace_range(range, text);
    }

    pub(super) fn insert(&mut self, text: &str) {
        self.replace(self.cursor..self.cursor, text);
    }

    pub(super) fn paste(&mut self, text: &str) {
        let text = clean(text);
        match text.len() > MAX_PASTED_BYTES || text.lines().count() > MAX_PASTED_LINES {
            true => self.fold(text),
            false => self.insert(&text),
        }
    }

    /// Inserts text that the user wrote earlier, and so may wish to edit.
    pub(super) fn bring_back(&mut self, text: &str) {
        let text = clean(text);
        if text.len() > MAX_OPEN_BYTES { self.fold(text) } else { self.insert(&text) }
    }

    pub(super) fn set_text(&mut self, text: &str) {
        self.replace(0..self.text.len(), "");
        self.folds.clear();
        self.bring_back(text);
    }

    fn fold(&mut self, text: String) {
        let amount = match text.lines().count() {
            1 => size(text.len() as u64),
            lines => count(lines, "line"),
        };
        let label = format!("[Paste {}: {amount}]", self.folds.len() + 1);
        self.insert(&label);
        self.folds.push(Rc::new(Fold { label, text }));
    }

    /// Where each label is, in order, and what it stands for.
    pub(super) fn folds(&self) -> Vec<(Range<usize>, &str)> {
        let mut found = Vec::new();
        for Fold { label, text } in self.folds.iter().map(Rc::as_ref) {
            found.extend(self.text.match_indices(label).map(|(at, _)| (at..at + label.len(), text.as_str())));
        }
        found.sort_by_key(|(range, _)| range.start);
        found
    }

    /// A part of the text as it will be sent.
    pub(super) fn unfold(&self, range: Range<usize>) -> String {
        let (mut whole, mut done) = (String::new(), range.start);
        for (label, text) in self.folds() {
            if range.start <= label.start && label.end <= range.end {
                whole.extend([&self.text[done..label.start], text]);
                done = label.end;
            }
        }
        whole + &self.text[done..range.end]
    }

    pub(super) fn unfolded(&self) -> String {
        self.unfold(0..self.text.len())
    }

    /// The mentions in what will be sent, each with where it shows: its own place, or the label that hides it.
    pub(super) fn mentions(&self) -> Vec<(Range<usize>, String)> {
        let (whole, folds) = (self.unfolded(), self.folds());
        let shown_at = |mut at: usize| {
            for (label, text) in &folds {
                match at.checked_sub(label.start) {
                    None => break,
                    Some(inside) if inside < text.len() => return label.clone(),
                    Some(_) => at = at - text.len() + label.len(),
                }
            }
            at..at + 1
        };
        let found = if whole.contains('@') { mention::find(&whole) } else { Vec::new() };
        found.into_iter().map(|at| (shown_at(at.start - 1).start..shown_at(at.end - 1).end, whole[at].into())).collect()
    }

    /// The label that `at` is strictly inside, or else just that place.
    pub(super) fn around(&self, at: usize) -> Range<usize> {
        let mut labels = self.folds().into_iter().map(|(label, _)| label);
        labels.find(|label| label.start < at && at < label.end).unwrap_or(at..at)
    }

    pub(super) fn left(&self) -> usize {
        self.around(self.cursor - self.text[..self.cursor].graphemes(true).next_back().map_or(0, str::len)).start
    }

    pub(super) fn right(&self) -> usize {
        self.around(self.cursor + self.text[self.cursor..].graphemes(true).next().map_or(0, str::len)).end
    }

    pub(super) fn word_left(&self, in_word: fn(char) -> bool) -> usize {
        let graphemes = self.text[..self.cursor].graphemes(true).rev();
        self.around(self.cursor - through_word(graphemes, in_word)).start
    }

    pub(super) fn word_right(&self, in_word: fn(char) -> bool) -> usize {
        self.around(self.cursor + through_word(self.text[self.cursor..].graphemes(true), in_word)).end
    }

    pub(super) fn line_start(&self) -> usize {
        self.text[..self.cursor].rfind('\n').map_or(0, |at| at + 1)
    }

    pub(super) fn line_end(&self) -> usize {
        self.text[self.cursor..].find('\n').map_or(self.text.len(), |at| self.cursor + at)
    }
}

/// The bytes up to the far side of the next word.
fn through_word<'a>(graphemes: impl Iterator<Item = &'a str>, in_word: fn(char) -> bool) -> usize {
    let mut has_begun = false;
    let passed = graphemes.take_while(|grapheme| {
        let is_inside = grapheme.starts_with(in_word);
        has_begun |= is_inside;
        is_inside || !has_begun
    });
    passed.map(str::len).sum()
}

/// Terminals paste a line's end as a carriage return.
fn clean(text: &str) -> String {
    printable(&text.replace("\r\n", "\n").replace('\r', "\n")).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fold_moves_as_one_and_can_hide_or_silence_a_mention() {
        let mut draft = Unsent::default();
        draft.paste(&format!("@ann{}", "\r".repeat(20)));
        assert_eq!((draft.left(), draft.word_left(char::is_alphanumeric)), (0, 0));
        draft.insert("@bob\n");
        draft.paste(&format!("```{}", "\n".repeat(20)));
        draft.insert("@cat");
        let shown: Vec<_> = draft.mentions().into_iter().map(|(at, handle)| (&draft.text[at], handle)).collect();
        assert_eq!(shown, [("[Paste 1: 20 lines]", "ann".into()), ("@bob", "bob".into())]);
    }

    #[test]
    fn the_cursor_steps_over_whole_graphemes() {
        let mut draft = Unsent::default();
        draft.insert("e\u{301}👩‍👩‍👧");
        assert_eq!(draft.left(), 3);
        draft.cursor = 0;
        assert_eq!((draft.right(), draft.word_right(char::is_alphanumeric)), (3, 3));
    }
}
