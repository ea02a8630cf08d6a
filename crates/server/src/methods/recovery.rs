//! Stopping what runs in a workspace, and getting it going again. None of this needs a model.

use std::path::Path;

use futures_util::future::{join_all, join3};
use kioku_journal::query;
use kioku_protocol::glance::{Health, Recovery, Remedy};
use kioku_protocol::journal::{OpState, Operation};
use kioku_protocol::undo::{Abandon, Cancel, CancelJob, Recover, Recovered, Stopped};
use kioku_protocol::{Code, Error, Method, Result};
use kioku_world::{channel, participant};

use super::{Handle, Route, route};
use crate::session::Asked;

const MAX_LISTED: u32 = 50;

pub(super) fn routes() -> Vec<Route> {
    vec![route::<Cancel>(), route::<CancelJob>(), route::<Recover>(), route::<Abandon>(), route::<Recovery>()]
}

impl Handle for Cancel {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Stopped> {
        stop(asked, &asked.workspace).await
    }
}

impl Handle for CancelJob {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Stopped> {
        let services = asked.services();
        let op = services.store.read(|db| query::resolve(db, &self.job))?;
        let not_running =
            || Error::new(Code::NotFound, format!("{op} is not a running job")).hint("`kioku status` lists those.");
        services.jobs.get(&op).ok_or_else(not_running)?.stop().await;
        services.store.sync().await?;
        let state = services.store.read(|db| query::get(db, &op))?.state;
        Ok(Stopped { agents: Vec::new(), jobs: vec![op], confirmed: state != OpState::Unknown })
    }
}

async fn stop(asked: &Asked, workspace: &Path) -> Result<Stopped> {
    let services = asked.services();
    let (cancel, calls) = asked.server.cancels.lock().remove(workspace).unwrap_or_default();
    cancel.cancel();
    calls.close();
    let here = services.store.read(|db| participant::agents_in(db, workspace))?;
    let ids: Vec<_> = here.iter().map(|agent| agent.id.clone()).collect();
    let mut jobs = Vec::new();
    let mut stop_jobs = || {
        let running = services.jobs.running(|job| job.workspace == *workspace);
        jobs.extend(running.iter().map(|job| job.listing.op.clone()));
        join_all(running.into_iter().map(|job| async move { job.stop().await }))
    };
    let (stopped, ..) = join3(asked.server.agents.interrupt(&ids), stop_jobs(), calls.wait()).await;
    // Again, for one that an agent started just before it stopped.
    stop_jobs().await;
    join_all(worker_keys(asked, workspace)?.iter().map(|(key, _)| services.lisp.abort_pause(key))).await;
    services.language_servers.end_in(workspace);
    services.mcp.retain_in(workspace, |_| false);
    let ended = services.supervisor.end_where(|job| job.workspace() == workspace).await;
    let stopped = stopped?;
    services.store.sync().await?;
    let agents = here.into_iter().filter(|agent| stopped.contains(&agent.id)).map(|agent| agent.handle).collect();
    Ok(Stopped { agents, jobs, confirmed: ended == kioku_sandbox::Ended::Confirmed })
}

impl Handle for Recover {
    async fn handle(self, asked: &Asked) -> Result<Recovered> {
        Ok(Recovered {
            workers: recover(asked, &asked.workspace).await?,
            unresolved: asked.services().store.read(|db| query::unresolved(db, &asked.workspace, u32::MAX))?,
        })
    }
}

/// Returns the owners of the workers that were halted.
async fn recover(asked: &Asked, workspace: &Path) -> Result<Vec<String>> {
    let mut workers = Vec::new();
    for (key, handle) in worker_keys(asked, workspace)? {
        workers.extend(asked.services().lisp.recover(&key).await.then_some(handle));
    }
    asked.server.agents.resume_waiting();
    Ok(workers)
}

impl Handle for Recovery {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Health> {
        let (services, mut stopped) = (asked.services(), None);
        let workspace = services.store.read(|db| channel::get(db, &self.channel))?.workspace;
        match self.action {
            Some(Remedy::Stop) => stopped = Some(stop(asked, &workspace).await?),
            Some(Remedy::Recover) => {
                let _pass = asked.admit(Self::NAME).await?;
                recover(asked, &workspace).await?;
            }
            None => {}
        }
        let (unresolved, recent) = services
            .store
            .read(|db| Ok((query::unresolved(db, &workspace, MAX_LISTED)?, query::log(db, &workspace, MAX_LISTED)?)))?;
        Ok(Health { stopped, workers: super::glance::workers(services, &workspace)?, unresolved, recent })
    }
}

/// The workers that have been used in a workspace, with their owners' handles.
fn worker_keys(asked: &Asked, workspace: &Path) -> Result<Vec<(String, String)>> {
    let services = asked.services();
    let owners = services
        .store
        .read(|db| Ok([participant::agents_in(db, workspace)?, vec![participant::human(db)?]].concat()))?;
    let used = services.lisp.status();
    let keys = owners.into_iter().map(|owner| (kioku_ops::worker_key(&owner, workspace), owner.handle));
    Ok(keys.filter(|(key, _)| used.iter().any(|worker| worker.key == *key)).collect())
}

impl Handle for Abandon {
    async fn handle(self, asked: &Asked) -> Result<Operation> {
        let services = asked.services();
        let operation = services.journal.abandon(&self.op, &self.note)?;
        services.store.sync().await?;
        crate::status::announce(services);
        Ok(operation)
    }
}
