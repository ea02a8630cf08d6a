//! The files that a task's checks depend on, at one moment, and what that makes of their evidence.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use kioku_journal::{IntoError, blocking, task};
use kioku_protocol::Result;
use kioku_protocol::task::{Check, CheckStatus, Task, TaskState};
use kioku_workspace::{SourceFile, Tracker};

use super::{related, verdict};
use crate::Call;

pub struct Survey {
    /// One for each of [`Task::checks`].
    scopes: Vec<Scope>,
    files: Vec<SourceFile>,
    /// What the agent has changed with the file tools since the task began.
    edited: HashSet<PathBuf>,
}

struct Scope {
    /// Empty for the whole workspace.
    paths: Vec<PathBuf>,
    /// Single files, such as a script that the command runs.
    also: HashSet<PathBuf>,
}

/// The task as the files now leave it, and a digest of all that its Goal depends on. Stores nothing.
pub async fn assess(call: &Call, mut task: Task) -> Result<(Task, String)> {
    if task.state == TaskState::Done || task.checks().all(|item| item.evidence.is_none()) {
        return Ok((task, String::new()));
    }
    let survey = Survey::take(call, &task).await?;
    survey.weigh(call, &mut task).await?;
    let digest = survey.digest(task.items.len(), &outputs(&task));
    Ok((task, digest))
}

/// The files that the task's checks have been seen to write.
pub fn outputs(task: &Task) -> BTreeSet<PathBuf> {
    task.checks().flat_map(|item| &item.evidence).flat_map(|evidence| evidence.generated.clone()).collect()
}

impl Survey {
    pub async fn take(call: &Call, task: &Task) -> Result<Self> {
        let changed = call.services.store.read(|db| task::changed_files(db, task))?;
        let mut scopes: Vec<_> = task.items.iter().map(|item| Scope::of(&item.check, &task.workspace)).collect();
        // However few paths the agent names, its own work bears on the Goal.
        let mut goal = Scope::of(&task.goal.check, &task.workspace);
        goal.also.extend(changed.iter().map(|(path, _)| path.clone()));
        scopes.push(goal);
        let edited = changed.into_iter().filter_map(|(path, by_hand)| by_hand.then_some(path)).collect();
        let tracker = call.gate().snapshots.tracker(&task.workspace, &call.actor.limits.snapshots);
        let list = move || {
            let named: Vec<_> = scopes.iter().flat_map(|scope| scope.paths.clone()).collect();
            let files = tracker.sources(&named, |path| scopes.iter().any(|scope| scope.covers(path)));
            let mut files = files.map_err(IntoError::into_error)?;
            files.retain(|file| !file.is_ignored || related::is_config(&file.path));
            Ok(Self { scopes, files, edited })
        };
        blocking(list).await?
    }

    /// Whether the check at `position` depends on this file.
    pub fn counts(&self, position: usize, path: &Path, outputs: &BTreeSet<PathBuf>) -> bool {
        self.scopes[position].covers(path) && (!outputs.contains(path) || self.edited.contains(path))
    }

    pub fn digest(&self, position: usize, outputs: &BTreeSet<PathBuf>) -> String {
        Tracker::fingerprint(self.files.iter().filter(|file| self.counts(position, &file.path, outputs))).to_string()
    }

    /// The files that differ from `before`, each with whether it is new.
    pub fn changes_since<'a>(&'a self, before: &'a Self) -> Vec<(&'a Path, bool)> {
        let mut former: HashMap<_, _> = before.files.iter().map(|file| (file.path.as_path(), file)).collect();
        let differs = |file: &'a SourceFile| match former.remove(file.path.as_path()) {
            Some(old) if old == file => None,
            old => Some((file.path.as_path(), old.is_none())),
        };
        let mut changes: Vec<_> = self.files.iter().filter_map(differs).collect();
        changes.extend(former.into_keys().map(|path| (path, false)));
        changes.sort();
        changes
    }

    /// Code, configuration and a file that a check names are never taken for a check's output.
    pub fn may_be_output(&self, path: &Path) -> bool {
        let is_named = self.scopes.iter().any(|scope| scope.paths.iter().any(|named| named == path));
        !(is_named || related::is_code(path) || related::is_config(path)) && path.to_str().is_some()
    }

    /// Marks each check that has passed as fresh or stale.
    pub async fn weigh(&self, call: &Call, task: &mut Task) -> Result<()> {
        let (outputs, goal) = (outputs(task), task.items.len());
        let last_item_run = task.items.iter().flat_map(|item| &item.evidence).map(|evidence| evidence.at).max();
        for (position, item) in Vec::from_iter(task.checks_mut()).into_iter().enumerate() {
            let Some(evidence) = item.evidence.as_ref().filter(|_| item.status != CheckStatus::Failed) else {
                continue;
            };
            let doubt = if !call.services.store.read(|db| task::is_evidence(db, &evidence.op))? {
                Some(format!("operation {} does not count, as it was abandoned or its outcome is unknown", evidence.op))
            } else if evidence.sources.is_empty() {
                continue;
            } else if evidence.sources != self.digest(position, &outputs) {
                Some("files that it depends on have changed since it passed".into())
            } else if position == goal && last_item_run.is_some_and(|at| at > evidence.at) {
                Some("an item was checked after it".into())
            } else {
                verdict::of_file(call, &item.check).await.err()
            };
            (item.status, item.detail) = match doubt {
                Some(doubt) => (CheckStatus::Stale, format!("stale: {doubt}")),
                None => (CheckStatus::Fresh, evidence.seen.clone()),
            };
        }
        Ok(())
    }
}

impl Scope {
    fn of(check: &Check, workspace: &Path) -> Self {
        let words = check.command.split(|c: char| c.is_whitespace() || "'\";&|()<>=:".contains(c));
        let in_workspace = |word| Some(check.directory.join(word).strip_prefix(workspace).ok()?.to_owned());
        Self { paths: check.paths.clone(), also: words.filter_map(in_workspace).collect() }
    }

    fn covers(&self, file: &Path) -> bool {
        let is_above_a_path = |folder: &Path| self.paths.iter().any(|path| path.starts_with(folder));
        self.paths.is_empty()
            || self.paths.iter().any(|path| file.starts_with(path))
            || self.also.contains(file)
            || related::home(file).is_some_and(is_above_a_path)
    }
}
