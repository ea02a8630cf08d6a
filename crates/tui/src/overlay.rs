//! Dialogs. One is drawn just above the composer, and gets the keys first.

use ratatui::Frame;
use ratatui::layout::Rect;
use termina::event::KeyEvent;

use crate::app::App;

pub enum Handled {
    Stay,
    Close,
    /// The key is not for it, and goes on to the app.
    Pass,
}

pub trait Overlay {
    /// The rows that it would like. It may get fewer.
    fn height(&self, width: u16) -> u16;

    fn draw(&mut self, app: &App, frame: &mut Frame<'_>, area: Rect);

    /// It is out of `app.overlays` meanwhile, and any that it opens come on top of it.
    fn on_key(&mut self, app: &mut App, key: KeyEvent) -> Handled;

    fn on_paste(&mut self, _text: &str) {}

    /// If not, a paste goes to the composer.
    fn takes_paste(&mut self) -> bool {
        true
    }

    /// Whether it has lost its point, as a question does that another client answered.
    fn is_over(&self, _app: &App) -> bool {
        false
    }
}

impl App {
    pub fn show(&mut self, overlay: impl Overlay + 'static) {
        self.overlays.push(Box::new(overlay));
    }

    /// Returns whether a dialog took the key.
    pub(crate) fn overlay_takes(&mut self, key: KeyEvent) -> bool {
        let Some(mut overlay) = self.overlays.pop() else { return false };
        let place = self.overlays.len();
        let handled = overlay.on_key(self, key);
        if !matches!(handled, Handled::Close) {
            self.overlays.insert(place.min(self.overlays.len()), overlay);
        }
        !matches!(handled, Handled::Pass)
    }

    pub(crate) fn drop_finished_overlays(&mut self) {
        let mut overlays = std::mem::take(&mut self.overlays);
        overlays.retain(|overlay| !overlay.is_over(self));
        self.overlays = overlays;
    }
}
