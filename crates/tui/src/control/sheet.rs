//! The parts of a dialog that shows a long text in full, above what can be chosen.

use kioku_protocol::text::printable;
use ratatui::Frame;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span, Text};
use ratatui::widgets::{Block, BorderType, Padding};
use termina::event::{KeyCode, KeyEvent};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::theme::Theme;

const MAX_BODY_ROWS: usize = 24;

/// The border and a column of space, on both sides.
const FRAME_COLUMNS: u16 = 4;

pub struct Sheet {
    title: String,
    lines: Vec<(String, Style)>,
    /// The lines as rows, and the width that those are for.
    rows: (usize, Vec<(String, Style)>),
    top: usize,
    /// How many rows showed last time.
    page: usize,
}

/// What stands below the text.
pub struct Footer<'a> {
    pub rows: Vec<Line<'a>>,
    /// The row that must show.
    pub focus: usize,
    pub hint: &'a str,
}

impl Sheet {
    pub fn new(title: &str) -> Self {
        Self { title: format!(" {} ", printable(title)), lines: Vec::new(), rows: (0, Vec::new()), top: 0, page: 0 }
    }

    pub fn add(&mut self, text: &str, style: Style) {
        self.lines.extend(printable(text).lines().map(|line| (line.replace('\t', "    "), style)));
    }

    pub fn inner_width(width: u16) -> usize {
        width.saturating_sub(FRAME_COLUMNS).max(1).into()
    }

    pub fn height(&self, width: u16, footer_rows: usize) -> u16 {
        let rows = self.lines.iter().flat_map(|(line, _)| wrapped(line, Self::inner_width(width)));
        // With the border, and a blank row above the footer.
        (rows.take(MAX_BODY_ROWS).count() + footer_rows + 3).try_into().unwrap_or(u16::MAX)
    }

    /// Returns whether the key is one that scrolls, and there is something to scroll.
    pub fn scroll(&mut self, key: KeyEvent) -> bool {
        let page = self.page.saturating_sub(1).max(1);
        let last = self.rows.1.len().saturating_sub(self.page);
        self.top = last.min(match key.code {
            KeyCode::Up => self.top.saturating_sub(1),
            KeyCode::Down => self.top + 1,
            KeyCode::PageUp => self.top.saturating_sub(page),
            KeyCode::PageDown => self.top + page,
            KeyCode::Home => 0,
            KeyCode::End => last,
            _ => return false,
        });
        last > 0
    }

    /// Returns where the footer's row in focus begins.
    pub fn draw(&mut self, theme: &Theme, frame: &mut Frame<'_>, area: Rect, footer: Footer<'_>) -> Position {
        let mut block = Block::bordered()
            .border_type(BorderType::Rounded)
            .border_style(theme.warning)
            .padding(Padding::horizontal(1))
            .title(self.title.as_str());
        let (inner, width) = (block.inner(area), Self::inner_width(area.width));
        if self.rows.0 != width {
            let rows = self.lines.iter().flat_map(|(line, style)| wrapped(line, width).map(|row| (row.into(), *style)));
            self.rows = (width, rows.collect());
        }
        let (height, total) = (usize::from(inner.height), self.rows.1.len());
        let footer_height = footer.rows.len().min(height - total.min(height / 2));
        let room = height - footer_height;
        self.page = total.min(if room > MAX_BODY_ROWS / 4 { room - 1 } else { room });
        self.top = self.top.min(total - self.page);
        if self.page < total {
            let place = format!(" {}–{} of {total} · pgdn ", self.top + 1, self.top + self.page);
            block = block.title(Line::raw(place).right_aligned());
        }
        if !footer.hint.is_empty() {
            block = block.title_bottom(Span::styled(format!(" {} ", footer.hint), theme.dim));
        }
        frame.render_widget(block, area);
        let body = self.rows.1[self.top..][..self.page].iter().map(|(row, style)| Line::styled(row.as_str(), *style));
        frame.render_widget(Text::from_iter(body), inner);
        let below = Rect { y: inner.y + room as u16, height: footer_height as u16, ..inner };
        let skipped = (footer.focus + 1).saturating_sub(footer_height.max(1));
        frame.render_widget(Text::from_iter(footer.rows.into_iter().skip(skipped)), below);
        Position::new(below.x, below.y + (footer.focus - skipped) as u16)
    }
}

/// Rows of at most `width` columns, broken after a space where there is one. No character is dropped.
pub fn wrapped(line: &str, width: usize) -> impl Iterator<Item = &str> {
    let mut rest = Some(line);
    std::iter::from_fn(move || {
        let (text, mut used) = (rest.take()?, 0);
        let overflow = text.grapheme_indices(true).find(|(at, grapheme)| {
            used += grapheme.width();
            used > width && *at > 0
        });
        let Some((overflow, _)) = overflow else { return Some(text) };
        let space = text[..overflow].rfind(' ').filter(|space| *space >= overflow / 2);
        let (row, after) = text.split_at(space.map_or(overflow, |space| space + 1));
        rest = Some(after);
        Some(row)
    })
}

/// A row of answers. Each is chosen by its first letter, or with the arrows and Enter.
pub struct Buttons<T> {
    buttons: Vec<(&'static str, T)>,
    selected: usize,
    has_letters: bool,
}

impl<T: Clone> Buttons<T> {
    pub fn new(buttons: Vec<(&'static str, T)>) -> Self {
        Self { buttons, selected: 0, has_letters: true }
    }

    /// For a dialog to which people also reply by typing.
    pub fn without_letters(self) -> Self {
        Self { has_letters: false, ..self }
    }

    pub fn line(&self, theme: &Theme, is_live: bool) -> Line<'static> {
        let button = |(at, (label, _)): (usize, &(&'static str, T))| {
            let (mark, style) = match (is_live, at == self.selected) {
                (false, _) => ("  ", theme.dim),
                (true, true) => ("› ", theme.accent.bold()),
                (true, false) => ("  ", Style::new()),
            };
            let (key, rest) = label.split_at(self.has_letters.into());
            [Span::styled(mark, style), Span::styled(key, style.underlined()), Span::styled(rest, style), " ".into()]
        };
        self.buttons.iter().enumerate().flat_map(button).collect()
    }

    /// Moves to the first answer that starts with `prefix`. Returns whether there is one.
    pub fn select(&mut self, prefix: &str) -> bool {
        let prefix = prefix.to_lowercase();
        let found = self.buttons.iter().position(|(label, _)| label.to_lowercase().starts_with(&prefix));
        found.inspect(|at| self.selected = *at).is_some()
    }

    pub fn on_key(&mut self, key: KeyEvent) -> Option<T> {
        let count = self.buttons.len();
        match key.code {
            KeyCode::Left => self.selected = (self.selected + count - 1) % count,
            KeyCode::Right | KeyCode::Tab => self.selected = (self.selected + 1) % count,
            KeyCode::Enter => return Some(self.buttons[self.selected].1.clone()),
            KeyCode::Char(typed) if self.has_letters => {
                let named = self.buttons.iter().find(|(label, _)| label.starts_with(typed.to_ascii_uppercase()));
                return named.map(|(_, value)| value.clone());
            }
            _ => {}
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrapping_keeps_every_character_within_the_width() {
        for line in ["", "rm  -rf   ./a  b ", "記憶 is 👩‍🔬 memory", "xxxxxxxxxxxxxxxxx"] {
            for width in 2..20 {
                let rows: Vec<_> = wrapped(line, width).collect();
                assert!(rows.concat() == line && rows.iter().all(|row| row.width() <= width), "{rows:?}");
            }
        }
    }
}
