//! Taking a child's report into the plan. Nothing in one is trusted: it is bounded, and its quotes are looked up.

use kioku_ops::Call;
use kioku_ops::models::Consulted;
use kioku_protocol::planning::{ClaimKind, Plan, Stage, Step};
use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, Result};
use serde::Deserialize;
use serde_json::Value;

use super::evidence::{self, Quote, claim};
use super::{MAX_TEXT_CHARS, ancestors, node};

const MAX_ENTRIES: usize = 20;
const MAX_CITATIONS: usize = 4;
const MAX_STEPS: usize = 50;
const MAX_SUMMARY_CHARS: usize = 2000;

/// Each stage fills in its own fields. Models write `null` for an empty list.
#[derive(Deserialize)]
struct Report {
    summary: String,
    facts: Option<Vec<Fact>>,
    assumptions: Option<Vec<String>>,
    questions: Option<Vec<String>>,
    subproblems: Option<Vec<String>>,
    upheld: Option<Vec<usize>>,
    objections: Option<Vec<Objection>>,
    steps: Option<Vec<Proposed>>,
    check: Option<Value>,
}

#[derive(Deserialize)]
struct Fact {
    text: String,
    citations: Option<Vec<Quote>>,
}

#[derive(Deserialize)]
struct Objection {
    claim: usize,
    reason: String,
}

#[derive(Deserialize)]
struct Proposed {
    text: String,
    claims: Option<Vec<usize>>,
    check: Option<Value>,
}

/// Fails, and changes nothing, if the reply is no report.
pub async fn take(call: &Call, plan: &mut Plan, index: usize, reply: &Consulted) -> Result<()> {
    let report: Report = reply.json()?;
    let summary = one_line(&report.summary, MAX_SUMMARY_CHARS);
    let mut claims = Vec::new();
    match plan.progress.nodes[index].stage {
        Stage::Solve => {
            for fact in few(report.facts, MAX_ENTRIES) {
                let mut stated = claim(index, ClaimKind::Fact, &fact.text);
                for quote in few(fact.citations, MAX_CITATIONS) {
                    stated.citations.push(evidence::cite(call, quote).await?);
                }
                claims.push(stated);
            }
            claims.extend(texts(report.assumptions).map(|text| claim(index, ClaimKind::Assumption, &text)));
            let left_out = texts(report.subproblems).filter_map(|question| branch(plan, index, &question));
            claims.extend(left_out.map(|text| claim(index, ClaimKind::Question, &text)));
        }
        Stage::Critique => {
            let (upheld, objections) = (report.upheld.unwrap_or_default(), report.objections.unwrap_or_default());
            for (claim, number) in plan.claims.iter_mut().zip(1..) {
                let objection = objections.iter().find(|objection| objection.claim == number);
                claim.objection = objection.map(|objection| one_line(&objection.reason, MAX_TEXT_CHARS));
                claim.upheld = upheld.contains(&number);
            }
        }
        Stage::Synthesize => {
            // A check that the `task` tool would refuse, such as one that cannot fail, is left out.
            let check = |stated: Option<Value>| kioku_ops::tasks::check_from(call, stated?).ok();
            let step = |step: Proposed| Step {
                text: one_line(&step.text, MAX_TEXT_CHARS),
                claims: few(step.claims, MAX_ENTRIES)
                    .filter(|number| (1..=plan.claims.len()).contains(number))
                    .collect(),
                check: check(step.check),
            };
            let steps: Vec<_> = few(report.steps, MAX_STEPS).map(step).collect();
            if steps.is_empty() {
                return Err(Error::new(Code::Provider, format!("the plan of {} has no steps", reply.model)));
            }
            (plan.summary, plan.steps, plan.check) = (summary.clone(), steps, check(report.check));
        }
    }
    claims.extend(texts(report.questions).map(|text| claim(index, ClaimKind::Question, &text)));
    for new in claims {
        // A second critique may well ask what the first did.
        if !plan.claims.iter().any(|old| (old.node, old.kind, &old.text) == (new.node, new.kind, &new.text)) {
            plan.claims.push(new);
        }
    }
    plan.progress.nodes[index].summary = summary;
    Ok(())
}

/// Adds a subproblem to the tree, or else returns it as an open question.
fn branch(plan: &mut Plan, parent: usize, question: &str) -> Option<String> {
    let (nodes, budgets) = (&mut plan.progress.nodes, &plan.progress.budgets);
    let child = node(Some(parent), Stage::Solve, question);
    if nodes.iter().any(|other| other.question == child.question) {
        return None;
    }
    let spent = if ancestors(nodes, parent).count() as u64 + 1 >= budgets.max_depth {
        "depth"
    } else if nodes.len() as u64 >= budgets.max_nodes {
        "nodes"
    } else {
        nodes.push(child);
        return None;
    };
    Some(format!("Beyond the budget of {spent}: {question}"))
}

fn few<T>(list: Option<Vec<T>>, most: usize) -> std::iter::Take<std::vec::IntoIter<T>> {
    list.unwrap_or_default().into_iter().take(most)
}

fn texts(list: Option<Vec<String>>) -> impl Iterator<Item = String> {
    few(list, MAX_ENTRIES).filter(|text| !text.trim().is_empty())
}
