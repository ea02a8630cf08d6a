//! Posting a message.

use kioku_journal::record_within;
use kioku_protocol::Result;
use kioku_world::delivery::Audience;
use kioku_world::{channel, participant};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::lisp::given;
use crate::{Call, Kind, Operation, Output};

/// Posts here or in `channel`. @handle wakes that agent.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ChannelSend {
    text: String,
    channel: Option<String>,
}

impl Operation for ChannelSend {
    const NAME: &str = "channel_send";
    const KIND: Kind = Kind::Effect;

    async fn run(self, call: &Call) -> Result<Output> {
        if let Some(receipt) = super::repeated(call, Self::NAME, &self.text)? {
            return Output::json(receipt);
        }
        let receipt = call.services.world.change(|change| {
            super::refuse_if_interrupted(call)?;
            let place = super::resolve(change, call, given(&self.channel))?;
            channel::set_archived(change, &place, false)?;
            let (message, _) = super::post(change, call, &place, &self.text, Audience::Channel)?;
            let woken = change.woken();
            let woke = woken.iter().map(|agent| Ok(participant::get(change, agent)?.handle));
            let details =
                json!({ "channel": place.name, "seq": message.seq, "woke": woke.collect::<Result<Vec<_>>>()? });
            let summary = format!("to #{}: {}", place.name, self.text);
            record_within(change, &call.actor, Self::NAME, &summary, super::intent(&self.text), details)
        })?;
        call.services.store.sync().await?;
        Output::json(receipt)
    }
}
