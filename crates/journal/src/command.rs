//! The gate for commands.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use kioku_protocol::journal::OpState;
use kioku_protocol::{Env, OpId, Result};
use kioku_sandbox::{Capture, Child, Drive, Exit, Finished, Spawn, Stderr, Stdin};
use kioku_store::{Json, Sql, Transaction, params};
use kioku_workspace::{Mark, Observed, Options};
use serde_json::{Value, json};
use tokio::net::unix::pipe;
use tokio_util::sync::CancellationToken;

use crate::approval::still_due;
use crate::snapshots::{self, Watch};
use crate::spool::Spool;
use crate::task::pin::Pin;
use crate::{Actor, IntoError, Journal, Open, Outcome, Receipt, fields};

pub(crate) const KIND: &str = "exec";

pub struct Command {
    /// As a person would type it. This is what is shown, approved and recorded.
    pub text: String,
    pub argv: Vec<OsString>,
    pub directory: PathBuf,
    pub env: Env,
    pub timeout: Option<Duration>,
    pub stdin: Stdin,
    pub stderr: Stderr,
    /// Resolved paths that it needs to write.
    pub writes: Vec<PathBuf>,
    /// Why it must run unconfined.
    pub escalate: Option<String>,
}

pub enum Started {
    Running(Box<Running>),
    Refused(Receipt),
}

/// A command that has begun. Its operation stays `RUNNING` until [`Running::finish`].
pub struct Running {
    open: Open,
    child: Child,
    drive: Drive,
    workspace: PathBuf,
    /// None for a command that cannot write the workspace.
    watch: Option<Watch>,
    options: Options,
    spool: Spool,
    background: bool,
    pin: Option<Pin>,
}

pub struct Ran {
    pub receipt: Receipt,
    /// Standard output, with standard error unless that was kept apart. As saved: without secrets.
    pub output: String,
    pub stderr: String,
}

impl Journal {
    pub async fn start(&self, actor: &Actor, command: Command) -> Result<Started> {
        self.start_if(actor, command, || Ok(())).await
    }

    /// `unchanged` is asked after any question is answered. Its error voids the approval.
    pub async fn start_if(
        &self,
        actor: &Actor,
        command: Command,
        unchanged: impl FnOnce() -> Result<()> + Send,
    ) -> Result<Started> {
        self.admit(actor)?;
        let pin = self.pin(actor)?;
        let mut intent = json!({
            "task": pin,
            "command": command.text,
            "directory": command.directory.to_string_lossy(),
            "escalate": command.escalate,
            "writes": (!command.writes.is_empty()).then(|| command.writes.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>()),
        });
        let policy = match self.approve_command(actor, &command).await? {
            Ok(policy) => policy,
            Err(refused) => {
                return self.begin(actor, KIND, &command.text, intent)?.finish(refused).map(Started::Refused);
            }
        };
        let watch = if policy.is_read_only() { None } else { Some(self.watch(actor).await?) };
        if let Err(refusal) = still_due(actor, pin.as_ref()) {
            return self.refuse(actor, KIND, &command.text, intent, refusal).map(Started::Refused);
        }
        if let Err(void) = unchanged() {
            return self
                .begin(actor, KIND, &command.text, intent)?
                .finish(Outcome::not_applied(&void))
                .map(Started::Refused);
        }
        intent["boot_id"] = json!(self.boot_id);
        let open = self.begin_with(actor, KIND, &command.text, intent, |transaction, op| {
            let mark = watch.as_ref().map(|watch| Json(&watch.mark));
            transaction.run("UPDATE operations SET mark = ? WHERE id = ?", params![mark, op]).map(drop)
        })?;
        let (open, sandbox) = tokio::join!(self.make_durable(open), self.supervisor.prepare(&policy));
        let open = open?;
        if let Err(refusal) = still_due(actor, pin.as_ref()) {
            return open.finish(Outcome::refused(refusal)).map(Started::Refused);
        }
        let Command { argv, directory, env, stdin, stderr, timeout, .. } = command;
        let errors = matches!(stderr, Stderr::Pipe).then(Capture::default);
        let spawn = Spawn { env, stdin, stderr, ..Spawn::new(open.id().to_string(), policy, argv, directory) };
        match async { self.supervisor.spawn_in(sandbox?, spawn).await }.await {
            Ok(child) => {
                let drive = Drive { timeout, cancel: actor.cancel.child_token(), errors, ..Drive::default() };
                let spool = Spool::new(&self.spool_folder, open.id(), actor.redactor.clone());
                let workspace = actor.workspace.clone();
                Ok(Started::Running(Box::new(Running {
                    open,
                    child,
                    drive,
                    workspace,
                    watch,
                    options: actor.limits.snapshots.clone(),
                    spool,
                    background: false,
                    pin,
                })))
            }
            Err(cause) => {
                let error = cause.into_error();
                open.finish(Outcome::not_applied(&error)).and(Err(error))
            }
        }
    }

    /// Takes the snapshot from before a command.
    async fn watch(&self, actor: &Actor) -> Result<Watch> {
        let tracker = self.snapshots.tracker(&actor.workspace, &actor.limits.snapshots);
        let watch = Watch::begin(tracker).await?;
        if let Some(notice) = self.snapshots.notice(&actor.workspace) {
            self.warn_once(actor, &notice, notice.clone());
        }
        Ok(watch)
    }

    /// Stores the outcome of a command whose second snapshot could not be taken when it ended.
    pub(crate) fn close_late(
        &self,
        op: &OpId,
        workspace: &Path,
        mark: Option<Mark>,
        options: &Options,
        mut outcome: Outcome,
        also: impl FnOnce(&Transaction<'_>) -> Result<()>,
    ) -> Result<()> {
        let observe = |mark| Watch::resume(self.snapshots.tracker(workspace, options), mark).finish_blocking();
        let observed: Observed = mark.map(observe).transpose()?.unwrap_or_default();
        outcome.details.extend(snapshots::facts(&observed, workspace));
        self.store.write(|transaction| {
            outcome.save(transaction, op)?;
            snapshots::record(transaction, op, workspace, &observed)?;
            also(transaction)
        })
    }
}

impl Running {
    pub fn op(&self) -> &OpId {
        self.open.id()
    }

    /// The output, as it grows.
    pub fn output(&self) -> Capture {
        self.drive.output.clone()
    }

    /// Cancelling it ends the command's whole process tree.
    pub fn stopper(&self) -> CancellationToken {
        self.drive.cancel.clone()
    }

    /// From now on `owner` stops it, and the cancelling of the call that began it does not.
    pub fn detach(&mut self, owner: &CancellationToken) {
        self.drive.cancel = owner.child_token();
        self.background = true;
    }

    pub fn take_stdin(&mut self) -> Option<pipe::Sender> {
        self.child.stdin.take()
    }

    pub async fn finish(self, mut on_output: impl FnMut(&[u8]) + Send) -> Result<Ran> {
        let Self { mut open, child, drive, workspace, watch, options, mut spool, background, pin } = self;
        let (backend, stopper) = (child.backend(), drive.cancel.clone());
        let mut tests = kioku_reports::Recogniser::default();
        let driving = kioku_sandbox::drive(child, drive, |chunk: &[u8]| {
            spool.push(chunk);
            tests.push(chunk);
            on_output(chunk);
        });
        let end_with_task = async {
            if let Some(pin) = pin {
                pin.outlived().await;
                stopper.cancel();
            }
            std::future::pending().await
        };
        let finished: Finished = tokio::select! {
            finished = driving => finished,
            never = end_with_task => never,
        };
        let mark = watch.as_ref().map(|watch| watch.mark.clone());
        let observed = match watch {
            Some(watch) => watch.finish().await?,
            None => Ok(Observed::default()),
        };
        let redactor = open.redactor();
        let output = redactor.without_secrets(finished.output.text()).into_owned();
        let stderr = finished.errors.as_ref().map(|errors| redactor.without_secrets(errors.text()).into_owned());
        let mut details = fields(facts(&finished));
        details.extend(fields(json!({ "sandbox": backend, "background": background.then_some(true) })));
        details.extend(fields(json!({ "tests": tests.finish() })));
        let state = state(&finished, stopper.is_cancelled());
        drop(finished);
        let sections = vec![("output", output.clone()), ("stderr", stderr.clone().unwrap_or_default())];
        let mut outcome = Outcome { state, details, output: sections };
        let op = open.id().clone();
        let observed = match observed {
            Ok(observed) => observed,
            Err(cause) => {
                let outcome = open.without_secrets(outcome);
                return Err(open.postpone(outcome.state, cause, move |journal| {
                    journal.close_late(&op, &workspace, mark.clone(), &options, outcome.clone(), |_| Ok(()))
                }));
            }
        };
        outcome.details.extend(snapshots::facts(&observed, &workspace));
        let receipt =
            open.finish_with(outcome, move |transaction| snapshots::record(transaction, &op, &workspace, &observed))?;
        Ok(Ran { receipt, output, stderr: stderr.unwrap_or_default() })
    }
}

/// A command that was told to stop has no success to publish, even if it got to its end first.
fn state(finished: &Finished, stopped: bool) -> OpState {
    let cut_short = finished.cancelled || finished.timed_out || finished.exit == Exit::Lost;
    match finished.exit {
        _ if cut_short && !finished.ended_confirmed => OpState::Unknown,
        _ if finished.timed_out => OpState::Failed,
        _ if cut_short || stopped => OpState::Cancelled,
        Exit::Code(0) => OpState::Succeeded,
        _ => OpState::Failed,
    }
}

fn facts(finished: &Finished) -> Value {
    let (exit_code, signal) = match finished.exit {
        Exit::Code(code) => (Some(code), None),
        Exit::Signal(signal) => (None, Some(signal)),
        Exit::Lost => (None, None),
    };
    let guarded: Vec<_> = finished.created_guarded.iter().map(|path| path.to_string_lossy()).collect();
    json!({
        "exit_code": exit_code,
        "signal": signal,
        "timed_out": finished.timed_out.then_some(true),
        "created_guarded": (!guarded.is_empty()).then_some(guarded),
        "output_bytes": finished.output.total,
        "output_digest": finished.output.digest,
        "stderr_bytes": finished.errors.as_ref().map(|errors| errors.total),
        "stderr_digest": finished.errors.as_ref().map(|errors| &errors.digest),
    })
}
