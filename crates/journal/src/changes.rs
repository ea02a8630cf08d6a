//! The files of each operation, as stored.

use std::path::{Path, PathBuf};

use kioku_protocol::journal::{ChangeState, FileChange};
use kioku_protocol::{OpId, Result};
use kioku_store::{Connection, Json, Mapped, Name, PathColumn, Row, Sql, Transaction, params};
use kioku_workspace::{Change, Kind, State};

pub type Stored = (Change, ChangeState);

pub fn insert<'a>(
    transaction: &Transaction<'_>,
    op: &OpId,
    changes: impl Iterator<Item = (&'a Change, ChangeState)>,
) -> Result<()> {
    for (position, (change, state)) in (0_i64..).zip(changes) {
        transaction.run(
            "INSERT OR REPLACE INTO changes (op, position, path, before, after, state) VALUES (?, ?, ?, ?, ?, ?)",
            params![
                op,
                position,
                PathColumn(&change.path),
                change.before.map(Json),
                change.after.map(Json),
                Name(state)
            ],
        )?;
    }
    Ok(())
}

pub fn of(db: &Connection, op: &OpId) -> Result<Vec<Stored>> {
    db.all("SELECT path, before, after, state FROM changes WHERE op = ? ORDER BY position", [op], from_row)
}

/// For people: with the changes of the operations that it caused, and without the folders that merely hold files.
/// Gives the first `limit`, and their total if there are more.
pub fn shown(db: &Connection, op: &OpId, workspace: &Path, limit: u32) -> Result<(Vec<FileChange>, Option<usize>)> {
    let rows = "FROM operations o JOIN changes c ON c.op = o.id WHERE (o.id = ?1 OR o.parent = ?1)
                AND (?2 OR c.before ->> 'kind' <> ?3 OR c.after ->> 'kind' <> ?3)";
    let first = format!("SELECT c.path, c.before, c.after, c.state {rows} ORDER BY o.seq, c.position LIMIT ?4");
    let folder = Name(Kind::Directory);
    let mut changes = db.all(&first, params![op, false, folder, limit], from_row)?;
    let only_folders = changes.is_empty();
    if only_folders {
        changes = db.all(&first, params![op, true, folder, limit], from_row)?;
    }
    let mut total = 0;
    if changes.len() == limit as usize {
        total = db.value::<u32>(&format!("SELECT count(*) {rows}"), params![op, only_folders, folder])?;
    }
    let digest = |state: Option<State>| state.map(|state| state.digest.to_string());
    let shown = |(change, state): Stored| FileChange {
        path: relative(&change.path, workspace),
        state,
        before: digest(change.before),
        after: digest(change.after),
    };
    Ok((changes.into_iter().map(shown).collect(), (total > limit).then_some(total as usize)))
}

pub fn is_folder(change: &Change) -> bool {
    [change.before, change.after].iter().flatten().all(|state| state.kind == Kind::Directory)
}

pub fn relative(path: &Path, workspace: &Path) -> String {
    path.strip_prefix(workspace).unwrap_or(path).to_string_lossy().into_owned()
}

pub fn state_at(row: &Row<'_>, column: usize) -> Mapped<Option<State>> {
    Ok(row.get::<_, Option<Json<State>>>(column)?.map(|json| json.0))
}

pub fn from_row(row: &Row<'_>) -> Mapped<Stored> {
    let path: PathBuf = row.get::<_, PathColumn>(0)?.0;
    Ok((Change { path, before: state_at(row, 1)?, after: state_at(row, 2)? }, row.get::<_, Name<_>>(3)?.0))
}
