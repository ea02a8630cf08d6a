//! Giving a command all of its input at once.

use kioku_journal::Running;
use tokio::io::AsyncWriteExt;

/// Stops the writing when it is dropped: a straggler may hold the pipe open and never read it.
pub struct Feeding(tokio::task::AbortHandle);

impl Drop for Feeding {
    fn drop(&mut self) {
        self.0.abort();
    }
}

/// Writes `text` while the command runs, then closes its input. A command is free to end without reading it all.
pub fn send(running: &mut Running, text: String) -> Option<Feeding> {
    let mut stdin = running.take_stdin()?;
    Some(Feeding(tokio::spawn(async move { stdin.write_all(text.as_bytes()).await }).abort_handle()))
}
