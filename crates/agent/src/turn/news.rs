//! What joins the context between two steps.

use kioku_llm::{Image, Item};
use kioku_ops::Call;
use kioku_protocol::world::{Message, Sender};
use kioku_protocol::{MessageId, Result};
use kioku_world::delivery::{self, Delivery};
use kioku_world::{Change, message};

use super::Turn;
use crate::{child, envelope};

impl Turn<'_> {
    pub(super) fn take_news(&mut self, call: &Call) -> Result<()> {
        let redactor = &call.actor.redactor;
        let briefing = self.briefing.news(call, &self.context.told, std::mem::take(&mut self.visited))?;
        if briefing.is_none() && !self.services.store.read(|db| delivery::any_for(db, &self.agent))? {
            return Ok(());
        }
        // At about four bytes a token, one batch fills a quarter of the window at most.
        let max_bytes = self.window.tokens(&self.chosen);
        self.services.world.change(|change| {
            if let Some((text, told)) = briefing {
                self.context.tell(change, Item::user(redactor.without_keys(text)), told)?;
            }
            let deliveries = delivery::take(change, &self.agent, self.end.steps > 0, max_bytes)?;
            self.take_messages(change, call, deliveries)
        })
    }

    fn take_messages(&mut self, change: &Change<'_>, call: &Call, deliveries: Vec<Delivery>) -> Result<()> {
        let messages: Vec<_> = deliveries.iter().map(|delivery| delivery.message.id).collect();
        if messages.is_empty() {
            return Ok(());
        }
        // Clients show the human's messages as waiting, but for the one that began the turn.
        let has_waited = |message: &Message| message.sender == Sender::Human && self.origin.cause != Some(message.id);
        if deliveries.iter().any(|delivery| has_waited(&delivery.message)) {
            change.announce(&call.seat.channel);
        }
        let (mut texts, mut images) = (Vec::new(), Vec::new());
        for Delivery { message, channel, cause, wakes, asker } in deliveries {
            texts.push(envelope::message(&message, channel == call.seat.channel.id));
            self.recorder.message(change, call, &message.from, &message.text)?;
            if !message.attachments.is_empty() {
                let attached = message::attachments(change, message.id)?.into_iter().filter_map(|file| file.image);
                images.extend(attached.map(|image| Image { media_type: image.media_type, base64: image.base64 }));
            }
            if let (true, Some(asker), Some(cause)) = (self.is_child && wakes, &asker, cause) {
                child::note_request(change, &self.agent, asker, cause)?;
            }
            self.askers.extend(asker.filter(|asker| !self.askers.contains(asker)));
            if let Some(cause) = cause.filter(|_| wakes) {
                self.serve(cause);
            }
            if wakes {
                self.recall.hear(&message);
            }
            if wakes && message.sender == Sender::Human {
                self.hear_request(call, &message.text);
            }
        }
        if self.is_child && !self.context.has_messages(change)? {
            texts.insert(0, envelope::notice(&child::briefing(&call.seat.channel)));
        }
        texts.extend(self.schema_notice().filter(|_| self.end.steps == 0).as_deref().map(envelope::notice));
        self.repeats = Default::default();
        let text = call.actor.redactor.without_keys(texts.join("\n")).into_owned();
        self.context.take_in(change, Item::User { text, images }, messages)
    }

    pub(super) fn schema_notice(&self) -> Option<String> {
        let schema = self.options.output_schema.as_ref()?;
        Some(format!("Your final reply must be only JSON that fits this schema: {schema}"))
    }

    /// What the turn does from now on follows from `cause` too, and takes its client's environment.
    fn serve(&mut self, cause: MessageId) {
        let mut serving = self.serving.lock();
        if !serving.contains(&cause) {
            serving.push(cause);
            let origins = &self.services.origins;
            let origin = origins.get(Some(cause)).or_else(|| origins.borrowed(Some(cause)));
            self.origin = origin.unwrap_or_else(|| self.origin.clone());
        }
    }

    /// They follow the message that brought them up, so a rewind to before it takes them back too.
    pub(super) async fn take_memories(&mut self, call: &Call) -> Result<()> {
        let task = self.duty.engagement().cloned();
        task.iter().try_for_each(|task| self.recall.follow(call, task))?;
        let window = self.window.tokens(&self.chosen);
        if let Some((text, memories)) = self.recall.news(call, &self.context.told.memories, window).await? {
            let (item, mut told) = (Item::user(call.actor.redactor.without_keys(text)), self.context.told.clone());
            told.memories = memories;
            self.services.store.write(|transaction| self.context.tell(transaction, item, told))?;
        }
        let Some(task) = task else { return Ok(()) };
        self.recall.hand_to(call, &task)?.map_or(Ok(()), |demand| self.remark(call, &demand))
    }

    pub(super) fn follow_task(&mut self, call: &Call) -> Result<()> {
        self.duty.follow(call, self.end.steps == 0)?.map_or(Ok(()), |news| self.remark(call, &news))
    }

    /// Tells the model something that is no message of the channel.
    pub(super) fn remark(&mut self, call: &Call, text: &str) -> Result<()> {
        let item = Item::user(envelope::notice(&call.actor.redactor.without_keys(text)));
        self.services.store.write(|transaction| self.context.append(transaction, item, None))
    }
}
