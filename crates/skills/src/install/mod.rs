//! Installing a skill from a git repository, and removing it again.

mod repository;
mod source;

use std::collections::BTreeMap;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use kioku_config::file;
use kioku_protocol::{Code, Error, Result};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

pub use self::repository::{Offer, Repository};
pub use self::source::Source;

const PIN_FILE: &str = ".kioku-source.json";
const MAX_READ_BYTES: usize = 16 << 20;

pub struct File {
    pub path: String,
    pub executable: bool,
    pub bytes: Vec<u8>,
}

/// Where an installed skill came from.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Pin {
    pub url: String,
    pub path: String,
    pub commit: String,
}

/// Kept in the skill's folder.
#[derive(Serialize, Deserialize)]
struct Record {
    #[serde(flatten)]
    pin: Pin,
    /// The BLAKE3 hash of each.
    files: BTreeMap<String, String>,
}

impl Record {
    fn read(folder: &Path) -> Option<Self> {
        serde_json::from_slice(&read(&folder.join(PIN_FILE))?).ok().filter(|_| !folder.is_symlink())
    }

    /// A file in `folder` that is not as it was installed.
    fn first_changed(&self, top: &Path, folder: &Path) -> Option<String> {
        folder.read_dir().into_iter().flatten().flatten().find_map(|entry| {
            let path = entry.path();
            let name = path.strip_prefix(top).ok()?.to_string_lossy().into_owned();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                // Python leaves it when a script is run.
                return if path.ends_with("__pycache__") { None } else { self.first_changed(top, &path) };
            }
            let is_same = read(&path).is_some_and(|bytes| self.files.get(&name) == Some(&hash(&bytes)));
            (!is_same && name != PIN_FILE).then_some(name)
        })
    }
}

/// None unless kioku installed the skill in `folder`.
pub fn pin_of(folder: &Path) -> Option<Pin> {
    Record::read(folder).map(|record| record.pin)
}

/// What `folder` holds now, if anything. Fails if losing that would lose work of the user's.
pub fn replaceable(folder: &Path) -> Result<Option<Pin>> {
    if folder.symlink_metadata().is_err() {
        return Ok(None);
    }
    let refused = |why: String| {
        Error::new(Code::Conflict, format!("{} {why}", folder.display()))
            .hint("Nothing was changed. Move or delete that folder yourself.")
    };
    let record = Record::read(folder).ok_or_else(|| refused("was not installed by `kioku skills add`".into()))?;
    match record.first_changed(folder, folder) {
        Some(file) => Err(refused(format!("has your own changes, in {file}"))),
        None => Ok(Some(record.pin)),
    }
}

/// The skill appears whole or not at all.
pub fn install(folder: &Path, pin: &Pin, files: &[File]) -> Result<()> {
    let is_update = replaceable(folder)?.is_some();
    let hashes = files.iter().map(|file| (file.path.clone(), hash(&file.bytes))).collect();
    let record = serde_json::to_vec_pretty(&Record { pin: pin.clone(), files: hashes }).map_err(Error::internal)?;
    let record = File { path: PIN_FILE.into(), executable: false, bytes: record };
    let put = || {
        let aside = aside(folder)?;
        let (new, old) = (aside.path().join("new"), aside.path().join("old"));
        files.iter().chain([&record]).try_for_each(|file| file.write_under(&new))?;
        if is_update {
            fs::rename(folder, &old)?;
        }
        fs::rename(&new, folder).inspect_err(|_| drop(fs::rename(&old, folder)))
    };
    put().map_err(|cause| Error::io(format_args!("install {}", folder.display()), cause))
}

pub fn remove(folder: &Path) -> Result<Option<Pin>> {
    let pin = replaceable(folder)?;
    let removed = aside(folder).and_then(|aside| fs::rename(folder, aside.path().join("old")));
    removed.map_err(|cause| Error::io(format_args!("remove {}", folder.display()), cause)).and(Ok(pin))
}

/// Beside `folder`, and hidden, so that kioku never takes what is in it for a skill.
fn aside(folder: &Path) -> io::Result<TempDir> {
    let parent = folder.parent().unwrap_or(folder);
    fs::create_dir_all(parent)?;
    TempDir::with_prefix_in(".kioku-", parent)
}

impl File {
    fn write_under(&self, folder: &Path) -> io::Result<()> {
        let path = folder.join(&self.path);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        let mode = if self.executable { 0o777 } else { 0o666 };
        OpenOptions::new().write(true).create_new(true).mode(mode).open(path)?.write_all(&self.bytes)
    }
}

fn read(path: &Path) -> Option<Vec<u8>> {
    file::open(path).and_then(|file| file::read_past(file, MAX_READ_BYTES)).ok()
}

fn hash(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_string()
}
