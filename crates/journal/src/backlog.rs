//! Outcomes that are known but could not be stored, as on a full disk. Their operations stay `RUNNING`, and no effect
//! begins, until they are. If the server dies first, the next one settles them as after any crash.

use std::collections::VecDeque;
use std::sync::Arc;

use kioku_protocol::Result;
use parking_lot::Mutex;

use crate::Journal;

type Entry = Box<dyn Fn(&Journal) -> Result<()> + Send>;

#[derive(Clone, Default)]
pub(crate) struct Backlog(Arc<Mutex<VecDeque<Entry>>>);

impl Backlog {
    /// `store` is called until it succeeds.
    pub fn push(&self, store: impl Fn(&Journal) -> Result<()> + Send + 'static) {
        self.0.lock().push_back(Box::new(store));
    }
}

impl Journal {
    /// Stores the backlog in order, as far as it can. Free when there is none.
    pub fn catch_up(&self) -> Result<()> {
        let mut backlog = self.backlog.0.lock();
        while let Some(store) = backlog.front() {
            store(self)?;
            backlog.pop_front();
        }
        Ok(())
    }
}
