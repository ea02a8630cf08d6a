//! Making, listing, configuring, moving and interrupting participants.

use kioku_config::Effort;
use kioku_ops::Seat;
use kioku_protocol::agent::{Configure, Interrupt, ListAgents, MoveAgent, NewAgent, Setting, Subscribe};
use kioku_protocol::world::Agent;
use kioku_protocol::{Code, Error, ParticipantId, Result};
use kioku_world::participant::Settings;
use kioku_world::{Participant, channel, participant};

use super::{Handle, Route, route};
use crate::session::Asked;

pub(super) fn routes() -> Vec<Route> {
    vec![
        route::<NewAgent>(),
        route::<ListAgents>(),
        route::<Configure>(),
        route::<MoveAgent>(),
        route::<Subscribe>(),
        route::<Interrupt>(),
    ]
}

pub(super) fn describe(asked: &Asked, id: &ParticipantId) -> Result<Agent> {
    let status = asked.server.agents.status(id);
    asked.services().store.read(|db| participant::get(db, id)?.describe(db, status))
}

impl Handle for NewAgent {
    async fn handle(self, asked: &Asked) -> Result<Agent> {
        let services = asked.services();
        if let Some(model) = &self.model {
            let workspace = services.store.read(|db| channel::resolve(db, &self.channel))?.workspace;
            services.models.choose(&*services.config(&workspace)?, &asked.env, Some(model)).await?;
        }
        let made = asked.commit(|change| {
            let home = channel::resolve(change, &self.channel)?;
            let parent = self.parent.as_ref().map(|parent| participant::resolve(change, parent)).transpose()?;
            let parent = parent.filter(|parent| !parent.is_human());
            let inherited = parent.as_ref().map(|parent| parent.settings.clone()).unwrap_or_default();
            let settings = Settings {
                model: self.model.or(inherited.model.clone()),
                mode_limit: inherited.mode_limit.into_iter().chain(inherited.mode).min(),
                read_only: self.read_only || inherited.is_read_only(),
                plan: false,
                ..inherited
            };
            let agent = Participant::agent(self.handle.strip_prefix('@').unwrap_or(&self.handle), &home);
            participant::create(change, Participant { parent: parent.map(|parent| parent.id), settings, ..agent })
        });
        describe(asked, &made.await?.id)
    }
}

impl Handle for ListAgents {
    const OPEN_TO_AGENTS: bool = true;

    async fn handle(self, asked: &Asked) -> Result<Vec<Agent>> {
        let store = &asked.services().store;
        let mut agents = store.read(|db| {
            participant::agents(db)?
                .iter()
                .map(|agent| agent.describe(db, Default::default()))
                .collect::<Result<Vec<_>>>()
        })?;
        agents.iter_mut().for_each(|agent| agent.status = asked.server.agents.status(&agent.id));
        Ok(agents)
    }
}

impl Handle for Configure {
    async fn handle(self, asked: &Asked) -> Result<Agent> {
        let services = asked.services();
        let Seat { participant: agent, channel } =
            services.store.read(|db| Seat::of(db, &participant::resolve(db, &self.agent)?.id))?;
        if agent.is_human() {
            return Err(Error::new(Code::Usage, format!("@{} is you, not an agent", agent.handle))
                .hint("`kioku agent list` shows the agents."));
        }
        self.effort.as_deref().map(str::parse::<Effort>).transpose()?;
        if let Some(model) = &self.model {
            services.config(&channel.workspace)?.resolve_model(model, &asked.env)?;
        }
        if let Some(limit) = agent.settings.mode_limit.filter(|limit| self.mode > Some(*limit)) {
            let message = format!("@{} cannot have more authority than its parent had, which is {limit}", agent.handle);
            return Err(Error::new(Code::Denied, message).hint("Make a new agent with `kioku agent new`."));
        }
        let saved = asked.commit(|change| {
            let mut agent = participant::get(change, &agent.id)?;
            let (settings, keeps) = (&mut agent.settings, |setting| !self.reset.contains(&setting));
            settings.model = self.model.or(settings.model.take().filter(|_| keeps(Setting::Model)));
            settings.effort = self.effort.or(settings.effort.take().filter(|_| keeps(Setting::Effort)));
            settings.mode = self.mode.or(settings.mode.filter(|_| keeps(Setting::Mode)));
            if let Some(stance) = self.stance {
                settings.set_stance(stance);
            }
            participant::save_settings(change, &agent)
        });
        saved.await?;
        describe(asked, &agent.id)
    }
}

impl Handle for MoveAgent {
    async fn handle(self, asked: &Asked) -> Result<Agent> {
        let moved = asked.commit(|change| {
            let agent = participant::resolve(change, &self.agent)?;
            participant::move_to(change, &agent, &channel::resolve(change, &self.channel)?).and(Ok(agent.id))
        });
        describe(asked, &moved.await?)
    }
}

impl Handle for Subscribe {
    async fn handle(self, asked: &Asked) -> Result<Agent> {
        let changed = asked.commit(|change| {
            let id = participant::resolve(change, &self.agent)?.id;
            participant::subscribe(change, &id, &channel::resolve(change, &self.channel)?, self.subscribed).and(Ok(id))
        });
        describe(asked, &changed.await?)
    }
}

impl Handle for Interrupt {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Vec<String>> {
        let mut agents = Vec::new();
        asked.services().store.read(|db| {
            for reference in &self.agents {
                let agent = participant::resolve(db, reference)?;
                agents.extend(participant::descendants(db, &agent.id)?);
                agents.push(agent);
            }
            Ok(())
        })?;
        agents.sort_by(|a, b| a.handle.cmp(&b.handle));
        agents.dedup();
        let ids: Vec<_> = agents.iter().map(|agent| agent.id.clone()).collect();
        let stopped = asked.server.agents.interrupt(&ids).await?;
        Ok(agents.into_iter().filter(|agent| stopped.contains(&agent.id)).map(|agent| agent.handle).collect())
    }
}
