//! The recordings in the store. They are written inside the transactions that a step makes anyway.

use std::path::Path;

use kioku_protocol::replay::{Entry, Recording, What};
use kioku_protocol::{ChannelId, Error, Millis, Result};
use kioku_store::{Connection, Json, Params, PathColumn, Sql, Transaction, params};

const PAGE_ENTRIES: u32 = 64;

pub struct Row {
    pub id: i64,
    pub entry: Entry,
    /// Of a turn's start: its place among the snapshots.
    pub mark: Option<String>,
}

/// Gives a turn's start or a model call its number, and returns the entry's row. The first entry that would pass
/// `max_bytes` is not added, and ends the recording for good.
pub fn append(
    transaction: &Transaction<'_>,
    channel: &ChannelId,
    entry: &mut Entry,
    max_bytes: u64,
) -> Result<Option<i64>> {
    if let What::TurnStart(setting) = &entry.what {
        let sql = "INSERT INTO recordings (channel, workspace, updated_at) VALUES (?1, ?2, ?3)
                   ON CONFLICT DO UPDATE SET workspace = ?2";
        transaction.run(sql, params![channel, PathColumn(&setting.workspace), entry.at])?;
    }
    let sql = "SELECT turns, steps, bytes FROM recordings WHERE channel = ? AND NOT incomplete";
    let counts = transaction.first(sql, [channel], |row| <(u32, u32, i64)>::try_from(row))?;
    let Some((mut turns, mut steps, bytes)) = counts else { return Ok(None) };
    match entry.what {
        What::TurnStart(_) => (turns, entry.turn) = (turns + 1, turns + 1),
        What::Model { .. } => (steps, entry.step) = (steps + 1, Some(steps + 1)),
        _ => {}
    }
    let json = serde_json::to_string(entry).map_err(Error::internal)?;
    let bytes = bytes + json.len() as i64;
    if bytes.unsigned_abs() > max_bytes {
        return transaction.run("UPDATE recordings SET incomplete = 1 WHERE channel = ?", [channel]).and(Ok(None));
    }
    let sql = "UPDATE recordings SET turns = ?, steps = ?, bytes = ?, updated_at = ? WHERE channel = ?";
    transaction.run(sql, params![turns, steps, bytes, entry.at, channel])?;
    transaction.run("INSERT INTO recorded_entries (channel, entry) VALUES (?, ?)", params![channel, json])?;
    Ok(Some(transaction.last_insert_rowid()))
}

pub fn set_mark(transaction: &Transaction<'_>, channel: &ChannelId, row: i64, mark: &str) -> Result<()> {
    let sql = "UPDATE recorded_entries SET mark = ? WHERE id = ? AND channel = ?";
    transaction.run(sql, params![mark, row, channel]).map(drop)
}

/// The next few rows. None are left where it is empty.
pub fn rows_after(db: &Connection, channel: &ChannelId, after: i64) -> Result<Vec<Row>> {
    let sql = "SELECT id, entry, mark FROM recorded_entries WHERE channel = ? AND id > ? ORDER BY id LIMIT ?";
    db.all(sql, params![channel, after, PAGE_ENTRIES], |row| {
        Ok(Row { id: row.get(0)?, entry: row.get::<_, Json<_>>(1)?.0, mark: row.get(2)? })
    })
}

pub fn get(db: &Connection, channel: &ChannelId) -> Result<Option<Recording>> {
    Ok(select(db, "r.channel = ?", [channel])?.pop())
}

/// Newest first.
pub fn list(db: &Connection, workspace: Option<&Path>) -> Result<Vec<Recording>> {
    select(db, "?1 IS NULL OR r.workspace = ?1", [workspace.map(PathColumn)])
}

pub fn unused_since(db: &Connection, time: Millis) -> Result<Vec<Recording>> {
    select(db, "updated_at < ?", [time])
}

pub fn delete(transaction: &Transaction<'_>, channel: &ChannelId) -> Result<()> {
    transaction.run("DELETE FROM recordings WHERE channel = ?", [channel]).map(drop)
}

fn select(db: &Connection, condition: &str, values: impl Params) -> Result<Vec<Recording>> {
    let sql = format!(
        "SELECT r.channel, coalesce(c.name, r.channel), r.workspace, turns, steps, bytes, incomplete, updated_at
         FROM recordings r LEFT JOIN channels c ON c.id = r.channel WHERE {condition} ORDER BY updated_at DESC"
    );
    db.all(&sql, values, |row| {
        Ok(Recording {
            id: row.get(0)?,
            channel: row.get(1)?,
            workspace: row.get::<_, PathColumn>(2)?.0,
            turns: row.get(3)?,
            steps: row.get(4)?,
            bytes: row.get::<_, i64>(5)?.unsigned_abs(),
            incomplete: row.get(6)?,
            updated_at: row.get(7)?,
        })
    })
}
