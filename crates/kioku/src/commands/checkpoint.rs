use clap::{Args, Subcommand};
use kioku_protocol::checkpoint::{
    Checkpoint as Listed, CreateCheckpoint, DeleteCheckpoint, GetCheckpoint, ListCheckpoints, RestoreCheckpoint,
    Restored,
};
use kioku_protocol::text::{count, size};
use kioku_protocol::{Code, Error, Result};

use crate::cli::{Run, subcommands};
use crate::console::{local_time, table};
use crate::context::Context;

subcommands! {
    /// Save all channels, agents and Lisp definitions, or go back to them. Project files are no part of it
    #[derive(Subcommand)]
    pub enum Checkpoint {
        Create(Create),
        List(List),
        Restore(Restore),
        Delete(Delete),
    }
}

#[derive(Args)]
struct Patience {
    /// How long to wait for work to reach a step boundary
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    timeout: u32,
}

/// Pause work at its next step, save the world, and go on
#[derive(Args)]
pub struct Create {
    name: Option<String>,
    #[command(flatten)]
    patience: Patience,
}

impl Run for Create {
    fn run(self, context: &mut Context) -> Result<u8> {
        context.ask(&CreateCheckpoint { name: self.name, timeout_s: self.patience.timeout }, |made| {
            format!("Made checkpoint {}: {}.", made.label(), contents(made))
        })
    }
}

/// List the checkpoints, oldest first
#[derive(Args)]
pub struct List {}

impl Run for List {
    fn run(self, context: &mut Context) -> Result<u8> {
        let row = |it: &Listed| {
            let name = it.name.clone().or(it.replaced_by.as_ref().map(|other| format!("(before restoring {other})")));
            let (time, held) =
                if it.damaged { ("?".into(), "damaged".into()) } else { (local_time(it.at), contents(it)) };
            [it.id.to_string(), time, name.unwrap_or_default(), size(it.bytes), held]
        };
        context.ask(&ListCheckpoints {}, |all| match all.is_empty() {
            true => "There are no checkpoints. `kioku checkpoint create` makes one.".into(),
            false => table(all.iter().map(row)),
        })
    }
}

/// Go back to a checkpoint, in every workspace. What it replaces is kept as another
#[derive(Args)]
pub struct Restore {
    /// Its name or ID
    checkpoint: String,
    #[command(flatten)]
    patience: Patience,
}

impl Run for Restore {
    fn run(self, context: &mut Context) -> Result<u8> {
        let checkpoint = confirmed(context, self.checkpoint, |label| {
            format!("End all turns and Lisp workers, and take every workspace's channels and agents back to {label}?")
        })?;
        let request = RestoreCheckpoint { checkpoint, timeout_s: self.patience.timeout };
        context.ask(&request, |Restored { restored, kept, interrupted }| {
            let interrupted: String = interrupted.iter().map(|handle| format!("Interrupted @{handle}.\n")).collect();
            format!(
                "{interrupted}Restored {}: {}. Project files were not changed.\n\
                 `kioku checkpoint restore {}` brings back what it replaced.",
                restored.label(),
                contents(restored),
                kept.id
            )
        })
    }
}

/// Delete a checkpoint for good
#[derive(Args)]
pub struct Delete {
    /// Its name or ID
    checkpoint: String,
}

impl Run for Delete {
    fn run(self, context: &mut Context) -> Result<u8> {
        let checkpoint = confirmed(context, self.checkpoint, |label| format!("Delete checkpoint {label} for good?"))?;
        context.ask(&DeleteCheckpoint { checkpoint }, |gone| {
            format!("Deleted checkpoint {}, which frees {}.", gone.label(), size(gone.bytes))
        })
    }
}

/// The ID of the checkpoint, once the user has agreed to the question about it.
fn confirmed(context: &mut Context, checkpoint: String, question: impl FnOnce(&str) -> String) -> Result<String> {
    let found = context.connect()?.call(&GetCheckpoint { checkpoint })?;
    let question = question(found.label());
    match context.confirm(&question) {
        Some(true) => Ok(found.id.to_string()),
        Some(false) => Err(Error::new(Code::Denied, "declined, so nothing was changed")),
        None => Err(Error::new(Code::NeedsHuman, format!("this needs your confirmation: {question}"))
            .hint("Nothing was changed. Run it again with `--yes`.")),
    }
}

fn contents(it: &Listed) -> String {
    let parts = [(it.channels as usize, "channel"), (it.agents as usize, "agent"), (it.messages as usize, "message")];
    parts.map(|(number, noun)| count(number, noun)).join(", ")
}
