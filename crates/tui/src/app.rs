//! All that the client knows, and what it does with the server's events.

use std::io;

use kioku_protocol::channel::{GetTimeline, ListChannels, NewChannel};
use kioku_protocol::event::{Event, EventKind};
use kioku_protocol::glance::Glance;
use kioku_protocol::server::Watch;
use kioku_protocol::text::printable;
use kioku_protocol::world::Agent;
use kioku_protocol::{ChannelId, Error};

use crate::Options;
use crate::composer::Composer;
use crate::control::Control;
use crate::inbox::Sender;
use crate::link::Link;
use crate::overlay::Overlay;
use crate::status::Status;
use crate::terminal::Screen;
use crate::theme::Theme;
use crate::transcript::Transcript;
use crate::world::World;

/// How many stored events are fetched at a time.
pub const PAGE: u32 = 200;

type ScreenWork = Box<dyn FnOnce(&mut App, &mut Screen) -> io::Result<()>>;

pub struct App {
    pub options: Options,
    pub link: Link,
    pub sender: Sender,
    pub theme: Theme,
    pub world: World,
    /// The channel in view.
    pub channel: Option<ChannelId>,
    pub transcript: Transcript,
    pub composer: Composer,
    pub slash: crate::slash::Slash,
    pub(crate) control: Control,
    /// The last one is shown and gets the keys.
    pub overlays: Vec<Box<dyn Overlay>>,
    pub screen_work: Vec<ScreenWork>,
    /// A passing hint for the status line, until the next key.
    pub flash: Option<String>,
    /// About the channel in view.
    pub glance: Option<Glance>,
    pub(crate) status: Status,
    /// Set to leave.
    pub farewell: Option<String>,
}

impl App {
    pub fn new(options: Options, link: Link, sender: Sender) -> Self {
        Self {
            theme: Theme::choose(&options.launcher.hello.env, false),
            composer: Composer::default(),
            control: Control::default(),
            options,
            link,
            sender,
            world: World::default(),
            channel: None,
            transcript: Transcript::default(),
            overlays: Vec::new(),
            slash: Default::default(),
            screen_work: Vec::new(),
            flash: None,
            glance: None,
            status: Status::default(),
            farewell: None,
        }
    }

    pub fn start(&mut self) {
        self.ask(&Watch::default(), |app, ()| {
            app.refresh_world();
            app.refresh_questions();
        });
        self.first_run();
    }

    pub fn open_first_channel(&mut self) {
        self.ask(&ListChannels::default(), |app, channels| {
            let here = channels.into_iter().filter(|channel| channel.cwd == app.options.launcher.hello.directory);
            match here.max_by_key(|channel| channel.active_at) {
                Some(channel) => app.open(channel.id),
                None => {
                    app.ask(&NewChannel { with_agent: true, ..NewChannel::default() }, |app, made| app.open(made.id))
                }
            }
        });
    }

    /// Views a channel, with a transcript read afresh.
    pub fn open(&mut self, channel: ChannelId) {
        self.ask(&GetTimeline { channel: channel.to_string(), before: None, limit: PAGE }, |app, timeline| {
            app.channel = Some(channel);
            app.refresh_waiting();
            app.refresh_glance();
            let title = format!("\x1b]2;kioku #{}\x07", printable(&timeline.channel.name));
            app.with_screen(move |_, screen| screen.send(&title));
            app.transcript = Transcript::default();
            let is_all = timeline.events.len() < PAGE as usize;
            app.transcript.prepend(timeline.events, is_all);
            if let Some(text) = app.options.prompt.take() {
                app.submit(text.into());
            }
        });
    }

    /// The first agent of the channel in view, which the status line and the settings are about.
    pub fn agent(&self) -> Option<&Agent> {
        self.world.residents(self.channel.as_ref()?).next()
    }

    pub fn on_event(&mut self, event: &Event) {
        self.control_event(event);
        use EventKind::{Message, Question, QuestionClosed, TurnEnd, TurnStart, WorldChanged};
        if matches!(
            event.kind,
            WorldChanged | Message { .. } | TurnStart { .. } | TurnEnd(_) | Question { .. } | QuestionClosed { .. }
        ) {
            self.refresh_world();
        }
        self.status_event(event);
        if self.channel.as_ref() == Some(&event.source.channel_id) {
            self.transcript.push(event);
        }
    }

    pub fn on_signal(&mut self, signal: i32) {
        // The next frame finds the new size.
        if signal != signal_hook::consts::SIGWINCH {
            self.quit();
        }
    }

    /// Shows text in the transcript, to this client alone.
    pub fn note(&mut self, text: &str) {
        self.transcript.note(text, false);
    }

    pub fn flash(&mut self, text: &str) {
        self.flash = Some(printable(text).into());
    }

    /// Calls the user back to the terminal.
    pub fn attention(&mut self, _text: &str) {
        self.with_screen(|_, screen| screen.send("\x07"));
    }

    pub fn fail(&mut self, error: &Error) {
        self.transcript.note(&error.to_string(), true);
    }

    /// Runs `work` with the terminal itself, before the next frame.
    pub fn with_screen(&mut self, work: impl FnOnce(&mut App, &mut Screen) -> io::Result<()> + 'static) {
        self.screen_work.push(Box::new(work));
    }

    pub fn quit(&mut self) {
        self.farewell = Some(String::new());
    }
}
