//! Taking and restoring checkpoints.

use kioku_journal::blocking;
use kioku_memory::forget::{Phrases, Tombstones};
use kioku_ops::{Services, definitions};
use kioku_protocol::checkpoint::{
    Checkpoint, CreateCheckpoint, DeleteCheckpoint, GetCheckpoint, ListCheckpoints, RestoreCheckpoint, Restored,
};
use kioku_protocol::{CheckpointId, Code, Error, Result};
use kioku_world::checkpoint::{self, Checkpoints};
use kioku_world::participant;

use super::{Handle, Route, route};
use crate::pause::Pause;
use crate::session::Asked;

pub(super) fn routes() -> Vec<Route> {
    vec![
        route::<CreateCheckpoint>(),
        route::<ListCheckpoints>(),
        route::<GetCheckpoint>(),
        route::<RestoreCheckpoint>(),
        route::<DeleteCheckpoint>(),
    ]
}

impl Handle for CreateCheckpoint {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Checkpoint> {
        let _alone = asked.server.checkpoints.lock().await;
        if let Some(name) = self.name.clone() {
            with_files(asked, move |_, checkpoints| checkpoints.check_unused(&name)).await?;
        }
        let pause = Pause::begin(asked, self.timeout_s).await?;
        save(asked, self.name, None, || drop(pause)).await
    }
}

impl Handle for ListCheckpoints {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Vec<Checkpoint>> {
        with_files(asked, |_, checkpoints| checkpoints.list()).await
    }
}

impl Handle for GetCheckpoint {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Checkpoint> {
        with_files(asked, move |_, checkpoints| checkpoints.resolve(&self.checkpoint)).await
    }
}

impl Handle for DeleteCheckpoint {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Checkpoint> {
        let _alone = asked.server.checkpoints.lock().await;
        let found = GetCheckpoint { checkpoint: self.checkpoint }.handle(asked).await?;
        with_files(asked, |_, checkpoints| checkpoints.delete(&found).and(Ok(found))).await
    }
}

impl Handle for RestoreCheckpoint {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Restored> {
        let services = asked.services();
        let _alone = asked.server.checkpoints.lock().await;
        let found = GetCheckpoint { checkpoint: self.checkpoint }.handle(asked).await?;
        let (copy, found) = with_files(asked, |_, checkpoints| Ok((checkpoints.prepare(&found)?, found))).await?;
        let _pause = Pause::begin(asked, self.timeout_s).await?;
        refuse_if_jobs_run(services)?;
        let kept = save(asked, None, Some(found.id.clone()), || ()).await?;
        let interrupted = end_turns_and_workers(asked).await?;
        let restored = with_files(asked, move |services, _| {
            let present = services.lisp.all_definitions()?;
            let (tombstones, mut held_forgotten) = (services.store.read(Tombstones::of)?, false);
            checkpoint::restore(&services.world, &found, &copy, |change| {
                held_forgotten = tombstones.apply(change, Some(&mut Phrases::default()))?;
                definitions::clear_others(change, &present)?;
                kioku_journal::task::suspend_all(change, "a checkpoint was restored")?;
                kioku_agent::tell_of_restore(change, found.at)
            })?;
            services.store.sync_blocking()?;
            if held_forgotten && let Err(error) = services.store.rewrite() {
                tracing::warn!("the store's file may still hold a forgotten memory: {error}");
            }
            definitions::write_out(services).map_err(|error| {
                error.hint("The world is restored. Its Lisp definitions follow when the server next starts.")
            })?;
            Ok(found)
        });
        Ok(Restored { restored: restored.await?, kept, interrupted })
    }
}

/// Call it during a pause. `fixed` is called as soon as later changes can no longer reach the copy.
async fn save(
    asked: &Asked,
    name: Option<String>,
    replaced_by: Option<CheckpointId>,
    fixed: impl FnOnce(),
) -> Result<Checkpoint> {
    let begun = with_files(asked, |services, checkpoints| {
        Ok((checkpoints.begin(&services.store, name, replaced_by)?, services.lisp.all_definitions()?))
    });
    let (begun, saved) = begun.await?;
    fixed();
    blocking(move || begun.finish(|copy| definitions::store(copy, &saved))).await?
}

/// A job would report to an agent and a channel that know nothing of it, or are gone.
fn refuse_if_jobs_run(services: &Services) -> Result<()> {
    let Some(job) = services.jobs.running(|_| true).into_iter().next() else { return Ok(()) };
    let message =
        format!("@{} has a job running in #{}: `{}`", job.listing.agent, job.listing.channel, job.listing.command);
    Err(Error::new(Code::Busy, message)
        .hint(format!("Nothing was changed. Wait for it, or run `kioku cancel` in {}.", job.workspace.display())))
}

/// Both hold in memory what is about to be replaced. Returns the handles of the agents that were working.
async fn end_turns_and_workers(asked: &Asked) -> Result<Vec<String>> {
    let services = asked.services();
    let agents = services.store.read(participant::agents)?;
    let stopped = asked.server.agents.interrupt(&Vec::from_iter(agents.iter().map(|agent| agent.id.clone()))).await?;
    for worker in services.lisp.status() {
        services.lisp.stop(&worker.key).await?;
    }
    Ok(agents.into_iter().filter(|agent| stopped.contains(&agent.id)).map(|agent| agent.handle).collect())
}

async fn with_files<T: Send + 'static>(
    asked: &Asked,
    work: impl FnOnce(&Services, Checkpoints) -> Result<T> + Send + 'static,
) -> Result<T> {
    let services = asked.services().clone();
    blocking(move || work(&services, Checkpoints::new(&services.home.data_dir))).await?
}
