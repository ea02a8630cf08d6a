//! The form of every answer, and the budgets and checks that every question passes.

use std::sync::Arc;
use std::time::{Duration, Instant};

use kioku_journal::fields;
use kioku_protocol::{Code, Error, Result};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::{Session, Snapshot, Target};
use crate::output::{escaped_len, fitting_head};
use crate::{Call, Output};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Ok,
    Partial,
    Unsupported,
    Unavailable,
    Stale,
    Cancelled,
    Timeout,
    LimitExceeded,
}

#[derive(Debug)]
pub struct Answer {
    status: Status,
    message: Option<String>,
    data: Box<Map<String, Value>>,
}

impl Answer {
    pub fn ok(data: Value) -> Self {
        Self { status: Status::Ok, message: None, data: Box::new(fields(data)) }
    }

    pub fn partial(data: Value, why: impl Into<String>) -> Self {
        Self::ok(data).lacking(why)
    }

    pub fn without(status: Status, why: impl Into<String>) -> Self {
        Self { status, message: Some(why.into()), data: Box::default() }
    }

    pub fn cancelled() -> Self {
        Self::without(Status::Cancelled, "the evaluation was stopped.")
    }

    pub fn with_status(self, status: Status) -> Self {
        Self { status, ..self }
    }

    /// Adds a reason why it is partial.
    pub fn lacking(self, why: impl Into<String>) -> Self {
        let reasons: Vec<_> = self.message.into_iter().chain([why.into()]).collect();
        Self { status: Status::Partial, message: Some(reasons.join(" Also, ")), data: self.data }
    }

    pub fn about(self, snapshot: &Snapshot) -> Output {
        self.into_output(Some(&snapshot.display), Some(&snapshot.version))
    }

    pub fn into_output(self, path: Option<&str>, version: Option<&str>) -> Output {
        let mut all =
            fields(json!({ "status": self.status, "message": self.message, "path": path, "version": version }));
        all.extend(*self.data);
        Output::Json(all.into())
    }

    /// Cuts the largest list or text until the data fits.
    fn within(mut self, budget: usize) -> Self {
        let size = |value: &Value| value.to_string().len();
        let mut excess = self.data.values().map(size).sum::<usize>().saturating_sub(budget);
        if excess == 0 {
            return self;
        }
        let offset = self.data.get("offset").and_then(Value::as_u64);
        while excess > 0 {
            match self.data.values_mut().max_by_key(|value| size(value)) {
                Some(Value::Array(items)) if !items.is_empty() => {
                    while let Some(item) = items.pop_if(|_| excess > 0) {
                        excess = excess.saturating_sub(size(&item));
                    }
                    let next = offset.map(|offset| offset + items.len() as u64);
                    self.data.extend(fields(json!({ "next_offset": next })));
                }
                Some(Value::String(text)) if !text.is_empty() => {
                    let before = escaped_len(text);
                    text.truncate(fitting_head(text, before.saturating_sub(excess)).len());
                    excess = excess.saturating_sub(before);
                }
                _ => return Self::without(Status::LimitExceeded, "the answer is larger than `code.max_response_kb`."),
            }
        }
        self.lacking("the answer was cut to `code.max_response_kb`.")
    }
}

/// The bytes for an answer's data, which leaves room for its path, its messages and the names of its fields.
pub fn data_budget(call: &Call, snapshot: &Snapshot) -> usize {
    (call.config.code.max_response_kb << 10).saturating_sub(512 + escaped_len(&snapshot.display))
}

pub fn session(call: &Call) -> Result<&Session> {
    call.code.as_deref().ok_or_else(|| {
        Error::new(Code::InvalidArgument, "snapshots exist only during a Lisp evaluation")
            .hint("Use `kioku.code` from Lisp.")
    })
}

/// Has `work` answer about a snapshot that is current. It must end by the deadline that it is given, or on a stop.
pub async fn answer<F: Future<Output = Result<Answer>>>(
    call: &Call,
    target: Target,
    timeout: Duration,
    work: impl FnOnce(Arc<Snapshot>, Instant) -> F,
) -> Result<Output> {
    let (session, started) = (session(call)?, Instant::now());
    let answered = async {
        let found = match session.admit_call(&call.config.code) {
            Ok(left) => target.snapshot(call, session).await.map(|snapshot| (snapshot, left)),
            Err(refusal) => Err(refusal),
        };
        let (snapshot, left) = match (found, &target) {
            (Ok(found), _) => found,
            (Err(refusal), Target::Path(path)) => return Ok(refusal.into_output(path.to_str(), None)),
            (Err(refusal), Target::Handle(handle)) => match session.get(*handle) {
                Ok(snapshot) => return Ok(refusal.about(&snapshot)),
                Err(_) => return Ok(refusal.into_output(None, None)),
            },
        };
        let answer = match call.actor.cancel.is_cancelled() {
            true => Answer::cancelled(),
            false => work(snapshot.clone(), started + timeout.min(left)).await?,
        };
        Ok(answer.within(data_budget(call, &snapshot)).about(&snapshot))
    };
    let output = answered.await;
    session.spend(started.elapsed());
    output
}
