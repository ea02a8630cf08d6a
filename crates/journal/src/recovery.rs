//! Settling what the last server left open. Nothing is replayed or rolled back.

use std::path::Path;

use kioku_protocol::journal::{ChangeState, OpState, Operation};
use kioku_protocol::{Error, Result};
use kioku_store::Transaction;
use serde_json::json;

use crate::files::{batch_state, set_change_state};
use crate::operation::close;
use crate::query::{self, StoredChange};
use crate::{Journal, fields};

impl Journal {
    /// Call once, before any new operation begins. `receipts` is where the supervisor leaves its own.
    pub fn recover(&self, receipts: &Path) -> Result<()> {
        let receipts = kioku_sandbox::read_receipts(receipts).map_err(|cause| Error::io("read receipts", cause))?;
        let condition = "state IN ('RUNNING', 'UNKNOWN') AND state = 'RUNNING'";
        let open = self.store.read(|db| query::select(db, condition, []))?;
        for operation in &open {
            let stopped = receipts.iter().any(|receipt| receipt.confirms(operation.op.as_str()));
            self.store.write(|transaction| self.settle(transaction, operation, stopped))?;
        }
        if !open.is_empty() {
            self.store.sync_blocking()?;
        }
        for receipt in receipts {
            receipt.remove().ok();
        }
        Ok(())
    }

    fn settle(&self, transaction: &Transaction<'_>, operation: &Operation, stopped: bool) -> Result<()> {
        let op = &operation.op;
        let (state, message) = match query::intent(transaction, op)?.get("boot_id") {
            Some(boot_id) if boot_id.as_str() != self.boot_id.as_deref() => {
                (OpState::Cancelled, "The machine restarted while this ran. It may have done part of its work.")
            }
            Some(_) if stopped => (
                OpState::Cancelled,
                "The server stopped while this ran. All its processes are confirmed stopped; \
                 it may have done part of its work.",
            ),
            Some(_) => (OpState::Unknown, "The server stopped while this ran, and its end is not confirmed."),
            None if operation.changes.is_empty() => (OpState::Cancelled, "The server stopped while this ran."),
            None => {
                let states: Vec<_> = query::changes(transaction, op)?.iter().map(found_state).collect();
                for (position, state) in states.iter().enumerate() {
                    set_change_state(transaction, op, position, *state)?;
                }
                (batch_state(&states), "The server stopped during this change. Each file was settled from its hash.")
            }
        };
        close(transaction, op, state, &fields(json!({ "message": message })))
    }
}

fn found_state(change: &StoredChange) -> ChangeState {
    match kioku_workspace::state_of(&change.path) {
        _ if change.state != ChangeState::Unknown => change.state,
        Ok(found) if found == change.after => ChangeState::Applied,
        Ok(found) if found == change.before => ChangeState::NotApplied,
        _ => ChangeState::Unknown,
    }
}
