//! Typed decisions on behalf of a caller: the switches, the keys, the usage and the diagnostics. They are advice, and
//! grant nothing.

mod lisp;
mod model;
mod status;

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use kioku_config::Endpoint;
pub use kioku_config::{DecisionBackend, ModelChoice, ModelRoute, Use};
use kioku_decisions::Request;
pub use kioku_decisions::{Abstention, Answer, Decided, Question, UNSURE, judge};
use kioku_llm::{Network, Usage};
use kioku_protocol::decisions::Diagnostic;
use kioku_protocol::{Code, Error, Result};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::Semaphore;

pub(crate) use self::lisp::operations;
pub use self::status::{probe, status};
use crate::Call;
use crate::models::{Purpose, Spent};

/// As many as Nimble serves.
const AT_ONCE: usize = 4;
const DIAGNOSTICS_KEPT: usize = 20;

/// What the requests of a whole server share.
pub struct Traffic {
    self_hosted: Semaphore,
    recent: Mutex<VecDeque<Diagnostic>>,
}

impl Default for Traffic {
    fn default() -> Self {
        Self { self_hosted: Semaphore::new(AT_ONCE), recent: Mutex::default() }
    }
}

pub fn is_on(call: &Call, usage: Use) -> bool {
    call.config.decisions.is_on(usage)
}

/// Makes no call unless the use is on. Refuses a state that holds a secret or is too large, and never shortens one.
pub async fn ask(call: &Call, usage: Use, state: impl Into<Value>, questions: &[Question]) -> Result<Decided> {
    let state = state.into();
    Asker::new(call, usage)?.ask(&state, questions).await
}

/// The ends of `text`, as part of a state or a question. Secrets go first, since a cut one would not be recognised.
pub fn excerpt(call: &Call, text: &str, max_bytes: usize) -> String {
    let redactor = &call.actor.redactor;
    let ends = crate::ends(&redactor.without_secrets(text), max_bytes, |_, _| "too long".into());
    redactor.without_secrets(ends).into_owned()
}

/// Stays with one back end, whatever is selected meanwhile.
struct Asker<'a> {
    call: &'a Call,
    purpose: Purpose,
    endpoint: Endpoint,
}

impl<'a> Asker<'a> {
    fn new(call: &'a Call, usage: Use) -> Result<Self> {
        let (backend, purpose) = (call.config.decisions.backend, purpose(usage));
        if backend != DecisionBackend::Off && !is_on(call, usage) {
            let switch = purpose.0.trim_start_matches("decision_");
            return Err(Error::new(Code::DecisionUnsupported, format!("the use `{switch}` of decisions is off"))
                .hint("Go on without it. The user can switch it on under [decisions.uses]."));
        }
        Self::at(call, backend, purpose)
    }

    fn at(call: &'a Call, backend: DecisionBackend, purpose: Purpose) -> Result<Self> {
        let endpoint = call.config.decision_endpoint(backend, &call.services.home, &call.origin.env)?;
        Ok(Self { call, purpose, endpoint })
    }

    async fn ask(&self, state: &Value, questions: &[Question]) -> Result<Decided> {
        let began = Instant::now();
        let decided = self.check_and_send(state, questions).await;
        let answers = decided.iter().flat_map(|decided| &decided.answers);
        let diagnostic = Diagnostic {
            at: kioku_protocol::now(),
            purpose: self.purpose.0.into(),
            backend: self.endpoint.backend().to_string(),
            questions: questions.len(),
            abstained: answers.filter(|(_, answer)| matches!(answer, Answer::Abstained { .. })).count(),
            error: decided.as_ref().err().map(|error| error.code),
            duration_ms: began.elapsed().as_millis() as u64,
        };
        let mut recent = self.call.services.decisions.recent.lock();
        if recent.len() == DIAGNOSTICS_KEPT {
            recent.pop_front();
        }
        recent.push_back(diagnostic);
        decided
    }

    async fn check_and_send(&self, state: &Value, questions: &[Question]) -> Result<Decided> {
        let request = Request::new(&self.endpoint, state, questions)?;
        self.refuse_secrets(json!([state, questions]))?;
        let Call { services, config, actor, origin, seat, .. } = self.call;
        let _place = match self.endpoint {
            _ if actor.cancel.is_cancelled() => return Err(cancelled()),
            Endpoint::Model => return model::ask(self.call, self.purpose, request.prompt(), questions).await,
            Endpoint::Nimble(_) | Endpoint::Laya(_) => {
                let place = actor.cancel.run_until_cancelled(services.decisions.self_hosted.acquire());
                place.await.ok_or_else(cancelled)?.ok()
            }
            Endpoint::TypeSafe(_) | Endpoint::OpenAi(_) => None,
        };
        let (network, timeout) = (Network::from_env(&origin.env), Duration::from_secs(config.decisions.timeout_s));
        let (began, mut usage) = (Instant::now(), Usage::default());
        let sending = request.send((&services.models.client, &network), timeout, &mut usage);
        let decided = actor.cancel.run_until_cancelled(sending).await;
        let model = self.endpoint.service().map_or("worker", |service| &service.model);
        let model = format!("{}/{model}", self.endpoint.backend());
        let spent = Spent { purpose: self.purpose, by: Some(seat), model: &model, usage, duration: began.elapsed() };
        spent.note(&services.store, config);
        charge(self.call, usage);
        decided.ok_or_else(cancelled)?
    }

    fn refuse_secrets(&self, input: Value) -> Result<()> {
        let mut cleaned = input.clone();
        self.call.actor.redactor.remove_secrets(&mut cleaned);
        if cleaned == input {
            return Ok(());
        }
        Err(Error::new(Code::DecisionInvalidInput, "the state or a question holds what looks like a secret")
            .hint("Nothing was sent. Take it out and ask again."))
    }
}

fn charge(call: &Call, Usage { input, cached, output, .. }: Usage) {
    if let Some(total) = &call.decision_usage {
        *total.lock() += kioku_protocol::turn::Usage { input, cached, output };
    }
}

fn purpose(usage: Use) -> Purpose {
    Purpose(match usage {
        Use::Lisp => "decision_lisp",
        Use::Restart => "decision_restart",
        Use::Classify => "decision_classify",
        Use::Skills => "decision_skills",
        Use::Memories => "decision_memories",
        Use::Compaction => "decision_compaction",
        Use::PlanCheck => "decision_plan_check",
        Use::AnswerCheck => "decision_answer_check",
        Use::TaskGuard => "decision_task_guard",
        Use::ModelChoice => "decision_model_choice",
    })
}

fn cancelled() -> Error {
    Error::new(Code::DecisionCancelled, "the decision was cancelled")
}
