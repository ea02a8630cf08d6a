//! The operations that run code: `lisp_eval` and `lisp_resume`.

use std::sync::Arc;
use std::time::Duration;

use kioku_journal::{Open, query, seen};
use kioku_lisp::{DEFAULT_TIMEOUT, Eval, Failure, MAX_TIMEOUT, Outcome, Proposal, Resume, Run, Status};
use kioku_protocol::journal::OpState;
use kioku_protocol::{Code, Error, Result};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::host::EvaluationHost;
use super::record::{self, Begun};
use super::{given, inputs, owner, refuse_from_lisp, settings, shorten};
use crate::process::live;
use crate::tasks::prototype;
use crate::{Call, Kind, Offered, Operation, Output, Via};

/// Evaluates Common Lisp in your persistent SBCL, where definitions and data stay and each tool is a function:
/// (tools:exec :command "ls"). Returns the last value.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LispEval {
    code: String,
    /// Workspace or attached files, copied to (input-path NAME).
    inputs: Option<Vec<String>>,
    /// Default 120, at most 600.
    timeout_s: Option<f64>,
    /// Keep the stack on an error, for lisp_resume.
    pause_on_error: Option<bool>,
    /// Only when told to.
    prototype: Option<bool>,
    #[serde(default)]
    #[schemars(skip)]
    whole: Whole,
}

/// Lets a client that shows the result to a person have it unshortened.
#[derive(Clone, Copy, Default, Deserialize)]
struct Whole(bool);

impl Operation for LispEval {
    const NAME: &str = "lisp_eval";
    const KIND: Kind = Kind::Effect;
    const OFFERED: Offered = Offered::WithLisp;

    async fn run(self, call: &Call) -> Result<Output> {
        refuse_from_lisp(call, "evaluate in")?;
        let Self { code, inputs, timeout_s, pause_on_error, prototype, whole } = self;
        let timeout = timeout(timeout_s)?;
        let task = if prototype == Some(true) { prototype::owed(call)? } else { None };
        let mut intent =
            json!({ "code": code, "inputs": inputs, "timeout_s": timeout_s, "pause_on_error": pause_on_error });
        intent["prototype_of"] = json!(task);
        let open = match record::begin(call, Self::NAME, &code, intent)? {
            Begun::Before(result) => return Ok(whole.present(call, result)),
            Begun::Now(open) => open,
        };
        let (run, host) = prepare(call, &open, timeout);
        let evaluate = async {
            let inputs = inputs::open(call, inputs.unwrap_or_default()).await?;
            let eval = Eval { code, inputs, pause_on_error: pause_on_error == Some(true), run };
            call.services.lisp.eval(&owner(call), &settings(call), eval).await
        };
        let mut result = conclude(open, &host, evaluate.await).await;
        if let Some(task) = &task {
            result = prototype::judge(call, task, result);
        }
        Ok(whole.present(call, result?))
    }
}

/// Goes on from a paused evaluation by one of its restarts.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LispResume {
    op: String,
    restart: String,
    /// Evaluated first: a fix, or the restart's value.
    code: Option<String>,
    #[serde(default)]
    #[schemars(skip)]
    whole: Whole,
}

impl Operation for LispResume {
    const NAME: &str = "lisp_resume";
    const KIND: Kind = Kind::Effect;
    const OFFERED: Offered = Offered::WithLisp;

    async fn run(self, call: &Call) -> Result<Output> {
        refuse_from_lisp(call, "resume")?;
        let (paused, timeout_s) = call.services.store.read(|db| {
            let paused = query::resolve_own(db, &call.actor.participant, &self.op)?;
            let timeout_s = query::intent(db, &paused)?.get("timeout_s").and_then(Value::as_f64);
            Ok((paused, timeout_s))
        })?;
        let (timeout, code) = (timeout(timeout_s)?, given(&self.code).map(str::to_owned));
        let intent = json!({ "resumes": paused, "restart": self.restart, "code": code, "timeout_s": timeout_s });
        let open = match record::begin(call, Self::NAME, &format!("{} in {paused}", self.restart), intent)? {
            Begun::Before(result) => return Ok(self.whole.present(call, result)),
            Begun::Now(open) => open,
        };
        let (run, host) = prepare(call, &open, timeout);
        let resume = Resume { paused: paused.to_string(), restart: self.restart, code, run };
        let outcome = call.services.lisp.resume(&call.worker_key(), resume).await;
        Ok(self.whole.present(call, conclude(open, &host, outcome).await?))
    }
}

impl Whole {
    fn present(self, call: &Call, result: Value) -> Output {
        Output::Json(if self.0 && call.via == Via::Client { result } else { shorten::result(result) })
    }
}

/// Zero is taken as "not given", as it is for `exec`.
fn timeout(seconds: Option<f64>) -> Result<Duration> {
    let Some(seconds) = seconds.filter(|seconds| *seconds != 0.0) else { return Ok(DEFAULT_TIMEOUT) };
    Duration::try_from_secs_f64(seconds).ok().filter(|timeout| *timeout <= MAX_TIMEOUT).ok_or_else(|| {
        let message = format!("`timeout_s` must be from 0 to {} seconds, not {seconds}", MAX_TIMEOUT.as_secs());
        Error::new(Code::InvalidArgument, message).hint("Nothing was run. Start longer work as a background job.")
    })
}

fn prepare(call: &Call, open: &Open, timeout: Duration) -> (Run, Arc<EvaluationHost>) {
    let host = Arc::new(EvaluationHost::new(call, open.id()));
    let forward = Mutex::new(live::forward(call));
    let run = Run {
        id: open.id().to_string(),
        host: Some(host.clone()),
        timeout,
        cancel: call.actor.cancel.clone(),
        on_output: Some(match call.via {
            Via::Client => super::printed::forward(call),
            _ => Arc::new(move |_, text| forward.lock()(text.as_bytes())),
        }),
    };
    (run, host)
}

/// Applies what the evaluation proposed, and saves and returns its whole result.
async fn conclude(open: Open, host: &EvaluationHost, outcome: Result<Outcome>) -> Result<Value> {
    let call = host.nested_call();
    call.code.as_ref().inspect(|session| session.end());
    let mut outcome = match outcome {
        Ok(outcome) => outcome,
        Err(error) => return open.finish(kioku_journal::Outcome::not_applied(&error)).and(Err(error)),
    };
    call.services.supervisor.take_notice().inspect(|notice| call.notify(notice));
    match apply(&call, std::mem::take(&mut outcome.proposals)).await {
        Ok(notes) => outcome.notices.extend(notes),
        Err(error) => {
            let message = format!("The code ran, but its proposed changes were not all applied: {error}");
            let (kind, code) = ("CHANGES-NOT-APPLIED".into(), Some(error.code.to_string()));
            outcome.error = Some(Failure { kind, code, message, ..Failure::default() });
            outcome.status = if error.code == Code::Cancelled { Status::Cancelled } else { Status::Error };
        }
    }
    record::finish(&call, open, outcome)
}

/// One batch through the gate. Gives the gate's notes about it.
async fn apply(call: &Call, proposals: Vec<Proposal>) -> Result<Vec<String>> {
    if proposals.is_empty() {
        return Ok(Vec::new());
    }
    proposals.iter().try_for_each(|it| call.require_tool(if it.content.is_some() { "write" } else { "remove" }))?;
    let plans: Vec<_> = call
        .with_files(move |files| {
            let plan = |Proposal { path, content }| match content {
                Some(content) => files.plan_write(&path, String::as_bytes(&content)),
                None => files.plan_remove(&path),
            };
            proposals.into_iter().map(plan).collect()
        })
        .await?;
    if !call.actor.is_human {
        let reader = &call.actor.participant;
        call.services.store.read(|db| plans.iter().try_for_each(|plan| seen::require_fresh(db, reader, plan)))?;
    }
    plans.iter().filter_map(|plan| plan.path.parent()).for_each(|folder| call.visit(folder));
    let receipt = crate::code::apply_and_check(call, "lisp_changes", plans).await?;
    let details = Value::from(receipt.details);
    if receipt.state == OpState::Succeeded {
        return Ok(serde_json::from_value(details["notes"].clone()).unwrap_or_default());
    }
    let code = if details["reason"] == "cancelled" { Code::Cancelled } else { Code::Denied };
    let refusal = || Error::new(code, details["message"].as_str().unwrap_or_default());
    Err(serde_json::from_value(details["error"].clone()).unwrap_or_else(|_| refusal()))
}
