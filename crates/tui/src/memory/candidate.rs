//! The rows above the composer that offer the oldest candidate. They take no key that types or edits.

use std::time::Instant;

use kioku_protocol::memory::Memory;
use kioku_protocol::text::{one_line, printable};
use ratatui::text::{Line, Span, Text};
use termina::event::{KeyCode, KeyEvent, Modifiers};

use crate::app::App;
use crate::control::guard::Guard;
use crate::control::sheet::wrapped;

const MAX_ROWS: usize = 4;
const INDENT: &str = "  ";

/// What the last frame showed, which is what a key decides on.
pub struct Candidate {
    memory: Memory,
    is_whole: bool,
    /// So that a key held down, or meant for the one before, does not answer for this one.
    guard: Guard,
}

impl App {
    /// Call it for each frame, with the room that there is.
    pub(crate) fn candidate_rows(&mut self, width: u16, height: u16) -> Text<'static> {
        let shown = self.candidate.take();
        let Some(glance) = self.glance.as_ref().filter(|_| self.overlays.is_empty() && height >= 2) else {
            return Text::default();
        };
        let Some((memory, waiting)) = glance.candidate.as_deref().and_then(|memory| Some((memory, memory.waiting()?)))
        else {
            return Text::default();
        };
        let is_same = |shown: &Candidate| shown.memory.id == memory.id && shown.memory.waiting() == Some(waiting);
        let mut guard = shown.filter(is_same).map(|shown| shown.guard).unwrap_or_default();

        let doubt = memory.note.as_ref().map(|note| format!(" (in doubt: {note})")).unwrap_or_default();
        let text = one_line(&printable(&format!("{}{doubt}", waiting.text)), usize::MAX);
        let room = MAX_ROWS.min(usize::from(height) - 1);
        let mut rows = wrapped(&text, usize::from(width).saturating_sub(INDENT.len()).max(1));
        let body: Vec<_> = rows.by_ref().take(room).map(|row| Line::raw(format!("{INDENT}{row}"))).collect();
        let is_whole = rows.next().is_none();

        let question = if memory.update.is_some() { "Change a memory to this?" } else { "Remember this?" };
        let place = if glance.candidates > 1 { format!(" (1 of {})", glance.candidates) } else { String::new() };
        let keys = match (guard.drawn(&self.sender), is_whole) {
            (false, _) => "",
            (true, true) => " · alt-y yes · alt-n no · alt-m more",
            (true, false) => " · alt-m to read it all · alt-n no",
        };
        let heading =
            [Span::styled(format!("{question}{place}"), self.theme.accent), Span::styled(keys, self.theme.dim)];
        self.candidate = Some(Candidate { memory: memory.clone(), is_whole, guard });
        [Line::from_iter(heading)].into_iter().chain(body).collect()
    }

    pub(crate) fn memory_takes(&mut self, key: KeyEvent) -> bool {
        let (KeyCode::Char(letter @ ('y' | 'n' | 'm')), Modifiers::ALT) = (key.code, key.modifiers) else {
            return false;
        };
        let Some(shown) = &mut self.candidate else {
            return (letter == 'm').then(|| self.browse_memories()).is_some();
        };
        let memory = shown.memory.clone();
        match letter {
            'y' | 'n' if !shown.guard.admits(Instant::now()) => {}
            'n' => self.decide("reject", &memory),
            'y' if shown.is_whole => self.decide("approve", &memory),
            _ => self.open_memory(&memory),
        }
        true
    }
}
