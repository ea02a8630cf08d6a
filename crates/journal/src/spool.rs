//! A running command's output in a file, so that a crash leaves what it had printed so far.

use std::fs::{self, File, OpenOptions};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use kioku_protocol::OpId;
use kioku_protocol::text::tail;

use crate::{Redactor, Scrubber};

/// Past this, only the latest piece of output follows what is there.
const HEAD_BYTES: u64 = 1 << 20;
const TAIL_BYTES: usize = 4 << 10;
const GAP: &str = "\n[some output was not saved]\n";

/// How often that piece is replaced while larger chunks pour in.
const FLOOD_INTERVAL: Duration = Duration::from_millis(50);

/// Deletes its file when dropped. Nothing here may fail a command, so errors only end the spooling.
pub struct Spool {
    path: PathBuf,
    scrubber: Scrubber,
    tail_written: Option<Instant>,
    file: Option<File>,
    length: u64,
}

impl Spool {
    pub fn new(folder: &Path, op: &OpId, redactor: Arc<Redactor>) -> Self {
        Self {
            path: folder.join(op.as_str()),
            scrubber: Scrubber::new(redactor),
            tail_written: None,
            file: None,
            length: 0,
        }
    }

    pub fn push(&mut self, chunk: &[u8]) {
        if self.file.is_none() {
            self.file = self.create().ok();
        }
        let Some(file) = &self.file else { return };
        if self.length < HEAD_BYTES {
            let text = self.scrubber.push(chunk);
            file.write_all_at(text.as_bytes(), self.length).ok();
            self.length += text.len() as u64;
        } else {
            self.scrubber.skim(chunk, TAIL_BYTES);
            if chunk.len() > TAIL_BYTES && self.tail_written.is_some_and(|then| then.elapsed() < FLOOD_INTERVAL) {
                return;
            }
            self.tail_written = Some(Instant::now());
            let text = [GAP, tail(&self.scrubber.push(&[]), TAIL_BYTES)].concat();
            file.write_all_at(text.as_bytes(), self.length)
                .and_then(|()| file.set_len(self.length + text.len() as u64))
                .ok();
        }
    }

    fn create(&self) -> std::io::Result<File> {
        self.path.parent().map_or(Ok(()), kioku_os::create_private_dir)?;
        OpenOptions::new().write(true).create(true).truncate(true).mode(0o600).open(&self.path)
    }

    /// What a command of the last server had printed.
    pub fn left_by(folder: &Path, op: &OpId) -> String {
        String::from_utf8_lossy(&fs::read(folder.join(op.as_str())).unwrap_or_default()).into_owned()
    }
}

impl Drop for Spool {
    fn drop(&mut self) {
        if self.file.is_some() {
            fs::remove_file(&self.path).ok();
        }
    }
}
