//! Commands run off the app's thread, on connections of their own, so that each has its directory and can be aborted.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::time::Instant;

use kioku_client::{Launcher, Requests};
use kioku_protocol::review::Review;
use kioku_protocol::server::Abort;
use kioku_protocol::{ChannelId, Code, Error, Method, Result};
use parking_lot::Mutex;
use termina::event::{KeyCode, KeyEvent, Modifiers};

use crate::app::App;
use crate::inbox::Sender;
use crate::picker::{Choice, Picker};

/// The commands of the command line.
pub trait CommandLine: Send + Sync {
    /// Each one's name, and one line of help.
    fn commands(&self) -> &[(String, String)];

    /// Runs one with the rest of its line. Only wrong usage is an error; `caller` is shown any other.
    fn run(&self, name: &str, rest: &str, caller: Caller) -> Result<()>;
}

/// What a command has in place of a terminal.
#[derive(Clone)]
pub struct Caller {
    /// That of the channel in view.
    pub directory: PathBuf,
    /// The name of the channel in view.
    pub channel: Option<String>,
    launcher: Launcher,
    sender: Sender,
    stop: Arc<Mutex<Stop>>,
}

pub struct Running {
    channel: Option<ChannelId>,
    since: Instant,
    stop: Arc<Mutex<Stop>>,
}

#[derive(Default)]
struct Stop {
    connection: Option<Requests>,
    is_wanted: bool,
}

impl Caller {
    /// Writes to the transcript.
    pub fn output(&self) -> impl Write + use<> {
        Lines { sender: self.sender.clone(), unfinished: Vec::new() }
    }

    pub fn show_diff(&self, diff: &str) {
        let diff = diff.to_owned();
        if !diff.is_empty() {
            self.sender.send(move |app| app.transcript.diff(&diff));
        }
    }

    /// Shows `text` where `former` is, or else at the end.
    pub fn replace_note(&self, former: &str, text: &str) {
        let (former, text) = (former.to_owned(), text.to_owned());
        self.sender.send(move |app| app.transcript.replace_note(&former, &text));
    }

    pub fn show_review(&self, review: Review) {
        let channel = self.channel.clone();
        self.sender.send(move |app| app.show_review(review, channel.as_deref()));
    }

    pub fn fail(&self, error: &Error) {
        let error = error.clone();
        self.sender.send(move |app| app.fail(&error));
    }

    /// Waits for the answer. Closing the dialog is a no.
    pub fn confirm(&self, question: &str) -> bool {
        let ((agree, answer), question) = (mpsc::channel(), question.to_owned());
        self.sender.send(move |app| {
            // A title may be cut short.
            app.note(&question);
            let yes = Choice::new("Yes", "", move |_| agree.send(()).unwrap_or_default());
            app.show(Picker::new(&question, vec![Choice::new("No", "", |_| {}), yes]));
        });
        answer.recv().is_ok()
    }

    /// Has Esc abort the requests of this connection. Fails if it was pressed already.
    pub fn abort_on_escape(&self, connection: Requests) -> Result<()> {
        let mut stop = self.stop.lock();
        stop.connection = Some(connection);
        if stop.is_wanted { Err(Error::new(Code::Cancelled, "cancelled")) } else { Ok(()) }
    }

    pub(crate) fn call<M: Method>(mut self, method: &M) -> Result<M::Response> {
        self.launcher.hello.directory = self.directory.clone();
        let mut client = self.launcher.connect(|_| {})?;
        self.abort_on_escape(client.requests())?;
        client.call_watching(method, drop)
    }
}

struct Lines {
    sender: Sender,
    unfinished: Vec<u8>,
}

impl Lines {
    fn show(&mut self, length: usize) {
        let text = String::from_utf8_lossy(self.unfinished.drain(..length).as_slice()).trim_end().to_owned();
        if !text.is_empty() {
            self.sender.send(move |app| app.note(&text));
        }
    }
}

impl Write for Lines {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.unfinished.extend(bytes);
        if let Some(after) = bytes.iter().rev().position(|byte| *byte == b'\n') {
            self.show(self.unfinished.len() - after);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Lines {
    fn drop(&mut self) {
        self.show(self.unfinished.len());
    }
}

impl App {
    pub(crate) fn in_background<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(Caller) -> T + Send + 'static,
        done: impl FnOnce(&mut App, T) + Send + 'static,
    ) {
        let stop = Arc::<Mutex<Stop>>::default();
        let caller = Caller {
            directory: self.working_directory().into(),
            channel: self.channel_in_view().map(|channel| channel.name.clone()),
            launcher: self.options.launcher.clone(),
            sender: self.sender.clone(),
            stop: stop.clone(),
        };
        self.slash.running.push(Running { channel: self.channel.clone(), since: Instant::now(), stop: stop.clone() });
        self.sender.background(
            move || work(caller),
            move |app, value| {
                app.slash.running.retain(|running| !Arc::ptr_eq(&running.stop, &stop));
                done(app, value);
            },
        );
    }

    /// When the oldest command that still runs in this channel began.
    pub(crate) fn command_since(&self) -> Option<Instant> {
        self.slash.running.iter().find(|running| running.channel == self.channel).map(|running| running.since)
    }

    /// Esc and Ctrl-C cancel the newest command that was started in this channel, before they interrupt an agent.
    pub(crate) fn command_takes(&mut self, key: KeyEvent) -> bool {
        if !matches!((key.code, key.modifiers), (KeyCode::Escape, _) | (KeyCode::Char('c'), Modifiers::CONTROL)) {
            return false;
        }
        let Some(at) = self.slash.running.iter().rposition(|running| running.channel == self.channel) else {
            return false;
        };
        let Running { stop, .. } = self.slash.running.remove(at);
        let mut stop = stop.lock();
        stop.is_wanted = true;
        stop.connection.as_ref().map(|connection| connection.send(&Abort {}));
        true
    }
}
