//! The connection to the server, which mends itself. No request is waited for: each has a continuation.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant};

use kioku_client::{Client, Incoming, Launcher, Requests};
use kioku_protocol::wire::Frame;
use kioku_protocol::world::AgentStatus;
use kioku_protocol::{Code, Error, Method, Result};
use rustix::fs::inotify;
use serde_json::Value;

use crate::app::App;
use crate::inbox::Sender;

const FIRST_DELAY: Duration = Duration::from_millis(50);
const LONGEST_DELAY: Duration = Duration::from_secs(10);

type Continuation = Box<dyn FnOnce(&mut App, Result<Value>)>;

pub struct Link {
    state: State,
    waiting: BTreeMap<u64, Continuation>,
}

enum State {
    Up(Requests),
    /// With the reason why the last try failed.
    Reconnecting(Option<Error>),
    /// The server left on purpose, so it takes a key or another client to bring it back.
    Stopped(Option<Error>),
}

impl Link {
    pub fn over(client: Client, launcher: Launcher, sender: Sender) -> Self {
        let (requests, incoming) = client.split();
        std::thread::spawn(move || stay_connected(incoming, &launcher, &sender));
        Self { state: State::Up(requests), waiting: BTreeMap::new() }
    }

    pub fn is_up(&self) -> bool {
        matches!(self.state, State::Up(_))
    }

    /// What to tell the user while there is no connection.
    pub fn outage(&self) -> Option<String> {
        let (state, cause) = match &self.state {
            State::Up(_) => return None,
            State::Reconnecting(cause) => ("Reconnecting…", cause),
            State::Stopped(cause) => ("Server stopped. Any key starts it.", cause),
        };
        Some(cause.as_ref().map_or(state.into(), |cause| format!("{state} ({})", cause.message)))
    }
}

impl App {
    /// Sends a request, and runs `then` with whatever comes of it.
    pub fn try_ask<M: Method>(&mut self, method: &M, then: impl FnOnce(&mut App, Result<M::Response>) + 'static) {
        let parse = |value| serde_json::from_value(value).map_err(Error::internal);
        let sent = match &self.link.state {
            State::Up(requests) => requests.send(method),
            _ => Err(Error::new(Code::ServerUnavailable, "there is no connection to the kioku server")
                .hint("Try again when it is back.")),
        };
        match sent {
            Ok(id) => {
                drop(self.link.waiting.insert(id, Box::new(move |app, result| then(app, result.and_then(parse)))))
            }
            Err(error) => then(self, Err(error)),
        }
    }

    /// The same, but a failure is shown to the user instead.
    pub fn ask<M: Method>(&mut self, method: &M, then: impl FnOnce(&mut App, M::Response) + 'static) {
        self.try_ask(method, |app, result| match result {
            Ok(response) => then(app, response),
            Err(error) => app.fail(&error),
        });
    }

    /// Starts a server that was stopped. Its socket then wakes [`stay_connected`], as any other client's would.
    pub(crate) fn revive_server(&mut self) {
        if !matches!(self.link.state, State::Stopped(_)) {
            return;
        }
        self.link.state = State::Reconnecting(None);
        let launcher = self.options.launcher.clone();
        self.sender.background(
            move || launcher.connect(|_| {}).err(),
            |app, failure| {
                if failure.is_some() && !app.link.is_up() {
                    app.link.state = State::Stopped(failure);
                }
            },
        );
    }

    fn on_frame(&mut self, frame: Frame) {
        let (id, result) = match frame {
            Frame::Event(event) => return self.on_event(&event),
            Frame::Response { id, result } => (id, Ok(result)),
            Frame::Failure { id, error } => (id, Err(error)),
        };
        if let Some(then) = self.link.waiting.remove(&id) {
            then(self, result);
        }
    }

    fn on_disconnect(&mut self, error: &Error) {
        self.link.state = State::Reconnecting(None);
        // No work outlives the server.
        self.world.agents.iter_mut().for_each(|agent| agent.status = AgentStatus::Idle);
        self.list_sidebar();
        for then in std::mem::take(&mut self.link.waiting).into_values() {
            then(self, Err(error.clone()));
        }
    }
}

fn stay_connected(mut incoming: Incoming, launcher: &Launcher, sender: &Sender) {
    let mut delay = FIRST_DELAY;
    loop {
        let since = Instant::now();
        let error = loop {
            match incoming.receive() {
                Ok(frame) => sender.send(move |app| app.on_frame(frame)),
                Err(error) => break error,
            }
        };
        sender.send(move |app| app.on_disconnect(&error));
        // A server that keeps crashing is started ever more rarely.
        if since.elapsed() > LONGEST_DELAY {
            delay = FIRST_DELAY;
        }
        let requests;
        (requests, incoming) = reconnect(launcher, sender, &mut delay).split();
        sender.send(move |app| {
            app.link.state = State::Up(requests);
            app.reload(None);
        });
    }
}

fn reconnect(launcher: &Launcher, sender: &Sender, delay: &mut Duration) -> Client {
    let socket = launcher.endpoint.socket();
    loop {
        std::thread::sleep(*delay);
        *delay = (*delay * 2).min(LONGEST_DELAY);
        // Only a crash leaves the socket behind.
        if !socket.exists() {
            sender.send(|app| app.link.state = State::Stopped(None));
            wait_for_file(&socket);
            *delay = FIRST_DELAY;
        }
        match launcher.connect(|_| {}) {
            Ok(client) => return client,
            Err(error) => sender.send(move |app| app.link.state = State::Reconnecting(Some(error))),
        }
    }
}

/// Looks once a second only where the folder cannot be watched.
fn wait_for_file(path: &Path) {
    let watch = || {
        let watcher = inotify::init(inotify::CreateFlags::CLOEXEC).ok()?;
        inotify::add_watch(&watcher, path.parent()?, inotify::WatchFlags::CREATE).ok().and(Some(watcher))
    };
    loop {
        let watcher = watch();
        if path.exists() {
            return;
        }
        match watcher {
            Some(watcher) => drop(rustix::io::read(&watcher, &mut [0; 1024])),
            None => std::thread::sleep(Duration::from_secs(1)),
        }
    }
}
