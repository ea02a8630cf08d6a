//! Reading the journal.

use std::path::{Path, PathBuf};

use kioku_protocol::journal::Operation;
use kioku_protocol::{ChannelId, Code, Error, OpId, ParticipantId, Result};
use kioku_store::{Connection, Json, Mapped, Name, PathColumn, Row, Sql, expand_id, params};
use serde_json::{Map, Value};

use crate::{Receipt, changes};

/// How many files of one operation the log names.
const MAX_LOGGED_CHANGES: u32 = 1000;

/// The repeated test lets SQLite use its small index.
const RUNNING: &str = "state IN ('RUNNING', 'UNKNOWN') AND state = 'RUNNING'";

/// Operations with their changes. `condition` follows `WHERE`.
pub fn select(db: &Connection, condition: &str, values: impl kioku_store::Params) -> Result<Vec<Operation>> {
    select_up_to(db, condition, values, u32::MAX)
}

fn select_up_to(
    db: &Connection,
    condition: &str,
    values: impl kioku_store::Params,
    max_changes: u32,
) -> Result<Vec<Operation>> {
    let sql = format!(
        "SELECT id, kind, state, summary, handle, channel_name, directory, parent, started_at, ended_at, workspace,
                intent ->> 'command'
         FROM operations WHERE {condition}"
    );
    let with_changes = |(mut operation, workspace): (Operation, PathBuf)| {
        (operation.changes, operation.changes_total) = changes::shown(db, &operation.op, &workspace, max_changes)?;
        Ok(operation)
    };
    db.all(&sql, values, from_row)?.into_iter().map(with_changes).collect()
}

fn from_row(row: &Row<'_>) -> Mapped<(Operation, PathBuf)> {
    let operation = Operation {
        op: row.get(0)?,
        kind: row.get(1)?,
        state: row.get::<_, Name<_>>(2)?.0,
        summary: row.get(3)?,
        command: row.get(11)?,
        agent: row.get(4)?,
        channel: row.get(5)?,
        changes: Vec::new(),
        changes_total: None,
        directory: row.get::<_, PathColumn>(6)?.0,
        parent: row.get(7)?,
        started_at: row.get(8)?,
        ended_at: row.get(9)?,
    };
    Ok((operation, row.get::<_, PathColumn>(10)?.0))
}

/// Newest first.
pub fn log(db: &Connection, workspace: &Path, limit: u32) -> Result<Vec<Operation>> {
    select_up_to(
        db,
        "workspace = ? ORDER BY seq DESC LIMIT ?",
        params![PathColumn(workspace), limit],
        MAX_LOGGED_CHANGES,
    )
}

/// The oldest operations whose outcome is unknown. The repeated test lets SQLite use its small index.
pub fn unresolved(db: &Connection, workspace: &Path, limit: u32) -> Result<Vec<Operation>> {
    let condition = "state IN ('RUNNING', 'UNKNOWN') AND workspace = ? AND state = 'UNKNOWN' ORDER BY seq LIMIT ?";
    select(db, condition, params![PathColumn(workspace), limit])
}

/// In one workspace, or in all.
pub fn unresolved_count(db: &Connection, workspace: Option<&Path>) -> Result<usize> {
    let sql = "SELECT count(*) FROM operations INDEXED BY open_operations
               WHERE state IN ('RUNNING', 'UNKNOWN') AND state = 'UNKNOWN' AND (?1 IS NULL OR workspace = ?1)";
    db.value::<u32>(sql, [workspace.map(PathColumn)]).map(|count| count as usize)
}

/// The operations that are running in a channel, or in `workspace` for any channel.
pub fn running_in(db: &Connection, channel: &ChannelId, workspace: Option<&Path>) -> Result<Vec<Operation>> {
    select(db, &format!("{RUNNING} AND (channel = ? OR +workspace = ?)"), params![channel, workspace.map(PathColumn)])
}

pub fn running_for(db: &Connection, owner: &ParticipantId) -> Result<Vec<Operation>> {
    select(db, &format!("{RUNNING} AND participant = ?"), [owner])
}

/// The operations of one tool call, oldest first.
pub fn of_call(db: &Connection, call: &str) -> Result<Vec<Operation>> {
    select(db, "call = ? ORDER BY seq", [call])
}

/// The first operation that was begun under this key.
pub fn with_repeat_key(db: &Connection, key: &str) -> Result<Option<OpId>> {
    db.first("SELECT id FROM operations WHERE repeat_key = ? ORDER BY seq LIMIT 1", [key], |row| row.get(0))
}

/// The operation whose ID starts with `prefix`.
pub fn resolve(db: &Connection, prefix: &str) -> Result<OpId> {
    let id = expand_id(db, "operations", "TRUE", "operation", prefix)?;
    id.map(Into::into).ok_or_else(|| missing(prefix).hint("`kioku log` lists them."))
}

/// The same among one participant's operations. Those of others read as missing.
pub fn resolve_own(db: &Connection, owner: &ParticipantId, prefix: &str) -> Result<OpId> {
    let op = resolve(db, prefix).map_err(|error| if error.code == Code::NotFound { missing(prefix) } else { error })?;
    let owned = db.value("SELECT participant = ? FROM operations WHERE id = ?", params![owner, op])?;
    if owned { Ok(op) } else { Err(missing(prefix)) }
}

fn missing(prefix: &str) -> Error {
    Error::new(Code::NotFound, format!("there is no operation `{prefix}`"))
}

pub fn get(db: &Connection, op: &OpId) -> Result<Operation> {
    select(db, "id = ?", [op])?.pop().ok_or_else(|| missing(op.as_str()))
}

pub fn intent(db: &Connection, op: &OpId) -> Result<Map<String, Value>> {
    Ok(db.value::<Json<_>>("SELECT intent FROM operations WHERE id = ?", [op])?.0)
}

pub fn receipt(db: &Connection, op: &OpId) -> Result<Receipt> {
    let receipt = db.first("SELECT state, coalesce(receipt, '{}') FROM operations WHERE id = ?", [op], |row| {
        Ok(Receipt { op: op.clone(), state: row.get::<_, Name<_>>(0)?.0, details: row.get::<_, Json<_>>(1)?.0 })
    })?;
    receipt.ok_or_else(|| missing(op.as_str()))
}

/// One section of the saved output. An empty one is not stored.
pub fn output(db: &Connection, op: &OpId, section: &str) -> Result<Option<String>> {
    if is_expired(db, op)? {
        return Err(Error::new(Code::ResultExpired, format!("the saved result of {op} has expired"))
            .hint("It was not run again. `journal.result_days` says how long results are kept."));
    }
    db.first("SELECT body FROM outputs WHERE op = ? AND section = ?", params![op, section], |row| row.get(0))
}

pub fn is_expired(db: &Connection, op: &OpId) -> Result<bool> {
    db.value("SELECT EXISTS (SELECT 1 FROM operations, journal_state WHERE id = ? AND seq <= expired_through)", [op])
}

pub fn sections(db: &Connection, op: &OpId) -> Result<Vec<String>> {
    db.column("SELECT section FROM outputs WHERE op = ?", [op])
}

/// The place of the newest operation.
pub fn end(db: &Connection) -> Result<i64> {
    db.value("SELECT coalesce(max(seq), 0) FROM operations", [])
}

/// The operations of `owner` after the place `after` that have ended, changed files, and are not undone.
pub fn changing_after(db: &Connection, workspace: &Path, owner: &ParticipantId, after: i64) -> Result<Vec<OpId>> {
    let sql = "SELECT id FROM operations WHERE workspace = ? AND participant = ? AND seq > ? AND state <> 'RUNNING'
               AND NOT undone AND (changed OR receipt -> 'not_kept' IS NOT NULL)";
    db.column(sql, params![PathColumn(workspace), owner, after])
}
