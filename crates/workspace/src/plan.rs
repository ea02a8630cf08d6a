//! A change to one path, worked out in full before anything is touched.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use kioku_sandbox::Write;

use crate::capture::Premise;
use crate::edit::{self, Edited};
use crate::files::Resolved;
use crate::read::MAX_FILE_BYTES;
use crate::state::{Loaded, is_directory, load};
use crate::{Change, Error, ErrorKind, Files, Kind, Result, State, state_diff, state_of, sys};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Access {
    Allowed,
    /// Holds the reason to show with the question.
    NeedsApproval(String),
}

#[derive(Debug, Clone)]
pub struct Plan {
    /// The real target: absolute, with no link among its parents.
    pub path: PathBuf,
    pub display: String,
    pub before: Option<State>,
    pub after: Option<State>,
    /// A file's contents or a link's target; otherwise empty.
    pub before_bytes: Vec<u8>,
    pub after_bytes: Vec<u8>,
    pub access: Access,
    /// Sentences for whoever asked, about anything that they might not expect.
    pub notes: Vec<String>,
    /// The parents that `apply` will create, outermost first.
    pub new_directories: Vec<PathBuf>,
    pub(crate) request: Option<Request>,
    pub(crate) premise: Option<Arc<Premise>>,
}

/// The path as the caller named it, which must go on leading to the same target.
#[derive(Debug, Clone)]
pub(crate) struct Request {
    absolute: PathBuf,
    follow_last: bool,
}

impl Files {
    /// Creates or replaces a file. Text takes on the encoding, mark and line endings of the file that it replaces.
    pub fn plan_write(&self, path: impl AsRef<Path>, content: &[u8]) -> Result<Plan> {
        let plan = self.target(path.as_ref(), true)?;
        let edited = edit::overwrite(&plan.before_bytes, content);
        plan.with_contents(edited)
    }

    /// Creates or replaces a file with exactly these bytes.
    pub fn plan_write_exact(&self, path: impl AsRef<Path>, bytes: Vec<u8>) -> Result<Plan> {
        self.target(path.as_ref(), true)?.with_contents(Edited { bytes, note: None })
    }

    /// Replaces the one occurrence of `old`, or with `all` each of them.
    pub fn plan_edit(&self, path: impl AsRef<Path>, old: &str, new: &str, all: bool) -> Result<Plan> {
        let plan = self.existing_target(path.as_ref(), true)?;
        let edited = edit::replace(&plan.before_bytes, old, new, all, &plan.display)?;
        plan.with_contents(edited)
    }

    /// Removes a file, or a link itself rather than what it points to.
    pub fn plan_remove(&self, path: impl AsRef<Path>) -> Result<Plan> {
        Ok(Plan { notes: Vec::new(), ..self.existing_target(path.as_ref(), false)? })
    }

    fn existing_target(&self, path: &Path, follow_last: bool) -> Result<Plan> {
        let plan = self.target(path, follow_last)?;
        if plan.before.is_none() { Err(self.not_found(&plan.path)) } else { Ok(plan) }
    }

    /// A plan for what a caller named, with nothing in `after` yet.
    fn target(&self, path: &Path, follow_last: bool) -> Result<Plan> {
        let absolute = self.absolute(path)?;
        let path = self.admit(&absolute, follow_last)?;
        let access = self.access(&path)?;
        let current = load(&path, MAX_FILE_BYTES)?;
        let state = current.as_ref().map(|current| current.state);
        if is_directory(state) || absolute.as_os_str().as_bytes().ends_with(b"/") {
            return Err(self.not_a_file(&path).hint("Name a file in it, or use a command for a whole directory."));
        }
        if let Some(current) = &current {
            self.admit_contents(&path, current.links, &current.bytes)?;
            if self.is_protected() && current.state.kind == Kind::Symlink {
                return Err(self.protected(&path, "a link"));
            }
        }
        let mut plan = self.blank_plan(path, current, access);
        plan.new_directories = self.missing_parents(&plan.path)?;
        if follow_last && absolute.is_symlink() {
            plan.notes.push(format!("The path is a link, so the change is to {}.", plan.display));
        }
        plan.request = Some(Request { absolute, follow_last });
        Ok(plan)
    }

    pub(crate) fn blank_plan(&self, path: PathBuf, current: Option<Loaded>, access: Access) -> Plan {
        let display = self.display(&path);
        let parted = current.as_ref().filter(|current| current.links > 1).map(|current| {
            format!("{display} had {} hard links. They have parted: the others keep the old contents.", current.links)
        });
        let (before, before_bytes) = current.map_or((None, Vec::new()), |current| (Some(current.state), current.bytes));
        Plan {
            path,
            display,
            before,
            after: None,
            before_bytes,
            after_bytes: Vec::new(),
            access,
            notes: parted.into_iter().collect(),
            new_directories: Vec::new(),
            request: None,
            premise: None,
        }
    }

    pub(crate) fn access(&self, path: &Path) -> Result<Access> {
        match self.policy.may_write(path) {
            Write::Allowed => Ok(Access::Allowed),
            Write::NeedsApproval(reason) => Ok(Access::NeedsApproval(reason)),
            Write::Denied(reason) => Err(Error::new(ErrorKind::Denied, reason)),
        }
    }

    fn missing_parents(&self, path: &Path) -> Result<Vec<PathBuf>> {
        let mut missing = Vec::new();
        for parent in path.ancestors().skip(1) {
            match parent.symlink_metadata() {
                Ok(metadata) if metadata.is_dir() => break,
                Ok(_) => {
                    let message = format!("{} is a file, so nothing can be inside it", self.display(parent));
                    return Err(Error::new(ErrorKind::Invalid, message));
                }
                Err(_) => missing.insert(0, parent.to_owned()),
            }
        }
        Ok(missing)
    }
}

impl Plan {
    /// Whether the target is already as wanted.
    pub fn is_noop(&self) -> bool {
        self.before == self.after
    }

    /// What to record so that `plan_undo` can take this back: the new parents, then the target.
    pub fn changes(&self) -> Vec<Change> {
        let created = |path: &PathBuf| Change {
            path: path.clone(),
            before: None,
            after: Some(State::new(Kind::Directory, 0o777 & !sys::umask(), &[])),
        };
        let target = Change { path: self.path.clone(), before: self.before, after: self.after };
        self.new_directories.iter().map(created).chain([target]).collect()
    }

    pub fn diff(&self) -> String {
        state_diff((self.before, &self.before_bytes), (self.after, &self.after_bytes), &self.display)
    }

    /// Fails with `Conflict` unless the path still leads to the same target, and that is still in `before`.
    pub fn check(&self) -> Result<()> {
        self.premise.as_deref().map_or(Ok(()), Premise::check)?;
        self.check_request()?;
        self.check_state(state_of(&self.path)?)
    }

    pub(crate) fn check_request(&self) -> Result<()> {
        match &self.request {
            Some(request) if Resolved::new(&request.absolute, request.follow_last)?.path != self.path => {
                Err(self.conflict("now leads somewhere else"))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn check_state(&self, now: Option<State>) -> Result<()> {
        match (self.before, now) {
            (before, now) if before == now => Ok(()),
            (None, _) => Err(self.conflict("was created in the meantime")),
            (_, None) => Err(self.conflict("was removed in the meantime")),
            _ => Err(self.conflict("was changed in the meantime")),
        }
    }

    pub(crate) fn conflict(&self, what: &str) -> Error {
        Error::new(ErrorKind::Conflict, format!("{} {what}, so it was left alone", self.display))
            .hint("Look at it again, then repeat the change if it is still wanted.")
    }

    fn with_contents(mut self, Edited { bytes, note }: Edited) -> Result<Self> {
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(edit::too_large(&self.display));
        }
        let mode = self.before.map_or_else(|| 0o666 & !sys::umask(), |before| before.mode);
        self.after = Some(State::new(Kind::File, mode, &bytes));
        self.after_bytes = bytes;
        self.notes.extend(note);
        if self.is_noop() {
            self.notes = vec![format!("{} already had these contents.", self.display)];
        }
        Ok(self)
    }
}
