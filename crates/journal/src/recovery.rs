//! Settling what the last server left open, and what only a person can. Nothing is replayed or rolled back.

use std::path::{Path, PathBuf};

use kioku_protocol::journal::{ChangeState, OpState, Operation};
use kioku_protocol::{Code, Error, OpId, ParticipantId, Result};
use kioku_store::{Connection, Json, PathColumn, Sql, Transaction};
use kioku_workspace::{Change, Kind, Mark, Options};
use serde_json::json;

use crate::files::batch_state;
use crate::operation::close;
use crate::spool::Spool;
use crate::{Journal, Limits, Outcome, Redactor, changes, command, fields, query};

const UNCONFIRMED: &str = "The server died while this ran, and its end is not confirmed.";

/// An operation that the last server left open.
struct Left {
    op: OpId,
    is_command: bool,
    workspace: PathBuf,
    mark: Option<Mark>,
    is_batch: bool,
    has_own_effect: bool,
    boot_id: Option<String>,
}

impl Journal {
    /// Call once, before any new operation begins. `receipts` is where the supervisor leaves its own. What a full
    /// disk keeps from being settled stays in the backlog, so that the server still starts.
    pub fn recover(&self, receipts: &Path, limits: &Limits) -> Result<()> {
        let receipts = kioku_sandbox::read_receipts(receipts).map_err(|cause| Error::io("read receipts", cause))?;
        let open = self.store.read(left_open)?;
        let any_open = !open.is_empty();
        for left in open {
            let stopped = receipts.iter().any(|receipt| receipt.confirms(left.op.as_str()));
            let options = limits.snapshots.clone();
            self.backlog.push(move |journal| journal.settle(&left, stopped, &options));
        }
        self.backlog.push(move |journal| {
            if any_open {
                journal.store.sync_blocking()?;
            }
            receipts.iter().for_each(|receipt| drop(receipt.remove()));
            std::fs::remove_dir_all(&journal.spool_folder).ok();
            Ok(())
        });
        if let Err(error) = self.catch_up() {
            tracing::warn!("what the last server left open is not settled yet: {error}");
        }
        Ok(())
    }

    fn settle(&self, left: &Left, stopped: bool, options: &Options) -> Result<()> {
        let op = &left.op;
        if left.is_command {
            let outcome = self.command_outcome(left, stopped);
            return self.close_late(op, &left.workspace, left.mark.clone(), options, outcome, |transaction| {
                transaction
                    .run("INSERT INTO untold SELECT participant, id FROM operations WHERE id = ?", [op])
                    .map(drop)
            });
        }
        self.store.write(|transaction| match left {
            Left { is_batch: true, .. } => settle_batch(transaction, op),
            Left { has_own_effect: false, .. } => settle_parent(transaction, op),
            _ => close(transaction, op, OpState::Unknown, &fields(json!({ "message": UNCONFIRMED }))),
        })
    }

    fn command_outcome(&self, left: &Left, stopped: bool) -> Outcome {
        let rebooted = left.boot_id.as_ref().zip(self.boot_id.as_ref()).is_some_and(|(then, now)| then != now);
        let (state, message) = match (rebooted, stopped) {
            (true, _) => {
                (OpState::Cancelled, "The machine restarted while this ran. It may have done part of its work.")
            }
            (_, true) => (OpState::Cancelled, "The server died while this ran. It may have done part of its work."),
            _ => (OpState::Unknown, UNCONFIRMED),
        };
        // Once more, for a secret that was split between two pieces.
        let output = Redactor::default().without_secrets(Spool::left_by(&self.spool_folder, &left.op)).into_owned();
        let details = json!({ "message": message, "confirmed_stopped": state == OpState::Cancelled });
        Outcome { output: vec![("output", output)], ..Outcome::new(state, details) }
    }

    /// Closes an `UNKNOWN` operation on a person's word, as neither a success nor a failure.
    pub fn abandon(&self, prefix: &str, note: &str) -> Result<Operation> {
        if note.trim().is_empty() {
            return Err(Error::new(Code::Usage, "the note is empty").hint("Say what you checked and what you found."));
        }
        self.store.write(|transaction| {
            let mut receipt = query::receipt(transaction, &query::resolve(transaction, prefix)?)?;
            if receipt.state != OpState::Unknown {
                return Err(Error::new(Code::Conflict, format!("operation {} is {}", receipt.op, receipt.state))
                    .hint("Only an UNKNOWN one can be abandoned. `kioku status` lists those."));
            }
            receipt.details.insert("note".into(), note.into());
            close(transaction, &receipt.op, OpState::Abandoned, &receipt.details)?;
            query::get(transaction, &receipt.op)
        })
    }
}

/// Newest first, so that a parent is rebuilt from children that are already settled.
fn left_open(db: &Connection) -> Result<Vec<Left>> {
    let sql = "SELECT id, kind = ?, workspace, mark, copies IS 'backup', intent ->> 'boot_id',
                      intent ->> 'own_effect' IS NOT 0 FROM operations
               WHERE state IN ('RUNNING', 'UNKNOWN') AND state = 'RUNNING' ORDER BY +seq DESC";
    db.all(sql, [command::KIND], |row| {
        Ok(Left {
            op: row.get(0)?,
            is_command: row.get(1)?,
            workspace: row.get::<_, PathColumn>(2)?.0,
            mark: row.get::<_, Option<Json<_>>>(3)?.map(|mark| mark.0),
            is_batch: row.get(4)?,
            boot_id: row.get(5)?,
            has_own_effect: row.get(6)?,
        })
    })
}

/// The commands of `owner` that a crash ended and that it has not heard of, oldest first. Each is returned once.
pub fn take_untold(transaction: &Transaction<'_>, owner: &ParticipantId) -> Result<Vec<Operation>> {
    let untold =
        query::select(transaction, "id IN (SELECT op FROM untold WHERE participant = ?) ORDER BY seq", [owner])?;
    transaction.run("DELETE FROM untold WHERE participant = ?", [owner])?;
    Ok(untold)
}

fn settle_batch(transaction: &Transaction<'_>, op: &OpId) -> Result<()> {
    let mut stored = changes::of(transaction, op)?;
    for (change, state) in stored.iter_mut().filter(|(_, state)| *state == ChangeState::Unknown) {
        kioku_workspace::remove_leftover(&change.path);
        *state = found_state(change);
    }
    changes::insert(transaction, op, stored.iter().map(|(change, state)| (change, *state)))?;
    let state = batch_state(&stored.iter().map(|(_, state)| *state).collect::<Vec<_>>());
    transaction.run("UPDATE operations SET changed = ? WHERE id = ?", (state != OpState::NotApplied, op))?;
    let message = "The server died during this change. Each file was settled from its hash.";
    close(transaction, op, state, &fields(json!({ "message": message })))
}

fn found_state(change: &Change) -> ChangeState {
    let kind = |state: Option<kioku_workspace::State>| state.map(|state| state.kind);
    match kioku_workspace::state_of(&change.path) {
        Ok(found) if found == change.after => ChangeState::Applied,
        Ok(found) if found == change.before => ChangeState::NotApplied,
        Ok(found) if kind(found) == Some(Kind::Directory) && kind(change.after) == kind(found) => ChangeState::Applied,
        _ => ChangeState::Unknown,
    }
}

/// An evaluation has no effect but its children's, and each of those has a state of its own.
fn settle_parent(transaction: &Transaction<'_>, op: &OpId) -> Result<()> {
    let sql = "SELECT state, count(*) FROM operations WHERE parent = ? GROUP BY state";
    let children = transaction.all(sql, [op], |row| Ok((row.get(0)?, row.get::<_, i64>(1)?.into())))?;
    let children: serde_json::Map<_, _> = children.into_iter().collect();
    let details = json!({ "message": "The server died while this ran.", "operations": (!children.is_empty()).then_some(children) });
    close(transaction, op, OpState::Cancelled, &fields(details))
}
