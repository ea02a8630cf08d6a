//! All that the client knows, and what it does with the server's events.

use std::io;

use kioku_protocol::event::{Event, EventKind};
use kioku_protocol::glance::Glance;
use kioku_protocol::server::Watch;
use kioku_protocol::text::printable;
use kioku_protocol::world::Agent;
use kioku_protocol::{ChannelId, Error};

use crate::Options;
use crate::channels::View;
use crate::composer::Composer;
use crate::control::Control;
use crate::inbox::Sender;
use crate::leaving::Farewell;
use crate::link::Link;
use crate::outbox::Outbox;
use crate::overlay::Overlay;
use crate::sidebar::Sidebar;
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
    pub view: View,
    pub sidebar: Sidebar,
    pub outbox: Outbox,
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
    pub(crate) candidate: Option<crate::memory::Candidate>,
    pub(crate) bookmark: Option<crate::bookmark::Bookmark>,
    /// False too where the terminal does not say.
    pub has_focus: bool,
    /// The user has acted, so the next frame does not wait its turn.
    pub is_urgent: bool,
    /// Set to leave.
    pub farewell: Option<Farewell>,
}

impl App {
    pub fn new(options: Options, link: Link, sender: Sender) -> Self {
        Self {
            theme: Theme::choose(&options.launcher.hello.env, false),
            composer: Composer::default(),
            control: Control::default(),
            sidebar: Sidebar::remembered_in(&options.state_dir),
            options,
            link,
            sender,
            world: World::default(),
            channel: None,
            view: View::default(),
            outbox: Outbox::default(),
            transcript: Transcript::default(),
            overlays: Vec::new(),
            slash: Default::default(),
            screen_work: Vec::new(),
            flash: None,
            glance: None,
            status: Status::default(),
            candidate: None,
            bookmark: None,
            has_focus: false,
            is_urgent: true,
            farewell: None,
        }
    }

    pub fn start(&mut self) {
        self.apply_theme();
        let resumed = self.take_up_bookmark();
        // A page read before the watch has begun could miss an event.
        self.try_ask(&Watch::default(), |app, _| {
            app.refresh_world();
            app.refresh_questions();
            resumed.into_iter().for_each(|channel| app.open(channel));
            app.first_run();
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
        self.route_to_transcript(event);
        self.call_user_for(event);
        if let EventKind::Restored { checkpoint } = &event.kind {
            self.reload(Some(format!("The checkpoint {checkpoint} was restored.")));
        }
    }

    /// Shows text in the transcript, to this client alone.
    pub fn note(&mut self, text: &str) {
        self.transcript.note(text, false);
    }

    pub fn flash(&mut self, text: &str) {
        self.flash = Some(printable(text).into());
    }

    pub fn fail(&mut self, error: &Error) {
        self.transcript.note(&error.to_string(), true);
    }

    /// Runs `work` with the terminal itself, before the next frame.
    pub fn with_screen(&mut self, work: impl FnOnce(&mut App, &mut Screen) -> io::Result<()> + 'static) {
        self.screen_work.push(Box::new(work));
    }
}
