//! Trying a candidate: checks run through the gate, on a copy of the workspace that has the candidate applied.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use kioku_journal::{Command, IntoError, Ran, Started, blocking};
use kioku_protocol::journal::OpState;
use kioku_protocol::text::{one_line, tail};
use kioku_protocol::{Code, Env, Error, Result};
use kioku_reports::Counts;
use kioku_sandbox::{Policy, Stderr, Stdin};
use kioku_workspace::{Capture, Digest, Replica, state_of};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::freeze::invalid;
use super::{Candidate, Checked, Scratch, Trial, look, shelf};
use crate::process::{exec, live, report};
use crate::{Call, Kind, Offered, Operation, Output};

const MAX_CHECKS: usize = 32;
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);
const SHOWN_OUTPUT_BYTES: usize = 1000;
const SHOWN_FAILURES: usize = 3;

/// Runs checks on a scratch copy of the workspace with a candidate applied. `stage:verify` calls it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Verify {
    candidate: String,
    checks: Vec<Check>,
    /// Files and folders that the copy only links to.
    #[serde(default)]
    share: Vec<PathBuf>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Check {
    command: String,
    directory: Option<PathBuf>,
    /// It passes only if a test is seen to pass.
    tests: Option<bool>,
    timeout_s: Option<f64>,
}

/// A copy with a candidate applied.
struct Tree {
    _scratch: Scratch,
    top: PathBuf,
    stamp: Digest,
    /// What makes it this candidate: the observed files, as changed.
    expected: BTreeMap<PathBuf, Option<Digest>>,
}

impl Operation for Verify {
    const NAME: &str = "stage_verify";
    const PART_OF: &str = "exec";
    const KIND: Kind = Kind::Effect;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, call: &Call) -> Result<Output> {
        if !(1..=MAX_CHECKS).contains(&self.checks.len()) {
            return Err(invalid(format!("a verification needs 1 to {MAX_CHECKS} checks"))
                .hint("Give a command. One script can run many."));
        }
        let (candidate, capture) = shelf::with_capture(call, &self.candidate)?;
        let files = call.actor.files();
        let shared = self.share.iter().map(|path| files.name_in_workspace(path).map_err(IntoError::into_error));
        let shared: Vec<_> = shared.collect::<Result<_>>()?;
        let commands: Vec<_> = self.checks.iter().map(|check| check.command(call)).collect::<Result<_>>()?;
        call.gate().admit(&call.actor)?;

        // One folder for each owner, so that its verifications share a sandbox.
        let folder = call.services.staged.copies().join(call.worker_key());
        let mut confined = call.clone();
        confined.actor.policy = Arc::new(Policy::clone(&call.actor.policy).read_only().with_scratch(&folder));
        let linked = shared.clone();
        let copy = shelf::off_thread(call, move |call| Tree::make(call, &folder, &capture, &candidate.item, &linked));
        let copy = Arc::new(copy.await?);
        let checks = run_all(&confined, &copy, &self.checks, commands).await;
        let stamp = copy.stamp;
        blocking(move || drop(copy)).await?;

        let checks = checks?;
        let trial = Trial { passed: checks.iter().all(|check| check.passed), checks, stamp, shared };
        let id = shelf::off_thread(call, move |call| shelf::put(call, Some(&self.candidate), &trial, &[])).await?;
        call.services.store.sync().await?;
        look::summary(call, &id).map(Output::Json)
    }
}

impl Check {
    /// Its directory is relative to the top, as there is no copy yet.
    fn command(&self, call: &Call) -> Result<Command> {
        let env = call.command_env();
        let timeout = self.timeout_s.map(|seconds| exec::duration(":timeout", seconds)).transpose()?;
        let directory = call.actor.files().name_in_workspace(self.directory.as_deref().unwrap_or(Path::new(".")));
        Ok(Command {
            text: self.command.clone(),
            argv: exec::shell_argv(&env, &self.command)?,
            directory: directory.map_err(IntoError::into_error)?,
            env,
            timeout: timeout.filter(|timeout| !timeout.is_zero()).or(Some(DEFAULT_TIMEOUT)),
            stdin: Stdin::Null,
            stderr: Stderr::Merged,
            writes: Vec::new(),
            escalate: None,
        })
    }
}

async fn run_all(call: &Call, copy: &Arc<Tree>, checks: &[Check], commands: Vec<Command>) -> Result<Vec<Checked>> {
    let (mut all, mut go_on) = (Vec::new(), true);
    for (check, mut command) in checks.iter().zip(commands) {
        let text = call.actor.redactor.without_secrets(check.command.as_str());
        let mut checked = Checked { command: one_line(&text, 200), ..Checked::default() };
        if !go_on {
            all.push(Checked { reason: Some("not run".into()), ..checked });
            continue;
        }
        command.directory = copy.top.join(&command.directory);
        if !command.directory.canonicalize().is_ok_and(|real| real.is_dir() && real.starts_with(&copy.top)) {
            let named = check.directory.as_deref().unwrap_or(&call.actor.directory);
            return Err(Error::new(Code::NotFound, format!("the copy has no directory {}", named.display())));
        }
        redirect(&mut command.env, &call.actor.workspace, &copy.top);
        match exec::start(call, command).await? {
            Started::Refused(receipt) => {
                let why = receipt.details.get("message").and_then(Value::as_str).unwrap_or("it was refused");
                (checked.reason, checked.op, go_on) = (Some(format!("not run: {why}")), Some(receipt.op), false);
            }
            Started::Running(running) => {
                let op = running.op().clone();
                let ran = running.finish(live::forward(call)).await;
                // What it left running would write to a copy that is gone, or to the next one.
                call.services.supervisor.end_where(|job| job.label() == op.as_str()).await;
                let (ran, copy) = (ran?, copy.clone());
                let altered = blocking(move || copy.altered()).await?;
                go_on = altered.is_none() && matches!(ran.receipt.state, OpState::Succeeded | OpState::Failed);
                checked.judge(&ran, check.tests == Some(true), altered);
            }
        }
        all.push(checked);
    }
    Ok(all)
}

impl Checked {
    fn judge(&mut self, Ran { receipt, output, .. }: &Ran, needs_tests: bool, altered: Option<PathBuf>) {
        let tests = receipt.details.get("tests");
        let counts = tests.and_then(|tests| Counts::deserialize(tests).ok());
        self.reason = match (altered, counts) {
            (Some(name), _) => Some(format!("it changed {}, so the copy is no longer the candidate", name.display())),
            _ if receipt.state != OpState::Succeeded => Some(report::ending(receipt)),
            (_, Some(counts)) if counts.failed > 0 => Some("exit code 0, but tests failed".into()),
            _ if tests.is_some_and(|tests| tests["incomplete"] == true) => Some("the tests did not finish".into()),
            _ if counts.map_or(needs_tests, |counts| counts.passed == 0) => {
                Some("exit code 0, but no test was seen to pass".into())
            }
            _ => None,
        };
        self.passed = self.reason.is_none();
        self.op = Some(receipt.op.clone());
        self.output = (!self.passed && !output.is_empty()).then(|| tail(output, SHOWN_OUTPUT_BYTES).into());
        self.tests = tests.cloned();
        if let Some(Value::Object(tests)) = &mut self.tests {
            tests.shift_remove("names");
            if let Some(Value::Array(failures)) = tests.get_mut("failures") {
                failures.truncate(SHOWN_FAILURES);
            }
        }
    }
}

pub(super) fn survey(call: &Call, capture: &Capture, shared: &[PathBuf]) -> Result<Replica> {
    let observed = capture.files.keys().cloned().collect();
    call.actor.files().survey(&observed, shared, &call.actor.limits.snapshots).map_err(IntoError::into_error)
}

impl Tree {
    fn make(call: &Call, folder: &Path, capture: &Capture, candidate: &Candidate, shared: &[PathBuf]) -> Result<Self> {
        let require_fresh = || call.actor.files().require_as_captured(capture).map_err(IntoError::into_error);
        require_fresh()?;
        let replica = survey(call, capture, shared)?;
        let mut changes = BTreeMap::new();
        for (name, digest) in &candidate.files {
            changes.insert(name.clone(), digest.and(Some(call.services.staged.bytes(*digest)?)));
        }
        let scratch = Scratch::within(folder)?;
        // Some tools name a project after its folder.
        let top = scratch.path().join(call.actor.workspace.file_name().unwrap_or("workspace".as_ref()));
        let built = replica.build(&top, &changes, || call.actor.cancel.is_cancelled());
        if call.actor.cancel.is_cancelled() {
            return Err(Error::new(Code::Cancelled, "the verification was cancelled"));
        }
        built.map_err(IntoError::into_error)?;
        require_fresh()?;
        let copied = capture.files.iter().filter(|(name, _)| name.iter().all(|part| part != ".git"));
        let observed = copied.filter_map(|(name, state)| {
            state
                .filter(|state| state.kind == kioku_workspace::Kind::File)
                .map(|state| (name.clone(), Some(state.digest)))
        });
        let expected = observed.chain(candidate.files.clone()).collect();
        Ok(Self { _scratch: scratch, top, stamp: replica.stamp(), expected })
    }

    fn altered(&self) -> Option<PathBuf> {
        let digest = |name: &Path| state_of(&self.top.join(name)).map(|state| state.map(|state| state.digest));
        self.expected.iter().find(|(name, expected)| digest(name) != Ok(**expected)).map(|(name, _)| name.clone())
    }
}

/// Keeps tools from finding the real sources, or the real tree's builds, through the environment.
pub fn redirect(env: &mut Env, workspace: &Path, top: &Path) {
    // Cargo would later take what it built here for a fresh build of the real tree.
    env.remove("CARGO_TARGET_DIR");
    // The virtual environment is shared, and so cannot be written.
    env.insert("UV_NO_SYNC".into(), "1".into());
    for name in ["PYTHONPATH", "NODE_PATH"] {
        let given = env.get(name).into_iter().flat_map(std::env::split_paths);
        let mut paths: Vec<_> = given
            .map(|path| path.strip_prefix(workspace).map_or_else(|_| path.clone(), |rest| top.join(rest)))
            .collect();
        // An editable install points at the real sources, and this comes before it.
        if name == "PYTHONPATH" && ["pyproject.toml", "setup.py"].iter().any(|file| top.join(file).exists()) {
            paths.push(Some(top.join("src")).filter(|src| src.is_dir()).unwrap_or_else(|| top.into()));
        }
        if let Some(joined) = std::env::join_paths(paths).ok().filter(|joined| !joined.is_empty()) {
            env.insert(name.into(), joined.to_string_lossy().into_owned());
        }
    }
}
