//! Channels that came from another program: which of its entries they hold, and storing more as of their own time.

use std::path::Path;

use kioku_protocol::event::EventKind;
use kioku_protocol::{ChannelId, Millis, ParticipantId, Result};
use kioku_store::{Connection, Json, PathColumn, Sql, params};

use crate::{Change, Channel, Participant, channel, name, participant};

/// How far the import of one session has come.
pub struct Progress {
    /// Entries of a later pass are in the channel, but not yet in the context.
    pub passes: i64,
    pub context_end: Option<i64>,
    /// None once the user has deleted it.
    pub channel: Option<Channel>,
    /// It may have been deleted or moved.
    pub agent: ParticipantId,
    pub handle: String,
    pub agent_is_deleted: bool,
}

pub fn progress(db: &Connection, id: &ChannelId) -> Result<Option<Progress>> {
    let sql = "SELECT passes, context_end, agent, coalesce(handle, ''), p.deleted IS NOT 0
               FROM imports LEFT JOIN participants p ON p.id = agent WHERE imports.channel = ?";
    let channel = channel::find_for_posting(db, id.as_str())?.filter(|channel| channel.id == *id);
    db.first(sql, [id], |row| {
        let (passes, context_end, agent) = (row.get(0)?, row.get(1)?, row.get(2)?);
        Ok(Progress { passes, context_end, channel, agent, handle: row.get(3)?, agent_is_deleted: row.get(4)? })
    })
}

/// Makes a session's channel and agent, and joins them to whichever of its parent and children came first.
pub fn begin(change: &Change<'_>, mut made: Channel, agent: ParticipantId, delegated: bool) -> Result<()> {
    let parent = made.parent.take();
    let made = channel::create(change, made)?;
    let handle = participant::free_handle(change, &made.name)?;
    let agent = participant::create(change, Participant { id: agent, ..Participant::agent(handle, &made) })?;
    let sql = "INSERT INTO imports (channel, agent, parent, delegated) VALUES (?, ?, ?, ?)";
    change.run(sql, params![made.id, agent.id, parent, delegated])?;

    let sql = "SELECT child.channel, parent.channel, child.agent, parent.agent, child.delegated
               FROM imports child JOIN imports parent ON parent.channel = child.parent
               WHERE child.channel = ?1 OR child.parent = ?1";
    let pairs: Vec<(String, String, String, String, bool)> = change.all(sql, [&made.id], |row| row.try_into())?;
    for (channel, parent_channel, agent, parent_agent, delegated) in pairs {
        adopt(change, "channels", &channel, &parent_channel)?;
        if delegated {
            adopt(change, "participants", &agent, &parent_agent)?;
        }
    }
    Ok(())
}

/// Unless the parent is deleted, or the files claim a circle.
fn adopt(change: &Change<'_>, table: &str, child: &str, parent: &str) -> Result<()> {
    let sql = format!(
        "WITH RECURSIVE above (id) AS (SELECT ?2 UNION SELECT parent FROM {table} JOIN above USING (id))
         UPDATE {table} SET parent = ?2 WHERE id = ?1 AND parent IS NULL
             AND NOT EXISTS (SELECT 1 FROM above WHERE id = ?1)
             AND EXISTS (SELECT 1 FROM {table} WHERE id = ?2 AND NOT deleted)"
    );
    change.run(&sql, [child, parent]).map(drop)
}

/// The pass that stored an entry, if one did.
pub fn pass_of(db: &Connection, channel: &ChannelId, key: i64) -> Result<Option<i64>> {
    db.first("SELECT pass FROM imported_entries WHERE channel = ? AND key = ?", params![channel, key], |row| row.get(0))
}

pub fn mark_entry(change: &Change<'_>, channel: &ChannelId, key: i64, pass: i64) -> Result<()> {
    change.run("INSERT INTO imported_entries VALUES (?, ?, ?)", params![channel, key, pass]).map(drop)
}

/// Stores a message that is read already and reaches nobody. Without a sender it is a notice.
pub fn add_message(
    change: &Change<'_>,
    channel: &ChannelId,
    sender: Option<(&ParticipantId, &str)>,
    text: &str,
    at: Millis,
) -> Result<()> {
    let sql = "UPDATE channels SET last_seq = last_seq + 1, read_seq = iif(unread = 0, last_seq + 1, read_seq),
                   active_at = max(active_at, ?) WHERE id = ? RETURNING last_seq";
    let seq: i64 = change.value(sql, params![at, channel])?;
    let (sender, handle) = sender.unzip();
    let sql = "INSERT INTO messages (channel, seq, sender, text, at) VALUES (?, ?, ?, ?, ?)";
    change.run(sql, params![channel, seq, sender, text, at])?;
    let sql = "INSERT INTO timeline (channel, agent, message, at) VALUES (?, ?, ?, ?)";
    change.run(sql, params![channel, handle.unwrap_or(name::HOST), change.last_insert_rowid(), at]).map(drop)
}

/// Stores an event without sending it to clients as news.
pub fn add_event(change: &Change<'_>, channel: &ChannelId, agent: &str, kind: &EventKind, at: Millis) -> Result<()> {
    let sql = "INSERT INTO timeline (channel, agent, body, at) VALUES (?, ?, ?, ?)";
    change.run(sql, params![channel, agent, Json(kind), at]).map(drop)
}

pub fn finish_pass(change: &Change<'_>, channel: &Channel, context_end: Option<i64>) -> Result<()> {
    let sql = "UPDATE imports SET passes = passes + 1, context_end = ? WHERE channel = ?";
    change.run(sql, params![context_end, channel.id])?;
    change.announce(channel);
    Ok(())
}

pub fn has_file(db: &Connection, path: &Path, stamp: &str) -> Result<bool> {
    db.value("SELECT count(*) FROM imported_files WHERE path = ? AND stamp = ?", params![PathColumn(path), stamp])
}

pub fn mark_file(change: &Change<'_>, path: &Path, stamp: &str) -> Result<()> {
    change.run("INSERT OR REPLACE INTO imported_files VALUES (?, ?)", params![PathColumn(path), stamp]).map(drop)
}
