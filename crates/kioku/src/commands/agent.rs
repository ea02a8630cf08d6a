use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};
use kioku_client::attachment;
use kioku_protocol::Result;
use kioku_protocol::agent::{self, ApprovePlan, Configure, ListAgents, MoveAgent, NewAgent, Setting};
use kioku_protocol::turn::Mode;
use kioku_protocol::world::{MAX_MESSAGE_BYTES, Stance};

use crate::cli::{Run, subcommands};
use crate::console::table;
use crate::context::Context;

subcommands! {
    /// Make, list, set up, move and stop agents
    #[derive(Subcommand)]
    pub enum Agent {
        New(New),
        List(List),
        Set(Set),
        Approve(Approve),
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
    /// Where it resides
    #[arg(long, value_name = "NAME")]
    channel: String,
    /// The agent whose settings it starts with, and whose authority it cannot exceed
    #[arg(long, value_name = "HANDLE")]
    parent: Option<String>,
    /// Its model, in place of the configured one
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

/// Change an agent's settings, even while it works, or show them
#[derive(Args)]
pub struct Set {
    handle: String,
    /// Its model, in place of the configured one
    #[arg(long, short, value_name = "PROVIDER/MODEL")]
    model: Option<String>,
    /// How hard a reasoning model thinks: none, minimal, low, medium, high, xhigh or max
    #[arg(long)]
    effort: Option<String>,
    /// The confinement
    #[arg(long, value_parser = super::exec::mode_parser())]
    mode: Option<Mode>,
    /// Whether it asks before it edits a file, or only reads and plans
    #[arg(long, value_parser = one_of::<Stance>(["normal", "ask-before-edits", "plan"]))]
    stance: Option<Stance>,
    /// Let these follow the configuration again
    #[arg(long, value_name = "SETTING", value_delimiter = ',')]
    #[arg(value_parser = one_of::<Setting>(["model", "effort", "mode"]))]
    reset: Vec<Setting>,
}

/// Parses the words of an enum as JSON spells them.
pub fn one_of<T>(words: [&'static str; 3]) -> impl TypedValueParser<Value = T>
where
    T: serde::de::DeserializeOwned + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(words).try_map(|word| serde_json::from_value(word.into()))
}

impl Run for Set {
    fn run(self, context: &mut Context) -> Result<u8> {
        let Self { handle, model, effort, mode, stance, reset } = self;
        context.ask(&Configure { agent: handle, model, effort, mode, stance, reset }, |agent| {
            let rows = [
                ("model", agent.model.clone()),
                ("effort", agent.effort.clone()),
                ("mode", agent.mode.map(|mode| mode.to_string())),
                ("stance", Some(format!("{}{}", agent.stance, if agent.read_only { ", read-only" } else { "" }))),
            ];
            table(rows.into_iter().map(|(name, value)| [name.into(), value.unwrap_or_else(|| "as configured".into())]))
        })
    }
}

/// Approve an agent's plan: plan mode ends, and it implements the plan
#[derive(Args)]
pub struct Approve {
    handle: String,
    /// Your edited plan, to follow instead
    #[arg(long, value_name = "FILE")]
    plan: Option<PathBuf>,
}

impl Run for Approve {
    fn run(self, context: &mut Context) -> Result<u8> {
        let read = |path: PathBuf| attachment::read(&context.directory()?, &path, MAX_MESSAGE_BYTES);
        let edited = self.plan.map(read).transpose()?.map(|bytes| attachment::decode(&bytes));
        context.ask(&ApprovePlan { agent: self.handle, edited }, |agent| {
            format!("@{} implements the plan in #{}.", agent.handle, agent.channel)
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
