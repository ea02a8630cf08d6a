//! A home whose one agent is led through turn after turn.

use kioku_test_support::*;

use crate::support::results;

pub struct Turns {
    pub home: TestHome,
    pub model: ScriptedModel,
}

impl Turns {
    pub fn new() -> Self {
        let model = ScriptedModel::start([]);
        Self { home: TestHome::new(&model), model }
    }

    /// Runs a turn of these calls, and returns what it printed with the result of each.
    #[track_caller]
    pub fn attempt<const N: usize>(&self, steps: [Step; N]) -> (Output, Vec<Value>) {
        self.model.extend(steps.into_iter().chain([says("Done.")]));
        let output = self.kioku(["exec", "--channel", "main", "go"]).success();
        let mut results = results(&self.model);
        (output, results.split_off(results.len() - N))
    }

    /// The same where each call must become an operation. Returns their IDs.
    #[track_caller]
    pub fn turn<const N: usize>(&self, steps: [Step; N]) -> Vec<String> {
        let op = |result: &Value| result["op"].as_str().unwrap_or_else(|| panic!("no operation: {result}")).to_owned();
        self.attempt(steps).1.iter().map(op).collect()
    }

    #[track_caller]
    pub fn show(&self, op: &str) -> Value {
        self.kioku(["show", "--json", op]).success().json()
    }
}

impl std::ops::Deref for Turns {
    type Target = TestHome;

    fn deref(&self) -> &TestHome {
        &self.home
    }
}

pub fn writes(path: &str, content: &str) -> Step {
    calls("write", json!({ "path": path, "content": content }))
}

/// What a person's shell prints.
#[track_caller]
pub fn sh(home: &TestHome, script: &str) -> String {
    Running::start(home.program("sh").args(["-ec", script])).wait().success().stdout
}
