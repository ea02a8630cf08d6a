//! How a guest, which takes no turns, gets its messages.

use std::time::Duration;

use kioku_protocol::{Code, Error, Result};
use kioku_world::delivery;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::look::entry;
use crate::{Call, Kind, Offered, Operation, Output};

const MAX_WAIT_S: u64 = 600;

/// Well under a result's limit, since a message that was cut from the result would not come again.
const BATCH_BYTES: usize = 2048;

/// Takes the messages sent to you: the user's, other agents', your children's reports and kioku's notices. With
/// `wait_s` it waits that long for the first.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Inbox {
    wait_s: Option<u64>,
}

impl Operation for Inbox {
    const NAME: &str = "inbox";
    const KIND: Kind = Kind::Read;
    const OFFERED: Offered = Offered::ToGuests;
    const PART_OF: &str = "channels";

    async fn run(self, call: &Call) -> Result<Output> {
        let (services, me) = (&call.services, &call.actor.participant);
        let deadline = tokio::time::Instant::now() + Duration::from_secs(self.wait_s.unwrap_or(0).min(MAX_WAIT_S));
        let mut events = services.world.watch();
        while !services.store.read(|db| delivery::any_for(db, me))? {
            tokio::select! {
                biased;
                () = call.actor.cancel.cancelled() => return Err(Error::new(Code::Cancelled, "the wait was cancelled")),
                () = tokio::time::sleep_until(deadline) => break,
                _ = events.recv() => {}
            }
        }
        services.world.change(|change| {
            let taken = delivery::take(change, me, false, BATCH_BYTES)?;
            if !taken.is_empty() {
                change.announce(&call.seat.channel);
            }
            let messages = Vec::from_iter(taken.into_iter().map(|taken| entry(call, taken.message, None, 0)));
            let (you, more) = (&call.seat.participant.handle, delivery::any_for(change, me)?);
            Output::json(json!({ "you": you, "messages": messages, "more": more }))
        })
    }
}
