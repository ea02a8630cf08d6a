//! Markdown tables, fitted to the width.

use pulldown_cmark::Alignment;
use ratatui::text::{Line, Span};

use super::rows::{Row, blank, hang};
use crate::theme::Theme;

const GAP: usize = 2;
/// Rather than squeeze a column below this, each record is shown as a list.
const NARROWEST: usize = 8;

pub struct Table {
    pub alignments: Vec<Alignment>,
    /// The first is the head.
    pub records: Vec<Vec<Line<'static>>>,
}

impl Table {
    pub fn lines(&self, width: usize, theme: &Theme) -> Vec<Line<'static>> {
        let Some(widths) = self.widths(width) else { return self.as_lists(theme) };
        let mut lines = Vec::new();
        for (number, record) in self.records.iter().enumerate() {
            let wrapped = |(cell, width): (_, &usize)| hang(blank(0), std::slice::from_ref(cell), *width);
            let cells: Vec<_> = record.iter().zip(&widths).map(wrapped).collect();
            for row in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
                let columns = cells.iter().zip(&widths).zip(&self.alignments);
                lines.push(columns.flat_map(|((cell, width), side)| padded(cell.get(row), *width, *side)).collect());
            }
            if number == 0 {
                let rules: Vec<_> = widths.iter().map(|width| "─".repeat(*width)).collect();
                lines.push(Span::styled(rules.join(&" ".repeat(GAP)), theme.dim).into());
            }
        }
        lines
    }

    /// The widest columns give way first.
    fn widths(&self, width: usize) -> Option<Vec<usize>> {
        let widest = |column: usize| self.records.iter().filter_map(|cells| cells.get(column)).map(Line::width).max();
        let natural: Vec<_> = (0..self.alignments.len()).map(|column| widest(column).unwrap_or(0).max(1)).collect();
        let capped = |most: usize| natural.iter().map(|wanted| most.min(*wanted)).collect::<Vec<_>>();
        let fits = |widths: &Vec<usize>| widths.iter().map(|width| width + GAP).sum::<usize>() <= width + GAP;
        (NARROWEST..=width).rev().map(capped).find(fits)
    }

    fn as_lists(&self, theme: &Theme) -> Vec<Line<'static>> {
        let [head, records @ ..] = &self.records[..] else { return Vec::new() };
        if records.is_empty() {
            return head.clone();
        }
        let field = |(name, cell): (&Line<'static>, &Line<'static>)| {
            Line::from([&name.spans[..], &[Span::styled(": ", theme.dim)], &cell.spans[..]].concat())
        };
        let lists: Vec<Vec<_>> = records.iter().map(|record| head.iter().zip(record).map(field).collect()).collect();
        lists.join(&Line::default())
    }
}

fn padded(row: Option<&Row>, width: usize, side: Alignment) -> Vec<Span<'static>> {
    let mut spans = row.map(|row| row.spans.clone()).unwrap_or_default();
    if let Some(last) = spans.last_mut() {
        last.content = last.content.trim_end().to_owned().into();
    }
    let spare = width.saturating_sub(spans.iter().map(Span::width).sum());
    let before = match side {
        Alignment::Right => spare,
        Alignment::Center => spare / 2,
        Alignment::Left | Alignment::None => 0,
    };
    [vec![blank(before)], spans, vec![blank(spare - before + GAP)]].concat()
}
