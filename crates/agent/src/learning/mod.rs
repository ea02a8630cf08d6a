//! Learning in the background: the review, lessons and index reasoning. Nothing here holds up a turn.

mod facts;
mod lesson;
mod observing;
mod review;
mod routine;
mod sheet;

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use kioku_config::Config;
use kioku_memory::learning::calls::{self, Allowance, Entry, Job};
use kioku_memory::learning::{episodes, excluded_in, may_capture, reasoning, reviews};
use kioku_ops::memory::workspace_scope;
use kioku_ops::{Call, Origin, Seat, Services};
use kioku_protocol::learning::{BackgroundCall, CallState, Calls};
use kioku_protocol::turn::TurnEnd;
use kioku_protocol::{CallId, Code, Error, Millis, ParticipantId, Result};
use kioku_store::Connection;
use kioku_world::message;
use parking_lot::Mutex;
use tokio::sync::{OwnedMutexGuard, watch};
use tokio_util::sync::CancellationToken;

pub struct Learner {
    services: Arc<Services>,
    /// A call that is stored as held is running while it is here. Taken before the store's lock, never after.
    in_flight: Mutex<HashMap<CallId, CancellationToken>>,
    /// One for each workspace, so that two turns which end together do not pay for the same work.
    queues: Mutex<HashMap<String, Arc<tokio::sync::Mutex<()>>>>,
    /// Each piece of work that is begun or waiting holds a receiver.
    under_way: watch::Sender<()>,
}

/// A turn that has just ended.
pub struct Ended {
    span: RangeInclusive<Millis>,
    /// False after a turn that its provider failed, which would fail the review too.
    model_works: bool,
}

impl Ended {
    pub fn new(began: Millis, end: &TurnEnd) -> Self {
        let is_providers =
            |error: &Error| matches!(error.code, Code::Provider | Code::ProviderAuth | Code::QuotaExhausted);
        Self { span: began..=kioku_protocol::now(), model_works: !end.error.as_ref().is_some_and(is_providers) }
    }
}

impl Learner {
    pub fn new(services: &Arc<Services>) -> Arc<Self> {
        let (in_flight, queues) = Default::default();
        Arc::new(Self { services: services.clone(), in_flight, queues, under_way: watch::Sender::new(()) })
    }

    /// Starts whatever is due in the agent's channel after a turn, or after its task was stopped, and returns at once.
    pub fn consider(self: &Arc<Self>, agent: &ParticipantId, origin: &Origin, turn: Option<Ended>) {
        let origin = Origin { cause: origin.cause, env: origin.env.clone(), ..Origin::default() };
        let (learner, agent, under_way) = (self.clone(), agent.clone(), self.under_way.subscribe());
        self.services.tasks.spawn(async move {
            match learner.learn(&agent, origin, turn).await {
                Err(error) if !matches!(error.code, Code::LimitExceeded | Code::Cancelled | Code::NotFound) => {
                    tracing::warn!("background learning stopped: {error}");
                }
                _ => {}
            }
            drop(under_way);
        });
    }

    pub fn running(&self) -> usize {
        self.in_flight.lock().len()
    }

    pub async fn until_idle(&self) {
        self.under_way.closed().await;
    }

    pub fn calls(&self, call: &Call) -> Result<Calls> {
        let (scope, in_flight) = (workspace_scope(call), self.in_flight.lock());
        self.services.store.read(|db| {
            Ok(Calls {
                calls: calls::recent(db, &scope)?.into_iter().map(|entry| shown(entry.shown, &in_flight)).collect(),
                reviews_left: Allowance::Reviews.left(db, &scope)?,
                reasoning_left: Allowance::Reasoning.left(db, &scope)?,
                excluded: excluded_in(db, &call.actor.workspace)?,
            })
        })
    }

    /// For the transaction that excludes or deletes a channel. Returns the calls that will now save nothing.
    pub fn withdraw(db: &Connection) -> Result<Vec<CallId>> {
        episodes::withdraw(db)?;
        calls::dismiss_fallen(db)
    }

    pub fn hang_up(&self, dismissed: &[CallId]) {
        let in_flight = self.in_flight.lock();
        dismissed.iter().filter_map(|id| in_flight.get(id)).for_each(CancellationToken::cancel);
    }

    /// Sends a held or failed call again, with the environment of the person who asks.
    pub async fn retry(&self, asker: &Call, id: &str) -> Result<Vec<BackgroundCall>> {
        self.waiting(asker, id, "retry")?;
        let _alone = self.queue(asker).await?;
        let entry = self.waiting(asker, id, "retry")?;
        let dismiss = format!("`kioku memory dismiss {}` closes it.", entry.shown.id);
        let call = self.call_again(asker, &entry).map_err(|error| error.hint(&dismiss))?;
        let Some(sent) = self.perform(&call, entry.job.clone(), Some(&entry.shown.id)).await? else {
            return Err(Error::new(Code::Conflict, "all that this call was about is gone").hint(dismiss));
        };
        let check = if matches!(entry.job, Job::Split(_)) { self.check(&call).await? } else { None };
        Ok([sent].into_iter().chain(check).collect())
    }

    pub fn dismiss(&self, asker: &Call, id: &str) -> Result<BackgroundCall> {
        let entry = self.waiting(asker, id, "dismiss")?;
        self.services.store.write(|db| entry.dismiss(db, &entry.shown.detail))?;
        Ok(BackgroundCall { state: CallState::Dismissed, ..entry.shown })
    }

    /// One round of index reasoning that a person asked for.
    pub async fn reason_now(&self, asker: &Call) -> Result<Vec<BackgroundCall>> {
        let _alone = self.queue(asker).await?;
        self.reason(asker).await
    }

    async fn learn(&self, agent: &ParticipantId, origin: Origin, turn: Option<Ended>) -> Result<()> {
        let store = &self.services.store;
        let seat = store.read(|db| Seat::of(db, agent))?;
        let (channel, workspace) = (seat.channel.id.clone(), seat.channel.workspace.clone());
        let settings = || Config::load(&self.services.home, Some(&workspace));
        // Asked again for each routine, since a call can take minutes.
        let is_wanted =
            || -> Result<bool> { Ok(settings()?.memory.review && store.read(|db| may_capture(db, &channel))?) };
        if !is_wanted()? {
            return Ok(());
        }
        // With no cause, its notices are no part of the events of the message that led here.
        let quiet = Arc::new(Origin { env: origin.env, ..Origin::default() });
        let mut call = Call::new(&self.services, seat, &quiet, &Arc::new(settings()?), None, &self.services.shutdown);
        if let Some(cause) = origin.cause.filter(|_| call.seat.channel.one_shot) {
            let options = store.read(|db| message::options(db, cause))?.filter(|(home, _)| *home == channel);
            call.model = options.and_then(|(_, options)| options.model).or(call.model);
        }
        if let Some((turn, cause)) = turn.as_ref().zip(origin.cause) {
            observing::note_episodes(&call, cause, turn.span.clone()).await?;
        }
        if turn.is_some_and(|turn| !turn.model_works) {
            return Ok(());
        }

        let _alone = self.queue(&call).await?;
        let mut is_reviewed = false;
        if let Some(stretch) = store.read(|db| reviews::due(db, &channel))?
            && is_wanted()?
        {
            let sent = self.perform(&call, Job::Review(stretch), None).await?;
            if sent.as_ref().is_some_and(|sent| sent.state != CallState::Done) {
                return Ok(());
            }
            is_reviewed = sent.is_some();
        }
        let scope = workspace_scope(&call);
        if let Some(failures) = store.read(|db| episodes::ripe(db, &scope))?
            && store.read(|db| Allowance::Reviews.left(db, &scope))? > 0
            && is_wanted()?
        {
            self.perform(&call, Job::Lesson(failures), None).await?;
        }
        if is_reviewed && is_wanted()? {
            self.reason(&call).await?;
        }
        Ok(())
    }

    /// Finds claims only while the day has room for their check too.
    async fn reason(&self, call: &Call) -> Result<Vec<BackgroundCall>> {
        let (store, scope) = (&self.services.store, workspace_scope(call));
        let unread = store.inspect(|db| reasoning::unread(db, &scope, facts::MEMORIES_A_ROUND))?;
        let mut split = None;
        if !unread.is_empty() && store.read(|db| reasoning::unchecked(db, &scope))?.is_empty() {
            store.read(|db| Allowance::Reasoning.require(db, &scope, 2))?;
            split = self.perform(call, Job::Split(unread), None).await?;
        }
        Ok(split.into_iter().chain(self.check(call).await?).collect())
    }

    async fn check(&self, call: &Call) -> Result<Option<BackgroundCall>> {
        let scope = workspace_scope(call);
        match self.services.store.read(|db| reasoning::unchecked(db, &scope))? {
            claims if claims.is_empty() => Ok(None),
            claims => self.perform(call, Job::Check(claims), None).await,
        }
    }

    async fn queue(&self, call: &Call) -> Result<OwnedMutexGuard<()>> {
        let queue = self.queues.lock().entry(workspace_scope(call).key()).or_default().clone();
        let place = call.actor.cancel.run_until_cancelled(queue.lock_owned()).await;
        place.ok_or_else(|| Error::new(Code::Cancelled, "interrupted, and nothing was sent"))
    }

    /// The call that `id` names, if it waits for a person.
    fn waiting(&self, asker: &Call, id: &str, verb: &str) -> Result<Entry> {
        let (scope, in_flight) = (workspace_scope(asker), self.in_flight.lock());
        let entry = self.services.store.read(|db| calls::find(db, &scope, id))?;
        match shown(entry.shown.clone(), &in_flight) {
            call if call.state.waits_for_person() => Ok(entry),
            BackgroundCall { id, state, .. } => {
                Err(Error::new(Code::Conflict, format!("call {id} is {state}, so there is nothing to {verb}"))
                    .hint("`kioku memory calls` shows which are held or failed."))
            }
        }
    }

    /// Seats the call's agent in the call's channel, wherever it has gone since.
    fn call_again(&self, asker: &Call, entry: &Entry) -> Result<Call> {
        if entry.agent == asker.actor.participant {
            return Ok(asker.clone());
        }
        let seat = self.services.store.read(|db| {
            Ok(Seat { channel: kioku_world::channel::get(db, &entry.channel)?, ..Seat::of(db, &entry.agent)? })
        })?;
        let config = self.services.config(&seat.channel.workspace)?;
        let mut call = Call::new(&self.services, seat, &asker.origin, &config, None, &asker.actor.cancel);
        if call.seat.channel.one_shot {
            call.model = Some(entry.shown.model.clone());
        }
        Ok(call)
    }
}

fn shown(call: BackgroundCall, in_flight: &HashMap<CallId, CancellationToken>) -> BackgroundCall {
    match call.state == CallState::Held && in_flight.contains_key(&call.id) {
        true => BackgroundCall { state: CallState::Running, detail: String::new(), ..call },
        false => call,
    }
}
