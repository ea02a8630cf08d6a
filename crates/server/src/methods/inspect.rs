//! Diffs, and what fills a context.

use kioku_journal::{Selection, blocking};
use kioku_ops::{Call, Seat, worktree};
use kioku_protocol::inspect::{Census, Diff, GetContext, GetDiff};
use kioku_protocol::undo::UndoTarget;
use kioku_protocol::{Code, Error, Result};
use kioku_store::Connection;
use kioku_world::{Participant, channel, participant};

use super::{Handle, Route, route};
use crate::session::Asked;

pub(super) fn routes() -> Vec<Route> {
    vec![route::<GetDiff>(), route::<GetContext>()]
}

impl Handle for GetDiff {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Diff> {
        let call = asked.human_call()?;
        if self.uncommitted {
            let diff = worktree::uncommitted(&call).await?;
            let description = if diff.is_empty() { "Nothing is uncommitted." } else { "Since the last commit:" };
            return Ok(Diff { description: description.into(), diff });
        }
        let selection =
            match call.services.store.read(|db| Selection::find(db, &asked.workspace, &UndoTarget::LastTurn)) {
                Err(error) if error.code == Code::NotFound => {
                    let description = "No turn has changed a file here. `--uncommitted` compares with the last commit.";
                    return Ok(Diff { description: description.into(), diff: String::new() });
                }
                found => found?,
            };
        let made = selection.description();
        let diff =
            blocking(move || call.gate().net_diff(&selection, &call.actor.limits, &call.actor.redactor)).await??;
        let outcome = if diff.is_empty() { " left the files as they were" } else { "" };
        Ok(Diff { description: format!("The last turn{outcome}: {made}"), diff })
    }
}

impl Handle for GetContext {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Census> {
        let call = agents_call(&self, asked)?;
        blocking(move || kioku_agent::census(&call)).await?
    }
}

/// A call as the agent would make it, with the client's environment.
pub(super) fn agents_call(whose: &GetContext, asked: &Asked) -> Result<Call> {
    let services = asked.services();
    let seat = services.store.read(|db| Seat::of(db, &agent(db, whose, asked)?.id))?;
    let config = services.config(&seat.channel.workspace)?;
    Ok(Call::new(services, seat, &asked.human_call()?.origin, &config, None, &asked.abort))
}

fn agent(db: &Connection, request: &GetContext, asked: &Asked) -> Result<Participant> {
    let candidates = match (&request.agent, &request.channel) {
        (Some(handle), _) => vec![participant::resolve(db, handle)?],
        (None, Some(name)) => participant::residents(db, &channel::resolve(db, name)?.id)?,
        (None, None) => match channel::latest(db, &asked.directory, &asked.workspace)? {
            Some(latest) => participant::residents(db, &latest.id)?,
            None => Vec::new(),
        },
    };
    candidates.into_iter().find(|candidate| candidate.is_agent()).ok_or_else(|| {
        Error::new(Code::NotFound, "there is no agent here, so there is no context")
            .hint("Name one from `kioku agent list`.")
    })
}
