//! What operations work with: one of each for the server's whole life.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use kioku_config::{Backend, Config, Home};
use kioku_journal::{Journal, Limits, Redactor};
use kioku_protocol::{Env, Result};
use kioku_sandbox::{BackendChoice, Supervisor};
use kioku_store::Store;
use kioku_world::{Wakes, World};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::{Admission, Jobs, Origins};

pub struct Services {
    pub home: Home,
    pub store: Store,
    pub world: Arc<World>,
    pub journal: Journal,
    pub supervisor: Supervisor,
    pub models: crate::models::Models,
    pub(crate) local_models: crate::embeddings::LocalModels,
    pub decisions: crate::decisions::Traffic,
    pub lisp: kioku_lisp::Pool,
    pub language_servers: kioku_lsp::Pool,
    pub mcp: kioku_mcp::Pool,
    pub staged: crate::staging::Shelf,
    pub(crate) skills: kioku_skills::KnownSkills,
    pub jobs: Jobs,
    pub(crate) unfinished_pages: crate::fetch::Unfinished,
    pub origins: Origins,
    pub admission: Admission,
    /// Work that must record its outcome before the server exits.
    pub tasks: TaskTracker,
    /// Ticks when a turn, a job or a connection ends.
    pub activity: watch::Sender<()>,
    /// The parent of every other token.
    pub shutdown: CancellationToken,
}

impl Services {
    /// Opens the store and settles what the last server left open. Starts no process.
    pub fn open(home: Home) -> Result<(Arc<Self>, Wakes)> {
        let store = Store::open(&home.data_dir)?;
        let (world, wakes) = World::open(store.clone(), home.user_home.as_deref().unwrap_or(Path::new("/")))?;
        let world = Arc::new(world);
        let receipts_dir = home.data_dir.join("receipts");
        let supervisor = Supervisor::new(kioku_sandbox::Options {
            receipts_dir: receipts_dir.clone(),
            backend: BackendChoice::Auto,
        });
        let announcer = world.clone();
        let announce = Arc::new(move |source: &_, kind| announcer.show(source, kind));
        let journal = Journal::new(store.clone(), supervisor.clone(), &home.data_dir, announce);
        // A mistake in the settings must not keep the server from starting; each request reports it.
        let config = Config::load(&home, None).unwrap_or_default();
        journal.recover(&receipts_dir, &limits(&home, &config))?;
        crate::skills::sync_at_start(&home, &config);
        if let Err(error) = store.write(|transaction| kioku_journal::task::suspend_all(transaction, "kioku stopped")) {
            tracing::warn!("the tasks that were cut off are not marked as waiting: {error}");
        }
        let services = Self {
            lisp: kioku_lisp::Pool::new(supervisor.clone(), home.cache_dir.join("lisp"), home.data_dir.join("lisp")),
            language_servers: kioku_lsp::Pool::new(supervisor.clone()),
            mcp: kioku_mcp::Pool::new(home.clone(), supervisor.clone()),
            staged: crate::staging::Shelf::open(home.data_dir.join("staged")),
            models: crate::models::Models::new(home.clone()),
            local_models: crate::embeddings::LocalModels::default(),
            decisions: crate::decisions::Traffic::default(),
            home,
            store,
            world,
            journal,
            supervisor,
            skills: kioku_skills::KnownSkills::default(),
            jobs: Jobs::default(),
            unfinished_pages: crate::fetch::Unfinished::default(),
            origins: Origins::default(),
            admission: Admission::default(),
            tasks: TaskTracker::new(),
            activity: watch::Sender::new(()),
            shutdown: CancellationToken::new(),
        };
        if let Err(error) = services.lisp.sweep_disposable() {
            tracing::warn!("the files of old function calls were not removed: {error}");
        }
        if let Err(error) = crate::definitions::write_out(&services) {
            tracing::warn!("the Lisp definitions of the last restore are not written yet: {error}");
        }
        Ok((Arc::new(services), wakes))
    }

    /// Reads the settings as they are now, and applies those that concern the whole server.
    pub fn config(&self, workspace: &Path) -> Result<Arc<Config>> {
        let config = Config::load(&self.home, Some(workspace))?;
        crate::hooks::check(&config.hooks)?;
        self.supervisor.set_backend(backend_choice(&config));
        if let Err(error) = self.journal.expire_results(&limits(&self.home, &config)) {
            tracing::warn!("old results were not dropped: {error}");
        }
        Ok(Arc::new(config))
    }
}

pub fn backend_choice(config: &Config) -> BackendChoice {
    match config.sandbox.backend {
        Backend::Auto => BackendChoice::Auto,
        Backend::Bubblewrap => BackendChoice::Bubblewrap,
        Backend::Landlock => BackendChoice::Landlock,
    }
}

pub fn limits(home: &Home, config: &Config) -> Limits {
    let (journal, bytes) = (&config.journal, |mebibytes: u64| mebibytes.saturating_mul(1 << 20));
    Limits {
        keep_results: Duration::from_secs(u64::from(journal.result_days) * 86_400),
        journal_bytes: bytes(journal.max_mb),
        backup_bytes: bytes(journal.backup_mb),
        snapshots: kioku_workspace::Options {
            private: home.private_dirs(),
            home: home.user_home.clone(),
            max_file_bytes: bytes(journal.snapshot_file_mb),
            max_ignored_file_bytes: bytes(journal.snapshot_ignored_file_mb),
            max_tree_bytes: bytes(journal.snapshot_mb) / 2,
            budget_bytes: bytes(journal.snapshot_mb),
            ..kioku_workspace::Options::default()
        },
    }
}

/// Knows the providers' keys in a client's environment.
pub fn redactor(config: &Config, env: &Env) -> Redactor {
    Redactor::new(config.secrets(env))
}
