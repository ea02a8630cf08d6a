//! One client's connection: requests in, each on a task of its own; responses and events out.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use futures_util::{FutureExt, StreamExt};
use kioku_protocol::server::{Abort, Hello, ServerInfo};
use kioku_protocol::wire::{Frame, MAX_FRAME_BYTES, Request, too_large};
use kioku_protocol::{Code, Error, Method, Result};
use serde_json::{Value, json};
use tokio::io::{AsyncWriteExt, BufWriter};
use tokio::net::UnixStream;
use tokio::net::unix::{OwnedReadHalf, OwnedWriteHalf};
use tokio::sync::mpsc;
use tokio_util::codec::{AnyDelimiterCodec, AnyDelimiterCodecError, FramedRead};
use tokio_util::task::task_tracker::TaskTrackerToken;

use crate::feed::Feed;
use crate::session::Session;
use crate::{Server, methods};

pub enum Outgoing {
    /// The token keeps the server from leaving before the response is written.
    Response(Frame, TaskTrackerToken),
    Follow(Box<Feed>),
    /// Ends the connection, once all before it is written.
    Close,
}

pub fn open(server: &Arc<Server>, stream: UnixStream) {
    let Ok(peer) = stream.peer_cred() else { return };
    if peer.uid() != rustix::process::getuid().as_raw() {
        return;
    }
    let is_human = peer.pid().is_some_and(|pid| !server.services.supervisor.owns(pid as u32));
    let (reader, writer) = stream.into_split();
    let (outgoing, queued) = mpsc::unbounded_channel();
    let server = server.clone();
    server.clients.fetch_add(1, Ordering::SeqCst);
    tokio::spawn(async move {
        let mut connection = Connection { server, is_human, outgoing, session: None };
        tokio::select! {
            () = connection.read(reader) => {}
            _ = write(writer, queued) => {}
        }
        connection.session.inspect(|session| session.closed.cancel());
        connection.server.clients.fetch_sub(1, Ordering::SeqCst);
        connection.server.services.activity.send_replace(());
    });
}

struct Connection {
    server: Arc<Server>,
    is_human: bool,
    outgoing: mpsc::UnboundedSender<Outgoing>,
    session: Option<Arc<Session>>,
}

impl Connection {
    async fn read(&mut self, reader: OwnedReadHalf) {
        // Bytes, so that a line which is not UTF-8 is refused like any other bad one.
        let codec = AnyDelimiterCodec::new_with_max_length(b"\n".into(), Vec::new(), MAX_FRAME_BYTES);
        let mut lines = FramedRead::new(reader, codec);
        while let Some(line) = lines.next().await {
            let line = match line {
                Ok(line) => line,
                Err(AnyDelimiterCodecError::Io(_)) => return,
                // The line may never end, so nothing after it is read.
                Err(AnyDelimiterCodecError::MaxChunkLengthExceeded) => {
                    drop(lines);
                    self.responder(0)(Err(too_large()));
                    self.outgoing.send(Outgoing::Close).ok();
                    return self.outgoing.closed().await;
                }
            };
            match serde_json::from_slice(&line) {
                Ok(request) => self.receive(request),
                Err(_) if line.trim_ascii().is_empty() => {}
                Err(cause) => {
                    self.responder(0)(Err(Error::new(Code::Usage, format!("that is not a request: {cause}"))))
                }
            }
        }
    }

    fn receive(&mut self, Request { id, method, params }: Request) {
        let respond = self.responder(id);
        match &self.session {
            None if method == Hello::NAME => respond(self.greet(params)),
            None => respond(Err(Error::new(Code::Usage, "the first request must be `hello`"))),
            Some(session) if method == Abort::NAME => {
                session.abort();
                respond(Ok(Value::Null));
            }
            Some(session) => {
                let asked = session.ask();
                tokio::spawn(async move {
                    let answer = std::panic::AssertUnwindSafe(methods::answer(&method, params, &asked)).catch_unwind();
                    respond(answer.await.unwrap_or_else(|_| Err(crate::panicked())));
                });
            }
        }
    }

    fn greet(&mut self, params: Value) -> Result<Value> {
        let session = Session::new(self.server.clone(), methods::parse(params)?, self.is_human, self.outgoing.clone());
        // A client that only looks for the server sends no environment, and must not start work without one.
        if self.is_human && !session.env.is_empty() {
            self.server.services.origins.client_arrived(session.env.clone());
            self.server.agents.resume_waiting();
        }
        self.session = Some(Arc::new(session));
        Ok(json!(ServerInfo { pid: std::process::id(), build: self.server.build.clone() }))
    }

    fn responder(&self, id: u64) -> impl FnOnce(Result<Value>) + use<> {
        let (outgoing, token) = (self.outgoing.clone(), self.server.services.tasks.token());
        move |result| {
            let frame =
                result.map_or_else(|error| Frame::Failure { id, error }, |result| Frame::Response { id, result });
            outgoing.send(Outgoing::Response(frame, token)).ok();
        }
    }
}

async fn write(writer: OwnedWriteHalf, mut queued: mpsc::UnboundedReceiver<Outgoing>) -> std::io::Result<()> {
    let mut writer = BufWriter::new(writer);
    let mut feed: Option<Box<Feed>> = None;
    loop {
        let event = async {
            match &mut feed {
                Some(feed) => feed.next().await,
                None => std::future::pending().await,
            }
        };
        let (first, last, _token) = tokio::select! {
            event = event => (Some(event.map_err(std::io::Error::other)?), None, None),
            Some(outgoing) = queued.recv() => match outgoing {
                Outgoing::Response(frame, token) => (None, Some(frame), Some(token)),
                Outgoing::Follow(next) => {
                    feed = Some(next);
                    continue;
                }
                Outgoing::Close => return Ok(()),
            },
        };
        let rest = feed.as_mut().map_or(Ok(Vec::new()), |feed| feed.drain()).map_err(std::io::Error::other)?;
        for frame in first.into_iter().chain(rest).map(Frame::Event).chain(last) {
            let mut line = serde_json::to_vec(&frame)?;
            line.push(b'\n');
            writer.write_all(&line).await?;
        }
        writer.flush().await?;
    }
}
