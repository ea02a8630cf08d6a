//! Where a turn takes the decision back end's advice.

use kioku_config::Route;
use kioku_ops::decisions::{Use, is_on};
use kioku_ops::{Call, tasks};
use kioku_protocol::Result;

use super::Turn;
use crate::advice::{model, request};
use crate::route;

impl Turn<'_> {
    /// A model that someone named for the turn or the agent wins.
    pub(super) async fn pick_model(&mut self) -> Result<()> {
        if self.is_child || !self.config.decisions.is_on(Use::ModelChoice) {
            return Ok(());
        }
        let call = self.look_around()?;
        if call.model.is_none() {
            self.picked = model::pick(&call, &self.context).await?;
        }
        self.follow_settings(&call).await
    }

    /// After the human's messages have joined the context.
    pub(super) async fn consider_request(&mut self, call: &mut Call) -> Result<()> {
        let text = std::mem::take(&mut self.request);
        if text.is_empty() {
            return Ok(());
        }
        let (kind, skills) = tokio::join!(request::classify(call, &text), request::suggest_skills(call, &text));
        self.kind = kind;
        let mut hints = Vec::new();
        if let Some(kind) = kind.filter(|kind| kind.is_implementation && !call.actor.policy.is_read_only()) {
            if call.route == Route::Ask && call.actor.attended {
                call.route = route::ask(call).await?;
            }
            if call.may_use("task") && !tasks::current(call)?.is_some_and(|task| task.state.is_live()) {
                hints.push(format!("This looks like {} work. Unless it is small, state a `task` first.", kind.name));
            }
        }
        if let Some(skills) = skills.map(|names| names.join(", ")) {
            call.notify(format!("Suggested skills: {skills}."));
            hints.push(format!("These skills may suit this request: {skills}."));
        }
        if hints.is_empty() { Ok(()) } else { self.remark(call, &hints.join("\n")) }
    }

    pub(super) fn charge_decisions(&mut self) -> Result<()> {
        let usage = std::mem::take(&mut *self.decision_usage.lock());
        if usage.total() == 0 { Ok(()) } else { self.charge(usage) }
    }

    pub(super) fn hear_request(&mut self, call: &Call, text: &str) {
        if is_on(call, Use::Classify) || is_on(call, Use::Skills) {
            self.request.extend([text, "\n"]);
        }
    }

    /// After the model's last word: false if a check sends it back. A child's report is for its parent to weigh, and a
    /// turn at its limit has no step left for it.
    pub(super) async fn is_unchallenged(&mut self, call: &Call) -> Result<bool> {
        self.charge_decisions()?;
        if self.is_child || self.check_limits().is_err() {
            return Ok(true);
        }
        let objection = self.checks.objection(call, self.context.transcript.items(), &self.end.text).await;
        objection.map_or(Ok(true), |objection| self.remark(call, &objection).and(Ok(false)))
    }
}
