//! The state that a run leaves its plan in, and why.

use kioku_protocol::planning::{NodeState, Plan, PlanState, Stage};
use kioku_protocol::{Code, Error};

use super::Run;

impl Run<'_> {
    pub(super) fn end(&mut self) {
        let progress = &self.plan.progress;
        let is_open = |state| matches!(state, NodeState::Waiting | NodeState::Unknown);
        let is_written =
            progress.nodes.iter().any(|node| (node.stage, node.state) == (Stage::Synthesize, NodeState::Done));
        if is_written && !progress.nodes.iter().any(|node| is_open(node.state)) {
            self.plan.progress.state = PlanState::Complete;
            return;
        }
        let (state, error) = if self.call.services.shutdown.is_cancelled() {
            (PlanState::Interrupted, server_stopped())
        } else if self.call.actor.cancel.is_cancelled() {
            (PlanState::Cancelled, Error::new(Code::Cancelled, "planning was cancelled"))
        } else if let Some(failure) = self.failure.take() {
            (PlanState::Failed, failure)
        } else if let Some(flag) = self.lacking {
            let error = Error::new(Code::LimitExceeded, "planning ran out of budget").hint(format!("Raise {flag}."));
            (PlanState::Exhausted, error)
        } else {
            let failed = progress.in_state(NodeState::Failed).last();
            let why = failed.map_or("a step that it needs was skipped", |node| node.summary.as_str());
            (PlanState::Failed, Error::new(Code::Provider, format!("no plan was written: {why}")))
        };
        conclude(&mut self.plan, state, error);
    }
}

pub fn server_stopped() -> Error {
    Error::new(Code::ServerUnavailable, "kioku stopped while it was planning")
}

/// Ends a plan that is not complete.
pub fn conclude(plan: &mut Plan, state: PlanState, error: Error) {
    let advice = error.hint.as_ref().map(|hint| format!("{hint} ")).unwrap_or_default();
    plan.error = Some(error.hint(format!("{advice}`kioku plan resume {}` goes on.", plan.progress.id)));
    plan.progress.state = state;
}
