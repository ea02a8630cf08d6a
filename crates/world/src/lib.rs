//! Channels, participants, messages and delivery: rules over the store.
//!
//! Functions that only read take a connection. Those that write take a [`Change`], which is one transaction.

pub mod agenda;
pub mod authority;
pub mod branch;
pub mod channel;
pub mod checkpoint;
pub mod delegation;
pub mod deletion;
pub mod delivery;
pub mod imported;
pub mod message;
pub mod name;
pub mod participant;
pub mod plan;
pub mod search;
pub mod timeline;

use std::cell::RefCell;
use std::ops::Deref;
use std::sync::Arc;

pub use channel::Channel;
use kioku_protocol::event::{Event, EventKind, Source};
use kioku_protocol::{ParticipantId, Result};
use kioku_store::{Connection, Store, Transaction};
use parking_lot::Mutex;
pub use participant::Participant;
use tokio::sync::{broadcast, mpsc};

/// How far a client may fall behind before it has to catch up from the timeline.
const EVENT_BACKLOG: usize = 1024;

/// The agents that have a new reason to run. Only hints: the deliveries table is the truth.
pub type Wakes = mpsc::UnboundedReceiver<ParticipantId>;

pub struct World {
    store: Store,
    events: broadcast::Sender<Arc<Event>>,
    wakes: mpsc::UnboundedSender<ParticipantId>,
    /// Keeps events in the order of their commits.
    publishing: Mutex<()>,
}

/// A transaction, with the events and wakes that go out once it has committed.
pub struct Change<'a> {
    transaction: &'a Transaction<'a>,
    events: RefCell<Vec<Event>>,
    wakes: RefCell<Vec<ParticipantId>>,
}

impl World {
    /// `lobby` is the directory of the channel where the human of a new world resides.
    pub fn open(store: Store, lobby: &std::path::Path) -> Result<(Self, Wakes)> {
        let (wakes, woken) = mpsc::unbounded_channel();
        let world = Self { store, events: broadcast::Sender::new(EVENT_BACKLOG), wakes, publishing: Mutex::new(()) };
        world.change(|change| participant::ensure_human(change, lobby))?;
        Ok((world, woken))
    }

    pub fn read<T>(&self, query: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        self.store.read(query)
    }

    pub fn change<T>(&self, make: impl FnOnce(&Change<'_>) -> Result<T>) -> Result<T> {
        let _in_order = self.publishing.lock();
        let (value, events, wakes) = self.store.write(|transaction| {
            let change = Change { transaction, events: RefCell::default(), wakes: RefCell::default() };
            Ok((make(&change)?, change.events.take(), change.wakes.take()))
        })?;
        events.into_iter().for_each(|event| self.publish(event));
        wakes.into_iter().for_each(|agent| self.wake(agent));
        Ok(value)
    }

    /// Tells whoever watches now, and stores nothing.
    pub fn show(&self, source: &Source, kind: EventKind) {
        self.publish(Event::new(source.clone(), kind));
    }

    /// Tells whoever watches, and keeps it in the channel's timeline.
    pub fn record(&self, source: &Source, kind: EventKind) -> Result<()> {
        self.change(|change| timeline::record(change, source, kind))
    }

    pub fn watch(&self) -> broadcast::Receiver<Arc<Event>> {
        self.events.subscribe()
    }

    pub fn wake(&self, agent: ParticipantId) {
        self.wakes.send(agent).ok();
    }

    fn publish(&self, event: Event) {
        self.events.send(Arc::new(event)).ok();
    }
}

impl Change<'_> {
    /// The agents that this change wakes, so far.
    pub fn woken(&self) -> Vec<ParticipantId> {
        self.wakes.borrow().clone()
    }

    /// Tells clients to list channels and participants again.
    pub fn announce(&self, channel: &Channel) {
        self.events.borrow_mut().push(Event::new(channel.source(name::HOST, None), EventKind::WorldChanged));
    }
}

impl<'a> Deref for Change<'a> {
    type Target = Transaction<'a>;

    fn deref(&self) -> &Self::Target {
        self.transaction
    }
}
