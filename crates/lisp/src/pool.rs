//! The workers of all owners.

mod disposable;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use kioku_protocol::{Code, Error, Result};
use kioku_sandbox::Supervisor;
use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::image::Image;
use crate::message::Query;
use crate::saved::{self, AllDefinitions, create_private_dir, remove_tree};
use crate::seats::Seats;
use crate::slot::Slot;
use crate::worker::{Cause, Launch, Worker};
use crate::{Definition, Eval, Hold, MAX_TIMEOUT, Outcome, Owner, Resume, Run, Settings, WorkerStatus};
use crate::{blocking, evaluation};

/// A workspace or home can be one of these, as `/` is in many containers. No worker could run without them, and it
/// still gets only the system's programs and libraries.
const SYSTEM_FOLDERS: [&str; 5] = ["/", "/usr", "/usr/bin", "/usr/lib", "/usr/lib64"];

/// Does nothing, and touches no file, until a worker is first used.
#[derive(Clone)]
pub struct Pool(Arc<Shared>);

struct Shared {
    supervisor: Supervisor,
    cache_dir: PathBuf,
    state_dir: PathBuf,
    seats: Arc<Seats>,
    used: watch::Sender<()>,
    slots: Mutex<BTreeMap<String, Arc<Slot>>>,
}

/// What `kioku doctor` shows after a trial worker proved its confinement and evaluated a form.
#[derive(Clone, Debug, Serialize)]
pub struct Check {
    pub sbcl: PathBuf,
    pub version: String,
    pub core: PathBuf,
    pub libraries: Vec<String>,
    pub sandbox: String,
    /// Damage that was repaired, and the compiler's warnings about our sources.
    pub notices: Vec<String>,
}

impl Pool {
    /// Both folders are absolute, and are the pool's alone. Several servers may share `cache_dir`.
    pub fn new(supervisor: Supervisor, cache_dir: PathBuf, state_dir: PathBuf) -> Self {
        Self(Arc::new(Shared {
            supervisor,
            cache_dir,
            state_dir,
            seats: Arc::default(),
            used: watch::Sender::default(),
            slots: Mutex::default(),
        }))
    }

    /// Evaluations of one owner take turns. An error means that none of the code ran.
    pub async fn eval(&self, owner: &Owner, settings: &Settings, mut eval: Eval) -> Result<Outcome> {
        let (pool, slot, settings) = (self.clone(), self.slot_for(owner, settings), settings.clone());
        detached(own_token(&mut eval.run)?, async move {
            let _hold = slot.hold();
            let _turn = unless_cancelled(&eval.run, slot.turn.lock()).await?;
            let worker = unless_cancelled(&eval.run, pool.worker(&slot, &settings)).await??;
            slot.eval(&worker, eval).await
        })
        .await
    }

    /// An error means that the pause, if there is one, is as it was.
    pub async fn resume(&self, key: &str, mut resume: Resume) -> Result<Outcome> {
        let slot = self.slot(key);
        detached(own_token(&mut resume.run)?, async move {
            let _hold = slot.hold();
            let _turn = unless_cancelled(&resume.run, slot.turn.lock()).await?;
            slot.resume(resume).await
        })
        .await
    }

    /// Unwinds a paused evaluation, if there is one, and keeps the heap.
    pub async fn abort_pause(&self, key: &str) {
        let slot = self.slot(key);
        if let Some(run) = slot.paused_run() {
            let _ = tokio::spawn(async move { slot.abort_pause(&run, "it was cancelled").await }).await;
        }
    }

    /// A symbol's or a package's documentation, or with `None` a map of the API.
    pub async fn describe(&self, owner: &Owner, settings: &Settings, name: Option<&str>) -> Result<String> {
        self.ask(owner, settings, Query::Describe, name.unwrap_or_default()).await
    }

    pub async fn complete(&self, owner: &Owner, settings: &Settings, prefix: &str) -> Result<Vec<String>> {
        self.ask(owner, settings, Query::Complete, prefix).await
    }

    /// The present state of an earlier evaluation's value. Starts no worker.
    pub async fn inspect_ref(&self, key: &str, reference: &str) -> Result<Value> {
        let worker = self.slot(key).live_worker().ok_or_else(|| {
            Error::new(Code::NotFound, format!("the reference {reference} has expired: no worker is running"))
                .hint("The saved result can still be read by its `op`.")
        })?;
        let json: String = parse(worker.query(Query::Inspect, reference).await?)?;
        serde_json::from_str(&json).map_err(unreadable)
    }

    /// Ends the process and whatever runs in it. Scratch files and saved definitions stay for the next one.
    pub async fn stop(&self, key: &str) -> Result<()> {
        self.clear(key, "was stopped", |_| Ok(())).await
    }

    /// Like [`Pool::stop`], and the next worker starts with an empty scratch folder and no saved definitions.
    pub async fn reset(&self, key: &str) -> Result<()> {
        self.clear(key, "was reset", |slot| {
            let mut saved = slot.saved().lock();
            saved.changed |= !std::mem::take(&mut saved.definitions).is_empty();
            drop(saved);
            slot.save().and_then(|()| remove_tree(&slot.scratch_dir()))
        })
        .await
    }

    /// For an owner whose work is done: frees the process and the scratch folder. Saved definitions stay.
    pub async fn release(&self, key: &str) -> Result<()> {
        self.clear(key, "was freed when its work was done", |slot| {
            slot.state.lock().label.clear();
            remove_tree(&slot.scratch_dir())
        })
        .await
    }

    /// For an owner that is gone: ends the process, and keeps nothing.
    pub async fn delete(&self, key: &str) -> Result<()> {
        self.clear(key, "was deleted with its owner", |_| Ok(())).await?;
        self.0.slots.lock().remove(key);
        let dir = self.dir(key);
        blocking(move || remove_tree(&dir)).await
    }

    /// Lets a worker that crashed too often start again, and says whether it had. Retries unconfirmed ends too.
    pub async fn recover(&self, key: &str) -> bool {
        self.0.seats.confirm_ends().await;
        let slot = self.slot(key);
        let _hold = slot.hold();
        slot.bury().await;
        slot.forgive_crashes()
    }

    /// Keep one during a turn or a job.
    pub fn hold(&self, key: &str) -> Hold {
        self.slot(key).hold()
    }

    /// Of every owner that has used Lisp and has not been released. Starts nothing.
    pub fn status(&self) -> Vec<WorkerStatus> {
        let slots: Vec<_> = self.0.slots.lock().values().cloned().collect();
        slots.iter().filter_map(|slot| slot.status()).collect()
    }

    /// Of the owner's latest worker, or 0 if it never had one.
    pub fn generation(&self, key: &str) -> u64 {
        self.slot(key).saved().lock().generation
    }

    /// How many workers count against the limit.
    pub fn live_count(&self) -> watch::Receiver<usize> {
        self.0.seats.count()
    }

    /// Ticks when a use of any worker begins or ends. With [`Pool::live_count`], that is every change of state.
    pub fn uses(&self) -> watch::Receiver<()> {
        self.0.used.subscribe()
    }

    /// Evaluating `(restore-definitions)` defines them again. Starts nothing.
    pub fn definitions(&self, key: &str) -> Vec<Definition> {
        self.slot(key).saved().lock().definitions.clone()
    }

    /// Every owner's. It reads files, and no evaluation may be under way.
    pub fn all_definitions(&self) -> Result<AllDefinitions> {
        let slots: Vec<_> = self.0.slots.lock().values().cloned().collect();
        slots.iter().try_for_each(|slot| slot.save())?;
        saved::read_all(&self.0.state_dir)
    }

    /// `folder` is a key of [`AllDefinitions`]. The generation stays, so no old reference becomes valid again.
    pub fn replace_definitions(&self, folder: &str, definitions: Vec<Definition>) -> Result<()> {
        let dir = self.0.state_dir.join(folder);
        create_private_dir(&dir)?;
        let unused = Slot::new(folder, dir);
        let (slots, file) = (self.0.slots.lock(), unused.saved_file());
        let slot = slots.values().find(|slot| slot.saved_file() == file).map_or(&unused, |slot| slot);
        let mut saved = slot.saved().lock();
        (saved.definitions, saved.changed) = (definitions, true);
        drop(saved);
        slot.save()
    }

    /// It exists once the worker has started. The worker writes it, so trust nothing in it, links least of all.
    pub fn scratch_dir(&self, key: &str) -> PathBuf {
        self.slot(key).scratch_dir()
    }

    /// Whether the owner's next use has to wait for the image to be built.
    pub async fn needs_build(&self, key: &str, settings: &Settings) -> bool {
        let Shared { supervisor, cache_dir, .. } = &*self.0;
        self.slot(key).live_worker().is_none()
            && Image::locate(supervisor, cache_dir, settings).await.is_ok_and(|image| image.manifest().is_none())
    }

    /// Builds the image if need be, and tries a worker that does not count against the limit.
    pub async fn check(&self, settings: &Settings) -> Result<Check> {
        let image = Image::locate(&self.0.supervisor, &self.0.cache_dir, settings).await?;
        let repaired = image.repair(&self.0.supervisor).await?;
        let scratch = self.0.state_dir.join("trial");
        create_private_dir(&scratch)?;
        let launch = Launch::trial(&image, &scratch, settings.heap_mb, self.hidden(settings));
        let worker = Worker::start(&self.0.supervisor, launch, None).await?;
        let failed = |reason| Error::new(Code::LispUnavailable, format!("a Lisp worker started, but {reason}"));
        evaluation::self_test(&worker).await.map_err(failed)?;
        Ok(Check {
            core: image.core(),
            libraries: image.libraries.iter().filter_map(|path| Some(path.file_stem()?.to_str()?.into())).collect(),
            sandbox: worker.process.backend().to_string(),
            notices: repaired.into_iter().chain(image.manifest().into_iter().flat_map(|it| it.warnings)).collect(),
            sbcl: image.runtime.program,
            version: image.runtime.version,
        })
    }

    fn dir(&self, key: &str) -> PathBuf {
        self.0.state_dir.join(&blake3::hash(key.as_bytes()).to_hex()[..16])
    }

    fn slot(&self, key: &str) -> Arc<Slot> {
        self.0.slots.lock().entry(key.to_owned()).or_insert_with(|| Arc::new(Slot::new(key, self.dir(key)))).clone()
    }

    fn slot_for(&self, owner: &Owner, settings: &Settings) -> Arc<Slot> {
        let slot = self.slot(&owner.key);
        slot.configure(&owner.label, settings);
        slot.state.lock().used = self.0.used.clone();
        slot
    }

    fn hidden(&self, settings: &Settings) -> Vec<PathBuf> {
        let can_be_hidden = |path: &&PathBuf| !SYSTEM_FOLDERS.iter().any(|system| path.as_os_str() == *system);
        settings.hidden.iter().filter(can_be_hidden).chain([&self.0.state_dir]).cloned().collect()
    }

    async fn ask<T: DeserializeOwned>(&self, owner: &Owner, settings: &Settings, what: Query, text: &str) -> Result<T> {
        let slot = self.slot_for(owner, settings);
        let _hold = slot.hold();
        let worker = match slot.live_worker() {
            Some(worker) => worker.offer(&settings.tools).map(|()| worker)?,
            None => {
                let _turn = slot.turn.lock().await;
                self.worker(&slot, settings).await?
            }
        };
        parse(worker.query(what, text).await?)
    }

    /// The caller holds the slot's turn.
    async fn worker(&self, slot: &Slot, settings: &Settings) -> Result<Arc<Worker>> {
        let worker = match slot.live_worker() {
            Some(worker) => worker,
            None => {
                slot.bury().await;
                slot.refuse_if_halted()?;
                let worker = Arc::new(self.start(slot, settings).await?);
                slot.install(worker.clone())?;
                worker
            }
        };
        worker.offer(&settings.tools).map(|()| worker)
    }

    async fn start(&self, slot: &Slot, settings: &Settings) -> Result<Worker> {
        let Shared { supervisor, cache_dir, seats, .. } = &*self.0;
        let label = slot.state.lock().label.clone();
        let seat = seats.take(&label, settings.max_workers)?;
        let image = Image::locate(supervisor, cache_dir, settings).await?;
        if !image.is_ready() {
            let notice = image.repair(supervisor).await?;
            slot.state.lock().notices.extend(notice);
        }
        let (scratch, inputs) = (slot.scratch_dir(), slot.inputs_dir());
        remove_tree(&inputs)?;
        [&scratch, &inputs].into_iter().try_for_each(|dir| create_private_dir(dir))?;
        let generation = slot.saved().lock().generation + 1;
        let launch = || Launch {
            image: &image,
            label: &label,
            generation,
            heap_mb: settings.heap_mb,
            scratch: &scratch,
            inputs: Some(&inputs),
            hidden: self.hidden(settings),
        };
        match Worker::start(supervisor, launch(), Some(seat)).await {
            // A core can be damaged without any change to its size or times.
            Err(error) if error.code == Code::LispUnavailable => {
                let notice = image.repair(supervisor).await?.ok_or(error)?;
                slot.state.lock().notices.push(notice);
                Worker::start(supervisor, launch(), Some(seats.take(&label, settings.max_workers)?)).await
            }
            started => started,
        }
    }

    async fn clear(&self, key: &str, how: &'static str, then: fn(&Slot) -> Result<()>) -> Result<()> {
        let slot = self.slot(key);
        let _hold = slot.hold();
        let doom = || slot.state.lock().worker.iter().for_each(|worker| worker.doom(Cause::Request(how)));
        // Once to end the evaluation that holds the turn, and again for a worker that was just starting.
        doom();
        let _turn = slot.turn.lock().await;
        doom();
        slot.bury().await;
        if slot.state.lock().worker.is_some() {
            return Err(Error::new(Code::Busy, "the Lisp worker was told to end, but its end is unconfirmed")
                .hint("It still counts against `lisp.max_workers`. `kioku recover` tries again."));
        }
        let cleared = slot.clone();
        blocking(move || remove_tree(&cleared.inputs_dir()).and_then(|()| then(&cleared))).await
    }
}

/// Checks the run, and gives it a token that may be cancelled without touching the caller's.
fn own_token(run: &mut Run) -> Result<CancellationToken> {
    if run.timeout > MAX_TIMEOUT || run.timeout.is_zero() {
        let message = format!("the timeout must be above 0 and at most {} s", MAX_TIMEOUT.as_secs());
        return Err(Error::new(Code::InvalidArgument, message).hint("Run longer work as a background job."));
    }
    run.cancel = run.cancel.child_token();
    Ok(run.cancel.clone())
}

/// If the caller drops the future, `work` is cancelled and still runs to its end, so no worker is left busy.
async fn detached(
    cancel: CancellationToken,
    work: impl Future<Output = Result<Outcome>> + Send + 'static,
) -> Result<Outcome> {
    let _cancel_on_drop = cancel.drop_guard();
    tokio::spawn(work).await.map_err(Error::internal)?
}

async fn unless_cancelled<T>(run: &Run, work: impl Future<Output = T>) -> Result<T> {
    let done = run.cancel.run_until_cancelled(work).await;
    done.ok_or_else(|| Error::new(Code::Cancelled, "cancelled before any of the code ran"))
}

fn parse<T: DeserializeOwned>(answer: Value) -> Result<T> {
    serde_json::from_value(answer).map_err(unreadable)
}

fn unreadable(cause: serde_json::Error) -> Error {
    Error::new(Code::LispUnavailable, format!("the Lisp worker's answer is unreadable: {cause}"))
        .hint("Reset the worker.")
}
