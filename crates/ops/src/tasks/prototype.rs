//! The evaluation that a task needs in protected mode before its first change.

use std::borrow::Cow;

use kioku_journal::task::prototype;
use kioku_protocol::task::TaskState;
use kioku_protocol::text::one_line;
use kioku_protocol::turn::Mode;
use kioku_protocol::{Code, OpId, Result, TaskId};
use serde_json::Value;

use crate::{Call, Via};

const MAX_CAUSE_CHARS: usize = 200;

/// Has the gate ask for a prototype, if the caller must and can make one. A route is settled only as a call begins.
pub fn demand(call: &Call) -> Cow<'_, Call> {
    let mut call = Cow::Borrowed(call);
    let is_exempt = call.actor.is_human || call.actor.is_replay || call.actor.policy.is_read_only();
    if call.mode == Mode::Protected && !is_exempt {
        let has_lisp = call.has_lisp() && call.may_use("lisp_inspect");
        call.to_mut().actor.needs_prototype = has_lisp;
    }
    call
}

/// The task that a prototype of the caller's would count for.
pub fn owed(call: &Call) -> Result<Option<TaskId>> {
    if !call.actor.needs_prototype {
        return Ok(None);
    }
    let task = super::current(call)?;
    call.services.store.read(|db| prototype::owed_by(db, task.as_ref()))
}

/// Only the model's own look counts: code that reads the result may show it to nobody.
pub fn note_inspection(call: &Call, op: &OpId) -> Result<()> {
    if !call.actor.needs_prototype || call.via != Via::Tool {
        return Ok(());
    }
    call.services.store.write(|transaction| prototype::note_inspection(transaction, op))
}

/// Passes a prototype's result on, unless it is the failure that hands the task over to the user.
pub fn judge(call: &Call, task: &TaskId, result: Result<Value>) -> Result<Value> {
    let cause = match &result {
        _ if call.actor.cancel.is_cancelled() => return result,
        Ok(value) if value["status"] == "ok" => return result,
        Ok(value) => value["error"]["message"].as_str().or(value["status"].as_str()).unwrap_or_default(),
        Err(error) => error.message.as_str(),
    };
    if !call.services.store.write(|transaction| prototype::note_failure(transaction, task))? {
        return result;
    }
    let cause = one_line(&call.actor.redactor.without_secrets(cause), MAX_CAUSE_CHARS);
    let reason = format!("two prototypes failed, the second with: {cause}");
    Err(super::advance(&call.services, task, TaskState::Failed, Some(&reason))?.unfinished(Code::NeedsHuman))
}
