//! The server's side: one [`Supervisor`] value that starts and tracks every process.

mod job;
mod link;
mod runner;

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::task::spawn_blocking;

use crate::backend::{self, Plan};
use crate::policy::Spec;
use crate::{Backend, BackendChoice, Error, Policy, linux};
pub use job::{Child, Ended, Handle};
use link::Link;
use runner::{Lease, Runner};

#[derive(Clone, Debug)]
pub struct Options {
    /// A folder of its own, inside kioku's private data. It is created if missing.
    pub receipts_dir: PathBuf,
    pub backend: BackendChoice,
}

#[derive(Debug)]
pub struct Spawn {
    /// Names the job in the receipt: the ID of its operation.
    pub label: String,
    pub policy: Policy,
    /// The program is looked up on the PATH of `env`, inside the sandbox.
    pub argv: Vec<OsString>,
    /// The complete environment.
    pub env: BTreeMap<String, String>,
    pub cwd: PathBuf,
    pub stdin: Stdin,
    pub stderr: Stderr,
    /// These become its descriptors 3, 4 and so on.
    pub extra_fds: Vec<OwnedFd>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stdin {
    Null,
    Pipe,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stderr {
    /// Into the pipe of standard output, which keeps their order.
    Merged,
    Pipe,
}

impl Spawn {
    pub fn new(
        label: impl Into<String>,
        policy: Policy,
        argv: impl IntoIterator<Item = impl Into<OsString>>,
        cwd: impl Into<PathBuf>,
    ) -> Self {
        Self {
            label: label.into(),
            policy,
            argv: argv.into_iter().map(Into::into).collect(),
            env: BTreeMap::new(),
            cwd: cwd.into(),
            stdin: Stdin::Null,
            stderr: Stderr::Merged,
            extra_fds: Vec::new(),
        }
    }
}

/// Starts its process on first use. Dropping the last clone ends every job, as the server's death does.
#[derive(Clone)]
pub struct Supervisor(Arc<Shared>);

/// A sandbox that is up, and has just been checked against the file system.
pub struct Prepared(Lease);

/// Locked while its runner starts, so that callers with one policy share one.
type Slot = Arc<tokio::sync::Mutex<Option<Arc<Runner>>>>;

struct Shared {
    receipts_dir: PathBuf,
    bwrap: PathBuf,
    idle_limit: Duration,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    link: Option<Arc<Link>>,
    choice: BackendChoice,
    /// Unset until a runner has started, or a probe has chosen.
    backend: Option<Backend>,
    notice: Option<String>,
    runners: HashMap<Spec, Slot>,
    jobs: Vec<Handle>,
    stopped: bool,
}

impl Supervisor {
    pub fn new(options: Options) -> Self {
        Self::with(options, backend::find_bubblewrap(), Duration::from_secs(600))
    }

    pub(crate) fn with(options: Options, bwrap: PathBuf, idle_limit: Duration) -> Self {
        let state = Mutex::new(State { choice: options.backend, ..State::default() });
        Self(Arc::new(Shared { receipts_dir: options.receipts_dir, bwrap, idle_limit, state }))
    }

    /// Applies to the jobs started from now on.
    pub fn set_backend(&self, choice: BackendChoice) {
        let mut state = self.0.state.lock();
        if std::mem::replace(&mut state.choice, choice) != choice {
            state.backend = None;
            state.runners.clear();
        }
    }

    /// Starts this policy's runner in the background. A failure shows at the first `spawn`.
    pub fn warm(&self, policy: &Policy) {
        let (supervisor, spec) = (self.clone(), policy.runner_spec());
        tokio::spawn(async move { supervisor.lease(spec).await.map(drop) });
    }

    pub async fn spawn(&self, spawn: Spawn) -> Result<Child, Error> {
        self.spawn_in(self.prepare(&spawn.policy).await?, spawn).await
    }

    /// The half of [`Self::spawn`] that runs nothing of the job, so that it can overlap other work.
    pub async fn prepare(&self, policy: &Policy) -> Result<Prepared, Error> {
        self.lease(policy.runner_spec()).await.map(Prepared)
    }

    /// `prepared` must be for the policy of `spawn`.
    pub async fn spawn_in(&self, Prepared(lease): Prepared, spawn: Spawn) -> Result<Child, Error> {
        if self.0.state.lock().stopped {
            return Err(Error::Stopped);
        }
        let child = job::start(lease, spawn).await?;
        let mut state = self.0.state.lock();
        state.jobs.retain(|job| !job.is_empty());
        state.jobs.push(child.handle());
        Ok(child)
    }

    /// The jobs that may have a process left, be it only a straggler.
    pub fn jobs(&self) -> Vec<Handle> {
        self.0.state.lock().jobs.iter().filter(|job| !job.is_empty()).cloned().collect()
    }

    /// Ends the chosen jobs at once, such as all with one label or workspace.
    pub async fn end_where(&self, chosen: impl FnMut(&Handle) -> bool) -> Ended {
        let jobs: Vec<_> = self.jobs().into_iter().filter(chosen).collect();
        jobs.iter().for_each(Handle::begin_ending);
        let mut outcome = Ended::Confirmed;
        for job in jobs {
            if job.end_tree().await == Ended::Unconfirmed {
                outcome = Ended::Unconfirmed;
            }
        }
        outcome
    }

    /// Whether kioku started this process, however indirectly. True also where that cannot be ruled out, as for one
    /// that has already exited.
    pub fn owns(&self, pid: u32) -> bool {
        let Some(supervisor) = self.0.state.lock().link.as_ref().map(|link| link.pid) else { return false };
        // An ancestor may exit during the walk. Its orphans move up, still under the supervisor, so walk again.
        for _ in 0..100 {
            match std::iter::successors(Some(pid), |pid| linux::parent_of(*pid))
                .find(|pid| [0, supervisor].contains(pid))
            {
                Some(top) => return top == supervisor,
                None if linux::parent_of(pid).is_none() => break,
                None => {}
            }
        }
        true
    }

    /// Returns, once, the notice that the weaker back end is in use. Ask after each `spawn`.
    pub fn take_notice(&self) -> Option<String> {
        self.0.state.lock().notice.take()
    }

    /// Ends everything, and waits until the receipt is written. Nothing can be started afterwards.
    pub async fn shutdown(&self) -> Ended {
        self.0.state.lock().stopped = true;
        self.end_where(|_| true).await;
        let link = self.0.state.lock().link.clone();
        match link {
            Some(link) => spawn_blocking(move || link.close_and_wait()).await.unwrap_or(Ended::Unconfirmed),
            None => Ended::Confirmed,
        }
    }

    async fn lease(&self, spec: Spec) -> Result<Lease, Error> {
        let link = self.link()?;
        if spec.worker {
            // No two workers share a policy, so this runner goes when its job does.
            return Ok(self.start_runner(&link, &spec).await?.lease());
        }
        let slot = self.0.state.lock().runners.entry(spec.clone()).or_default().clone();
        let mut current = slot.lock().await;
        if let Some(runner) = current.as_ref().filter(|runner| runner.serves(&link)) {
            return Ok(runner.lease());
        }
        // Jobs in an outdated runner keep it alive until they end.
        let runner = current.insert(self.start_runner(&link, &spec).await?);
        tokio::spawn(retire_when_idle(Arc::downgrade(&self.0), spec, runner.idle_for(self.0.idle_limit)));
        Ok(runner.lease())
    }

    fn link(&self) -> Result<Arc<Link>, Error> {
        let mut state = self.0.state.lock();
        match &state.link {
            _ if state.stopped => Err(Error::Stopped),
            Some(link) if link.is_alive() => Ok(link.clone()),
            _ => Ok(state.link.insert(Arc::new(Link::start(&self.0.receipts_dir)?)).clone()),
        }
    }

    /// Bubblewrap is tried without a probe, which would double the cost of the first command.
    async fn start_runner(&self, link: &Arc<Link>, spec: &Spec) -> Result<Arc<Runner>, Error> {
        if spec.is_unconfined() {
            return self.start_with(link, spec, Backend::Unconfined).await;
        }
        let known = self.0.state.lock().backend;
        let likely = cfg!(target_os = "linux") && self.0.state.lock().choice != BackendChoice::Landlock;
        if let Some(backend) = known.or(likely.then_some(Backend::Bubblewrap)) {
            match self.start_with(link, spec, backend).await {
                // Either it never works here, or a folder went away while it was being mounted.
                Err(Error::Setup { .. }) => {}
                Err(other) => return Err(other),
                Ok(runner) => {
                    self.0.state.lock().backend.get_or_insert(backend);
                    return Ok(runner);
                }
            }
        }
        self.start_with(link, spec, self.settle_backend().await?).await
    }

    /// Once a back end has worked it stays, so that no later failure can weaken the sandbox.
    async fn settle_backend(&self) -> Result<Backend, Error> {
        if let Some(backend) = self.0.state.lock().backend {
            return Ok(backend);
        }
        let (choice, bwrap) = (self.0.state.lock().choice, self.0.bwrap.clone());
        let probe =
            spawn_blocking(move || backend::probe_with(choice, &bwrap)).await.map_err(std::io::Error::from)??;
        let mut state = self.0.state.lock();
        if state.backend.is_none() {
            probe.notice.iter().for_each(|notice| tracing::warn!("{notice}"));
            state.notice = probe.notice;
        }
        Ok(*state.backend.get_or_insert(probe.backend))
    }

    async fn start_with(&self, link: &Arc<Link>, spec: &Spec, backend: Backend) -> Result<Arc<Runner>, Error> {
        let name = BuildHasherDefault::<DefaultHasher>::new().hash_one(spec);
        let temp = link.stem.with_extension("tmp").join(format!("{name:x}"));
        let (spec, bwrap) = (spec.clone(), self.0.bwrap.clone());
        let plan =
            spawn_blocking(move || Plan::new(&spec, backend, &bwrap, &temp)).await.map_err(std::io::Error::from)??;
        Runner::start(link.clone(), backend, plan).await
    }
}

async fn retire_when_idle(shared: Weak<Shared>, spec: Spec, idle: impl Future<Output = Weak<Runner>>) {
    let runner = idle.await;
    let Some(shared) = shared.upgrade() else { return };
    let mut state = shared.state.lock();
    let holds_it = |slot: &Slot| {
        slot.try_lock().is_ok_and(|held| held.as_ref().is_some_and(|held| Arc::as_ptr(held) == runner.as_ptr()))
    };
    if state.runners.get(&spec).is_some_and(holds_it) {
        state.runners.remove(&spec);
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        if let Some(link) = self.state.get_mut().link.take() {
            link.close();
        }
    }
}
