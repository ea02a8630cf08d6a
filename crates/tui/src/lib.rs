//! The terminal client. It keeps no truth of its own: it draws the server's events and sends requests.
//!
//! One thread owns the [`app::App`]. It sleeps until a key, a signal or a piece of work from another thread arrives.

pub mod app;
pub mod composer;
mod control;
mod draw;
pub mod highlight;
pub mod inbox;
mod keyboard;
mod keys;
pub mod link;
pub mod overlay;
pub mod picker;
mod setup;
mod slash;
mod status;
mod step;
pub mod submit;
pub mod terminal;
pub mod theme;
pub mod transcript;
pub mod world;

use std::path::PathBuf;

use kioku_client::Launcher;
use kioku_protocol::{Error, Result};

use crate::app::App;
use crate::inbox::Inbox;
use crate::link::Link;
pub use crate::slash::{Caller, CommandLine, split_words};
use crate::terminal::Screen;

pub struct Options {
    pub launcher: Launcher,
    /// Sent as soon as a channel is open.
    pub prompt: Option<String>,
    /// For what this client remembers, such as the history of what was typed.
    pub state_dir: PathBuf,
    pub command_line: std::sync::Arc<dyn CommandLine>,
}

/// Returns what to print once the terminal is restored.
pub fn run(options: Options) -> Result<String> {
    let failed = |cause| Error::io("use the terminal", cause);
    let mut inbox = Inbox::new().map_err(failed)?;
    let link = Link::open(&options.launcher, inbox.sender())?;
    let mut screen = Screen::enter().map_err(failed)?;
    let mut app = App::new(options, link, inbox.sender());
    app.start();
    loop {
        for work in std::mem::take(&mut app.screen_work) {
            work(&mut app, &mut screen).map_err(failed)?;
        }
        if let Some(farewell) = app.farewell.take() {
            return Ok(farewell);
        }
        screen.draw(|frame| draw::all(&mut app, frame)).map_err(failed)?;
        inbox.deliver(&mut app).map_err(failed)?;
    }
}
