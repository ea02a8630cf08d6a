//! Commands as Lisp runs them: with arguments that no shell sees, input, and the two output streams apart.

use std::borrow::Cow;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use kioku_journal::{Command, IntoError, MARKER, Receipt, Started, query};
use kioku_protocol::journal::OpState;
use kioku_protocol::text::head;
use kioku_protocol::{Code, Env, Error, Result};
use kioku_sandbox::{Policy, Stderr, Stdin};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{exec, input, jobs, live, report};
use crate::{Call, Kind, Offered, Operation, Output};

/// What a `Capture` keeps.
const MAX_OUTPUT_BYTES: u64 = 8 << 20;
const SHOWN_INPUT_BYTES: usize = 4 << 10;

/// Runs a program (`argv`) or a bash `command`. `run`, `shell` and `start-job` call it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RunCommand {
    argv: Option<Vec<String>>,
    command: Option<String>,
    directory: Option<PathBuf>,
    location: Option<Location>,
    input: Option<String>,
    env: Option<Env>,
    timeout_s: Option<f64>,
    writes: Option<Vec<PathBuf>>,
    escalate: Option<String>,
    background: Option<bool>,
    /// Send a message when the job ends.
    notify: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Location {
    Workspace,
    Scratch,
}

impl Operation for RunCommand {
    const NAME: &str = "run_command";
    const PART_OF: &str = "exec";
    const KIND: Kind = Kind::Effect;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, call: &Call) -> Result<Output> {
        let scratch = call.services.lisp.scratch_dir(&call.worker_key());
        let command = self.command(call, &scratch)?;
        let mut call = call.clone();
        self.input.as_deref().map_or(Ok(()), exec::refuse_marker)?;
        let unsaved = self.env.iter().flatten().map(|(name, value)| (export(name, value), export(name, MARKER)));
        call.actor.redactor = Arc::new(call.actor.redactor.saving_instead(unsaved));
        // Each policy has a runner of its own, so only a command that asks for the folder gets it.
        if self.location == Some(Location::Scratch) || command.text.contains(&*scratch.to_string_lossy()) {
            call.actor.policy = Arc::new(Policy::clone(&call.actor.policy).with_scratch(scratch));
        }
        if self.background == Some(true) {
            let options = jobs::Options { input: self.input, quiet: self.notify != Some(true) };
            return Output::json(jobs::start(&call, command, options).await?);
        }
        match exec::start(&call, command).await? {
            Started::Refused(receipt) => Output::json(receipt),
            Started::Running(mut running) => {
                let _feeding = self.input.and_then(|text| input::send(&mut running, text));
                let ran = running.finish(live::forward(&call)).await?;
                Ok(Output::Json(result(&call, ran.receipt, ran.output, ran.stderr)))
            }
        }
    }
}

impl RunCommand {
    fn command(&self, call: &Call, scratch: &Path) -> Result<Command> {
        let mut env = call.command_env();
        for (name, value) in self.env.iter().flatten() {
            if name.is_empty() || name.contains(['=', '\0']) || value.contains('\0') {
                return Err(Error::new(Code::InvalidArgument, format!("{name:?} cannot be set in an environment")));
            }
            env.insert(name.clone(), value.clone());
        }
        let (argv, text) = self.argv_and_text(&env)?;
        let timeout = self.timeout_s.map(|seconds| exec::duration(":timeout", seconds)).transpose()?;
        let files = call.actor.files();
        let writes = self.writes.iter().flatten().map(|path| files.resolve(path).map_err(IntoError::into_error));
        Ok(Command {
            text: self.with_surroundings(text),
            argv,
            directory: match self.location {
                Some(Location::Scratch) => scratch_folder(scratch, self.directory.as_deref().unwrap_or(Path::new("")))?,
                _ => exec::directory(call, self.directory.as_deref())?,
            },
            env,
            timeout: timeout.filter(|timeout| !timeout.is_zero()),
            stdin: if self.input.is_some() { Stdin::Pipe } else { Stdin::Null },
            stderr: Stderr::Pipe,
            writes: writes.collect::<Result<_>>()?,
            escalate: self.escalate.clone().filter(|reason| !reason.trim().is_empty()),
        })
    }

    fn argv_and_text(&self, env: &Env) -> Result<(Vec<OsString>, String)> {
        match (&self.argv, &self.command) {
            (None, Some(command)) => Ok((exec::shell_argv(env, command)?, command.clone())),
            (Some(argv), None) if !argv.is_empty() && !argv.iter().any(|word| word.contains('\0')) => {
                let words: Vec<_> = argv.iter().map(|word| quote(word)).collect();
                Ok((argv.iter().map(Into::into).collect(), words.join(" ")))
            }
            _ => Err(Error::new(Code::InvalidArgument, "the command is empty, ambiguous or holds a NUL character")
                .hint("Give either a program and its arguments, as in (run '(\"ls\" \"-l\")), or one bash string.")),
        }
    }

    /// Variables and input decide what a command does, so whoever approves it must see them too.
    fn with_surroundings(&self, text: String) -> String {
        let exports = self.env.iter().flatten().map(|(name, value)| export(name, value));
        let mut text = exports.collect::<String>() + &text;
        if let Some(input) = &self.input {
            let shown = head(input, SHOWN_INPUT_BYTES);
            text += &format!(" <<< {}", quote(shown));
            if shown.len() < input.len() {
                text += &format!(" # and {} more bytes of input", input.len() - shown.len());
            }
        }
        text
    }
}

fn export(name: &str, value: &str) -> String {
    format!("export {}={}; ", quote(name), quote(value))
}

pub(crate) fn quote(word: &str) -> Cow<'_, str> {
    match !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_./:,+@%".contains(c)) {
        true => word.into(),
        false => format!("'{}'", word.replace('\'', r"'\''")).into(),
    }
}

pub fn scratch_folder(scratch: &Path, named: &Path) -> Result<PathBuf> {
    let mut folder = scratch.to_owned();
    for part in named.components().filter(|part| *part != Component::CurDir) {
        folder.push(part);
        if !matches!(part, Component::Normal(_)) || !folder.symlink_metadata().is_ok_and(|entry| entry.is_dir()) {
            return Err(Error::new(Code::InvalidArgument, format!("{} is not a scratch folder", named.display()))
                .hint("Name one that exists, by a relative path with no `..` and no link."));
        }
    }
    Ok(folder)
}

/// Waits for a job, or stops it, and returns what `run_command` would. `collect-job` and `cancel-job` call it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CollectJob {
    op: String,
    /// By default, until it ends.
    wait_s: Option<f64>,
    stop: Option<bool>,
}

impl Operation for CollectJob {
    const NAME: &str = "collect_job";
    const PART_OF: &str = "result";
    const KIND: Kind = Kind::Effect;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, call: &Call) -> Result<Output> {
        let (jobs, store) = (&call.services.jobs, &call.services.store);
        let wait = self.wait_s.map_or(Ok(Duration::MAX), |seconds| exec::duration(":timeout", seconds))?;
        let op = store.read(|db| query::resolve_own(db, &call.actor.participant, &self.op))?;
        let job = jobs.get(&op);
        match &job {
            Some(job) if self.stop == Some(true) => job.collect(job.stop()).await,
            Some(job) => job.collect(call.actor.cancel.run_until_cancelled(job.wait(wait))).await,
            None => {}
        }
        let receipt = store.read(|db| query::receipt(db, &op))?;
        let saved = |section| store.read(|db| query::output(db, &op, section)).map(Option::unwrap_or_default);
        let stdout = match job.filter(|_| receipt.state == OpState::Running) {
            Some(job) => call.actor.redactor.without_secrets(job.output.snapshot().text()).into_owned(),
            None => saved("output")?,
        };
        Ok(Output::Json(result(call, receipt, stdout, saved("stderr")?)))
    }
}

/// Empty streams are left out, so that a result prints short.
fn result(call: &Call, receipt: Receipt, stdout: String, stderr: String) -> Value {
    let truncated = receipt.details.get("output_bytes").and_then(Value::as_u64) > Some(MAX_OUTPUT_BYTES);
    // The sandbox's refusals, which draw a hint, are on standard error.
    let mut fields = kioku_journal::fields(report::of_command(call, receipt, &stderr));
    fields.shift_remove("output");
    let streams = [("stdout", stdout), ("stderr", stderr)].into_iter().filter(|(_, text)| !text.is_empty());
    fields.extend(streams.map(|(name, text)| (name.into(), text.into())));
    fields.extend(truncated.then(|| ("truncated".into(), json!(true))));
    fields.into()
}
