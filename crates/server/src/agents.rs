//! Running agents. An idle one is only rows in the store; a woken one is a task until its turn ends.

mod children;
mod hold;

use std::collections::{HashMap, HashSet};
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures_util::FutureExt;
pub use hold::Hold;
use kioku_agent::{Ended, Learner, Serving, Turn};
use kioku_ops::{Origin, Seat, Services};
use kioku_protocol::event::EventKind;
use kioku_protocol::turn::TurnEnd;
use kioku_protocol::world::AgentStatus;
use kioku_protocol::{MessageId, ParticipantId, Result};
use kioku_world::{Wakes, delegation, delivery, message, timeline};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

pub struct Agents {
    services: Arc<Services>,
    pub learner: Arc<Learner>,
    /// Taken before the store's lock, never after.
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    working: HashMap<ParticipantId, Working>,
    /// Those that could not run, and the newest message at that time. They try again at the next wake or client.
    parked: HashMap<ParticipantId, MessageId>,
    held: HashSet<ParticipantId>,
}

struct Working {
    cancel: CancellationToken,
    serving: Serving,
}

impl Agents {
    pub fn start(services: &Arc<Services>, mut wakes: Wakes) -> Arc<Self> {
        let agents =
            Arc::new(Self { services: services.clone(), learner: Learner::new(services), state: Mutex::default() });
        let dispatcher = agents.clone();
        tokio::spawn(async move {
            while let Some(agent) = wakes.recv().await {
                dispatcher.wake(&mut dispatcher.state.lock(), agent);
            }
        });
        agents
    }

    /// Starts the work that a restart or a missing key left waiting for a client.
    pub fn resume_waiting(&self) {
        if let Err(error) = self.report_stranded(&self.state.lock()) {
            tracing::error!("could not report on children: {error}");
        }
        match self.services.store.read(|db| delivery::wakeful(db, None)) {
            Ok(waiting) => waiting.into_iter().for_each(|agent| self.services.world.wake(agent)),
            Err(error) => tracing::error!("could not look for waiting work: {error}"),
        }
    }

    pub fn working_count(&self) -> usize {
        self.state.lock().working.len()
    }

    pub fn status(&self, agent: &ParticipantId) -> AgentStatus {
        match self.state.lock().working.contains_key(agent) {
            true if self.services.journal.questions.is_waiting(agent) => AgentStatus::Waiting,
            true => AgentStatus::Working,
            false => AgentStatus::Idle,
        }
    }

    /// The human's messages that the agent works for. None if it is idle.
    pub fn serving(&self, agent: &ParticipantId) -> Option<Vec<MessageId>> {
        let serving = self.state.lock().working.get(agent)?.serving.clone();
        Some(serving.lock().clone())
    }

    /// Runs `act` with the agents that are working. None starts or stops meanwhile.
    pub fn holding_still<T>(&self, act: impl FnOnce(&[ParticipantId]) -> T) -> T {
        let state = self.state.lock();
        act(&Vec::from_iter(state.working.keys().cloned()))
    }

    /// Stops all the work that follows from `cause`, begun or not.
    pub fn interrupt_cause(&self, cause: MessageId) -> Result<()> {
        let state = self.state.lock();
        for working in state.working.values().filter(|working| working.serving.lock().contains(&cause)) {
            working.cancel.cancel();
        }
        self.services.world.change(|change| {
            self.report_interrupted(&state, change, |owed| owed.cause == Some(cause), |_| false)?;
            delivery::wakeful(change, Some(cause))?
                .iter()
                .try_for_each(|agent| delivery::quieten(change, agent, Some(cause)))
        })?;
        self.report_stranded(&state)
    }

    /// Stops these agents' work, begun or not. Returns those that were working, once they have stopped.
    pub async fn interrupt(&self, agents: &[ParticipantId]) -> Result<Vec<ParticipantId>> {
        let mut activity = self.services.activity.subscribe();
        let (stopped, quiet) = {
            let state = self.state.lock();
            let working =
                agents.iter().filter_map(|agent| Some((agent.clone(), state.working.get(agent)?.cancel.clone())));
            let stopped: Vec<_> = working.inspect(|(_, cancel)| cancel.cancel()).map(|(agent, _)| agent).collect();
            let quiet = self.services.world.change(|change| {
                let is_stopped = |agent: &_| agents.contains(agent);
                self.report_interrupted(&state, change, |owed| is_stopped(&owed.child), |parent| !is_stopped(parent))?;
                agents.iter().try_for_each(|agent| delivery::quieten(change, agent, None))
            });
            self.services.activity.send_replace(());
            (stopped, quiet)
        };
        let is_stopping =
            |agent| self.state.lock().working.get(agent).is_some_and(|working| working.cancel.is_cancelled());
        while stopped.iter().any(is_stopping) {
            activity.changed().await.ok();
        }
        quiet.and(Ok(stopped))
    }

    /// Waits until nobody works, or is about to work, for the origin's message. An abort interrupts that work first.
    pub async fn settle(&self, cause: MessageId, abort: &CancellationToken) -> Result<()> {
        let mut activity = self.services.activity.subscribe();
        loop {
            let (aborted, stopping) = (abort.is_cancelled(), self.services.shutdown.is_cancelled());
            // What had not begun when the server stopped runs after its next start.
            if aborted && !stopping {
                self.interrupt_cause(cause)?;
            }
            if self.is_idle(cause, stopping)? {
                return Ok(());
            }
            tokio::select! {
                _ = activity.changed() => {}
                () = abort.cancelled(), if !aborted => {}
            }
        }
    }

    fn is_idle(&self, cause: MessageId, stopping: bool) -> Result<bool> {
        // Held throughout, so that no turn hands work on and ends between the two looks.
        let state = self.state.lock();
        // In one read, since a report turns the one into the other.
        let (waiting, awaits_report) = self
            .services
            .store
            .read(|db| Ok((delivery::wakeful(db, Some(cause))?, children::awaits_report(db, &state, cause)?)))?;
        if awaits_report && !stopping {
            return Ok(false);
        }
        Ok((stopping || waiting.iter().all(|agent| state.parked.get(agent).is_some_and(|newest| cause <= *newest)))
            && !state.working.values().any(|working| working.serving.lock().contains(&cause)))
    }

    fn wake(self: &Arc<Self>, state: &mut State, agent: ParticipantId) {
        let services = &self.services;
        // A turn that began during a pause could load a context that a restore then replaces.
        if state.working.contains_key(&agent) || services.shutdown.is_cancelled() || services.admission.is_closed() {
            return;
        }
        if state.held.contains(&agent) {
            return;
        }
        state.parked.remove(&agent);
        let Ok(Some(cause)) = services.store.read(|db| delivery::next_wake(db, &agent, false)) else { return };
        let own = services.origins.get(cause);
        let is_borrowed = own.is_none();
        let Some(origin) = own.or_else(|| services.origins.borrowed(cause)) else { return };
        let (cancel, serving) = (services.shutdown.child_token(), Arc::new(Mutex::new(Vec::from_iter(cause))));
        state.working.insert(agent.clone(), Working { cancel: cancel.clone(), serving: serving.clone() });
        let agents = self.clone();
        services.tasks.spawn(async move {
            let delegated = agents.services.store.read(|db| delegation::of(db, &agent)).ok().flatten();
            let turn = agents.take_turn(&agent, &origin, is_borrowed, &serving, cancel);
            let may_go_on = AssertUnwindSafe(turn).catch_unwind().await.unwrap_or_else(|_| {
                agents.conclude(&agent, &origin, &serving, TurnEnd::stopped_by(crate::panicked()));
                false
            });
            if let Some(delegated) = delegated {
                let causes = serving.lock().clone();
                children::free_if_done(&agents.services, &agent, delegated.is_open, &causes).await;
            }
            drop(origin);
            agents.retire(agent, may_go_on);
        });
    }

    /// Returns whether the agent may take another turn at once.
    async fn take_turn(
        &self,
        agent: &ParticipantId,
        origin: &Arc<Origin>,
        is_borrowed: bool,
        serving: &Serving,
        cancel: CancellationToken,
    ) -> bool {
        let services = &self.services;
        match Turn::prepare(services, agent.clone(), origin.clone(), serving.clone(), cancel).await {
            Ok(turn) => {
                let began = kioku_protocol::now();
                let end = turn.run().await;
                self.learner.consider(agent, origin, Some(Ended::new(began, &end)));
                let store_works = end.error.as_ref().is_none_or(|error| !error.code.is_of_the_store());
                self.conclude(agent, origin, serving, end) && store_works
            }
            // The next client may bring the key that this one lacks.
            Err(_) if is_borrowed => false,
            Err(error) => {
                let quiet = services.world.change(|change| delivery::quieten(change, agent, origin.cause));
                self.conclude(agent, origin, serving, TurnEnd::stopped_by(error)) && quiet.is_ok()
            }
        }
    }

    /// Tells everyone how the turn ended, and returns whether that could be stored.
    fn conclude(&self, agent: &ParticipantId, origin: &Origin, serving: &Serving, end: TurnEnd) -> bool {
        let stored = self.services.world.change(|change| {
            let Seat { participant, channel } = Seat::of(change, agent)?;
            timeline::record(
                change,
                &channel.source(&participant.handle, origin.cause),
                EventKind::TurnEnd(end.clone()),
            )?;
            children::report_end(change, agent, &end, self.services.shutdown.is_cancelled())
        });
        let causes = serving.lock().clone();
        for origin in causes.into_iter().filter_map(|cause| self.services.origins.get(Some(cause))) {
            origin.turns.lock().push((agent.clone(), end.clone()));
        }
        stored.inspect_err(|error| tracing::error!("the end of a turn was not stored: {error}")).is_ok()
    }

    fn retire(self: &Arc<Self>, agent: ParticipantId, may_go_on: bool) {
        let services = &self.services;
        let mut state = self.state.lock();
        state.working.remove(&agent);
        let seat = services.store.read(|db| Seat::of(db, &agent));
        if may_go_on {
            self.wake(&mut state, agent);
        } else {
            state.parked.insert(agent, services.store.read(message::newest).unwrap_or(MessageId::MAX));
        }
        let serving: HashSet<_> = state.working.values().flat_map(|working| working.serving.lock().clone()).collect();
        let forgotten = services.store.read(|db| {
            let mut awaited = delivery::waking_causes(db)?;
            awaited.extend(delegation::all_open(db)?.into_iter().filter_map(|owed| owed.cause));
            services.origins.forget_unused(|cause| serving.contains(&cause) || awaited.contains(&cause));
            Ok(())
        });
        forgotten.inspect_err(|error| tracing::warn!("could not look for waiting work: {error}")).ok();
        // A client that listed the agents at the end of the turn has seen this one still working.
        if let Ok(source) = seat.map(|seat| seat.channel.source(kioku_world::name::HOST, None)) {
            services.world.show(&source, EventKind::WorldChanged);
        }
        services.activity.send_replace(());
    }
}
