//! What the user has chosen to record.

use kioku_protocol::replay::Keep;
use kioku_protocol::{ChannelId, ParticipantId, Result};
use kioku_store::{Connection, Name, Sql, Transaction, params};

pub fn save(transaction: &Transaction<'_>, channel: &ChannelId, keep: Option<Keep>) -> Result<()> {
    match keep {
        Some(keep) => transaction.run("REPLACE INTO recording_choices VALUES (?, ?)", params![channel, Name(keep)]),
        None => transaction.run("DELETE FROM recording_choices WHERE channel = ?", [channel]),
    }
    .map(drop)
}

/// The channel's own choice, or that of the nearest channel above it that has one.
pub fn of_channel(db: &Connection, channel: &ChannelId) -> Result<Option<Keep>> {
    let sql = "SELECT (SELECT mode FROM recording_choices WHERE channel = id), parent FROM channels WHERE id = ?";
    let mut next = Some(channel.clone());
    while let Some(channel) = next {
        match db.first(sql, [channel], |row| <(Option<Name<Keep>>, _)>::try_from(row))? {
            Some((Some(Name(keep)), _)) => return Ok(Some(keep)),
            found => next = found.and_then(|(_, parent)| parent),
        }
    }
    Ok(None)
}

/// The choice for an agent's channel. Where there is none, the agent follows its `parent`.
pub fn of_agent(db: &Connection, channel: &ChannelId, parent: Option<&ParticipantId>) -> Result<Option<Keep>> {
    let chosen = of_channel(db, channel)?;
    let (None, Some(parent)) = (chosen, parent) else { return Ok(chosen) };
    let sql = "SELECT channel, parent FROM participants WHERE id = ?";
    let above = db.first(sql, [parent], |row| <(ChannelId, Option<ParticipantId>)>::try_from(row))?;
    above.map_or(Ok(None), |(channel, parent)| of_agent(db, &channel, parent.as_ref()))
}
