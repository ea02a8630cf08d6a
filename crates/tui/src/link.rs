//! The connection to the server. No request is waited for: each has a continuation.

use std::collections::HashMap;

use kioku_client::{Launcher, Requests};
use kioku_protocol::wire::Frame;
use kioku_protocol::{Error, Method, Result};
use serde_json::Value;

use crate::app::App;
use crate::inbox::Sender;

type Continuation = Box<dyn FnOnce(&mut App, Result<Value>)>;

pub struct Link {
    requests: Requests,
    waiting: HashMap<u64, Continuation>,
}

impl Link {
    pub fn open(launcher: &Launcher, sender: Sender) -> Result<Self> {
        let (requests, mut incoming) = launcher
            .connect(|notice| {
                let notice = notice.to_owned();
                sender.send(move |app| app.note(&notice));
            })?
            .split();
        std::thread::spawn(move || {
            let error = loop {
                match incoming.receive() {
                    Ok(frame) => sender.send(move |app| app.on_frame(frame)),
                    Err(error) => break error,
                }
            };
            sender.send(move |app| app.fail(&error));
        });
        Ok(Self { requests, waiting: HashMap::new() })
    }
}

impl App {
    /// Sends a request, and runs `then` with whatever comes of it.
    pub fn try_ask<M: Method>(&mut self, method: &M, then: impl FnOnce(&mut App, Result<M::Response>) + 'static) {
        let parse = |value| serde_json::from_value(value).map_err(Error::internal);
        match self.link.requests.send(method) {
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
}
