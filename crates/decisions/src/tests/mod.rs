//! Each back end against a local server that speaks its format.

mod laya;
mod services;

use std::time::Duration;

use kioku_config::Endpoint;
use kioku_llm::{Client, Network, Usage};
use kioku_protocol::{Code, Env, Result};
use serde_json::{Value, json};

use crate::{Decided, Question, Request};

const PATIENCE: Duration = Duration::from_secs(120);
/// For a server that never answers.
const IMPATIENCE: Duration = Duration::from_millis(50);
const STATE: &str = "unresolved import";

fn cause() -> Question {
    Question::choice("cause", "What failed?", [("test", "A test"), ("build", "Compiling")])
}

fn choice(chosen: &str, [test, build, unsure]: [f64; 3], confidence: f64) -> Value {
    let probabilities = json!({"test": test, "build": build, "unsure": unsure});
    json!({"type": "choice", "choice": chosen, "confidence": confidence, "probabilities": probabilities})
}

fn send(endpoint: &Endpoint, state: Value, questions: &[Question], timeout: Duration) -> Result<(Decided, Usage)> {
    let request = Request::new(endpoint, &state, questions)?;
    let (client, network, mut usage) = (Client::new(), Network::from_env(&Env::new()), Usage::default());
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(request.send((&client, &network), timeout, &mut usage)).map(|decided| (decided, usage))
}

/// The first answer's option or its reason for abstaining, or the error's code.
fn outcome(endpoint: &Endpoint, questions: &[Question]) -> String {
    match send(endpoint, json!(STATE), questions, PATIENCE) {
        Ok((decided, _)) => {
            let answer = json!(decided.answers[0].1);
            answer["choice"].as_str().or(answer["reason"].as_str()).unwrap().into()
        }
        Err(error) => {
            assert!(!error.to_string().contains(STATE), "{error}");
            error.code.to_string().replace("DECISION_", "")
        }
    }
}

#[track_caller]
fn assert_late(endpoint: &Endpoint) {
    assert_eq!(send(endpoint, json!(STATE), &[cause()], IMPATIENCE).unwrap_err().code, Code::DecisionTimeout);
}
