//! Who gets each key: a dialog, the transcript, the composer, and last the app.

use termina::Event;
use termina::event::{KeyCode, KeyEvent, KeyEventKind, Modifiers};

use crate::app::App;

impl App {
    pub fn on_input(&mut self, input: Event) {
        match input {
            Event::Key(key) if key.kind != KeyEventKind::Release => self.on_key(key),
            Event::Paste(text) => match self.overlays.last_mut().and_then(|top| top.takes_paste().then_some(top)) {
                Some(overlay) => overlay.on_paste(&text),
                None => self.paste_into_composer(&text),
            },
            Event::Mouse(mouse) if self.status_takes_click(mouse) => {}
            Event::Mouse(mouse) => self.transcript_mouse(mouse),
            _ => {}
        }
    }

    fn on_key(&mut self, key: KeyEvent) {
        self.control.note_key(key);
        self.flash = None;
        if self.overlay_takes(key)
            || self.status_takes(key)
            || self.transcript_takes(key)
            || self.composer_takes(key)
            || self.command_takes(key)
            || self.control_takes(key)
        {
            return;
        }
        if let (KeyCode::Char('c' | 'd'), Modifiers::CONTROL) = (key.code, key.modifiers) {
            self.quit();
        }
    }
}
