//! Everything about one owner's worker that outlasts a single process or evaluation.

mod status;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use kioku_protocol::{Code, Error, Result};
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;

pub use self::status::{WorkerState, WorkerStatus};
use crate::evaluation::Evaluation;
use crate::message::ToWorker;
use crate::saved::{Saved, write_json};
use crate::worker::{Cause, Worker};
use crate::{Eval, Outcome, Proposal, Restart, Resume, Run, Settings, Status, blocking, inputs};

const CRASH_WINDOW: Duration = Duration::from_secs(60);
const REPLACEMENTS: usize = 2;

/// While one exists, the idle timeout leaves the worker alone.
pub struct Hold(Arc<Slot>);

pub struct Slot {
    key: String,
    dir: PathBuf,
    /// Held while a worker starts, evaluates or is cleared away.
    pub turn: tokio::sync::Mutex<()>,
    pub state: Mutex<State>,
    saved: OnceLock<Mutex<Saved>>,
}

#[derive(Default)]
pub struct State {
    pub label: String,
    /// Ticks when a use of the worker begins or ends.
    pub used: watch::Sender<()>,
    pub worker: Option<Arc<Worker>>,
    /// For the next result.
    pub notices: Vec<String>,
    /// How the last worker ended, if that was since the server started.
    last_end: Option<Cause>,
    crashes: Vec<Instant>,
    pause: Option<Pause>,
    pause_timeout: Duration,
    input_sizes: BTreeMap<String, u64>,
    holds: usize,
    idle_timeout: Option<Duration>,
    idle_timer: Option<AbortOnDropHandle<()>>,
}

struct Pause {
    evaluation: u64,
    /// The ids of the runs that ended in a pause of this evaluation, the latest last.
    runs: Vec<String>,
    restarts: Vec<Restart>,
    proposals: Vec<Proposal>,
    _deadline: AbortOnDropHandle<()>,
}

impl Slot {
    pub fn new(key: &str, dir: PathBuf) -> Self {
        Self { key: key.into(), dir, turn: Default::default(), state: Mutex::default(), saved: OnceLock::new() }
    }

    pub fn scratch_dir(&self) -> PathBuf {
        self.dir.join("scratch")
    }

    pub fn inputs_dir(&self) -> PathBuf {
        self.dir.join("inputs")
    }

    pub fn saved_file(&self) -> PathBuf {
        self.dir.join(crate::saved::FILE_NAME)
    }

    pub fn saved(&self) -> &Mutex<Saved> {
        self.saved.get_or_init(|| {
            let (saved, notice) = Saved::load(&self.saved_file());
            self.state.lock().notices.extend(notice);
            Mutex::new(saved)
        })
    }

    pub fn save(&self) -> Result<()> {
        let mut saved = self.saved().lock();
        if saved.changed {
            write_json(&self.saved_file(), &*saved)?;
            saved.changed = false;
        }
        Ok(())
    }

    pub fn hold(self: &Arc<Self>) -> Hold {
        let mut state = self.state.lock();
        state.holds += 1;
        state.idle_timer = None;
        Hold(self.clone())
    }

    pub fn configure(&self, label: &str, settings: &Settings) {
        let mut state = self.state.lock();
        label.clone_into(&mut state.label);
        (state.idle_timeout, state.pause_timeout) = (settings.idle_timeout, settings.pause_timeout);
    }

    pub fn live_worker(&self) -> Option<Arc<Worker>> {
        self.state.lock().worker.clone().filter(|worker| !worker.is_doomed())
    }

    /// Takes note of a worker that has ended or is ending.
    pub async fn bury(&self) {
        let Some(worker) = self.state.lock().worker.clone().filter(|worker| worker.is_doomed()) else { return };
        let end = worker.ended().await;
        let mut state = self.state.lock();
        if state.worker.as_ref().is_none_or(|current| !Arc::ptr_eq(current, &worker)) {
            return;
        }
        if matches!(end.cause, Cause::Crash(_)) && state.last_end.is_none() {
            state.crashes.retain(|crash| end.at.duration_since(*crash) < CRASH_WINDOW);
            state.crashes.push(end.at);
        }
        state.last_end.get_or_insert(end.cause);
        state.worker.take_if(|_| end.confirmed);
        state.pause = None;
        state.input_sizes.clear();
    }

    pub fn refuse_if_halted(&self) -> Result<()> {
        let state = self.state.lock();
        match &state.last_end {
            Some(cause) if state.crashes.len() > REPLACEMENTS => {
                let message =
                    format!("the Lisp worker was lost three times in 60 s, so it is not replaced; last it {cause}");
                Err(Error::new(Code::LispUnavailable, message)
                    .hint("The user can start a fresh one with `kioku recover`."))
            }
            _ => Ok(()),
        }
    }

    /// Whether it was halted.
    pub fn forgive_crashes(&self) -> bool {
        std::mem::take(&mut self.state.lock().crashes).len() > REPLACEMENTS
    }

    /// Makes `worker` the current one, and prepares a notice of what went with the one before.
    pub fn install(&self, worker: Arc<Worker>) -> Result<()> {
        let mut saved = self.saved().lock();
        (saved.generation, saved.changed) = (worker.generation, true);
        let definitions = match saved.definitions.len() {
            0 => String::new(),
            count => format!(" (restore-definitions) brings back the {count} saved, and runs nothing else."),
        };
        drop(saved);
        self.save()?;
        let mut state = self.state.lock();
        let cause = state.last_end.take().map_or("ended with the server".into(), |cause| cause.to_string());
        if worker.generation > 1 {
            let lost = "Its definitions, variables, references and inputs are gone";
            state.notices.push(format!("This is a new worker. The last one {cause}. {lost}.{definitions}"));
        }
        state.worker = Some(worker);
        Ok(())
    }

    /// The caller holds the turn.
    pub async fn eval(self: &Arc<Self>, worker: &Worker, eval: Eval) -> Result<Outcome> {
        self.state.lock().used.send_replace(());
        let copied = self.copy_inputs(eval.inputs).await?;
        let inputs = copied.iter().map(|input| (input.name.as_str(), self.inputs_dir().join(&input.place))).collect();
        let id = worker.next_id();
        let command = ToWorker::Eval { id, code: &eval.code, inputs, pause_on_error: eval.pause_on_error };
        let outcome = Evaluation::new(worker, id, &eval.run, self.saved(), Vec::new()).follow(&command).await?;
        let mut outcome = self.conclude(outcome, id, vec![eval.run.id]).await;
        if let Some(paused) = self.paused_run().filter(|_| outcome.status != Status::Paused) {
            outcome.notices.push(format!("{paused} is still paused."));
        }
        Ok(Outcome { inputs: copied, ..outcome })
    }

    async fn copy_inputs(self: &Arc<Self>, inputs: Vec<crate::Input>) -> Result<Vec<crate::CopiedInput>> {
        if inputs.is_empty() {
            return Ok(Vec::new());
        }
        let slot = self.clone();
        blocking(move || {
            let mut sizes = slot.state.lock().input_sizes.clone();
            let copied = inputs::copy_all(inputs, &slot.inputs_dir(), &mut sizes);
            slot.state.lock().input_sizes = sizes;
            copied
        })
        .await
    }

    /// The caller holds the turn.
    pub async fn resume(self: &Arc<Self>, resume: Resume) -> Result<Outcome> {
        self.bury().await;
        let (worker, mut pause, restart) = self.take_pause(&resume)?;
        self.state.lock().used.send_replace(());
        let command = ToWorker::Resume { restart, code: resume.code.as_deref() };
        let evaluation = Evaluation::new(&worker, pause.evaluation, &resume.run, self.saved(), pause.proposals.clone());
        match evaluation.follow(&command).await {
            Ok(outcome) => {
                pause.runs.push(resume.run.id);
                Ok(self.conclude(outcome, pause.evaluation, pause.runs).await)
            }
            Err(unsent) => {
                self.state.lock().pause = Some(pause);
                Err(unsent)
            }
        }
    }

    fn take_pause(&self, resume: &Resume) -> Result<(Arc<Worker>, Pause, usize)> {
        let mut state = self.state.lock();
        let (Some(worker), Some(pause)) =
            (state.worker.clone(), state.pause.take_if(|it| it.runs.contains(&resume.paused)))
        else {
            return Err(Error::new(Code::NotFound, format!("{} is not paused", resume.paused))
                .hint("A pause ends with its restart, its deadline or its worker. Evaluate what is left to do."));
        };
        let wanted = resume.restart.trim().trim_start_matches([':', '\'']).replace('_', "-");
        if let Some(restart) =
            pause.restarts.iter().position(|it| it.name.replace('_', "-").eq_ignore_ascii_case(&wanted))
        {
            return Ok((worker, pause, restart));
        }
        let names = pause.restarts.iter().map(|restart| restart.name.as_str()).collect::<Vec<_>>().join(", ");
        state.pause = Some(pause);
        Err(Error::new(Code::InvalidArgument, format!("there is no restart `{}`", resume.restart))
            .hint(format!("It is still paused. Choose one of: {names}.")))
    }

    async fn conclude(self: &Arc<Self>, mut outcome: Outcome, evaluation: u64, runs: Vec<String>) -> Outcome {
        self.bury().await;
        let unsaved = self.save().err().map(|error| format!("The definitions were not saved: {error}"));
        let mut state = self.state.lock();
        outcome.notices.splice(0..0, state.notices.drain(..).chain(unsaved));
        let proposals = if outcome.status == Status::Ok { Vec::new() } else { std::mem::take(&mut outcome.proposals) };
        if outcome.status == Status::Paused {
            let timeout = state.pause_timeout;
            outcome.notices.push(format!("Choose a restart within {} s, or it is aborted.", timeout.as_secs()));
            let _deadline = self.expire_pause(runs.last().cloned().unwrap_or_default(), timeout);
            state.pause = Some(Pause { evaluation, runs, restarts: outcome.restarts.clone(), proposals, _deadline });
        } else if !proposals.is_empty() {
            outcome.notices.push(format!("The proposed changes ({}) were dropped.", proposals.len()));
        }
        outcome
    }

    fn expire_pause(self: &Arc<Self>, run: String, timeout: Duration) -> AbortOnDropHandle<()> {
        let slot = Arc::downgrade(self);
        AbortOnDropHandle::new(tokio::spawn(async move {
            tokio::time::sleep(timeout).await;
            // A task of its own, because ending the pause aborts this one.
            if let Some(slot) = slot.upgrade() {
                tokio::spawn(async move { slot.abort_pause(&run, "its deadline passed").await });
            }
        }))
    }

    pub fn paused_run(&self) -> Option<String> {
        self.state.lock().pause.as_ref().and_then(|pause| pause.runs.last().cloned())
    }

    /// Unwinds the evaluation that `run` left paused, unless it has gone on since.
    pub async fn abort_pause(self: &Arc<Self>, run: &str, why: &str) {
        let (_hold, _turn) = (self.hold(), self.turn.lock().await);
        let pause = self.state.lock().pause.take_if(|pause| pause.runs.last().is_some_and(|last| last == run));
        let (Some(pause), Some(worker)) = (pause, self.live_worker()) else { return };
        let cancelled = Run::default();
        cancelled.cancel.cancel();
        let unwinding = Evaluation::new(&worker, pause.evaluation, &cancelled, self.saved(), Vec::new());
        let _ = unwinding.follow(&ToWorker::Interrupt { id: pause.evaluation }).await;
        let dropped = if pause.proposals.is_empty() { "" } else { " Its proposed changes were dropped." };
        self.state.lock().notices.push(format!("The paused evaluation {run} was aborted: {why}.{dropped}"));
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        let mut state = self.0.state.lock();
        state.holds -= 1;
        state.used.send_replace(());
        let idle = state.holds == 0 && state.pause.is_none() && state.worker.is_some();
        let (Some(timeout), Ok(runtime)) = (state.idle_timeout.filter(|_| idle), tokio::runtime::Handle::try_current())
        else {
            return;
        };
        let slot = Arc::downgrade(&self.0);
        state.idle_timer = Some(AbortOnDropHandle::new(runtime.spawn(async move {
            tokio::time::sleep(timeout).await;
            let Some(slot) = slot.upgrade() else { return };
            let state = slot.state.lock();
            if let Some(worker) = state.worker.as_ref().filter(|_| state.holds == 0) {
                worker.doom(Cause::Request("was suspended after `lisp.idle_timeout_s`"));
            }
        })));
    }
}
