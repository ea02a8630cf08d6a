//! Finds out what a command changed in a workspace, and keeps what was there before.
//!
//! A snapshot brings a cache of file states up to date and appends the differences to a log. A mark is a position in
//! that log, so it costs nothing to make, may overlap others, and outlives the process.

mod copy;
mod history;
mod log;
mod past;
pub(crate) mod rules;
mod scan;
mod sources;
mod tree;
mod watch;

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;

use parking_lot::{Mutex, MutexGuard};
use serde::{Deserialize, Serialize};

use self::history::History;
pub use self::past::Past;
pub use self::rules::{Options, Reason};
use self::scan::Stop;
pub use self::sources::SourceFile;
use crate::head::Heads;
use crate::state::any_path;
use crate::{Blobs, Change, Result, sys};

/// The moment just before a command. Store it with the intent.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    /// The log's epoch and sequence number; `None` where there are no snapshots.
    position: Option<(u64, u64)>,
    ticket: u64,
    head: Option<String>,
}

/// What happened between `begin` and `finish`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Observed {
    /// In path order. A rename is a removal and a creation.
    pub changes: Vec<Change>,
    /// What changed too, but cannot be restored.
    pub skipped: Vec<Skipped>,
    /// Another mark was open for some of the time, so the changes may be another command's.
    pub overlapped: bool,
    /// The mark is from before a restart, so the changes include whatever anyone has done since.
    pub resumed: bool,
    pub head_before: Option<String>,
    pub head_after: Option<String>,
    /// Why the changes are unknown. Without it, no changes means that there were none.
    pub notice: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Skipped {
    #[serde(with = "any_path")]
    pub path: PathBuf,
    pub reason: Reason,
}

pub struct Tracker {
    shared: Arc<Shared>,
    baseline: Option<JoinHandle<()>>,
}

struct Shared {
    inner: Mutex<Inner>,
    /// Set by whoever waits for `inner`, to take the baseline away from its low-priority thread.
    wanted: AtomicBool,
    notice: Arc<Mutex<Option<String>>>,
}

struct Inner {
    root: PathBuf,
    dir: PathBuf,
    options: Arc<Options>,
    blobs: Option<Arc<Blobs>>,
    /// Dropped after any failure and read again from disk, so that memory is never ahead of what was saved.
    history: Option<History>,
    /// Why this workspace has no snapshots.
    off: Option<String>,
    notice: Arc<Mutex<Option<String>>>,
    open: Vec<Open>,
    heads: Heads,
}

struct Open {
    ticket: u64,
    sequence: u64,
    /// Where in the log it began, until the log is rewritten.
    offset: Option<u64>,
    overlapped: bool,
}

impl Tracker {
    /// Starts the first snapshot of `root` in the background. `dir` is for this tracker alone, and the same each time.
    pub fn start(root: impl Into<PathBuf>, dir: impl Into<PathBuf>, mut options: Options) -> Self {
        let real = |path: &Path| crate::files::Resolved::new(path, true).map_or(path.to_owned(), |real| real.path);
        let (root, dir) = (real(&root.into()), real(&dir.into()));
        options.private = options.private.iter().chain([&dir]).map(|path| real(path)).collect();
        let is_home =
            root.parent().is_none() || options.home.as_deref().is_some_and(|home| real(home).starts_with(&root));
        let off = is_home.then(|| off_notice(&root, "is a home folder, or holds one"));
        let notice = Arc::new(Mutex::new(off.clone()));
        let inner = Inner {
            root,
            dir,
            options: options.into(),
            blobs: None,
            history: None,
            off,
            notice: notice.clone(),
            open: Vec::new(),
            heads: Heads::default(),
        };
        let shared = Arc::new(Shared { inner: Mutex::new(inner), wanted: AtomicBool::new(false), notice });
        let background = shared.clone();
        let baseline = std::thread::Builder::new().name("baseline".into()).spawn(move || {
            sys::lower_thread_priority();
            let mut inner = background.inner.lock();
            if !background.wanted.load(Ordering::Relaxed) {
                // `begin` does the same work again, and reports a failure.
                let _ = inner.snapshot(Some(&background.wanted));
            }
        });
        Self { shared, baseline: baseline.ok() }
    }

    /// Saves the workspace as it is now. If this fails, the command should not run. Every mark must be finished, and
    /// those from before a restart before the next `begin`.
    pub fn begin(&self) -> Result<Mark> {
        let mut inner = self.lock();
        inner.save()?;
        Ok(inner.open_mark())
    }

    /// [`Self::begin`], where there is nothing to save. Never waits.
    pub fn begin_if_current(&self) -> Option<Mark> {
        let mut inner = self.shared.inner.try_lock()?;
        inner.current_history().is_some_and(|history| !history.is_over_budget()).then(|| inner.open_mark())
    }

    /// [`Self::finish`], where no file has changed since `mark`. Never waits.
    pub fn finish_if_unchanged(&self, mark: &Mark) -> Option<Observed> {
        let mut inner = self.shared.inner.try_lock()?;
        let log = inner.current_history()?.log.as_ref()?;
        if mark.position != Some((log.epoch, log.sequence)) {
            return None;
        }
        let open = inner.close_mark(mark);
        Some(inner.with_circumstances(Observed::default(), mark, open))
    }

    /// What has changed since `mark`. After a failure it can be called again.
    pub fn finish(&self, mark: &Mark) -> Result<Observed> {
        let mut inner = self.lock();
        let open = inner.close_mark(mark);
        inner.snapshot(None)?;
        let observed = match (&inner.history, mark.position) {
            (Some(history), Some((_, sequence))) if inner.off.is_none() && inner.holds(mark) => {
                history.since(sequence, open.as_ref().and_then(|open| open.offset))?
            }
            _ => {
                let lost = "There is no snapshot from before this command, so what it changed cannot be undone.";
                Observed { notice: Some(inner.off.clone().unwrap_or(lost.into())), ..Observed::default() }
            }
        };
        Ok(inner.with_circumstances(observed, mark, open))
    }

    /// Whether everything that the command after `mark` replaced is still kept.
    pub fn can_undo(&self, mark: &Mark) -> Result<bool> {
        let mut inner = self.lock();
        inner.history()?;
        Ok(inner.holds(mark))
    }

    /// The contents that `Observed::changes` name, for `plan_undo`.
    pub fn blobs(&self) -> Result<Arc<Blobs>> {
        self.lock().blobs()
    }

    /// What to tell the user if the workspace or its history is too large to keep in full. Never waits.
    pub fn notice(&self) -> Option<String> {
        self.shared.notice.lock().clone()
    }

    /// A number that stays the same only while no tracked file changes. `None` where that is not known at once.
    pub fn version(&self) -> Option<u64> {
        let mut inner = self.shared.inner.try_lock()?;
        inner.history.as_ref()?;
        inner.snapshot(None).ok()?;
        Some(inner.history.as_ref()?.cache.version)
    }

    fn lock(&self) -> MutexGuard<'_, Inner> {
        self.shared.wanted.store(true, Ordering::Relaxed);
        self.shared.inner.lock()
    }
}

impl Drop for Tracker {
    fn drop(&mut self) {
        self.shared.wanted.store(true, Ordering::Relaxed);
        let _ = self.baseline.take().map(JoinHandle::join);
    }
}

impl Inner {
    fn open_mark(&mut self) -> Mark {
        let log = self.log().filter(|_| self.off.is_none());
        let (position, offset) = (log.map(|log| (log.epoch, log.sequence)), log.map(|log| log.len));
        let (ticket, overlapped) = (unique_number(), !self.open.is_empty());
        self.open.iter_mut().for_each(|open| open.overlapped = true);
        self.open.push(Open { ticket, sequence: position.map_or(u64::MAX, |at| at.1), offset, overlapped });
        Mark { position, ticket, head: self.head() }
    }

    fn close_mark(&mut self, mark: &Mark) -> Option<Open> {
        self.open.extract_if(.., |open| open.ticket == mark.ticket).next()
    }

    fn with_circumstances(&mut self, mut observed: Observed, mark: &Mark, open: Option<Open>) -> Observed {
        (observed.resumed, observed.overlapped) = (open.is_none(), open.is_some_and(|open| open.overlapped));
        (observed.head_before, observed.head_after) = (mark.head.clone(), self.head());
        observed
    }

    /// The history, if a snapshot would add nothing to it.
    fn current_history(&self) -> Option<&History> {
        self.history.as_ref().filter(|history| self.off.is_none() && history.cache.is_current())
    }

    /// Takes a snapshot, and keeps the history within its budget.
    fn save(&mut self) -> Result<()> {
        self.snapshot(None)?;
        if self.history.as_ref().is_some_and(History::is_over_budget) {
            self.trim(self.options.budget_bytes / 4 * 3)?;
        }
        Ok(())
    }

    fn snapshot(&mut self, yield_to: Option<&AtomicBool>) -> Result<()> {
        if self.off.is_some() {
            return Ok(());
        }
        match self.history()?.snapshot(yield_to) {
            Ok(()) => self.note_left_out(),
            Err(Stop::Yielded) => {}
            Err(Stop::Huge(why)) => {
                self.forget_history();
                self.off = Some(off_notice(&self.root, &why));
                self.notice.lock().clone_from(&self.off);
            }
            Err(Stop::Failed(error)) => {
                self.forget_history();
                return Err(error);
            }
        }
        Ok(())
    }

    fn note_left_out(&mut self) {
        if self.history.as_ref().is_some_and(|history| history.cache.left_out) {
            let notice = format!(
                "{} is past the snapshots' limit on size or time, so a command's changes to some files, such as the \
                 largest, cannot be undone.",
                self.root.display()
            );
            *self.notice.lock() = Some(notice);
        }
    }

    fn trim(&mut self, bytes: u64) -> Result<u64> {
        let needed = self.open.iter().map(|open| open.sequence).min();
        self.open.iter_mut().for_each(|open| open.offset = None);
        self.history()?;
        let floor = self.log().map(|log| log.floor);
        let freed = self.history()?.trim(bytes, needed).inspect_err(|_| self.forget_history())?;
        if self.log().map(|log| log.floor) != floor {
            let root = self.root.display();
            self.notice.lock().get_or_insert(format!(
                "The snapshots of {root} have used up their budget, so its oldest commands can no longer be undone."
            ));
        }
        Ok(freed)
    }

    fn forget_history(&mut self) {
        self.history = None;
        self.open.iter_mut().for_each(|open| open.offset = None);
    }

    fn holds(&self, mark: &Mark) -> bool {
        mark.position.zip(self.log()).is_some_and(|((epoch, sequence), log)| {
            epoch == log.epoch && (log.floor..=log.sequence).contains(&sequence)
        })
    }

    fn log(&self) -> Option<&log::Log> {
        self.history.as_ref()?.log.as_ref()
    }

    fn history(&mut self) -> Result<&mut History> {
        let blobs = self.blobs()?;
        match &mut self.history {
            Some(history) => Ok(history),
            none => Ok(none.insert(History::open(&self.root, &self.dir, self.options.clone(), blobs)?)),
        }
    }

    fn blobs(&mut self) -> Result<Arc<Blobs>> {
        Ok(match &mut self.blobs {
            Some(blobs) => blobs.clone(),
            none => none.insert(Blobs::open(&self.dir)?.into()).clone(),
        })
    }

    fn head(&mut self) -> Option<String> {
        self.heads.read(&self.root)
    }
}

fn off_notice(root: &Path, why: &str) -> String {
    format!(
        "{} {why}, so no snapshots are taken and what commands change there cannot be undone. Edits by the file tools \
         still can. Start in a project's own folder to have both.",
        root.display()
    )
}

/// Random, and small enough for any reader of JSON.
fn unique_number() -> u64 {
    RandomState::new().hash_one(std::time::SystemTime::now()) >> 11
}
