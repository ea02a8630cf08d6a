//! Storing and reading messages. Who gets each one is in [`crate::delivery`].

use std::path::PathBuf;

use kioku_protocol::turn::TurnOptions;
use kioku_protocol::world::{Attachment, MAX_MESSAGE_BYTES, Message, Sender};
use kioku_protocol::{ChannelId, Code, Error, MessageId, Result, now};
use kioku_store::{Connection, Json, Mapped, Row, Sql, params};

use crate::authority::Authority;
use crate::delivery::{self, Audience};
use crate::{Change, Channel, Participant, channel, name, timeline};

/// A message about to be posted.
#[derive(Clone, Copy)]
pub struct Draft<'a> {
    pub channel: &'a Channel,
    /// None for kioku's own notices.
    pub sender: Option<&'a Participant>,
    pub text: &'a str,
    /// See [`Message::own_lines`].
    pub own_lines: Option<u32>,
    /// The human's message that this follows from. None for a message of the human's.
    pub cause: Option<MessageId>,
    pub attachments: &'a [Attachment],
    pub options: Option<&'a TurnOptions>,
    /// A draft with the key of an earlier one is that message, and is not stored again.
    pub client_key: Option<&'a str>,
    /// An agent's, as it sends this. It is the ceiling of those that the message draws into its work.
    pub authority: Option<&'a Authority>,
}

impl<'a> Draft<'a> {
    pub fn new(channel: &'a Channel, sender: &'a Participant, text: &'a str) -> Self {
        Self { sender: Some(sender), ..Self::notice(channel, text) }
    }

    pub fn notice(channel: &'a Channel, text: &'a str) -> Self {
        Self {
            channel,
            sender: None,
            text,
            own_lines: None,
            cause: None,
            attachments: &[],
            options: None,
            client_key: None,
            authority: None,
        }
    }

    pub fn caused_by(self, cause: Option<MessageId>) -> Self {
        Self { cause, ..self }
    }
}

/// Stores a message together with its deliveries.
pub fn post(change: &Change<'_>, draft: Draft<'_>, audience: Audience<'_>) -> Result<Message> {
    if let Some(key) = draft.client_key
        && let Some(earlier) = change.first(&select("m.client_key = ?"), [key], from_row)?
    {
        return resent(earlier, &draft);
    }
    if draft.sender.is_some_and(Participant::is_human) {
        crate::plan::end_if_told(change, draft.channel, draft.text, &audience)?;
    }
    check(&draft)?;
    if draft.sender.is_some_and(Participant::is_human) {
        channel::set_archived(change, draft.channel, false)?;
    }
    let message = insert(change, &draft, None)?;
    delivery::distribute(change, &draft, &message, audience)?;
    Ok(message)
}

/// Gives a notice to the agents of a channel without waking them. It is in the history but not in the timeline, and is
/// never unread, since it tells of what the human has just seen.
pub fn tell_residents(change: &Change<'_>, channel: &Channel, text: &str) -> Result<()> {
    let mut agents = crate::participant::residents(change, &channel.id)?;
    agents.retain(|resident| !resident.is_human());
    if agents.is_empty() {
        return Ok(());
    }
    let draft = Draft::notice(channel, text);
    let message = store(change, &draft, None, false)?;
    agents.iter().try_for_each(|agent| {
        delivery::distribute(change, &draft, &message, Audience::Only { recipient: &agent.id, wakes: false })
    })
}

/// Another message under a used key would otherwise be lost without a word.
fn resent(earlier: Message, draft: &Draft<'_>) -> Result<Message> {
    if earlier.channel == draft.channel.name && earlier.text == draft.text {
        return Ok(earlier);
    }
    let message = format!("that key belongs to another message, number {} of #{}", earlier.seq, earlier.channel);
    Err(Error::new(Code::Conflict, message).hint("Give each message a key of its own."))
}

fn check(draft: &Draft<'_>) -> Result<()> {
    if draft.text.trim().is_empty() && draft.attachments.is_empty() {
        return Err(Error::new(Code::Usage, "the message is empty").hint("Give some text to send."));
    }
    if draft.text.len() > MAX_MESSAGE_BYTES {
        let message = format!("the message is longer than {} MiB", MAX_MESSAGE_BYTES >> 20);
        return Err(Error::new(Code::LimitExceeded, message).hint("Save the text in a file and name the file."));
    }
    Ok(())
}

/// Gives the message its number and its place in the timeline, and delivers it to nobody.
pub(crate) fn insert(change: &Change<'_>, draft: &Draft<'_>, relay_of: Option<MessageId>) -> Result<Message> {
    let message = store(change, draft, relay_of, !draft.sender.is_some_and(Participant::is_human))?;
    timeline::record_message(change, &draft.channel.source(&message.from, cause_of(draft, &message)), &message)?;
    Ok(message)
}

fn store(change: &Change<'_>, draft: &Draft<'_>, relay_of: Option<MessageId>, unread: bool) -> Result<Message> {
    let at = now();
    let seq: i64 = change.value(
        "UPDATE channels SET last_seq = last_seq + 1, unread = unread + ?, active_at = ? WHERE id = ? RETURNING last_seq",
        params![unread, at, draft.channel.id],
    )?;
    change.run(
        "INSERT INTO messages (channel, seq, sender, text, relay_of, attachments, options, client_key, cause, at,
                               own_lines)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        params![
            draft.channel.id,
            seq,
            draft.sender.map(|sender| &sender.id),
            if relay_of.is_some() { "" } else { draft.text },
            relay_of,
            Some(draft.attachments).filter(|attachments| !attachments.is_empty()).map(Json),
            draft.options.filter(|options| **options != TurnOptions::default()).map(Json),
            draft.client_key,
            draft.cause,
            at,
            draft.own_lines
        ],
    )?;
    get(change, change.last_insert_rowid())
}

/// A message of the human's is its own cause, and so is one that the human sends from an agent's worker.
pub(crate) fn cause_of(draft: &Draft<'_>, message: &Message) -> Option<MessageId> {
    if message.sender == Sender::Human || (draft.cause.is_none() && draft.authority.is_some()) {
        Some(message.id)
    } else {
        draft.cause
    }
}

fn select(condition: &str) -> String {
    format!(
        "SELECT m.id, m.seq, p.handle, p.kind, coalesce(original.text, m.text), c.name, m.at,
                (SELECT json_group_array(value ->> 'path') FROM json_each(m.attachments)), m.relay_of, m.own_lines
         FROM messages m JOIN channels c ON c.id = m.channel
         LEFT JOIN participants p ON p.id = m.sender LEFT JOIN messages original ON original.id = m.relay_of
         WHERE {condition}"
    )
}

fn from_row(row: &Row<'_>) -> Mapped<Message> {
    let sender = match row.get::<_, Option<String>>(3)?.as_deref() {
        None => Sender::Host,
        Some("human") => Sender::Human,
        Some(_) => Sender::Agent,
    };
    Ok(Message {
        id: row.get(0)?,
        seq: row.get(1)?,
        from: row.get::<_, Option<String>>(2)?.unwrap_or_else(|| name::HOST.into()),
        sender,
        text: row.get(4)?,
        channel: row.get(5)?,
        at: row.get(6)?,
        attachments: row.get::<_, Json<Vec<PathBuf>>>(7)?.0,
        relay_of: row.get(8)?,
        own_lines: row.get(9)?,
    })
}

pub fn get(db: &Connection, id: MessageId) -> Result<Message> {
    db.first(&select("m.id = ?"), [id], from_row)?.ok_or_else(|| missing(id))
}

/// The first `limit` messages of a channel after the one numbered `after`, or else the last `limit`. It stops early,
/// but not before one, when their text passes `max_bytes`.
pub fn history(
    db: &Connection,
    channel: &ChannelId,
    after: Option<i64>,
    limit: u32,
    max_bytes: usize,
) -> Result<Vec<Message>> {
    let from_end = || db.value("SELECT last_seq - ? FROM channels WHERE id = ?", params![limit, channel]);
    let mut statement = db.prepare_cached(&select("m.channel = ? AND m.seq > ? ORDER BY m.seq LIMIT ?"))?;
    let (mut messages, mut bytes) = (Vec::new(), 0);
    for message in statement.query_map(params![channel, after.map_or_else(from_end, Ok)?, limit], from_row)? {
        let message = message?;
        bytes += message.text.len();
        messages.push(message);
        if bytes > max_bytes {
            break;
        }
    }
    Ok(messages)
}

pub fn channel_of(db: &Connection, id: MessageId) -> Result<ChannelId> {
    db.first("SELECT channel FROM messages WHERE id = ?", [id], |row| row.get(0))?.ok_or_else(|| missing(id))
}

fn missing(id: MessageId) -> Error {
    Error::new(Code::NotFound, format!("there is no message {id}"))
}

pub fn newest(db: &Connection) -> Result<MessageId> {
    db.value("SELECT coalesce(max(id), 0) FROM messages", [])
}

pub fn attachments(db: &Connection, id: MessageId) -> Result<Vec<Attachment>> {
    let stored: Option<Json<_>> = db.value("SELECT attachments FROM messages WHERE id = ?", [id])?;
    Ok(stored.map(|json| json.0).unwrap_or_default())
}

/// The files that the human has attached in a channel.
pub fn attached_files(db: &Connection, channel: &ChannelId) -> Result<Vec<PathBuf>> {
    let sql = "SELECT DISTINCT value ->> 'path' FROM messages, json_each(attachments)
               WHERE channel = ? AND attachments IS NOT NULL";
    db.all(sql, [channel], |row| row.get::<_, String>(0).map(PathBuf::from))
}

/// The settings that came with a message of the human's, and the channel whose agents they are for.
pub fn options(db: &Connection, id: MessageId) -> Result<Option<(ChannelId, TurnOptions)>> {
    let sql = "SELECT channel, options FROM messages WHERE id = ? AND options IS NOT NULL";
    db.first(sql, [id], |row| Ok((row.get(0)?, row.get::<_, Json<_>>(1)?.0)))
}
