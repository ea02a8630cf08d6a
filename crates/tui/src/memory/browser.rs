//! `/memory`: a list to choose from, and one memory in full with what can be done to it.

use kioku_protocol::Result;
use kioku_protocol::memory::{ExplainMemory, ListMemories, Memory, Revision, Source, State};
use kioku_protocol::text::one_line;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use termina::event::{KeyCode, KeyEvent, Modifiers};

use crate::app::App;
use crate::control::sheet::{Buttons, Footer, Sheet};
use crate::overlay::{Handled, Overlay};
use crate::picker::{Choice, Picker};
use crate::slash::Caller;
use crate::theme::Theme;

const MAX_LISTED: u32 = 1000;

#[derive(Clone, Copy)]
enum Action {
    List,
    Approve,
    Decline,
    Edit,
    Explain,
    Forget,
}

struct MemoryDialog {
    memory: Memory,
    sheet: Sheet,
    buttons: Buttons<Action>,
}

impl App {
    pub(super) fn browse_memories(&mut self) {
        let list = |caller: Caller| -> Result<_> {
            let of = |pending| caller.clone().call(&ListMemories { pending, all: false, limit: Some(MAX_LISTED) });
            Ok((of(true)?, of(false)?))
        };
        self.in_background(list, |app, listed| match listed {
            Ok((waiting, saved)) => app.pick_memory(waiting, saved),
            Err(error) => app.fail(&error),
        });
    }

    fn pick_memory(&mut self, waiting: Vec<Memory>, saved: Vec<Memory>) {
        if waiting.is_empty() && saved.is_empty() {
            return self.note("There are no memories here. Say \"remember that…\", or use /memory add TEXT.");
        }
        let title = match saved.len() == MAX_LISTED as usize {
            true => format!("The newest {MAX_LISTED} memories; /memory search QUERY finds any"),
            false => "Memories".into(),
        };
        let choice = |memory: Memory| {
            let (standing, revision) = match memory.waiting() {
                Some(waiting) => ("pending".into(), waiting),
                None if memory.state == State::Active => (memory.freshness.to_string(), &memory.current),
                None => (memory.state.to_string(), &memory.current),
            };
            let (label, kind) = (format!("[{standing}] {}", revision.text), revision.kind.to_string());
            Choice::new(&label, &kind, move |app| app.show(MemoryDialog::new(memory, &app.theme)))
        };
        let settled = saved.into_iter().rev().filter(|memory| memory.waiting().is_none());
        self.show(Picker::new(&title, waiting.into_iter().chain(settled).map(choice).collect()));
    }

    /// Fetches it anew, for its freshness.
    pub(super) fn open_memory(&mut self, memory: &Memory) {
        let request = ExplainMemory { id: memory.id.clone() };
        self.in_background(
            move |caller| caller.call(&request),
            |app, explained| match explained {
                Ok(explained) => app.show(MemoryDialog::new(explained.memory, &app.theme)),
                Err(error) => app.fail(&error),
            },
        );
    }

    fn edit_memory(&mut self, memory: &Memory) {
        let (id, old) = (memory.id.clone(), memory.waiting().unwrap_or(&memory.current).text.clone());
        self.hand_to_editor(old.clone(), move |app, edited| match edited {
            Ok(text) if text.trim().is_empty() || text.trim() == old.trim() => app.note("The memory is unchanged."),
            Ok(text) => app.run_on_memory("edit", &[&id, text.replace("\r\n", "\n").trim()]),
            Err(error) => app.fail(&error),
        });
    }

    fn offer_to_forget(&mut self, id: String) {
        let title = format!("Forget memory {id} for good, in checkpoints and backups too?");
        let forget = Choice::new("Yes", "", move |app| app.run_on_memory("forget", &[&id]));
        self.show(Picker::new(&title, vec![Choice::new("No", "", |_| {}), forget]));
    }
}

impl MemoryDialog {
    fn new(memory: Memory, theme: &Theme) -> Self {
        let Memory { id, current, scope, state, freshness, .. } = &memory;
        let mut sheet = Sheet::new(&format!("{id}: {state} {} of the {scope}, {freshness}", current.kind));
        add_revision(&mut sheet, current, theme);
        if let Some(update) = &memory.update {
            sheet.add(&format!("\nProposed in its place, as a {}:", update.kind), theme.accent);
            add_revision(&mut sheet, update, theme);
        }
        memory.note.iter().for_each(|note| sheet.add(note, theme.warning));
        // The first is the one that a second Enter would choose.
        let mut buttons = vec![("List", Action::List)];
        if memory.waiting().is_some() {
            buttons.extend([("Approve", Action::Approve), ("Decline", Action::Decline)]);
        }
        buttons.extend([("Edit", Action::Edit), ("Why", Action::Explain), ("Forget", Action::Forget)]);
        Self { memory, sheet, buttons: Buttons::new(buttons) }
    }
}

fn add_revision(sheet: &mut Sheet, revision: &Revision, theme: &Theme) {
    sheet.add(&revision.text, Style::new());
    for evidence in &revision.evidence {
        let source = match &evidence.source {
            Source::Human { channel, .. } => format!("you, in #{channel}"),
            Source::Tool { channel, tool, .. } => format!("`{tool}`, in #{channel}"),
            Source::Memory { id, .. } => format!("memory {id}"),
        };
        sheet.add(&format!("from {source}: \"{}\"", one_line(&evidence.quote, usize::MAX)), theme.dim);
    }
    revision.files.iter().for_each(|file| sheet.add(&format!("about {}", file.path.display()), theme.dim));
}

impl Overlay for MemoryDialog {
    fn height(&self, width: u16) -> u16 {
        self.sheet.height(width, 1)
    }

    fn draw(&mut self, app: &App, frame: &mut Frame<'_>, area: Rect) {
        let footer = Footer { rows: vec![self.buttons.line(&app.theme, true)], focus: 0, hint: "esc to close" };
        self.sheet.draw(&app.theme, frame, area, footer);
    }

    fn on_key(&mut self, app: &mut App, key: KeyEvent) -> Handled {
        let action = match (key.code, key.modifiers) {
            (KeyCode::Escape, _) | (KeyCode::Char('c'), Modifiers::CONTROL) => return Handled::Close,
            _ if self.sheet.scroll(key) || key.modifiers.intersects(Modifiers::CONTROL | Modifiers::ALT) => None,
            _ => self.buttons.on_key(key),
        };
        match action {
            None => return Handled::Stay,
            Some(Action::List) => app.browse_memories(),
            Some(Action::Approve) => app.decide("approve", &self.memory),
            Some(Action::Decline) => app.decide("reject", &self.memory),
            Some(Action::Edit) => app.edit_memory(&self.memory),
            Some(Action::Explain) => app.run_on_memory("explain", &[&self.memory.id]),
            Some(Action::Forget) => app.offer_to_forget(self.memory.id.clone()),
        }
        Handled::Close
    }
}
