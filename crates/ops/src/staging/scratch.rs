//! Folders for one operation's own use.

use std::fs::{self};
use std::path::{Path, PathBuf};

use kioku_protocol::{Error, OpId, Result};
use kioku_sandbox::remove_tree;

/// A folder that goes when this does.
pub struct Scratch(PathBuf);

impl Scratch {
    pub fn within(parent: &Path) -> Result<Self> {
        let path = parent.join(OpId::random().as_str());
        let made = kioku_os::create_private_dir(&path);
        made.and_then(|()| fs::canonicalize(path)).map(Self).map_err(|cause| Error::io("make a scratch folder", cause))
    }

    /// With no link in it.
    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if let Err(cause) = remove_tree(&self.0) {
            tracing::warn!("the scratch folder {} was not removed: {cause}", self.0.display());
        }
    }
}
