//! The present contents of a workspace's files, less its build output.

use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use super::rules::{self, CACHE_MARKERS};
use super::scan::Cache;
use super::tree::{Node, Stamp};
use super::{Reason, Tracker, copy};
use crate::ignore_files::IgnoreGuard;
use crate::{Digest, Kind, Result};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SourceFile {
    /// Relative to the workspace.
    pub path: PathBuf,
    /// Of its contents or, where there is no snapshot of it, of its size and times.
    pub digest: Digest,
    pub is_executable: bool,
    /// Git ignores it, but not its folder.
    pub is_ignored: bool,
}

impl Tracker {
    /// The files that are `wanted`, in a fixed order. Only those that changed since the last snapshot are read. What
    /// git ignores counts like any other file if `named` holds it, or an ignored folder above it.
    pub fn sources(&self, named: &[PathBuf], wanted: impl Fn(&Path) -> bool) -> Result<Vec<SourceFile>> {
        let mut inner = self.lock();
        inner.snapshot(None)?;
        if inner.off.is_none() {
            return Ok(from_cache(&inner.history()?.cache, named, wanted));
        }
        let (root, private) = (inner.root.clone(), inner.options.private.clone());
        drop(inner);
        from_walk(&root, private, wanted)
    }

    /// One digest for all of them.
    pub fn fingerprint<'a>(files: impl Iterator<Item = &'a SourceFile>) -> Digest {
        let mut hasher = blake3::Hasher::new();
        for file in files {
            hasher.update(file.path.as_os_str().as_encoded_bytes());
            hasher.update(&[0, file.is_executable.into()]).update(&file.digest.0);
        }
        Digest(hasher.finalize().into())
    }
}

fn from_cache(cache: &Cache, named: &[PathBuf], wanted: impl Fn(&Path) -> bool) -> Vec<SourceFile> {
    let source = |(path, node): (PathBuf, Node)| {
        let (digest, is_executable) = match node {
            Node::Kept { kind: Kind::File | Kind::Symlink, digest, mode, .. } => (digest, mode & 0o100 != 0),
            Node::Skipped { reason, is_dir: false, stamp } if reason != Reason::Special => (of_stamp(stamp), false),
            _ => return None,
        };
        if !wanted(&path) {
            return None;
        }
        let is_named = named.iter().any(|name| *name == path || (path.starts_with(name) && cache.ignores_folder(name)));
        (is_named || !cache.ignores_folder(path.parent()?)).then(|| SourceFile {
            is_ignored: !is_named && cache.ignores_file(&path),
            path,
            digest,
            is_executable,
        })
    };
    cache.tree.below(Path::new("")).filter_map(source).collect()
}

/// For a workspace that has no snapshots.
fn from_walk(root: &Path, private: Vec<PathBuf>, wanted: impl Fn(&Path) -> bool) -> Result<Vec<SourceFile>> {
    let guard = IgnoreGuard::for_walk_of(root)?;
    let filter = guard.clone();
    let is_dir = |entry: &ignore::DirEntry| entry.file_type().is_some_and(|kind| kind.is_dir());
    let is_source = move |entry: &ignore::DirEntry| {
        let path = entry.path();
        let is_output = || rules::is_build_dir(path, false) || CACHE_MARKERS.iter().any(|tag| path.join(tag).exists());
        !(rules::is_git(path) || private.iter().any(|folder| folder == path) || (is_dir(entry) && is_output()))
            && filter.admits(entry)
    };
    let mut walk = WalkBuilder::new(root);
    walk.hidden(false).require_git(false).ignore(false).sort_by_file_name(Ord::cmp).filter_entry(is_source);
    let source = |entry: ignore::DirEntry| {
        let path = entry.path().strip_prefix(root).ok().filter(|path| !is_dir(&entry) && wanted(path))?;
        let digest = of_stamp(copy::stamp(&rustix::fs::lstat(entry.path()).ok()?));
        Some(SourceFile { path: path.into(), digest, is_executable: false, is_ignored: false })
    };
    let sources = walk.build().flatten().filter_map(source).collect();
    guard.check().and(Ok(sources))
}

fn of_stamp(stamp: Stamp) -> Digest {
    Digest::of(&stamp.to_le_bytes())
}
