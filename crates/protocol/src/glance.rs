//! What a status line and a recovery view show.

use serde::{Deserialize, Serialize};

use crate::ChannelId;
use crate::journal::Operation;
use crate::memory::Memory;
use crate::turn::{Mode, Usage};
use crate::undo::Stopped;
use crate::wire::methods;

methods! {
    "agent.glance": GetGlance => Glance;
    "recovery": Recovery => Health;
}

/// About a channel's first agent. Its cost does not grow with the history.
#[derive(Debug, Serialize, Deserialize)]
pub struct GetGlance {
    pub channel: ChannelId,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Glance {
    /// The one chosen, picked automatically or configured, else the one that was last found for it.
    pub model: Option<String>,
    pub mode: Mode,
    /// In tokens, as of the latest reply.
    pub context_used: Option<u64>,
    pub context_window: Option<u64>,
    /// Of all the agent's calls.
    pub usage: Usage,
    /// In US dollars, of the calls whose cost is known.
    pub cost: Option<f64>,
    pub unpriced_calls: u64,
    /// A failed worker of the workspace, else the agent's, else the human's.
    pub worker: Option<Worker>,
    /// How many of the workspace's operations have an unknown outcome.
    pub unresolved: usize,
    /// How many commands run in the background there.
    #[serde(default)]
    pub jobs: usize,
    /// How many memories wait for approval there, and the oldest, whose freshness is left unchecked.
    pub candidates: usize,
    pub candidate: Option<Box<Memory>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Worker {
    /// A handle.
    pub owner: String,
    /// As in `kioku status`, or `crashed`.
    pub state: String,
    pub failed: bool,
    pub generation: u64,
}

/// Acts on a channel's workspace, which need not be the client's, and then describes it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Recovery {
    pub channel: ChannelId,
    pub action: Option<Remedy>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Remedy {
    /// As `kioku cancel`.
    Stop,
    /// As `kioku recover`.
    Recover,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Health {
    pub stopped: Option<Stopped>,
    pub workers: Vec<Worker>,
    /// Oldest first.
    pub unresolved: Vec<Operation>,
    /// Newest first.
    pub recent: Vec<Operation>,
}
