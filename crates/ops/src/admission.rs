//! The door that steps and requests pass, and that a checkpoint closes. While it is open a pass costs two locks.

use std::collections::BTreeMap;

use kioku_protocol::{Code, Error, ParticipantId, Result};
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

#[derive(Default)]
pub struct Admission {
    state: Mutex<State>,
    opened: Notify,
    emptied: Notify,
}

#[derive(Default)]
struct State {
    closed: bool,
    inside: BTreeMap<u64, Work>,
    passes: u64,
}

#[derive(Clone)]
pub enum Work {
    /// An agent's model call and the tool calls that follow from it.
    Step(ParticipantId),
    /// A client's request, by the name of its method.
    Request(&'static str),
}

/// No checkpoint is taken while one exists. Its holder must not wait for work that needs another.
#[must_use]
pub struct Pass<'a>(&'a Admission, u64);

impl Admission {
    /// `cancel` only ends a wait.
    pub async fn enter(&self, work: Work, cancel: &CancellationToken) -> Result<Pass<'_>> {
        loop {
            let opened = {
                let mut state = self.state.lock();
                if !state.closed {
                    state.passes += 1;
                    let number = state.passes;
                    state.inside.insert(number, work);
                    return Ok(Pass(self, number));
                }
                self.opened.notified()
            };
            if cancel.run_until_cancelled(opened).await.is_none() {
                return Err(Error::new(Code::Cancelled, "interrupted while a checkpoint was taken or restored"));
            }
        }
    }

    pub fn close(&self) {
        self.state.lock().closed = true;
    }

    pub fn open(&self) {
        self.state.lock().closed = false;
        self.opened.notify_waiters();
    }

    pub fn is_closed(&self) -> bool {
        self.state.lock().closed
    }

    /// Oldest first.
    pub fn inside(&self) -> Vec<Work> {
        self.state.lock().inside.values().cloned().collect()
    }

    /// For whoever has closed it.
    pub async fn until_empty(&self) {
        loop {
            let emptied = self.emptied.notified();
            if self.state.lock().inside.is_empty() {
                return;
            }
            emptied.await;
        }
    }
}

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        let mut state = self.0.state.lock();
        state.inside.remove(&self.1);
        if state.closed && state.inside.is_empty() {
            self.0.emptied.notify_waiters();
        }
    }
}
