use clap::{Args, Subcommand};
use kioku_protocol::Result;
use kioku_protocol::function::{Change, ChangeFunction, Function, ListFunctions, ShowFunction, Summary};
use kioku_protocol::text::one_line;

use crate::cli::{Run, subcommands};
use crate::console::{local_time, table};
use crate::context::Context;

/// List, show, roll back or disable the Lisp functions that this repository's agents share
#[derive(Args)]
pub struct Functions {
    #[command(subcommand)]
    action: Option<Action>,
}

subcommands! {
    #[derive(Subcommand)]
    enum Action {
        List(List),
        Show(Show),
        Rollback(Rollback),
        Disable(Disable),
        Enable(Enable),
    }
}

impl Run for Functions {
    fn run(self, context: &mut Context) -> Result<u8> {
        self.action.unwrap_or(Action::List(List {})).run(context)
    }
}

/// Show each function's current revision (the default)
#[derive(Args)]
struct List {}

impl Run for List {
    fn run(self, context: &mut Context) -> Result<u8> {
        let row = |it: &Summary| {
            let (revision, author) = (format!("revision {}", it.revision), format!("@{}", it.author));
            [it.name.clone(), revision, state(it.enabled).into(), author, one_line(&it.description, 80)]
        };
        context.ask(&ListFunctions {}, |functions| match functions.is_empty() {
            true => "No function is shared here. From Lisp, `functions:publish` shares one.".into(),
            false => table(functions.iter().map(row)),
        })
    }
}

/// Show a function's source, schemas and examples
#[derive(Args)]
struct Show {
    name: String,
    /// Another revision than the current one
    #[arg(long, value_name = "N")]
    revision: Option<u32>,
}

impl Run for Show {
    fn run(self, context: &mut Context) -> Result<u8> {
        context.ask(&ShowFunction { name: self.name, revision: self.revision }, |function| {
            let Function { revision, author, published_at, definition, .. } = function;
            let time = local_time(*published_at);
            format!("{}\nRevision {revision}, published by @{author} at {time}:\n\n{definition}", standing(function))
        })
    }
}

/// Make current the revision that the current one replaced. No revision is removed
#[derive(Args)]
struct Rollback {
    name: String,
    /// Any other revision, earlier or later
    #[arg(long, value_name = "N")]
    to: Option<u32>,
}

impl Run for Rollback {
    fn run(self, context: &mut Context) -> Result<u8> {
        context.ask(&ChangeFunction { name: self.name, change: Change::Rollback { to: self.to } }, standing)
    }
}

/// Refuse new calls of a function
#[derive(Args)]
struct Disable {
    name: String,
}

impl Run for Disable {
    fn run(self, context: &mut Context) -> Result<u8> {
        context.ask(&ChangeFunction { name: self.name, change: Change::Disable }, standing)
    }
}

/// Allow calls of a disabled function again
#[derive(Args)]
struct Enable {
    name: String,
}

impl Run for Enable {
    fn run(self, context: &mut Context) -> Result<u8> {
        context.ask(&ChangeFunction { name: self.name, change: Change::Enable }, standing)
    }
}

fn standing(Function { name, current, latest, enabled, .. }: &Function) -> String {
    format!("{name} is {}, at revision {current} of {latest}.", state(*enabled))
}

fn state(enabled: bool) -> &'static str {
    if enabled { "enabled" } else { "disabled" }
}
