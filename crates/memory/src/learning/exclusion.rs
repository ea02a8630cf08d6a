//! The channels from which nothing is learned.

use std::path::Path;

use kioku_protocol::{ChannelId, Result};
use kioku_store::{Connection, PathColumn, Sql};

/// Those below it are marked too, so that a checkpoint which lacks `channel` cannot free them.
pub fn exclude(db: &Connection, channel: &ChannelId) -> Result<()> {
    let sql =
        "WITH RECURSIVE below (id) AS (SELECT ? UNION SELECT c.id FROM channels c JOIN below ON c.parent = below.id)
               INSERT OR IGNORE INTO memory_exclusions SELECT id FROM below";
    db.run(sql, [channel]).map(drop)
}

/// Whether it, or a channel above it, was excluded.
pub fn is_excluded(db: &Connection, channel: &ChannelId) -> Result<bool> {
    let sql = "WITH RECURSIVE above (id) AS (SELECT ? UNION SELECT c.parent FROM channels c JOIN above USING (id))
               SELECT EXISTS (SELECT 1 FROM above JOIN memory_exclusions ON channel = id)";
    db.value(sql, [channel])
}

/// Whether it is still there, and not excluded.
pub fn may_capture(db: &Connection, channel: &ChannelId) -> Result<bool> {
    let exists: bool = db.value("SELECT EXISTS (SELECT 1 FROM channels WHERE id = ? AND NOT deleted)", [channel])?;
    Ok(exists && !is_excluded(db, channel)?)
}

/// The names of a workspace's excluded channels.
pub fn excluded_in(db: &Connection, workspace: &Path) -> Result<Vec<String>> {
    let sql = "WITH RECURSIVE below (id) AS (
                   SELECT channel FROM memory_exclusions UNION SELECT c.id FROM channels c JOIN below ON c.parent = below.id)
               SELECT name FROM below JOIN channels USING (id) WHERE workspace = ? AND NOT deleted ORDER BY name";
    db.column(sql, [PathColumn(workspace)])
}
