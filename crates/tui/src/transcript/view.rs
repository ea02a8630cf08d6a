//! Which rows are in view, and the keys and the mouse that move it.

use std::collections::BTreeSet;
use std::time::Instant;

use kioku_protocol::channel::GetTimeline;
use kioku_protocol::journal::Show;
use ratatui::layout::Rect;
use termina::event::{KeyCode, KeyEvent, Modifiers, MouseButton, MouseEvent, MouseEventKind};

use super::copy::Selection;
use super::entry::{Kind, Look};
use super::rows::Row;
use super::search::Search;
use super::{Number, Transcript};
use crate::app::{App, PAGE};

const WHEEL_ROWS: isize = 3;
/// Entries further than this from the view lose their rows.
const LAID_NEARBY: Number = 100;
/// An older page is fetched when the view comes this near to the first entry.
const PAGE_AHEAD: Number = 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub entry: Number,
    pub row: usize,
}

#[derive(Default)]
pub struct View {
    /// The first row. Without one the view follows the end.
    pub top: Option<Place>,
    pub all_open: bool,
    pub selection: Option<Selection>,
    pub search: Search,
    /// As of the last frame.
    pub look: Option<Look>,
    pub area: Rect,
    pub shown: Vec<Place>,
    pub next_tick: Option<Instant>,
    laid: BTreeSet<Number>,
}

impl Transcript {
    /// Goes to the end, and stays with it.
    pub fn follow(&mut self) {
        (self.view.top, self.view.selection) = (None, None);
    }

    pub(super) fn rows(&mut self, number: Number) -> &[Row] {
        self.view.laid.insert(number);
        let look = self.view.look;
        self.entry(number).zip(look).map_or(&[], |(entry, look)| entry.rows(&look))
    }

    /// The row after `from`, or before it.
    pub(super) fn step(&mut self, from: Place, forward: bool) -> Option<Place> {
        let numbers = self.numbers();
        if forward {
            let starts = (from.entry + 1..numbers.end).map(|entry| Place { entry, row: 0 });
            let mut places = std::iter::once(Place { row: from.row + 1, ..from }).chain(starts);
            return places.find(|place| place.row < self.rows(place.entry).len());
        }
        if from.row > 0 {
            return Some(Place { row: from.row - 1, ..from });
        }
        (numbers.start..from.entry)
            .rev()
            .find_map(|entry| Some(Place { entry, row: self.rows(entry).len().checked_sub(1)? }))
    }

    /// Up to `most` rows after `from` or before it, the nearest first.
    pub(super) fn walk(&mut self, mut from: Place, forward: bool, most: usize) -> Vec<Place> {
        let next = || self.step(from, forward).inspect(|next| from = *next);
        std::iter::from_fn(next).take(most).collect()
    }

    pub(super) fn end(&self) -> Place {
        Place { entry: self.numbers().end, row: 0 }
    }

    /// Finds the rows for a frame, and lets go of what is far from them.
    pub(super) fn arrange(&mut self) {
        let (height, mut shown) = (usize::from(self.view.area.height), Vec::new());
        if let Some(top) = self.view.top {
            let rows = self.rows(top.entry).len();
            let top = Place { row: top.row.min(rows.saturating_sub(1)), ..top };
            shown.extend((rows > 0).then_some(top).into_iter().chain(self.walk(top, true, height)));
        }
        if shown.len() <= height {
            self.view.top = None;
            shown = self.walk(self.end(), false, height);
            shown.reverse();
        }
        shown.truncate(height);
        if let (Some(first), Some(last)) = (shown.first(), shown.last()) {
            let near = first.entry - LAID_NEARBY..last.entry + LAID_NEARBY;
            for far in self.view.laid.extract_if(.., |number| !near.contains(number)).collect::<Vec<_>>() {
                self.change(far);
            }
            if self.view.top.is_none() && self.view.search.query.is_empty() {
                self.trim(first.entry - PAGE_AHEAD);
            }
        }
        self.view.shown = shown;
    }

    fn scroll(&mut self, rows: isize) {
        if let Some(&top) = self.view.shown.first() {
            self.view.top = self.walk(top, rows > 0, rows.unsigned_abs()).pop().or(Some(top));
            self.arrange();
        }
    }

    fn toggle(&mut self, number: Number) {
        let all_open = self.view.all_open;
        let Some(entry) = self.entry(number).filter(|entry| entry.folds()) else { return };
        entry.open = Some(!entry.open.unwrap_or(all_open));
        // What was clicked stays where it is, or comes into view with its first row.
        self.view.top = self.view.shown.first().map(|top| Place { entry: number, row: 0 }.min(*top));
    }

    fn toggle_all(&mut self) {
        self.view.all_open ^= true;
        self.entries.iter_mut().for_each(|entry| entry.open = None);
    }

    /// The row and the column nearest to the pointer.
    fn point_at(&self, mouse: MouseEvent) -> Option<(Place, usize)> {
        let View { area, shown, .. } = &self.view;
        match shown.get(usize::from(mouse.row.saturating_sub(area.y))) {
            Some(place) => Some((*place, mouse.column.saturating_sub(area.x).into())),
            None => Some((*shown.last()?, area.width.into())),
        }
    }
}

impl App {
    pub(crate) fn transcript_takes(&mut self, key: KeyEvent) -> bool {
        let transcript = &mut self.transcript;
        let page = transcript.view.area.height.saturating_sub(2).max(1) as isize;
        transcript.view.selection = None;
        match (key.code, key.modifiers) {
            (KeyCode::PageUp, _) => transcript.scroll(-page),
            (KeyCode::PageDown, _) => transcript.scroll(page),
            (KeyCode::Home, Modifiers::CONTROL) => {
                transcript.view.top = Some(Place { entry: transcript.first, row: 0 })
            }
            (KeyCode::End, Modifiers::CONTROL) => transcript.follow(),
            (KeyCode::Char('o'), Modifiers::CONTROL) => transcript.toggle_all(),
            (KeyCode::Char('s'), Modifiers::CONTROL) => self.begin_search(),
            // Whoever sends something wants to see what comes of it, and the key is still the composer's.
            (KeyCode::Enter, Modifiers::NONE) => {
                transcript.follow();
                return false;
            }
            _ => return false,
        }
        true
    }

    pub(crate) fn transcript_mouse(&mut self, mouse: MouseEvent) {
        let (area, transcript) = (self.transcript.view.area, &mut self.transcript);
        match mouse.kind {
            MouseEventKind::ScrollUp => transcript.scroll(-WHEEL_ROWS),
            MouseEventKind::ScrollDown => transcript.scroll(WHEEL_ROWS),
            MouseEventKind::Down(MouseButton::Left) => {
                let rows = Rect { height: transcript.view.shown.len() as u16, ..area };
                let point = transcript.point_at(mouse).filter(|_| rows.contains((mouse.column, mouse.row).into()));
                transcript.view.selection = point.map(Selection::at);
            }
            MouseEventKind::Drag(MouseButton::Left) if transcript.view.selection.is_some() => {
                if mouse.row <= area.y || mouse.row >= area.bottom() {
                    transcript.scroll(if mouse.row <= area.y { -1 } else { 1 });
                }
                if let (Some(point), Some(selection)) = (transcript.point_at(mouse), &mut transcript.view.selection) {
                    selection.to = point;
                }
            }
            MouseEventKind::Up(MouseButton::Left) => match transcript.view.selection {
                Some(click) if click.is_empty() => transcript.toggle(click.to.0.entry),
                Some(selection) => {
                    let text = transcript.selected_text(selection);
                    self.copy(text);
                }
                None => {}
            },
            _ => {}
        }
    }

    /// Asks for what the view lacks: an older page, and the diffs and outputs of its calls.
    pub(super) fn fetch_for_view(&mut self) {
        let mut numbers: Vec<_> = self.transcript.view.shown.iter().map(|place| place.entry).collect();
        numbers.dedup();
        // Only someone who has scrolled is about to need more than is on the screen.
        let ahead = if self.transcript.view.top.is_some() { PAGE_AHEAD } else { 1 };
        if numbers.first().is_none_or(|top| top - self.transcript.first < ahead) {
            self.fetch_older();
        }
        numbers.into_iter().for_each(|number| self.fetch_detail(number));
    }

    pub(super) fn fetch_older(&mut self) {
        let (Some(channel), before @ Some(_)) = (self.channel.clone(), self.transcript.older) else { return };
        if std::mem::replace(&mut self.transcript.is_paging, true) {
            return;
        }
        self.try_ask(&GetTimeline { channel: channel.to_string(), before, limit: PAGE }, move |app, page| {
            // The transcript may be another one by now.
            if app.channel != Some(channel) || app.transcript.older != before {
                return;
            }
            app.transcript.is_paging = false;
            match page {
                Ok(page) => {
                    let is_all = page.events.len() < PAGE as usize;
                    app.transcript.prepend(page.events, is_all);
                }
                Err(error) => {
                    app.transcript.older = None;
                    app.fail(&error);
                }
            }
            app.resume_search();
        });
    }

    fn fetch_detail(&mut self, number: Number) {
        let all_open = self.transcript.view.all_open;
        let Some(entry) = self.transcript.entry(number) else { return };
        let Kind::Tool(tool) = &mut entry.kind else { return };
        let Some(op) = tool.op.clone().filter(|_| tool.wants_detail(entry.open.unwrap_or(all_open))) else { return };
        tool.is_fetched = true;
        self.try_ask(&Show { op: op.to_string() }, move |app, detail| {
            let Some(tool) = app.transcript.change_tool(number).filter(|tool| tool.op == Some(op)) else { return };
            match detail {
                Ok(detail) => tool.add_detail(&detail),
                Err(error) => tool.print(&format!("\nThe rest could not be fetched: {error}")),
            }
        });
    }
}
