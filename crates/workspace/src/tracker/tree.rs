//! The last known state of every path, in about 70 bytes each. Paths are relative to the root, which is empty.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::Reason;
use crate::{Digest, Kind, State};

/// A hash of what `stat` says. While it stays the same, so does the file.
pub type Stamp = u64;

/// The stamp of a file that was read so soon after a change that another change might not show.
pub const RACY: Stamp = 0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Node {
    Kept { kind: Kind, mode: u16, size: u32, digest: Digest, stamp: Stamp },
    Skipped { reason: Reason, is_dir: bool, stamp: Stamp },
}

impl Node {
    pub fn state(self) -> Option<State> {
        match self {
            Self::Kept { kind, mode, digest, .. } => Some(State { kind, mode: mode.into(), digest }),
            Self::Skipped { .. } => None,
        }
    }

    pub fn size(self) -> u64 {
        if let Self::Kept { size, .. } = self { size.into() } else { 0 }
    }

    pub fn is_dir(self) -> bool {
        matches!(self, Self::Kept { kind: Kind::Directory, .. } | Self::Skipped { is_dir: true, .. })
    }
}

#[derive(Default)]
pub struct Tree {
    dirs: BTreeMap<PathBuf, Listing>,
    /// How many paths there are, and how many bytes the kept ones have.
    pub len: usize,
    pub bytes: u64,
}

/// One directory's entries in order of name, with the names packed together.
#[derive(Default)]
struct Listing {
    names: Vec<u8>,
    unused: usize,
    entries: Vec<Entry>,
}

struct Entry {
    start: u32,
    end: u32,
    node: Node,
}

impl Tree {
    pub fn get(&self, path: &Path) -> Option<Node> {
        let listing = self.dirs.get(path.parent()?)?;
        Some(listing.entries[listing.find(path.file_name()?).ok()?].node)
    }

    /// Returns what was there. A directory's children are not affected.
    pub fn set(&mut self, path: &Path, node: Option<Node>) -> Option<Node> {
        let (dir, name) = (path.parent()?, path.file_name()?);
        let listing = match self.dirs.get_mut(dir) {
            Some(listing) => listing,
            None => self.dirs.entry(dir.to_owned()).or_default(),
        };
        let old = listing.set(name, node);
        if listing.entries.is_empty() {
            self.dirs.remove(dir);
        }
        self.len = self.len + usize::from(node.is_some()) - usize::from(old.is_some());
        self.bytes = self.bytes + node.map_or(0, Node::size) - old.map_or(0, Node::size);
        old
    }

    pub fn names(&self, dir: &Path) -> impl DoubleEndedIterator<Item = &OsStr> {
        self.dirs.get(dir).into_iter().flat_map(|listing| listing.entries.iter().map(|entry| listing.name(entry)))
    }

    /// Everything below `dir`, parents before their children.
    pub fn below(&self, dir: &Path) -> impl Iterator<Item = (PathBuf, Node)> {
        let dirs = self.dirs.range(dir.to_owned()..).take_while(move |(path, _)| path.starts_with(dir));
        dirs.flat_map(|(path, listing)| {
            listing.entries.iter().map(|entry| (path.join(listing.name(entry)), entry.node))
        })
    }

    pub fn shrink_to_fit(&mut self) {
        for listing in self.dirs.values_mut() {
            listing.entries.shrink_to_fit();
            listing.names.shrink_to_fit();
        }
    }
}

impl Listing {
    fn name(&self, entry: &Entry) -> &OsStr {
        OsStr::from_bytes(&self.names[entry.start as usize..entry.end as usize])
    }

    fn find(&self, name: &OsStr) -> Result<usize, usize> {
        self.entries.binary_search_by(|entry| self.name(entry).cmp(name))
    }

    fn set(&mut self, name: &OsStr, node: Option<Node>) -> Option<Node> {
        match (self.find(name), node) {
            (Ok(index), Some(node)) => Some(std::mem::replace(&mut self.entries[index].node, node)),
            (Ok(index), None) => {
                let old = self.entries.remove(index).node;
                self.unused += name.len();
                if self.unused > self.names.len() / 2 {
                    self.repack();
                }
                Some(old)
            }
            (Err(index), Some(node)) => {
                let start = self.names.len() as u32;
                self.names.extend_from_slice(name.as_bytes());
                self.entries.insert(index, Entry { start, end: self.names.len() as u32, node });
                None
            }
            (Err(_), None) => None,
        }
    }

    fn repack(&mut self) {
        let old = std::mem::take(&mut self.names);
        for entry in &mut self.entries {
            let start = self.names.len() as u32;
            self.names.extend_from_slice(&old[entry.start as usize..entry.end as usize]);
            (entry.start, entry.end) = (start, self.names.len() as u32);
        }
        self.unused = 0;
    }
}
