//! The snapshots around commands: one tracker for each workspace in use.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use kioku_protocol::journal::ChangeState;
use kioku_protocol::{Error, OpId, Result, now};
use kioku_store::{PathColumn, Sql, Transaction, params};
use kioku_workspace::{Change, Digest, Mark, Observed, Options, Reason, State, Tracker};
use parking_lot::Mutex;
use serde_json::{Map, Value, json};

use crate::{IntoError, blocking, changes, fields};

/// Each costs an inotify instance, of which a user has few. One that is dropped catches up by a scan.
const MAX_IDLE_TRACKERS: usize = 16;

/// How many of the files that a command changed its receipt names, and how many of those that were not kept.
const MAX_CHANGED_NAMED: usize = 10;
const MAX_NAMED: usize = 100;

pub struct Snapshots {
    folder: PathBuf,
    /// The most recently used last.
    trackers: Mutex<Vec<(PathBuf, Options, Arc<Tracker>)>>,
}

/// A snapshot that waits for its command to end.
pub struct Watch {
    tracker: Arc<Tracker>,
    pub mark: Mark,
    finished: bool,
}

impl Snapshots {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, trackers: Mutex::default() }
    }

    /// Returns at once; a new tracker takes its baseline in the background.
    pub fn tracker(&self, workspace: &Path, options: &Options) -> Arc<Tracker> {
        let mut trackers = self.trackers.lock();
        let is_idle = |tracker: &Arc<Tracker>| Arc::strong_count(tracker) == 1;
        let known = trackers.iter().position(|(root, ..)| root == workspace).map(|at| trackers.remove(at));
        let current = known.filter(|(_, used, tracker)| used == options || !is_idle(tracker));
        let entry = current.unwrap_or_else(|| {
            let tracker = Tracker::start(workspace.to_owned(), self.folder_of(workspace), options.clone());
            (workspace.into(), options.clone(), Arc::new(tracker))
        });
        let tracker = entry.2.clone();
        trackers.push(entry);
        if trackers.len() > MAX_IDLE_TRACKERS
            && let Some(oldest) = trackers.iter().position(|(.., tracker)| is_idle(tracker))
        {
            trackers.remove(oldest);
        }
        tracker
    }

    /// What the user should know of this workspace's snapshots, if it has a tracker.
    pub fn notice(&self, workspace: &Path) -> Option<String> {
        self.trackers.lock().iter().find(|(root, ..)| root == workspace)?.2.notice()
    }

    fn folder_of(&self, workspace: &Path) -> PathBuf {
        self.folder.join(&Digest::of(workspace.as_os_str().as_encoded_bytes()).to_string()[..24])
    }

    pub(crate) fn open_workspaces(&self) -> Vec<PathBuf> {
        self.trackers.lock().iter().map(|(root, ..)| root.clone()).collect()
    }

    /// For a scratch copy that is done with.
    pub fn delete(&self, workspace: &Path) -> Result<()> {
        self.trackers.lock().retain(|(root, ..)| root != workspace);
        let folder = self.folder_of(workspace);
        kioku_sandbox::remove_tree(&folder).map_err(|cause| Error::io(format!("delete {}", folder.display()), cause))
    }

    /// Deletes the snapshots of all other workspaces, unless a command is using them. Returns their size.
    pub(crate) fn delete_all_but(&self, wanted: &[PathBuf], dry_run: bool) -> Result<u64> {
        let mut trackers = self.trackers.lock();
        let in_use = trackers.iter().filter(|(.., tracker)| Arc::strong_count(tracker) > 1).map(|(root, ..)| root);
        let kept: HashSet<_> = in_use.chain(wanted).map(|workspace| self.folder_of(workspace)).collect();
        if !dry_run {
            trackers.retain(|(root, ..)| kept.contains(&self.folder_of(root)));
        }
        let folders = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut freed = 0;
        for folder in folders.filter(|folder| folder.is_dir() && !kept.contains(folder)) {
            freed += folder_size(&folder);
            if !dry_run {
                fs::remove_dir_all(&folder)
                    .map_err(|cause| Error::io(format!("delete {}", folder.display()), cause))?;
            }
        }
        Ok(freed)
    }
}

fn folder_size(folder: &Path) -> u64 {
    let size = |entry: fs::DirEntry| match entry.metadata() {
        Ok(metadata) if metadata.is_dir() => folder_size(&entry.path()),
        other => other.map_or(0, |metadata| metadata.len()),
    };
    fs::read_dir(folder).into_iter().flatten().flatten().map(size).sum()
}

impl Watch {
    /// Waits until the baseline is there.
    pub async fn begin(tracker: Arc<Tracker>) -> Result<Self> {
        if let Some(mark) = tracker.begin_if_current() {
            return Ok(Self::resume(tracker, mark));
        }
        blocking(move || tracker.begin().map(|mark| Self::resume(tracker, mark))).await?.map_err(IntoError::into_error)
    }

    pub fn resume(tracker: Arc<Tracker>, mark: Mark) -> Self {
        Self { tracker, mark, finished: false }
    }

    /// The inner result is that of [`Self::finish_blocking`].
    pub async fn finish(mut self) -> Result<Result<Observed>> {
        let Some(observed) = self.tracker.finish_if_unchanged(&self.mark) else {
            return blocking(move || self.finish_blocking()).await;
        };
        self.finished = true;
        Ok(Ok(observed))
    }

    /// Fails only on a full disk, and can then be resumed. Any other failure must not hide how the command itself
    /// ended, so it comes back as a notice.
    pub fn finish_blocking(mut self) -> Result<Observed> {
        self.finished = true;
        self.tracker.finish(&self.mark).or_else(|error| match error.kind {
            kioku_workspace::ErrorKind::StorageFull => Err(error.into_error()),
            _ => Ok(Observed {
                notice: Some(format!("What this command changed could not be recorded: {}.", error.message)),
                ..Observed::default()
            }),
        })
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        if !self.finished {
            self.tracker.finish(&self.mark).ok();
        }
    }
}

/// Their tools renew these unasked, so an undo that leaves them has lost nothing.
const RENEWED_CACHES: [&str; 4] = ["__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache"];

/// What a receipt keeps of a snapshot, for an undo to warn by.
pub(crate) fn facts(observed: &Observed, workspace: &Path) -> Map<String, Value> {
    let relative = |path: &Path| changes::relative(path, workspace);
    let files = || observed.changes.iter().filter(|change| !changes::is_folder(change));
    let changed: Vec<_> = files().take(MAX_CHANGED_NAMED).map(|change| relative(&change.path)).collect();
    let is_renewed = |path: &Path| RENEWED_CACHES.iter().any(|name| path.ends_with(name));
    let mut skipped: Vec<_> = observed.skipped.iter().filter(|skipped| !is_renewed(&skipped.path)).collect();
    skipped.sort_by_key(|skipped| skipped.reason == Reason::BuildOutput);
    let not_kept: Vec<_> =
        skipped.iter().take(MAX_NAMED).map(|skipped| (relative(&skipped.path), skipped.reason.to_string())).collect();
    fields(json!({
        "changed": (!changed.is_empty()).then_some(changed),
        "changed_total": Some(files().count()).filter(|total| *total > MAX_CHANGED_NAMED),
        "not_kept": (!not_kept.is_empty()).then_some(not_kept),
        "not_kept_total": (skipped.len() > MAX_NAMED).then_some(skipped.len()),
        "overlapped": observed.overlapped.then_some(true),
        "resumed": observed.resumed.then_some(true),
        "no_undo": observed.notice,
    }))
}

/// Stores what a command changed.
pub(crate) fn record(transaction: &Transaction<'_>, op: &OpId, workspace: &Path, observed: &Observed) -> Result<()> {
    let mut own = observed.changes.clone();
    if !own.is_empty() {
        subtract_others(transaction, op, workspace, &mut own)?;
    }
    let lost =
        observed.notice.is_some() || observed.skipped.iter().any(|skipped| skipped.reason != Reason::BuildOutput);
    if own.is_empty() && !lost {
        return Ok(());
    }
    changes::insert(transaction, op, own.iter().map(|change| (change, ChangeState::Applied)))?;
    let sql = "UPDATE operations SET changed = 1, copies = 'snapshot', head = ? WHERE id = ?";
    transaction.run(sql, params![observed.head_before, op]).map(drop)
}

/// Leaves out what operations that began and ended during this command have already recorded as theirs.
fn subtract_others(transaction: &Transaction<'_>, op: &OpId, workspace: &Path, own: &mut Vec<Change>) -> Result<()> {
    let sql = "SELECT c.path, c.before, c.after FROM operations o JOIN changes c ON c.op = o.id
               WHERE o.workspace = ? AND o.changed AND o.seq > (SELECT seq FROM operations WHERE id = ?)
                 AND o.ended_at <= ? AND c.state = 'APPLIED' ORDER BY o.seq DESC";
    let mut later: HashMap<PathBuf, Vec<[Option<State>; 2]>> = HashMap::new();
    for (path, step) in transaction.all(sql, params![PathColumn(workspace), op, now()], |row| {
        Ok((row.get::<_, PathColumn>(0)?.0, [changes::state_at(row, 1)?, changes::state_at(row, 2)?]))
    })? {
        later.entry(path).or_default().push(step);
    }
    own.retain_mut(|change| {
        for [before, after] in later.get(&change.path).into_iter().flatten() {
            if *after == change.after {
                change.after = *before;
            }
        }
        change.before != change.after
    });
    Ok(())
}
