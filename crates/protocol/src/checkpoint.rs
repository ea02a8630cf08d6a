//! Requests about checkpoints. One is named by its name or a unique prefix of its ID.

use serde::{Deserialize, Serialize};

use crate::wire::methods;
use crate::{CheckpointId, Millis};

methods! {
    "checkpoint.create": CreateCheckpoint => Checkpoint;
    "checkpoint.list": ListCheckpoints => Vec<Checkpoint>;
    "checkpoint.get": GetCheckpoint => Checkpoint;
    "checkpoint.restore": RestoreCheckpoint => Restored;
    "checkpoint.delete": DeleteCheckpoint => Checkpoint;
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Checkpoint {
    pub id: CheckpointId,
    pub name: Option<String>,
    pub at: Millis,
    /// For one that a restore made of what it replaced: the checkpoint that it restored.
    pub replaced_by: Option<CheckpointId>,
    pub channels: u32,
    pub agents: u32,
    pub messages: i64,
    pub bytes: u64,
    /// Its file cannot be read, so only `id` and `bytes` are known.
    pub damaged: bool,
}

impl Checkpoint {
    /// What a person calls it.
    pub fn label(&self) -> &str {
        self.name.as_deref().unwrap_or(self.id.as_str())
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct CreateCheckpoint {
    pub name: Option<String>,
    /// How long to wait for work to reach a step boundary.
    pub timeout_s: u32,
}

/// Oldest first.
#[derive(Debug, Serialize, Deserialize)]
pub struct ListCheckpoints {}

#[derive(Debug, Serialize, Deserialize)]
pub struct GetCheckpoint {
    pub checkpoint: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct RestoreCheckpoint {
    pub checkpoint: String,
    pub timeout_s: u32,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Restored {
    pub restored: Checkpoint,
    /// The world that it replaced.
    pub kept: Checkpoint,
    /// The handles of the agents whose turns it ended.
    pub interrupted: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct DeleteCheckpoint {
    pub checkpoint: String,
}
