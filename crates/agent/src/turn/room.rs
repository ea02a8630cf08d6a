//! Keeping a turn's requests within its model's window.

use std::time::{Duration, Instant};

use kioku_llm::Reply;
use kioku_ops::Call;
use kioku_protocol::turn::Usage;
use kioku_protocol::{Code, Error, Result};
use kioku_world::delegation;

use super::Turn;
use crate::child;
use crate::compaction::{Compaction, Room};
use crate::context::Context;
use crate::prompt::Prompt;

/// Each one at least takes a quarter off the room.
const MAX_REFUSALS: u32 = 8;

impl Turn<'_> {
    /// Returns the reply and how long it took. A refused request is sent again only after it has shrunk.
    pub(super) async fn ask_within_window(&mut self, call: &Call) -> Result<(Reply, Duration)> {
        self.make_room(call).await?;
        let mut refusals = 0;
        loop {
            let asked_at = Instant::now();
            let refusal = match self.ask_model(call).await {
                Err(error) if error.code == Code::ContextOverflow => error,
                reply => return reply.map(|reply| (reply, asked_at.elapsed())),
            };
            refusals += 1;
            let prompt_bytes = self.prompt_bytes(call);
            self.window.note_refusal(&refusal.message, &self.chosen, prompt_bytes, self.context.fill);
            if refusals > MAX_REFUSALS || !self.compact(call).await.map_err(not_compacted)? {
                let fixed = self.room(call).tokens(self.context.fill.briefing);
                return Err(refusal.hint(format!(
                    "Compaction can free no more. The tools and the instruction files alone take about {fixed} tokens: \
                     give the model a larger window, or choose another."
                )));
            }
        }
    }

    async fn make_room(&mut self, call: &Call) -> Result<()> {
        let room = self.room(call);
        if !self.window.is_due(room, self.context.fill) {
            return Ok(());
        }
        match self.compact(call).await.map_err(not_compacted) {
            Ok(_) => {}
            Err(error) if error.code == Code::Cancelled || error.code.is_of_the_store() => return Err(error),
            // Some servers would take it, and silently drop its start.
            Err(error) if self.context.fill.conversation() > room.bytes => return Err(error),
            Err(error) => call.notify(format!("Going on, though {}", error.message)),
        }
        self.window.note_attempt(room, self.context.fill);
        Ok(())
    }

    /// Returns whether the context has shrunk.
    async fn compact(&mut self, call: &Call) -> Result<bool> {
        let (room, reminder) = (self.room(call), self.schema_notice());
        let mut compaction = Compaction { call, room, request: None, reminder, usage: Default::default() };
        let compacted = compaction.run().await;
        let kioku_llm::Usage { input, cached, output, .. } = compaction.usage;
        self.charge(Usage { input, cached, output })?;
        let compacted = compacted?;
        if !compacted.is_change() {
            return Ok(false);
        }
        call.notify(compacted.described());
        let counted = self.context.fill.counted;
        self.context = self.services.store.write(|transaction| Context::load(transaction, &self.agent))?;
        self.context.fill.counted = counted;
        if compacted.summarized {
            self.briefing.start_over();
            if let Some((text, told)) = self.briefing.news(call, &self.context.told, Vec::new())? {
                let item = kioku_llm::Item::user(call.actor.redactor.without_keys(text));
                self.services.store.write(|transaction| self.context.tell(transaction, item, told))?;
            }
            self.recall.start_over();
            self.take_memories(call).await?;
        }
        Ok(true)
    }

    /// A summary or a decision counts towards the limits of the turn, and of a child.
    pub(super) fn charge(&mut self, usage: Usage) -> Result<()> {
        self.end.usage += usage;
        self.services.world.change(|change| {
            child::owed(change, &self.agent)?.map_or(Ok(()), |owed| delegation::spend(change, &owed, usage.total()))
        })
    }

    fn room(&mut self, call: &Call) -> Room {
        let prompt_bytes = self.prompt_bytes(call);
        self.window.room(&self.chosen, prompt_bytes, self.context.fill)
    }

    fn prompt_bytes(&mut self, call: &Call) -> usize {
        Prompt::renew(&mut self.prompt, call).bytes
    }
}

fn not_compacted(error: Error) -> Error {
    Error { message: format!("the context could not be compacted, and is unchanged: {}", error.message), ..error }
}
