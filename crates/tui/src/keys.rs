//! Who gets each key: a dialog, the transcript, the composer, and last the app.

use termina::Event;
use termina::event::{KeyCode, KeyEvent, KeyEventKind, Modifiers};

use crate::app::App;

const QUIT_HINT: &str = "Press Ctrl-C again to quit";

impl App {
    pub fn on_input(&mut self, input: Event) {
        self.is_urgent = true;
        match input {
            Event::Key(key) if key.kind != KeyEventKind::Release => self.on_key(key),
            Event::Paste(text) => match self.overlays.last_mut().and_then(|top| top.takes_paste().then_some(top)) {
                Some(overlay) => overlay.on_paste(&text),
                None => self.paste_into_composer(&text),
            },
            Event::Mouse(mouse) if self.status_takes_click(mouse) => {}
            Event::Mouse(mouse) if !self.sidebar_takes(mouse) => self.transcript_mouse(mouse),
            Event::FocusIn => {
                self.has_focus = true;
                self.ask_for_background();
            }
            Event::FocusOut => self.has_focus = false,
            Event::Osc(report) => self.on_colour_report(&report),
            _ => {}
        }
    }

    fn on_key(&mut self, key: KeyEvent) {
        self.control.note_key(key);
        let is_warned = self.flash.take().is_some_and(|hint| hint == QUIT_HINT);
        let is_taken = self.window_takes(key)
            || self.overlay_takes(key)
            || self.offer_takes(key)
            || self.status_takes(key)
            || self.memory_takes(key)
            || self.transcript_takes(key)
            || self.composer_takes(key)
            || self.command_takes(key)
            || self.control_takes(key);
        match (key.code, key.modifiers) {
            _ if is_taken => {}
            (KeyCode::Char('c'), Modifiers::CONTROL) if is_warned => return self.quit(),
            (KeyCode::Char('c'), Modifiers::CONTROL) => return self.flash(QUIT_HINT),
            (KeyCode::Char('d'), Modifiers::CONTROL) => return self.quit(),
            (KeyCode::Char('t'), Modifiers::CONTROL) => self.open_switcher(),
            (KeyCode::Char('s'), Modifiers::ALT) => self.toggle_sidebar(),
            (KeyCode::Up, Modifiers::ALT) => self.open_neighbour(-1),
            (KeyCode::Down, Modifiers::ALT) => self.open_neighbour(1),
            _ => {}
        }
        // The keys for leaving do not get here.
        self.revive_server();
    }

    /// The keys that work whatever is open.
    fn window_takes(&mut self, key: KeyEvent) -> bool {
        match (key.code, key.modifiers) {
            (KeyCode::Char('z'), Modifiers::CONTROL) => self.suspend(),
            (KeyCode::Char('l'), Modifiers::CONTROL) => self.with_screen(|_, screen| screen.repaint()),
            #[cfg(debug_assertions)]
            (KeyCode::Function(12), _) if self.options.launcher.hello.env.contains_key("KIOKU_PANIC_KEY") => {
                panic!("a test asked for this panic")
            }
            _ => return false,
        }
        true
    }

    fn offer_takes(&mut self, key: KeyEvent) -> bool {
        let accepts = self.view.is_offering() && key.code == KeyCode::Enter && self.composer.is_empty();
        if accepts {
            self.accept_offer();
        }
        accepts
    }
}
