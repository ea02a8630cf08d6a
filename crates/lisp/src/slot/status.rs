//! A slot as `kioku status` and `lisp_status` show it.

use serde::Serialize;

use super::{REPLACEMENTS, Slot};
use crate::worker::Cause;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum WorkerState {
    Starting,
    Idle,
    Busy,
    Paused,
    /// No process. The next use starts one.
    Stopped,
    /// Told to end, but not seen to. It still counts against the limit.
    Unconfirmed,
    /// Crashed too often, and waits to be recovered.
    Halted,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct WorkerStatus {
    pub key: String,
    pub owner: String,
    pub state: WorkerState,
    pub generation: u64,
    pub definitions: usize,
    /// Its last process was lost, and it has been neither replaced nor recovered.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub crashed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pid: Option<u32>,
    /// The [`crate::Run::id`] of the evaluation that waits for a restart.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paused: Option<String>,
}

impl WorkerStatus {
    /// One word for a person, and whether it is a failure.
    pub fn condition(&self) -> (&'static str, bool) {
        match self.state {
            WorkerState::Halted => ("halted", true),
            WorkerState::Unconfirmed => ("unconfirmed", true),
            _ if self.crashed => ("crashed", true),
            WorkerState::Starting => ("starting", false),
            WorkerState::Idle => ("idle", false),
            WorkerState::Busy => ("busy", false),
            WorkerState::Paused => ("paused", false),
            WorkerState::Stopped => ("stopped", false),
        }
    }
}

impl Slot {
    /// `None` until the owner has used Lisp.
    pub fn status(&self) -> Option<WorkerStatus> {
        if self.state.lock().label.is_empty() {
            return None;
        }
        let (generation, definitions) = {
            let saved = self.saved().lock();
            (saved.generation, saved.definitions.len())
        };
        let (live, busy) = (self.live_worker(), self.turn.try_lock().is_err());
        let paused = self.paused_run().filter(|_| live.is_some());
        let slot = self.state.lock();
        let state = match (&live, slot.worker.as_ref().and_then(|worker| worker.end())) {
            (Some(_), _) if busy => WorkerState::Busy,
            (Some(_), _) if paused.is_some() => WorkerState::Paused,
            (Some(_), _) => WorkerState::Idle,
            (None, Some(end)) if !end.confirmed => WorkerState::Unconfirmed,
            (None, _) if slot.crashes.len() > REPLACEMENTS => WorkerState::Halted,
            (None, _) if busy && slot.worker.is_none() => WorkerState::Starting,
            (None, _) => WorkerState::Stopped,
        };
        let was_buried = matches!(slot.last_end, Some(Cause::Crash(_))) && !slot.crashes.is_empty();
        let crashed = was_buried || slot.worker.as_ref().is_some_and(|worker| worker.has_crashed());
        let pid = live.and_then(|worker| worker.process.pid());
        Some(WorkerStatus {
            key: self.key.clone(),
            owner: slot.label.clone(),
            state,
            generation,
            definitions,
            crashed,
            pid,
            paused,
        })
    }
}
