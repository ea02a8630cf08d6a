//! One started program and all of its descendants.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio::net::unix::pipe;
use tokio::sync::{mpsc, watch};

use super::runner::Lease;
use crate::receipt::END_LIMIT;
use crate::wire::{Channel, FromKeeper, StartFailure, ToKeeper, ToSupervisor};
use crate::{Backend, Error, Exit, Spawn, Stderr, Stdin, linux};

/// A started job with its pipes. Dropping it ends nothing.
#[derive(Debug)]
pub struct Child {
    pub stdin: Option<pipe::Sender>,
    pub stdout: Option<pipe::Receiver>,
    pub stderr: Option<pipe::Receiver>,
    handle: Handle,
}

#[derive(Clone, Debug)]
pub struct Handle(Arc<Job>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ended {
    /// The parent of the whole tree saw that it had no child left.
    Confirmed,
    Unconfirmed,
}

#[derive(Debug)]
struct Job {
    label: String,
    workspace: PathBuf,
    backend: Backend,
    process: Option<OwnedFd>,
    unguarded: Vec<PathBuf>,
    requests: mpsc::UnboundedSender<ToKeeper>,
    progress: watch::Receiver<Progress>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Progress {
    exit: Option<Exit>,
    tree: Option<Ended>,
}

impl Child {
    pub fn handle(&self) -> Handle {
        self.handle.clone()
    }
}

impl std::ops::Deref for Child {
    type Target = Handle;

    fn deref(&self) -> &Handle {
        &self.handle
    }
}

impl Handle {
    pub fn label(&self) -> &str {
        &self.0.label
    }

    pub fn workspace(&self) -> &Path {
        &self.0.workspace
    }

    pub fn backend(&self) -> Backend {
        self.0.backend
    }

    /// The main process's ID outside the sandbox, while it runs.
    pub fn pid(&self) -> Option<u32> {
        self.0.process.as_ref().and_then(linux::process_id)
    }

    pub fn exit(&self) -> Option<Exit> {
        self.0.progress.borrow().exit
    }

    /// Whether it is confirmed that no process of the job is left.
    pub fn is_empty(&self) -> bool {
        self.0.progress.borrow().tree == Some(Ended::Confirmed)
    }

    /// Paths such as `.kioku` that have appeared since the job began. A sandbox can guard only what exists.
    pub fn created_guarded(&self) -> Vec<PathBuf> {
        self.0.unguarded.iter().filter(|path| path.symlink_metadata().is_ok()).cloned().collect()
    }

    /// Waits for the main process only.
    pub async fn wait(&self) -> Exit {
        self.until(|progress| progress.exit).await.unwrap_or(Exit::Lost)
    }

    /// Waits for the stragglers too.
    pub async fn wait_for_tree(&self) -> Ended {
        self.until(|progress| progress.tree).await.unwrap_or(Ended::Unconfirmed)
    }

    /// Signals the main process, if it still runs.
    pub fn signal(&self, signal: i32) {
        let _ = self.0.requests.send(ToKeeper::Signal { signal, group: false });
    }

    /// Kills every process of the job, including those that left its session or were orphaned.
    pub async fn end_tree(&self) -> Ended {
        self.begin_ending();
        tokio::time::timeout(END_LIMIT, self.wait_for_tree()).await.unwrap_or(Ended::Unconfirmed)
    }

    /// [`Self::end_tree`] without the wait, for a `Drop`.
    pub fn begin_ending(&self) {
        let _ = self.0.requests.send(ToKeeper::EndTree);
    }

    pub(crate) fn signal_group(&self, signal: i32) {
        let _ = self.0.requests.send(ToKeeper::Signal { signal, group: true });
    }

    async fn until<T>(&self, known: impl Fn(&Progress) -> Option<T>) -> Option<T> {
        let mut progress = self.0.progress.clone();
        progress.wait_for(|progress| known(progress).is_some()).await.ok().and_then(|progress| known(&progress))
    }
}

pub async fn start(runner: Lease, spawn: Spawn) -> Result<Child, Error> {
    let Spawn { label, policy, argv, mut env, cwd, stdin, stderr, extra_fds } = spawn;
    let program = argv.first().map(|name| name.to_string_lossy().into_owned()).unwrap_or_default();
    if let Some(temp) = &runner.plan.temp {
        env.insert("TMPDIR".into(), temp.to_string_lossy().into());
    }
    let (stdin, their_stdin) = input(stdin)?;
    let (stdout, their_stdout) = output()?;
    let (stderr, their_stderr) = (stderr == Stderr::Pipe).then(output).transpose()?.unzip();
    let standard = [&their_stdin, &their_stdout, their_stderr.as_ref().unwrap_or(&their_stdout)];
    let fds: Vec<_> = standard.into_iter().chain(&extra_fds).map(AsFd::as_fd).collect();

    let keeper = runner.keeper().await?;
    // The supervisor hears of a job before it can run, so that its receipt misses none.
    runner.link.send(&ToSupervisor::Began(label.clone()), &[])?;
    keeper.send(&ToKeeper::Start { argv, env, cwd: cwd.clone().into() }, &fds).await?;
    let (report, progress) = watch::channel(Progress::default());
    let (requests, inbox) = mpsc::unbounded_channel();
    let (backend, unguarded) = (runner.backend, runner.plan.unguarded.clone());
    let process = match keeper.receive().await {
        Ok((FromKeeper::NotStarted(failure), _)) => {
            release(&runner, Some(keeper), label);
            return Err(match failure {
                StartFailure::Directory(code) => {
                    Error::Directory { path: cwd, source: io::Error::from_raw_os_error(code) }
                }
                StartFailure::Program(code) => Error::Start { program, source: io::Error::from_raw_os_error(code) },
            });
        }
        Ok((FromKeeper::Started, mut fds)) => {
            tokio::spawn(follow(runner, keeper, label.clone(), inbox, report));
            fds.pop()
        }
        // The keeper was killed, perhaps by the command itself, so we cannot claim that it never ran.
        answer => {
            let swept = matches!(answer, Ok((FromKeeper::Swept, _)));
            let tree = if swept { release(&runner, None, label.clone()) } else { Ended::Unconfirmed };
            report.send_replace(Progress { exit: Some(Exit::Lost), tree: Some(tree) });
            None
        }
    };
    let job = Job { label, workspace: policy.workspace().to_owned(), backend, process, unguarded, requests, progress };
    Ok(Child { stdin, stdout: Some(stdout), stderr, handle: Handle(Arc::new(job)) })
}

/// Owns the keeper until the job has no process left, so that no late request can reach the keeper's next job.
async fn follow(
    runner: Lease,
    keeper: Channel,
    label: String,
    mut requests: mpsc::UnboundedReceiver<ToKeeper>,
    report: watch::Sender<Progress>,
) {
    let mut exit = Exit::Lost;
    let tree = loop {
        let event = tokio::select! {
            event = keeper.receive() => event,
            Some(request) = requests.recv() => {
                let _ = keeper.send(&request, &[]).await;
                continue;
            }
        };
        match event.map(|(event, _)| event) {
            Ok(FromKeeper::Exited { exit: seen, alone }) => {
                exit = seen;
                if alone {
                    break release(&runner, Some(keeper), label);
                }
                report.send_modify(|progress| progress.exit = Some(exit));
            }
            Ok(FromKeeper::Empty) => break release(&runner, Some(keeper), label),
            Ok(FromKeeper::Swept) => break release(&runner, None, label),
            _ => break Ended::Unconfirmed,
        }
    };
    report.send_replace(Progress { exit: Some(exit), tree: Some(tree) });
}

fn release(runner: &Lease, keeper: Option<Channel>, label: String) -> Ended {
    let _ = runner.link.send(&ToSupervisor::Finished(label), &[]);
    if let Some(keeper) = keeper {
        runner.keep(keeper);
    }
    Ended::Confirmed
}

fn input(stdin: Stdin) -> io::Result<(Option<pipe::Sender>, OwnedFd)> {
    if stdin == Stdin::Null {
        return Ok((None, File::open("/dev/null")?.into()));
    }
    let (theirs, ours) = io::pipe()?;
    Ok((Some(pipe::Sender::from_owned_fd(ours.into())?), theirs.into()))
}

fn output() -> io::Result<(pipe::Receiver, OwnedFd)> {
    let (ours, theirs) = io::pipe()?;
    Ok((pipe::Receiver::from_owned_fd(ours.into())?, theirs.into()))
}
