//! What a status line shows.

use std::path::Path;

use kioku_journal::query;
use kioku_ops::models::usage;
use kioku_ops::{Seat, Services};
use kioku_protocol::glance::{GetGlance, Glance, Worker};
use kioku_protocol::memory::Memory;
use kioku_protocol::turn::Mode;
use kioku_protocol::{ParticipantId, Result};
use kioku_world::{channel, name, participant};

use super::{Handle, Route, route};
use crate::session::Asked;

pub(super) fn routes() -> Vec<Route> {
    vec![route::<GetGlance>()]
}

impl Handle for GetGlance {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Glance> {
        let services = asked.services();
        let (workspace, agent, used, route) = services.store.read(|db| {
            let agent = participant::residents(db, &self.channel)?.into_iter().find(|resident| resident.is_agent());
            let used = agent.as_ref().map(|agent| usage::so_far(db, &agent.id)).transpose()?;
            let route = agent.as_ref().map(|agent| participant::model_route(db, &agent.id)).transpose()?;
            Ok((channel::get(db, &self.channel)?.workspace, agent, used.unwrap_or_default(), route.flatten()))
        })?;
        let config = services.config(&workspace)?;
        let (handle, settings) = agent.map(|agent| (agent.handle, agent.settings)).unwrap_or_default();
        let picked = route.and_then(|name| config.decisions.picked(&name)).map(|route| route.model.clone());
        let model = settings.model.or(picked).or_else(|| config.model.clone()).or(used.model);
        let mut workers = workers(services, &workspace)?;
        workers.retain(|worker| worker.failed || worker.owner == handle || worker.owner == name::HUMAN);
        let candidates = candidates(asked, &workspace)?;
        Ok(Glance {
            candidates: candidates.len(),
            candidate: candidates.into_iter().next().map(Box::new),
            context_window: model.as_ref().and_then(|model| config.context_window(model)),
            model,
            mode: settings.mode.unwrap_or(config.mode).min(settings.mode_limit.unwrap_or(Mode::Unconfined)),
            worker: workers.into_iter().max_by_key(|worker| (worker.failed, worker.owner == handle)),
            unresolved: services.store.read(|db| query::unresolved_count(db, Some(&workspace)))?,
            jobs: services.jobs.running(|job| job.workspace == workspace).len(),
            ..used
        })
    }
}

fn candidates(asked: &Asked, workspace: &Path) -> Result<Vec<Memory>> {
    let store = &asked.services().store;
    if !store.read(kioku_memory::any_waiting)? {
        return Ok(Vec::new());
    }
    let view = kioku_ops::memory::overview(&asked.human_call_in(workspace, workspace, None)?)?;
    store.read(|db| kioku_memory::list(db, Some(&view), true, None))
}

/// The workers that have been used in a workspace.
pub(super) fn workers(services: &Services, workspace: &Path) -> Result<Vec<Worker>> {
    // Those that a stopping server ends would look as if they had crashed.
    let used = if services.shutdown.is_cancelled() { Vec::new() } else { services.lisp.status() };
    services.store.read(|db| {
        let humans_key = kioku_ops::worker_key(&participant::human(db)?, workspace);
        let here = used.iter().filter_map(|worker| {
            let owner = if worker.key == humans_key {
                name::HUMAN.to_owned()
            } else {
                let seat = Seat::of(db, &serde_json::from_value::<ParticipantId>(worker.key.as_str().into()).ok()?);
                seat.ok().filter(|seat| seat.channel.workspace == workspace)?.participant.handle
            };
            let (state, failed) = worker.condition();
            Some(Worker { owner, state: state.into(), failed, generation: worker.generation })
        });
        Ok(here.collect())
    })
}
