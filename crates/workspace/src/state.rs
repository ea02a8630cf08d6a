//! What is at a path, in a form small enough to store and compare.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::{fmt, io};

use rustix::fs::{AtFlags, FileType, readlinkat, statat};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Error, ErrorKind, Result, sys};

/// The BLAKE3 hash of some bytes, written as 64 hexadecimal digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest(pub(crate) [u8; 32]);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    File,
    Symlink,
    Directory,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct State {
    pub kind: Kind,
    /// The permission bits; always 0o777 for a link.
    pub mode: u32,
    /// Of a file's contents, of a link's target, or of nothing for a directory.
    pub digest: Digest,
}

/// One path's passage from one state to another, where `None` is "nothing there".
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    /// Absolute, with no link among its parents.
    #[serde(with = "any_path")]
    pub path: PathBuf,
    pub before: Option<State>,
    pub after: Option<State>,
}

/// What is at a resolved path now. No link is followed.
pub fn state_of(path: &Path) -> Result<Option<State>> {
    let Some((dir, name)) = enter_parent(path)? else { return Ok(None) };
    state_in(&dir, name, path)
}

pub(crate) fn state_in(dir: &OwnedFd, name: &OsStr, path: &Path) -> Result<Option<State>> {
    Ok(match Entry::open(dir, name, path)? {
        None => None,
        Some(Entry::Directory(mode)) => Some(State::new(Kind::Directory, mode, &[])),
        Some(Entry::Symlink(target)) => Some(State::new(Kind::Symlink, 0, &target)),
        Some(Entry::File(file, metadata)) => {
            let digest = Digest::of_reader(file).map_err(|cause| unreadable(path, cause))?;
            Some(State { kind: Kind::File, mode: metadata.mode() & 0o7777, digest })
        }
    })
}

/// A state together with the bytes that it was taken from.
pub(crate) struct Loaded {
    pub state: State,
    pub bytes: Vec<u8>,
    pub links: u64,
}

pub(crate) fn load(path: &Path, max: u64) -> Result<Option<Loaded>> {
    let Some((dir, name)) = enter_parent(path)? else { return Ok(None) };
    let (kind, mode, bytes, links) = match Entry::open(&dir, name, path)? {
        None => return Ok(None),
        Some(Entry::Directory(mode)) => (Kind::Directory, mode, Vec::new(), 1),
        Some(Entry::Symlink(target)) => (Kind::Symlink, 0, target, 1),
        Some(Entry::File(file, metadata)) => {
            (Kind::File, metadata.mode(), read_up_to(&file, metadata.len(), max, path)?, metadata.nlink())
        }
    };
    Ok(Some(Loaded { state: State::new(kind, mode, &bytes), bytes, links }))
}

/// Reads a whole file whose size was `size`, and which may have grown since.
pub(crate) fn read_up_to(file: &File, size: u64, max: u64, path: &Path) -> Result<Vec<u8>> {
    let too_large = |size| {
        Error::new(ErrorKind::TooLarge, format!("{} has {size} bytes, and the limit is {max}", path.display()))
            .hint("Work on it with a command instead.")
    };
    if size > max {
        return Err(too_large(size));
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    file.take(max.saturating_add(1)).read_to_end(&mut bytes).map_err(|cause| unreadable(path, cause))?;
    if bytes.len() as u64 > max { Err(too_large(bytes.len() as u64)) } else { Ok(bytes) }
}

pub(crate) enum Entry {
    File(File, std::fs::Metadata),
    Symlink(Vec<u8>),
    Directory(u32),
}

impl Entry {
    pub fn at(path: &Path) -> Result<Option<Self>> {
        let Some((dir, name)) = enter_parent(path)? else { return Ok(None) };
        Self::open(&dir, name, path)
    }

    /// Looks before it opens, because merely opening a device can have an effect.
    pub fn open(dir: impl AsFd, name: &OsStr, path: &Path) -> Result<Option<Self>> {
        let stat = match statat(&dir, name, AtFlags::SYMLINK_NOFOLLOW) {
            Err(errno) if sys::is_absent(errno) => return Ok(None),
            stat => stat.map_err(|errno| unreadable(path, errno))?,
        };
        let special = || {
            Error::new(ErrorKind::Invalid, format!("{} is a pipe, socket or device, not a file", path.display()))
                .hint("Use a command for it.")
        };
        match FileType::from_raw_mode(stat.st_mode) {
            FileType::Directory => Ok(Some(Self::Directory(stat.st_mode as _))),
            FileType::Symlink => {
                let target = readlinkat(&dir, name, Vec::new()).map_err(|errno| unreadable(path, errno))?;
                Ok(Some(Self::Symlink(target.into_bytes())))
            }
            FileType::RegularFile => {
                let file = sys::open_in(&dir, name).map_err(|errno| unreadable(path, errno))?;
                let metadata = file.metadata().map_err(|cause| unreadable(path, cause))?;
                if metadata.is_file() { Ok(Some(Self::File(file, metadata))) } else { Err(special()) }
            }
            _ => Err(special()),
        }
    }
}

fn enter_parent(path: &Path) -> Result<Option<(OwnedFd, &OsStr)>> {
    match sys::enter_dir(path.parent().unwrap_or(path)) {
        Ok(dir) => Ok(Some((dir, path.file_name().unwrap_or(OsStr::new("."))))),
        Err(errno) if sys::is_absent(errno) => Ok(None),
        Err(errno) => Err(unreadable(path, errno)),
    }
}

pub(crate) fn unreadable(path: &Path, cause: impl Into<io::Error>) -> Error {
    Error::io(format_args!("read {}", path.display()), cause)
}

impl State {
    pub(crate) fn new(kind: Kind, mode: u32, bytes: &[u8]) -> Self {
        Self { kind, mode: if kind == Kind::Symlink { 0o777 } else { mode & 0o7777 }, digest: Digest::of(bytes) }
    }
}

pub(crate) fn is_directory(state: Option<State>) -> bool {
    state.is_some_and(|state| state.kind == Kind::Directory)
}

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self(blake3::hash(bytes).into())
    }

    pub(crate) fn of_reader(reader: impl Read) -> io::Result<Self> {
        Ok(Self(blake3::Hasher::new().update_reader(reader)?.finalize().into()))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&blake3::Hash::from(self.0).to_hex())
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self:.12}")
    }
}

impl FromStr for Digest {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let hash = blake3::Hash::from_hex(text)
            .map_err(|_| Error::new(ErrorKind::Invalid, format!("{text:?} is not 64 hexadecimal digits")))?;
        Ok(Self(hash.into()))
    }
}

impl Serialize for Digest {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Digest {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

/// A path as a string, or as an array of bytes where it is not UTF-8.
pub(crate) mod any_path {
    use std::ffi::OsString;
    use std::os::unix::ffi::{OsStrExt, OsStringExt};

    use super::*;

    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Stored {
        Text(String),
        Bytes(Vec<u8>),
    }

    pub fn serialize<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
        match path.to_str() {
            Some(text) => serializer.serialize_str(text),
            None => path.as_os_str().as_bytes().serialize(serializer),
        }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<PathBuf, D::Error> {
        Ok(match Stored::deserialize(deserializer)? {
            Stored::Text(text) => text.into(),
            Stored::Bytes(bytes) => OsString::from_vec(bytes).into(),
        })
    }
}
