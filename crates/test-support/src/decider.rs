//! A decision back end in TypeSafe's format, whose answers a test chooses.

use std::io;
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Map, Value, json};

use crate::model::http::Connection;

/// One question of a request.
#[derive(Debug, Clone)]
pub struct Asked {
    pub name: String,
    pub instructions: String,
    /// As JSON text, unless it is a string.
    pub state: String,
    /// A score's are its levels' numbers.
    pub options: Vec<String>,
}

type Script = dyn Fn(&Asked) -> Option<&'static str> + Send + Sync;

#[derive(Clone)]
pub struct Decider {
    origin: String,
    script: Arc<Script>,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    requests: Vec<Value>,
    asked: Vec<Asked>,
    authorizations: Vec<Option<String>>,
    failure: Option<u16>,
}

impl Decider {
    /// `script` gives the option, or a noul or a whole score as text. `None` is "unsure".
    pub fn start(script: impl Fn(&Asked) -> Option<&'static str> + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let decider = Self { origin, script: Arc::new(script), state: Arc::default() };
        let serving = decider.clone();
        std::thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let decider = serving.clone();
                std::thread::spawn(move || decider.serve(&socket));
            }
        });
        decider
    }

    pub fn origin(&self) -> &str {
        &self.origin
    }

    /// The settings that select it.
    pub fn config(&self) -> String {
        format!(
            "[decisions]\nbackend = 'typesafe'\ntimeout_s = 120\ntypesafe = {{ base_url = '{}', api_key_env = '' }}\n",
            self.origin
        )
    }

    pub fn asked(&self) -> Vec<Asked> {
        self.state.lock().asked.clone()
    }

    pub fn requests(&self) -> Vec<Value> {
        self.state.lock().requests.clone()
    }

    /// That header of each request.
    pub fn authorizations(&self) -> Vec<Option<String>> {
        self.state.lock().authorizations.clone()
    }

    /// Answers with this status from now on.
    pub fn fail_with(&self, status: Option<u16>) {
        self.state.lock().failure = status;
    }

    fn serve(&self, socket: &TcpStream) -> io::Result<()> {
        let mut connection = Connection::new(socket);
        loop {
            let incoming = connection.receive()?;
            let request: Value = serde_json::from_str(&incoming.body)?;
            let questions = request["questions"].as_object().unwrap();
            let asked: Vec<_> = questions.iter().map(|(name, it)| Asked::new(name, it, &request["state"])).collect();
            let failure = {
                let mut state = self.state.lock();
                state.requests.push(request.clone());
                state.asked.extend(asked.clone());
                state.authorizations.push(incoming.headers.get("authorization").cloned());
                state.failure
            };
            if let Some(status) = failure {
                connection.respond(status, &[], &json!({ "detail": request["state"] }).to_string())?;
                continue;
            }
            let answer = |it: &Asked| (it.name.clone(), it.answer(&questions[&it.name]["type"], (self.script)(it)));
            let answers: Map<_, _> = asked.iter().map(answer).collect();
            let usage = json!({ "input_tokens": 100, "output_tokens": 10 });
            connection.respond(
                200,
                &[],
                &json!({ "model": "jev-1", "usage": usage, "answers": answers }).to_string(),
            )?;
        }
    }
}

impl Asked {
    fn new(name: &str, question: &Value, state: &Value) -> Self {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let options = match &question["criteria"] {
            Value::Object(options) => options.keys().cloned().collect(),
            Value::Array(levels) => (0..levels.len()).map(|level| level.to_string()).collect(),
            _ => Vec::new(),
        };
        Self { name: name.into(), instructions: text(&question["instructions"]), state: text(state), options }
    }

    fn answer(&self, kind: &Value, given: Option<&str>) -> Value {
        let certain = |chosen: &str| -> Map<_, _> {
            self.options.iter().map(|option| (option.clone(), u8::from(option == chosen).into())).collect()
        };
        let number = |text: &str| text.parse::<f64>().unwrap();
        match kind.as_str() {
            Some("noul") => json!({ "type": kind, "noul": number(given.unwrap_or("0.5")) }),
            Some("score") => {
                let level = given.unwrap_or("0");
                json!({ "type": kind, "score": number(level), "confidence": 1, "probabilities": certain(level) })
            }
            _ => {
                let choice = given.unwrap_or("unsure");
                json!({ "type": kind, "choice": choice, "confidence": 1, "probabilities": certain(choice) })
            }
        }
    }
}
