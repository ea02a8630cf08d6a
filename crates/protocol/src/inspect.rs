//! Requests that look at what has changed, and at what an agent's model is sent.

use serde::{Deserialize, Serialize};

use crate::wire::methods;

methods! {
    "workspace.diff": GetDiff => Diff;
    "agent.context": GetContext => Census;
}

/// What the last turn in the client's workspace changed, or all that differs from git's last commit.
#[derive(Debug, Serialize, Deserialize)]
pub struct GetDiff {
    pub uncommitted: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Diff {
    /// What is compared or, where `diff` is empty, why it is.
    pub description: String,
    pub diff: String,
}

/// Without `agent`, the first agent of `channel`, and without that, of the latest channel here.
#[derive(Debug, Serialize, Deserialize)]
pub struct GetContext {
    pub agent: Option<String>,
    pub channel: Option<String>,
}

/// What fills a context.
#[derive(Debug, Serialize, Deserialize)]
pub struct Census {
    pub agent: String,
    /// Largest first.
    pub parts: Vec<Part>,
    pub images: usize,
    /// The provider's count for the last request and its reply.
    pub reported_tokens: Option<u64>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Part {
    pub kind: String,
    pub items: usize,
    pub bytes: usize,
}
