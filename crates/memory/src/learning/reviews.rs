//! When a channel is due for its review.

use kioku_protocol::{ChannelId, Millis, Result};
use kioku_store::{Connection, Sql, params};
use serde::{Deserialize, Serialize};

const TURNS_BETWEEN_REVIEWS: u32 = 8;

/// The part of a channel's timeline that one review reads.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Stretch {
    pub channel: ChannelId,
    pub after: i64,
    pub through: i64,
    /// When the timeline ended at `through`.
    pub until: Millis,
}

/// All since the last review, if that holds enough of the human's messages or the end of a task.
pub fn due(db: &Connection, channel: &ChannelId) -> Result<Option<Stretch>> {
    let (after, reviewed_at) = last(db, channel)?;
    let sql = "SELECT (SELECT count(*) FROM timeline t JOIN messages m ON m.id = t.message
                       JOIN participants p ON p.id = m.sender WHERE t.channel = ?1 AND t.id > ?2 AND p.kind = 'human') >= ?3
               OR EXISTS (SELECT 1 FROM participants p JOIN tasks t ON t.agent = p.id WHERE p.channel = ?1
                          AND NOT p.deleted AND t.state IN ('done', 'failed', 'stopped') AND t.updated_at > ?4)";
    if !db.value::<bool>(sql, params![channel, after, TURNS_BETWEEN_REVIEWS, reviewed_at])? {
        return Ok(None);
    }
    let through = db.value("SELECT coalesce(max(id), 0) FROM timeline", [])?;
    Ok(Some(Stretch { channel: channel.clone(), after, through, until: kioku_protocol::now() }))
}

impl Stretch {
    /// No later review reads it, whatever becomes of this one.
    pub(super) fn take(&self, db: &Connection) -> Result<()> {
        let sql = "INSERT INTO memory_reviews VALUES (?1, ?2, ?3)
                   ON CONFLICT DO UPDATE SET through = max(through, ?2), at = max(at, ?3)";
        db.run(sql, params![self.channel, self.through, self.until]).map(drop)
    }

    /// False once a checkpoint from before its review has been restored.
    pub fn is_taken(&self, db: &Connection) -> Result<bool> {
        Ok(last(db, &self.channel)?.0 >= self.through)
    }
}

fn last(db: &Connection, channel: &ChannelId) -> Result<(i64, Millis)> {
    let sql = "SELECT through, at FROM memory_reviews WHERE channel = ?";
    Ok(db.first(sql, [channel], |row| Ok((row.get(0)?, row.get(1)?)))?.unwrap_or_default())
}
