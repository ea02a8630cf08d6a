//! Who hears a message, and whom it wakes.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use kioku_protocol::channel::{Due, WaitingMessage};
use kioku_protocol::text::one_line;
use kioku_protocol::world::{Message, Sender};
use kioku_protocol::{ChannelId, MessageId, ParticipantId, Result, mention};
use kioku_store::{Connection, Sql, params};

use crate::message::{self, Draft};
use crate::{Change, Participant, authority, channel, delegation, participant};

/// How often agents may wake agents because of one message of the human's.
pub const MAX_WAKES: i64 = 16;

/// About what the envelope adds to a message, so that a flood of short ones makes several batches too.
const ENVELOPE_BYTES: usize = 64;

const MAX_WAITING_LISTED: u32 = 100;
const SUMMARY_CHARS: usize = 200;

#[derive(Clone, Copy)]
pub enum Audience<'a> {
    /// The residents, the subscribers and whoever is mentioned.
    Channel,
    /// The same, but a working agent takes it only once its turn is over.
    AfterTurn,
    /// The same, for an agent's words between tool calls, which wake only those mentioned.
    Aside,
    /// The same, for an agent's reply, which also reaches those who asked for it.
    Reply(&'a [Asker]),
    /// One agent alone.
    Only { recipient: &'a ParticipantId, wakes: bool },
}

/// Someone who waits for an agent's reply, and the channel where they wait.
#[derive(Debug, Clone, PartialEq)]
pub struct Asker {
    pub participant: ParticipantId,
    pub channel: ChannelId,
    /// A parent is woken by its child's report even when agents have used up their wakes.
    pub is_parent: bool,
}

/// A message that its recipient has not taken yet.
#[derive(Debug)]
pub struct Delivery {
    pub message: Message,
    pub channel: ChannelId,
    pub cause: Option<MessageId>,
    pub wakes: bool,
    /// The sender, if the message mentions the recipient.
    pub asker: Option<Asker>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Wake {
    #[default]
    No,
    /// One of the [`MAX_WAKES`].
    Counted,
    Free,
}

struct Recipient {
    participant: Participant,
    message: MessageId,
    wake: Wake,
    mentioned: bool,
}

/// Each participant once, with the strongest reason that it has.
#[derive(Default)]
struct Recipients(BTreeMap<ParticipantId, Recipient>);

impl Recipients {
    fn add(&mut self, participant: Participant, message: MessageId, wake: Wake) -> &mut Recipient {
        let entry = self.0.entry(participant.id.clone());
        let recipient = entry.or_insert(Recipient { participant, message, wake, mentioned: false });
        recipient.wake = recipient.wake.max(wake);
        recipient
    }
}

pub(crate) fn distribute(
    change: &Change<'_>,
    draft: &Draft<'_>,
    message: &Message,
    audience: Audience<'_>,
) -> Result<()> {
    let mut recipients = Recipients::default();
    if let Audience::Only { recipient, wakes } = audience {
        recipients.add(participant::get(change, recipient)?, message.id, if wakes { Wake::Free } else { Wake::No });
    } else {
        add_listeners(change, draft, message, audience, &mut recipients)?;
    }
    if let Audience::Reply(askers) = audience {
        add_askers(change, draft, message, askers, &mut recipients)?;
    }
    let cause = message::cause_of(draft, message);
    for recipient in recipients.0.into_values() {
        if draft.sender.is_some_and(|sender| sender.id == recipient.participant.id) {
            continue;
        }
        if recipient.participant.is_human() {
            note_for_human(change, &recipient)?;
            continue;
        }
        let wakes = match recipient.wake {
            _ if recipient.participant.is_guest() => false,
            Wake::No => false,
            Wake::Counted => spend_wake(change, draft, cause)?,
            Wake::Free => true,
        };
        let Recipient { participant: Participant { id, .. }, message, mentioned, .. } = recipient;
        change.run(
            "INSERT INTO deliveries (recipient, message, cause, wakes, mentioned, after_turn) VALUES (?, ?, ?, ?, ?, ?)",
            params![id, message, cause, wakes, mentioned, matches!(audience, Audience::AfterTurn)],
        )?;
        if wakes {
            cause.map(|cause| authority::enlist(change, &id, cause, draft.authority)).transpose()?;
            change.wakes.borrow_mut().push(id);
        }
    }
    Ok(())
}

fn add_listeners(
    db: &Connection,
    draft: &Draft<'_>,
    message: &Message,
    audience: Audience<'_>,
    recipients: &mut Recipients,
) -> Result<()> {
    let mentioned = mentioned(db, draft, audience)?;
    let (residents, subscribers, mentions) = match (message.sender, audience) {
        (Sender::Human, _) if mentioned.is_empty() => (Wake::Free, Wake::Free, Wake::Free),
        (Sender::Human, _) => (Wake::No, Wake::No, Wake::Free),
        (_, Audience::Aside) => (Wake::No, Wake::No, Wake::Counted),
        _ => (Wake::No, Wake::Counted, Wake::Counted),
    };
    for resident in participant::residents(db, &draft.channel.id)? {
        recipients.add(resident, message.id, residents);
    }
    for subscriber in participant::subscribers(db, &draft.channel.id)? {
        recipients.add(subscriber, message.id, subscribers);
    }
    for participant in mentioned {
        recipients.add(participant, message.id, mentions).mentioned = true;
    }
    Ok(())
}

fn mentioned(db: &Connection, draft: &Draft<'_>, audience: Audience<'_>) -> Result<Vec<Participant>> {
    // "@kid has finished" is about the child. To wake it would bring another report, and so on without end.
    let speaker = draft.sender.filter(|_| matches!(audience, Audience::Aside | Audience::Reply(_)));
    let handles: BTreeSet<_> = mention::find(draft.text).into_iter().map(|at| &draft.text[at]).collect();
    let mut found = Vec::new();
    for handle in handles {
        let Some(named) = participant::with_handle(db, handle)? else { continue };
        let is_own_child = speaker.map_or(Ok(false), |speaker| delegation::works_for(db, &named.id, &speaker.id))?;
        if !is_own_child && draft.sender.is_none_or(|sender| sender.id != named.id) {
            found.push(named);
        }
    }
    Ok(found)
}

/// Shows the reply once in each other channel where someone asked for it.
fn add_askers(
    change: &Change<'_>,
    draft: &Draft<'_>,
    message: &Message,
    askers: &[Asker],
    recipients: &mut Recipients,
) -> Result<()> {
    let mut shown = BTreeMap::from([(draft.channel.id.clone(), message.id)]);
    for asker in askers {
        // Either may have been deleted since the question.
        let (Ok(who), Ok(place)) = (participant::get(change, &asker.participant), channel::get(change, &asker.channel))
        else {
            continue;
        };
        if !shown.contains_key(&place.id) {
            let relay = message::insert(change, &Draft { channel: &place, ..*draft }, Some(message.id))?;
            shown.insert(place.id.clone(), relay.id);
            for resident in participant::residents(change, &place.id)? {
                recipients.add(resident, relay.id, Wake::No);
            }
            for subscriber in participant::subscribers(change, &place.id)? {
                recipients.add(subscriber, relay.id, Wake::Counted);
            }
        }
        let wake = match asker.is_parent {
            true => Wake::Free,
            false if who.channel == draft.channel.id && place.id == draft.channel.id => Wake::No,
            false => Wake::Counted,
        };
        recipients.add(who, shown[&place.id], wake);
    }
    Ok(())
}

/// The human's deliveries are the counts of what lies after the read position.
fn note_for_human(change: &Change<'_>, human: &Recipient) -> Result<()> {
    if human.mentioned {
        let sql = "UPDATE messages SET mentions_human = 1 WHERE id = ? RETURNING channel";
        let channel: ChannelId = change.value(sql, [human.message])?;
        change.run("UPDATE channels SET mentions = mentions + 1 WHERE id = ?", [channel])?;
    }
    Ok(())
}

fn spend_wake(change: &Change<'_>, draft: &Draft<'_>, cause: Option<MessageId>) -> Result<bool> {
    let sql = "UPDATE messages SET wakes = wakes + 1 WHERE id = ? RETURNING wakes";
    let Some(spent) = change.first(sql, [cause], |row| row.get::<_, i64>(0))? else { return Ok(true) };
    if spent == MAX_WAKES + 1 {
        let text = format!(
            "Paused: agents have woken each other {MAX_WAKES} times since your message. \
             They keep what they were sent, and go on when you write again."
        );
        message::insert(change, &Draft::notice(draft.channel, &text).caused_by(cause), None)?;
    }
    Ok(spent <= MAX_WAKES)
}

/// Removes and returns an agent's oldest deliveries: at least one, and more while their text is within `max_bytes`.
/// In the middle of a turn, it leaves those that were queued for after the turn.
pub fn take(change: &Change<'_>, agent: &ParticipantId, mid_turn: bool, max_bytes: usize) -> Result<Vec<Delivery>> {
    let sql = "SELECT d.message, m.channel, d.cause, d.wakes, iif(d.mentioned, m.sender, NULL)
               FROM deliveries d JOIN messages m ON m.id = d.message
               WHERE recipient = ? AND d.message > ? AND NOT (after_turn AND ?) ORDER BY d.message LIMIT 1";
    let (mut taken, mut bytes) = (Vec::<Delivery>::new(), 0);
    loop {
        let last = taken.last().map_or(0, |delivery| delivery.message.id);
        let next = change.first(sql, params![agent, last, mid_turn], |row| {
            Ok((row.get(0)?, row.get::<_, ChannelId>(1)?, row.get(2)?, row.get(3)?, row.get::<_, Option<_>>(4)?))
        })?;
        let Some((id, channel, cause, wakes, asker)) = next else { break };
        let message = message::get(change, id)?;
        bytes += message.text.len() + ENVELOPE_BYTES;
        if bytes > max_bytes && !taken.is_empty() {
            break;
        }
        change.run("DELETE FROM deliveries WHERE recipient = ? AND message = ?", params![agent, id])?;
        let asker = asker.map(|participant| Asker { participant, channel: channel.clone(), is_parent: false });
        taken.push(Delivery { message, channel, cause, wakes, asker });
    }
    Ok(taken)
}

pub fn any_for(db: &Connection, agent: &ParticipantId) -> Result<bool> {
    db.value("SELECT EXISTS (SELECT 1 FROM deliveries WHERE recipient = ?)", [agent])
}

/// Whether the agent has a reason to run, and if so the cause of the oldest.
pub fn next_wake(db: &Connection, agent: &ParticipantId, mid_turn: bool) -> Result<Option<Option<MessageId>>> {
    let sql = "SELECT cause FROM deliveries INDEXED BY waking
               WHERE wakes AND recipient = ? AND NOT (after_turn AND ?) ORDER BY message LIMIT 1";
    db.first(sql, params![agent, mid_turn], |row| row.get(0))
}

/// The agents that have a reason to run: any, or one that follows from `cause`.
pub fn wakeful(db: &Connection, cause: Option<MessageId>) -> Result<Vec<ParticipantId>> {
    if let Some(cause) = cause {
        return db.column("SELECT DISTINCT recipient FROM deliveries WHERE wakes AND cause = ?", [cause]);
    }
    // Steps from one recipient to the next, so that nobody's backlog is read.
    let sql = "WITH RECURSIVE found (id) AS (
                   SELECT '' UNION ALL
                   SELECT (SELECT min(recipient) FROM deliveries INDEXED BY waking WHERE wakes AND recipient > found.id)
                   FROM found WHERE id IS NOT NULL)
               SELECT id FROM found WHERE id <> ''";
    db.column(sql, [])
}

/// The causes for which some agent has yet to run.
pub fn waking_causes(db: &Connection) -> Result<HashSet<MessageId>> {
    let sql = "SELECT DISTINCT cause FROM deliveries WHERE wakes AND cause IS NOT NULL";
    Ok(db.column(sql, [])?.into_iter().collect())
}

/// Keeps an agent's deliveries, or those of one cause, for its next step, but as no reason to run.
pub fn quieten(change: &Change<'_>, agent: &ParticipantId, cause: Option<MessageId>) -> Result<()> {
    let sql = "UPDATE deliveries SET wakes = 0 WHERE wakes AND recipient = ?1 AND (?2 IS NULL OR cause = ?2)";
    if change.run(sql, params![agent, cause])? > 0 {
        change.announce(&channel::get(change, &participant::get(change, agent)?.channel)?);
    }
    Ok(())
}

/// Gives an agent a message once more, as no reason to run.
pub fn repeat(change: &Change<'_>, agent: &ParticipantId, message: MessageId) -> Result<()> {
    let sql = "INSERT OR IGNORE INTO deliveries (recipient, message, wakes, mentioned) VALUES (?, ?, 0, 0)";
    change.run(sql, params![agent, message]).map(drop)
}

/// The human's messages in an agent's own channel that are meant for it, and that it has yet to take.
pub fn waiting(db: &Connection, agent: &Participant) -> Result<Vec<WaitingMessage>> {
    let sql = "SELECT m.id, m.text, d.wakes, d.after_turn, d.mentioned
               FROM deliveries d CROSS JOIN messages m ON m.id = d.message JOIN participants p ON p.id = m.sender
               WHERE d.recipient = ? AND m.channel = ? AND p.kind = 'human' ORDER BY d.message DESC LIMIT ?";
    let rows: Vec<(MessageId, String, bool, bool, bool)> =
        db.all(sql, params![agent.id, agent.channel, MAX_WAITING_LISTED], |row| row.try_into())?;
    let listed = rows.into_iter().filter_map(|(id, text, wakes, after_turn, mentioned)| {
        let due = match (wakes, after_turn) {
            (true, false) => Due::NextStep,
            (true, true) => Due::AfterTurn,
            // It only overheard this one.
            (false, _) if !mentioned && !mention::find(&text).is_empty() => return None,
            (false, _) => Due::NextMessage,
        };
        Some(WaitingMessage { id, summary: one_line(&text, SUMMARY_CHARS), due })
    });
    Ok(listed.collect())
}
