//! Judges what a new worker found that it could do, before any user code runs in it.

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use kioku_protocol::{Code, Error, Result};
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Report {
    /// For each hidden path, the device and inode of what opened under that name.
    opened: Vec<Option<(u64, u64)>>,
    sockets: bool,
    io_uring: bool,
}

impl Report {
    pub fn judge(&self, hidden: &[PathBuf]) -> Result<()> {
        let reached = hidden
            .iter()
            .zip(&self.opened)
            .filter(|(path, opened)| path.metadata().is_ok_and(|real| **opened == Some((real.dev(), real.ino()))));
        let mut leaks: Vec<String> = reached.map(|(path, _)| format!("read {}", path.display())).collect();
        leaks.extend(self.sockets.then(|| "open sockets".into()));
        leaks.extend(self.io_uring.then(|| "use io_uring".into()));
        if leaks.is_empty() {
            return Ok(());
        }
        let message = format!("the Lisp worker was not used, because its sandbox lets it {}", leaks.join(" and "));
        Err(Error::new(Code::SandboxUnavailable, message).hint("Run `kioku doctor`, or set `lisp.route = \"off\"`."))
    }
}
