//! One turn: take what is new, ask the model, run its calls, and again until it stops.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use kioku_config::Config;
use kioku_journal::Redactor;
use kioku_llm::{Event, Image, Item, Reply, Request, Stop};
use kioku_ops::models::{Chosen, Purpose, Spent, Wish, model_error};
use kioku_ops::{Call, Origin, Seat, Services, Work};
use kioku_protocol::event::EventKind;
use kioku_protocol::turn::{TurnEnd, TurnOptions, TurnStatus, Usage};
use kioku_protocol::world::{Message, Sender};
use kioku_protocol::{Code, Error, MessageId, ParticipantId, Result, TurnId};
use kioku_world::delivery::{self, Asker, Audience, Delivery};
use kioku_world::message::{self, Draft};
use kioku_world::{Change, authority, delegation, timeline};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use crate::briefing::Briefing;
use crate::calls::{self, Pending};
use crate::context::Context;
use crate::duty::Duty;
use crate::prompt::Prompt;
use crate::{answer, child, envelope};

/// Assumed where the configuration gives no `context_window`.
const USUAL_CONTEXT_WINDOW: u64 = 128_000;

/// How often a reply that misses `--output-schema` is sent back.
const MAX_CORRECTIONS: u32 = 2;

/// The sandbox and the snapshots start while the model thinks, but not so soon that they delay the request.
const WARM_UP_DELAY: Duration = Duration::from_millis(50);

/// The human's messages that a turn works for. It grows as the turn takes more.
pub type Serving = Arc<Mutex<Vec<MessageId>>>;

pub struct Turn<'a> {
    id: TurnId,
    services: &'a Arc<Services>,
    agent: ParticipantId,
    origin: Arc<Origin>,
    serving: Serving,
    cancel: CancellationToken,
    config: Arc<Config>,
    /// The workspace that `config` is for.
    workspace: PathBuf,
    options: TurnOptions,
    chosen: Chosen,
    /// What `chosen` answers.
    wish: Wish,
    context: Context,
    briefing: Briefing,
    prompt: Option<Prompt>,
    /// The folders that the last step's calls worked in.
    visited: Vec<PathBuf>,
    askers: Vec<Asker>,
    is_child: bool,
    duty: Duty,
    corrections: u32,
    end: TurnEnd,
}

impl<'a> Turn<'a> {
    /// Reads the settings and finds the model. Takes no message yet, so a failure here loses none.
    pub async fn prepare(
        services: &'a Arc<Services>,
        agent: ParticipantId,
        origin: Arc<Origin>,
        serving: Serving,
        cancel: CancellationToken,
    ) -> Result<Self> {
        let (options, is_child, seat) = services.store.read(|db| {
            let (seat, is_child) = (Seat::of(db, &agent)?, delegation::of(db, &agent)?.is_some());
            Ok((child::options(db, &seat.channel, is_child, origin.cause)?, is_child, seat))
        })?;
        let wish = Wish::of(&options, &seat.participant.settings);
        let config = services.config(&seat.channel.workspace)?;
        let chosen = services.models.grant(&config, &origin.env, &wish).await?;
        Ok(Self {
            id: TurnId::random(),
            context: services.store.write(|transaction| Context::load(transaction, &agent))?,
            services,
            agent,
            origin,
            serving,
            cancel,
            config,
            workspace: seat.channel.workspace,
            options,
            chosen,
            wish,
            briefing: Briefing::default(),
            prompt: None,
            visited: Vec::new(),
            askers: Vec::new(),
            is_child,
            duty: Duty::default(),
            corrections: 0,
            end: TurnEnd {
                status: TurnStatus::Completed,
                text: String::new(),
                usage: Usage::default(),
                steps: 0,
                error: None,
                task: None,
            },
        })
    }

    pub async fn run(mut self) -> TurnEnd {
        let _worker_stays = self.services.lisp.hold(self.agent.as_str());
        let stepped = self.steps().await;
        let closed = self.close_task(stepped.as_ref().err()).await;
        match stepped.and(closed) {
            Ok(()) => self.end,
            Err(error) => self.end.with_error(error),
        }
    }

    async fn steps(&mut self) -> Result<()> {
        let _warm_up = self.open()?;
        let services = self.services;
        loop {
            let _pass = services.admission.enter(Work::Step(self.agent.clone()), &self.cancel).await?;
            let (mut call, causes) = (self.look_around()?, self.serving.lock().len());
            self.follow_settings(&call).await?;
            self.take_news(&call)?;
            if self.serving.lock().len() != causes {
                call = self.look_around()?;
            }
            self.follow_task(&call)?;
            self.check_budget()?;
            let asked_at = Instant::now();
            let reply = self.ask_model(&call).await?;
            let stop = reply.stop;
            let pending = self.keep_reply(&call, reply, asked_at.elapsed())?;
            if !pending.is_empty() {
                self.duty.is_engaged |= pending.iter().any(Pending::has_effect);
                let ran = calls::run_all(&mut call, &mut self.context, &pending).await;
                ran.and(self.follow_task(&call))?;
                self.visited = call.take_visited();
            } else if self.is_finished(&call, stop)? && self.is_verified(&call).await? {
                return Ok(());
            }
            self.check_limits()?;
        }
    }

    fn open(&mut self) -> Result<tokio_util::task::AbortOnDropHandle<()>> {
        let call = self.look_around()?;
        let Chosen { spec, context_window, discovery, .. } = &self.chosen;
        let start = EventKind::TurnStart { model: spec.clone(), context_window: *context_window };
        self.services.world.record(&call.actor.source, start)?;
        self.config.notices.iter().chain(discovery).for_each(|notice| call.notify(notice));
        Ok(tokio_util::task::AbortOnDropHandle::new(tokio::spawn(async move {
            tokio::time::sleep(WARM_UP_DELAY).await;
            call.warm_up();
        })))
    }

    /// The agent may have been moved since the last step.
    fn look_around(&mut self) -> Result<Call> {
        let causes = self.serving.lock().clone();
        let (mut seat, ceilings) = self
            .services
            .store
            .read(|db| Ok((Seat::of(db, &self.agent)?, authority::ceilings(db, &self.agent, &causes)?)))?;
        ceilings.iter().for_each(|ceiling| ceiling.limit(&mut seat.participant.settings));
        if seat.channel.workspace != self.workspace {
            self.config = self.services.config(&seat.channel.workspace)?;
            self.workspace.clone_from(&seat.channel.workspace);
        }
        let mut call = Call::new(self.services, seat, &self.origin, &self.config, self.options.mode, &self.cancel);
        call.actor.attended &= ceilings.iter().all(|ceiling| ceiling.attended);
        call.model = self.options.model.clone().or(call.model);
        call.actor.turn = Some(self.id.clone());
        Ok(call)
    }

    /// The human may have chosen another model or effort since the last step.
    async fn follow_settings(&mut self, call: &Call) -> Result<()> {
        let wish = Wish::of(&self.options, &call.seat.participant.settings);
        if wish != self.wish {
            self.chosen = self.services.models.grant(&self.config, &self.origin.env, &wish).await?;
            self.wish = wish;
        }
        Ok(())
    }

    fn take_news(&mut self, call: &Call) -> Result<()> {
        let redactor = &call.actor.redactor;
        let briefing = self.briefing.news(call, &self.context.told, std::mem::take(&mut self.visited))?;
        if briefing.is_none() && !self.services.store.read(|db| delivery::any_for(db, &self.agent))? {
            return Ok(());
        }
        // At about four bytes a token, one batch fills a quarter of the window at most.
        let max_bytes = self.chosen.context_window.unwrap_or(USUAL_CONTEXT_WINDOW) as usize;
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
        }
        if self.is_child && !self.context.has_messages(change)? {
            texts.insert(0, envelope::notice(&child::briefing(&call.seat.channel)));
        }
        if let Some(schema) = self.options.output_schema.as_ref().filter(|_| self.end.steps == 0) {
            texts
                .push(envelope::notice(&format!("Your final reply must be only JSON that fits this schema: {schema}")));
        }
        let text = call.actor.redactor.without_keys(texts.join("\n")).into_owned();
        self.context.take_in(change, Item::User { text, images }, messages)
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

    async fn ask_model(&mut self, call: &Call) -> Result<Reply> {
        let prompt = self.prompt.take().filter(|prompt| prompt.suits(call));
        let prompt = self.prompt.insert(prompt.unwrap_or_else(|| Prompt::new(call)));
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
        match self.cancel.run_until_cancelled(completion).await {
            Some(reply) => reply.map_err(model_error),
            None if so_far.trim().is_empty() => Err(interrupted()),
            None => Ok(Reply::partial(so_far)),
        }
    }

    /// Stores the reply, the message that it is, and a stand-in result for each call, all or none.
    fn keep_reply(&mut self, call: &Call, reply: Reply, duration: Duration) -> Result<Vec<Pending>> {
        let usage = Usage { input: reply.usage.input, cached: reply.usage.cached, output: reply.usage.output };
        self.end.usage += usage;
        self.end.steps += 1;
        self.end.text = call.actor.redactor.without_keys(&reply.text).into_owned();
        // A child with a task reports once the host has judged it.
        let is_final =
            reply.calls.is_empty() && reply.stop != Stop::Interrupted && !(self.is_child && self.duty.has_task());
        let is_whole = is_final && reply.stop == Stop::Finished;
        let (tool_calls, source) = (reply.calls.clone(), &call.actor.source);
        let reply = without_keys(reply, &call.actor.redactor);
        self.services.world.change(|change| {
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
            timeline::record(change, source, EventKind::StepEnd { usage })?;
            Ok(pending)
        })
    }

    /// Posts the agent's words. Final ones go to those who asked, and whole ones may be a child's report.
    fn say(&mut self, change: &Change<'_>, call: &Call, text: &str, is_final: bool, is_whole: bool) -> Result<()> {
        let mut askers = if is_final { std::mem::take(&mut self.askers) } else { Vec::new() };
        if self.duty.has_task() {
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

    fn follow_task(&mut self, call: &Call) -> Result<()> {
        self.duty.follow(call, self.end.steps == 0)?.map_or(Ok(()), |news| self.remark(call, &news))
    }

    /// After the model's last word: false if its task's checks send it back.
    async fn is_verified(&mut self, call: &Call) -> Result<bool> {
        if !self.duty.has_task() {
            return Ok(true);
        }
        let awaited = self.services.store.read(|db| delegation::owed_to(db, &self.agent))?;
        let Some(faults) = self.duty.judge(call, !awaited.is_empty()).await? else { return Ok(true) };
        self.remark(call, &faults).and(Ok(false))
    }

    /// Posts what was verified and what was not, as the turn's last message.
    async fn close_task(&mut self, error: Option<&Error>) -> Result<()> {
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

    /// After a reply with no calls: whether that was the turn's last step.
    fn is_finished(&mut self, call: &Call, stop: Stop) -> Result<bool> {
        match stop {
            Stop::Finished => {}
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

    /// Tells the model something that is no message of the channel.
    fn remark(&mut self, call: &Call, text: &str) -> Result<()> {
        let item = Item::user(envelope::notice(&call.actor.redactor.without_keys(text)));
        self.services.store.write(|transaction| self.context.append(transaction, item, None))
    }

    fn check_budget(&self) -> Result<()> {
        if !self.is_child {
            return Ok(());
        }
        self.services.store.read(|db| {
            let cause = child::owed(db, &self.agent)?.and_then(|owed| owed.cause);
            kioku_ops::check_token_budget(db, &self.config, cause)
        })
    }

    fn check_limits(&self) -> Result<()> {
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

fn interrupted() -> Error {
    Error::new(Code::Cancelled, "the turn was interrupted")
}
