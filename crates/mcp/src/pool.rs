//! The servers of each workspace, which its agents share.

use std::path::Path;
use std::sync::Arc;

use kioku_config::Home;
use kioku_sandbox::Supervisor;
use parking_lot::Mutex;

use crate::{Launch, Server};

/// A server ends when it has left the pool and its last call is over.
pub struct Pool {
    home: Home,
    supervisor: Supervisor,
    servers: Mutex<Vec<Arc<Server>>>,
}

impl Pool {
    pub fn new(home: Home, supervisor: Supervisor) -> Self {
        Self { home, supervisor, servers: Mutex::default() }
    }

    /// Starts nothing. It takes the place of one that was defined otherwise.
    pub fn get(&self, launch: Launch) -> Arc<Server> {
        let mut servers = self.servers.lock();
        if let Some(at) =
            servers.iter().position(|it| it.launch.name == launch.name && it.launch.workspace == launch.workspace)
        {
            let known = &servers[at].launch;
            if known.endpoint == launch.endpoint && known.start_timeout == launch.start_timeout {
                return servers[at].clone();
            }
            servers.swap_remove(at);
        }
        let server = Arc::new(Server::new(launch, self.home.clone(), self.supervisor.clone()));
        servers.push(server.clone());
        server
    }

    /// Ends the workspace's servers, but for those whose names `keep` accepts.
    pub fn retain_in(&self, workspace: &Path, keep: impl Fn(&str) -> bool) {
        self.servers.lock().retain(|server| server.launch.workspace != workspace || keep(&server.launch.name));
    }
}
