//! Making, listing and reading channels.

use kioku_ops::worktree;
use kioku_protocol::channel::{
    ArchiveChannel, Channel as Listed, GetTimeline, History, ListChannels, MarkRead, NewChannel, RenameChannel,
    Timeline,
};
use kioku_protocol::world::{AgentStatus, MAX_MESSAGE_BYTES, Message};
use kioku_protocol::{Code, Error, Result};
use kioku_store::Connection;
use kioku_world::{Change, Channel, channel, message, participant, timeline};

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
        let services = asked.services();
        let store = |change: &Change<'_>, made| {
            let made = channel::create(change, made)?;
            if self.with_agent {
                participant::ensure_agent(change, &made)?;
            }
            channel::describe(change, &made.id)
        };
        if !self.worktree {
            return asked.commit(|change| store(change, draft(change, &self, asked)?)).await;
        }
        let mut call = asked.human_call()?;
        call.actor.auto_approve = true;
        let tree = worktree::create(&call, &services.store.read(|db| draft(db, &self, asked))?.name).await?;
        let made =
            services.world.change(|change| store(change, draft(change, &self, asked)?.in_worktree(tree.clone())));
        if made.is_err() {
            worktree::discard(&call, &tree).await;
        }
        services.store.sync().await.and(made)
    }
}

/// The channel that a request asks for, if it could be stored now.
fn draft(db: &Connection, request: &NewChannel, asked: &Asked) -> Result<Channel> {
    let name = match &request.name {
        Some(name) => channel::bare(name).into(),
        None => channel::free_name(db, &asked.directory.file_name().unwrap_or_default().to_string_lossy())?,
    };
    channel::check_unused(db, &name)?;
    let parent = request.parent.as_ref().map(|parent| channel::resolve(db, parent)).transpose()?;
    Ok(Channel { parent: parent.map(|parent| parent.id), ..Channel::new(name, &asked.directory, &asked.workspace) })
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
            let id = channel::resolve_for_reading(db, &self.channel)?;
            message::history(db, &id, self.after, self.limit, MAX_MESSAGE_BYTES)
        })
    }
}

impl Handle for GetTimeline {
    const NEEDS_ADMISSION: bool = false;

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
