//! The paths outside the workspace that a command declares, held to what a person was shown.

use std::fs::FileType;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use kioku_protocol::{Code, Error, Result};
use kioku_sandbox::{Policy, Write, nearest_existing};

use super::Rules;

#[derive(Default)]
pub struct Writes(Vec<Opening>);

struct Opening {
    wanted: Pinned,
    /// The path itself or, where it does not exist yet, the closest folder that does.
    opened: Pinned,
}

/// A path and what it led to when the question was put.
pub struct Pinned {
    path: PathBuf,
    identity: Option<Identity>,
}

#[derive(PartialEq)]
struct Identity {
    real: Option<PathBuf>,
    inode: (u64, u64),
    kind: FileType,
    /// Of a file only. Folders such as a home change all the time.
    written: Option<(u64, i64, i64)>,
}

impl Writes {
    /// Those of the resolved `paths` that `policy` does not already allow.
    pub fn needed(policy: &Policy, paths: &[PathBuf]) -> Result<Self> {
        let mut openings = Vec::new();
        for path in paths {
            match policy.may_write(path) {
                Write::Allowed => {}
                Write::NeedsApproval(_) => {
                    openings.push(Opening { wanted: Pinned::new(path), opened: Pinned::new(nearest_existing(path)) });
                }
                Write::Denied(reason) => return Err(Error::new(Code::Denied, reason)),
            }
        }
        Ok(Self(openings))
    }

    /// Names all that would be opened. None if the user's rules allow it already.
    pub fn question(&self, rules: &Rules) -> Option<String> {
        if self.0.iter().all(|opening| rules.allows_change(&opening.opened.path)) {
            return None;
        }
        let listed: Vec<_> = self.0.iter().map(Opening::describe).collect();
        Some(format!("Let this command write to {}?", listed.join(", ")))
    }

    pub fn added_to(&self, policy: &Policy) -> Policy {
        if self.0.is_empty() {
            return policy.clone();
        }
        policy.clone().with_writes(self.0.iter().map(|opening| opening.opened.path.clone()))
    }

    pub fn check(&self) -> Result<()> {
        self.0.iter().try_for_each(|opening| opening.wanted.check().and_then(|()| opening.opened.check()))
    }
}

impl Opening {
    fn describe(&self) -> String {
        let (wanted, opened) = (&self.wanted.path, &self.opened.path);
        match opened.is_dir() {
            true if wanted != opened => format!("everything in {} (to create {})", opened.display(), wanted.display()),
            true => format!("everything in {}", opened.display()),
            false => opened.display().to_string(),
        }
    }
}

impl Pinned {
    pub fn new(path: &Path) -> Self {
        Self { path: path.into(), identity: Identity::of(path) }
    }

    pub fn check(&self) -> Result<()> {
        if Identity::of(&self.path) == self.identity {
            return Ok(());
        }
        let message = format!("{} changed while the question waited, so the approval is void", self.path.display());
        Err(Error::new(Code::Conflict, message).hint("Nothing was run. Look at it again, then ask anew."))
    }
}

impl Identity {
    fn of(path: &Path) -> Option<Self> {
        let metadata = path.symlink_metadata().ok()?;
        Some(Self {
            real: path.canonicalize().ok(),
            inode: (metadata.dev(), metadata.ino()),
            kind: metadata.file_type(),
            written: metadata.is_file().then(|| (metadata.len(), metadata.mtime(), metadata.mtime_nsec())),
        })
    }
}
