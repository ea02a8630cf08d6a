//! Handling what a confined process has left on the disk.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::{fs, io};

/// Removes a folder whatever modes a command has left in it. No link is followed, and a missing one is fine.
pub fn remove_tree(top: &Path) -> io::Result<()> {
    match fs::remove_dir_all(top) {
        Err(cause) if cause.kind() == io::ErrorKind::PermissionDenied => {}
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(()),
        done => return done,
    }
    let mut folders = Vec::from_iter(top.symlink_metadata()?.is_dir().then(|| top.to_owned()));
    while let Some(folder) = folders.pop() {
        fs::set_permissions(&folder, fs::Permissions::from_mode(0o700))?;
        let inner = folder.read_dir()?.flatten().filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        folders.extend(inner.map(|entry| entry.path()));
    }
    fs::remove_dir_all(top)
}

/// Reads a small regular file. A command could have left a pipe or a huge file in its place.
pub fn small_file(path: &Path) -> Option<Vec<u8>> {
    path.metadata().ok().filter(|found| found.is_file() && found.len() <= 1 << 20)?;
    fs::read(path).ok()
}
