//! Splitting the end of a channel's history off into a channel of its own.

use kioku_protocol::event::EventKind;
use kioku_protocol::world::Message;
use kioku_protocol::{MessageId, ParticipantId, Result};
use kioku_store::{Json, Sql, params};

use crate::{Change, Channel, Participant, channel, name, participant, timeline};

/// The events of a channel that follow from a message of the human's or from a later one, and all those after the
/// event `taken_at`. What an agent still did for an earlier message while this one waited is no part of it.
pub struct Tail<'a> {
    pub from: &'a Message,
    pub taken_at: i64,
    /// Any event after this one is news, and stays.
    pub end: i64,
}

/// An archived child channel that a tail was moved to.
pub struct Branch {
    pub channel: Channel,
    messages: Vec<MessageId>,
}

impl Branch {
    pub fn split_off(change: &Change<'_>, trunk: &Channel, tail: &Tail<'_>) -> Result<Self> {
        let name = channel::free_name(change, &format!("{} rewound", trunk.name))?;
        let place = Channel::new(name, &trunk.directory, &trunk.workspace);
        let branch = Channel { parent: Some(trunk.id.clone()), route: trunk.route.clone(), ..place };
        let branch = channel::create(change, branch)?;
        channel::set_archived(change, &branch, true)?;

        let sql = "SELECT id FROM timeline WHERE channel = ? AND message = ? ORDER BY id DESC LIMIT 1";
        let first: i64 = change.value(sql, params![trunk.id, tail.from.id])?;
        let sql = "UPDATE timeline SET channel = ? WHERE channel = ? AND id BETWEEN ? AND ? AND (cause >= ? OR id > ?)";
        change.run(sql, params![branch.id, trunk.id, first, tail.end, tail.from.id, tail.taken_at])?;
        let sql = "SELECT message FROM timeline WHERE channel = ? AND message IS NOT NULL ORDER BY id";
        let messages = change.column(sql, [&branch.id])?;
        number(change, &branch, 0, &messages)?;
        let sql = "SELECT id FROM messages WHERE channel = ? AND seq > ? ORDER BY seq";
        number(change, trunk, tail.from.seq - 1, &change.column(sql, params![trunk.id, tail.from.seq])?)?;

        let record = |channel: &Channel, kind| timeline::record(change, &channel.source(name::HOST, None), kind);
        let text = format!("#{} was rewound, and this is what it left. Write here to go on with it.", trunk.name);
        record(&branch, EventKind::Notice { text })?;
        record(trunk, EventKind::Rewound { branch: branch.name.clone() })?;
        record(trunk, EventKind::Notice { text: format!("Rewound. What followed is kept in #{}.", branch.name) })?;
        Ok(Self { channel: branch, messages })
    }

    /// Makes an agent here with the settings of `original`, and hands it the moved messages that that had yet to take.
    pub fn add_twin(&self, change: &Change<'_>, original: &Participant) -> Result<ParticipantId> {
        let handle = participant::free_handle(change, &format!("{}-rewound", original.handle))?;
        let twin = Participant { settings: original.settings.clone(), ..Participant::agent(handle, &self.channel) };
        let twin = participant::create(change, twin)?.id;
        let sql = "UPDATE deliveries SET recipient = ?, wakes = 0
                   WHERE recipient = ? AND message IN (SELECT value FROM json_each(?))";
        change.run(sql, params![twin, original.id, Json(&self.messages)])?;
        Ok(twin)
    }
}

/// Makes `messages` those of `channel` that come after the one numbered `after`, all of them read.
fn number(change: &Change<'_>, channel: &Channel, after: i64, messages: &[MessageId]) -> Result<()> {
    for (seq, message) in (after + 1..).zip(messages) {
        change.run("UPDATE messages SET channel = ?, seq = ? WHERE id = ?", params![channel.id, seq, message])?;
    }
    let sql = "UPDATE channels SET last_seq = ?1, read_seq = ?1, unread = 0, mentions = 0 WHERE id = ?2";
    change.run(sql, params![after + messages.len() as i64, channel.id]).map(drop)
}
