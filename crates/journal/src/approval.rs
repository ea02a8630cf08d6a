//! Whether an effect may go ahead, and what a person must be asked first.

use kioku_protocol::journal::Prompt;
use kioku_protocol::{Code, Error, Result};
use kioku_sandbox::{Mode, Policy, Write};
use kioku_workspace::{Access, Plan};

use crate::{Actor, Command, Journal, Refusal};

impl Journal {
    pub(crate) async fn approve_changes(&self, actor: &Actor, plans: &[Plan], diff: &str) -> Result<(), Refusal> {
        let reason = |plan: &Plan| match &plan.access {
            Access::NeedsApproval(reason) => Some(reason.clone()),
            Access::Allowed => None,
        };
        let reasons: Vec<_> = plans.iter().filter_map(reason).collect();
        if !reasons.is_empty() {
            let text = format!("Allow this change? {}.", reasons.join("; "));
            self.questions.confirm(actor, Prompt { text, detail: diff.into(), ..Prompt::default() }).await?;
        }
        if actor.cancel.is_cancelled() { Err(Refusal::Cancelled) } else { Ok(()) }
    }

    pub(crate) async fn approve_command(
        &self,
        actor: &Actor,
        command: &Command,
        question: Option<String>,
    ) -> Result<(), Refusal> {
        if let Some(text) = question {
            let detail = format!("$ {}\nin {}", command.text, command.directory.display());
            self.questions.confirm(actor, Prompt { text, detail, ..Prompt::default() }).await?;
        }
        if actor.cancel.is_cancelled() { Err(Refusal::Cancelled) } else { Ok(()) }
    }
}

/// The policy that the command would run under, and what a person must be asked first.
pub(crate) fn authority(actor: &Actor, command: &Command) -> Result<(Policy, Option<String>)> {
    let policy = Policy::clone(&actor.policy);
    if let Some(reason) = &command.escalate {
        if policy.is_read_only() {
            return Err(Error::new(Code::Denied, "a read-only agent cannot run a command outside the sandbox"));
        }
        if policy.mode() != Mode::Unconfined {
            return Ok((Policy::unconfined(), Some(format!("Run this outside the sandbox? {reason}"))));
        }
    }
    let mut outside = Vec::new();
    for path in &command.writes {
        match policy.may_write(path) {
            Write::Allowed => {}
            Write::NeedsApproval(_) => outside.push(kioku_sandbox::nearest_existing(path).to_owned()),
            Write::Denied(reason) => return Err(Error::new(Code::Denied, reason)),
        }
    }
    if outside.is_empty() {
        let asks = policy.mode() == Mode::Protected && !actor.auto_approve;
        return Ok((policy, asks.then(|| "Run this command?".into())));
    }
    let listed: Vec<_> = outside.iter().map(|path| path.display().to_string()).collect();
    Ok((policy.with_writes(outside), Some(format!("Let this command write to {}?", listed.join(", ")))))
}
