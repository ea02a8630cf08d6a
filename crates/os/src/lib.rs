//! What many crates ask of the system, each in the one way that kioku wants it.

use std::fs::DirBuilder;
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use tokio::runtime::{Builder, Runtime};

/// Makes the folder and its missing parents, for the user alone. One that exists keeps its mode.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// For the odd async work of a client, on the thread that waits for it.
pub fn single_thread_runtime() -> io::Result<Runtime> {
    Builder::new_current_thread().enable_all().build()
}
