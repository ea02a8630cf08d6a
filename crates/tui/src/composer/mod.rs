//! Where the user writes.

use kioku_protocol::text::printable;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Line;
use termina::event::{KeyCode, KeyEvent, Modifiers};

use crate::app::App;

#[derive(Default)]
pub struct Composer {
    text: String,
}

impl Composer {
    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub fn set_text(&mut self, text: &str) {
        self.text = printable(text).into();
    }

    /// The rows that it would like.
    pub fn height(&self, _width: u16) -> u16 {
        1
    }
}

impl App {
    pub(crate) fn composer_takes(&mut self, key: KeyEvent) -> bool {
        match key.code {
            KeyCode::Char(typed) if !key.modifiers.contains(Modifiers::CONTROL) => self.composer.text.push(typed),
            KeyCode::Backspace => drop(self.composer.text.pop()),
            KeyCode::Enter => {
                let text = std::mem::take(&mut self.composer.text);
                self.submit(text.into());
            }
            _ => return false,
        }
        true
    }

    pub(crate) fn paste_into_composer(&mut self, text: &str) {
        self.composer.text += &printable(text);
    }

    pub(crate) fn draw_composer(&mut self, frame: &mut Frame<'_>, area: Rect) {
        let line = Line::raw(format!("› {}", self.composer.text));
        frame.set_cursor_position((area.x + line.width().min(area.width.into()) as u16, area.y));
        frame.render_widget(line, area);
    }
}
