//! Running a function once, in a worker of its own.

use std::time::Duration;

use kioku_lisp::{Outcome, Run, Status};
use kioku_protocol::function::Definition;
use kioku_protocol::lisp_syntax::quoted;
use kioku_protocol::text::{one_line, size};
use kioku_protocol::{Code, Error, Result};
use serde_json::Value;

use crate::Call;
use crate::validation::check_value;

pub const TIMEOUT: Duration = Duration::from_secs(30);
/// Of an input or a result, as JSON text.
const MAX_VALUE_BYTES: usize = 1 << 20;

/// Stores nothing, and shows nothing to anyone: what goes in and comes out is the caller's alone.
pub async fn once(call: &Call, name: &str, definition: &Definition, input: &Value, timeout: Duration) -> Result<Value> {
    let text = input.to_string();
    require_size("the input", text.len(), MAX_VALUE_BYTES)?;
    check_value(input, &definition.input_schema).map_err(|cause| {
        Error::new(Code::InvalidArgument, format!("the input does not fit the input schema: {cause}"))
    })?;
    let code = format!("(kioku.api::run-shared {} {} {MAX_VALUE_BYTES})", quoted(&definition.source), quoted(&text));
    // With no host in the run, a call is refused whatever the code does to its own worker.
    let run = Run { timeout, cancel: call.actor.cancel.clone(), host: None, ..Run::default() };
    let (label, settings) = (format!("the function {name}"), crate::lisp::settings(call));
    let outcome = call.services.lisp.eval_once(&label, &settings, code, run).await?;
    let Some(text) = outcome.value.as_str() else { return Err(failure(outcome, timeout)) };
    require_size("the result", text.len(), MAX_VALUE_BYTES)?;
    let output = serde_json::from_str(text)
        .map_err(|cause| Error::new(Code::FunctionFailed, format!("the result is unreadable: {cause}")))?;
    check_value(&output, &definition.output_schema).map_err(|cause| {
        Error::new(Code::FunctionFailed, format!("the result does not fit the output schema: {cause}"))
    })?;
    Ok(output)
}

pub fn require_size(what: &str, bytes: usize, limit: usize) -> Result<()> {
    if bytes <= limit {
        return Ok(());
    }
    Err(Error::new(Code::LimitExceeded, format!("{what} is over the limit of {}", size(limit as u64)))
        .hint("Split the work into smaller parts."))
}

fn failure(outcome: Outcome, timeout: Duration) -> Error {
    match outcome.status {
        Status::Timeout => Error::new(Code::Timeout, format!("it was stopped after {timeout:?}")),
        Status::Cancelled => Error::new(Code::Cancelled, "it was cancelled"),
        _ => {
            let cause = outcome.error.map_or("it gave no result".into(), |failure| failure.message);
            Error::new(Code::FunctionFailed, one_line(&cause, 1000))
        }
    }
}
