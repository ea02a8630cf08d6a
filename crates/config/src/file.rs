//! Bounded reads and atomic writes of small text files.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use kioku_protocol::{Error, Result};
use rustix::fs::{Mode, OFlags};

use crate::home::create_private_dir;

/// Without `NONBLOCK`, opening a FIFO would wait for a writer.
const READ: OFlags = OFlags::RDONLY.union(OFlags::NONBLOCK).union(OFlags::CLOEXEC);

pub fn open(path: &Path) -> io::Result<File> {
    Ok(rustix::fs::open(path, READ, Mode::empty())?.into())
}

/// Opens a canonical path, and fails if a link has appeared in it since it was checked.
#[cfg(target_os = "linux")]
pub fn open_canonical(path: &Path) -> io::Result<File> {
    use rustix::fs::{CWD, ResolveFlags, openat2};
    Ok(openat2(CWD, path, READ, Mode::empty(), ResolveFlags::NO_SYMLINKS)?.into())
}

#[cfg(not(target_os = "linux"))]
pub fn open_canonical(path: &Path) -> io::Result<File> {
    Ok(rustix::fs::open(path, READ | OFlags::NOFOLLOW, Mode::empty())?.into())
}

/// Reads at most `limit + 1` bytes, so that the caller can tell when there are too many.
pub fn read_past(file: File, limit: usize) -> io::Result<Vec<u8>> {
    if !file.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut bytes = Vec::new();
    file.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// UTF-8, or what a byte order mark names. Other bytes become U+FFFD, and then the flag is set.
pub fn decode(bytes: &[u8]) -> (String, bool) {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    (text.into_owned(), malformed)
}

/// Replaces the file in one step, with mode 0600. A symlink stays and its target changes.
pub fn write_private(path: &Path, bytes: &[u8]) -> Result<()> {
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let dir = target.parent().unwrap_or(&target);
    create_private_dir(dir)?;
    let write = || {
        let mut draft = tempfile::NamedTempFile::new_in(dir)?;
        draft.write_all(bytes)?;
        draft.as_file().sync_all()?;
        draft.persist(&target)?;
        File::open(dir)?.sync_all()
    };
    write().map_err(|cause| Error::io(format_args!("write {}", path.display()), cause))
}
