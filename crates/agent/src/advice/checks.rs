//! A second look at a plan or a final answer, beside what the turn's tools returned.

use std::collections::VecDeque;

use kioku_llm::Item;
use kioku_ops::Call;
use kioku_ops::decisions::{self, Decided, Question, Use, excerpt, is_on};
use kioku_protocol::Code;
use kioku_protocol::event::EventKind;
use kioku_protocol::planning::Plan;
use serde_json::json;

use super::results::exchange;
use super::{REQUEST_BYTES, YES, ask, latest_words, yes_or_no};
use crate::calls::Pending;

const MAX_RESULTS: usize = 16;
const RESULT_BYTES: usize = 800;
const REPLY_BYTES: usize = 6000;

/// How the words begin that send a model back.
pub const SUSPICION: &str = "An automatic check, which can be wrong, suspects that your";

/// A question's name, and what a yes finds.
type Fault = (&'static str, &'static str);

const CONTRADICTED: Fault = ("contradicted", "states something that a tool result contradicts");
const UNSUPPORTED: Fault = ("unsupported", "claims that something was done, run or passed which no tool result shows");
const OF_A_PLAN: [Fault; 4] = [
    ("incomplete", "leaves out something that the user asked for"),
    ("forbidden", "proposes something that the user ruled out"),
    ("unchecked", "proposes changes without saying how they will be checked"),
    CONTRADICTED,
];

#[derive(Default)]
pub struct Checks {
    /// The turn's latest calls, each with its result.
    results: VecDeque<String>,
    left_out: usize,
    has_reconsidered: bool,
}

impl Checks {
    /// Whether a final reply could still be sent back.
    pub fn is_open(&self, call: &Call) -> bool {
        !self.has_reconsidered && is_on(call, usage(call))
    }

    /// `items` end with the results of `calls`.
    pub fn note(&mut self, call: &Call, calls: &[Pending], items: &[Item]) {
        if !self.is_open(call) {
            return;
        }
        for (made, item) in calls.iter().zip(&items[items.len() - calls.len()..]) {
            if let Item::ToolResult { text, .. } = item {
                self.results.push_back(exchange(call, &made.tool_call, text, RESULT_BYTES));
            }
        }
        self.left_out += self.results.drain(..self.results.len().saturating_sub(MAX_RESULTS)).count();
    }

    /// The words that send the model back, once in a turn at most.
    pub async fn objection(&mut self, call: &Call, items: &[Item], reply: &str) -> Option<String> {
        let (usage, faults) = (usage(call), self.faults(call));
        if !self.is_open(call) || faults.is_empty() || reply.trim().is_empty() {
            return None;
        }
        let what = if usage == Use::PlanCheck { "plan" } else { "answer" };
        let state = json!({
            "request": latest_words(call, items.iter()),
            what: excerpt(call, reply, REPLY_BYTES),
            "tool_results": self.results,
            "earlier_results_left_out": self.left_out,
        });
        let decided = ask(call, usage, &format!("a check of the {what}"), state, &questions(what, faults)).await?;
        let found = findings(&decided, faults)?;
        self.has_reconsidered = true;
        call.notify(format!("A check suspects that the {what} {found}. The agent will reconsider it once."));
        Some(format!(
            "{SUSPICION} {what} {found}. Compare it with the request and your tool results. Then give the whole {what} \
             again, corrected if need be."
        ))
    }

    fn faults(&self, call: &Call) -> &'static [Fault] {
        match usage(call) {
            Use::PlanCheck => &OF_A_PLAN,
            _ if self.results.is_empty() => &[],
            // What shows it may be among those left out.
            _ if self.left_out > 0 => &[CONTRADICTED],
            _ => &[CONTRADICTED, UNSUPPORTED],
        }
    }
}

/// The words that send the writer of a deep plan back. A plan has no timeline, so its notices are only shown.
pub async fn objection_to_deep_plan(call: &Call, plan: &Plan) -> Option<String> {
    if !is_on(call, Use::PlanCheck) {
        return None;
    }
    let steps = json!({ "summary": plan.summary, "steps": plan.steps, "check": plan.check });
    let cited = plan.claims.iter().filter(|claim| !claim.citations.is_empty());
    let cited = cited.take(MAX_RESULTS).map(|claim| excerpt(call, &claim.to_string(), RESULT_BYTES));
    let state = json!({
        "request": excerpt(call, &plan.problem, REQUEST_BYTES),
        "plan": excerpt(call, &steps.to_string(), REPLY_BYTES),
        "tool_results": Vec::from_iter(cited),
    });
    let tell = |text| call.show(EventKind::Notice { text });
    let decided = decisions::ask(call, Use::PlanCheck, state, &questions("plan", &OF_A_PLAN)).await;
    if let Some(error) = decided.as_ref().err().filter(|error| error.code != Code::DecisionCancelled) {
        tell(format!("Going on without a check of the plan: {}.", error.message));
    }
    let found = findings(&decided.ok()?, &OF_A_PLAN)?;
    tell(format!("A check suspects that the plan {found}. Its writer will reconsider it once."));
    Some(format!(
        "{SUSPICION} plan {found}. Compare it with the problem and the claims. Then give the whole report again, \
         corrected if need be."
    ))
}

fn questions(what: &str, faults: &[Fault]) -> Vec<Question> {
    let question = |(name, fault): &Fault| yes_or_no(*name, format!("Is it true that the agent's {what} {fault}?"));
    faults.iter().map(question).collect()
}

fn findings(decided: &Decided, faults: &[Fault]) -> Option<String> {
    let found = faults.iter().filter(|(name, _)| decided.choice(name) == Some(YES));
    Some(found.map(|(_, fault)| *fault).collect::<Vec<_>>().join(", and ")).filter(|found| !found.is_empty())
}

fn usage(call: &Call) -> Use {
    if call.seat.participant.settings.plan { Use::PlanCheck } else { Use::AnswerCheck }
}
