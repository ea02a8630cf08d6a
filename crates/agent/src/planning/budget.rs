//! What a stage may still spend. Each leaves some requests, tokens and time to those after it.

use kioku_llm::Item;
use kioku_protocol::planning::{NodeState, Progress, Stage};

/// Fewer than most text has, so that the estimate errs high.
const BYTES_IN_A_TOKEN: usize = 3;
/// The system prompt and the tools.
const PREAMBLE_TOKENS: u64 = 450;
/// No report fits in less.
const LEAST_OUTPUT: u64 = 512;
pub const MOST_OUTPUT: u64 = 8192;
/// After these a child is told to report.
const REQUESTS_TO_EXPLORE: u64 = 6;
/// The subproblems that the root is expected to leave room for.
const LIKELY_PARTS: u64 = 3;

pub struct Left {
    requests: u64,
    tokens: u64,
    milliseconds: u64,
}

impl Left {
    /// `held` is the output that the requests now out may still bring.
    pub fn of(Progress { budgets, spent, .. }: &Progress, stage: Stage, held: u64) -> Self {
        let (later_requests, eighths) = match stage {
            Stage::Solve => (2, 6),
            Stage::Critique => (1, 7),
            Stage::Synthesize => (0, 8),
        };
        Self {
            requests: budgets.max_requests.saturating_sub(spent.requests + later_requests),
            tokens: (budgets.max_tokens * eighths / 8).saturating_sub(spent.tokens.saturating_add(held)),
            milliseconds: (budgets.timeout_s * 1000 * eighths / 8).saturating_sub(spent.duration_ms),
        }
    }

    /// The most output for a request with this input, or the flag of the budget that forbids it.
    pub fn allow(&self, input: u64) -> Result<u64, &'static str> {
        match self.tokens.saturating_sub(input) {
            _ if self.requests == 0 => Err("--max-requests"),
            _ if self.milliseconds == 0 => Err("--timeout"),
            ..LEAST_OUTPUT => Err("--max-tokens"),
            room => Ok(room.min(MOST_OUTPUT)),
        }
    }

    /// Whether a child that has looked around must report now, so that the others get their share.
    pub fn is_pressing(&self, progress: &Progress, index: usize, input: u64) -> bool {
        let node = &progress.nodes[index];
        let is_open = |state| matches!(state, NodeState::Waiting | NodeState::Working);
        let open = progress.nodes.iter().filter(|other| other.stage == node.stage && is_open(other.state)).count();
        let sharers = open as u64 + if index == 0 { LIKELY_PARTS } else { 0 };
        let share = self.tokens.saturating_add(node.tokens) / sharers.max(1);
        let is_short = self.requests <= sharers || node.tokens.saturating_add(2 * input) > share;
        node.requests >= REQUESTS_TO_EXPLORE || (node.requests > 0 && is_short)
    }
}

/// The input of a request with these items.
pub fn estimate(items: &[Item]) -> u64 {
    PREAMBLE_TOKENS + items.iter().map(tokens).sum::<u64>()
}

pub fn tokens(item: &Item) -> u64 {
    (serde_json::to_string(item).map_or(0, |json| json.len()) / BYTES_IN_A_TOKEN) as u64
}
