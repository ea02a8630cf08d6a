//! A model server that follows a script, in whichever format a request's path asks for.

pub(crate) mod http;
mod render;
pub(crate) mod request;
pub(crate) mod step;
pub(crate) mod timed;
mod validate;

use std::collections::VecDeque;
use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use rustix::net::{AddressFamily, SocketFlags, SocketType};
use serde_json::{Value, json};

use self::http::{Connection, Incoming};
use self::request::{Api, Request};
use self::step::{Step, http_error};
use crate::wait::Watched;

type Script = Arc<dyn Fn(&Request) -> Step + Send + Sync>;

/// Fails its test, at the latest when dropped, if a request is invalid or comes after the script's end.
pub struct ScriptedModel {
    address: SocketAddr,
    state: Arc<Watched<State>>,
}

#[derive(Default)]
struct State {
    steps: VecDeque<Step>,
    script: Option<Script>,
    /// Bodies are parsed again on demand, since a long run's parsed requests would fill the memory.
    requests: Vec<(Api, Incoming)>,
    models: Option<Value>,
    problems: Vec<String>,
    connections: usize,
    stopped: bool,
}

impl ScriptedModel {
    /// Answers each request with the next step.
    pub fn start(steps: impl IntoIterator<Item = Step>) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let model = Self { address: listener.local_addr().unwrap(), state: Arc::default() };
        model.extend(steps);
        let state = model.state.clone();
        std::thread::spawn(move || {
            for socket in listener.incoming().flatten().take_while(|_| !state.lock().stopped) {
                let state = state.clone();
                std::thread::spawn(move || serve(&socket, &state));
            }
        });
        model
    }

    /// Computes each answer from its request, for several at once. Pushed steps still go first.
    pub fn respond(script: impl Fn(&Request) -> Step + Send + Sync + 'static) -> Self {
        let model = Self::start([]);
        model.state.lock().script = Some(Arc::new(script));
        model
    }

    /// Sets the entries of `GET /v1/models`, by default `[{"id": "model"}]`.
    pub fn with_models(self, entries: Value) -> Self {
        self.state.lock().models = Some(entries);
        self
    }

    pub fn push(&self, step: Step) {
        self.extend([step]);
    }

    pub fn extend(&self, steps: impl IntoIterator<Item = Step>) {
        self.state.lock().steps.extend(steps);
    }

    /// `http://127.0.0.1:PORT`
    pub fn origin(&self) -> String {
        format!("http://{}", self.address)
    }

    pub fn base_url(&self) -> String {
        format!("{}/v1", self.origin())
    }

    pub fn request_count(&self) -> usize {
        self.state.lock().requests.len()
    }

    pub fn connection_count(&self) -> usize {
        self.state.lock().connections
    }

    /// A request that has arrived, counting from 0.
    #[track_caller]
    pub fn request(&self, number: usize) -> Request {
        let state = self.state.lock();
        assert!(state.problems.is_empty(), "{}", state.problems.join("\n"));
        let count = state.requests.len();
        assert!(number < count, "there is no request {number}: the model got {count}");
        let (api, incoming) = &state.requests[number];
        parse(number, *api, incoming)
    }

    #[track_caller]
    pub fn last_request(&self) -> Request {
        self.request(self.request_count().saturating_sub(1))
    }

    pub fn requests(&self) -> Vec<Request> {
        (0..self.request_count()).map(|number| self.request(number)).collect()
    }

    #[track_caller]
    pub fn wait_for_request(&self, number: usize) -> Request {
        self.state.wait_for(|state| (number < state.requests.len() || !state.problems.is_empty()).then_some(()));
        self.request(number)
    }
}

impl Drop for ScriptedModel {
    fn drop(&mut self) {
        self.state.lock().stopped = true;
        // Wakes the thread that accepts connections.
        let _ = TcpStream::connect(self.address);
        let problems = self.state.lock().problems.join("\n");
        assert!(problems.is_empty() || std::thread::panicking(), "{problems}");
    }
}

fn serve(socket: &TcpStream, state: &Watched<State>) -> io::Result<()> {
    state.lock().connections += 1;
    socket.set_nodelay(true)?;
    let mut connection = Connection::new(socket);
    loop {
        let incoming = connection.receive()?;
        match (incoming.method.as_str(), Api::serving(&incoming.target)) {
            ("POST", Some(api)) => {
                let (request, step) = answer(api, incoming, state);
                connection.play(step, &request)?;
            }
            ("GET", _) if incoming.target.contains("/v1/models") => {
                let models = state.lock().models.clone().unwrap_or_else(|| json!([{"id": "model"}]));
                connection.respond(200, &[], &json!({"object": "list", "data": models}).to_string())?;
            }
            _ => connection.respond(404, &[], r#"{"error": "no such path"}"#)?,
        }
    }
}

fn answer(api: Api, incoming: Incoming, state: &Watched<State>) -> (Request, Step) {
    let mut request = parse(0, api, &incoming);
    let (step, script) = state.update(|state| {
        request.number = state.requests.len();
        state.requests.push((api, incoming));
        (state.steps.pop_front(), state.script.clone())
    });
    let step = validate::validate(&request).and_then(|()| match (step, script) {
        (Some(step), _) => Ok(step),
        (None, Some(script)) => {
            catch_unwind(AssertUnwindSafe(|| script(&request))).or(Err("the script panicked".into()))
        }
        (None, None) => Err("the script has no step left".into()),
    });
    let step = step.unwrap_or_else(|problem| {
        let end = &request.raw[request.raw.ceil_char_boundary(request.raw.len().saturating_sub(1500))..];
        let report = format!("the scripted model refused request {}: {problem}\nIt ends: {end}", request.number);
        eprintln!("{report}");
        state.update(|state| state.problems.push(report));
        http_error(400, problem)
    });
    (request, step)
}

fn parse(number: usize, api: Api, incoming: &Incoming) -> Request {
    let Incoming { target, headers, body: raw, .. } = incoming;
    let body = serde_json::from_str(raw).unwrap_or_default();
    Request { number, api, target: target.clone(), headers: headers.clone(), body, raw: raw.clone() }
}

/// A loopback port that refuses connections, and that nothing else can take while this lives.
pub struct ClosedPort(OwnedFd);

impl ClosedPort {
    pub fn reserve() -> Self {
        let socket =
            rustix::net::socket_with(AddressFamily::INET, SocketType::STREAM, SocketFlags::CLOEXEC, None).unwrap();
        rustix::net::bind(&socket, &SocketAddr::from((Ipv4Addr::LOCALHOST, 0))).unwrap();
        Self(socket)
    }

    /// `http://127.0.0.1:PORT`
    pub fn origin(&self) -> String {
        format!("http://{}", SocketAddr::try_from(rustix::net::getsockname(&self.0).unwrap()).unwrap())
    }
}
