//! A model for timing any agent. It neither parses nor checks a request, and does its own work off the clock.

use std::collections::BTreeMap;
use std::io;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use serde_json::Value;

use super::http::Connection;
use super::request::{Api, Request};
use super::step::{Step, raw_sse, says};

type Script = Box<dyn FnMut(&str) -> Option<Step> + Send>;

/// A request that the script answered. The time from `answered` to the next one's `arrived` is the agent's alone.
pub struct Exchange {
    /// When its last byte was read.
    pub arrived: Instant,
    /// When the finished reply was about to be written, in one piece.
    pub answered: Instant,
    /// Of the request's body.
    pub bytes: usize,
}

/// Listens until the process ends.
pub struct TimedModel {
    base_url: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    script: Option<Script>,
    exchanges: Vec<Exchange>,
    requests: usize,
}

impl TimedModel {
    pub fn start() -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let model = Self { base_url: format!("http://{}/v1", listener.local_addr().unwrap()), state: Arc::default() };
        let state = model.state.clone();
        std::thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let state = state.clone();
                std::thread::spawn(move || serve(&socket, &state));
            }
        });
        model
    }

    pub fn base_url(&self) -> &str {
        &self.base_url
    }

    /// Gives `script` the body of each request while `work` runs. Those that it declines, such as a request for a
    /// title, get a word in reply and are not returned.
    pub fn during(
        &self,
        script: impl FnMut(&str) -> Option<Step> + Send + 'static,
        work: impl FnOnce(),
    ) -> Vec<Exchange> {
        self.state.lock().script = Some(Box::new(script));
        work();
        let mut state = self.state.lock();
        state.script = None;
        std::mem::take(&mut state.exchanges)
    }
}

fn serve(socket: &TcpStream, state: &Mutex<State>) -> io::Result<()> {
    socket.set_nodelay(true)?;
    let mut connection = Connection::new(socket);
    loop {
        let incoming = connection.receive()?;
        let arrived = Instant::now();
        let Some(api) = Api::serving(&incoming.target).filter(|_| incoming.method == "POST") else {
            connection.respond(404, &[], r#"{"error": "no such path"}"#)?;
            continue;
        };
        let mut state = state.lock();
        let (number, target, raw) = (state.requests, incoming.target, incoming.body);
        let request = Request { number, api, target, headers: BTreeMap::new(), body: Value::Null, raw };
        state.requests += 1;
        let step = state.script.as_mut().and_then(|script| script(&request.raw));
        let is_scripted = step.is_some();
        let reply = raw_sse(step.unwrap_or_else(|| says("Aside")).stream_for(&request));
        if is_scripted {
            state.exchanges.push(Exchange { arrived, answered: Instant::now(), bytes: request.raw.len() });
        }
        drop(state);
        connection.play(reply, &request)?;
    }
}
