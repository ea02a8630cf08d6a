//! Opening paths without following links, and the other calls that differ between systems.

use std::ffi::OsStr;
use std::fs::File;
use std::os::fd::{AsFd, OwnedFd};
use std::path::Path;

use rustix::fs::{CWD, Mode, OFlags, openat};
use rustix::io::{Errno, Result};

/// With these, opening a FIFO or a terminal neither waits nor takes it over.
const HARMLESS: OFlags = OFlags::CLOEXEC.union(OFlags::NOFOLLOW).union(OFlags::NONBLOCK).union(OFlags::NOCTTY);

#[cfg(target_os = "linux")]
const PASS_THROUGH: OFlags = OFlags::PATH;
#[cfg(not(target_os = "linux"))]
const PASS_THROUGH: OFlags = OFlags::RDONLY;

/// Opens a resolved path for reading. Fails if any part of it is now a link.
pub fn open_file(path: &Path) -> Result<File> {
    open(path, OFlags::RDONLY).map(File::from)
}

/// Opens a resolved directory so that it can be listed or synced.
pub fn open_dir(path: &Path) -> Result<OwnedFd> {
    open(path, OFlags::RDONLY | OFlags::DIRECTORY)
}

/// Opens a resolved directory only to name things in it, which needs no right to list it.
pub fn enter_dir(path: &Path) -> Result<OwnedFd> {
    open(path, PASS_THROUGH | OFlags::DIRECTORY)
}

pub fn open_in(dir: impl AsFd, name: &OsStr) -> Result<File> {
    openat(dir, name, OFlags::RDONLY | HARMLESS, Mode::empty()).map(File::from)
}

/// Whether the error means that nothing is at a resolved path. A link among its parents counts as nothing.
pub fn is_absent(errno: Errno) -> bool {
    matches!(errno, Errno::NOENT | Errno::NOTDIR | Errno::LOOP)
}

fn open(path: &Path, flags: OFlags) -> Result<OwnedFd> {
    let flags = flags | if flags.contains(OFlags::DIRECTORY) { OFlags::CLOEXEC | OFlags::NOFOLLOW } else { HARMLESS };
    #[cfg(target_os = "linux")]
    match rustix::fs::openat2(CWD, path, flags, Mode::empty(), rustix::fs::ResolveFlags::NO_SYMLINKS) {
        // Old kernels and some containers lack the call.
        Err(Errno::NOSYS | Errno::PERM) => {}
        result => return result,
    }
    open_by_parts(path, flags)
}

pub fn open_by_parts(path: &Path, flags: OFlags) -> Result<OwnedFd> {
    let flags = flags | OFlags::CLOEXEC | OFlags::NOFOLLOW;
    match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => {
            openat(open_by_parts(parent, PASS_THROUGH | OFlags::DIRECTORY)?, name, flags, Mode::empty())
        }
        _ => openat(CWD, path, flags, Mode::empty()),
    }
}

#[cfg(target_os = "linux")]
pub use linux::*;
#[cfg(not(target_os = "linux"))]
pub use portable::*;

#[cfg(target_os = "linux")]
mod linux {
    use std::os::fd::AsRawFd;
    use std::sync::LazyLock;

    use rustix::fs::{AtFlags, XattrFlags, fgetxattr, flistxattr, fsetxattr, linkat};

    use super::*;

    /// A file that has no name yet, so that a crash leaves nothing behind. Not every file system has them.
    pub fn create_unnamed(dir: impl AsFd) -> Option<File> {
        static CAN_NAME: LazyLock<bool> = LazyLock::new(|| Path::new("/proc/self/fd").exists());
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        CAN_NAME.then(|| openat(dir, ".", flags, Mode::from_raw_mode(0o600)).ok().map(File::from))?
    }

    pub fn give_name(file: &File, dir: impl AsFd, name: &OsStr) -> Result<()> {
        linkat(CWD, format!("/proc/self/fd/{}", file.as_raw_fd()), dir, name, AtFlags::SYMLINK_FOLLOW)
    }

    /// Copies ACLs, labels and other extended attributes, as far as this user may.
    pub fn copy_attributes(from: &File, to: &File) {
        let (mut names, mut value) = (vec![0u8; 4096], vec![0u8; 65536]);
        let Ok(length) = flistxattr(from, &mut names[..]) else { return };
        for name in names[..length].split(|&byte| byte == 0).filter(|name| !name.is_empty()) {
            if let Ok(length) = fgetxattr(from, name, &mut value[..]) {
                let _ = fsetxattr(to, name, &value[..length], XattrFlags::empty());
            }
        }
    }

    /// NFS, CIFS, SMB2, 9P, FUSE and Ceph.
    pub fn is_shared(stat: &rustix::fs::StatFs) -> bool {
        [0x6969, 0xff53_4d42, 0xfe53_4d42, 0x0102_1997, 0x6573_5546, 0x00c3_6400].contains(&(stat.f_type as u32))
    }

    /// The file system that holds `fd`, if `sync_file_system` does there what syncing each file would.
    pub fn syncable_file_system(fd: impl AsFd) -> Option<u64> {
        rustix::fs::fstatfs(&fd).ok().filter(|stat| !is_shared(stat))?;
        Some(rustix::fs::fstat(&fd).ok()?.st_dev)
    }

    pub fn sync_file_system(fd: impl AsFd) -> Result<()> {
        rustix::fs::syncfs(fd)
    }

    /// On Linux a priority belongs to one thread.
    pub fn lower_thread_priority() {
        let _ = rustix::process::setpriority_process(Some(rustix::thread::gettid()), 10);
    }

    /// Read from /proc, because the system call can only read the mask by changing it.
    pub fn umask() -> u32 {
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let mask = status.lines().find_map(|line| line.strip_prefix("Umask:"));
        mask.and_then(|mask| u32::from_str_radix(mask.trim(), 8).ok()).unwrap_or(0o022)
    }
}

#[cfg(not(target_os = "linux"))]
mod portable {
    use super::*;

    pub fn create_unnamed(_dir: impl AsFd) -> Option<File> {
        None
    }

    pub fn give_name(_file: &File, _dir: impl AsFd, _name: &OsStr) -> Result<()> {
        Err(Errno::NOTSUP)
    }

    pub fn copy_attributes(_from: &File, _to: &File) {}

    pub fn syncable_file_system(_fd: impl AsFd) -> Option<u64> {
        None
    }

    pub fn sync_file_system(_fd: impl AsFd) -> Result<()> {
        Err(Errno::NOTSUP)
    }

    pub fn lower_thread_priority() {}

    pub fn umask() -> u32 {
        0o022
    }
}
