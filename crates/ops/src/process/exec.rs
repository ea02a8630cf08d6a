//! The `exec` operation.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use kioku_config::GITHUB_TOKEN_VARIABLES;
use kioku_journal::{Command, IntoError, MARKER, Started};
use kioku_protocol::{Code, Env, Error, Result};
use kioku_sandbox::{Stderr, Stdin};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{jobs, live, report};
use crate::tasks::Trial;
use crate::{Call, Kind, Offered, Operation, Output};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);
const MAX_SECONDS: f64 = 30.0 * 86_400.0;

/// Linux passes no longer argument to a program.
const MAX_COMMAND_BYTES: usize = (128 << 10) - 1;

/// Runs a bash command in the sandbox, with no terminal or input.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Exec {
    command: String,
    directory: Option<PathBuf>,
    /// Default 120.
    timeout_s: Option<f64>,
    /// Return at once; you are told when it ends.
    background: Option<bool>,
    /// Paths outside the workspace that it must write. Asks the user.
    writes: Option<Vec<PathBuf>>,
    /// Why it must run unconfined (git push, gh, Docker). Asks the user.
    escalate: Option<String>,
}

impl Operation for Exec {
    const NAME: &str = "exec";
    const KIND: Kind = Kind::Effect;
    const OFFERED: Offered = Offered::WithShell;

    async fn run(self, call: &Call) -> Result<Output> {
        let mut call = call.clone();
        call.hooks_saw_command = true;
        let call = &call;
        let background = self.background == Some(true);
        let timeout = self.timeout_s.map(|seconds| duration("timeout_s", seconds)).transpose()?;
        let timeout = timeout.filter(|timeout| !timeout.is_zero());
        let env = call.command_env();
        let files = call.actor.files();
        let writes = self.writes.iter().flatten().map(|path| files.resolve(path).map_err(IntoError::into_error));
        let command = Command {
            argv: shell_argv(&env, &self.command)?,
            text: self.command,
            directory: directory(call, self.directory.as_deref())?,
            env,
            timeout: if background { timeout } else { timeout.or(Some(DEFAULT_TIMEOUT)) },
            stdin: if background { Stdin::Pipe } else { Stdin::Null },
            stderr: Stderr::Merged,
            writes: writes.collect::<Result<_>>()?,
            escalate: self.escalate.filter(|reason| !reason.trim().is_empty()),
        };
        if background {
            return Output::json(jobs::start(call, command, jobs::Options::default()).await?);
        }
        let (trial, directory) = (Trial::of(call, &command).await?, command.directory.clone());
        match start(call, command).await? {
            Started::Refused(receipt) => Output::json(receipt),
            Started::Running(running) => {
                let ran = running.finish(live::forward(call)).await?;
                let mut report = report::of_command(call, ran.receipt.clone(), &ran.output);
                if let Some(tests) = crate::testing::failures_of(call, &directory, &ran.receipt).await {
                    report["tests"] = tests;
                }
                if let Some(trial) = trial {
                    report["checks"] = trial.conclude(call, &ran).await.into();
                }
                Ok(Output::Json(report))
            }
        }
    }
}

pub async fn start(call: &Call, command: Command) -> Result<Started> {
    start_if(call, command, || Ok(())).await
}

pub async fn start_if(
    call: &Call,
    mut command: Command,
    unchanged: impl FnOnce() -> Result<()> + Send,
) -> Result<Started> {
    refuse_marker(&command.text)?;
    crate::hooks::before_command(call, &command.text, &command.directory).await?;
    let policy = &call.actor.policy;
    if !policy.is_read_only() && (command.escalate.is_some() || policy.mode() == kioku_sandbox::Mode::Unconfined) {
        for (name, token) in call.origin.env.iter().filter(|(name, _)| GITHUB_TOKEN_VARIABLES.contains(&name.as_str()))
        {
            command.env.entry(name.clone()).or_insert_with(|| token.clone());
        }
    }
    let started = call.gate().start_if(&call.actor, command, unchanged).await;
    call.services.supervisor.take_notice().inspect(|notice| call.notify(notice));
    started
}

/// A command that holds the marker is nearly always about to save it over the secret that it stands for.
pub fn refuse_marker(text: &str) -> Result<()> {
    if !text.contains(MARKER) {
        return Ok(());
    }
    Err(Error::new(Code::InvalidArgument, format!("this would give a command {MARKER}, in place of a secret"))
        .hint("Nothing was run. Change the text around the secret with `edit`, or look for the marker with `search`."))
}

pub fn duration(name: &str, seconds: f64) -> Result<Duration> {
    if (0.0..=MAX_SECONDS).contains(&seconds) {
        return Ok(Duration::from_secs_f64(seconds));
    }
    Err(Error::new(Code::InvalidArgument, format!("`{name}` must be from 0 to {MAX_SECONDS} seconds, not {seconds}")))
}

/// Where a command runs: the channel's directory, or one named relative to it.
pub fn directory(call: &Call, named: Option<&Path>) -> Result<PathBuf> {
    let directory = match named {
        Some(named) => call.actor.files().resolve(named).map_err(IntoError::into_error)?,
        None => call.actor.directory.clone(),
    };
    if !directory.is_dir() {
        return Err(Error::new(Code::NotFound, format!("there is no directory {}", directory.display())));
    }
    call.visit(&directory);
    Ok(directory)
}

/// Models write bash, whatever the user's own shell is.
pub fn shell_argv(env: &Env, command: &str) -> Result<Vec<OsString>> {
    if command.trim().is_empty() || command.contains('\0') {
        return Err(Error::new(Code::InvalidArgument, "the command is empty or holds a NUL character"));
    }
    if command.len() > MAX_COMMAND_BYTES {
        return Err(Error::new(Code::LimitExceeded, "the command is longer than 128 KiB")
            .hint("Write it to a file and run that."));
    }
    let on_path = env.get("PATH").into_iter().flat_map(std::env::split_paths).filter(|folder| folder.is_absolute());
    let mut candidates = std::iter::once(PathBuf::from("/bin")).chain(on_path).map(|folder| folder.join("bash"));
    let shell = candidates.find(|path| path.is_file()).unwrap_or_else(|| "/bin/sh".into());
    Ok(vec![shell.into(), "-c".into(), command.into()])
}
