//! A copy of a workspace to try a change in. docs/staging.md says what is copied, linked and left out.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, Metadata, OpenOptions};
use std::io::{self, Read};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};

use crate::files::Resolved;
use crate::tracker::rules::{Ignores, is_build_dir, is_git};
use crate::{Digest, Error, ErrorKind, Files, Options, Result, sys};

const MAX_ENTRIES: usize = 200_000;
const MAX_BYTES: u64 = 2 << 30;
/// What tools write among the packages of `node_modules`.
const PACKAGE_CACHES: [&str; 4] = [".cache", ".tmp", ".vite", ".vite-temp"];

/// What a copy will hold, worked out before anything is written.
pub struct Replica {
    root: PathBuf,
    /// By path from the top, so a folder comes before what it holds.
    parts: BTreeMap<PathBuf, Part>,
    bytes: u64,
    sources: BTreeMap<PathBuf, (u64, i64, i64)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Folder,
    File {
        mode: u32,
        size: u64,
    },
    Link,
    /// A link to the original.
    Shared,
}

#[derive(Clone)]
struct Folder {
    path: PathBuf,
    ignores: Ignores,
    ignored: bool,
    /// Its entries are linked to, since it is entered only to reach a few of them.
    shared: bool,
}

impl Files {
    /// `own` are paths that must be the copy's own wherever they are, and `shared` those to link to whatever they
    /// are. Both start from the workspace's top.
    pub fn survey(&self, own: &BTreeSet<PathBuf>, shared: &[PathBuf], options: &Options) -> Result<Replica> {
        let root = self.policy.workspace().to_owned();
        let needed: BTreeSet<_> = own.iter().flat_map(|path| path.ancestors()).collect();
        let on_the_way: BTreeSet<_> = shared.iter().flat_map(|path| path.ancestors()).collect();
        let ignores = Ignores::default().within(&root, &[".git/info/exclude"], None);
        let mut folders = vec![Folder { path: root.clone(), ignores, ignored: false, shared: false }];
        let mut replica = Replica { root: root.clone(), parts: BTreeMap::new(), bytes: 0, sources: BTreeMap::new() };
        while let Some(mut folder) = folders.pop() {
            folder.ignores = folder.ignores.within(&folder.path, &[".gitignore"], None);
            for entry in folder.path.read_dir().into_iter().flatten().flatten() {
                let (path, Ok(metadata)) = (entry.path(), entry.metadata()) else { continue };
                let Ok(name) = path.strip_prefix(&root) else { continue };
                let is_private = options.private.contains(&path);
                if is_git(&path) || is_private || !self.may_read(&path) {
                    continue;
                }
                let ignored = folder.ignored || folder.ignores.matches(&path, metadata.is_dir());
                let usual = match shared.iter().any(|shared| shared == name) {
                    true => Some(Part::Shared),
                    false => usual_part(&path, &metadata, ignored, folder.shared, options),
                };
                let is_needed = needed.contains(name) || (usual.is_none() && on_the_way.contains(name));
                let is_entered = is_needed || (metadata.is_dir() && holds_packages(&path, usual));
                let Some(part) = (if is_entered { own_part(&metadata) } else { usual }) else { continue };
                if !ignored && !folder.shared && matches!(usual, Some(Part::File { .. } | Part::Link)) {
                    replica.sources.insert(name.into(), (metadata.len(), metadata.mtime(), metadata.mtime_nsec()));
                }
                replica.add(name, part)?;
                if part == Part::Folder {
                    folders.push(Folder { path, ignored, shared: usual != Some(Part::Folder), ..folder.clone() });
                }
            }
        }
        Ok(replica)
    }
}

fn own_part(metadata: &Metadata) -> Option<Part> {
    match metadata.file_type() {
        kind if kind.is_dir() => Some(Part::Folder),
        kind if kind.is_symlink() => Some(Part::Link),
        kind => kind.is_file().then(|| Part::File { mode: metadata.mode() & 0o777, size: metadata.len() }),
    }
}

fn usual_part(path: &Path, metadata: &Metadata, ignored: bool, in_shared: bool, options: &Options) -> Option<Part> {
    let is_package_cache = || PACKAGE_CACHES.iter().any(|cache| path.ends_with(Path::new("node_modules").join(cache)));
    match own_part(metadata)? {
        Part::Link => Some(Part::Link),
        _ if in_shared => (!is_package_cache()).then_some(Part::Shared),
        Part::Folder if path.ends_with("node_modules") || path.join("pyvenv.cfg").exists() => Some(Part::Shared),
        // It was built from the old sources, and a build must be able to write it.
        Part::Folder if is_build_dir(path, ignored) || path.join("CACHEDIR.TAG").exists() => None,
        Part::Folder if ignored && options.is_crowded(path) => Some(Part::Shared),
        Part::File { size, .. } if ignored && size > options.max_ignored_file_bytes => Some(Part::Shared),
        part => Some(part),
    }
}

/// Such a folder is linked entry by entry, because its links to the workspace's own packages must lead to the copy.
fn holds_packages(path: &Path, part: Option<Part>) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_group =
        (name.starts_with('@') || name == ".bin") && path.parent().is_some_and(|p| p.ends_with("node_modules"));
    part == Some(Part::Shared) && (name == "node_modules" || is_group)
}

impl Replica {
    fn add(&mut self, name: &Path, part: Part) -> Result<()> {
        if let Part::File { size, .. } = part {
            self.bytes += size;
        }
        self.parts.insert(name.into(), part);
        if self.bytes > MAX_BYTES || self.parts.len() > MAX_ENTRIES {
            let message = format!("a copy of the workspace would pass the limit of 2 GiB or {MAX_ENTRIES} files");
            return Err(Error::new(ErrorKind::TooLarge, message)
                .hint("Name large files and folders in :share, which links to them instead."));
        }
        Ok(())
    }

    /// Differs once a file that git does not ignore has been added, removed or written.
    pub fn stamp(&self) -> Digest {
        Digest::of(format!("{:?}", self.sources).as_bytes())
    }

    /// Makes the copy at `top`, with `changes` in place of the originals. None stands for a file that is deleted.
    pub fn build(
        &self,
        top: &Path,
        changes: &BTreeMap<PathBuf, Option<Vec<u8>>>,
        is_cancelled: impl Fn() -> bool,
    ) -> Result<()> {
        let failed = |name: &Path, cause| Error::io(format_args!("make the scratch copy of {}", name.display()), cause);
        fs::create_dir(top).map_err(|cause| failed(&self.root, cause))?;
        for (name, part) in self.parts.iter().filter(|(name, _)| !changes.contains_key(*name)) {
            let made =
                if is_cancelled() { Err(io::ErrorKind::Interrupted.into()) } else { self.make(top, name, *part) };
            made.map_err(|cause| failed(name, cause))?;
        }
        for (name, bytes) in changes {
            let Some(bytes) = bytes else { continue };
            self.write(top, name, bytes).map_err(|cause| failed(name, cause))?;
        }
        Ok(())
    }

    fn make(&self, top: &Path, name: &Path, part: Part) -> io::Result<()> {
        let (original, copy) = (self.root.join(name), top.join(name));
        match part {
            Part::Folder => fs::create_dir(copy),
            Part::Shared => symlink(original, copy),
            Part::File { mode, size } => match sys::open_file(&original).map_err(io::Error::from) {
                Ok(file) => io::copy(&mut file.take(size), &mut create(&copy, mode)?).map(drop),
                // A check could not have read it either.
                Err(cause) if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied) => {
                    Ok(())
                }
                Err(cause) => Err(cause),
            },
            Part::Link => {
                let text = fs::read_link(&original)?;
                let Ok(Resolved { path: target, .. }) = Resolved::new(&original, true) else {
                    return symlink(text, copy);
                };
                match target.strip_prefix(&self.root) {
                    Ok(_) if text.is_relative() => symlink(text, copy),
                    Ok(inside) => symlink(top.join(inside), copy),
                    Err(_) => symlink(target, copy),
                }
            }
        }
    }

    fn write(&self, top: &Path, name: &Path, bytes: &[u8]) -> io::Result<()> {
        let mut parents = name.ancestors().skip(1);
        if parents.any(|parent| self.parts.get(parent).is_some_and(|part| *part != Part::Folder)) {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        let mode = if let Some(Part::File { mode, .. }) = self.parts.get(name) { *mode } else { 0o666 };
        let copy = top.join(name);
        fs::create_dir_all(copy.parent().unwrap_or(top))?;
        io::Write::write_all(&mut create(&copy, mode)?, bytes)
    }
}

fn create(path: &Path, mode: u32) -> io::Result<fs::File> {
    OpenOptions::new().write(true).create_new(true).mode(mode).open(path)
}
