//! Requests to delete channels and agents. Each deletes all that it names, or nothing.

use serde::{Deserialize, Serialize};

use crate::channel::Worktree;
use crate::wire::methods;
use crate::{ChannelId, Error};

methods! {
    "channel.delete": DeleteChannel => Deleted;
    "agent.delete": DeleteAgent => Deleted;
}

#[derive(Debug, Serialize, Deserialize)]
pub struct DeleteChannel {
    pub channel: String,
    /// All else that goes with it: handles, and channels as `channel:NAME`.
    #[serde(default)]
    pub with: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct DeleteAgent {
    pub agent: String,
    /// Its descendants too.
    #[serde(default)]
    pub recursive: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Deleted {
    pub channels: Vec<DeletedChannel>,
    pub agents: Vec<String>,
    pub worktrees: Vec<Worktree>,
    /// What could not be cleared away afterwards. The channels and agents are gone all the same.
    pub left_behind: Vec<Error>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct DeletedChannel {
    /// Its history can still be read by this.
    pub id: ChannelId,
    pub name: String,
}
