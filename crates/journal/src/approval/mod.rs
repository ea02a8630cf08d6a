//! Whether an effect may go ahead, and what a person must be asked first.

mod commands;
pub mod grants;
mod prefix;
mod programs;
mod shell;
#[cfg(test)]
mod tests;
mod writes;

use std::path::Path;
use std::time::Duration;

use kioku_protocol::journal::Prompt;
use kioku_sandbox::{Patterns, runs_later};
use kioku_workspace::{Access, Plan};

use crate::task::pin::Pin;
use crate::{Actor, Journal, Refusal};

/// What the user has decided in advance. The paths that they deny are part of the `Policy`.
#[derive(Default)]
pub struct Rules {
    pub deny_commands: Vec<String>,
    /// Prefixes that run inside the sandbox without a question.
    pub allow_commands: Vec<String>,
    /// Prefixes that run outside it without a question.
    pub allow_escalation: Vec<String>,
    pub allow_paths: Patterns,
    pub confirm_edits: bool,
    pub question_timeout: Option<Duration>,
}

impl Rules {
    /// No pattern, however wide, covers what would run later with more authority.
    fn allows_change(&self, path: &Path) -> bool {
        self.allow_paths.matching(path).is_some() && !runs_later(path)
    }
}

impl Journal {
    /// Asks yes or no, unless `approval = "auto"`. `detail` shows exactly what would be done.
    /// Record a refusal with [`Journal::refuse`].
    pub async fn confirm_unless_auto(&self, actor: &Actor, text: &str, detail: &str) -> Result<(), Refusal> {
        if !actor.auto_approve {
            let prompt = Prompt { text: text.into(), detail: detail.into(), ..Prompt::default() };
            self.questions.confirm(actor, prompt).await?;
        }
        still_wanted(actor)
    }

    /// A target that changes while the question waits fails its plan's own check, just before the write.
    pub(crate) async fn approve_changes(&self, actor: &Actor, plans: &[Plan], diff: &str) -> Result<(), Refusal> {
        let reason = |plan: &Plan| match &plan.access {
            _ if actor.rules.allows_change(&plan.path) => None,
            Access::NeedsApproval(reason) => Some(reason.clone()),
            Access::Allowed => (actor.rules.confirm_edits && !plan.is_noop())
                .then(|| format!("{} would be {}", plan.display, verb(plan))),
        };
        let reasons: Vec<_> = plans.iter().filter_map(reason).collect();
        if !reasons.is_empty() {
            let text = format!("Allow this change? {}.", reasons.join("; "));
            self.questions.confirm(actor, Prompt { text, detail: diff.into(), ..Prompt::default() }).await?;
        }
        still_wanted(actor)
    }
}

fn verb(plan: &Plan) -> &'static str {
    match (plan.before, plan.after) {
        (None, _) => "created",
        (_, None) => "removed",
        _ => "changed",
    }
}

/// The check after approval and again before acting.
pub(crate) fn still_due(actor: &Actor, pin: Option<&Pin>) -> Result<(), Refusal> {
    if pin.is_some_and(Pin::is_superseded) { Err(Refusal::Superseded) } else { still_wanted(actor) }
}

fn still_wanted(actor: &Actor) -> Result<(), Refusal> {
    if actor.cancel.is_cancelled() { Err(Refusal::Cancelled) } else { Ok(()) }
}
