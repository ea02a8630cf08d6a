//! Notices when a sandbox no longer matches the file system.
//!
//! Mounts and Landlock rules hold on to files, not names. When git replaces `.git/config`, or `~/.ssh` appears, the
//! next command needs a new runner.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

#[derive(Default)]
pub struct Stamps(Vec<(PathBuf, Watch, Option<Stamp>)>);

#[derive(Clone, Copy)]
enum Watch {
    Identity,
    Content,
}

#[derive(PartialEq)]
struct Stamp {
    inode: (u64, u64),
    /// An inode number is soon used again.
    born: Option<SystemTime>,
    changed: Option<(i64, i64)>,
}

impl Stamps {
    pub fn watch(&mut self, identities: &[PathBuf], contents: &[PathBuf]) {
        for (paths, watch) in [(identities, Watch::Identity), (contents, Watch::Content)] {
            self.0.extend(paths.iter().map(|path| (path.clone(), watch, Stamp::of(path, watch))));
        }
    }

    pub fn are_current(&self) -> bool {
        self.0.iter().all(|(path, watch, stamp)| Stamp::of(path, *watch) == *stamp)
    }
}

impl Stamp {
    fn of(path: &Path, watch: Watch) -> Option<Self> {
        let found = path.metadata().ok()?;
        let born = found.created().ok();
        let by_change = matches!(watch, Watch::Content) || (born.is_none() && !found.is_dir());
        Some(Self {
            inode: (found.dev(), found.ino()),
            born,
            changed: by_change.then(|| (found.ctime(), found.ctime_nsec())),
        })
    }
}
