//! One connection: requests out, responses and events in.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::sync::{Arc, Mutex, PoisonError};

use kioku_protocol::event::Event;
use kioku_protocol::wire::{Frame, MAX_FRAME_BYTES, Request, too_large};
use kioku_protocol::{Code, Error, Method, Result};

pub struct Client {
    requests: Requests,
    incoming: Incoming,
}

/// The sending half, which any thread may use.
#[derive(Clone)]
pub struct Requests(Arc<Mutex<Outgoing>>);

struct Outgoing {
    writer: Box<dyn Write + Send>,
    last_id: u64,
}

/// The receiving half.
pub struct Incoming {
    reader: BufReader<Box<dyn Read + Send>>,
    /// Events that arrived during a call which did not look at them.
    held: VecDeque<Arc<Event>>,
}

impl Client {
    pub fn over(reader: impl Read + Send + 'static, writer: impl Write + Send + 'static) -> Self {
        let requests = Requests(Arc::new(Mutex::new(Outgoing { writer: Box::new(writer), last_id: 0 })));
        Self { requests, incoming: Incoming { reader: BufReader::new(Box::new(reader)), held: VecDeque::new() } }
    }

    /// Waits for the response. Events that arrive meanwhile are kept for whoever next looks.
    pub fn call<M: Method>(&mut self, method: &M) -> Result<M::Response> {
        let mut events = Vec::new();
        let response = self.call_watching(method, |event| events.push(event));
        self.incoming.held.extend(events);
        response
    }

    /// Waits for the response, passing on each event that arrives before it.
    pub fn call_watching<M: Method>(&mut self, method: &M, on_event: impl FnMut(Arc<Event>)) -> Result<M::Response> {
        self.response_to::<M>(self.requests.send(method)?, on_event)
    }

    /// The same for a request that has been sent.
    pub fn response_to<M: Method>(&mut self, sent: u64, mut on_event: impl FnMut(Arc<Event>)) -> Result<M::Response> {
        loop {
            match self.incoming.receive()? {
                Frame::Event(event) => on_event(event),
                Frame::Response { id, result } if id == sent => return serde_json::from_value(result).map_err(garbled),
                Frame::Failure { id, error } if id == sent => return Err(error),
                Frame::Response { .. } | Frame::Failure { .. } => {}
            }
        }
    }

    pub fn requests(&self) -> Requests {
        self.requests.clone()
    }

    pub fn split(self) -> (Requests, Incoming) {
        (self.requests, self.incoming)
    }
}

impl Requests {
    /// Sends a request without waiting, and returns the ID that its response will carry.
    pub fn send<M: Method>(&self, method: &M) -> Result<u64> {
        let mut outgoing = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        outgoing.last_id += 1;
        let request = Request { id: outgoing.last_id, method: M::NAME.into(), params: method };
        let mut line = serde_json::to_vec(&request)
            .map_err(|cause| Error::new(Code::Usage, format!("could not send the request: {cause}")))?;
        if line.len() >= MAX_FRAME_BYTES {
            return Err(too_large());
        }
        line.push(b'\n');
        outgoing.writer.write_all(&line).and_then(|()| outgoing.writer.flush()).map_err(|_| lost())?;
        Ok(request.id)
    }
}

impl Incoming {
    /// Waits for the next frame. Fails with `SERVER_UNAVAILABLE` once the server is gone.
    pub fn receive(&mut self) -> Result<Frame> {
        if let Some(event) = self.held.pop_front() {
            return Ok(Frame::Event(event));
        }
        let mut line = Vec::new();
        match self.reader.read_until(b'\n', &mut line) {
            Ok(_) if line.ends_with(b"\n") => serde_json::from_slice(&line).map_err(garbled),
            _ => Err(lost()),
        }
    }
}

fn lost() -> Error {
    Error::new(Code::ServerUnavailable, "the connection to the kioku server was lost")
        .hint("Nothing is run again on its own. `kioku status` and `kioku log` show how far the work got.")
}

fn garbled(cause: serde_json::Error) -> Error {
    Error::new(Code::VersionMismatch, format!("the server's answer was not understood: {cause}"))
        .hint("It may be of another version. Stop it with `kioku server stop` and try again.")
}
