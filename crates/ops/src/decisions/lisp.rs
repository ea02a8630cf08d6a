//! `kioku.decisions`.

use std::time::Duration;

use futures_util::{StreamExt, stream};
use kioku_decisions::judge::Problem;
use kioku_journal::{blocking, query};
use kioku_protocol::{Code, Error, Result};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::{AT_ONCE, Asker, DecisionBackend, Question, Use, cancelled};
use crate::table::{Declared, declare};
use crate::{Call, Kind, Offered, Operation, Output};

const MAX_BATCH: usize = 1000;

/// A batch gives up after so many failures in a row that are the back end's and not an item's.
const MAX_OUTAGES: usize = 4;

/// Keeps a batch within TypeSafe's 1,200 requests a minute.
const TYPESAFE_PACE: Duration = Duration::from_millis(50);

pub fn operations() -> Vec<Declared> {
    vec![declare::<Ask>(), declare::<AskEach>(), declare::<PickRestart>(), declare::<Judge>()]
}

/// Asks the decision back end typed questions about a state. `decisions:ask` calls it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Ask {
    state: Value,
    #[schemars(with = "Vec<Value>")]
    questions: Vec<Question>,
}

impl Operation for Ask {
    const NAME: &str = "decision_ask";
    const PART_OF: &str = "lisp_eval";
    const KIND: Kind = Kind::Read;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, call: &Call) -> Result<Output> {
        Output::json(super::ask(call, Use::Lisp, self.state, &self.questions).await?)
    }
}

/// Asks the same questions about each of many states. `decisions:ask-each` calls it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct AskEach {
    states: Vec<Value>,
    #[schemars(with = "Vec<Value>")]
    questions: Vec<Question>,
}

impl Operation for AskEach {
    const NAME: &str = "decision_ask_each";
    const PART_OF: &str = "lisp_eval";
    const KIND: Kind = Kind::Read;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, call: &Call) -> Result<Output> {
        let asker = Asker::new(call, Use::Lisp)?;
        if self.states.len() > MAX_BATCH {
            let message = format!("a batch takes at most {MAX_BATCH} states, not {}", self.states.len());
            return Err(Error::new(Code::DecisionTooLarge, message).hint("Nothing was sent. Split it."));
        }
        // A mistake in the questions is one error, not one for each state.
        kioku_decisions::Request::new(&asker.endpoint, &json!(""), &self.questions)?;
        let batch = Batch { asker, questions: self.questions, began: Instant::now(), outages: Mutex::default() };
        let asking = stream::iter(self.states.into_iter().enumerate()).map(|(at, state)| batch.ask(at, state));
        let results: Vec<Value> = asking.buffered(AT_ONCE).collect().await;
        if call.actor.cancel.is_cancelled() { Err(cancelled()) } else { Output::json(results) }
    }
}

struct Batch<'a> {
    asker: Asker<'a>,
    questions: Vec<Question>,
    began: Instant,
    outages: Mutex<Vec<Error>>,
}

impl Batch<'_> {
    async fn ask(&self, at: usize, state: Value) -> Value {
        if let Some(Error { code, message, hint }) = self.outages.lock().get(MAX_OUTAGES - 1).cloned() {
            return json!({ "error": Error { code, message: format!("not sent, because {message}"), hint } });
        }
        if self.asker.endpoint.backend() == DecisionBackend::TypeSafe {
            let turn = tokio::time::sleep_until(self.began + TYPESAFE_PACE * at as u32);
            self.asker.call.actor.cancel.run_until_cancelled(turn).await;
        }
        match self.asker.ask(&state, &self.questions).await {
            Ok(decided) => {
                self.outages.lock().clear();
                json!(decided)
            }
            Err(error) => {
                use Code::{DecisionInvalidInput, DecisionMalformedResponse, DecisionTooLarge};
                if !matches!(error.code, DecisionInvalidInput | DecisionMalformedResponse | DecisionTooLarge) {
                    self.outages.lock().push(error.clone());
                }
                json!({ "error": error })
            }
        }
    }
}

/// Suggests a restart for your paused evaluation, and resumes nothing. `decisions:pick-restart` calls it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PickRestart {
    goal: Option<String>,
}

impl Operation for PickRestart {
    const NAME: &str = "decision_restart";
    const PART_OF: &str = "lisp_eval";
    const KIND: Kind = Kind::Read;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, call: &Call) -> Result<Output> {
        let (asker, key) = (Asker::new(call, Use::Restart)?, call.worker_key());
        let worker = call.services.lisp.status().into_iter().find(|worker| worker.key == key);
        let op = worker.and_then(|worker| worker.paused).ok_or_else(|| {
            Error::new(Code::NotFound, "no evaluation of yours is paused").hint("Evaluate with `pause_on_error`.")
        })?;
        let paused = call
            .services
            .store
            .read(|db| crate::lisp::saved_result(db, &query::resolve_own(db, &call.actor.participant, &op)?))?;
        let offered = paused["restarts"].as_array().into_iter().flatten();
        let options = offered.filter_map(|restart| restart["name"].as_str().zip(restart["description"].as_str()));
        let instructions = "A Common Lisp evaluation is paused on this error. Which restart should it go on with?";
        let questions = [Question::choice("restart", instructions, options)];
        let mut state = json!({ "error": paused["error"], "goal": self.goal });
        call.actor.redactor.remove_secrets(&mut state);
        let decided = asker.ask(&state, &questions).await?;
        Output::json(json!({ "op": op, "decided": decided }))
    }
}

/// Says whether a claim follows from constraints over finite domains. `decisions:judge` calls it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Judge {
    #[schemars(with = "Value")]
    problem: Problem,
}

impl Operation for Judge {
    const NAME: &str = "decision_judge";
    const PART_OF: &str = "lisp_eval";
    const KIND: Kind = Kind::Read;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, call: &Call) -> Result<Output> {
        // The step limit ends a search that nobody waits for.
        let judging = call.actor.cancel.run_until_cancelled(blocking(move || self.problem.judge()));
        let mut judgement = json!(judging.await.ok_or_else(cancelled)???);
        // In Lisp, null would read as true.
        judgement.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, field| !field.is_null()));
        Ok(Output::Json(judgement))
    }
}
