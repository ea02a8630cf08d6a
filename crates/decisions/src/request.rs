//! A request from its checks to its answers.

use std::time::Duration;

use kioku_config::Endpoint;
use kioku_llm::{Client, Network, Usage};
use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, Result};
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::answer::Gate;
use crate::{Decided, MAX_BYTES, Question, check_request_size, http, laya, openai, prompt, question, systemone};

const MAX_MODEL_NAME: usize = 100;

/// Within the limits of its back end, to which it is bound.
pub struct Request<'a> {
    endpoint: &'a Endpoint,
    questions: &'a [Question],
    /// One, or for Laya one for each question.
    bodies: Vec<Value>,
}

impl<'a> Request<'a> {
    pub fn new(endpoint: &'a Endpoint, state: &Value, questions: &'a [Question]) -> Result<Self> {
        question::check(endpoint.backend(), state, questions)?;
        let fitting = |body: Value| check_request_size(body.to_string().len(), MAX_BYTES).and(Ok(body));
        let bodies = match endpoint {
            Endpoint::TypeSafe(service) | Endpoint::Nimble(service) => {
                let questions = systemone::questions(questions);
                vec![fitting(json!({ "model": service.model, "state": state, "questions": questions }))?]
            }
            Endpoint::OpenAi(service) => vec![fitting(openai::body(&service.model, state, questions))?],
            Endpoint::Laya(_) => questions.iter().map(|it| fitting(laya::body(state, it))).collect::<Result<_>>()?,
            Endpoint::Model => vec![fitting(prompt::body(state, questions))?],
        };
        Ok(Self { endpoint, questions, bodies })
    }

    /// The message for the back end `model`, which the caller sends.
    pub fn prompt(&self) -> String {
        self.bodies[0].to_string()
    }

    /// Drop the future to cancel. `usage` gets what was reported, also by a reply that is then refused.
    pub async fn send(&self, via: (&Client, &Network), timeout: Duration, usage: &mut Usage) -> Result<Decided> {
        let deadline = Instant::now() + timeout;
        tokio::time::timeout_at(deadline, self.exchange(via, deadline, usage)).await.unwrap_or_else(|_| {
            Err(Error::new(Code::DecisionTimeout, format!("the decision back end did not answer in {timeout:?}"))
                .hint("Try again, or raise `decisions.timeout_s`."))
        })
    }

    async fn exchange(&self, via: (&Client, &Network), deadline: Instant, usage: &mut Usage) -> Result<Decided> {
        let backend = self.endpoint.backend();
        let mut decided = Decided { backend, model: String::new(), answers: Vec::new(), is_verified: true };
        match self.endpoint {
            Endpoint::TypeSafe(service) | Endpoint::Nimble(service) | Endpoint::OpenAi(service) => {
                let reply = http::post(via, backend, service, &self.bodies[0]).await?;
                count(&reply["usage"], usage);
                decided.model = one_line(reply["model"].as_str().unwrap_or(&service.model), MAX_MODEL_NAME);
                decided.answers = match self.endpoint {
                    Endpoint::TypeSafe(_) => systemone::answers(self.questions, &reply, Gate::Confidence),
                    Endpoint::Nimble(_) => systemone::answers(self.questions, &reply, Gate::Probability),
                    _ => openai::answers(self.questions, &reply),
                }?;
            }
            Endpoint::Laya(socket) => {
                let worker = laya::Worker::greet(socket).await?;
                decided.is_verified = worker.is_strict();
                for (question, body) in self.questions.chunks(1).zip(&self.bodies) {
                    let result = worker.predict(body.clone(), deadline).await?;
                    count(&result["usage"], usage);
                    decided.model = one_line(result["model"].as_str().unwrap_or("laya"), MAX_MODEL_NAME);
                    decided.answers.extend(systemone::answers(question, &result, Gate::RoundedProbability)?);
                }
            }
            Endpoint::Model => return Err(Error::internal("a request for the check role was sent to a service")),
        }
        Ok(decided)
    }
}

fn count(reported: &Value, usage: &mut Usage) {
    let add = |sum: &mut Option<u64>, count: &Value| {
        *sum = count.as_u64().map(|count| count.saturating_add(sum.unwrap_or(0))).or(*sum);
    };
    add(&mut usage.input, &reported["input_tokens"]);
    add(&mut usage.cached, &reported["input_tokens_details"]["cached_tokens"]);
    add(&mut usage.output, &reported["output_tokens"]);
}
