//! Keeps a local model in memory from its first use until it has been idle for a while.

use std::sync::{Arc, Weak};
use std::time::Duration;

use kioku_embed::Local;
use kioku_journal::blocking;
use kioku_protocol::Result;
use parking_lot::Mutex;

const IDLE_TIME: Duration = Duration::from_secs(300);

type Loaded<M> = Option<(Local, Weak<M>)>;

pub(super) struct Resident<M> {
    load: fn(&Local) -> Result<M>,
    /// Locked while the model runs, since one run already takes every core.
    loaded: Arc<Mutex<Loaded<M>>>,
}

impl<M: Send + Sync + 'static> Resident<M> {
    pub fn new(load: fn(&Local) -> Result<M>) -> Self {
        Self { load, loaded: Arc::default() }
    }

    pub async fn run<T: Send + 'static>(
        &self,
        wanted: &Local,
        work: impl FnOnce(&M) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (load, loaded, wanted) = (self.load, self.loaded.clone(), wanted.clone());
        let run = move || {
            let mut loaded = loaded.lock();
            let present = loaded.as_ref().filter(|(local, _)| *local == wanted).and_then(|(_, model)| model.upgrade());
            let model = present.map_or_else(|| load(&wanted).map(Arc::new), Ok)?;
            *loaded = Some((wanted, Arc::downgrade(&model)));
            let result = work(&model);
            tokio::spawn(async move {
                tokio::time::sleep(IDLE_TIME).await;
                drop(model);
            });
            result
        };
        blocking(run).await?
    }
}
