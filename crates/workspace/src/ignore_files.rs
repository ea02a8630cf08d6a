//! Keeping a walk from the ignore files that it could not finish. The `ignore` crate reads each whole, through links.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use ignore::DirEntry;

use crate::{Error, ErrorKind, Result};

const NAMES: [&str; 3] = [".gitignore", ".ignore", ".git/info/exclude"];
const MAX_BYTES: u64 = 16 << 20;

/// Holds the first such file of one walk.
#[derive(Clone, Default)]
pub(crate) struct IgnoreGuard(Arc<OnceLock<PathBuf>>);

impl IgnoreGuard {
    /// A walk starts by reading the files of its root and of the folders above.
    pub fn for_walk_of(root: &Path) -> Result<Self> {
        let guard = Self::default();
        root.ancestors().all(|folder| guard.may_enter(folder));
        guard.check().and(Ok(guard))
    }

    /// For `WalkBuilder::filter_entry`, which is asked before a folder's files are read.
    pub fn admits(&self, entry: &DirEntry) -> bool {
        !entry.file_type().is_some_and(|kind| kind.is_dir()) || self.may_enter(entry.path())
    }

    /// Fails if a folder was left out.
    pub fn check(&self) -> Result<()> {
        let Some(path) = self.0.get() else { return Ok(()) };
        let message = format!("{} is not a regular file of at most {} MiB", path.display(), MAX_BYTES >> 20);
        Err(Error::new(ErrorKind::TooLarge, message).hint("It says which files to leave out. Mend it, or remove it."))
    }

    fn may_enter(&self, folder: &Path) -> bool {
        let unusable = NAMES.into_iter().map(|name| folder.join(name)).find(|path| is_endless(path));
        unusable.map(|path| self.0.set(path)).is_none()
    }
}

fn is_endless(path: &Path) -> bool {
    match path.metadata() {
        Ok(found) if found.is_file() => found.len() > MAX_BYTES,
        Ok(found) => !found.is_dir() && path.canonicalize().is_ok_and(|real| real != Path::new("/dev/null")),
        Err(_) => false,
    }
}
