//! Making, listing and reading channels.

use kioku_protocol::channel::{
    ArchiveChannel, Channel as Listed, GetTimeline, History, ListChannels, MarkRead, NewChannel, RenameChannel,
    Timeline,
};
use kioku_protocol::world::{AgentStatus, MAX_MESSAGE_BYTES, Message};
use kioku_protocol::{Code, Error, Result};
use kioku_world::{Channel, channel, message, participant, timeline};

use super::{Handle, Route, route};
use crate::session::Asked;

const MAX_PAGE: u32 = 1000;

pub(super) fn routes() -> Vec<Route> {
    vec![
        route::<NewChannel>(),
        route::<ListChannels>(),
        route::<RenameChannel>(),
        route::<ArchiveChannel>(),
        route::<History>(),
        route::<GetTimeline>(),
        route::<MarkRead>(),
    ]
}

impl Handle for NewChannel {
    async fn handle(self, asked: &Asked) -> Result<Listed> {
        let made = asked.commit(|change| {
            let name = match &self.name {
                Some(name) => channel::bare(name).into(),
                None => channel::free_name(change, &asked.directory.file_name().unwrap_or_default().to_string_lossy())?,
            };
            let parent = self.parent.as_ref().map(|parent| channel::resolve(change, parent)).transpose()?;
            let made = Channel {
                parent: parent.map(|parent| parent.id),
                ..Channel::new(name, &asked.directory, &asked.workspace)
            };
            let made = channel::create(change, made)?;
            if self.with_agent {
                participant::ensure_agent(change, &made)?;
            }
            channel::describe(change, &made.id)
        });
        made.await
    }
}

impl Handle for ListChannels {
    const OPEN_TO_AGENTS: bool = true;

    async fn handle(self, asked: &Asked) -> Result<Vec<Listed>> {
        asked.services().store.read(|db| channel::list(db, self.archived_too))
    }
}

impl Handle for RenameChannel {
    async fn handle(self, asked: &Asked) -> Result<Listed> {
        let renamed = asked.commit(|change| {
            let found = channel::resolve(change, &self.channel)?;
            channel::rename(change, &found, channel::bare(&self.name))?;
            channel::describe(change, &found.id)
        });
        renamed.await
    }
}

impl Handle for ArchiveChannel {
    async fn handle(self, asked: &Asked) -> Result<Listed> {
        let services = asked.services();
        let found = services.store.read(|db| channel::resolve(db, &self.channel))?;
        let mut agents = services.store.read(|db| participant::residents(db, &found.id))?;
        agents.retain(|resident| self.archived && !resident.is_human());
        if let Some(busy) = agents.iter().find(|agent| asked.server.agents.status(&agent.id) != AgentStatus::Idle) {
            return Err(Error::new(Code::Busy, format!("@{} is working in #{}", busy.handle, found.name))
                .hint(format!("Wait for its turn to end, or end it with `kioku agent interrupt {}`.", busy.handle)));
        }
        asked.commit(|change| channel::set_archived(change, &found, self.archived)).await?;
        for agent in agents {
            services.lisp.release(agent.id.as_str()).await?;
        }
        services.store.read(|db| channel::describe(db, &found.id))
    }
}

impl Handle for History {
    const OPEN_TO_AGENTS: bool = true;

    async fn handle(self, asked: &Asked) -> Result<Vec<Message>> {
        asked.services().store.read(|db| {
            let found = channel::resolve(db, &self.channel)?;
            message::history(db, &found.id, self.after, self.limit, MAX_MESSAGE_BYTES)
        })
    }
}

impl Handle for GetTimeline {
    async fn handle(self, asked: &Asked) -> Result<Timeline> {
        asked.services().store.read(|db| {
            let id = channel::resolve(db, &self.channel)?.id;
            let events = timeline::before(db, &id, self.before.unwrap_or(i64::MAX), self.limit.min(MAX_PAGE))?;
            Ok(Timeline { channel: channel::describe(db, &id)?, events, position: timeline::end(db)? })
        })
    }
}

impl Handle for MarkRead {
    async fn handle(self, asked: &Asked) -> Result<()> {
        asked.services().world.change(|change| {
            channel::mark_read(change, &channel::resolve(change, &self.channel)?, self.seq.unwrap_or(i64::MAX))
        })
    }
}
