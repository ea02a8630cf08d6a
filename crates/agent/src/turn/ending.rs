//! Whether a turn is over: its last word, its task and its limits.

use kioku_llm::Stop;
use kioku_ops::Call;
use kioku_protocol::{Code, Error, Result};
use kioku_world::delegation;
use kioku_world::delivery::{self, Audience};
use kioku_world::message::{self, Draft};

use super::{Turn, interrupted};
use crate::calls::Pending;
use crate::{answer, child};

/// How often a reply that misses `--output-schema` is sent back.
const MAX_CORRECTIONS: u32 = 2;

impl Turn<'_> {
    /// After a reply with no calls: whether that was the turn's last step.
    pub(super) fn is_finished(&mut self, call: &Call, stop: Stop) -> Result<bool> {
        match stop {
            Stop::Finished => {}
            Stop::Paused => return Ok(false),
            Stop::Interrupted => return Err(interrupted()),
            Stop::Refused => return Err(Error::new(Code::Provider, "the model or its provider refused to go on")),
            Stop::Length => {
                return Err(Error::new(Code::LimitExceeded, "the reply was cut off at the model's output limit")
                    .hint("Ask it to go on, or raise the provider's `max_output_tokens`."));
            }
        }
        let (wake, awaited) = self
            .services
            .store
            .read(|db| Ok((delivery::next_wake(db, &self.agent, true)?, delegation::owed_to(db, &self.agent)?)))?;
        if wake.is_some() {
            return Ok(false);
        }
        // While children are at work, the last word is still to come.
        let Some(schema) = self.options.output_schema.as_ref().filter(|_| awaited.is_empty()) else { return Ok(true) };
        match answer::conforming(&self.end.text, schema) {
            Ok(json) => self.end.text = json.into(),
            Err(fault) if self.corrections == MAX_CORRECTIONS => {
                return Err(Error::new(Code::Provider, format!("the reply does not fit the output schema: {fault}")));
            }
            Err(fault) => {
                self.corrections += 1;
                self.remark(call, &format!("Your reply does not fit the schema: {fault}. Reply with only the JSON."))?;
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// After the model's last word: false if its task's checks send it back.
    pub(super) async fn is_verified(&mut self, call: &Call) -> Result<bool> {
        if !self.duty.has_task() {
            return Ok(true);
        }
        let awaited = self.services.store.read(|db| delegation::owed_to(db, &self.agent))?;
        let Some(faults) = self.duty.judge(call, !awaited.is_empty()).await? else { return Ok(true) };
        self.remark(call, &faults).and(Ok(false))
    }

    /// Posts what was verified and what was not, as the turn's last message.
    pub(super) async fn close_task(&mut self, error: Option<&Error>) -> Result<()> {
        if !self.duty.has_task() {
            return Ok(());
        }
        let call = self.look_around()?;
        let Some(task) = self.duty.close(&call, error).await? else { return Ok(()) };
        let report = task.report();
        self.end.task = Some(task.into());
        self.services.world.change(|change| {
            if self.is_child && error.is_none() {
                return self.say(change, &call, format!("{}\n\n{report}", self.end.text).trim(), true, true);
            }
            let draft = Draft::notice(&call.seat.channel, &report).caused_by(self.origin.cause);
            message::post(change, draft, Audience::Only { recipient: &self.agent, wakes: false }).map(drop)
        })
    }

    /// Just after the calls have run, while their results are the context's last items.
    pub(super) fn check_repeats(&mut self, call: &Call, calls: &[Pending]) -> Result<()> {
        let items = self.context.transcript.items();
        let Some(warning) = self.repeats.after_step(calls, &items[items.len() - calls.len()..])? else { return Ok(()) };
        call.notify("The model has made the same read or search three times, and was warned.");
        self.remark(call, warning)
    }

    pub(super) fn check_budget(&self) -> Result<()> {
        if !self.is_child {
            return Ok(());
        }
        self.services.store.read(|db| {
            let cause = child::owed(db, &self.agent)?.and_then(|owed| owed.cause);
            kioku_ops::check_token_budget(db, &self.config, cause)
        })
    }

    pub(super) fn check_limits(&self) -> Result<()> {
        let reached = |flag: &str, limit: u64| {
            Err(Error::new(Code::LimitExceeded, format!("the turn stopped at its limit of `--{flag} {limit}`"))
                .hint("The work so far is kept. `kioku exec --continue` goes on from it."))
        };
        match (self.options.max_steps, self.options.max_tokens) {
            _ if self.cancel.is_cancelled() => Err(interrupted()),
            (Some(limit), _) if self.end.steps >= limit => reached("max-steps", limit),
            (_, Some(limit)) if self.end.usage.total() >= limit => reached("max-tokens", limit),
            _ => Ok(()),
        }
    }
}
