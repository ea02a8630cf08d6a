//! The handles by which `result` pages what a compaction took out of an agent's context.

use kioku_protocol::{Code, Error, ParticipantId, Result};
use kioku_store::{Connection, Sql, params};

const PREFIX: &str = "ctx-";

/// Every entry that holds a message of the user's.
pub const USER: &str = "ctx-user";

pub fn handle(row: i64) -> String {
    format!("{PREFIX}{row}")
}

/// None if `handle` is not of this kind. Those of other agents read as missing.
pub(crate) fn text(db: &Connection, agent: &ParticipantId, handle: &str) -> Result<Option<String>> {
    let Some(row) = handle.strip_prefix(PREFIX) else { return Ok(None) };
    let select = |condition: &str, value: &str| {
        let sql = format!("SELECT item ->> 'text' FROM context WHERE agent = ? AND {condition} ORDER BY id");
        db.column::<String>(&sql, params![agent, value])
    };
    let mut texts = match handle {
        USER => select("item ->> 'type' = 'user' AND instr(item ->> 'text', ?)", "<message from=\"human\"")?,
        _ => select("id = ?", row)?,
    };
    if texts.is_empty() {
        // The agent may be the twin that a rewind made.
        texts = select("first_id = ?", row)?;
    }
    if texts.is_empty() {
        return Err(Error::new(Code::NotFound, format!("your context has no entry `{handle}`"))
            .hint("Copy the handle from the shortened result."));
    }
    Ok(Some(texts.join("\n")))
}
