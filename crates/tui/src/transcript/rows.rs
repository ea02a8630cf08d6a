//! Lines broken to a width, in a way that can be undone for copying.

use std::ops::Range;

use kioku_protocol::text::printable;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::highlight::TAB;

/// One row of the screen. Only [`wrap`] fills one, so its text is always printable.
#[derive(Debug, Clone, Default)]
pub struct Row {
    /// Marks and indentation, which are not copied.
    pub gutter: Span<'static>,
    /// With the spaces at which it was broken, even if they lie past the edge.
    pub spans: Vec<Span<'static>>,
    /// Whether it goes on with the line of the row above.
    pub continues: bool,
    pub ground: Style,
}

impl Row {
    pub fn text(&self) -> String {
        self.spans.iter().map(|span| &*span.content).collect()
    }

    /// Each grapheme with its column and style.
    pub fn graphemes(&self) -> impl Iterator<Item = (usize, &str, Style)> {
        let styled = self.spans.iter().flat_map(|span| span.content.graphemes(true).map(|text| (text, span.style)));
        styled.scan(self.gutter.width(), |column, (text, style)| {
            Some((std::mem::replace(column, *column + cells(text)), text, style))
        })
    }

    pub fn text_in(&self, columns: &Range<usize>) -> String {
        self.graphemes().filter(|(column, text, _)| touches(columns, *column, text)).map(|(_, text, _)| text).collect()
    }
}

/// Whether any cell of a grapheme lies in `columns`.
pub fn touches(columns: &Range<usize>, column: usize, grapheme: &str) -> bool {
    column < columns.end && column + cells(grapheme) > columns.start
}

pub fn cells(grapheme: &str) -> usize {
    if grapheme == "\t" { TAB.len() } else { grapheme.width() }
}

pub fn blank(width: usize) -> Span<'static> {
    " ".repeat(width).into()
}

pub fn plain(text: &str, style: Style) -> Vec<Line<'static>> {
    text.lines().map(|line| Span::styled(line.to_owned(), style).into()).collect()
}

/// Wraps lines, with `mark` before the first and the others indented as far.
pub fn hang(mark: Span<'static>, lines: &[Line<'_>], width: usize) -> Vec<Row> {
    let indent = blank(mark.width());
    let firsts = std::iter::once(&mark).chain(std::iter::repeat(&indent));
    lines.iter().zip(firsts).flat_map(|(line, first)| wrap(line, first, &indent, width)).collect()
}

/// As much of a line as fits on one row.
pub fn clipped(mark: Span<'static>, line: &Line<'_>, width: usize) -> Row {
    let mut row = wrap(line, &mark, &mark, usize::MAX).swap_remove(0);
    if row.graphemes().any(|(column, text, _)| column + cells(text) > width) {
        let kept = row.graphemes().take_while(|(column, text, _)| column + cells(text) < width);
        let ending = Span::styled("…", row.spans.last().map(|span| span.style).unwrap_or_default());
        row.spans = kept.map(|(_, text, style)| Span::styled(text.to_owned(), style)).chain([ending]).collect();
    }
    row
}

/// Breaks after a space or beside a wide character, and within a word only if it is longer than a row.
pub fn wrap(line: &Line<'_>, first: &Span<'static>, rest: &Span<'static>, width: usize) -> Vec<Row> {
    let safe: Vec<_> = line.iter().map(|span| (printable(&span.content).replace('\n', " "), span.style)).collect();
    let all: Vec<_> = safe.iter().flat_map(|(text, style)| text.graphemes(true).map(|one| (one, *style))).collect();
    let (mut rows, mut left) = (Vec::new(), &all[..]);
    while rows.is_empty() || !left.is_empty() {
        let gutter = if rows.is_empty() { first } else { rest }.clone();
        let (taken, after) = left.split_at(fitting(left, width.saturating_sub(gutter.width())));
        let span = |run: &[(&str, Style)]| Span::styled(run.iter().map(|one| one.0).collect::<String>(), run[0].1);
        let spans = taken.chunk_by(|a, b| a.1 == b.1).map(span).collect();
        rows.push(Row { gutter, spans, continues: !rows.is_empty(), ground: Style::new() });
        left = after;
    }
    rows
}

/// How many graphemes go on the next row: at least one, if there are any.
fn fitting(graphemes: &[(&str, Style)], room: usize) -> usize {
    let (mut used, mut last_break, mut has_word) = (0, None, false);
    for (at, (grapheme, _)) in graphemes.iter().enumerate() {
        let is_space = *grapheme == " ";
        if has_word && !is_space && !"、。，．！？）」』".contains(grapheme) {
            let before = graphemes[at - 1].0;
            if before == " " || cells(before) > 1 || cells(grapheme) > 1 {
                last_break = Some(at);
            }
        }
        used += cells(grapheme);
        if used > room && !is_space {
            return last_break.unwrap_or(at.max(1));
        }
        has_word |= !is_space;
    }
    graphemes.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_fit_any_width_and_join_to_the_line_again() {
        let text = "  one\ttwo 記憶は、残る。 👨‍👩‍👧 e\u{301} averyveryverylongword  end";
        for width in 6..60 {
            let rows = hang("• ".into(), &[text.into()], width);
            assert_eq!(rows.iter().map(Row::text).collect::<String>(), text);
            for (column, grapheme, _) in rows.iter().flat_map(Row::graphemes) {
                assert!(grapheme == " " || column + cells(grapheme) <= width, "{width}: {rows:?}");
            }
        }
    }
}
