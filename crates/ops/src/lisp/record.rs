//! An evaluation in the journal: its intent, and its whole result.

use kioku_journal::{Open, query};
use kioku_lisp::{Outcome, Status};
use kioku_protocol::journal::OpState;
use kioku_protocol::{Code, Error, OpId, Result};
use kioku_store::Connection;
use kioku_workspace::Digest;
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::Call;

const SECTION: &str = "result";

pub enum Begun {
    Now(Open),
    /// This call was made before, and that is its result.
    Before(Value),
}

pub fn begin(call: &Call, kind: &str, summary: &str, mut intent: Value) -> Result<Begun> {
    static LOOKING_FOR_REPEATS: Mutex<()> = Mutex::new(());
    let Some(key) = &call.actor.repeat_key else {
        return call.gate().begin(&call.actor, kind, summary, intent).map(Begun::Now);
    };
    // The stored code has its secrets removed, so it cannot be compared.
    let digest = Digest::of(intent.to_string().as_bytes()).to_string();
    let _one_at_a_time = LOOKING_FOR_REPEATS.lock();
    let saved = call.services.store.read(|db| {
        let Some(earlier) = query::with_repeat_key(db, key)? else { return Ok(None) };
        query::resolve_own(db, &call.actor.participant, earlier.as_str())?;
        if query::intent(db, &earlier)?.get("digest").and_then(Value::as_str) != Some(&digest) {
            return Err(Error::new(
                Code::Conflict,
                format!("this call ID was already used for other code, in {earlier}"),
            )
            .hint("Nothing was run. Call again with a new ID."));
        }
        saved_result(db, &earlier).map(Some)
    })?;
    intent["digest"] = digest.into();
    match saved {
        Some(result) => Ok(Begun::Before(result)),
        None => call.gate().begin(&call.actor, kind, summary, intent).map(Begun::Now),
    }
}

/// Saves the whole result, and returns it.
pub fn finish(call: &Call, open: Open, mut outcome: Outcome) -> Result<Value> {
    let state = match outcome.status {
        Status::Ok => OpState::Succeeded,
        Status::Cancelled => OpState::Cancelled,
        Status::Error | Status::Timeout | Status::Paused => OpState::Failed,
    };
    let mut details = json!({ "status": outcome.status, "generation": outcome.generation });
    let warnings = std::mem::take(&mut outcome.warnings);
    let diagnostics =
        warnings.into_iter().map(|message| json!({ "severity": "warning", "message": message })).collect();
    let changes = call.services.store.read(|db| changes(db, open.id()))?;

    let mut result = kioku_journal::fields(json!({ "op": open.id() }));
    if let Ok(Value::Object(fields)) = serde_json::to_value(outcome) {
        result.extend(fields);
    }
    for (name, items) in [("changes", changes), ("diagnostics", diagnostics)] {
        result.extend((!items.is_empty()).then(|| (name.into(), items.into())));
    }
    let mut result = Value::from(result);
    details["output_digest"] = Digest::of(result.to_string().as_bytes()).to_string().into();
    // Before any cut could split a secret, and before JSON's escapes could disguise one.
    call.actor.redactor.remove_keys(&mut result);
    let mut saved = result.clone();
    call.actor.redactor.remove_secrets(&mut saved);
    let output = vec![(SECTION, saved.to_string())];
    open.finish(kioku_journal::Outcome { output, ..kioku_journal::Outcome::new(state, details) })?;
    Ok(result)
}

/// The files that the evaluation's calls and proposals changed.
fn changes(db: &Connection, evaluation: &OpId) -> Result<Vec<Value>> {
    let parts = query::select(db, "parent = ? ORDER BY seq", [evaluation])?;
    let changes = parts.iter().flat_map(|part| part.changes.iter().map(move |change| (part, change)));
    Ok(changes.map(|(part, change)| json!({ "path": change.path, "state": change.state, "op": part.op })).collect())
}

pub fn saved_result(db: &Connection, op: &OpId) -> Result<Value> {
    if let Some(text) = query::output(db, op, SECTION)? {
        return serde_json::from_str(&text).map_err(Error::internal);
    }
    let (kind, receipt) = (query::get(db, op)?.kind, query::receipt(db, op)?);
    if !matches!(kind.as_str(), "lisp_eval" | "lisp_resume") {
        return Err(Error::new(Code::InvalidArgument, format!("{op} is not an evaluation but `{kind}`"))
            .hint("`result` pages its output."));
    }
    let details = Value::from(receipt.details);
    Err(match receipt.state {
        OpState::Running => Error::new(Code::Busy, format!("{op} is still running")),
        state => serde_json::from_value(details["error"].clone()).unwrap_or_else(|_| {
            let why = details["message"].as_str().unwrap_or_default();
            Error::new(Code::NotFound, format!("{op} is {state} and has no saved result. {why}").trim_end())
        }),
    })
}
