//! Workers that have no owner, and last for one evaluation.

use std::collections::BTreeMap;

use kioku_protocol::{OpId, Result};
use parking_lot::Mutex;

use super::{Pool, detached, own_token, unless_cancelled};
use crate::evaluation::Evaluation;
use crate::message::ToWorker;
use crate::slot::Slot;
use crate::worker::Cause;
use crate::{Outcome, Run, Settings, blocking, remove_tree};

const FOLDER: &str = "disposable";

impl Pool {
    /// Evaluates `code` in a new worker, which counts against the limit and of which nothing is kept.
    pub async fn eval_once(&self, label: &str, settings: &Settings, code: String, mut run: Run) -> Result<Outcome> {
        let dir = self.0.state_dir.join(FOLDER).join(OpId::random().as_str());
        let (pool, slot, settings) = (self.clone(), Slot::new(label, dir.clone()), settings.clone());
        slot.configure(label, &settings);
        detached(own_token(&mut run)?, async move {
            let outcome = pool.start_and_evaluate(&slot, &settings, &code, &run).await;
            blocking(move || remove_tree(&dir)).await.and(outcome)
        })
        .await
    }

    /// Removes the folders that a crash has left. Call it before the first [`Pool::eval_once`].
    pub fn sweep_disposable(&self) -> Result<()> {
        remove_tree(&self.0.state_dir.join(FOLDER))
    }

    async fn start_and_evaluate(&self, slot: &Slot, settings: &Settings, code: &str, run: &Run) -> Result<Outcome> {
        let worker = unless_cancelled(run, self.start(slot, settings)).await??;
        worker.offer(&settings.tools)?;
        let (id, unsaved) = (worker.next_id(), Mutex::default());
        let command = ToWorker::Eval { id, code, inputs: BTreeMap::new(), pause_on_error: false };
        let outcome = Evaluation::new(&worker, id, run, &unsaved, Vec::new()).follow(&command).await;
        worker.stop(Cause::Request("was stopped")).await;
        outcome
    }
}
