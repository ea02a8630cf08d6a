//! What a supervisor saw, left on disk for the next server.
//!
//! A supervisor named `ID` locks `ID.lock` while it lives, keeps private temp folders in `ID.tmp`, and writes `ID.json`
//! as its last act. An ID begins with the process ID of the server.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

/// How long a tree may take to die before its end counts as unconfirmed.
pub(crate) const END_LIMIT: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Receipt {
    #[serde(skip)]
    pub path: PathBuf,
    pub boot_id: Option<String>,
    /// The supervisor saw that it had no descendant left.
    pub confirmed: bool,
    /// The latest labels whose trees had already gone.
    pub finished: Vec<String>,
    /// The labels that were still running, which it ended.
    pub ended: Vec<String>,
}

impl Receipt {
    /// Whether this proves that no process with this label is left.
    pub fn confirms(&self, label: &str) -> bool {
        let has = |labels: &[String]| labels.iter().any(|known| known == label);
        if has(&self.ended) { self.confirmed } else { has(&self.finished) }
    }

    /// Call this once the journal holds what the receipt says.
    pub fn remove(&self) -> io::Result<()> {
        fs::remove_file(&self.path)
    }

    pub(crate) fn save(&self) -> io::Result<()> {
        let _after = kioku_fault::around("receipt")?;
        let partial = self.path.with_extension("part");
        let mut file = create_private(&partial)?;
        file.write_all(&serde_json::to_vec(self)?)?;
        // No sync: only a reboot could lose the file, and a reboot is as good a proof.
        fs::rename(partial, &self.path)
    }
}

/// Blocks while the supervisor of a server that just died is still ending its processes. A damaged receipt proves
/// nothing, and is left out.
pub fn read_receipts(dir: &Path) -> io::Result<Vec<Receipt>> {
    let ours = format!("{}-", std::process::id());
    for lock in with_extension(dir, "lock")? {
        let is_ours = lock.file_name().is_some_and(|name| name.to_string_lossy().starts_with(&ours));
        if wait_for_unlock(&lock, if is_ours { Duration::ZERO } else { END_LIMIT + Duration::from_secs(2) }) {
            clean_up(&lock);
        }
    }
    let mut receipts = Vec::new();
    for path in with_extension(dir, "json")? {
        match serde_json::from_slice::<Receipt>(&fs::read(&path)?) {
            Ok(receipt) => receipts.push(Receipt { path, ..receipt }),
            Err(error) => tracing::warn!("ignoring the damaged receipt {}: {error}", path.display()),
        }
    }
    Ok(receipts)
}

pub(crate) fn create_private(path: &Path) -> io::Result<File> {
    OpenOptions::new().write(true).create(true).truncate(true).mode(0o600).open(path)
}

/// Removes all of a supervisor's files but its receipt.
pub(crate) fn clean_up(stem: &Path) {
    let _ = fs::remove_dir_all(stem.with_extension("tmp"));
    let _ = fs::remove_file(stem.with_extension("part"));
    let _ = fs::remove_file(stem.with_extension("lock"));
}

fn wait_for_unlock(path: &Path, limit: Duration) -> bool {
    let Ok(file) = File::open(path) else { return true };
    let start = Instant::now();
    while file.try_lock().is_err() {
        if start.elapsed() >= limit {
            return false;
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    true
}

fn with_extension(dir: &Path, extension: &str) -> io::Result<Vec<PathBuf>> {
    let mut paths = match fs::read_dir(dir) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        entries => entries?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?,
    };
    paths.retain(|path| path.extension().is_some_and(|found| found == extension));
    paths.sort();
    Ok(paths)
}
