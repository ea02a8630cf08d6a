//! A command's result as its caller gets it.

use kioku_journal::Receipt;
use kioku_protocol::journal::OpState;
use kioku_reports::Counts;
use kioku_sandbox::{Backend, Mode};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::diagnostics::{LIFTED_BYTES, lift};
use crate::output::{FIELD_BUDGET, ends};
use crate::{Call, Via};

/// Kept in the journal, and of no use to a model.
const FOR_THE_RECORD: [&str; 10] = [
    "output_bytes",
    "output_digest",
    "stderr_bytes",
    "stderr_digest",
    "sandbox",
    "background",
    "overlapped",
    "not_kept",
    "not_kept_total",
    "no_undo",
];

/// What programs print when the sandbox has stopped them, in lower case.
const DENIALS: &[&str] = &[
    "read-only file system",
    "permission denied",
    "operation not permitted",
    "device or resource busy",
    "network is unreachable",
    "could not resolve host",
    "failure in name resolution",
    "connect to the docker",
    "host key verification failed",
    "could not read username",
    "unable to create temporary object directory",
    "gh auth login",
];

pub fn of_command(call: &Call, mut receipt: Receipt, output: &str) -> Value {
    let confined = receipt.details.get("sandbox").is_some_and(|backend| *backend != json!(Backend::Unconfined));
    receipt.details.retain(|name, _| !FOR_THE_RECORD.contains(&name.as_str()));
    let mut report = json!(receipt);
    let mut budget = FIELD_BUDGET;
    if let Some(tests) = report.get_mut("tests").and_then(Value::as_object_mut) {
        tests.shift_remove("names");
        budget -= json!(tests).to_string().len().min(FIELD_BUDGET / 2);
    }
    if call.via == Via::Tool && receipt.state == OpState::Failed && !lift(output, budget).is_empty() {
        budget -= LIFTED_BYTES;
        report["diagnostics"] = json!(lift(output, budget));
    }
    report["output"] = match call.via {
        Via::Tool => ends(output, budget, |offset, _| format!("`result` with this op and offset {offset} pages them")),
        Via::Lisp | Via::Client => output.into(),
    }
    .into();
    if receipt.state == OpState::Failed && confined && looks_denied(call, output) {
        report["hint"] = "If the sandbox caused this, run it again with `writes` (the paths that it needs) \
                          or `escalate` (why it must run unconfined). The user is asked."
            .into();
    }
    report
}

fn looks_denied(call: &Call, output: &str) -> bool {
    let output = output.to_ascii_lowercase();
    // With a network of its own, a command finds no server on the machine's loopback address.
    let cut_off = call.actor.policy.mode() == Mode::Protected && output.contains("connection refused");
    cut_off || DENIALS.iter().any(|denial| output.contains(denial))
}

/// How a command ended, in a few words.
pub fn ending(receipt: &Receipt) -> String {
    let tests = receipt.details.get("tests").and_then(|tests| Counts::deserialize(tests).ok());
    let ending = match (receipt.details.get("exit_code"), receipt.details.get("signal")) {
        _ if receipt.details.contains_key("timed_out") => "timed out".into(),
        (Some(code), _) => format!("exit code {code}"),
        (_, Some(signal)) => format!("signal {signal}"),
        _ => receipt.state.to_string(),
    };
    ending + &tests.map(|tests| format!(" (tests: {tests})")).unwrap_or_default()
}
