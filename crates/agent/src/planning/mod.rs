//! Deep planning: read-only children decompose a problem and solve its parts, one more criticises their claims, and
//! the last writes the plan. A child is no participant: it is a stored conversation that the host drives, one
//! request at a time, so that each request is on the disk and within the budgets before it goes out.

mod briefs;
mod budget;
mod evidence;
mod reports;
mod run;
pub mod stored;
mod tools;

pub use evidence::assess;
use kioku_ops::Call;
use kioku_ops::models::Purpose;
use kioku_protocol::planning::{Budgets, Node, NodeState, Plan, PlanState, Progress, Spent, Stage};
use kioku_protocol::text::one_line;
use kioku_protocol::{ChannelId, PlanId};
pub use run::run;

const PURPOSE: Purpose = Purpose("plan");

/// The most characters of a question, a claim or a step.
const MAX_TEXT_CHARS: usize = 800;

/// A plan with the three nodes that each has.
pub fn draft(call: &Call, problem: &str, channel_id: Option<ChannelId>, model: String, budgets: Budgets) -> Plan {
    let problem = call.actor.redactor.without_secrets(problem.trim()).into_owned();
    let nodes = vec![
        node(None, Stage::Solve, &problem),
        node(None, Stage::Critique, "Critique"),
        node(None, Stage::Synthesize, "Synthesis"),
    ];
    Plan {
        progress: Progress { id: PlanId::random(), state: PlanState::Running, budgets, spent: Spent::default(), nodes },
        problem,
        directory: call.actor.directory.clone(),
        workspace: call.actor.workspace.clone(),
        channel_id,
        model,
        error: None,
        summary: String::new(),
        steps: Vec::new(),
        check: None,
        claims: Vec::new(),
        created_at: kioku_protocol::now(),
    }
}

fn node(parent: Option<usize>, stage: Stage, question: &str) -> Node {
    let question = one_line(question, MAX_TEXT_CHARS);
    Node { parent, stage, question, state: NodeState::Waiting, summary: String::new(), requests: 0, tokens: 0 }
}

/// The nodes above one, the nearest first.
fn ancestors(nodes: &[Node], index: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(nodes[index].parent, |above| nodes[*above].parent)
}
