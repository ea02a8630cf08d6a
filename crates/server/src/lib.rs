//! The socket, the lifecycle and the running agents.

mod agents;
mod connection;
mod feed;
mod importer;
mod lifecycle;
mod methods;
mod pause;
mod session;
mod status;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use kioku_ops::Services;
use kioku_protocol::server::Build;
use kioku_protocol::text::count;
pub use lifecycle::run;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

struct Server {
    services: Arc<Services>,
    agents: Arc<agents::Agents>,
    clients: AtomicUsize,
    /// For each workspace, what `kioku cancel` fires to stop the human's own calls there.
    cancels: Mutex<HashMap<PathBuf, (CancellationToken, tokio_util::task::TaskTracker)>>,
    plans: Mutex<HashMap<kioku_protocol::PlanId, methods::planning::Running>>,
    /// The connection that last took each guest's seat.
    guests: Mutex<HashMap<kioku_protocol::ParticipantId, std::sync::Weak<session::Session>>>,
    /// Held while a file is imported.
    importing: Arc<tokio::sync::Mutex<()>>,
    /// Held while a checkpoint is taken, restored or deleted.
    checkpoints: tokio::sync::Mutex<()>,
    build: Build,
}

impl Server {
    /// What keeps the server from leaving, not counting `own_clients` of its clients.
    fn occupation(&self, own_clients: usize) -> Option<String> {
        let holds = [
            (self.agents.working_count(), "working agent"),
            (self.agents.learner.running(), "background call"),
            (self.plans.lock().len(), "running plan"),
            (self.services.jobs.running(|_| true).len(), "running job"),
            (*self.services.lisp.live_count().borrow(), "live Lisp worker"),
            (self.clients.load(Ordering::SeqCst).saturating_sub(own_clients), "other client"),
        ];
        let holds: Vec<_> =
            holds.into_iter().filter(|hold| hold.0 > 0).map(|(number, noun)| count(number, noun)).collect();
        (!holds.is_empty()).then(|| format!("it is busy with {}", holds.join(" and ")))
    }
}

fn panicked() -> kioku_protocol::Error {
    kioku_protocol::Error::internal("kioku hit a bug").hint("Please report it, with server.log from its data folder.")
}
