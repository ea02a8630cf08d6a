use clap::Args;
use kioku_protocol::deletion::{self, Deleted};
use kioku_protocol::{Method, Result};

use crate::cli::Run;
use crate::context::Context;

/// Delete a channel, and its worktree if that holds no unmerged work
#[derive(Args)]
pub struct DeleteChannel {
    name: String,
    /// An agent that goes with it, or a channel as `channel:NAME`. All of them must be named
    #[arg(long, value_name = "HANDLE", num_args = 1..)]
    with: Vec<String>,
}

impl Run for DeleteChannel {
    fn run(self, context: &mut Context) -> Result<u8> {
        delete(context, &deletion::DeleteChannel { channel: self.name, with: self.with })
    }
}

/// Delete an agent with its context and Lisp worker. Its messages stay
#[derive(Args)]
pub struct DeleteAgent {
    handle: String,
    /// Its children too, and theirs
    #[arg(long, short)]
    recursive: bool,
}

impl Run for DeleteAgent {
    fn run(self, context: &mut Context) -> Result<u8> {
        delete(context, &deletion::DeleteAgent { agent: self.handle, recursive: self.recursive })
    }
}

fn delete(context: &mut Context, request: &impl Method<Response = Deleted>) -> Result<u8> {
    let deleted = context.connect()?.call(request)?;
    context.console.report(&deleted, |Deleted { channels, agents, worktrees, left_behind }| {
        let channels = channels.iter().map(|channel| {
            format!("Deleted #{}. `kioku channel history {}` still shows its messages.", channel.name, channel.id)
        });
        let agents = agents.iter().map(|handle| format!("Deleted @{handle}."));
        let worktrees = worktrees.iter().map(|gone| format!("Removed the worktree and the branch {}.", gone.branch));
        let left_behind = left_behind.iter().map(ToString::to_string);
        channels.chain(agents).chain(worktrees).chain(left_behind).collect::<Vec<_>>().join("\n")
    })?;
    Ok(u8::from(!deleted.left_behind.is_empty()))
}
