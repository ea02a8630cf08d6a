//! The terminal client. It keeps no truth of its own: it draws the server's events and sends requests.
//!
//! One thread owns the [`app::App`]. It sleeps until a key, a signal or a piece of work from another thread arrives.

mod app;
mod attention;
mod bookmark;
mod channels;
mod composer;
mod control;
mod draw;
mod highlight;
mod inbox;
mod keyboard;
mod keys;
mod leaving;
mod link;
mod memory;
mod outbox;
mod overlay;
mod picker;
mod setup;
mod sidebar;
mod slash;
mod status;
mod step;
mod submit;
mod switcher;
mod terminal;
mod theme;
mod transcript;
mod world;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use kioku_client::Launcher;
use kioku_protocol::{Error, Result};

use crate::app::App;
use crate::inbox::Inbox;
pub use crate::leaving::Farewell;
use crate::link::Link;
pub use crate::slash::{Caller, CommandLine, split_words};
use crate::terminal::Screen;
pub use crate::terminal::switch_off_for_another;

/// The least time between two frames that only events cause.
const FRAME: Duration = Duration::from_millis(16);
/// How long the old picture stays while a channel loads, so that no empty one flashes by.
const LOADING_GRACE: Duration = Duration::from_millis(100);

pub struct Options {
    pub launcher: Launcher,
    pub workspace: PathBuf,
    pub settings: kioku_config::Terminal,
    /// Sent as soon as a channel is open.
    pub prompt: Option<String>,
    /// For what this client remembers, such as the history of what was typed.
    pub state_dir: PathBuf,
    /// A later client with the same number takes over the channel in view and the draft, unless this one quit.
    pub bookmark: Option<u64>,
    pub command_line: std::sync::Arc<dyn CommandLine>,
}

pub fn run(options: Options) -> Result<Farewell> {
    let mut notices = Vec::new();
    let client = options.launcher.connect(|notice| notices.push(notice.to_owned()))?;
    let failed = |cause| Error::io("use the terminal", cause);
    let inbox = Inbox::new().map_err(failed)?;
    let screen = Screen::enter(options.settings.mouse).map_err(failed)?;
    let link = Link::over(client, options.launcher.clone(), inbox.sender());
    let mut app = App::new(options, link, inbox.sender());
    notices.iter().for_each(|notice| app.note(notice));
    app.start();
    serve(app, inbox, screen).map_err(failed)
}

fn serve(mut app: App, mut inbox: Inbox, mut screen: Screen) -> std::io::Result<Farewell> {
    let mut drawn = Instant::now();
    loop {
        while !app.screen_work.is_empty() && app.farewell.is_none() {
            app.screen_work.remove(0)(&mut app, &mut screen)?;
        }
        if let Some(farewell) = app.farewell.take() {
            app.drop_bookmark(&farewell);
            return Ok(farewell);
        }
        app.move_bookmark();
        let turn = if app.is_urgent { drawn } else { drawn + FRAME };
        let due = app.view.loading_since().map_or(turn, |since| turn.max(since + LOADING_GRACE));
        let patience = due.checked_duration_since(Instant::now());
        if patience.is_none() {
            app.mark_read();
            screen.draw(|frame| draw::all(&mut app, frame))?;
            let open = app.channel.as_ref().filter(|_| app.view.is_open());
            if let Some(channel) = open.and_then(|channel| app.world.channel(channel)) {
                screen.set_title(format!("kioku #{}", channel.name))?;
            }
            (drawn, app.is_urgent) = (Instant::now(), false);
        }
        inbox.deliver(&mut app, patience)?;
    }
}
