//! The server's view of one runner, and of its idle keepers. Dropping it ends the runner.

use std::io;
use std::os::fd::AsFd;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe;
use tokio::sync::watch;
use tokio::time::timeout;

use super::link::Link;
use crate::backend::Plan;
use crate::wire::{Channel, ToRunner, ToSupervisor};
use crate::{Backend, Error};

const START_LIMIT: Duration = Duration::from_secs(60);

pub struct Runner {
    pub link: Arc<Link>,
    pub backend: Backend,
    pub plan: Plan,
    control: Channel,
    /// One is enough for commands that follow each other, and each more would take memory.
    spare_keeper: Mutex<Option<Channel>>,
    leases: watch::Sender<usize>,
}

/// Keeps a runner from being retired.
pub struct Lease(Arc<Runner>);

impl Runner {
    pub async fn start(link: Arc<Link>, backend: Backend, mut plan: Plan) -> Result<Arc<Self>, Error> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        let (control, theirs) = Channel::pair()?;
        let (errors, their_errors) = io::pipe()?;
        let launch = ToSupervisor::Launch { id, argv: std::mem::take(&mut plan.argv) };
        link.send(&launch, &[theirs.as_fd(), their_errors.as_fd()])?;
        drop((theirs, their_errors));

        let ready = timeout(START_LIMIT, confine(&control, backend, &mut plan, errors)).await;
        let ready = ready.unwrap_or_else(|_| Err(format!("it gave no answer in {} s", START_LIMIT.as_secs())));
        if backend == Backend::Bubblewrap || ready.is_err() {
            link.send(&ToSupervisor::Release { id }, &[])?;
        }
        ready.map_err(|reason| Error::Setup { backend, reason })?;
        let runner =
            Self { link, backend, plan, control, spare_keeper: Mutex::new(None), leases: watch::Sender::new(0) };
        runner.keep(runner.keeper().await?);
        Ok(Arc::new(runner))
    }

    /// Whether it is alive, under this supervisor, and its sandbox still matches the file system.
    pub fn serves(&self, link: &Arc<Link>) -> bool {
        Arc::ptr_eq(&self.link, link) && self.control.is_quiet() && self.plan.stamps.are_current()
    }

    pub fn lease(self: &Arc<Self>) -> Lease {
        self.leases.send_modify(|count| *count += 1);
        Lease(self.clone())
    }

    /// Resolves once nothing has used it for `limit`, or it is gone. Waiting does not keep it alive.
    pub fn idle_for(self: &Arc<Self>, limit: Duration) -> impl Future<Output = Weak<Self>> + use<> {
        let (runner, mut leases) = (Arc::downgrade(self), self.leases.subscribe());
        async move {
            while leases.wait_for(|count| *count == 0).await.is_ok() {
                if timeout(limit, leases.changed()).await.is_err() {
                    break;
                }
            }
            runner
        }
    }

    /// A keeper with no job.
    pub async fn keeper(&self) -> io::Result<Channel> {
        if let Some(spare) = self.spare_keeper.lock().take().filter(Channel::is_quiet) {
            return Ok(spare);
        }
        let (keeper, theirs) = Channel::pair()?;
        self.control.send(&ToRunner::AddKeeper, &[theirs.as_fd()]).await?;
        Ok(keeper)
    }

    /// Takes back a keeper whose job has no process left.
    pub fn keep(&self, keeper: Channel) {
        self.spare_keeper.lock().get_or_insert(keeper);
    }
}

async fn confine(control: &Channel, backend: Backend, plan: &mut Plan, errors: io::PipeReader) -> Result<(), String> {
    let request = ToRunner::Confine { drop_privileges: backend != Backend::Unconfined, filter: plan.filter };
    let ruleset = plan.ruleset.take();
    if control.send(&request, ruleset.as_ref().map(AsFd::as_fd).as_slice()).await.is_ok()
        && let Ok((outcome, _)) = control.receive().await
    {
        return outcome;
    }
    let mut said = Vec::new();
    if let Ok(errors) = pipe::Receiver::from_owned_fd(errors.into()) {
        let _ = errors.take(4096).read_to_end(&mut said).await;
    }
    Err(if said.is_empty() { "it ended without a word".into() } else { String::from_utf8_lossy(&said).trim().into() })
}

impl std::ops::Deref for Lease {
    type Target = Runner;

    fn deref(&self) -> &Runner {
        &self.0
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.0.leases.send_modify(|count| *count -= 1);
    }
}
