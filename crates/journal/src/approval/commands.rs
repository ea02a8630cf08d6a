//! The policy that a command runs under: deny rules first, then allow rules, then a person.

use std::path::Path;

use kioku_protocol::journal::{OpState, Prompt};
use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, Result};
use kioku_sandbox::{Mode, Policy};
use kioku_workspace::Files;
use serde_json::json;

use super::programs::{Reach, name};
use super::writes::{Pinned, Writes};
use super::{grants, prefix, still_wanted};
use crate::{Actor, Command, Journal, Outcome, Refusal};

const MAX_REASON_CHARS: usize = 300;

/// The policy to run under, or the outcome to record in place of running.
type Verdict = Result<Policy, Outcome>;

impl Journal {
    pub(crate) async fn approve_command(&self, actor: &Actor, command: &Command) -> Result<Verdict> {
        if let Some(outcome) = ruled_out(actor, command) {
            return Ok(Err(outcome));
        }
        let directory = Pinned::new(&command.directory);
        let detail = format!("$ {}\nin {}", command.text, command.directory.display());
        let (answer, policy, writes) = match &command.escalate {
            Some(_) if actor.policy.is_read_only() => {
                return Err(Error::new(Code::Denied, "a read-only agent cannot run a command outside the sandbox"));
            }
            Some(reason) if actor.policy.mode() != Mode::Unconfined => {
                let mut allowed = self.store.read(|db| grants::prefixes(db, &actor.workspace))?;
                allowed.extend_from_slice(&actor.rules.allow_escalation);
                let answer = self.approve_escalation(actor, command, &allowed, reason, detail).await;
                (answer, Policy::unconfined(), Writes::default())
            }
            _ => {
                let writes = Writes::needed(&actor.policy, &command.writes)?;
                let answer = self.approve_confined(actor, command, &writes, detail).await;
                (answer, writes.added_to(&actor.policy), writes)
            }
        };
        if let Err(refusal) = answer.and_then(|()| still_wanted(actor)) {
            return Ok(Err(Outcome::refused(refusal)));
        }
        Ok(directory.check().and_then(|()| writes.check()).map(|()| policy).map_err(|void| Outcome::not_applied(&void)))
    }

    async fn approve_escalation(
        &self,
        actor: &Actor,
        command: &Command,
        allowed: &[String],
        reason: &str,
        detail: String,
    ) -> Result<(), Refusal> {
        let at_home = is_in_own_repository(&command.directory, &actor.workspace);
        if at_home && prefix::covers(allowed, &command.text) {
            return Ok(());
        }
        let always = prefix::suggest(&command.text)
            .filter(|prefix| at_home && actor.redactor.without_secrets(prefix.as_str()) == prefix.as_str());
        let text = format!("Run this outside the sandbox? {}", one_line(reason, MAX_REASON_CHARS));
        self.questions.confirm(actor, Prompt { text, detail, always, ..Prompt::default() }).await.map(drop)
    }

    async fn approve_confined(
        &self,
        actor: &Actor,
        command: &Command,
        writes: &Writes,
        detail: String,
    ) -> Result<(), Refusal> {
        if let Some(text) = writes.question(&actor.rules) {
            return self.questions.confirm(actor, Prompt { text, detail, ..Prompt::default() }).await.map(drop);
        }
        if actor.policy.mode() == Mode::Protected && !prefix::covers(&actor.rules.allow_commands, &command.text) {
            return self.confirm_unless_auto(actor, "Run this command?", &detail).await;
        }
        Ok(())
    }
}

/// An agent can make a repository inside the workspace, with hooks of its own for an allowed `git push` to run.
fn is_in_own_repository(directory: &Path, workspace: &Path) -> bool {
    let mut below = directory.ancestors().take_while(|folder| *folder != workspace);
    directory.starts_with(workspace)
        && !below.any(|folder| [".git", "HEAD"].iter().any(|name| folder.join(name).symlink_metadata().is_ok()))
}

/// The outcome for a command that one of the user's deny rules forbids.
fn ruled_out(actor: &Actor, command: &Command) -> Option<Outcome> {
    let rules = &actor.rules.deny_commands;
    if rules.is_empty() && actor.policy.denied().is_empty() {
        return None;
    }
    let Some(reach) = Reach::of(&command.text) else {
        let error = Error::new(Code::LimitExceeded, "the command is too deeply nested to check against the deny rules")
            .hint("Split it into simpler commands.");
        return Some(Outcome::not_applied(&error));
    };
    let by_command = rules.iter().find(|rule| reach.commands.iter().any(|words| prefix::forbids(rule, words)));
    let rule = by_command.map(String::as_str).or_else(|| denied_path(actor, command, &reach))?;
    let message = format!("The user's deny rule `{rule}` forbids this. Do not try to get the same effect another way.");
    Some(Outcome::new(OpState::NotApplied, json!({ "reason": Refusal::Declined, "rule": rule, "message": message })))
}

/// An argument counts as a path only if it exists, since it may as well be a word to search for.
fn denied_path<'a>(actor: &'a Actor, command: &Command, reach: &Reach) -> Option<&'a str> {
    let denied = Some(actor.policy.denied()).filter(|denied| !denied.is_empty())?;
    let files = Files::new(actor.policy.clone(), &command.directory);
    let resolve = |word: &str| match word.strip_prefix("~/").zip(command.env.get("HOME")) {
        Some((rest, home)) => files.resolve(Path::new(home).join(rest)).ok(),
        None => files.resolve(word).ok(),
    };
    let words = reach.commands.iter().filter(|words| !matches!(name(&words[0]), "echo" | "printf")).flatten();
    let named = words.flat_map(|word| [Some(word.as_str()), word.split_once('=').map(|(_, value)| value)]).flatten();
    let existing = named.filter_map(resolve).filter(|path| path.exists());
    let redirected = reach.redirected.iter().filter_map(|word| resolve(word));
    existing.chain(redirected).chain([command.directory.clone()]).find_map(|path| denied.matching(&path))
}
