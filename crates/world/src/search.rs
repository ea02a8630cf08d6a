//! Going back through messages. There is no index of words, so that a send stays cheap; a search goes in stretches.

use kioku_protocol::world::Message;
use kioku_protocol::{ChannelId, Result};
use kioku_store::{Connection, params};

use crate::message;

/// A stretch holds the store for a millisecond or two.
const STRETCH_MESSAGES: usize = 1000;
const STRETCH_BYTES: usize = 1 << 20;

/// A walk from newer messages to older ones.
pub struct Scan {
    channel: Option<ChannelId>,
    /// What is left lies before this: a sequence number in a channel, and otherwise a message's ID. None at the end.
    pub before: Option<i64>,
}

impl Scan {
    pub fn new(channel: Option<ChannelId>, before: Option<i64>) -> Self {
        Self { channel, before: Some(before.unwrap_or(i64::MAX)) }
    }

    /// Offers `take` each message of the next stretch whose text `matches`. Once it declines one, this returns false,
    /// and that message is the first of what is left.
    pub fn stretch(
        &mut self,
        db: &Connection,
        matches: impl Fn(&str) -> bool,
        mut take: impl FnMut(Message) -> bool,
    ) -> Result<bool> {
        let mut statement = db.prepare_cached(match self.channel {
            Some(_) => {
                "SELECT m.seq, m.id, coalesce(original.text, m.text)
                 FROM messages m LEFT JOIN messages original ON original.id = m.relay_of
                 WHERE m.seq < ?1 AND m.channel = ?2 ORDER BY m.seq DESC"
            }
            None => {
                "SELECT m.id, m.id, iif(m.relay_of IS NULL AND NOT c.deleted, m.text, NULL)
                 FROM messages m CROSS JOIN channels c ON c.id = m.channel
                 WHERE m.id < ?1 AND ?2 IS NULL ORDER BY m.id DESC"
            }
        })?;
        let mut rows = statement.query(params![self.before, self.channel])?;
        let (mut messages, mut bytes) = (0, 0);
        while let Some(row) = rows.next()? {
            if messages == STRETCH_MESSAGES || bytes > STRETCH_BYTES {
                return Ok(true);
            }
            let text: Option<String> = row.get(2)?;
            (messages, bytes) = (messages + 1, bytes + text.as_ref().map_or(0, String::len));
            if text.is_some_and(|text| matches(&text)) && !take(message::get(db, row.get(1)?)?) {
                return Ok(false);
            }
            self.before = Some(row.get(0)?);
        }
        self.before = None;
        Ok(false)
    }
}
