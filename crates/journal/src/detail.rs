//! One operation in full, with the diff of what it changed.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use kioku_protocol::journal::OperationDetail;
use kioku_protocol::text::head;
use kioku_protocol::{OpId, Result};
use kioku_store::{Json, PathColumn, Sql};
use kioku_workspace::{Blobs, Change, Kind, Mark, State, state_diff};

use crate::{IntoError, Journal, Limits, Redactor, Selection, changes, query};

const MAX_DIFF_BYTES: usize = 8 << 20;

/// Joins diffs, and works out no more of them than fit.
pub fn capped(diffs: impl Iterator<Item = String>) -> String {
    let mut joined = String::new();
    for diff in diffs {
        joined += &diff;
        if joined.len() > MAX_DIFF_BYTES {
            return format!(
                "{}\n[the diff is cut off at {} MiB]\n",
                head(&joined, MAX_DIFF_BYTES),
                MAX_DIFF_BYTES >> 20
            );
        }
    }
    joined
}

impl Journal {
    /// Blocks, since a command's diff is made from the snapshots.
    pub fn detail(&self, op: &OpId, limits: &Limits, redactor: &Redactor) -> Result<OperationDetail> {
        let mut detail = self.store.read(|db| {
            let sql = "SELECT section, body FROM outputs WHERE op = ?";
            let mut output: BTreeMap<_, _> =
                db.all(sql, [op], |row| Ok((row.get(0)?, row.get(1)?)))?.into_iter().collect();
            let mut receipt = query::receipt(db, op)?.details;
            receipt.extend(query::is_expired(db, op)?.then(|| ("result_expired".into(), true.into())));
            let diff = output.remove("diff").unwrap_or_default();
            Ok(OperationDetail {
                operation: query::get(db, op)?,
                intent: query::intent(db, op)?,
                receipt,
                diff,
                output,
            })
        })?;
        let parts: Vec<OpId> = self
            .store
            .read(|db| db.column("SELECT id FROM operations WHERE parent = ? AND changed ORDER BY seq", [op]))?;
        if !parts.is_empty() {
            detail.diff = capped(parts.iter().filter_map(|part| Some(self.detail(part, limits, redactor).ok()?.diff)));
        }
        let sql = "SELECT workspace, mark, copies IS NULL, undone FROM operations WHERE id = ? AND changed";
        let Some((workspace, mark, collected, undone)) = self.store.read(|db| {
            db.first(sql, [op], |row| {
                let mark: Option<Json<Mark>> = row.get(1)?;
                Ok((row.get::<_, PathColumn>(0)?.0, mark, row.get::<_, bool>(2)?, row.get::<_, bool>(3)?))
            })
        })?
        else {
            return Ok(detail);
        };
        let mut undoable = !collected;
        if let Some(Json(mark)) = mark {
            let tracker = self.snapshots.tracker(&workspace, &limits.snapshots);
            undoable = tracker.can_undo(&mark).map_err(IntoError::into_error)?;
            let blobs = tracker.blobs().map_err(IntoError::into_error)?;
            let stored = self.store.read(|db| changes::of(db, op))?;
            let files = stored.iter().map(|(change, _)| change).filter(|change| !changes::is_folder(change));
            let diff = capped(
                files.filter_map(|change| diff(&[&blobs], change, &changes::relative(&change.path, &workspace))),
            );
            detail.diff = redactor.without_secrets(diff).into_owned();
        }
        detail.receipt.extend([("undoable".into(), undoable.into()), ("undone".into(), undone.into())]);
        Ok(detail)
    }

    /// Where the contents of a workspace's changed files are kept. Blocks.
    pub fn copies(&self, workspace: &Path, limits: &Limits) -> Result<Vec<Arc<Blobs>>> {
        Ok([self.backups()?].into_iter().chain(self.snapshots.tracker(workspace, &limits.snapshots).blobs()).collect())
    }

    /// The diff of [`Selection::net_changes`]. Blocks.
    pub fn net_diff(&self, selection: &Selection, limits: &Limits, redactor: &Redactor) -> Result<String> {
        let (net, copies) = (selection.net_changes(), self.copies(&selection.workspace, limits)?);
        let sources: Vec<_> = copies.iter().map(|blobs| &**blobs).collect();
        let diffs = net.iter().map(|change| {
            let name = changes::relative(&change.path, &selection.workspace);
            diff(&sources, change, &name).unwrap_or_else(|| format!("{name} changed, but its copies are not kept\n"))
        });
        Ok(redactor.without_secrets(capped(diffs)).into_owned())
    }
}

/// None where a copy is gone.
fn diff(sources: &[&Blobs], change: &Change, name: &str) -> Option<String> {
    let contents = |state: Option<State>| match state.filter(|state| state.kind != Kind::Directory) {
        Some(state) => sources.iter().find_map(|blobs| blobs.get(&state.digest).ok()),
        None => Some(Vec::new()),
    };
    Some(state_diff((change.before, &contents(change.before)?), (change.after, &contents(change.after)?), name))
}
