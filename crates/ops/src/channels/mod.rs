//! Working with other agents: sending, delegating, and looking through channels.

mod child;
mod inbox;
mod kinds;
mod look;
mod send;

pub use child::{ChildSpec, check_token_budget, start_child};
pub(crate) use inbox::Inbox;
pub use kinds::agent_definitions;
use kioku_journal::{Receipt, query};
use kioku_protocol::world::Message;
use kioku_protocol::{Code, Error, MessageId, Result};
use kioku_store::Connection;
use kioku_workspace::Digest;
use kioku_world::delivery::Audience;
use kioku_world::message::{self, Draft};
use kioku_world::{Change, Channel, channel, name};
use serde_json::{Value, json};

use crate::Call;
use crate::table::{Declared, declare};

pub fn operations() -> Vec<Declared> {
    vec![declare::<child::Delegate>(), declare::<send::ChannelSend>(), declare::<look::Channels>()]
}

/// The channel that `reference` means now. The current one is where the call began.
fn resolve(db: &Connection, call: &Call, reference: Option<&str>) -> Result<Channel> {
    match reference.map(str::trim).filter(|it| !channel::bare(it).eq_ignore_ascii_case(name::CURRENT)) {
        Some(reference) => channel::resolve(db, reference),
        None => channel::get(db, &call.seat.channel.id),
    }
}

/// Posts as the caller. Returns the message and its cause.
fn post(
    change: &Change<'_>,
    call: &Call,
    channel: &Channel,
    text: &str,
    audience: Audience<'_>,
) -> Result<(Message, Option<MessageId>)> {
    let (text, authority) = (call.actor.redactor.without_keys(text), call.authority());
    let draft = Draft::new(channel, &call.seat.participant, &text).caused_by(call.origin.cause);
    let authority = (!call.actor.is_human).then_some(&authority);
    let message = message::post(change, Draft { authority, ..draft }, audience)?;
    if call.origin.cause.is_none() && !change.woken().is_empty() {
        call.services.origins.insert(message.id, call.origin.env.clone(), call.origin.attended);
    }
    let cause = call.origin.cause.or(Some(message.id));
    Ok((message, cause))
}

/// Checked inside the transaction: an interrupt first cancels and then quietens, so it misses no wake.
fn refuse_if_interrupted(call: &Call) -> Result<()> {
    match call.actor.cancel.is_cancelled() {
        true => Err(Error::new(Code::Cancelled, "interrupted before anything was sent")),
        false => Ok(()),
    }
}

/// The text itself is stored once, as the message.
fn intent(text: &str) -> Value {
    json!({ "digest": Digest::of(text.as_bytes()) })
}

/// The receipt of an earlier call with the same ID and text, which this one repeats.
fn repeated(call: &Call, kind: &str, text: &str) -> Result<Option<Receipt>> {
    let Some(key) = &call.actor.repeat_key else { return Ok(None) };
    call.services.store.read(|db| {
        for earlier in query::select(db, "repeat_key = ? AND kind = ?", [key.as_str(), kind])? {
            if query::intent(db, &earlier.op)?.get("digest") == intent(text).get("digest") {
                return query::receipt(db, &earlier.op).map(Some);
            }
        }
        Ok(None)
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn the_channel_tools_keep_to_their_share_of_the_prompt() {
        let tools = super::operations().into_iter();
        let specs =
            tools.map(|tool| json!({ "name": tool.name, "description": tool.doc(), "parameters": tool.schema() }));
        let bytes: usize = specs.map(|spec| spec.to_string().len()).sum();
        assert!(bytes <= 950, "{bytes} bytes");
    }
}
