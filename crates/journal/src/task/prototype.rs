//! In protected mode, an agent tries its idea in Lisp and reads the result before its task changes anything.

use kioku_protocol::task::Task;
use kioku_protocol::{Code, Error, OpId, Result, TaskId};
use kioku_store::{Connection, Sql, Transaction, params};

const MAX_FAILURES: u32 = 2;

/// The task that a prototype counts for, unless that needs none any more. Name it in the intent, as `prototype_of`.
pub fn owed_by(db: &Connection, current: Option<&Task>) -> Result<Option<TaskId>> {
    let id = &super::pin::require_working(current)?.id;
    Ok((!is_done(db, id)?).then(|| id.clone()))
}

/// Has no effect unless `op` is a prototype that succeeded.
pub fn note_inspection(transaction: &Transaction<'_>, op: &OpId) -> Result<()> {
    let sql = "UPDATE tasks SET prototyped = 1
               WHERE id = (SELECT intent ->> 'prototype_of' FROM operations WHERE id = ? AND state = 'SUCCEEDED')";
    transaction.run(sql, [op]).map(drop)
}

/// Returns whether it is now the user's turn. The count then starts again, for when they resume the task.
pub fn note_failure(transaction: &Transaction<'_>, task: &TaskId) -> Result<bool> {
    let sql = "UPDATE tasks SET failed_prototypes = (failed_prototypes + 1) % ? WHERE id = ?";
    transaction.run(sql, params![MAX_FAILURES, task])?;
    transaction.value("SELECT failed_prototypes = 0 FROM tasks WHERE id = ?", [task])
}

pub(super) fn require(db: &Connection, task: &TaskId) -> Result<()> {
    if is_done(db, task)? {
        return Ok(());
    }
    Err(Error::new(Code::Denied, "in protected mode a task needs an inspected prototype before its first change").hint(
        "Nothing was done. Try the idea with `lisp_eval` and `prototype: true`, changing nothing, then read that \
         result's `op` with `lisp_inspect`.",
    ))
}

fn is_done(db: &Connection, task: &TaskId) -> Result<bool> {
    db.value("SELECT prototyped FROM tasks WHERE id = ?", [task])
}
