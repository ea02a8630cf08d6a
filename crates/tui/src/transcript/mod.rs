//! What has happened in the channel in view.

use kioku_protocol::event::{Event, EventKind};
use kioku_protocol::text::printable;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Text;
use termina::event::{KeyEvent, MouseEvent};

use crate::app::App;

#[derive(Default)]
pub struct Transcript {
    lines: Vec<String>,
}

impl Transcript {
    /// Adds stored events from before those that it has. `is_all` says that there are no older ones.
    pub fn prepend(&mut self, events: Vec<Event>, _is_all: bool) {
        let newer = std::mem::take(&mut self.lines);
        events.iter().for_each(|event| self.push(event));
        self.lines.extend(newer);
    }

    pub fn push(&mut self, event: &Event) {
        match &event.kind {
            EventKind::Message { message } => self.note(&message.text, false),
            EventKind::ToolStart { name, summary, .. } => self.note(&format!("{name} {summary}"), false),
            EventKind::Notice { text } => self.note(text, false),
            _ => {}
        }
    }

    /// Adds plain text of this client's own.
    pub fn note(&mut self, text: &str, _is_error: bool) {
        self.lines.extend(printable(text).lines().map(Into::into));
    }

    /// The same for a unified diff, which gets its colours.
    pub fn diff(&mut self, diff: &str) {
        self.note(diff, false);
    }
}

impl App {
    pub(crate) fn transcript_takes(&mut self, _key: KeyEvent) -> bool {
        false
    }

    pub(crate) fn transcript_mouse(&mut self, _mouse: MouseEvent) {}

    pub(crate) fn draw_transcript(&mut self, frame: &mut Frame<'_>, area: Rect) {
        let lines = &self.transcript.lines;
        let shown = &lines[lines.len().saturating_sub(area.height.into())..];
        frame.render_widget(Text::from_iter(shown.iter().map(String::as_str)), area);
    }
}
