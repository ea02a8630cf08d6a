//! The effect gate. Whoever asks, it checks authority, stores the intent durably, acts, and stores the outcome.
//! Nothing is ever run again on its own.

mod actor;
mod approval;
mod backlog;
mod changes;
mod command;
mod detail;
mod failure;
mod files;
mod gc;
mod limits;
mod operation;
mod pending;
pub mod query;
mod questions;
mod recovery;
mod redact;
mod redact_file;
mod scrubber;
pub mod seen;
mod snapshots;
mod spool;
pub mod task;
mod undo;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use actor::Actor;
pub use approval::{Rules, grants};
pub use command::{Command, Ran, Running, Started};
pub use detail::capped;
pub use failure::IntoError;
use kioku_protocol::event::{EventKind, Source};
use kioku_protocol::{Error, Result};
use kioku_sandbox::Supervisor;
use kioku_store::Store;
use kioku_workspace::Blobs;
pub use limits::Limits;
pub use operation::{Open, Outcome, Receipt, fields, record_within, without_own_effect};
use parking_lot::Mutex;
pub use pending::Pending;
pub use questions::{Questions, Refusal};
pub use recovery::take_untold;
pub use redact::{MARKER, Redactor};
pub use scrubber::Scrubber;
pub use undo::Selection;

/// Tells whoever watches a channel.
pub type Announce = Arc<dyn Fn(&Source, EventKind) + Send + Sync>;

pub struct Journal {
    store: Store,
    supervisor: Supervisor,
    pub questions: Questions,
    pub snapshots: snapshots::Snapshots,
    announce: Announce,
    /// The files that a batch is about to change, and the handle of whoever holds each.
    targets: Mutex<HashMap<PathBuf, String>>,
    backups_folder: PathBuf,
    backups: Mutex<Option<Arc<Blobs>>>,
    /// Read from making a backup until its operation is stored, so that `collect` never takes it for garbage.
    collecting: tokio::sync::RwLock<()>,
    spool_folder: PathBuf,
    backlog: backlog::Backlog,
    /// The subjects of the warnings given so far.
    warned: Mutex<HashSet<String>>,
    boot_id: Option<String>,
    task_changes: tokio::sync::watch::Sender<()>,
}

impl Journal {
    /// Its copies of files go into folders under `data_dir`.
    pub fn new(store: Store, supervisor: Supervisor, data_dir: &Path, announce: Announce) -> Self {
        Self {
            questions: Questions::new(store.clone(), announce.clone()),
            store,
            supervisor,
            snapshots: snapshots::Snapshots::new(data_dir.join("snapshots")),
            announce,
            targets: Mutex::default(),
            backups_folder: data_dir.join("file-backups"),
            backups: Mutex::default(),
            collecting: tokio::sync::RwLock::default(),
            spool_folder: data_dir.join("spool"),
            backlog: backlog::Backlog::default(),
            warned: Mutex::default(),
            boot_id: kioku_sandbox::boot_id(),
            task_changes: tokio::sync::watch::Sender::new(()),
        }
    }

    /// Opened on first use, since that reads their index.
    fn backups(&self) -> Result<Arc<Blobs>> {
        let mut backups = self.backups.lock();
        match &*backups {
            Some(open) => Ok(open.clone()),
            None => {
                Ok(backups.insert(Blobs::open(&self.backups_folder).map_err(IntoError::into_error)?.into()).clone())
            }
        }
    }
}

/// Runs file work off the runtime's threads.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)
}
