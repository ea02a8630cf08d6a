//! A dialog for choosing one of a list, which typing narrows.

use kioku_protocol::text::{one_line, printable};
use nucleo_matcher::pattern::{CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Matcher, Utf32Str};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Paragraph};
use termina::event::{KeyCode, KeyEvent, Modifiers};

use crate::app::App;
use crate::overlay::{Handled, Overlay};

const MAX_ROWS: usize = 10;
const MAX_LABEL_CHARS: usize = 200;

/// The positions of the candidates that match `query`, best first.
pub fn fuzzy<'a>(query: &str, candidates: impl Iterator<Item = &'a str>) -> Vec<usize> {
    let pattern = Pattern::parse(query, CaseMatching::Ignore, Normalization::Smart);
    let (mut matcher, mut buffer) = (Matcher::default(), Vec::new());
    let score =
        |(at, text)| Some((std::cmp::Reverse(pattern.score(Utf32Str::new(text, &mut buffer), &mut matcher)?), at));
    let mut scored: Vec<_> = candidates.enumerate().filter_map(score).collect();
    scored.sort_unstable();
    scored.into_iter().map(|(_, at)| at).collect()
}

pub struct Choice {
    label: String,
    detail: String,
    choose: Box<dyn FnOnce(&mut App)>,
}

impl Choice {
    pub fn new(label: &str, detail: &str, choose: impl FnOnce(&mut App) + 'static) -> Self {
        let clean = |text| one_line(&printable(text), MAX_LABEL_CHARS);
        Self { label: clean(label), detail: clean(detail), choose: Box::new(choose) }
    }
}

pub struct Picker {
    title: String,
    choices: Vec<Choice>,
    query: String,
    matching: Vec<usize>,
    selected: usize,
}

impl Picker {
    pub fn new(title: &str, choices: Vec<Choice>) -> Self {
        let title = format!(" {} ", one_line(&printable(title), MAX_LABEL_CHARS));
        Self { title, matching: (0..choices.len()).collect(), choices, query: String::new(), selected: 0 }
    }

    fn edit_query(&mut self, edit: impl FnOnce(&mut String)) {
        edit(&mut self.query);
        self.matching = fuzzy(&self.query, self.choices.iter().map(|choice| choice.label.as_str()));
        self.selected = 0;
    }
}

impl Overlay for Picker {
    fn height(&self, _width: u16) -> u16 {
        self.choices.len().clamp(1, MAX_ROWS) as u16 + 2
    }

    fn draw(&mut self, app: &App, frame: &mut Frame<'_>, area: Rect) {
        let theme = &app.theme;
        let footer = match self.query.is_empty() {
            true => Span::styled(" enter to choose · esc to close ", theme.dim),
            false => Span::raw(format!(" {} ", self.query)),
        };
        let block = Block::bordered().border_type(BorderType::Rounded).title(self.title.as_str()).title_bottom(footer);
        let rows = usize::from(block.inner(area).height);
        let widest = self.choices.iter().map(|choice| Span::raw(&choice.label).width()).max().unwrap_or(0);
        let line = |(row, &at): (usize, &usize)| {
            let Choice { label, detail, .. } = &self.choices[at];
            let (mark, style) =
                if row == self.selected { ("› ", theme.accent.bold()) } else { ("  ", Default::default()) };
            let gap = " ".repeat(widest.min(usize::from(area.width) / 2).saturating_sub(Span::raw(label).width()) + 2);
            Line::from(vec![
                Span::styled(mark, style),
                Span::styled(label, style),
                gap.into(),
                Span::styled(detail, theme.dim),
            ])
        };
        let shown = self.matching.iter().enumerate().skip((self.selected + 1).saturating_sub(rows)).take(rows);
        frame.render_widget(Paragraph::new(shown.map(line).collect::<Vec<_>>()).block(block), area);
    }

    fn on_key(&mut self, app: &mut App, key: KeyEvent) -> Handled {
        let last = self.matching.len().saturating_sub(1);
        match (key.code, key.modifiers.contains(Modifiers::CONTROL)) {
            (KeyCode::Escape, _) | (KeyCode::Char('c'), true) => return Handled::Close,
            (KeyCode::Enter, _) if let Some(&at) = self.matching.get(self.selected) => {
                (self.choices.swap_remove(at).choose)(app);
                return Handled::Close;
            }
            (KeyCode::Up, _) | (KeyCode::Char('p'), true) => {
                self.selected = self.selected.checked_sub(1).unwrap_or(last)
            }
            (KeyCode::Down | KeyCode::Tab, _) | (KeyCode::Char('n'), true) => {
                self.selected = (self.selected + 1) % (last + 1)
            }
            (KeyCode::Backspace, _) => {
                self.edit_query(|query| query.truncate(query.floor_char_boundary(query.len().saturating_sub(1))))
            }
            (KeyCode::Char(typed), false) => self.edit_query(|query| query.push(typed)),
            (KeyCode::PageUp | KeyCode::PageDown, _) => return Handled::Pass,
            _ => {}
        }
        Handled::Stay
    }

    fn on_paste(&mut self, text: &str) {
        self.edit_query(|query| *query += &one_line(&printable(text), MAX_LABEL_CHARS));
    }
}
