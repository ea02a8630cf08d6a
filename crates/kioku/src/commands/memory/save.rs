//! The commands that change what is remembered.

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use kioku_protocol::Result;
use kioku_protocol::memory::{AddMemory, ApproveMemory, EditMemory, ForgetMemories, Kind, Reach, RejectMemory, Saved};
use kioku_protocol::text::{count, one_line};

use super::one_of;
use crate::cli::Run;
use crate::context::Context;
use crate::input;

#[derive(Args)]
struct Fields {
    /// What sort of thing it is; a new memory is a fact
    #[arg(long, value_parser = one_of::<Kind>(Kind::NAMES))]
    kind: Option<Kind>,
    /// Who can recall it; for a new memory, this workspace
    #[arg(long, value_parser = one_of::<Reach>(Reach::NAMES))]
    scope: Option<Reach>,
    /// Make it one agent's private memory
    #[arg(long, value_name = "HANDLE", conflicts_with = "scope")]
    agent: Option<String>,
    /// A file that it is about, whose change makes it stale; may be repeated
    #[arg(long, value_name = "FILE")]
    file: Vec<PathBuf>,
}

/// Save a memory at once
#[derive(Args)]
pub struct Add {
    /// `-` reads standard input
    #[arg(required = true)]
    text: Vec<String>,
    #[command(flatten)]
    fields: Fields,
    /// A later `add` with the same key saves nothing more
    #[arg(long)]
    key: Option<String>,
}

impl Run for Add {
    fn run(self, context: &mut Context) -> Result<u8> {
        let Fields { kind, scope, agent, file: files } = self.fields;
        let (kind, scope) = (kind.unwrap_or_default(), scope.unwrap_or_default());
        let request = AddMemory { text: text(context, &self.text)?, kind, scope, agent, files, key: self.key };
        context.ask(&request, describe)
    }
}

/// Save a new revision, with its files as they are now. What you leave out stays
#[derive(Args)]
#[command(group = ArgGroup::new("change").required(true).multiple(true)
    .args(["text", "kind", "scope", "agent", "file", "no_files", "confirm"]))]
pub struct Edit {
    id: String,
    /// `-` reads standard input
    text: Vec<String>,
    #[command(flatten)]
    fields: Fields,
    /// It is about no file any more
    #[arg(long, conflicts_with = "file")]
    no_files: bool,
    /// It still holds: make a stale memory fresh
    #[arg(long)]
    confirm: bool,
}

impl Run for Edit {
    fn run(self, context: &mut Context) -> Result<u8> {
        let Fields { kind, scope, agent, file } = self.fields;
        let text = (!self.text.is_empty()).then(|| text(context, &self.text)).transpose()?;
        let files = (self.no_files || !file.is_empty()).then_some(file);
        context.ask(&EditMemory { id: self.id, text, kind, scope, agent, files }, describe)
    }
}

fn text(context: &mut Context, words: &[String]) -> Result<String> {
    if words == ["-"] { Ok(input::standard_input(context)?.replace("\r\n", "\n")) } else { Ok(words.join(" ")) }
}

fn describe(Saved { memory, changed, redacted }: &Saved) -> String {
    let what = match (changed, memory.current.revision) {
        (false, _) => format!("Memory {} has that already", memory.id),
        (_, 1) => format!("Saved memory {}", memory.id),
        (_, revision) => format!("Saved revision {revision} of memory {}", memory.id),
    };
    what + if *redacted { ", without the secret in it." } else { "." }
}

#[derive(Args)]
struct Candidate {
    id: String,
    /// The revision that you read; refuse if another waits now
    #[arg(long, value_name = "N")]
    revision: Option<u32>,
}

/// Save a candidate, or a proposed change
#[derive(Args)]
pub struct Approve {
    #[command(flatten)]
    candidate: Candidate,
}

impl Run for Approve {
    fn run(self, context: &mut Context) -> Result<u8> {
        let Candidate { id, revision } = self.candidate;
        context.ask(&ApproveMemory { id, revision }, |it| {
            format!("Saved memory {}: {}", it.id, one_line(&it.current.text, 200))
        })
    }
}

/// Decline a candidate, or a proposed change. It is not proposed again
#[derive(Args)]
pub struct Reject {
    #[command(flatten)]
    candidate: Candidate,
}

impl Run for Reject {
    fn run(self, context: &mut Context) -> Result<u8> {
        let Candidate { id, revision } = self.candidate;
        context.ask(&RejectMemory { id, revision }, |it| match it.kept {
            true => format!("Declined the change. Memory {} stays as it was.", it.id),
            false => format!("Declined {}. Nothing was saved.", it.id),
        })
    }
}

/// Remove memories for good, from checkpoints and backups too
#[derive(Args)]
pub struct Forget {
    #[arg(required = true, value_name = "ID")]
    ids: Vec<String>,
    /// Leave its words where they stand in conversations and receipts
    #[arg(long)]
    keep_history: bool,
}

impl Run for Forget {
    fn run(self, context: &mut Context) -> Result<u8> {
        let forgotten = context.connect()?.call(&ForgetMemories { ids: self.ids, keep_history: self.keep_history })?;
        context.console.report(&forgotten, |it| match (it.ids.join(", "), it.mentions) {
            (ids, _) if ids.is_empty() => "That was forgotten already.".into(),
            (ids, 0) => format!("Forgot {ids}."),
            (ids, places) => {
                format!("Forgot {ids}, and replaced its words in {} of the history.", count(places, "place"))
            }
        })?;
        Ok(forgotten.left_behind.iter().map(|error| context.console.status_of(Some(error))).max().unwrap_or(0))
    }
}
