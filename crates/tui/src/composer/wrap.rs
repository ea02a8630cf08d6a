//! Laying text out in rows of cells.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use crate::transcript::rows;

pub fn cells(text: &str) -> usize {
    text.graphemes(true).map(rows::cells).sum()
}

/// The bytes of each row, without its newline. A row breaks after a space or a wide character where it can, and
/// one space may hang past `width`.
pub fn rows(text: &str, width: usize) -> Vec<Range<usize>> {
    let (mut rows, mut start, mut used, mut soft) = (Vec::new(), 0, 0, 0);
    for (at, grapheme) in text.grapheme_indices(true) {
        if grapheme == "\n" {
            rows.push(start..at);
            (start, used) = (at + 1, 0);
            continue;
        }
        let needed = cells(grapheme);
        while used + needed > width + usize::from(grapheme == " ") && start < at {
            let end = if soft > start && needed == 1 { soft } else { at };
            rows.push(start..end);
            (start, used) = (end, cells(&text[end..at]));
        }
        used += needed;
        if grapheme == " " || needed > 1 {
            soft = at + grapheme.len();
        }
    }
    rows.push(start..text.len());
    rows
}

/// The row and column of a byte.
pub fn place(text: &str, rows: &[Range<usize>], at: usize) -> (usize, usize) {
    let row = rows.partition_point(|row| row.start <= at) - 1;
    (row, cells(&text[rows[row].start..at]))
}

/// The byte of a row that is nearest to a column.
pub fn byte_at(text: &str, rows: &[Range<usize>], row: usize, column: usize) -> usize {
    let Range { start, end } = rows[row];
    // The end of a wrapped row is the start of the next.
    let is_wrapped = rows.get(row + 1).is_some_and(|next| next.start == end);
    let stops = text[start..end].grapheme_indices(true).map(|(at, _)| start + at).chain((!is_wrapped).then_some(end));
    stops.take_while(|&at| cells(&text[start..at]) <= column).last().unwrap_or(start)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_break_between_words_and_count_cells() {
        let text = "one two three\n\n記憶記憶記\nabcdefghi";
        let rows = rows(text, 7);
        let shown: Vec<_> = rows.iter().map(|row| &text[row.clone()]).collect();
        assert_eq!(shown, ["one two ", "three", "", "記憶記", "憶記", "abcdefg", "hi"]);
        assert_eq!(place(text, &rows, byte_at(text, &rows, 3, 3)), (3, 2));
        assert_eq!(place(text, &rows, byte_at(text, &rows, 5, 99)), (5, 6));
    }
}
