//! Applying many plans with few syncs.
//!
//! Contents are on disk before they get their name, and naming is atomic. So after a power failure each path is as
//! before or as after, as with single plans, though not always in the order of the plans.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, VecDeque};
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rustix::fs::fsync;
use rustix::io::Errno;

use crate::{ApplyError, Error, Plan, sys};

/// Syncing a file system waits for other programs' writes too, which is not worth it for fewer plans.
const MIN_SHARING: usize = 32;

/// Each file that is written ahead holds a descriptor.
const MAX_AHEAD: usize = 128;

/// The first `applied` plans are on disk, the next `unknown` may be, and the rest are certainly untouched.
#[derive(Debug)]
pub struct Stopped {
    pub applied: usize,
    pub unknown: usize,
    pub error: Error,
}

/// Checks every plan, then applies them in order until one fails.
pub fn apply_all(plans: &[Plan]) -> Result<(), Stopped> {
    plans.iter().try_for_each(Plan::check).map_err(|error| Stopped { applied: 0, unknown: 0, error })?;
    let mut syncs = Syncs { shares: plans.len() >= MIN_SHARING, ..Syncs::default() };
    let mut ahead = VecDeque::new();
    let result = plans.iter().enumerate().try_for_each(|(applied, plan)| {
        if syncs.shares && ahead.is_empty() {
            ahead = write_ahead(&plans[applied..]);
        }
        plan.apply_with(ahead.pop_front().flatten(), &mut syncs).map_err(|error| match error {
            ApplyError::NotApplied(error) => Stopped { applied, unknown: 0, error },
            ApplyError::Unknown(error) => Stopped { applied, unknown: 1, error },
        })
    });
    let Err(cause) = syncs.flush() else { return result };
    let unknown = result.map_or_else(|stopped| stopped.applied + stopped.unknown, |()| plans.len());
    Err(Stopped { applied: 0, unknown, error: Error::io("write the changes to the disk", cause) })
}

/// An entry for each of the next plans, with its contents on disk. A plan without them writes its own when its turn
/// comes, and so reports whatever went wrong here.
fn write_ahead(plans: &[Plan]) -> VecDeque<Option<File>> {
    let (mut files, mut syncs) = (VecDeque::new(), Syncs { shares: true, ..Syncs::default() });
    for plan in plans.iter().take(MAX_AHEAD) {
        let Some(parent) = plan.path.parent().filter(|_| plan.writes_file()) else {
            files.push_back(None);
            continue;
        };
        // An earlier plan may have yet to make the folder.
        match sys::open_dir(parent).map_err(io::Error::from).and_then(|dir| plan.write_unnamed(&dir, &mut syncs)) {
            Ok(file) => files.push_back(file),
            Err(_) => break,
        }
    }
    if syncs.flush().is_err() {
        files.iter_mut().for_each(|file| *file = None);
    }
    files
}

/// By default syncs each thing at once. When it shares, `flush` syncs each file system once instead.
#[derive(Default)]
pub(crate) struct Syncs {
    shares: bool,
    /// The first descriptor of each file system, since only failures after its opening are reported through it.
    waiting: HashMap<u64, OwnedFd>,
}

impl Syncs {
    pub fn file(&mut self, file: &File) -> io::Result<()> {
        if self.defer(file.as_fd()) { Ok(()) } else { counted(file.sync_all()) }
    }

    pub fn directory(&mut self, dir: &OwnedFd) -> io::Result<()> {
        if self.defer(dir.as_fd()) {
            return Ok(());
        }
        match counted(fsync(dir)) {
            // Some network file systems cannot sync a directory, and need not.
            Err(Errno::INVAL | Errno::NOTSUP) => Ok(()),
            result => Ok(result?),
        }
    }

    fn defer(&mut self, fd: BorrowedFd<'_>) -> bool {
        let Some(device) = self.shares.then(|| sys::syncable_file_system(fd)).flatten() else { return false };
        match self.waiting.entry(device) {
            Entry::Occupied(_) => true,
            Entry::Vacant(entry) => fd.try_clone_to_owned().map(|fd| entry.insert(fd)).is_ok(),
        }
    }

    fn flush(self) -> io::Result<()> {
        Ok(self.waiting.values().try_for_each(|fd| counted(sys::sync_file_system(fd)))?)
    }
}

#[cfg(test)]
thread_local!(pub(crate) static SYNCS: std::cell::Cell<usize> = const { std::cell::Cell::new(0) });

fn counted<T>(sync: T) -> T {
    #[cfg(test)]
    SYNCS.set(SYNCS.get() + 1);
    sync
}
