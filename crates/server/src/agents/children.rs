//! Telling parents of children that ended without a report of their own, and freeing children's workers.

use std::sync::Arc;

use kioku_ops::Services;
use kioku_protocol::turn::{TurnEnd, TurnStatus};
use kioku_protocol::{Code, Error, MessageId, ParticipantId, Result};
use kioku_store::Connection;
use kioku_world::delegation::{self, Delegation};
use kioku_world::{Change, participant};

use super::{Agents, State};

const INTERRUPTED: &str = "was interrupted before it finished.";
const CUT_OFF: &str = "was cut off before it finished, as kioku stopped. Mention it to have it go on.";

impl Agents {
    /// Reports the open delegations that `is_stopped` picks. A parent is woken if `wakes` says so.
    pub(super) fn report_interrupted(
        &self,
        state: &State,
        change: &Change<'_>,
        is_stopped: impl Fn(&Delegation) -> bool,
        wakes: impl Fn(&ParticipantId) -> bool,
    ) -> Result<()> {
        for owed in delegation::all_open(change)?.into_iter().filter(is_stopped) {
            owed.close_with_notice(change, INTERRUPTED, wakes(&owed.parent))?;
            // The parent's turn may have ended well, but its work has not.
            if let Some(origin) = self.services.origins.get(owed.cause).filter(|_| !wakes(&owed.parent)) {
                let error = Error::new(Code::Cancelled, "interrupted while children were at work");
                origin.turns.lock().push((owed.parent, TurnEnd::stopped_by(error)));
            }
            if !state.working.contains_key(&owed.child) {
                let services = self.services.clone();
                self.services.tasks.spawn(async move { free_worker(&services, &owed.child).await });
            }
        }
        Ok(())
    }

    /// Reports the children that nothing will wake again, such as those that were at work when the server died.
    pub(super) fn report_stranded(&self, state: &State) -> Result<()> {
        for owed in self.services.store.read(delegation::all_open)? {
            if !state.working.contains_key(&owed.child) && self.services.store.read(|db| owed.is_due(db))? {
                self.services.world.change(|change| owed.close_with_notice(change, CUT_OFF, true))?;
            }
        }
        Ok(())
    }
}

/// Reports how a turn ended, unless its reply was the report or the child has more to wait for.
pub(super) fn report_end(change: &Change<'_>, agent: &ParticipantId, end: &TurnEnd, stopping: bool) -> Result<()> {
    let Some(owed) = delegation::of(change, agent)?.filter(|owed| owed.is_open) else { return Ok(()) };
    let fate = match (&end.error, end.status) {
        (None, _) if owed.is_due(change)? => "finished, and wrote no report.".into(),
        (None, _) => return Ok(()),
        (_, TurnStatus::Interrupted) => if stopping { CUT_OFF } else { INTERRUPTED }.into(),
        (Some(error), TurnStatus::NeedsHuman) => format!("stopped, and needs a person: {error}"),
        (Some(error), _) => format!("failed: {error}"),
    };
    owed.close_with_notice(change, &fate, true)
}

/// Whether a report for `cause` is still to come. None is from a child that cannot run, or waits for one that cannot.
pub(super) fn awaits_report(db: &Connection, state: &State, cause: MessageId) -> Result<bool> {
    for owed in delegation::all_open(db)?.into_iter().filter(|owed| owed.cause == Some(cause)) {
        let below = participant::descendants(db, &owed.child)?.into_iter().map(|agent| agent.id);
        if !below.chain([owed.child]).any(|agent| state.parked.contains_key(&agent)) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Frees the worker of a child whose turn, for these causes, ended its task. One that the human goes on with keeps it.
pub(super) async fn free_if_done(
    services: &Arc<Services>,
    agent: &ParticipantId,
    was_open: bool,
    causes: &[MessageId],
) {
    if let Ok(Some(now)) = services.store.read(|db| delegation::of(db, agent))
        && !now.is_open
        && (was_open || now.cause.is_some_and(|cause| causes.contains(&cause)))
    {
        free_worker(services, agent).await;
    }
}

async fn free_worker(services: &Services, child: &ParticipantId) {
    if let Err(error) = services.lisp.release(child.as_str()).await {
        tracing::warn!("the worker of the child {child} was not freed: {error}");
    }
}
