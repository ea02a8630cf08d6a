//! The effect gate. Whoever asks, it checks authority, stores the intent durably, acts, and stores the outcome.
//! Nothing is ever run again on its own.

mod actor;
mod approval;
mod command;
mod failure;
mod files;
mod operation;
pub mod query;
mod questions;
mod recovery;
mod redact;
pub mod seen;

use std::collections::HashMap;
use std::path::PathBuf;

pub use actor::Actor;
pub use command::{Command, Ran, Running, Started};
pub use failure::IntoError;
use kioku_sandbox::Supervisor;
use kioku_store::Store;
pub use operation::{Open, Outcome, Receipt, fields};
use parking_lot::Mutex;
pub use questions::{Questions, Refusal};
pub use redact::{MARKER, Redactor};

pub struct Journal {
    store: Store,
    supervisor: Supervisor,
    pub questions: Questions,
    /// The files that a batch is about to change, and the handle of whoever holds each.
    targets: Mutex<HashMap<PathBuf, String>>,
    boot_id: Option<String>,
}

impl Journal {
    pub fn new(store: Store, supervisor: Supervisor, questions: Questions) -> Self {
        Self { store, supervisor, questions, targets: Mutex::default(), boot_id: kioku_sandbox::boot_id() }
    }
}

/// Runs file work off the runtime's threads.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> kioku_protocol::Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(kioku_protocol::Error::internal)
}
