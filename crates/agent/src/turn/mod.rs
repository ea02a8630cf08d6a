//! One turn: take what is new, ask the model, run its calls, and again until it stops.

mod advice;
mod ending;
mod news;
mod reply;
mod room;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use kioku_config::Config;
use kioku_ops::models::{Chosen, Wish};
use kioku_ops::replay::Recorder;
use kioku_ops::{Call, Origin, Seat, Services, Work};
use kioku_protocol::event::EventKind;
use kioku_protocol::turn::{TurnEnd, TurnOptions, TurnStatus, Usage};
use kioku_protocol::{Code, Error, MessageId, ParticipantId, Result, TurnId};
use kioku_world::delivery::Asker;
use kioku_world::participant::Settings;
use kioku_world::{authority, delegation};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use crate::advice::checks::Checks;
use crate::advice::request::Kind;
use crate::briefing::Briefing;
use crate::calls::{self, Pending};
use crate::child;
use crate::compaction::Window;
use crate::context::Context;
use crate::duty::Duty;
use crate::prompt::Prompt;
use crate::recall::Recall;
use crate::repeats::Repeats;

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
    /// The agent's own, when it last looked around.
    settings: Settings,
    chosen: Chosen,
    /// What `chosen` answers.
    wish: Wish,
    /// The model that automatic choice has picked.
    picked: Option<String>,
    context: Context,
    window: Window,
    repeats: Repeats,
    briefing: Briefing,
    prompt: Option<Prompt>,
    /// The folders that the last step's calls worked in.
    visited: Vec<PathBuf>,
    askers: Vec<Asker>,
    is_child: bool,
    duty: Duty,
    recall: Recall,
    /// What the human has said that is yet to be classified.
    request: String,
    kind: Option<Kind>,
    checks: Checks,
    recorder: Arc<Recorder>,
    decision_usage: Arc<Mutex<Usage>>,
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
            settings: seat.participant.settings,
            chosen,
            wish,
            picked: None,
            window: Window::default(),
            repeats: Repeats::default(),
            briefing: Briefing::default(),
            prompt: None,
            visited: Vec::new(),
            askers: Vec::new(),
            is_child,
            duty: Duty::default(),
            recall: Recall::default(),
            request: String::new(),
            kind: None,
            checks: Checks::default(),
            recorder: Arc::default(),
            decision_usage: Arc::default(),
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
        let stepped = self.steps().await.and(self.charge_decisions());
        let closed = self.close_task(stepped.as_ref().err()).await;
        let call = self.look_around();
        let end = match stepped.and(closed) {
            Ok(()) => self.end,
            Err(error) => self.end.with_error(error),
        };
        if let Ok(call) = call {
            self.recorder.end(&call, &end);
            if !self.config.hooks.turn_end.is_empty() {
                kioku_ops::hooks::turn_end(&call, &end).await;
            }
        }
        end
    }

    async fn steps(&mut self) -> Result<()> {
        self.pick_model().await?;
        let _warm_up = self.open()?;
        let services = self.services;
        loop {
            let _pass = services.admission.enter(Work::Step(self.agent.clone()), &self.cancel).await?;
            let (mut call, causes) = (self.look_around()?, self.serving.lock().len());
            self.follow_settings(&call).await?;
            kioku_ops::mcp::prepare(&call, self.end.steps == 0).await;
            self.take_news(&call)?;
            if self.serving.lock().len() != causes {
                call = self.look_around()?;
            }
            self.follow_task(&call)?;
            self.check_budget()?;
            self.consider_request(&mut call).await?;
            self.take_memories(&call).await?;
            let (reply, duration) = self.ask_within_window(&call).await?;
            let stop = reply.stop;
            let pending = self.keep_reply(&call, reply, duration)?;
            if !pending.is_empty() {
                self.follow_authority(&mut call)?;
                self.duty.is_engaged |= pending.iter().any(Pending::has_effect);
                let ran = calls::run_all(&mut call, &mut self.context, &pending, self.kind).await;
                let ran = ran.map(|()| self.checks.note(&call, &pending, self.context.transcript.items()));
                ran.and_then(|()| self.check_repeats(&call, &pending)).and(self.follow_task(&call))?;
                self.visited = call.take_visited();
            } else if self.is_finished(&call, stop)?
                && self.is_unchallenged(&call).await?
                && self.is_verified(&call).await?
            {
                return Ok(());
            }
            self.charge_decisions()?;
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
        self.settings.clone_from(&seat.participant.settings);
        ceilings.iter().for_each(|ceiling| ceiling.limit(&mut seat.participant.settings));
        if seat.channel.workspace != self.workspace {
            self.config = self.services.config(&seat.channel.workspace)?;
            self.workspace.clone_from(&seat.channel.workspace);
        }
        let mut call = Call::new(self.services, seat, &self.origin, &self.config, self.options.mode, &self.cancel);
        call.actor.attended &= ceilings.iter().all(|ceiling| ceiling.attended);
        call.model = self.options.model.clone().or(call.model);
        call.actor.turn = Some(self.id.clone());
        call.decision_usage = Some(self.decision_usage.clone());
        call.recorder = Some(self.recorder.clone());
        Ok(call)
    }

    /// The human may have changed the mode or the stance while the model wrote. A move waits for the next step.
    fn follow_authority(&mut self, call: &mut Call) -> Result<()> {
        let seat = self.services.store.read(|db| Seat::of(db, &self.agent))?;
        if seat.participant.settings != self.settings && seat.channel.id == call.seat.channel.id {
            let route = call.route;
            *call = self.look_around()?;
            call.route = route;
        }
        Ok(())
    }

    /// The human may have chosen another model or effort since the last step.
    async fn follow_settings(&mut self, call: &Call) -> Result<()> {
        let wish = Wish::of(&self.options, &call.seat.participant.settings).or_model(self.picked.as_deref());
        if wish != self.wish {
            self.chosen = self.services.models.grant(&self.config, &self.origin.env, &wish).await?;
            (self.wish, self.window) = (wish, Window::default());
        }
        Ok(())
    }
}

fn interrupted() -> Error {
    Error::new(Code::Cancelled, "the turn was interrupted")
}
