//! Working out how to take changes back without losing anything that was done before, between or after them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::state::{is_directory, load};
use crate::{Blobs, Change, Digest, Error, ErrorKind, Files, Kind, Plan, State, merge};

/// An undo holds the present contents in memory, so that it can be undone in turn.
const MAX_UNDO_BYTES: u64 = 1 << 30;
const OWNER_ALL: u32 = 0o700;

#[derive(Debug, Clone)]
pub struct Undo {
    pub path: PathBuf,
    pub display: String,
    pub outcome: Outcome,
}

#[derive(Debug, Clone)]
pub enum Outcome {
    /// The path is as the changes left it, and the plan puts back what was there.
    Restore(Plan),
    /// Someone else has changed it too, and the plan keeps their part.
    Merge(Plan),
    AlreadyAsBefore,
    /// Restoring would lose someone else's change. The text says how, and may have several lines.
    Conflict(String),
    NotRestorable(String),
    /// A new directory that holds something else by now.
    Stays(String),
}

impl Outcome {
    pub fn plan(&self) -> Option<&Plan> {
        match self {
            Self::Restore(plan) | Self::Merge(plan) => Some(plan),
            _ => None,
        }
    }
}

/// One entry for each path in `changes`, which are oldest first. Changes nothing. Apply the plans in the order given.
pub fn plan_undo(changes: &[Change], sources: &[&Blobs], files: &Files) -> Vec<Undo> {
    let mut outcomes: Outcomes = steps_by_path(changes)
        .into_iter()
        .map(|(path, steps)| (path, revert(path, &steps, sources, files).unwrap_or_else(Outcome::from)))
        .collect();
    let paths: Vec<&Path> = outcomes.keys().copied().collect();
    for path in paths.iter().rev() {
        keep_if_occupied(path, &mut outcomes);
    }
    for path in &paths {
        settle_parents(path, &mut outcomes, files);
    }
    let mut undos: Vec<_> = outcomes
        .into_iter()
        .map(|(path, outcome)| Undo { path: path.to_owned(), display: files.display(path), outcome })
        .collect();
    undos.sort_by_cached_key(|undo| turn(&undo.path, undo.outcome.plan()));
    undos
}

type Outcomes<'a> = BTreeMap<&'a Path, Outcome>;
type Step = (Option<State>, Option<State>);

/// Why a path has no plan.
enum Refusal {
    Conflict(String),
    Failed(Error),
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<Refusal> for Outcome {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Conflict(account) => Self::Conflict(account),
            Refusal::Failed(error) => Self::NotRestorable(error.message),
        }
    }
}

/// Joins changes that follow on from each other. A gap between two is someone else's change.
fn steps_by_path(changes: &[Change]) -> BTreeMap<&Path, Vec<Step>> {
    let mut by_path: BTreeMap<&Path, Vec<Step>> = BTreeMap::new();
    for change in changes {
        let steps = by_path.entry(&change.path).or_default();
        match steps.last_mut() {
            Some(last) if last.1 == change.before => last.1 = change.after,
            _ => steps.push((change.before, change.after)),
        }
    }
    by_path
}

fn revert(path: &Path, steps: &[Step], sources: &[&Blobs], files: &Files) -> Result<Outcome, Refusal> {
    let access = files.access(path)?;
    let mut plan = files.blank_plan(path.to_owned(), load(path, MAX_UNDO_BYTES)?, access);
    let mut contents = Contents { sources, present: &plan, merged: Vec::new() };
    let target = steps.iter().rev().try_fold(plan.before, |now, step| step_back(now, *step, &mut contents))?;
    if target == plan.before {
        return Ok(Outcome::AlreadyAsBefore);
    }
    let bytes = target.filter(|state| state.kind != Kind::Directory).map(|state| contents.get(state)).transpose()?;
    (plan.after, plan.after_bytes) = (target, bytes.unwrap_or_default());
    Ok(if target == steps[0].0 { Outcome::Restore(plan) } else { Outcome::Merge(plan) })
}

/// The state that `now` would be in had the step never happened.
fn step_back(now: Option<State>, (before, after): Step, contents: &mut Contents) -> Result<Option<State>, Refusal> {
    if now == before || before == after {
        return Ok(now);
    }
    if now == after {
        return Ok(before);
    }
    match (before, after, now) {
        (Some(before), Some(after), Some(now)) if [before, after].iter().all(|state| state.kind == now.kind) => {
            let mode = if now.mode == after.mode { before.mode } else { now.mode };
            Ok(Some(State { kind: now.kind, mode, digest: contents.revert(before, after, now)? }))
        }
        // A directory is the same one whatever its mode.
        _ if is_directory(now) && is_directory(after) => Ok(before),
        _ if is_directory(now) && is_directory(before) => Ok(now),
        (_, _, None) => Err(Refusal::Conflict("it has been removed since".into())),
        (_, None, _) => Err(Refusal::Conflict("something else has been put in its place since".into())),
        (None, _, _) => Err(Refusal::Conflict("it has changed since it was created, so it was not removed".into())),
        _ => Err(Refusal::Conflict("it has been replaced since".into())),
    }
}

/// Finds the bytes of a state: in the file itself, in a merge made on the way, or among the copies.
struct Contents<'a> {
    sources: &'a [&'a Blobs],
    present: &'a Plan,
    merged: Vec<u8>,
}

impl Contents<'_> {
    fn get(&self, state: State) -> Result<Vec<u8>, Error> {
        if self.present.before.is_some_and(|present| present.digest == state.digest) {
            return Ok(self.present.before_bytes.clone());
        }
        if Digest::of(&self.merged) == state.digest {
            return Ok(self.merged.clone());
        }
        let mut failure = Error::new(ErrorKind::NotFound, "its copy is no longer kept");
        for source in self.sources.iter().filter(|source| source.contains(&state.digest)) {
            match source.get(&state.digest) {
                Ok(bytes) => return Ok(bytes),
                Err(error) => failure = error,
            }
        }
        Err(failure)
    }

    fn revert(&mut self, before: State, after: State, now: State) -> Result<Digest, Refusal> {
        if now.digest == after.digest {
            return Ok(before.digest);
        }
        if now.digest == before.digest || before.digest == after.digest {
            return Ok(now.digest);
        }
        if now.kind == Kind::Symlink {
            return Err(Refusal::Conflict("the link has been pointed elsewhere since".into()));
        }
        self.merged =
            merge::revert(&self.get(before)?, &self.get(after)?, &self.get(now)?).map_err(Refusal::Conflict)?;
        Ok(Digest::of(&self.merged))
    }
}

/// A directory goes only if everything in it goes too. Children must be settled first.
fn keep_if_occupied<'a>(path: &'a Path, outcomes: &mut Outcomes<'a>) {
    let Some(plan) = outcomes[path].plan().filter(|plan| is_directory(plan.before) && !is_directory(plan.after)) else {
        return;
    };
    let goes = |child: &Path| outcomes.get(child).and_then(Outcome::plan).is_some_and(|plan| plan.after.is_none());
    let Some(stays) = path.read_dir().into_iter().flatten().flatten().find(|entry| !goes(&entry.path())) else {
        return;
    };
    let reason = format!("the directory still holds {}", stays.file_name().display());
    let outcome = if plan.after.is_none() { Outcome::Stays(reason) } else { Outcome::Conflict(reason) };
    outcomes.insert(path, outcome);
}

/// Makes sure that a restored path will have directories above it. Parents must be settled first.
fn settle_parents<'a>(path: &'a Path, outcomes: &mut Outcomes<'a>, files: &Files) {
    if outcomes[path].plan().is_none_or(|plan| plan.before.is_some()) {
        return;
    }
    let (mut missing, mut obstacle) = (Vec::new(), None);
    for parent in path.ancestors().skip(1) {
        match outcomes.get_mut(parent) {
            Some(Outcome::Restore(plan) | Outcome::Merge(plan)) => match &mut plan.after {
                Some(after) if after.kind == Kind::Directory => {
                    if !is_directory(plan.before) && after.mode & OWNER_ALL != OWNER_ALL {
                        plan.notes.push(format!("{} had mode {:o}, and is now writable.", plan.display, after.mode));
                        after.mode |= OWNER_ALL;
                    }
                    // Whatever is there now, this plan makes a real directory of it.
                    if !is_directory(plan.before) {
                        missing =
                            path.ancestors().skip(1).take_while(|dir| *dir != parent).map(Path::to_owned).collect();
                        obstacle = None;
                        break;
                    }
                }
                _ => obstacle = Some(parent),
            },
            outcome => match parent.symlink_metadata() {
                Ok(metadata) if metadata.is_dir() => {}
                Err(_) if !matches!(outcome, Some(Outcome::Conflict(_))) => missing.push(parent.to_owned()),
                _ => obstacle = Some(parent),
            },
        }
    }
    if let Some(obstacle) = obstacle {
        outcomes.insert(path, Outcome::Conflict(format!("{} is no longer a directory", files.display(obstacle))));
    } else if let Some(Outcome::Restore(plan) | Outcome::Merge(plan)) = outcomes.get_mut(path) {
        missing.reverse();
        plan.new_directories = missing;
    }
}

/// Directories are opened up first and closed last. In between, removals go upwards and then the rest downwards.
fn turn(path: &Path, plan: Option<&Plan>) -> (u8, isize) {
    let depth = path.iter().count() as isize;
    match plan.map(|plan| (plan.before, plan.after)) {
        Some((before, Some(after))) if is_directory(before) && after.kind == Kind::Directory => {
            if after.mode & OWNER_ALL == OWNER_ALL { (0, depth) } else { (3, -depth) }
        }
        Some((_, None)) => (1, -depth),
        Some(_) => (2, depth),
        None => (4, 0),
    }
}
