//! Taking the contexts of a channel's agents back to just before a message of the human's. Each whole context lives on
//! in a twin of its agent, in the branch that is split off the channel.

use kioku_journal::{query, seen};
use kioku_llm::Item;
use kioku_protocol::world::Message;
use kioku_protocol::{ChannelId, Code, Error, MessageId, OpId, ParticipantId, Result};
use kioku_store::{Connection, Json, Sql, params};
use kioku_world::branch::{Branch, Tail};
use kioku_world::{Change, Channel, Participant, channel, delivery, message, participant, timeline};

use crate::context::{Intake, Slot};
use crate::envelope;

const FILES_KEPT: &str = "The user rewound this conversation to here, but not the files, which may hold later changes. \
                          Read them again before you rely on them.";
const FILES_UNDONE: &str = "The user undid the changes to files of the last part of this conversation. \
                            Read them again before you rely on them.";

pub struct Rewinding {
    pub channel: Channel,
    pub message: Message,
    /// The newest event when this was worked out.
    end: i64,
    cuts: Vec<Cut>,
}

struct Cut {
    agent: Participant,
    /// The first row of its context to go. None if it has not taken the message.
    from: Option<(Slot, Intake)>,
}

/// The human's messages up to `last` that an agent of the channel has taken or is to take, newest first.
pub fn rewind_points(db: &Connection, channel: &ChannelId, last: MessageId, limit: u32) -> Result<Vec<Message>> {
    let sql = "SELECT m.id FROM messages m JOIN participants sender ON sender.id = m.sender
               WHERE m.channel = ?1 AND sender.kind = 'human' AND m.id <= ?2 AND m.id IN (
                   SELECT taken.value FROM participants p JOIN context c ON c.agent = p.id,
                       json_each(c.intake, '$.messages') taken WHERE p.channel = ?1
                   UNION ALL
                   SELECT message FROM participants p JOIN deliveries ON recipient = p.id WHERE p.channel = ?1)
               ORDER BY m.seq DESC LIMIT ?3";
    db.column(sql, params![channel, last, limit])?.into_iter().map(|id| message::get(db, id)).collect()
}

impl Rewinding {
    /// It holds only while the channel's agents take no step.
    pub fn to_before(db: &Connection, id: MessageId) -> Result<Self> {
        let channel = channel::get(db, &message::channel_of(db, id)?)?;
        let Some(message) = rewind_points(db, &channel.id, id, 1)?.pop().filter(|message| message.id == id) else {
            return Err(Error::new(Code::Usage, format!("#{} cannot be rewound to that message", channel.name)).hint(
                format!(
                    "It must be one of yours, not imported, that an agent there was sent. `kioku rewind {}` lists them.",
                    channel.name
                ),
            ));
        };
        // A later message may have overtaken one that was queued for after the turn.
        let sql = "SELECT c.id, c.intake FROM context c, json_each(c.intake, '$.messages') taken
                   JOIN messages m ON m.id = taken.value JOIN participants sender ON sender.id = m.sender
                   WHERE c.agent = ? AND m.channel = ? AND m.id >= ? AND sender.kind = 'human' ORDER BY c.id LIMIT 1";
        let cut = |agent: Participant| {
            let from =
                db.first(sql, params![agent.id, channel.id, id], |row| Ok((row.get(0)?, row.get::<_, Json<_>>(1)?.0)))?;
            Ok(Cut { agent, from })
        };
        let agents = participant::residents(db, &channel.id)?.into_iter().filter(|resident| resident.is_agent());
        let cuts = agents.map(cut).collect::<Result<_>>()?;
        Ok(Self { channel, message, end: timeline::end(db)?, cuts })
    }

    /// What the agents have done to this workspace's files since, and is not undone.
    pub fn operations(&self, db: &Connection) -> Result<Vec<OpId>> {
        let mut operations = Vec::new();
        for Cut { agent, from } in &self.cuts {
            if let Some((_, intake)) = from {
                operations.extend(query::changing_after(db, &self.channel.workspace, &agent.id, intake.operation)?);
            }
        }
        Ok(operations)
    }

    /// Returns the branch. `undid` says whether the files have just been taken back.
    pub fn apply(&self, change: &Change<'_>, undid: bool) -> Result<Channel> {
        let taken_at = self.cuts.iter().filter_map(|cut| Some(cut.from.as_ref()?.1.event)).min();
        let tail = Tail { from: &self.message, taken_at: taken_at.unwrap_or(self.end), end: self.end };
        let branch = Branch::split_off(change, &self.channel, &tail)?;
        let keeps_changes = !undid && !self.operations(change)?.is_empty();
        for Cut { agent, from } in &self.cuts {
            let twin = branch.add_twin(change, agent)?;
            let sql = "INSERT INTO context (agent, item, message, intake, told, pending, compaction, first_id)
                       SELECT ?, item, message, intake, told, pending, compaction, coalesce(first_id, id)
                       FROM context WHERE agent = ? ORDER BY id";
            change.run(sql, [&twin, &agent.id])?;
            seen::copy(change, &agent.id, &twin)?;
            if let Some((slot, _)) = from {
                self.shorten(change, &agent.id, *slot)?;
            }
            if undid {
                tell(change, &twin, FILES_UNDONE)?;
            } else if keeps_changes {
                seen::doubt(change, &agent.id)?;
                tell(change, &agent.id, FILES_KEPT)?;
            }
        }
        Ok(branch.channel)
    }

    /// Messages that the dropped rows held, but that the rewind does not take back, are delivered again.
    fn shorten(&self, change: &Change<'_>, agent: &ParticipantId, from: Slot) -> Result<()> {
        let sql = "SELECT m.id FROM context c, json_each(c.intake, '$.messages') taken
                   JOIN messages m ON m.id = taken.value
                   WHERE c.agent = ? AND c.id >= ? AND (m.id < ? OR m.channel = ?)";
        for message in change.column(sql, params![agent, from, self.message.id, self.channel.id])? {
            delivery::repeat(change, agent, message)?;
        }
        change.run("DELETE FROM context WHERE agent = ? AND id >= ?", params![agent, from]).map(drop)
    }
}

fn tell(change: &Change<'_>, agent: &ParticipantId, text: &str) -> Result<()> {
    let item = Item::user(envelope::notice(text));
    change.run("INSERT INTO context (agent, item) VALUES (?, ?)", params![agent, Json(item)]).map(drop)
}
