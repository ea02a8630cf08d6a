//! What one evaluation has opened and spent.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use kioku_config::Code;
use parking_lot::Mutex;

use super::structure::Parsed;
use super::{Answer, Snapshot, Status};

/// A tree is many times the size of its text, so only the latest are kept.
const KEPT_TREES: usize = 4;

#[derive(Default)]
pub struct Session(Mutex<State>);

#[derive(Default)]
struct State {
    open: HashMap<u64, Arc<Snapshot>>,
    open_bytes: usize,
    files: HashSet<PathBuf>,
    calls: usize,
    spent: Duration,
    trees: VecDeque<(Arc<Snapshot>, Arc<Parsed>)>,
}

impl Session {
    /// Frees everything, though a job that the evaluation started may still refer to the session.
    pub fn end(&self) {
        *self.0.lock() = State::default();
    }

    /// Counts a call, and gives the time that the evaluation has left.
    pub(super) fn admit_call(&self, limits: &Code) -> Result<Duration, Answer> {
        let mut state = self.0.lock();
        state.calls += 1;
        if state.calls > limits.max_calls {
            return Err(past_limit(format!("made {} calls", limits.max_calls), "max_calls"));
        }
        limits.evaluation_timeout().checked_sub(state.spent).ok_or_else(|| {
            let spent = format!("spent {} ms on code", limits.evaluation_timeout_ms);
            past_limit(spent, "evaluation_timeout_ms").with_status(Status::Timeout)
        })
    }

    pub(super) fn spend(&self, time: Duration) {
        self.0.lock().spent += time;
    }

    pub(super) fn admit_file(&self, snapshot: &Snapshot, limits: &Code) -> Result<(), Answer> {
        let files = &mut self.0.lock().files;
        if files.len() >= limits.max_files && !files.contains(&snapshot.path) {
            return Err(past_limit(format!("opened {} files", limits.max_files), "max_files"));
        }
        files.insert(snapshot.path.clone());
        Ok(())
    }

    pub(super) fn hold(&self, snapshot: Arc<Snapshot>, limits: &Code) -> Result<u64, Answer> {
        // Never used twice, so that a handle from an earlier evaluation cannot name another file.
        static NEXT: AtomicU64 = AtomicU64::new(1);
        let mut state = self.0.lock();
        let open_bytes = state.open_bytes + snapshot.text.as_str().len();
        if open_bytes > limits.max_open_mb << 20 {
            let message = format!(
                "open snapshots would pass {} MiB. Release some, or raise `code.max_open_mb`.",
                limits.max_open_mb
            );
            return Err(Answer::without(Status::LimitExceeded, message));
        }
        let handle = NEXT.fetch_add(1, Ordering::Relaxed);
        state.open_bytes = open_bytes;
        state.open.insert(handle, snapshot);
        Ok(handle)
    }

    pub(super) fn get(&self, handle: u64) -> Result<Arc<Snapshot>, Answer> {
        self.0.lock().open.get(&handle).cloned().ok_or_else(ended)
    }

    pub(super) fn release(&self, handle: u64) -> Result<Arc<Snapshot>, Answer> {
        let mut state = self.0.lock();
        let snapshot = state.open.remove(&handle).ok_or_else(ended)?;
        state.open_bytes -= snapshot.text.as_str().len();
        Ok(snapshot)
    }

    pub(super) fn tree_of(&self, snapshot: &Snapshot) -> Option<Arc<Parsed>> {
        let is_same = |kept: &Snapshot| kept.version == snapshot.version && kept.language == snapshot.language;
        self.0.lock().trees.iter().find(|(kept, _)| is_same(kept)).map(|(_, parsed)| parsed.clone())
    }

    pub(super) fn keep_tree(&self, snapshot: Arc<Snapshot>, parsed: Arc<Parsed>) {
        let trees = &mut self.0.lock().trees;
        trees.truncate(KEPT_TREES - 1);
        trees.push_front((snapshot, parsed));
    }
}

fn past_limit(done: String, key: &str) -> Answer {
    Answer::without(
        Status::LimitExceeded,
        format!("this evaluation has {done}. Go on in another, or raise `code.{key}`."),
    )
}

fn ended() -> Answer {
    Answer::without(Status::Stale, "the snapshot was released, or its evaluation has ended. Open the file again.")
}
