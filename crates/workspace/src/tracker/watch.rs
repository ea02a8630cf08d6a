//! Hints from the kernel about where to look. Nothing reads them until a snapshot asks.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The paths to look at, each with whether everything below it may have changed too.
pub type Hints = BTreeMap<PathBuf, bool>;

#[cfg(target_os = "linux")]
pub use linux::Watcher;
#[cfg(not(target_os = "linux"))]
pub use portable::Watcher;

#[cfg(target_os = "linux")]
mod linux {
    use std::collections::HashMap;
    use std::ffi::OsStr;
    use std::mem::MaybeUninit;
    use std::os::fd::OwnedFd;
    use std::os::unix::ffi::OsStrExt;

    use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
    use rustix::io::Errno;

    use super::*;

    const MAX_HINTS: usize = 20_000;

    pub struct Watcher {
        fd: OwnedFd,
        limit: usize,
        paths: HashMap<i32, PathBuf>,
    }

    impl Watcher {
        pub fn new(root: &Path, limit: usize) -> Option<Self> {
            // A change from another machine raises no event.
            if rustix::fs::statfs(root).is_ok_and(|stat| crate::sys::is_shared(&stat)) {
                return None;
            }
            let fd = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?;
            Some(Self { fd, limit, paths: HashMap::new() })
        }

        /// Watches the folder at `absolute` under the name `path`. An error means that no watch is left.
        pub fn add(&mut self, absolute: &Path, path: &Path) -> Result<Option<i32>, Errno> {
            let changes = WatchFlags::CREATE | WatchFlags::DELETE | WatchFlags::MOVE | WatchFlags::ATTRIB;
            let writes = WatchFlags::MODIFY | WatchFlags::CLOSE_WRITE | WatchFlags::EXCL_UNLINK;
            match inotify::add_watch(
                &self.fd,
                absolute,
                changes | writes | WatchFlags::ONLYDIR | WatchFlags::DONT_FOLLOW,
            ) {
                Err(errno @ (Errno::NOSPC | Errno::NOMEM)) => Err(errno),
                Err(_) => Ok(None),
                // Like the kernel's own limit, this leaves the folder unwatched.
                Ok(id) if self.paths.len() >= self.limit && !self.paths.contains_key(&id) => Err(Errno::NOSPC),
                Ok(id) => {
                    self.paths.insert(id, path.to_owned());
                    Ok(Some(id))
                }
            }
        }

        /// Ends a watch, unless its folder has since been found under another name.
        pub fn remove(&mut self, id: i32, path: &Path) {
            if self.paths.get(&id).is_some_and(|watched| watched == path) {
                self.paths.remove(&id);
                let _ = inotify::remove_watch(&self.fd, id);
            }
        }

        pub fn is_silent(&self) -> bool {
            rustix::io::ioctl_fionread(&self.fd) == Ok(0)
        }

        /// `None` if events were lost.
        pub fn drain(&mut self) -> Option<Hints> {
            let mut buffer = [MaybeUninit::uninit(); 16 << 10];
            let mut reader = inotify::Reader::new(&self.fd, &mut buffer);
            let (mut hints, mut complete) = (Hints::new(), true);
            // Bounded, so that a process that never stops writing cannot hold a snapshot up.
            for _ in 0..10 * MAX_HINTS {
                let event = match reader.next() {
                    Ok(event) => event,
                    Err(Errno::INTR) => continue,
                    Err(errno) => return (complete && errno == Errno::AGAIN).then_some(hints),
                };
                let flags = event.events();
                complete &= !flags.contains(ReadFlags::QUEUE_OVERFLOW) && hints.len() < MAX_HINTS;
                let Some(dir) = self.paths.get(&event.wd()).filter(|_| complete) else { continue };
                let name = event.file_name().map(|name| OsStr::from_bytes(name.to_bytes()));
                let path = name.map_or_else(|| dir.clone(), |name| dir.join(name));
                *hints.entry(path).or_default() |= !flags.contains(ReadFlags::ATTRIB);
            }
            None
        }
    }
}

/// Without inotify there is no watcher, and each snapshot scans.
#[cfg(not(target_os = "linux"))]
mod portable {
    use super::*;

    pub enum Watcher {}

    impl Watcher {
        pub fn new(_root: &Path, _limit: usize) -> Option<Self> {
            None
        }

        pub fn add(&mut self, _absolute: &Path, _path: &Path) -> rustix::io::Result<Option<i32>> {
            match *self {}
        }

        pub fn remove(&mut self, _id: i32, _path: &Path) {
            match *self {}
        }

        pub fn is_silent(&self) -> bool {
            match *self {}
        }

        pub fn drain(&mut self) -> Option<Hints> {
            match *self {}
        }
    }
}
