//! One SBCL process: starting it, talking to it and seeing it end.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use kioku_protocol::{Code, Error, Result};
use kioku_sandbox::{Ended, Handle, Stderr, Stdin, Supervisor};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::unix::pipe;
use tokio::sync::{mpsc, oneshot, watch};
use tokio_util::codec::FramedRead;
use tokio_util::sync::CancellationToken;

use crate::frame::{self, Joiner, MESSAGE_LIMIT};
use crate::image::{Image, core_options};
use crate::message::{FromWorker, Query, ToWorker};
use crate::runtime::{describe_exit, sandbox_error};
use crate::seats::Seat;
use crate::{Stream, Tool};

const START_TIMEOUT: Duration = Duration::from_secs(60);
const QUERY_TIMEOUT: Duration = Duration::from_secs(30);
/// More than a healthy worker ever has unread: it has few calls open, and reads in a thread of its own.
const UNREAD_LIMIT: usize = 256;

pub struct Launch<'a> {
    pub image: &'a Image,
    pub label: &'a str,
    pub generation: u64,
    pub heap_mb: u64,
    pub scratch: &'a Path,
    pub inputs: Option<&'a Path>,
    pub hidden: Vec<PathBuf>,
}

impl<'a> Launch<'a> {
    /// For a worker that has no owner and only shows that the image works.
    pub fn trial(image: &'a Image, scratch: &'a Path, heap_mb: u64, hidden: Vec<PathBuf>) -> Self {
        Self { image, label: "self-test", generation: 0, heap_mb, scratch, inputs: None, hidden }
    }
}

/// Dropping it ends the process.
pub struct Worker {
    pub generation: u64,
    pub process: Handle,
    link: Arc<Link>,
    tools: Mutex<Arc<[Tool]>>,
    requests: AtomicU64,
    end: watch::Receiver<Option<End>>,
}

#[derive(Clone, Debug)]
pub struct End {
    pub cause: Cause,
    pub confirmed: bool,
    pub at: Instant,
}

/// Each text completes "The worker …".
#[derive(Clone, Debug)]
pub enum Cause {
    Crash(String),
    Request(&'static str),
}

/// What the worker's handle shares with the tasks that serve its pipes.
struct Link {
    outgoing: mpsc::Sender<Vec<u8>>,
    listener: Mutex<Option<mpsc::Sender<FromWorker>>>,
    queries: Mutex<HashMap<u64, oneshot::Sender<Result<Value, String>>>>,
    cause: OnceLock<Cause>,
    doomed: CancellationToken,
}

impl Worker {
    /// Returns once the worker has proved that it is confined.
    pub async fn start(supervisor: &Supervisor, launch: Launch<'_>, seat: Option<Seat>) -> Result<Self> {
        let Launch { image, label, generation, heap_mb, scratch, inputs, hidden } = launch;
        let mut argv = core_options(&image.core(), heap_mb);
        argv.extend(["--noinform", "--disable-ldb"].map(Into::into));
        let reads = [image.core()].into_iter().chain(inputs.map(Path::to_owned)).collect();
        let mut spawn = image.runtime.spawn(&format!("lisp: {label}"), argv, reads, scratch);
        spawn.policy = spawn.policy.hiding(hidden.clone());
        (spawn.stdin, spawn.stderr) = (Stdin::Pipe, Stderr::Pipe);
        let worker = Self::attach(supervisor.spawn(spawn).await.map_err(sandbox_error)?, generation, seat)?;
        let messages = worker.listen();
        worker.send(&ToWorker::Hello { generation, scratch, heap_mb, hidden: &hidden })?;
        let ready = worker.await_ready(messages, &hidden).await;
        if ready.is_err() {
            worker.stop(Cause::Request("did not start")).await;
        }
        ready.map(|()| worker)
    }

    fn attach(mut child: kioku_sandbox::Child, generation: u64, seat: Option<Seat>) -> Result<Self> {
        let (Some(stdin), Some(stdout), Some(stderr)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(Error::internal("a worker was started without its pipes"));
        };
        let (outgoing, unsent) = mpsc::channel(UNREAD_LIMIT);
        let (report_end, end) = watch::channel(None);
        let link = Arc::new(Link {
            outgoing,
            listener: Mutex::default(),
            queries: Mutex::default(),
            cause: OnceLock::new(),
            doomed: CancellationToken::new(),
        });
        tokio::spawn(write_messages(stdin, unsent));
        let (served, process) = (link.clone(), child.handle());
        tokio::spawn(async move {
            let reading = served.read_messages(stdout, stderr);
            let ((), end) = tokio::join!(reading, served.await_end(process, seat));
            served.queries.lock().clear();
            report_end.send_replace(Some(end));
        });
        Ok(Self { generation, process: child.handle(), link, tools: Mutex::default(), requests: 1.into(), end })
    }

    async fn await_ready(&self, mut messages: mpsc::Receiver<FromWorker>, hidden: &[PathBuf]) -> Result<()> {
        let mut log = String::new();
        let listen = async {
            loop {
                tokio::select! {
                    biased;
                    Some(message) = messages.recv() => match message {
                        FromWorker::Ready { probe } => return Ok(probe),
                        FromWorker::Output { text, .. } if log.len() < 2000 => log.push_str(&text),
                        _ => {}
                    },
                    end = self.ended() => return Err(end.cause.to_string()),
                }
            }
        };
        let report = tokio::time::timeout(START_TIMEOUT, listen).await.unwrap_or(Err("did not answer".into()));
        let report = report.map_err(|reason| {
            let message = format!("a new Lisp worker {reason}\n{log}");
            Error::new(Code::LispUnavailable, message.trim_end()).hint("Run `kioku doctor`.")
        });
        report?.judge(hidden)
    }

    /// Messages go to the latest listener for as long as it lives. With none, calls are refused and the rest dropped.
    pub fn listen(&self) -> mpsc::Receiver<FromWorker> {
        let (sender, receiver) = mpsc::channel(8);
        *self.link.listener.lock() = Some(sender);
        receiver
    }

    pub fn next_id(&self) -> u64 {
        self.requests.fetch_add(1, Ordering::Relaxed)
    }

    /// Never waits. Fails only for a message that is too large.
    pub fn send(&self, message: &ToWorker<'_>) -> Result<()> {
        self.link.send(message)
    }

    pub fn reply(&self, call: u64, result: Result<Value>) {
        self.link.reply(call, result);
    }

    pub fn offer(&self, tools: &Arc<[Tool]>) -> Result<()> {
        let mut offered = self.tools.lock();
        if !Arc::ptr_eq(&offered, tools) && *offered != *tools {
            self.send(&ToWorker::Tools { tools: tools.iter().map(Tool::for_worker).collect() })?;
        }
        *offered = tools.clone();
        Ok(())
    }

    /// Answered even while an evaluation runs or is paused.
    pub async fn query(&self, what: Query, text: &str) -> Result<Value> {
        let (id, (sender, answer)) = (self.next_id(), oneshot::channel());
        self.send_query(id, sender, what, text)?;
        let answer = tokio::select! {
            biased;
            Ok(answer) = answer => answer.map_err(|reason| Error::new(Code::NotFound, reason)),
            end = self.ended() => Err(Error::new(Code::LispUnavailable, format!("the Lisp worker {}", end.cause))),
            () = tokio::time::sleep(QUERY_TIMEOUT) => {
                Err(Error::new(Code::Timeout, "the Lisp worker did not answer").hint("Cancel its evaluation, or stop it."))
            }
        };
        self.link.queries.lock().remove(&id);
        answer
    }

    fn send_query(
        &self,
        id: u64,
        sender: oneshot::Sender<Result<Value, String>>,
        what: Query,
        text: &str,
    ) -> Result<()> {
        if text.len() > 1000 {
            return Err(Error::new(Code::InvalidArgument, "a name or reference has at most 1,000 bytes"));
        }
        self.link.queries.lock().insert(id, sender);
        self.send(&ToWorker::Query { id, what, text })
    }

    pub fn end(&self) -> Option<End> {
        self.end.borrow().clone()
    }

    /// True from the moment that it is known to be ending.
    pub fn is_doomed(&self) -> bool {
        self.link.doomed.is_cancelled() || self.process.exit().is_some()
    }

    pub fn has_crashed(&self) -> bool {
        self.is_doomed() && !matches!(self.link.cause.get(), Some(Cause::Request(_)))
    }

    /// Returns after its last message has been delivered.
    pub async fn ended(&self) -> End {
        let end = self.end.clone().wait_for(Option::is_some).await.ok().and_then(|end| end.clone());
        end.unwrap_or(End { cause: Cause::Request("ended with the server"), confirmed: false, at: Instant::now() })
    }

    pub fn doom(&self, cause: Cause) {
        self.link.doom(cause);
    }

    pub async fn stop(&self, cause: Cause) -> End {
        self.doom(cause);
        self.ended().await
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.doom(Cause::Request("was stopped"));
    }
}

impl std::fmt::Display for Cause {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Crash(text) => text,
            Self::Request(text) => text,
        })
    }
}

impl Link {
    fn doom(&self, cause: Cause) {
        let _ = self.cause.set(cause);
        self.doomed.cancel();
    }

    fn send(&self, message: &ToWorker<'_>) -> Result<()> {
        let bytes = serde_json::to_vec(message).map_err(Error::internal)?;
        if bytes.len() > MESSAGE_LIMIT {
            let message = format!("{} bytes are over the limit of 64 MiB for one message to a worker", bytes.len());
            return Err(Error::new(Code::LimitExceeded, message).hint("Work on it in parts."));
        }
        if let Err(mpsc::error::TrySendError::Full(_)) = self.outgoing.try_send(frame::encode(&bytes)) {
            self.doom(Cause::Crash("stopped reading its messages and was killed".into()));
        }
        Ok(())
    }

    fn reply(&self, call: u64, result: Result<Value>) {
        if let Err(error) = result.and_then(|value| self.send(&ToWorker::Reply { call, value })) {
            let _ = self.send(&ToWorker::Refusal { call, error });
        }
    }

    async fn await_end(&self, process: Handle, seat: Option<Seat>) -> End {
        tokio::select! {
            biased;
            exit = process.wait() => drop(self.cause.set(Cause::Crash(format!("crashed: {}", describe_exit(exit))))),
            () = self.doomed.cancelled() => {}
        }
        let confirmed = process.end_tree().await == Ended::Confirmed;
        self.doomed.cancel();
        if let Some(seat) = seat.filter(|_| !confirmed) {
            seat.keep_for(process);
        }
        End { cause: self.cause.get().cloned().unwrap_or(Cause::Request("was stopped")), confirmed, at: Instant::now() }
    }

    async fn read_messages(&self, stdout: pipe::Receiver, mut stderr: pipe::Receiver) {
        let mut frames = FramedRead::new(stdout, Joiner::default()).fuse();
        let mut raw = vec![0; 8192];
        loop {
            tokio::select! {
                biased;
                Some(frame) = frames.next() => {
                    let message = frame.and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
                    match message {
                        Ok(message @ FromWorker::Result(_)) => {
                            self.drain_raw(&stderr, &mut raw).await;
                            self.deliver(message).await;
                        }
                        Ok(message) => self.deliver(message).await,
                        Err(cause) => break self.doom(Cause::Crash(format!("broke the protocol ({cause:.200}) and was killed"))),
                    }
                }
                () = self.doomed.cancelled() => break,
                Ok(size @ 1..) = stderr.read(&mut raw) => self.deliver_raw(&raw[..size]).await,
            }
        }
        self.drain_raw(&stderr, &mut raw).await;
    }

    /// What the runtime or foreign code wrote comes on another pipe, and belongs before the result that follows it.
    async fn drain_raw(&self, stderr: &pipe::Receiver, buffer: &mut [u8]) {
        for _ in 0..16 {
            let Ok(size @ 1..) = rustix::io::read(stderr, &mut *buffer) else { return };
            self.deliver_raw(&buffer[..size]).await;
        }
    }

    async fn deliver_raw(&self, bytes: &[u8]) {
        self.deliver(FromWorker::Output { stream: Stream::Stderr, text: String::from_utf8_lossy(bytes).into() }).await;
    }

    async fn deliver(&self, message: FromWorker) {
        if let FromWorker::Answer { id, value, error } = message {
            if let Some(asker) = self.queries.lock().remove(&id) {
                let _ = asker.send(value.ok_or(error.unwrap_or_default()));
            }
            return;
        }
        let (call, listener) = (message.call(), self.listener.lock().clone());
        let delivered = match listener {
            Some(listener) => listener.send(message).await.is_ok(),
            None => false,
        };
        if let Some(call) = call.filter(|_| !delivered) {
            self.reply(call, Err(Error::new(Code::Denied, "the host can be called only while an evaluation runs")));
        }
    }
}

async fn write_messages(mut stdin: pipe::Sender, mut unsent: mpsc::Receiver<Vec<u8>>) {
    while let Some(frames) = unsent.recv().await {
        if stdin.write_all(&frames).await.is_err() {
            return;
        }
    }
}
