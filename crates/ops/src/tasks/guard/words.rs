//! The user's own words, from the timeline and not from the agent.

use std::collections::HashMap;

use kioku_protocol::channel::Due;
use kioku_protocol::event::EventKind;
use kioku_protocol::world::Sender;
use kioku_protocol::{Code, Error, MessageId, Result};
use kioku_world::{delivery, message, timeline};
use serde_json::{Value, json};

use crate::Call;
use crate::decisions::excerpt;

const MAX_EVENTS: u32 = 1000;
/// Besides the message that the work is for.
const MAX_ENTRIES: usize = 8;
const EARLIER_BYTES: usize = 1500;

/// Oldest first: the user's messages and answers, each after what the agent had last said or asked. From the message that
/// the work is for, the user's are whole, since a part could hide a constraint.
pub fn conversation(call: &Call) -> Result<Vec<Value>> {
    let (events, unread, cause) = call.services.store.read(|db| {
        let events = timeline::before(db, &call.seat.channel.id, i64::MAX, MAX_EVENTS)?;
        let cause = call.origin.cause.map(|cause| message::get(db, cause)).transpose()?;
        Ok((events, delivery::waiting(db, &call.seat.participant)?, cause))
    })?;
    let (mut entries, mut said, mut asked) = (Vec::new(), None, HashMap::new());
    for event in events {
        let is_own = event.source.agent == call.actor.handle();
        match event.kind {
            EventKind::Message { message } if message.sender == Sender::Human => {
                if unread.iter().any(|unread| unread.id == message.id) {
                    continue;
                }
                let is_earlier = call.origin.cause.is_some_and(|cause| message.id < cause);
                let text = if is_earlier { excerpt(call, &message.text, EARLIER_BYTES) } else { message.text };
                let before = said.take().map(|said: String| excerpt(call, &said, EARLIER_BYTES));
                entries.push((Some(message.id), json!({ "agent_had_said": before, "user": text })));
            }
            EventKind::Message { message } if message.from == call.actor.handle() => said = Some(message.text),
            EventKind::ToolStart { call, name, arguments, .. } if is_own && name == "ask" => {
                asked.insert(call, arguments);
            }
            EventKind::ToolEnd { call, result, .. } => {
                let Some(arguments) = asked.remove(&call) else { continue };
                if let Some(answer) = serde_json::from_str::<Value>(&result).unwrap_or_default().get("answer") {
                    entries.push((None, json!({ "agent_asked": arguments["question"], "user": answer })));
                }
            }
            _ => {}
        }
    }
    entries.drain(..entries.len().saturating_sub(MAX_ENTRIES));
    // It may be long ago, or in another channel.
    if let Some(cause) = cause.filter(|cause| entries.iter().all(|(id, _)| *id != Some(cause.id))) {
        let place = entries.iter().rposition(|(id, _)| id.is_some_and(|id| id < cause.id)).map_or(0, |last| last + 1);
        entries.insert(place, (None, json!({ "user": cause.text })));
    }
    if entries.is_empty() {
        return Err(Error::new(Code::NotFound, "no message of yours was found"));
    }
    Ok(entries.into_iter().map(|(_, entry)| entry).collect())
}

/// Of the messages that the agent's next step will bring. 0 if there is none.
pub fn newest_unread(call: &Call) -> Result<MessageId> {
    let waiting = call.services.store.read(|db| delivery::waiting(db, &call.seat.participant))?;
    Ok(waiting.iter().filter(|message| message.due == Due::NextStep).map(|message| message.id).max().unwrap_or(0))
}
