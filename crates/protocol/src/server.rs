//! Requests about the connection and the server itself.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::journal::{Operation, Question};
use crate::wire::methods;
use crate::world::Agent;
use crate::{ChannelId, Env, Millis, OpId};

methods! {
    "hello": Hello => ServerInfo;
    "abort": Abort => ();
    "watch": Watch => ();
    "vouch": Vouch => ();
    "server.stop": Stop => ();
    "status": GetStatus => Status;
    "doctor": Doctor => Vec<Finding>;
    "repair": Repair => Vec<Finding>;
}

/// The first request of a connection.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Hello {
    pub directory: PathBuf,
    pub env: Env,
    /// Whether a person can answer a question through this client.
    pub attended: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ServerInfo {
    pub pid: u32,
    pub build: Build,
}

/// Which binary a process runs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Build {
    pub version: String,
    /// The binary's modification time, which orders builds of one version.
    pub stamp: Millis,
}

impl Build {
    pub fn is_newer_than(&self, other: &Self) -> bool {
        let numbers = |build: &Self| -> Vec<u64> { build.version.split(['.', '-']).flat_map(str::parse).collect() };
        (numbers(self), self.stamp) > (numbers(other), other.stamp)
    }
}

/// Interrupts the work that this connection's open requests began. Each still gets its response.
#[derive(Debug, Serialize, Deserialize)]
pub struct Abort {}

/// Fails with `DENIED` if kioku started the client, or any of these processes, for which the client is about to act.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Vouch {
    pub pids: Vec<u32>,
}

/// Asks for events from now on, in place of any earlier choice.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Watch {
    /// Only this channel's; all channels' when absent.
    pub channel: Option<ChannelId>,
    /// Send the stored events after this one first.
    pub after: Option<i64>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Stop {
    /// Fail with `BUSY` if there is work, a live worker or another client.
    pub only_if_idle: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct GetStatus {}

/// What goes on in the client's workspace.
#[derive(Debug, Serialize, Deserialize)]
pub struct Status {
    pub workspace: PathBuf,
    pub agents: Vec<Agent>,
    pub workers: Vec<serde_json::Value>,
    pub jobs: Vec<Job>,
    pub waiting: Vec<Question>,
    /// The oldest few operations whose outcome is unknown.
    pub unresolved: Vec<Operation>,
    pub unresolved_total: usize,
    pub notices: Vec<String>,
}

/// A command running in the background.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Job {
    pub op: OpId,
    pub command: String,
    pub agent: String,
    pub channel: String,
    pub started_at: Millis,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Doctor {}

/// Mends the stored histories after a backup, and checks them again.
#[derive(Debug, Serialize, Deserialize)]
pub struct Repair {}

/// The result of trying one part of the installation.
#[derive(Debug, Serialize, Deserialize)]
pub struct Finding {
    pub name: String,
    pub ok: bool,
    pub detail: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_version_outranks_the_stamp_and_compares_by_number() {
        let build = |version: &str, stamp| Build { version: version.into(), stamp };
        assert!(build("0.10.0", 1).is_newer_than(&build("0.9.0", 2)));
        assert!(build("0.9.0", 2).is_newer_than(&build("0.9.0", 1)));
        assert!(!build("0.9.0", 1).is_newer_than(&build("0.9.0", 1)));
    }
}
