//! What the server knows of one connected client.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use kioku_config::Config;
use kioku_ops::{Call, Origin, Pass, Seat, Services, Work};
use kioku_protocol::server::Hello;
use kioku_protocol::turn::Mode;
use kioku_protocol::{Env, Result, TurnId};
use kioku_world::{Change, Channel, participant};
use parking_lot::Mutex;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use crate::Server;
use crate::connection::Outgoing;
use crate::feed::Feed;

pub struct Session {
    pub server: Arc<Server>,
    pub directory: PathBuf,
    pub workspace: PathBuf,
    pub env: Arc<Env>,
    pub attended: bool,
    /// False for a process that kioku started.
    pub is_human: bool,
    /// Fires when the client has gone.
    pub closed: CancellationToken,
    abort: Mutex<CancellationToken>,
    outgoing: mpsc::UnboundedSender<Outgoing>,
}

/// One request of a session.
pub struct Asked {
    pub session: Arc<Session>,
    /// Fires when the client aborts, or the server stops.
    pub abort: CancellationToken,
}

impl Session {
    pub fn new(server: Arc<Server>, hello: Hello, is_human: bool, outgoing: mpsc::UnboundedSender<Outgoing>) -> Self {
        Self {
            workspace: kioku_workspace::find_root(&hello.directory),
            directory: hello.directory,
            env: Arc::new(hello.env),
            attended: hello.attended,
            is_human,
            closed: CancellationToken::new(),
            abort: Mutex::new(server.services.shutdown.child_token()),
            outgoing,
            server,
        }
    }

    pub fn ask(self: &Arc<Self>) -> Asked {
        Asked { session: self.clone(), abort: self.abort.lock().child_token() }
    }

    /// Aborts the requests received so far, and none that come later.
    pub fn abort(&self) {
        std::mem::replace(&mut *self.abort.lock(), self.services().shutdown.child_token()).cancel();
    }

    pub fn services(&self) -> &Arc<Services> {
        &self.server.services
    }

    pub fn config(&self) -> Result<Arc<Config>> {
        self.services().config(&self.workspace)
    }

    /// Changes the world, and returns once the change is on the disk and may be acknowledged.
    pub async fn commit<T>(&self, make: impl FnOnce(&Change<'_>) -> Result<T>) -> Result<T> {
        let value = self.services().world.change(make)?;
        self.services().store.sync().await.and(Ok(value))
    }

    pub fn follow(&self, feed: Feed) {
        self.outgoing.send(Outgoing::Follow(Box::new(feed))).ok();
    }
}

impl Asked {
    /// Waits for a checkpoint that is under way, and holds off the next.
    pub async fn admit(&self, method: &'static str) -> Result<Pass<'_>> {
        self.services().admission.enter(Work::Request(method), &self.abort).await
    }

    /// A call by the human, who acts in the client's directory wherever they reside.
    pub fn human_call(&self) -> Result<Call> {
        self.human_call_in(&self.directory, &self.workspace, None)
    }

    /// The same somewhere else, or in another mode than the configured one.
    pub fn human_call_in(&self, directory: &Path, workspace: &Path, mode: Option<Mode>) -> Result<Call> {
        let Seat { participant, channel } =
            self.services().store.read(|db| Seat::of(db, &participant::human(db)?.id))?;
        let channel = Channel { directory: directory.into(), workspace: workspace.into(), ..channel };
        self.call_from(Seat { participant, channel }, mode)
    }

    /// A call that is a turn of its own, in this client's environment.
    pub fn call_from(&self, seat: Seat, mode: Option<Mode>) -> Result<Call> {
        let services = self.services();
        let origin = Arc::new(Origin { env: self.env.clone(), attended: true, ..Origin::default() });
        let config = services.config(&seat.channel.workspace)?;
        let mut call = Call::new(services, seat, &origin, &config, mode, &self.abort);
        let turn = TurnId::random();
        (call.actor.call, call.actor.turn) = (turn.to_string(), Some(turn));
        Ok(call)
    }
}

impl std::ops::Deref for Asked {
    type Target = Session;

    fn deref(&self) -> &Session {
        &self.session
    }
}
