//! Carrying out a plan: one atomic step changes the target, and everything before it can fail harmlessly.

use std::ffi::{OsStr, OsString};
use std::fs::{File, Permissions};
use std::io::{self, Write};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::Path;

use parking_lot::Mutex;
use rustix::fs::{AtFlags, Dir, Mode, OFlags, RenameFlags};
use rustix::fs::{mkdirat, openat, renameat, renameat_with, symlinkat, unlinkat};
use rustix::io::Errno;

use crate::batch::Syncs;
use crate::state::{Entry, is_directory, state_in};
use crate::{Digest, Error, Kind, Plan, Result, State, sys};

/// Held from the last check to the rename, so that of two plans for one path only one can pass.
static COMMIT: Mutex<()> = Mutex::new(());

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ApplyError {
    /// The target is certainly untouched.
    #[error(transparent)]
    NotApplied(Error),
    /// The change was made but may not be on disk. `state_of` tells what is there now.
    #[error(transparent)]
    Unknown(Error),
}

/// Removes the temporary file that a crash in the middle of applying a change to `path` may have left beside it.
pub fn remove_leftover(path: &Path) {
    if let (Some(Ok(dir)), Some(name)) = (path.parent().map(sys::enter_dir), path.file_name()) {
        let _commit = COMMIT.lock();
        let _ = discard(&dir, &temporary_name(name));
    }
}

impl Plan {
    /// Checks the target once more, then changes it atomically and durably. `access` is the caller's to honour.
    pub fn apply(&self) -> Result<(), ApplyError> {
        self.apply_with(None, &mut Syncs::default())
    }

    /// `written` is from `write_unnamed`, and already on disk. The change itself is on disk once `syncs` is flushed.
    pub(crate) fn apply_with(&self, written: Option<File>, syncs: &mut Syncs) -> Result<(), ApplyError> {
        if self.is_noop() {
            return self.check().map_err(ApplyError::NotApplied);
        }
        let mut created = Vec::new();
        let dir = self.commit(&mut created, written, syncs).map_err(|error| {
            for (parent, name) in created.iter().rev() {
                let _ = unlinkat(parent, *name, AtFlags::REMOVEDIR);
            }
            ApplyError::NotApplied(error)
        })?;
        let mut changed = created.iter().map(|(parent, _)| parent).chain([&dir]);
        changed.try_for_each(|dir| syncs.directory(dir)).map_err(|cause| ApplyError::Unknown(self.failed(cause)))
    }

    pub(crate) fn writes_file(&self) -> bool {
        !self.is_noop() && self.after.is_some_and(|after| after.kind == Kind::File)
    }

    /// Puts the new contents into a file of `dir` that has no name yet, where the file system has those.
    pub(crate) fn write_unnamed(&self, dir: &OwnedFd, syncs: &mut Syncs) -> io::Result<Option<File>> {
        let Some((after, name)) = self.after.zip(self.path.file_name()).filter(|_| self.writes_file()) else {
            return Ok(None);
        };
        sys::create_unnamed(dir).map(|file| self.fill(&file, after, dir, name, syncs).map(|()| file)).transpose()
    }

    fn commit<'a>(
        &'a self,
        created: &mut Vec<(OwnedFd, &'a OsStr)>,
        written: Option<File>,
        syncs: &mut Syncs,
    ) -> Result<OwnedFd> {
        self.check_request()?;
        let (parent, name) = self.path.parent().zip(self.path.file_name()).ok_or_else(|| self.failed(Errno::ISDIR))?;
        let dir = open_or_create(parent, created).map_err(|errno| match errno {
            Errno::LOOP | Errno::NOTDIR => self.conflict("is no longer in a real directory"),
            errno => self.failed(errno),
        })?;
        let unnamed = match written {
            None => self.write_unnamed(&dir, &mut Syncs::default()).map_err(|cause| self.failed(cause))?,
            written => written,
        };
        let _commit = COMMIT.lock();
        self.check_state(state_in(&dir, name, &self.path)?)?;
        self.switch(&dir, name, unnamed, syncs).map_err(|cause| match cause.kind() {
            io::ErrorKind::AlreadyExists => self.conflict("was created in the meantime"),
            io::ErrorKind::DirectoryNotEmpty => self.conflict("is a directory that is not empty"),
            _ => self.failed(cause),
        })?;
        Ok(dir)
    }

    fn switch(&self, dir: &OwnedFd, name: &OsStr, unnamed: Option<File>, syncs: &mut Syncs) -> io::Result<()> {
        let was_directory = is_directory(self.before);
        let Some(after) = self.after else {
            let _after = kioku_fault::around("unlink")?;
            return Ok(unlinkat(dir, name, if was_directory { AtFlags::REMOVEDIR } else { AtFlags::empty() })?);
        };
        if was_directory && after.kind == Kind::Directory {
            return set_mode(&sys::open_in(dir, name)?, after, syncs);
        }
        if was_directory && Dir::new(sys::open_in(dir, name)?)?.count() > 2 {
            return Err(Errno::NOTEMPTY.into());
        }
        let temporary = temporary_name(name);
        discard(dir, &temporary)?;
        let result = self.stage(dir, name, &temporary, after, unnamed, syncs).and_then(|()| {
            let _after = kioku_fault::around("rename")?;
            Ok(match self.before {
                None => match renameat_with(dir, &temporary, dir, name, RenameFlags::NOREPLACE) {
                    Err(Errno::INVAL | Errno::NOSYS) => renameat(dir, &temporary, dir, name),
                    result => result,
                },
                // A plain rename cannot put a directory in the place of a file, or the reverse.
                Some(_) if was_directory || after.kind == Kind::Directory => exchange(dir, &temporary, name),
                Some(_) => renameat(dir, &temporary, dir, name),
            }?)
        });
        let _ = discard(dir, &temporary);
        result
    }

    /// Builds the new file, link or directory under the name `temporary`.
    fn stage(
        &self,
        dir: &OwnedFd,
        name: &OsStr,
        temporary: &OsStr,
        after: State,
        unnamed: Option<File>,
        syncs: &mut Syncs,
    ) -> io::Result<()> {
        match after.kind {
            Kind::Symlink => Ok(symlinkat(OsStr::from_bytes(&self.after_bytes), dir, temporary)?),
            Kind::Directory => {
                mkdirat(dir, temporary, Mode::RWXU)?;
                set_mode(&sys::open_in(dir, temporary)?, after, syncs)
            }
            Kind::File if unnamed.is_some_and(|file| sys::give_name(&file, dir, temporary).is_ok()) => Ok(()),
            Kind::File => {
                let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
                let file = openat(dir, temporary, flags, Mode::RUSR | Mode::WUSR)?.into();
                self.fill(&file, after, dir, name, &mut Syncs::default())
            }
        }
    }

    fn fill(&self, mut file: &File, after: State, dir: &OwnedFd, name: &OsStr, syncs: &mut Syncs) -> io::Result<()> {
        kioku_fault::before("temp-file")?;
        file.write_all(&self.after_bytes)?;
        if let Ok(Some(Entry::File(old, metadata))) = Entry::open(dir, name, &self.path) {
            // Only root may give a file away, but anyone may be able to keep its group.
            let _ = fchown(file, Some(metadata.uid()), Some(metadata.gid()))
                .or_else(|_| fchown(file, None, Some(metadata.gid())));
            sys::copy_attributes(&old, file);
        }
        set_mode(file, after, syncs)
    }

    fn failed(&self, cause: impl Into<io::Error>) -> Error {
        Error::io(format_args!("change {}", self.display), cause)
    }
}

/// Swaps the two and drops the old one, unless that is a directory which has just gained a file.
fn exchange(dir: &OwnedFd, temporary: &OsStr, name: &OsStr) -> Result<(), Errno> {
    let swap = || renameat_with(dir, temporary, dir, name, RenameFlags::EXCHANGE);
    swap()?;
    match discard(dir, temporary) {
        Err(Errno::NOTEMPTY) if swap().is_ok() => Err(Errno::NOTEMPTY),
        _ => Ok(()),
    }
}

/// Sets the mode and syncs.
fn set_mode(file: &File, state: State, syncs: &mut Syncs) -> io::Result<()> {
    match file.set_permissions(Permissions::from_mode(state.mode)) {
        // File systems such as FAT have no modes to set.
        Err(cause) if !matches!(Errno::from_io_error(&cause), Some(Errno::PERM | Errno::NOTSUP)) => Err(cause),
        Err(cause) if state.kind == Kind::Directory => Err(cause),
        _ => syncs.file(file),
    }
}

fn open_or_create<'a>(path: &'a Path, created: &mut Vec<(OwnedFd, &'a OsStr)>) -> Result<OwnedFd, Errno> {
    match (sys::open_dir(path), path.parent().zip(path.file_name())) {
        (Err(Errno::NOENT), Some((parent, name))) => {
            let parent = open_or_create(parent, created)?;
            match mkdirat(&parent, name, Mode::from_raw_mode(0o777)) {
                Ok(()) => created.push((parent, name)),
                Err(Errno::EXIST) => {}
                Err(errno) => return Err(errno),
            }
            sys::open_dir(path)
        }
        (result, _) => result,
    }
}

/// The same for each attempt on one file, so that a later one can clear up after a crash.
fn temporary_name(name: &OsStr) -> OsString {
    format!(".kioku-{:.16}.tmp", Digest::of(name.as_bytes())).into()
}

fn discard(dir: &OwnedFd, name: &OsStr) -> Result<(), Errno> {
    match unlinkat(dir, name, AtFlags::empty()) {
        Err(Errno::NOENT) => Ok(()),
        Err(Errno::ISDIR | Errno::PERM) => unlinkat(dir, name, AtFlags::REMOVEDIR),
        result => result,
    }
}
