//! Watching and stopping the server.

use kioku_journal::query;
use kioku_protocol::server::{GetStatus, Status, Stop, Vouch, Watch};
use kioku_protocol::world::AgentStatus;
use kioku_protocol::{Code, Error, Result};
use kioku_world::{channel, participant};

use super::{Handle, Route, route};
use crate::feed::Feed;
use crate::session::Asked;

const MAX_UNRESOLVED_SHOWN: usize = 3;

pub(super) fn routes() -> Vec<Route> {
    vec![route::<Watch>(), route::<Vouch>(), route::<Stop>(), route::<GetStatus>()]
}

impl Handle for Watch {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<()> {
        let mut feed = Feed::open(asked.services(), self.after)?;
        feed.channel = self.channel;
        asked.follow(feed);
        Ok(())
    }
}

impl Handle for Vouch {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<()> {
        if self.pids.iter().any(|pid| asked.services().supervisor.owns(*pid)) {
            return Err(Error::new(Code::Denied, "this is for people, and kioku started the process that asks")
                .hint("Agents use their tools."));
        }
        Ok(())
    }
}

impl Handle for Stop {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<()> {
        if self.only_if_idle
            && let Some(occupation) = asked.server.occupation(1)
        {
            return Err(Error::new(Code::Busy, occupation));
        }
        asked.services().shutdown.cancel();
        Ok(())
    }
}

impl Handle for GetStatus {
    const OPEN_TO_AGENTS: bool = true;

    async fn handle(self, asked: &Asked) -> Result<Status> {
        let (services, workspace) = (asked.services(), &asked.workspace);
        let here = services.store.read(|db| participant::agents_in(db, workspace))?;
        let statuses: Vec<_> = here.iter().map(|agent| asked.server.agents.status(&agent.id)).collect();
        let mut waiting = services.journal.questions.waiting();
        let (agents, mut unresolved) = services.store.read(|db| {
            // The human resides in one channel but acts anywhere.
            waiting.retain(|question| {
                question.agent == kioku_world::name::HUMAN
                    || channel::get(db, &question.channel_id).is_ok_and(|channel| channel.workspace == *workspace)
            });
            let is_put_away = |id| channel::get(db, id).is_ok_and(|channel| channel.archived);
            let agents = here.iter().zip(statuses);
            let agents = agents.filter(|(agent, status)| *status != AgentStatus::Idle || !is_put_away(&agent.channel));
            let agents = agents.map(|(agent, status)| agent.describe(db, status));
            Ok((agents.collect::<Result<_>>()?, query::unresolved(db, workspace, u32::MAX)?))
        })?;
        let unresolved_total = unresolved.len();
        unresolved.truncate(MAX_UNRESOLVED_SHOWN);
        Ok(Status {
            workspace: workspace.clone(),
            agents,
            workers: services.lisp.status().iter().map(|worker| serde_json::json!(worker)).collect(),
            jobs: services
                .jobs
                .running(|job| job.workspace == *workspace)
                .iter()
                .map(|job| job.listing.clone())
                .collect(),
            waiting,
            unresolved,
            unresolved_total,
            notices: notices(asked).unwrap_or_else(|error| vec![error.to_string()]),
        })
    }
}

fn notices(asked: &Asked) -> Result<Vec<String>> {
    let (services, config) = (asked.services(), asked.config()?);
    let mut notices = config.notices.clone();
    notices.extend(services.admission.is_closed().then(|| "Work is paused for a checkpoint.".into()));
    notices.extend(services.journal.space_warnings(&kioku_ops::limits(&services.home, &config))?);
    notices.extend(services.journal.snapshots.notice(&asked.workspace));
    notices.extend(super::learning::notice(asked)?);
    Ok(notices)
}
