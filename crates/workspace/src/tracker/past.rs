//! Making a copy of the workspace look as the workspace did at earlier marks.

use std::collections::BTreeMap;
use std::fs::{File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, Mode, OFlags, mkdirat, openat, symlinkat, unlinkat};

use super::{Mark, Reason, Tracker};
use crate::{Error, Files, Kind, Result, State, state_of, sys};

/// A copy that began as the workspace is now.
pub struct Past {
    top: PathBuf,
    /// The present state of each path that it has been given an earlier one of.
    present: BTreeMap<PathBuf, Option<State>>,
}

impl Mark {
    /// The commit that git was on.
    pub fn head(&self) -> Option<&str> {
        self.head.as_deref()
    }
}

impl Tracker {
    /// A mark that no command waits on, and that need not be finished.
    pub fn moment(&self) -> Result<Mark> {
        let mut inner = self.lock();
        inner.save()?;
        let position = inner.log().filter(|_| inner.off.is_none()).map(|log| (log.epoch, log.sequence));
        Ok(Mark { position, ticket: 0, head: inner.head() })
    }
}

impl Past {
    /// `top` has no link in it.
    pub fn new(top: PathBuf) -> Self {
        Self { top, present: BTreeMap::new() }
    }

    /// Returns the paths that have changed since `mark` but were not kept, or None if the snapshots do not reach back
    /// to it. `files` are the original's: what they may not read stays out of the copy.
    pub fn go_to(&mut self, tracker: &Tracker, mark: &Mark, files: &Files) -> Result<Option<Vec<PathBuf>>> {
        let since = tracker.finish(mark)?;
        if since.notice.is_some() {
            return Ok(None);
        }
        let name = |path: &Path| path.strip_prefix(files.policy.workspace()).ok().map(Path::to_owned);
        let mut wanted = self.present.clone();
        for change in since.changes.iter().filter(|change| files.may_read(&change.path)) {
            let Some(path) = name(&change.path).map(|name| self.top.join(name)) else { continue };
            self.present.insert(path.clone(), change.after);
            wanted.insert(path, change.before);
        }
        let failed = |path: &Path, cause| Error::io(format_args!("bring back {}", path.display()), cause);
        let mut missing = Vec::new();
        for (path, state) in wanted.iter().rev() {
            let is_folder = |state: &Option<State>| state.is_some_and(|state| state.kind == Kind::Directory);
            let found = state_of(path)?;
            if found != *state && !(is_folder(&found) && is_folder(state)) {
                found.map_or(Ok(()), |found| remove(path, found.kind)).map_err(|cause| failed(path, cause))?;
                missing.extend(state.map(|state| (path, state)));
            }
        }
        let blobs = tracker.blobs()?;
        for (path, state) in missing.into_iter().rev() {
            let bytes = if state.kind == Kind::Directory { Vec::new() } else { blobs.get(&state.digest)? };
            create(path, state, &bytes).map_err(|cause| failed(path, cause))?;
        }
        let lost = since.skipped.iter().filter(|skipped| skipped.reason != Reason::BuildOutput);
        Ok(Some(lost.filter_map(|skipped| name(&skipped.path)).collect()))
    }
}

/// A folder that still holds something, such as build output, stays.
fn remove(path: &Path, kind: Kind) -> io::Result<()> {
    let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return Ok(()) };
    let flags = if kind == Kind::Directory { AtFlags::REMOVEDIR } else { AtFlags::empty() };
    match unlinkat(sys::enter_dir(parent)?, name, flags) {
        Err(rustix::io::Errno::NOTEMPTY) => Ok(()),
        result => Ok(result?),
    }
}

/// No link is followed, since those of a copy may lead to the original. What lies behind one is left as it is.
fn create(path: &Path, state: State, bytes: &[u8]) -> io::Result<()> {
    let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return Ok(()) };
    let folder = match sys::enter_dir(parent) {
        Err(errno) if sys::is_absent(errno) => return Ok(()),
        folder => folder?,
    };
    match state.kind {
        Kind::Directory => Ok(mkdirat(folder, name, Mode::from_raw_mode(0o777))?),
        Kind::Symlink => Ok(symlinkat(bytes, folder, name)?),
        Kind::File => {
            let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
            let mut file = File::from(openat(folder, name, flags, Mode::RUSR | Mode::WUSR)?);
            file.write_all(bytes)?;
            file.set_permissions(Permissions::from_mode(state.mode & 0o777))
        }
    }
}
