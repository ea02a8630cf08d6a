//! Keeping the index in step with the records.

use kioku_protocol::Result;
use kioku_store::{Connection, Sql};

use crate::search::index::{self, Entry};

/// How many memories of an import are indexed at a time.
const BATCH: i64 = 20_000;

const ACTIVE: &str = "SELECT seq, scope, text, time FROM memories WHERE state = 'active' AND seq BETWEEN ? AND ?";

/// Call it after any change to a memory's text, scope or state, and after its removal.
pub fn refresh(db: &Connection, seq: i64) -> Result<()> {
    if insert_range(db, seq, seq)? == 0 { index::remove(db, seq) } else { Ok(()) }
}

/// Indexes the memories that were stored after `seq`.
pub fn add_after(db: &Connection, seq: i64) -> Result<()> {
    let last: i64 = db.value("SELECT coalesce(max(seq), 0) FROM memories", [])?;
    (seq + 1..=last).step_by(BATCH as usize).try_for_each(|first| insert_range(db, first, first + BATCH - 1).map(drop))
}

fn insert_range(db: &Connection, first: i64, last: i64) -> Result<usize> {
    let rows: Vec<(i64, String, String, i64)> = db.all(ACTIVE, [first, last], |row| row.try_into())?;
    let entries = rows.iter().map(|(key, scope, text, time)| Entry { key: *key, scope, text, time: *time });
    index::insert_all(db, entries).and(Ok(rows.len()))
}
