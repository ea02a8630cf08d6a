//! kioku's own git calls. A repository's configuration can run code, so they are confined and run no hooks.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use kioku_journal::{Command, IntoError, Ran, Started};
use kioku_protocol::journal::OpState;
use kioku_protocol::text::tail;
use kioku_protocol::{Code, Env, Error, Result};
use kioku_sandbox::{Capture, Drive, Exit, Policy, Spawn, Stderr, Stdin};
use kioku_world::Channel;

use crate::process::quote;
use crate::{Call, Seat};

const PROGRAM: [&str; 5] = ["git", "-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"];
/// Set within a git hook or alias, where they would turn git to another repository.
const REDIRECTING: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE"];
const MAX_COMPLAINT_BYTES: usize = 2000;

/// Git at the top of its call's workspace.
#[derive(Clone)]
pub struct Git(pub Call);

impl Git {
    /// For the same caller in another checkout.
    pub fn at(call: &Call, top: &Path) -> Self {
        let channel = Channel { directory: top.into(), workspace: top.into(), ..call.seat.channel.clone() };
        let seat = Seat { channel, participant: call.seat.participant.clone() };
        Self(Call::new(&call.services, seat, &call.origin, &call.config, Some(call.mode), &call.actor.cancel))
    }

    /// For what a person asked for, or what follows from a step that was allowed.
    pub fn approved(mut self) -> Self {
        self.0.actor.auto_approve = true;
        self
    }

    /// For what would leave a mess if it stopped halfway.
    pub fn uncancellable(mut self) -> Self {
        self.0.actor.cancel = Default::default();
        self
    }

    pub fn writing(mut self, folder: &Path) -> Self {
        self.0.actor.policy = Arc::new(Policy::clone(&self.0.actor.policy).with_scratch(folder));
        self
    }

    /// The lines that a command prints. It must change nothing, as it is not recorded.
    pub async fn read(&self, arguments: &[&str]) -> Result<Vec<String>> {
        let Call { actor, services, .. } = &self.0;
        let spawn = Spawn::new("git", Policy::clone(&actor.policy), argv(arguments), &actor.workspace);
        let spawn = Spawn { env: self.env(), stderr: Stderr::Pipe, ..spawn };
        let child = services.supervisor.spawn(spawn).await.map_err(IntoError::into_error)?;
        let drive = Drive { cancel: actor.cancel.child_token(), errors: Some(Capture::default()), ..Drive::default() };
        let finished = kioku_sandbox::drive(child, drive, |_| {}).await;
        if finished.exit == Exit::Code(0) {
            return Ok(finished.output.text().lines().map(String::from).collect());
        }
        let complaint = finished.errors.map(|errors| errors.text()).unwrap_or_default();
        Err(failed(arguments, finished.cancelled, &actor.redactor.without_secrets(complaint)))
    }

    /// The git folder that all worktrees of the repository share.
    pub async fn shared_folder(&self) -> Result<PathBuf> {
        let folder = self.0.actor.workspace.join(self.read(&["rev-parse", "--git-common-dir"]).await?.join("\n"));
        folder.canonicalize().map_err(|cause| Error::io(format_args!("find {}", folder.display()), cause))
    }

    pub async fn branches(&self) -> Result<Vec<String>> {
        self.read(&["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"]).await
    }

    /// Runs a command through the gate.
    pub async fn change(&self, arguments: &[&str]) -> Result<()> {
        let actor = &self.0.actor;
        let words: Vec<_> = arguments.iter().map(|word| quote(word)).collect();
        let text = format!("git {}", words.join(" "));
        let command = Command {
            text: text.clone(),
            argv: argv(arguments),
            directory: actor.workspace.clone(),
            env: self.env(),
            timeout: None,
            stdin: Stdin::Null,
            stderr: Stderr::Merged,
            writes: Vec::new(),
            escalate: None,
        };
        match self.0.gate().start(actor, command).await? {
            Started::Running(running) => match running.finish(|_| {}).await? {
                Ran { receipt, .. } if receipt.state == OpState::Succeeded => Ok(()),
                Ran { receipt, output, .. } => Err(failed(arguments, receipt.state == OpState::Cancelled, &output)),
            },
            Started::Refused(receipt) => {
                let why = receipt.details.get("message").and_then(|message| message.as_str()).unwrap_or_default();
                Err(Error::new(Code::Denied, format!("`{text}` was not allowed. {why}").trim_end()))
            }
        }
    }

    pub(super) fn env(&self) -> Env {
        let mut env = self.0.command_env();
        env.retain(|name, _| !REDIRECTING.contains(&name.as_str()));
        // Or `git status` would rewrite the index.
        env.insert("GIT_OPTIONAL_LOCKS".into(), "0".into());
        env
    }
}

pub(super) fn argv(arguments: &[&str]) -> Vec<OsString> {
    PROGRAM.iter().chain(arguments).map(Into::into).collect()
}

pub(super) fn failed(arguments: &[&str], cancelled: bool, complaint: &str) -> Error {
    let name = arguments[0];
    match cancelled {
        true => Error::new(Code::Cancelled, format!("`git {name}` was cancelled")),
        false => Error::new(Code::Io, format!("`git {name}` failed: {}", tail(complaint.trim(), MAX_COMPLAINT_BYTES))),
    }
}
