//! Bringing in the histories of other programs.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::ChannelId;
use crate::wire::methods;

methods! {
    "import": Import => Imported;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Program {
    Codex,
    Claude,
    Pi,
}

impl Program {
    pub const ALL: [Self; 3] = [Self::Codex, Self::Claude, Self::Pi];

    /// As in JSON and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Codex => "codex",
            Self::Claude => "claude",
            Self::Pi => "pi",
        }
    }
}

impl std::fmt::Display for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Codex => "Codex",
            Self::Claude => "Claude Code",
            Self::Pi => "pi",
        })
    }
}

/// Imports one file. One that cannot be read is listed in `failed`; an error means that no file could be imported.
#[derive(Debug, Serialize, Deserialize)]
pub struct Import {
    /// Absolute.
    pub file: PathBuf,
    /// Refuse the history of any other program.
    pub from: Option<Program>,
    pub dry_run: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Imported {
    /// Those that gained something, or would have.
    pub channels: Vec<ImportedChannel>,
    /// Files with nothing new.
    pub unchanged: usize,
    /// Sessions left out because the user has deleted their channels.
    pub deleted: usize,
    pub skipped: Vec<SkippedIn>,
    pub failed: Vec<Failed>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ImportedChannel {
    pub id: ChannelId,
    pub name: String,
    pub from: Program,
    pub file: PathBuf,
    /// False where an earlier import made it.
    pub new: bool,
    /// How many it gained.
    pub messages: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// Counts of the records that were passed over.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Skipped {
    /// Torn, not JSON, or too long.
    pub damaged: usize,
    pub unknown: usize,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct SkippedIn {
    pub file: PathBuf,
    #[serde(flatten)]
    pub records: Skipped,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Failed {
    pub file: String,
    /// Never holds any of the file's contents.
    pub reason: String,
}

impl std::ops::AddAssign for Imported {
    fn add_assign(&mut self, other: Self) {
        self.channels.extend(other.channels);
        self.unchanged += other.unchanged;
        self.deleted += other.deleted;
        self.skipped.extend(other.skipped);
        self.failed.extend(other.failed);
    }
}
