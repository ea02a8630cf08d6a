//! The stored events of each channel, from which a client draws its transcript and resumes.

use kioku_protocol::event::{Event, EventKind, Source};
use kioku_protocol::world::Message;
use kioku_protocol::{ChannelId, MessageId, Result};
use kioku_store::{Connection, Json, Mapped, Row, Sql, params};

use crate::{Change, message};

const SELECT: &str = "SELECT t.id, t.channel, c.name, t.agent, t.cause, t.message, t.body, t.at
                      FROM timeline t JOIN channels c ON c.id = t.channel";

pub fn record(change: &Change<'_>, source: &Source, kind: EventKind) -> Result<()> {
    insert(change, Event::new(source.clone(), kind), None)
}

pub(crate) fn record_message(change: &Change<'_>, source: &Source, message: &Message) -> Result<()> {
    let event = Event::new(source.clone(), EventKind::Message { message: message.clone() });
    insert(change, Event { at: message.at, ..event }, Some(message.id))
}

fn insert(change: &Change<'_>, mut event: Event, message: Option<MessageId>) -> Result<()> {
    let Source { channel_id, agent, cause, .. } = &event.source;
    change.run(
        "INSERT INTO timeline (channel, agent, cause, message, body, at) VALUES (?, ?, ?, ?, ?, ?)",
        params![channel_id, agent, cause, message, message.is_none().then_some(Json(&event.kind)), event.at],
    )?;
    event.event = Some(change.last_insert_rowid());
    change.events.borrow_mut().push(event);
    Ok(())
}

/// The number of the newest stored event.
pub fn end(db: &Connection) -> Result<i64> {
    db.value("SELECT coalesce(max(id), 0) FROM timeline", [])
}

/// The first `limit` events of all channels after `event`.
pub fn after(db: &Connection, event: i64, limit: u32) -> Result<Vec<Event>> {
    let rows = db.all(&format!("{SELECT} WHERE t.id > ? ORDER BY t.id LIMIT ?"), params![event, limit], from_row)?;
    with_messages(db, rows)
}

/// The last `limit` events of a channel before `event`, oldest first.
pub fn before(db: &Connection, channel: &ChannelId, event: i64, limit: u32) -> Result<Vec<Event>> {
    let sql = format!("{SELECT} WHERE t.channel = ? AND t.id < ? ORDER BY t.id DESC LIMIT ?");
    let mut rows = db.all(&sql, params![channel, event, limit], from_row)?;
    rows.reverse();
    with_messages(db, rows)
}

fn from_row(row: &Row<'_>) -> Mapped<(Event, Option<MessageId>)> {
    let source = Source { channel_id: row.get(1)?, channel: row.get(2)?, agent: row.get(3)?, cause: row.get(4)? };
    let kind = row.get::<_, Option<Json<_>>>(6)?.map_or(EventKind::Unknown, |body| body.0);
    Ok((Event { kind, source, event: row.get(0)?, at: row.get(7)? }, row.get(5)?))
}

fn with_messages(db: &Connection, rows: Vec<(Event, Option<MessageId>)>) -> Result<Vec<Event>> {
    let fill = |(event, id)| match id {
        Some(id) => Ok(Event { kind: EventKind::Message { message: message::get(db, id)? }, ..event }),
        None => Ok(event),
    };
    rows.into_iter().map(fill).collect()
}
