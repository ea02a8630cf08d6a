//! Finding text, in folded entries and older pages too.

use std::ops::Range;

use kioku_protocol::text::{one_line, printable};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use termina::event::{KeyCode, KeyEvent, Modifiers};

use super::rows::Row;
use super::view::Place;
use super::{Number, Transcript};
use crate::app::App;
use crate::overlay::{Handled, Overlay};

const LONGEST_QUERY: usize = 200;

#[derive(Default)]
pub struct Search {
    /// In lower case.
    pub query: String,
    pub found: Option<Place>,
    /// Where to go on from, once an older page has come.
    waiting_at: Option<Place>,
    missed: bool,
}

/// The bytes of a row that match, counting matches that run over from or into its neighbours.
pub fn matches(rows: &[Row], at: usize, query: &str) -> Vec<Range<usize>> {
    if query.is_empty() {
        return Vec::new();
    }
    let before = if rows[at].continues { rows[at - 1].text() } else { String::new() };
    let after = rows.get(at + 1).filter(|next| next.continues).map(Row::text).unwrap_or_default();
    let (own, skipped) = (rows[at].text(), before.len());
    let line = lower(&[&*before, &own, &after].concat());
    let within = |offset: usize| offset.saturating_sub(skipped).min(own.len());
    let ranges = line.match_indices(query).map(|(start, _)| within(start)..within(start + query.len()));
    ranges.filter(|range| !range.is_empty()).collect()
}

/// Keeps every character's length, so that offsets hold for the original.
fn lower(text: &str) -> String {
    text.chars().map(|c| c.to_lowercase().next().filter(|low| low.len_utf8() == c.len_utf8()).unwrap_or(c)).collect()
}

impl Transcript {
    /// The rows of an entry that match. It is opened if only that shows a match.
    fn matching_rows(&mut self, number: Number, query: &str) -> Vec<Place> {
        let Some(entry) = self.entry(number) else { return Vec::new() };
        // Markup may stand between the words.
        let (source, was_open) = (lower(&entry.source()), entry.open);
        if !query.split(|c: char| !c.is_alphanumeric()).all(|word| source.contains(word)) {
            return Vec::new();
        }
        for open in [Some(true), was_open] {
            let rows = self.rows(number);
            let found = (0..rows.len()).filter(|row| !matches(rows, *row, query).is_empty());
            let places: Vec<_> = found.map(|row| Place { entry: number, row }).collect();
            match self.entry(number) {
                Some(entry) if places.is_empty() => entry.open = open,
                _ => return places,
            }
        }
        Vec::new()
    }

    fn find(&mut self, from: Place, forward: bool) -> Option<Place> {
        let (query, numbers) = (self.view.search.query.clone(), self.numbers());
        if forward {
            return (from.entry..numbers.end).flat_map(|entry| self.matching_rows(entry, &query)).find(|at| *at > from);
        }
        let mut earlier = (numbers.start..=from.entry).rev();
        earlier.find_map(|entry| self.matching_rows(entry, &query).into_iter().rfind(|at| *at < from))
    }
}

impl App {
    pub(super) fn begin_search(&mut self) {
        self.show(SearchBar::default());
    }

    pub(super) fn resume_search(&mut self) {
        if let Some(from) = self.transcript.view.search.waiting_at.take() {
            self.search_from(from, false);
        }
    }

    fn search_from(&mut self, from: Place, forward: bool) {
        let transcript = &mut self.transcript;
        let found = transcript.find(from, forward);
        let goes_on = found.is_none() && !forward && transcript.older.is_some();
        let search = &mut transcript.view.search;
        search.waiting_at = goes_on.then_some(Place { entry: transcript.first, row: 0 });
        (search.found, search.missed) = (found.or(search.found), found.is_none());
        if let Some(place) = found.filter(|place| !transcript.view.shown.contains(place)) {
            let above = transcript.walk(place, false, usize::from(transcript.view.area.height / 2)).pop();
            transcript.view.top = above.or(Some(place));
        }
        if goes_on {
            self.fetch_older();
        }
    }
}

#[derive(Default)]
struct SearchBar {
    typed: String,
}

impl Overlay for SearchBar {
    fn height(&self, _width: u16) -> u16 {
        1
    }

    fn draw(&mut self, app: &App, frame: &mut Frame<'_>, area: Rect) {
        let (theme, search) = (&app.theme, &app.transcript.view.search);
        let mut line = Line::from(vec![Span::styled("Find: ", theme.accent), printable(&self.typed).into()]);
        frame.set_cursor_position((area.x + area.width.saturating_sub(1).min(line.width() as u16), area.y));
        line.push_span(match search {
            Search { waiting_at: Some(_), .. } => Span::styled("  looking further back…", theme.dim),
            Search { missed: true, found: None, .. } => Span::styled("  no match", theme.warning),
            Search { missed: true, .. } => Span::styled("  no more matches", theme.warning),
            _ => Span::styled("  ↑ older · ↓ newer · esc closes", theme.dim),
        });
        frame.render_widget(line, area);
    }

    fn on_key(&mut self, app: &mut App, key: KeyEvent) -> Handled {
        let mut forward = None;
        match (key.code, key.modifiers) {
            (KeyCode::Escape, _) | (KeyCode::Char('c' | 'g'), Modifiers::CONTROL) => {
                app.transcript.view.search = Search::default();
                return Handled::Close;
            }
            (KeyCode::PageUp | KeyCode::PageDown, _) | (KeyCode::Char('o' | 'l' | 'z'), Modifiers::CONTROL) => {
                return Handled::Pass;
            }
            (KeyCode::Enter | KeyCode::Up, _) | (KeyCode::Char('s' | 'p'), Modifiers::CONTROL) => forward = Some(false),
            (KeyCode::Down, _) | (KeyCode::Char('n'), Modifiers::CONTROL) => forward = Some(true),
            (KeyCode::Char('u'), Modifiers::CONTROL) => self.typed.clear(),
            (KeyCode::Backspace, _) => drop(self.typed.pop()),
            (KeyCode::Char(c), Modifiers::NONE | Modifiers::SHIFT) if self.typed.len() < LONGEST_QUERY => {
                self.typed.push(c)
            }
            _ => {}
        }
        let (query, end) = (lower(&self.typed), app.transcript.end());
        let search = &mut app.transcript.view.search;
        if query != search.query {
            (*search, forward) = (Search { query, ..Search::default() }, Some(false));
        }
        if let Some(forward) = forward.filter(|_| !search.query.is_empty()) {
            let from = search.found.unwrap_or(end);
            app.search_from(from, forward);
        }
        Handled::Stay
    }

    fn on_paste(&mut self, text: &str) {
        self.typed = one_line(&[&self.typed, text].concat(), LONGEST_QUERY);
    }
}
