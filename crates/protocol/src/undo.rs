//! Taking work back, stopping it, and settling what is unknown.

use serde::{Deserialize, Serialize};

use crate::OpId;
use crate::journal::Operation;
use crate::wire::methods;

methods! {
    "undo.preview": PreviewUndo => UndoPlan;
    "undo": Undo => Undone;
    "abandon": Abandon => Operation;
    "cancel": Cancel => Stopped;
    "cancel-job": CancelJob => Stopped;
    "recover": Recover => Recovered;
    "gc": Collect => Collected;
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum UndoTarget {
    /// The last turn in the client's workspace that changed a file and is not undone.
    LastTurn,
    /// Operations, by ID or unique prefix, each with those that it caused.
    Operations(Vec<String>),
}

/// Changes nothing.
#[derive(Debug, Serialize, Deserialize)]
pub struct PreviewUndo {
    pub target: UndoTarget,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Undo {
    pub target: UndoTarget,
    /// Restore what can be, instead of refusing when some file cannot.
    pub partial: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct UndoPlan {
    /// The operations taken back, oldest first.
    pub undoes: Vec<OpId>,
    /// The same in a line, for people.
    pub description: String,
    pub files: Vec<UndoFile>,
    /// Why the files may hold more, or less, than these operations' own work.
    pub warnings: Vec<String>,
}

impl UndoPlan {
    /// Whether it would write something, and nothing stands in its way.
    pub fn can_apply(&self) -> bool {
        self.files.iter().any(|file| file.action.writes()) && !self.files.iter().any(|file| file.action.blocks())
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct UndoFile {
    pub path: String,
    pub action: UndoAction,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl UndoFile {
    /// The path, with the reason if there is one.
    pub fn described(&self) -> String {
        self.reason.as_ref().map_or_else(|| self.path.clone(), |reason| format!("{}: {reason}", self.path))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum UndoAction {
    Restore,
    Remove,
    /// Restore, keeping a later edit.
    Merge,
    /// It is already as before.
    Unchanged,
    Conflict,
    /// Its copy is gone or damaged.
    Lost,
    /// By rule it never had a copy.
    NotKept,
    /// A new folder that holds something else by now.
    Stays,
}

impl UndoAction {
    pub fn verb(self) -> &'static str {
        match self {
            Self::Restore => "restore",
            Self::Remove => "remove",
            Self::Merge => "merge",
            Self::Unchanged => "unchanged",
            Self::Stays => "leave",
            Self::Conflict => "conflict",
            Self::Lost | Self::NotKept => "cannot restore",
        }
    }

    pub fn writes(self) -> bool {
        matches!(self, Self::Restore | Self::Remove | Self::Merge)
    }

    /// Whether it stops an undo that is not partial.
    pub fn blocks(self) -> bool {
        matches!(self, Self::Conflict | Self::Lost)
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Undone {
    #[serde(flatten)]
    pub operation: Operation,
    #[serde(flatten)]
    pub plan: UndoPlan,
    /// What stopped it part of the way.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<crate::Error>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Abandon {
    pub op: String,
    pub note: String,
}

/// Stops all that runs in the client's workspace.
#[derive(Debug, Serialize, Deserialize)]
pub struct Cancel {}

/// Stops one background job, and nothing else.
#[derive(Debug, Serialize, Deserialize)]
pub struct CancelJob {
    /// Its operation's ID, or the start of that.
    pub job: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Stopped {
    /// The handles of the agents that were working.
    pub agents: Vec<String>,
    pub jobs: Vec<OpId>,
    /// Whether every process is known to have ended.
    pub confirmed: bool,
}

impl Stopped {
    pub fn describe(&self) -> String {
        let Self { agents, jobs, confirmed } = self;
        let agents = agents.iter().map(|handle| format!("@{handle}"));
        let stopped: Vec<_> = agents.chain((!jobs.is_empty()).then(|| crate::text::count(jobs.len(), "job"))).collect();
        let start = if stopped.is_empty() { String::new() } else { format!("Stopped {}. ", stopped.join(", ")) };
        match confirmed {
            true => start + "Nothing runs here now.",
            false => start + "Some process has not confirmed its end; see `kioku status`.",
        }
    }
}

/// Lets the stopped or crashed workers of the client's workspace start afresh.
#[derive(Debug, Serialize, Deserialize)]
pub struct Recover {}

#[derive(Debug, Serialize, Deserialize)]
pub struct Recovered {
    /// The owners of those workers.
    pub workers: Vec<String>,
    /// Operations that still need `kioku abandon`.
    pub unresolved: Vec<Operation>,
}

/// Frees space: what has expired, and then the oldest until half of each limit is free.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Collect {
    /// All backups, snapshots and saved output instead.
    pub all: bool,
    pub dry_run: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Collected {
    pub backup_bytes: u64,
    pub snapshot_bytes: u64,
    pub staged_bytes: u64,
    pub recording_bytes: u64,
    pub output_bytes: u64,
    /// The operations whose backups go, so that they cannot be undone any more.
    pub operations: u64,
    pub deleted: bool,
}

impl Collected {
    pub fn bytes(&self) -> u64 {
        self.backup_bytes + self.snapshot_bytes + self.staged_bytes + self.recording_bytes + self.output_bytes
    }
}
