//! Deleting channels and agents, with their workers and worktrees.

use kioku_journal::query;
use kioku_ops::{worker_key, worktree};
use kioku_protocol::channel::Worktree;
use kioku_protocol::deletion::{DeleteAgent, DeleteChannel, Deleted, DeletedChannel};
use kioku_protocol::{Code, Error, ParticipantId, Result};
use kioku_store::Connection;
use kioku_world::deletion::Deletion;
use kioku_world::{Change, participant};

use super::{Handle, Route, route};
use crate::session::Asked;

pub(super) fn routes() -> Vec<Route> {
    vec![route::<DeleteChannel>(), route::<DeleteAgent>()]
}

impl Handle for DeleteChannel {
    async fn handle(self, asked: &Asked) -> Result<Deleted> {
        delete(asked, |db| Deletion::of_channel(db, &self.channel, &self.with)).await
    }
}

impl Handle for DeleteAgent {
    async fn handle(self, asked: &Asked) -> Result<Deleted> {
        delete(asked, |db| Deletion::of_agent(db, &self.agent, self.recursive)).await
    }
}

async fn delete(asked: &Asked, work_out: impl Fn(&Connection) -> Result<Deletion>) -> Result<Deleted> {
    let (services, agents) = (asked.services(), &asked.server.agents);
    let idle = |db: &Connection, working: &[ParticipantId]| require_idle(db, work_out(db)?, working);
    let planned = agents.holding_still(|working| services.store.read(|db| idle(db, working)))?;
    if !planned.worktrees().is_empty() {
        worktree::require_merged(&asked.human_call()?, &planned.worktrees()).await?;
    }
    // Once more, since the world may have changed while git ran.
    let done =
        agents.holding_still(|working| services.world.change(|change| carry_out(change, idle(change, working)?)))?;
    services.store.sync().await?;
    // Whoever waits for these agents' work need wait no more.
    services.activity.send_replace(());
    Ok(clear_away(asked, done).await)
}

/// The deleting transaction. Whatever else is kept for an agent is handed on here.
fn carry_out(change: &Change<'_>, deletion: Deletion) -> Result<Deletion> {
    for agent in &deletion.agents {
        kioku_journal::seen::forget(change, &agent.id)?;
        kioku_journal::task::stop_all_of(change, &agent.id)?;
        kioku_journal::take_untold(change, &agent.id)?;
        kioku_memory::hand_on(change, &agent.id)?;
    }
    deletion.channels.iter().try_for_each(|channel| kioku_replay::stored::delete(change, &channel.id))?;
    deletion.apply(change)?;
    kioku_agent::Learner::withdraw(change).and(Ok(deletion))
}

fn require_idle(db: &Connection, deletion: Deletion, working: &[ParticipantId]) -> Result<Deletion> {
    let busy = deletion.agents.iter().filter(|agent| working.contains(&agent.id));
    let busy: Vec<_> = busy.map(|agent| agent.handle.as_str()).collect();
    if !busy.is_empty() {
        return Err(Error::new(Code::Busy, format!("@{} is working", busy[0]))
            .hint(format!("Wait for that to end, or end it with `kioku agent interrupt {}`.", busy.join(" "))));
    }
    let in_channels = deletion.channels.iter().map(|channel| {
        query::running_in(db, &channel.id, channel.worktree.as_ref().map(|worktree| worktree.path.as_path()))
    });
    for running in in_channels.chain(deletion.agents.iter().map(|agent| query::running_for(db, &agent.id))) {
        if let Some(job) = running?.first() {
            let message =
                format!("job {} (`{}`) of @{} is running in #{}", job.op, job.summary, job.agent, job.channel);
            let hint = format!("Wait for it to end, or end it with `kioku cancel` in {}.", job.directory.display());
            return Err(Error::new(Code::Busy, message).hint(hint));
        }
    }
    Ok(deletion)
}

/// What lies outside the store goes last, so that a crash here leaves something over rather than something missing.
async fn clear_away(asked: &Asked, deletion: Deletion) -> Deleted {
    let (mut worktrees, mut left_behind) = (Vec::new(), Vec::new());
    let mut note = |what: String, error: Error| {
        left_behind.push(Error { message: format!("{what} was left behind: {}", error.message), ..error });
    };
    for agent in &deletion.agents {
        if let Err(error) = asked.services().lisp.delete(agent.id.as_str()).await {
            note(format!("The Lisp worker of @{}", agent.handle), error);
        }
    }
    for channel in &deletion.channels {
        if let Err(error) = kioku_ops::replay::remove_exports(&asked.services().home, Some(&channel.id)) {
            note(format!("The exported recording of #{}", channel.name), error);
        }
    }
    // The last first, since it may have been made from one before it.
    for worktree in deletion.worktrees().into_iter().rev() {
        match remove_worktree(asked, worktree).await {
            Ok(()) => worktrees.push(worktree.clone()),
            Err(error) => note(format!("The worktree {} or its branch", worktree.path.display()), error),
        }
    }
    Deleted {
        channels: deletion.channels.into_iter().map(|gone| DeletedChannel { id: gone.id, name: gone.name }).collect(),
        agents: deletion.agents.into_iter().map(|agent| agent.handle).collect(),
        worktrees,
        left_behind,
    }
}

async fn remove_worktree(asked: &Asked, worktree: &Worktree) -> Result<()> {
    let services = asked.services();
    // The client may be in the very folder that goes.
    worktree::remove(&asked.human_call_in(&worktree.repository, &worktree.repository, None)?, worktree).await?;
    services.lisp.delete(&worker_key(&services.store.read(participant::human)?, &worktree.path)).await
}
