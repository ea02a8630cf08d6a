//! Programs that kioku runs with arguments of its own, for an operation that reads their output.

use std::path::Path;
use std::time::Duration;

use kioku_journal::{Command, Ran, Started};
use kioku_protocol::journal::OpState;
use kioku_protocol::text::{printable, tail};
use kioku_protocol::{Code, Env, Error, Result};
use kioku_sandbox::{Stderr, Stdin};
use serde_json::Value;

use super::{ending, quote, start};
use crate::Call;

const MAX_COMPLAINT_BYTES: usize = 2000;

/// Runs it through the gate, under the call's policy. Anything but success is an error.
pub async fn run_own(call: &Call, argv: &[&str], directory: &Path, env: Env, timeout: Duration) -> Result<Ran> {
    let text = argv.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ");
    let command = Command {
        text: text.clone(),
        argv: argv.iter().map(Into::into).collect(),
        directory: directory.into(),
        env,
        timeout: Some(timeout),
        stdin: Stdin::Null,
        stderr: Stderr::Pipe,
        writes: Vec::new(),
        escalate: None,
    };
    let ran = match start(call, command).await? {
        Started::Running(running) => running.finish(|_| {}).await?,
        Started::Refused(receipt) => {
            let why = receipt.details.get("message").and_then(Value::as_str).unwrap_or_default();
            return Err(Error::new(Code::Denied, format!("`{text}` was not allowed. {why}").trim_end()));
        }
    };
    let code = match ran.receipt.state {
        OpState::Succeeded => return Ok(ran),
        OpState::Cancelled => Code::Cancelled,
        _ if ran.receipt.details.contains_key("timed_out") => Code::Timeout,
        _ => Code::Io,
    };
    let complaint = printable(tail(ran.stderr.trim(), MAX_COMPLAINT_BYTES));
    Err(Error::new(code, format!("`{text}` failed ({}): {complaint}", ending(&ran.receipt))))
}
