//! Settling what the last server left open, and what only a person can. Nothing is replayed or rolled back.

use std::path::Path;

use kioku_protocol::journal::{ChangeState, OpState, Operation};
use kioku_protocol::{Code, Error, OpId, Result};
use kioku_store::{Json, PathColumn, Sql, Transaction};
use kioku_workspace::{Change, Kind, Mark};
use serde_json::json;

use crate::files::batch_state;
use crate::operation::{close, save_output};
use crate::snapshots::{self, Watch};
use crate::spool::Spool;
use crate::{Journal, Limits, Redactor, changes, command, fields, query};

const UNCONFIRMED: &str = "The server died while this ran, and its end is not confirmed.";

impl Journal {
    /// Call once, before any new operation begins. `receipts` is where the supervisor leaves its own.
    pub fn recover(&self, receipts: &Path, limits: &Limits) -> Result<()> {
        let receipts = kioku_sandbox::read_receipts(receipts).map_err(|cause| Error::io("read receipts", cause))?;
        // Newest first, so that a parent is rebuilt from children that are already settled.
        let sql = "SELECT id, kind, workspace, mark, copies IS 'backup' FROM operations
                   WHERE state IN ('RUNNING', 'UNKNOWN') AND state = 'RUNNING' ORDER BY +seq DESC";
        let open = self.store.read(|db| {
            db.all(sql, [], |row| {
                let (op, kind, mark): (OpId, String, Option<Json<Mark>>) = (row.get(0)?, row.get(1)?, row.get(3)?);
                Ok((op, kind, row.get::<_, PathColumn>(2)?.0, mark, row.get::<_, bool>(4)?))
            })
        })?;
        let any_open = !open.is_empty();
        for (op, kind, workspace, mark, is_batch) in open {
            if kind == command::KIND {
                let stopped = receipts.iter().any(|receipt| receipt.confirms(op.as_str()));
                let watch = |Json(mark)| Watch::resume(self.snapshots.tracker(&workspace, &limits.snapshots), mark);
                self.settle_command(&op, &workspace, mark.map(watch), stopped)?;
                continue;
            }
            self.store.write(|transaction| match kind.as_str() {
                _ if is_batch => settle_batch(transaction, &op),
                // A job answers for what it made of its input.
                kind if kind.starts_with("lisp_") || kind == "input" => settle_parent(transaction, &op),
                _ => close(transaction, &op, OpState::Unknown, &fields(json!({ "message": UNCONFIRMED }))),
            })?;
        }
        if any_open {
            self.store.sync_blocking()?;
        }
        for receipt in receipts {
            receipt.remove().ok();
        }
        std::fs::remove_dir_all(&self.spool_folder).ok();
        Ok(())
    }

    fn settle_command(&self, op: &OpId, workspace: &Path, watch: Option<Watch>, stopped: bool) -> Result<()> {
        let observed = watch.map(Watch::finish).unwrap_or_default();
        let output = Spool::left_by(&self.spool_folder, op);
        self.store.write(|transaction| {
            let intent = query::intent(transaction, op)?;
            let rebooted = intent
                .get("boot_id")
                .and_then(|id| id.as_str())
                .zip(self.boot_id.as_deref())
                .is_some_and(|(then, now)| then != now);
            let (state, message) = match (rebooted, stopped) {
                (true, _) => {
                    (OpState::Cancelled, "The machine restarted while this ran. It may have done part of its work.")
                }
                (_, true) => (OpState::Cancelled, "The server died while this ran. It may have done part of its work."),
                _ => (OpState::Unknown, UNCONFIRMED),
            };
            let mut details = fields(json!({ "message": message, "confirmed_stopped": state == OpState::Cancelled }));
            details.extend(snapshots::facts(&observed, workspace));
            // Once more, for a secret that was split between two pieces.
            save_output(transaction, op, "output", &Redactor::default().without_secrets(output))?;
            snapshots::record(transaction, op, workspace, &observed)?;
            close(transaction, op, state, &details)
        })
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
