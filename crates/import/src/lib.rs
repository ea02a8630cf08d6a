//! Finding and reading the histories of Codex, Claude Code and pi. Nothing here writes.
//!
//! A file is read a line at a time: once by [`History::open`], for its sessions and their branches, and again by
//! [`History::read`], for what was said in one of them.

mod claude;
mod codex;
pub mod find;
mod history;
mod lines;
mod pi;
mod record;
mod tree;

use std::path::PathBuf;

pub use history::History;
use kioku_protocol::Millis;
use kioku_protocol::import::Program;
use serde_json::Value;

/// One conversation.
#[derive(Debug, Clone)]
pub struct Session {
    pub program: Program,
    /// The program's own name for it.
    pub id: String,
    /// The session that it was forked from or started by.
    pub parent: Option<String>,
    /// Whether its prompts came from an agent rather than a person.
    pub delegated: bool,
    pub directory: Option<PathBuf>,
    /// Its name, or else the start of its first prompt.
    pub title: String,
    /// Whether it goes on from a file that is not there.
    pub lacks_start: bool,
}

/// One thing that happened in a session.
#[derive(Debug)]
pub struct Entry {
    pub part: Part,
    pub at: Millis,
    /// The same whenever this is read, even from a copied or reformatted file, and unique in the session.
    pub key: i64,
    /// Its record's place in the file.
    pub position: usize,
    /// For a summary, the position from which earlier entries stay beside it.
    pub keeps_from: Option<usize>,
    /// False on a branch that the user went back from.
    pub current: bool,
    /// It happened in the parent, before this session began.
    pub inherited: bool,
}

#[derive(Debug, Clone)]
pub enum Part {
    Prompt(String),
    Reasoning(String),
    Reply(String),
    Call {
        id: String,
        name: String,
        arguments: Value,
    },
    Result {
        id: String,
        text: String,
        is_error: bool,
    },
    /// What the program told both the user and the model.
    Notice(String),
    /// What it told the model alone.
    Background(String),
    /// Took the place of the earlier context, or of all of it but the prompts.
    Summary {
        text: String,
        keeps_prompts: bool,
    },
    /// The user went back to an earlier point.
    Rewind,
}

impl Part {
    /// What identifies it. Stored keys derive from this, so it never changes.
    fn identity(&self) -> (&'static str, &str) {
        match self {
            Self::Prompt(text) => ("prompt", text),
            Self::Reasoning(text) => ("reasoning", text),
            Self::Reply(text) => ("reply", text),
            Self::Call { id, .. } => ("call", id),
            Self::Result { id, .. } => ("result", id),
            Self::Notice(text) => ("notice", text),
            Self::Background(text) => ("background", text),
            Self::Summary { text, .. } => ("summary", text),
            Self::Rewind => ("rewind", "rewind"),
        }
    }

    fn is_blank(&self) -> bool {
        !matches!(self, Self::Call { .. } | Self::Result { .. }) && self.identity().1.trim().is_empty()
    }
}

/// The same bytes on every machine for the `role` (a channel, say) of one session.
pub fn digest(program: Program, session: &str, role: &str) -> [u8; 32] {
    blake3::hash(format!("{}\0{role}\0{session}", program.name()).as_bytes()).into()
}
