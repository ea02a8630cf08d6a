//! Which channel is in view, and joining its stored events to the live ones.

use std::collections::HashMap;
use std::time::Instant;

use kioku_protocol::channel::{Channel, GetTimeline, MarkRead, NewChannel, Timeline};
use kioku_protocol::event::{Event, EventKind};
use kioku_protocol::server::Watch;
use kioku_protocol::{ChannelId, Code};

use crate::app::App;
use crate::composer::Unsent;
use crate::transcript::Transcript;

/// About a screenful of events. The transcript fetches older ones as it needs them.
const FIRST_PAGE: u32 = 16;

#[derive(Default)]
pub struct View {
    stage: Stage,
    /// Of the channels that are not in view.
    drafts: HashMap<ChannelId, Unsent>,
    /// What each agent has streamed since its last stored event, for a channel that is opened in mid-reply.
    streams: HashMap<String, Vec<Event>>,
    /// The newest message shown, until the server has been told.
    newly_read: Option<i64>,
    /// What the user asked for before there was a channel.
    deferred: Vec<Action>,
}

type Action = Box<dyn FnOnce(&mut App)>;

#[derive(Default)]
enum Stage {
    #[default]
    Closed,
    /// A channel is picked from the next listing.
    Choosing,
    /// There is none here, and Enter makes one.
    Offering,
    /// The stored events that arrive before the page wait in `early`.
    Loading { since: Instant, early: Vec<Event> },
    /// The page covered the events up to `position`.
    Open { position: i64 },
}

impl View {
    pub fn is_offering(&self) -> bool {
        matches!(self.stage, Stage::Offering)
    }

    pub fn is_open(&self) -> bool {
        matches!(self.stage, Stage::Open { .. })
    }

    pub fn has_deferred(&self) -> bool {
        !self.deferred.is_empty()
    }

    pub fn loading_since(&self) -> Option<Instant> {
        if let Stage::Loading { since, .. } = self.stage { Some(since) } else { None }
    }
}

impl App {
    /// Reads everything afresh, after a reconnection or a restore.
    pub(crate) fn reload(&mut self, news: Option<String>) {
        self.view.streams.clear();
        self.try_ask(&Watch::default(), move |app, watching| {
            // The next connection comes here again.
            if watching.is_err() {
                return;
            }
            app.refresh_world();
            app.refresh_questions();
            app.channel.clone().into_iter().for_each(|channel| app.open(channel));
            news.iter().for_each(|news| app.note(news));
            app.send_letters();
        });
    }

    pub fn open_first_channel(&mut self) {
        if self.channel.is_none() {
            self.view.stage = Stage::Choosing;
            self.refresh_world();
        }
    }

    /// Views a channel, with a transcript read afresh. It moves nobody.
    pub fn open(&mut self, channel: ChannelId) {
        self.mark_read();
        if let Some(left) = self.channel.replace(channel.clone()) {
            self.transcript = Transcript::default();
            if left != channel && !self.composer.is_empty() {
                self.view.drafts.insert(left, self.composer.take());
            }
        }
        if let Some(draft) = self.view.drafts.remove(&channel) {
            // What was written for a channel that is gone stays in the history.
            self.composer.clear();
            self.composer.put(draft);
        }
        let since = Instant::now();
        self.view.stage = Stage::Loading { since, early: Vec::new() };
        if !self.sidebar.lists(&channel) {
            self.list_sidebar();
        }
        self.refresh_glance();
        self.refresh_task();
        self.refresh_waiting();
        self.try_ask(
            &GetTimeline { channel: channel.to_string(), before: None, limit: FIRST_PAGE },
            move |app, page| match page {
                _ if app.view.loading_since() != Some(since) => {}
                Ok(page) => app.show_page(page),
                Err(error) if error.code == Code::NotFound => app.lose_channel(),
                Err(error) if error.code == Code::ServerUnavailable => {}
                Err(error) => {
                    app.view.stage = Stage::Open { position: 0 };
                    app.fail(&error);
                }
            },
        );
    }

    /// Makes a channel in this directory, with an agent, and opens it.
    pub(crate) fn make_channel(&mut self) {
        self.try_ask(&NewChannel { with_agent: true, ..NewChannel::default() }, |app, made| match made {
            Ok(made) => app.open(made.id),
            Err(error) => {
                app.fail(&error);
                if app.channel.is_none() {
                    app.view.stage = Stage::Offering;
                    app.view.deferred.clear();
                }
            }
        });
    }

    /// Does `action` now, or else makes the offered channel and does it there.
    pub(crate) fn in_a_channel(&mut self, action: impl FnOnce(&mut App) + 'static) {
        if self.channel.is_some() && !self.view.has_deferred() {
            return action(self);
        }
        self.view.deferred.push(Box::new(action));
        self.accept_offer();
    }

    /// Waits for the listing too, since an action may need the channel's agent.
    fn run_deferred(&mut self) {
        let is_listed = self.channel.as_ref().is_some_and(|channel| self.world.channel(channel).is_some());
        if self.view.has_deferred() && self.view.is_open() && is_listed {
            std::mem::take(&mut self.view.deferred).into_iter().for_each(|action| action(self));
            self.send_letters();
        }
    }

    pub(crate) fn accept_offer(&mut self) {
        if self.view.is_offering() {
            self.view.stage = Stage::Closed;
            self.make_channel();
        }
    }

    /// Called after each listing of the world.
    pub(crate) fn follow_world(&mut self) {
        match (&self.view.stage, &self.channel) {
            (Stage::Choosing, _) => match self.best_channel().map(|channel| channel.id.clone()) {
                Some(channel) => self.open(channel),
                None => {
                    self.view.stage = Stage::Offering;
                    if self.options.prompt.is_some() || self.outbox.texts().len() > 0 || self.view.has_deferred() {
                        self.accept_offer();
                    }
                }
            },
            _ if self.world.is_outdated() => {}
            (Stage::Open { .. }, Some(channel)) if self.world.channel(channel).is_none() => self.lose_channel(),
            _ => {}
        }
        self.run_deferred();
    }

    /// Gives the transcript each event of its channel exactly once.
    pub(crate) fn route_to_transcript(&mut self, event: &Event) {
        match (&event.kind, event.event) {
            (EventKind::TextDelta { .. } | EventKind::ReasoningDelta { .. }, _) => {
                self.view.streams.entry(event.source.agent.clone()).or_default().push(event.clone());
            }
            (EventKind::Retry { .. }, _) | (_, Some(_)) => drop(self.view.streams.remove(&event.source.agent)),
            _ => {}
        }
        if self.channel.as_ref() != Some(&event.source.channel_id) {
            return;
        }
        match (&mut self.view.stage, event.event) {
            (Stage::Loading { early, .. }, Some(_)) => early.push(event.clone()),
            (Stage::Open { position }, number) if number.is_none_or(|number| number > *position) => {
                self.show_event(event);
            }
            _ => {}
        }
    }

    /// Moves the read position past what is shown. Called once a frame, so a flood costs few requests.
    pub(crate) fn mark_read(&mut self) {
        if let (Some(seq), Some(channel)) = (self.view.newly_read.take(), &self.channel) {
            self.try_ask(&MarkRead { channel: channel.to_string(), seq: Some(seq) }, |_, _| {});
        }
    }

    fn show_page(&mut self, Timeline { channel, events, position }: Timeline) {
        let Stage::Loading { early, .. } = std::mem::replace(&mut self.view.stage, Stage::Open { position }) else {
            return;
        };
        if channel.unread > 0 {
            self.view.newly_read = events.iter().rev().find_map(seq_of).or(Some(i64::MAX));
        }
        self.is_urgent = true;
        let is_all = events.len() < FIRST_PAGE as usize;
        self.transcript.prepend(events, is_all);
        early.iter().filter(|event| event.event > Some(position)).for_each(|event| self.show_event(event));
        let streamed = self.view.streams.values().flatten().filter(|event| event.source.channel_id == channel.id);
        streamed.for_each(|event| self.transcript.push(event));
        self.run_deferred();
        self.send_letters();
        if let Some(text) = self.options.prompt.take() {
            self.submit(text.into());
        }
    }

    fn show_event(&mut self, event: &Event) {
        self.view.newly_read = seq_of(event).or(self.view.newly_read);
        self.transcript.push(event);
    }

    /// The draft stays in the composer.
    fn lose_channel(&mut self) {
        (self.channel, self.view.newly_read, self.transcript) = (None, None, Transcript::default());
        self.note("The channel that was open no longer exists.");
        self.open_first_channel();
    }

    /// The most recently active one of this directory, or else of this workspace. Those of `kioku exec` and of
    /// delegated tasks come last.
    fn best_channel(&self) -> Option<&Channel> {
        let (directory, world) = (&self.options.launcher.hello.directory, &self.world);
        let is_delegated =
            |channel: &Channel| world.residents(&channel.id).map(|agent| agent.parent.is_some()).min() == Some(true);
        (world.channels.iter())
            .filter(|channel| channel.cwd == *directory || channel.workspace == self.options.workspace)
            .filter(|channel| !world.is_bare_lobby(channel))
            .max_by_key(|channel| {
                (!channel.one_shot && !is_delegated(channel), channel.cwd == *directory, channel.active_at)
            })
    }
}

fn seq_of(event: &Event) -> Option<i64> {
    if let EventKind::Message { message } = &event.kind { Some(message.seq) } else { None }
}
