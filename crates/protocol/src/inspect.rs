//! Requests that look at what has changed, and at what an agent's model is sent.

use serde::{Deserialize, Serialize};

use crate::wire::methods;

methods! {
    "workspace.diff": GetDiff => Diff;
    "agent.context": GetContext => Census;
    "agent.compact": Compact => Compacted;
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

/// Summarizes all of an idle agent's context.
#[derive(Debug, Serialize, Deserialize)]
pub struct Compact {
    #[serde(flatten)]
    pub whose: GetContext,
    /// What the summary should dwell on.
    pub focus: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Compacted {
    pub agent: String,
    /// Estimates, for a whole request.
    pub tokens_before: usize,
    pub tokens_after: usize,
    /// How many of the results that stay were cut to their ends.
    pub shortened: usize,
    pub summarized: bool,
    /// The middle of a history that was too long for the summarizer to read.
    pub unread_bytes: usize,
}

impl Compacted {
    pub fn is_change(&self) -> bool {
        self.summarized || self.shortened > 0
    }

    pub fn described(&self) -> String {
        let Self { agent, tokens_before, tokens_after, .. } = self;
        let means = match (self.summarized, self.shortened) {
            (false, 0) => return format!("@{agent} has nothing to compact."),
            (true, 0) => "a summary".into(),
            (false, results) => crate::text::count(results, "shortened result"),
            (true, results) => format!("a summary and {}", crate::text::count(results, "shortened result")),
        };
        let gap = (self.unread_bytes > 0).then(|| {
            format!(
                " The summary leaves out {} from the middle of the history, which was too long for its model. To \
                 avoid that, name one with a larger window as `summary` under [roles].",
                crate::text::size(self.unread_bytes as u64)
            )
        });
        format!(
            "Compacted the context of @{agent} from about {tokens_before} tokens to {tokens_after}, with {means}.{}",
            gap.unwrap_or_default()
        )
    }
}
