//! Going back: choosing the message, and then whether the files go back too.

use kioku_protocol::MessageId;
use kioku_protocol::rewind::{ListRewindPoints, PreviewRewind, Rewind, Rewound};
use kioku_protocol::text::{count, one_line};
use kioku_protocol::undo::{UndoAction, UndoPlan};
use kioku_protocol::world::Message;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use termina::event::{KeyCode, KeyEvent, Modifiers};

use super::sheet::{Buttons, Footer, Sheet};
use crate::app::App;
use crate::overlay::{Handled, Overlay};
use crate::picker::{Choice, Picker};
use crate::submit::Draft;

const MAX_POINTS: u32 = 500;
const MAX_QUOTED_CHARS: usize = 200;

impl App {
    pub(crate) fn pick_rewind_point(&mut self) {
        let Some(channel) = self.channel.as_ref().map(ToString::to_string) else { return };
        self.ask(&ListRewindPoints { channel, limit: MAX_POINTS }, |app, points| {
            if points.is_empty() {
                return app.flash("there is no message to go back to");
            }
            let choice = |message: Message| {
                let label = one_line(&message.text, MAX_QUOTED_CHARS);
                Choice::new(&label, "", move |app| app.preview_rewind(message))
            };
            app.show(Picker::new("Rewind to before", points.into_iter().map(choice).collect()));
        });
    }

    fn preview_rewind(&mut self, message: Message) {
        self.ask(&PreviewRewind { message: message.id }, move |app, plan| {
            match plan.files.iter().all(|file| file.action == UndoAction::Unchanged) {
                true => app.rewind(message.id, false),
                false => app.show(FilesDialog::new(app, &message, &plan)),
            }
        });
    }

    fn rewind(&mut self, message: MessageId, files: bool) {
        self.ask(&Rewind { message, files }, |app, Rewound { text, attachments, undone, .. }| {
            app.composer.restore(Draft { text, attachments, ..Draft::default() });
            if let Some(undone) = undone {
                app.flash(&format!("restored {}", count(undone.operation.changes.len(), "file")));
            }
        });
    }
}

struct FilesDialog {
    message: MessageId,
    sheet: Sheet,
    /// Whether the files go back.
    buttons: Buttons<bool>,
}

impl FilesDialog {
    fn new(app: &App, message: &Message, plan: &UndoPlan) -> Self {
        let (theme, mut sheet) = (&app.theme, Sheet::new("Rewind"));
        let mut buttons = vec![("Keep the files", false)];
        if plan.can_apply() {
            sheet.add("Restore these files too?", Style::new().bold());
            buttons.insert(0, ("Restore them", true));
        } else {
            sheet.add("These files cannot go back, but the conversation can.", Style::new().bold());
        }
        let (obstacles, others): (Vec<_>, Vec<_>) = plan.files.iter().partition(|file| file.action.blocks());
        for file in obstacles.into_iter().chain(others).filter(|file| file.action != UndoAction::Unchanged) {
            let style = if file.action.blocks() { theme.error } else { Style::new() };
            sheet.add(&format!("{:8} {}", file.action.verb(), file.described()), style);
        }
        plan.warnings.iter().for_each(|warning| sheet.add(warning, theme.warning));
        sheet.add(&format!("Back to before: {}", one_line(&message.text, MAX_QUOTED_CHARS)), theme.dim);
        Self { message: message.id, sheet, buttons: Buttons::new(buttons) }
    }
}

impl Overlay for FilesDialog {
    fn height(&self, width: u16) -> u16 {
        self.sheet.height(width, 1)
    }

    fn draw(&mut self, app: &App, frame: &mut Frame<'_>, area: Rect) {
        let rows = vec![self.buttons.line(&app.theme, true)];
        self.sheet.draw(&app.theme, frame, area, Footer { rows, focus: 0, hint: "enter to rewind · esc to cancel" });
    }

    fn on_key(&mut self, app: &mut App, key: KeyEvent) -> Handled {
        match (key.code, key.modifiers.contains(Modifiers::CONTROL)) {
            (KeyCode::Escape, _) | (KeyCode::Char('c'), true) => Handled::Close,
            (KeyCode::Char('z'), true) => Handled::Pass,
            (_, false) if !self.sheet.scroll(key) => self.buttons.on_key(key).map_or(Handled::Stay, |files| {
                app.rewind(self.message, files);
                Handled::Close
            }),
            _ => Handled::Stay,
        }
    }
}
