//! A model that plays several agents at once, each from a script of its own.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};

use kioku_test_support::*;

pub struct Cast {
    pub home: TestHome,
    pub model: ScriptedModel,
    scripts: Arc<Mutex<HashMap<String, VecDeque<Step>>>>,
}

impl Cast {
    /// An agent whose script has run out says how often it has heard from or of another.
    pub fn new(config: &str) -> Self {
        Self::improvising(config, |request| {
            let told = request.user_texts().concat();
            let heard = told.matches("<message from=\"agent").count() + told.matches("Your child @").count();
            says(format!("Heard {heard}."))
        })
    }

    pub fn improvising(config: &str, unscripted: fn(&Request) -> Step) -> Self {
        let scripts = Arc::<Mutex<HashMap<String, VecDeque<Step>>>>::default();
        let shared = scripts.clone();
        let model = ScriptedModel::respond(move |request| {
            let step = shared.lock().unwrap().get_mut(&speaker(request)).and_then(VecDeque::pop_front);
            step.unwrap_or_else(|| unscripted(request))
        });
        Self { home: TestHome::new(&model).with_config(config), model, scripts }
    }

    pub fn script(&self, handle: &str, steps: impl IntoIterator<Item = Step>) {
        self.scripts.lock().unwrap().entry(handle.into()).or_default().extend(steps);
    }

    pub fn forget_scripts(&self) {
        self.scripts.lock().unwrap().clear();
    }

    pub fn requests_of(&self, handle: &str) -> Vec<Request> {
        self.model.requests().into_iter().filter(|request| speaker(request) == handle).collect()
    }

    #[track_caller]
    pub fn wait_for_requests(&self, handle: &str, count: usize) {
        eventually(|| self.requests_of(handle).len() >= count);
    }

    /// All the messages and notices in the agent's latest request.
    #[track_caller]
    pub fn told(&self, handle: &str) -> String {
        self.requests_of(handle).last().unwrap().user_texts().join("\n")
    }

    #[track_caller]
    pub fn results(&self, handle: &str) -> Vec<Value> {
        let parse = |text: String| serde_json::from_str(&text).unwrap_or(Value::String(text));
        self.requests_of(handle).last().unwrap().tool_results().into_iter().map(parse).collect()
    }

    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        self.kioku(arguments.iter().chain(&["--json"])).success().json()
    }

    /// An agent in a new channel of the same name.
    pub fn hire(&self, handle: &str, flags: &[&str]) {
        self.json(&["channel", "new", handle]);
        self.json(&[&["agent", "new", handle, "--channel", handle], flags].concat());
    }

    #[track_caller]
    pub fn wait_until_idle(&self, handle: &str) {
        let is_idle = |agent: &Value| agent["handle"] == handle && agent["status"] == "idle";
        eventually(|| self.json(&["agent", "list"]).as_array().unwrap().iter().any(is_idle));
    }
}

impl std::ops::Deref for Cast {
    type Target = TestHome;

    fn deref(&self) -> &TestHome {
        &self.home
    }
}

pub fn speaker(request: &Request) -> String {
    let told = request.user_texts().concat();
    told.split_once("You are @").unwrap().1.split(' ').next().unwrap().into()
}

pub fn sends(channel: &str, text: &str) -> Step {
    calls("channel_send", json!({ "channel": channel, "text": text }))
}

pub fn evaluates(code: &str) -> Step {
    calls("lisp_eval", json!({ "code": code }))
}
