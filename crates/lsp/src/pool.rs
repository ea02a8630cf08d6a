//! The running servers: one for each definition and policy, and so for each workspace.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use kioku_sandbox::{Policy, Supervisor};
use parking_lot::Mutex;

use crate::server::{Lease, Life, Server};
use crate::{Definition, Failure, Result};

/// A server that has failed this often within the window is not started again until the window has moved on.
const MAX_FAILURES: usize = 3;
const FAILURE_WINDOW: Duration = Duration::from_secs(300);

pub struct Launch {
    pub definition: Definition,
    /// The caller's. The server gets it without the writes to the workspace.
    pub policy: Arc<Policy>,
    pub env: BTreeMap<String, String>,
    /// How long it lives unused.
    pub idle: Duration,
}

impl Launch {
    pub(crate) fn confinement(&self) -> Policy {
        Policy::clone(&self.policy).read_only()
    }

    /// A Python server finds a project's packages through the `python` on its `PATH`.
    pub(crate) fn environment(&self) -> BTreeMap<String, String> {
        let mut env = self.env.clone();
        let mut own = [".venv/bin", "venv/bin"].into_iter().map(|folder| self.policy.workspace().join(folder));
        if !env.contains_key("VIRTUAL_ENV")
            && let Some(folder) = own.find(|folder| folder.join("python").exists())
            && let Some(path) = env.get_mut("PATH")
        {
            *path = format!("{}:{path}", folder.display());
        }
        env
    }
}

pub struct Pool {
    supervisor: Supervisor,
    /// Also those that failed lately, oldest first.
    servers: Mutex<Vec<(Policy, Arc<Server>)>>,
}

impl Pool {
    pub fn new(supervisor: Supervisor) -> Self {
        Self { supervisor, servers: Mutex::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.servers.lock().iter().all(|(_, server)| !server.is_running())
    }

    /// Asking does not count as a use.
    pub fn is_running(&self, launch: &Launch) -> bool {
        matching(&self.servers.lock(), launch).any(|server| server.is_running())
    }

    /// Never starts one.
    pub fn running(&self, launch: &Launch) -> Option<Lease> {
        matching(&self.servers.lock(), launch).find_map(Server::lease)
    }

    pub fn get_or_start(&self, launch: &Launch) -> Result<Lease> {
        let mut servers = self.servers.lock();
        if let Some(lease) = matching(&servers, launch).find_map(Server::lease) {
            return Ok(lease);
        }
        let now = Instant::now();
        servers.retain(|(_, server)| match *server.life.borrow() {
            Life::Running { .. } => true,
            Life::Retired => false,
            Life::Failed(when) => now.duration_since(when) < FAILURE_WINDOW,
        });
        if let Some(last) = matching(&servers, launch).nth(MAX_FAILURES - 1) {
            return Err(Failure::Unavailable(format!(
                "has failed {MAX_FAILURES} times, and is not started again for {} minutes or until `kioku cancel`. \
                 The last time, it {}",
                FAILURE_WINDOW.as_secs() / 60,
                last.connection.heard.borrow().ended.as_deref().unwrap_or("ended"),
            )));
        }
        let Launch { definition, policy, env, .. } = launch;
        let program = definition.find(policy.workspace(), env).ok_or_else(|| {
            let (command, advice) = (definition.command.display(), definition.how_to_install());
            Failure::Unavailable(format!("is not installed: `{command}` is not in the project or on PATH. {advice}"))
        })?;
        let (server, lease) = Server::start(&self.supervisor, launch, program);
        servers.push((launch.confinement(), server));
        Ok(lease)
    }

    /// Ends a workspace's servers, and forgets their failures.
    pub fn end_in(&self, workspace: &Path) {
        let mut servers = self.servers.lock();
        servers.extract_if(.., |(policy, _)| policy.workspace() == workspace).for_each(|(_, server)| server.retire());
    }
}

fn matching<'a>(servers: &'a [(Policy, Arc<Server>)], launch: &'a Launch) -> impl Iterator<Item = &'a Arc<Server>> {
    let wanted = launch.confinement();
    let same =
        servers.iter().filter(move |(policy, server)| *policy == wanted && server.definition == launch.definition);
    same.map(|(_, server)| server)
}
