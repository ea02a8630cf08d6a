use clap::{Args, Subcommand};
use kioku_protocol::Result;
use kioku_protocol::agent::{self, ListAgents, MoveAgent, NewAgent};

use crate::cli::{Run, subcommands};
use crate::console::table;
use crate::context::Context;

subcommands! {
    /// Make, list, move and stop agents
    #[derive(Subcommand)]
    pub enum Agent {
        New(New),
        List(List),
        Move(Move),
        Subscribe(Subscribe),
        Unsubscribe(Unsubscribe),
        Interrupt(Interrupt),
        Delete(super::delete::DeleteAgent),
    }
}

/// Make an agent that resides in a channel
#[derive(Args)]
pub struct New {
    handle: String,
    #[arg(long, value_name = "NAME")]
    channel: String,
    /// The agent whose settings it starts with, and whose authority it cannot exceed
    #[arg(long, value_name = "HANDLE")]
    parent: Option<String>,
    #[arg(long, short, value_name = "PROVIDER/MODEL")]
    model: Option<String>,
    /// It can read and run commands, but cannot change the workspace
    #[arg(long)]
    read_only: bool,
}

impl Run for New {
    fn run(self, context: &mut Context) -> Result<u8> {
        let Self { handle, channel, parent, model, read_only } = self;
        context.ask(&NewAgent { handle, channel, parent, model, read_only }, |agent| {
            format!("Made @{} in #{}.", agent.handle, agent.channel)
        })
    }
}

/// List all agents
#[derive(Args)]
pub struct List {}

impl Run for List {
    fn run(self, context: &mut Context) -> Result<u8> {
        context.ask(&ListAgents {}, |agents| match agents.is_empty() {
            true => "There are no agents yet.".into(),
            false => table(agents.iter().map(|agent| {
                let parent = agent.parent.as_ref().map(|parent| format!("child of @{parent}")).unwrap_or_default();
                [format!("@{}", agent.handle), format!("#{}", agent.channel), agent.status.to_string(), parent]
            })),
        })
    }
}

/// Move a participant. Its next step runs in the new channel and directory
#[derive(Args)]
pub struct Move {
    handle: String,
    channel: String,
}

impl Run for Move {
    fn run(self, context: &mut Context) -> Result<u8> {
        context.ask(&MoveAgent { agent: self.handle, channel: self.channel }, |agent| {
            format!("@{} resides in #{}.", agent.handle, agent.channel)
        })
    }
}

/// Have a participant get every message of a channel, and be woken by it
#[derive(Args)]
pub struct Subscribe {
    handle: String,
    channel: String,
}

impl Run for Subscribe {
    fn run(self, context: &mut Context) -> Result<u8> {
        let request = agent::Subscribe { agent: self.handle, channel: self.channel, subscribed: true };
        context.ask(&request, |agent| format!("@{} is subscribed.", agent.handle))
    }
}

/// End a subscription
#[derive(Args)]
pub struct Unsubscribe {
    handle: String,
    channel: String,
}

impl Run for Unsubscribe {
    fn run(self, context: &mut Context) -> Result<u8> {
        let request = agent::Subscribe { agent: self.handle, channel: self.channel, subscribed: false };
        context.ask(&request, |agent| format!("@{} is not subscribed.", agent.handle))
    }
}

/// End the turns of agents and of their children. Their jobs go on
#[derive(Args)]
pub struct Interrupt {
    #[arg(required = true)]
    handle: Vec<String>,
}

impl Run for Interrupt {
    fn run(self, context: &mut Context) -> Result<u8> {
        context.ask(&agent::Interrupt { agents: self.handle }, |stopped| match stopped.is_empty() {
            true => "None of them was working.".into(),
            false => format!("Interrupted @{}.", stopped.join(", @")),
        })
    }
}
