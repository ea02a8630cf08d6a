//! What each agent last saw of a file, so that it never overwrites a change that it has not seen.

use std::path::Path;

use kioku_protocol::{Code, Error, ParticipantId, Result};
use kioku_store::{Connection, PathColumn, Sql, Transaction, params};
use kioku_workspace::{Digest, Kind, Plan};

pub fn note(transaction: &Transaction<'_>, reader: &ParticipantId, path: &Path, digest: Digest) -> Result<()> {
    let sql = "INSERT OR REPLACE INTO seen_files (participant, path, digest) VALUES (?, ?, ?)";
    transaction.run(sql, params![reader, PathColumn(path), digest.to_string()]).map(drop)
}

pub fn forget(transaction: &Transaction<'_>, reader: &ParticipantId) -> Result<()> {
    transaction.run("DELETE FROM seen_files WHERE participant = ?", [reader]).map(drop)
}

pub fn copy(transaction: &Transaction<'_>, from: &ParticipantId, to: &ParticipantId) -> Result<()> {
    let sql = "INSERT INTO seen_files SELECT ?, path, digest FROM seen_files WHERE participant = ?";
    transaction.run(sql, [to, from]).map(drop)
}

/// Makes every file that `reader` has seen count as changed since.
pub fn doubt(transaction: &Transaction<'_>, reader: &ParticipantId) -> Result<()> {
    transaction.run("UPDATE seen_files SET digest = '' WHERE participant = ?", [reader]).map(drop)
}

/// Whether the file that `plan` replaces has changed since `reader` saw it.
pub fn is_stale(db: &Connection, reader: &ParticipantId, plan: &Plan) -> Result<bool> {
    let Some(before) = plan.before.filter(|state| state.kind == Kind::File) else { return Ok(false) };
    let sql = "SELECT EXISTS (SELECT 1 FROM seen_files WHERE participant = ? AND path = ? AND digest <> ?)";
    db.value(sql, params![reader, PathColumn(&plan.path), before.digest.to_string()])
}

pub fn require_fresh(db: &Connection, reader: &ParticipantId, plan: &Plan) -> Result<()> {
    if is_stale(db, reader, plan)? {
        return Err(Error::new(Code::StaleFile, format!("{} has changed since you last read it", plan.display))
            .hint("Nothing was changed. Read it again, so that you keep the other change."));
    }
    Ok(())
}

/// A writer knows the result of its own change, unless it was already behind.
pub(crate) fn follow(transaction: &Transaction<'_>, writer: &ParticipantId, plan: &Plan) -> Result<()> {
    match plan.after {
        Some(_) if is_stale(transaction, writer, plan)? => Ok(()),
        Some(after) => note(transaction, writer, &plan.path, after.digest),
        None => {
            let sql = "DELETE FROM seen_files WHERE participant = ? AND path = ?";
            transaction.run(sql, params![writer, PathColumn(&plan.path)]).map(drop)
        }
    }
}
