//! Episodes of trouble, which the host counts for itself: no model decides that a lesson is due.

use kioku_protocol::{ChannelId, MessageId, OpId, Result};
use kioku_store::{Connection, Json, Sql, params};

use super::{Trouble, may_capture};
use crate::{Scope, Writer};

/// What a group of episodes must come to before a lesson is drawn from it, and for the lesson to last.
const IS_ENOUGH: &str = "count(*) >= 3 AND count(fix) >= 2";

const MAX_CITED: u32 = 5;
const MAX_FOLLOWED: u32 = 16;

pub struct Episode {
    pub failure: OpId,
    /// The run that worked, where something was done in between.
    pub fix: Option<OpId>,
}

/// Where and why a command ran.
pub struct Occasion<'a> {
    pub scope: &'a Scope,
    pub channel: &'a ChannelId,
    pub cause: MessageId,
}

/// Begins an episode if it is an independent one: its message has none of this trouble, and its channel none open.
pub fn begin(db: &Connection, occasion: &Occasion<'_>, failure: &OpId, trouble: &Trouble<'_>) -> Result<()> {
    let sql =
        "INSERT OR IGNORE INTO memory_episodes (failure, scope, trouble, channel, cause) SELECT ?1, ?2, ?3, ?4, ?5
               WHERE NOT EXISTS (SELECT 1 FROM memory_episodes WHERE open AND channel = ?4 AND trouble = ?3)";
    db.run(sql, params![failure, occasion.scope, trouble.digest, occasion.channel, occasion.cause]).map(drop)
}

/// The failures that began a channel's latest open episodes.
pub fn open_in(db: &Connection, channel: &ChannelId) -> Result<Vec<OpId>> {
    let sql = "SELECT failure FROM memory_episodes WHERE open AND channel = ? ORDER BY rowid DESC LIMIT ?";
    db.column(sql, params![channel, MAX_FOLLOWED])
}

pub fn end(db: &Connection, failure: &OpId, fix: Option<&OpId>) -> Result<()> {
    db.run("UPDATE memory_episodes SET open = 0, fix = ? WHERE failure = ?", params![fix, failure]).map(drop)
}

/// The failures of a trouble that has no lesson yet, and enough episodes that no model was shown.
pub fn ripe(db: &Connection, scope: &Scope) -> Result<Option<Vec<OpId>>> {
    let usable = "FROM memory_episodes e JOIN operations o ON o.id = e.failure
                  WHERE scope = ?1 AND NOT asked AND o.seq > (SELECT expired_through FROM journal_state)";
    let sql = format!(
        "SELECT trouble {usable}
         AND trouble NOT IN (SELECT trouble FROM memory_episodes WHERE lesson IS NOT NULL AND scope = ?1)
         GROUP BY trouble HAVING {IS_ENOUGH} LIMIT 1"
    );
    let trouble = db.first(&sql, [scope], |row| row.get::<_, String>(0))?;
    let sql = format!("SELECT failure {usable} AND trouble = ?2 ORDER BY fix IS NULL, o.seq DESC LIMIT ?3");
    trouble.map(|trouble| db.column(&sql, params![scope, trouble, MAX_CITED])).transpose()
}

/// Those of these that are still there, oldest first.
pub fn named(db: &Connection, failures: &[OpId]) -> Result<Vec<Episode>> {
    let sql =
        "SELECT failure, fix FROM memory_episodes WHERE failure IN (SELECT value FROM json_each(?)) ORDER BY rowid";
    db.all(sql, [Json(failures)], |row| Ok(Episode { failure: row.get(0)?, fix: row.get(1)? }))
}

pub(super) fn take(db: &Connection, failures: &[OpId]) -> Result<()> {
    let sql = "UPDATE memory_episodes SET asked = 1 WHERE failure IN (SELECT value FROM json_each(?))";
    db.run(sql, [Json(failures)]).map(drop)
}

/// No other lesson is drawn from their trouble, even if this one is declined or forgotten.
pub fn support(db: &Connection, failures: &[OpId], lesson: i64) -> Result<()> {
    let sql = "UPDATE memory_episodes SET lesson = ? WHERE failure IN (SELECT value FROM json_each(?))";
    db.run(sql, params![lesson, Json(failures)]).map(drop)
}

/// Drops the episodes of channels that are now excluded or deleted. A lesson that is left with too few lapses.
pub fn withdraw(db: &Connection) -> Result<()> {
    let sql = "SELECT seq FROM memories
               WHERE seq IN (SELECT lesson FROM memory_episodes) AND origin = 'lesson' AND state <> 'lapsed'";
    let lessons: Vec<i64> = db.column(sql, [])?;
    for channel in db.column::<ChannelId>("SELECT DISTINCT channel FROM memory_episodes", [])? {
        if !may_capture(db, &channel)? {
            db.run("DELETE FROM memory_episodes WHERE channel = ?", [channel])?;
        }
    }
    let writer = Writer { db, author: "kioku", redact: &str::to_owned };
    for lesson in lessons {
        if !db.value::<bool>(&format!("SELECT {IS_ENOUGH} FROM memory_episodes WHERE lesson = ?"), [lesson])? {
            writer.lapse(lesson, "a channel that it was learned in was excluded or deleted")?;
            db.run("UPDATE memory_episodes SET lesson = NULL, asked = 0 WHERE lesson = ?", [lesson])?;
        }
    }
    Ok(())
}
