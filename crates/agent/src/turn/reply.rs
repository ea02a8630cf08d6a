//! Asking the model, and keeping what it says.

use std::borrow::Cow;
use std::time::{Duration, Instant};

use kioku_journal::Redactor;
use kioku_llm::{Event, Item, Reply, Request, Stop};
use kioku_ops::Call;
use kioku_ops::models::{Purpose, Spent, model_error};
use kioku_protocol::Result;
use kioku_protocol::event::EventKind;
use kioku_protocol::text::one_line;
use kioku_protocol::turn::Usage;
use kioku_world::delivery::Audience;
use kioku_world::message::{self, Draft};
use kioku_world::{Change, delegation, timeline};

use super::{Turn, interrupted};
use crate::calls::{self, Pending};
use crate::child;
use crate::prompt::Prompt;

impl Turn<'_> {
    pub(super) async fn ask_model(&mut self, call: &Call) -> Result<Reply> {
        let can_search = self.config.providers.get(&self.chosen.model.provider).is_some_and(|table| table.web_search);
        self.chosen.model.web_search = can_search && call.actor.policy.has_network() && call.may_use("fetch");
        let prompt = Prompt::renew(&mut self.prompt, call);
        let request = Request {
            system: &prompt.system,
            tools: &prompt.tools,
            transcript: &mut self.context.transcript,
            output_schema: self.options.output_schema.as_ref(),
            cache_key: Some(self.agent.as_str()),
        };
        let mut so_far = String::new();
        let completion = self.services.models.client.complete(&self.chosen.model, request, |event| {
            call.show(match event {
                Event::Text(text) => {
                    so_far += text;
                    EventKind::TextDelta { text: text.into() }
                }
                Event::Reasoning(text) => EventKind::ReasoningDelta { text: text.into() },
                Event::Retry { attempt, of, delay, reason } => {
                    so_far.clear();
                    EventKind::Retry { attempt, of, delay_ms: delay.as_millis() as u64, reason: reason.into() }
                }
            });
        });
        let asked_at = Instant::now();
        let reply = match self.cancel.run_until_cancelled(completion).await {
            Some(reply) => reply.map_err(model_error),
            None if so_far.trim().is_empty() => Err(interrupted()),
            None => Ok(Reply::partial(so_far)),
        };
        if reply.is_err() {
            let (by, model, duration) = (Some(&*call.seat), &self.chosen.spec, asked_at.elapsed());
            Spent { purpose: Purpose::TURN, by, model, usage: Default::default(), duration }
                .note(&self.services.store, &self.config);
        }
        reply
    }

    /// Stores the reply, the message that it is, and a stand-in result for each call, all or none.
    pub(super) fn keep_reply(&mut self, call: &Call, reply: Reply, duration: Duration) -> Result<Vec<Pending>> {
        let usage = Usage { input: reply.usage.input, cached: reply.usage.cached, output: reply.usage.output };
        self.end.usage += usage;
        self.end.steps += 1;
        self.end.text = call.actor.redactor.without_keys(&reply.text).into_owned();
        // A child with a task reports once the host has judged it.
        let is_final = reply.calls.is_empty()
            && !matches!(reply.stop, Stop::Interrupted | Stop::Paused)
            && !(self.is_child && self.duty.has_task());
        let is_whole = is_final && reply.stop == Stop::Finished;
        let (tool_calls, source) = (reply.calls.clone(), &call.actor.source);
        let reply = without_keys(reply, &call.actor.redactor);
        self.services.world.change(|change| {
            if let Some(text) = searched(&reply) {
                let text = call.actor.redactor.without_secrets(text).into_owned();
                timeline::record(change, source, EventKind::Notice { text })?;
            }
            if !reply.reasoning.trim().is_empty() {
                timeline::record(change, source, EventKind::Reasoning { text: reply.reasoning.clone() })?;
            }
            Spent {
                purpose: Purpose::TURN,
                by: Some(&call.seat),
                model: &self.chosen.spec,
                usage: reply.usage,
                duration,
            }
            .record(change, &self.config)?;
            self.context.append(change, Item::Assistant(reply), None)?;
            let mut pending = Vec::new();
            for (position, tool_call) in tool_calls.into_iter().enumerate() {
                let name = format!("{}-{}-{position}", self.id, self.end.steps);
                let slot = self.context.reserve(change, &tool_call.id, &name)?;
                pending.push(Pending {
                    repeat_key: calls::repeat_key(&self.id, &tool_call.id, position),
                    tool_call,
                    name,
                    slot,
                });
            }
            let owed = if self.is_child { child::owed(change, &self.agent)? } else { None };
            owed.as_ref().map(|owed| delegation::spend(change, owed, usage.total())).transpose()?;
            if !self.end.text.trim().is_empty() {
                self.say(change, call, &self.end.text.clone(), is_final, is_whole)?;
            }
            self.recorder.reply(change, call, &self.chosen.spec, duration, usage, &self.end.text)?;
            timeline::record(change, source, EventKind::StepEnd { usage })?;
            Ok(pending)
        })
    }

    /// Posts the agent's words. Final ones go to those who asked, and whole ones may be a child's report.
    pub(super) fn say(
        &mut self,
        change: &Change<'_>,
        call: &Call,
        text: &str,
        is_final: bool,
        is_whole: bool,
    ) -> Result<()> {
        let mut askers = if is_final { std::mem::take(&mut self.askers) } else { Vec::new() };
        if self.duty.has_task() || (!self.is_child && self.checks.is_open(call)) {
            // The agent may be sent back, and then has more to tell them.
            self.askers.extend(askers.clone());
        }
        let mut cause = self.origin.cause;
        if let Some(owed) = if self.is_child { child::owed(change, &self.agent)? } else { None } {
            // The parent is answered by the report, and by nothing before it.
            askers.retain(|asker| asker.participant != owed.parent);
            if is_whole && owed.is_due(change)? {
                askers.push(owed.close(change)?);
                cause = owed.cause;
            }
        }
        let (draft, authority) = (Draft::new(&call.seat.channel, &call.seat.participant, text), call.authority());
        let audience = if is_final { Audience::Reply(&askers) } else { Audience::Aside };
        message::post(change, Draft { authority: Some(&authority), ..draft.caused_by(cause) }, audience).map(drop)
    }
}

/// The provider's own searches are no tool calls, so this is all that the user sees of them.
fn searched(reply: &Reply) -> Option<String> {
    let searches = reply.searches().into_iter().map(|query| format!("Searched the web: {}", one_line(query, 200)));
    let sources = reply.sources().into_iter().map(|url| format!("Source: {}", one_line(url, 500)));
    Some(searches.chain(sources).collect::<Vec<_>>().join("\n")).filter(|text| !text.is_empty())
}

/// A model may piece a key together. What it said is stored, and sent to it again, without it.
fn without_keys(mut reply: Reply, redactor: &Redactor) -> Reply {
    let arguments = reply.calls.iter_mut().map(|call| &mut call.arguments);
    for text in arguments.chain([&mut reply.text, &mut reply.reasoning]) {
        if let Cow::Owned(clean) = redactor.without_keys(text.as_str()) {
            *text = clean;
            reply.native.clear();
        }
    }
    reply
}
