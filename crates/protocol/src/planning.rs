//! Deep planning: the requests, and a plan as it is stored and shown.

use std::fmt::{self, Write};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::task::{Check, Task};
use crate::text::one_line;
use crate::wire::methods;
use crate::{ChannelId, Error, Millis, PlanId};

methods! {
    "planning.start": StartPlan => Plan;
    "planning.resume": ResumePlan => Plan;
    "planning.list": ListPlans => Vec<Plan>;
    "planning.show": ShowPlan => Plan;
    "planning.cancel": CancelPlan => Plan;
    "planning.delete": DeletePlan => Plan;
    "planning.task": MakeTask => Task;
}

/// Sends the progress as events, and responds when planning has stopped.
#[derive(Debug, Serialize, Deserialize)]
pub struct StartPlan {
    pub problem: String,
    /// The channel whose directory, model and mode are used.
    pub channel: Option<String>,
    pub options: PlanOptions,
}

/// Here and below, `plan` is an ID or a unique prefix of one. Without it, the workspace's latest that fits.
#[derive(Debug, Serialize, Deserialize)]
pub struct ResumePlan {
    pub plan: Option<String>,
    pub options: PlanOptions,
    /// Needed where a request's outcome is unknown.
    pub unknown: Option<Consent>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PlanOptions {
    pub model: Option<String>,
    pub budgets: Budgets<Option<u64>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Consent {
    Resend,
    Skip,
}

/// Newest first, and without their claims.
#[derive(Debug, Serialize, Deserialize)]
pub struct ListPlans {}

#[derive(Debug, Serialize, Deserialize)]
pub struct ShowPlan {
    pub plan: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct CancelPlan {
    pub plan: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct DeletePlan {
    pub plan: String,
}

/// Makes a channel whose agent has the task, and does not wake it.
#[derive(Debug, Serialize, Deserialize)]
pub struct MakeTask {
    pub plan: Option<String>,
    /// The Goal's check, in place of the plan's.
    pub check: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Budgets<T = u64> {
    pub parallel: T,
    pub max_depth: T,
    pub max_nodes: T,
    pub max_requests: T,
    pub max_tokens: T,
    pub timeout_s: T,
}

/// Over all the runs of a plan.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Spent {
    pub requests: u64,
    pub tokens: u64,
    /// The part of `tokens` that no provider reported.
    pub estimated_tokens: u64,
    pub duration_ms: u64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Plan {
    #[serde(flatten)]
    pub progress: Progress,
    pub problem: String,
    pub directory: PathBuf,
    pub workspace: PathBuf,
    pub channel_id: Option<ChannelId>,
    pub model: String,
    /// Why it is not complete.
    pub error: Option<Error>,
    pub summary: String,
    pub steps: Vec<Step>,
    /// What would show that the whole problem is solved.
    pub check: Option<Check>,
    /// They are numbered from 1, in this order.
    pub claims: Vec<Claim>,
    pub created_at: Millis,
}

/// Displays as a tree.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Progress {
    pub id: PlanId,
    pub state: PlanState,
    pub budgets: Budgets,
    pub spent: Spent,
    pub nodes: Vec<Node>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PlanState {
    Running,
    Complete,
    /// A budget ran out.
    Exhausted,
    Cancelled,
    /// The server stopped or crashed.
    Interrupted,
    Failed,
}

/// The work of one planning child.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Node {
    /// An index of `nodes`.
    pub parent: Option<usize>,
    pub stage: Stage,
    pub question: String,
    pub state: NodeState,
    /// Its answer, or why it has none.
    pub summary: String,
    pub requests: u64,
    pub tokens: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// The root, which decomposes the problem, and every subproblem.
    Solve,
    Critique,
    Synthesize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NodeState {
    Waiting,
    /// A request is out.
    Working,
    /// A request went out, and its reply was not stored.
    Unknown,
    Skipped,
    Failed,
    Done,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Step {
    pub text: String,
    /// The numbers of the claims that it rests on.
    pub claims: Vec<usize>,
    pub check: Option<Check>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Claim {
    pub node: usize,
    pub text: String,
    pub kind: ClaimKind,
    pub citations: Vec<Citation>,
    /// Whether the critic found that the excerpts bear it out.
    pub upheld: bool,
    pub objection: Option<String>,
    /// The host works it out anew whenever the plan is shown, like `reason` and the citations' states.
    pub standing: Standing,
    /// What keeps it from being verified.
    pub reason: Option<String>,
}

/// What the child offered a claim as.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ClaimKind {
    Fact,
    Assumption,
    Question,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Verified,
    Provisional,
    Assumed,
    Unresolved,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Citation {
    pub path: String,
    pub line: usize,
    pub lines: usize,
    /// The file's own lines, shortened and without secrets.
    pub excerpt: String,
    /// BLAKE3 of the whole lines. None if the quote was not in the file.
    pub digest: Option<String>,
    pub state: CitationState,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CitationState {
    Fresh,
    Stale,
    Unfounded,
}

impl Progress {
    pub fn in_state(&self, state: NodeState) -> impl Iterator<Item = &Node> {
        self.nodes.iter().filter(move |node| node.state == state)
    }

    fn write_below(&self, f: &mut fmt::Formatter<'_>, parent: Option<usize>, indent: &str) -> fmt::Result {
        let mut children = self.nodes.iter().enumerate().filter(|(_, node)| node.parent == parent).peekable();
        while let Some((index, node)) = children.next() {
            let (branch, stem) = if children.peek().is_some() { ("├─ ", "│  ") } else { ("└─ ", "   ") };
            write!(f, "\n{indent}{branch}{node}")?;
            self.write_below(f, Some(index), &format!("{indent}{stem}"))?;
        }
        Ok(())
    }
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { id, state, budgets, spent, .. } = self;
        let about = if spent.estimated_tokens > 0 { "about " } else { "" };
        write!(f, "Plan {id}: {state}, {}/{} requests, ", spent.requests, budgets.max_requests)?;
        write!(f, "{about}{}/{} tokens, ", spent.tokens, budgets.max_tokens)?;
        write!(f, "{}/{} s", spent.duration_ms / 1000, budgets.timeout_s)?;
        self.write_below(f, None, "")
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = match self.state {
            NodeState::Waiting => "○",
            NodeState::Working => "●",
            NodeState::Unknown => "?",
            NodeState::Skipped | NodeState::Failed => "✗",
            NodeState::Done => "✓",
        };
        write!(f, "{mark} {}", one_line(&self.question, 64))
    }
}

impl fmt::Display for PlanState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Claim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)?;
        self.reason.iter().try_for_each(|reason| write!(f, " ({reason})"))?;
        for Citation { path, line, excerpt, digest, state, .. } in &self.citations {
            let mark = match (state, digest) {
                (CitationState::Fresh, Some(digest)) => format!("{digest:.12}"),
                (CitationState::Stale, _) => "changed since".into(),
                _ => "not found".into(),
            };
            write!(f, "\n    {path}:{line} [{mark}]")?;
            excerpt.lines().try_for_each(|line| write!(f, "\n    > {line}"))?;
        }
        Ok(())
    }
}

impl Plan {
    /// The summary, the steps and the claims. It holds a model's words, so escape it for a terminal.
    pub fn report(&self) -> String {
        let mut text = if self.steps.is_empty() { "There are no steps yet.".into() } else { self.summary.clone() };
        text.push('\n');
        for (step, number) in self.steps.iter().zip(1..) {
            let claims: String = step.claims.iter().map(|claim| format!(" [{claim}]")).collect();
            let check = step.check.as_ref().map(|check| format!("\n   Check: {check}")).unwrap_or_default();
            write!(text, "\n{number}. {}{claims}{check}", step.text).ok();
        }
        text.extend(self.check.as_ref().map(|check| format!("\nDone when: {check}")));
        text.truncate(text.trim_end().len());
        for (standing, heading) in [
            (Standing::Verified, "Verified"),
            (Standing::Provisional, "Provisional"),
            (Standing::Assumed, "Assumed"),
            (Standing::Unresolved, "Unresolved"),
        ] {
            let claims = self.claims.iter().zip(1..).filter(|(claim, _)| claim.standing == standing);
            let listed: String = claims.map(|(claim, number)| format!("\n[{number}] {claim}")).collect();
            write!(text, "\n\n{heading}:{}", if listed.is_empty() { " nothing" } else { &listed }).ok();
        }
        text
    }
}
