//! Running checks through the gate, and keeping their receipts as evidence.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use kioku_journal::{Command, Ran, Started, task};
use kioku_protocol::event::EventKind;
use kioku_protocol::task::{Check, CheckStatus, Evidence, Item, Task};
use kioku_protocol::{Code, Error, OpId, Result, now};
use kioku_sandbox::{Stderr, Stdin};
use serde_json::{Value, json};

use super::survey::{Survey, outputs};
use super::{announce, assess, current, verdict};
use crate::process::{self, live};
use crate::{Call, Output, ends};

const TIMEOUT: Duration = Duration::from_secs(30 * 60);

/// A check that writes files, as a first build writes its lock file, leaves itself or another stale once.
const MAX_PASSES: usize = 3;

const OUTPUT_BYTES: usize = 4 << 10;
const MAX_NAMED: usize = 5;

pub struct Verified {
    pub task: Task,
    /// The runs that did not pass, with their output.
    failures: Vec<Value>,
}

impl Verified {
    pub(super) fn new(task: Task) -> Self {
        Self { task, failures: Vec::new() }
    }

    /// For the model.
    pub fn output(&self) -> Output {
        let Self { task, failures } = self;
        let about = json!({ "id": task.id, "state": task.state });
        let mut output = json!({ "task": about, "verified": task.is_verified(), "checks": standing(task) });
        if let ids @ [_, ..] = &Vec::from_iter(task.unanswered().map(|recalled| &recalled.id))[..] {
            output["memories_without_verdict"] = json!(ids);
        }
        if !failures.is_empty() {
            output["failures"] = json!(failures);
        }
        Output::Json(output)
    }
}

/// One line for each check.
fn standing(task: &Task) -> Vec<String> {
    let line = |(name, item): (String, &Item)| {
        let verdict = if item.status == CheckStatus::Fresh { "holds: " } else { "" };
        format!("{name}, `{}`: {verdict}{}", item.check.command, item.standing())
    };
    task.named_checks().map(line).collect()
}

/// Runs each check that is not fresh: the items' first and, once they hold, the Goal's.
pub async fn verify(call: &Call, task: Task) -> Result<Verified> {
    let task = assess(call, task).await?.0;
    let mut verified = Verified::new(keep(call, &task)?.ok_or_else(overtaken)?);
    let (goal, mut failed) = (task.items.len(), Vec::new());
    for _ in 0..MAX_PASSES {
        for (position, check) in Vec::from_iter(task.checks().map(|item| &item.check)).into_iter().enumerate() {
            let status = |task: &Task| task.checks().nth(position).map(|item| item.status);
            let is_due = position < goal || verified.task.items.iter().all(|item| item.status == CheckStatus::Fresh);
            let known = status(&verified.task);
            if !is_due || known == Some(CheckStatus::Fresh) || failed.contains(&&check.command) {
                continue;
            }
            let before = Survey::take(call, &verified.task).await?;
            let ran = run(call, check).await?;
            let (command, directory) = (check.command.clone(), check.directory.clone());
            let trial = Trial { task: verified.task, before, command, directory };
            verified.task = trial.record(call, &ran).await?.ok_or_else(overtaken)?;
            if status(&verified.task) == Some(CheckStatus::Failed) {
                let output = ends(&ran.output, OUTPUT_BYTES, |_, _| "`result` with this op pages them".into());
                verified.failures.push(json!({ "command": check.command, "op": ran.receipt.op, "output": output }));
                failed.push(&check.command);
            }
        }
        if !failed.is_empty() {
            break;
        }
    }
    Ok(verified)
}

/// A run of a registered command, from just before it starts.
pub struct Trial {
    task: Task,
    before: Survey,
    command: String,
    directory: PathBuf,
}

impl Trial {
    /// None unless the caller's live task has a check with exactly this command.
    pub async fn of(call: &Call, command: &Command) -> Result<Option<Self>> {
        let (command, directory) = (command.text.trim().to_owned(), command.directory.clone());
        let is_registered = |check: &Check| check.command == command && check.directory == directory;
        let task =
            current(call)?.filter(|task| task.state.is_live() && task.checks().any(|item| is_registered(&item.check)));
        let Some(task) = task else { return Ok(None) };
        Ok(Some(Self { before: Survey::take(call, &task).await?, task, command, directory }))
    }

    /// Records the run, and says how the task's checks stand.
    pub async fn conclude(self, call: &Call, ran: &Ran) -> Vec<String> {
        match self.record(call, ran).await.and_then(|task| task.ok_or_else(overtaken)) {
            Ok(task) => standing(&task),
            Err(error) => vec![format!("This run is no evidence: {}", error.message)],
        }
    }

    /// Judges every check that has this command. None if the task was stopped or revised meanwhile.
    async fn record(self, call: &Call, ran: &Ran) -> Result<Option<Task>> {
        let Self { mut task, before, command, directory } = self;
        let is_this = |check: &Check| check.command == command && check.directory == directory;
        let after = Survey::take(call, &task).await?;
        let changes = after.changes_since(&before);
        // Nobody can tell who changed a file during a run. One that appears, or changes in two runs, is the check's.
        let earlier = task.checks().filter(|item| is_this(&item.check)).flat_map(|item| &item.evidence);
        let suspected: BTreeSet<_> = earlier.flat_map(|evidence| evidence.suspected.clone()).collect();
        let (mut generated, mut suspects) = (outputs(&task), Vec::new());
        for (path, is_new) in changes.iter().filter(|(path, _)| after.may_be_output(path)) {
            if *is_new || suspected.contains(*path) {
                generated.insert(path.to_path_buf());
            } else if !generated.contains(*path) {
                suspects.push(path.to_path_buf());
            }
        }
        let at = now();
        for (position, item) in Vec::from_iter(task.checks_mut()).into_iter().enumerate() {
            if !is_this(&item.check) {
                continue;
            }
            let verdict = verdict::of_run(call, &item.check, ran).await;
            let disturbed = changes.iter().filter(|(path, _)| after.counts(position, path, &generated));
            let disturbed: Vec<_> = disturbed.take(MAX_NAMED).map(|(path, _)| path.to_string_lossy()).collect();
            (item.status, item.detail) = match &verdict {
                Err(fault) => (CheckStatus::Failed, format!("failed: {fault}")),
                Ok(seen) if disturbed.is_empty() => (CheckStatus::Fresh, seen.clone()),
                Ok(_) => (CheckStatus::Stale, format!("stale: {} changed while it ran", disturbed.join(", "))),
            };
            item.evidence = Some(Evidence {
                op: ran.receipt.op.clone(),
                sources: if disturbed.is_empty() { after.digest(position, &generated) } else { String::new() },
                seen: verdict.unwrap_or_else(|fault| fault),
                generated: generated.iter().cloned().collect(),
                suspected: suspects.clone(),
                at,
            });
        }
        after.weigh(call, &mut task).await?;
        keep(call, &task)
    }
}

/// Stores the standing of its checks, unless the task has moved on.
fn keep(call: &Call, task: &Task) -> Result<Option<Task>> {
    let kept = call.services.store.write(|transaction| {
        let now = task::get(transaction, &task.id)?;
        let is_same = now.state.is_live() && (now.revision, now.generation) == (task.revision, task.generation);
        is_same.then(|| task::save_checks(transaction, task)).transpose()
    })?;
    kept.iter().try_for_each(|task| announce(&call.services, task)).and(Ok(kept))
}

fn overtaken() -> Error {
    Error::new(Code::Cancelled, "the task was stopped or changed while its checks ran")
}

/// Between tool calls the run is shown as a call of its own.
async fn run(call: &Call, check: &Check) -> Result<Ran> {
    let mut call = call.clone();
    // The user gave this very command, so there is nothing to ask them.
    call.actor.auto_approve |= check.by_user;
    if !call.actor.call.is_empty() {
        return execute(&call, check).await;
    }
    call.actor.call = format!("check-{}", OpId::random());
    let (world, source, id, name) = (&call.services.world, &call.actor.source, &call.actor.call, "exec");
    let mut arguments = json!({ "command": check.command });
    call.actor.redactor.remove_secrets(&mut arguments);
    let summary = crate::table::summary(&arguments);
    world.record(source, EventKind::ToolStart { call: id.clone(), name: name.into(), summary, arguments })?;
    let ran = execute(&call, check).await;
    let output = ran.as_ref().map_or_else(Output::error, |Ran { receipt, output, .. }| {
        let output = ends(output, OUTPUT_BYTES, |_, _| "not shown here".into());
        Output::Json(process::of_command(&call, receipt.clone(), &output))
    });
    let (ok, op) = (output.went_well(), ran.as_ref().ok().map(|ran| ran.receipt.op.clone()));
    let result = output.into_text().0;
    world.record(source, EventKind::ToolEnd { call: id.clone(), name: name.into(), ok, result, op })?;
    ran
}

async fn execute(call: &Call, check: &Check) -> Result<Ran> {
    if !check.by_user {
        call.require_tool("exec")?;
    }
    let env = call.command_env();
    let command = Command {
        argv: process::shell_argv(&env, &check.command)?,
        text: check.command.clone(),
        directory: process::directory(call, Some(&check.directory))?,
        env,
        timeout: Some(TIMEOUT),
        stdin: Stdin::Null,
        stderr: Stderr::Merged,
        writes: Vec::new(),
        escalate: None,
    };
    let ran = match process::start(call, command).await? {
        Started::Running(running) => running.finish(live::forward(call)).await,
        Started::Refused(receipt) => {
            let why = receipt.details.get("message").or_else(|| receipt.details.get("error")?.get("message"));
            let why = why.and_then(Value::as_str).unwrap_or("it was refused");
            Err(Error::new(Code::Denied, format!("the check `{}` was not run: {why}", check.command)))
        }
    };
    if call.actor.cancel.is_cancelled() {
        return Err(Error::new(Code::Cancelled, "interrupted while a check ran"));
    }
    ran
}
