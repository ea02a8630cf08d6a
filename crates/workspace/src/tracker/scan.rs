//! Bringing the cached tree up to date. A first pass only calls `stat`, so that limits are known before any copying.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use rustix::fs::{AtFlags, Dir, FileType, Stat, statat};
use rustix::io::Errno;

use super::copy::{Wanted, stamp};
use super::log::Batch;
use super::rules::{self, CACHE_MARKERS, Ignores};
use super::tree::{Node, Tree};
use super::watch::{Hints, Watcher};
use super::{Options, Reason};
use crate::{Blobs, Digest, Error, Kind, sys};

/// A write through one hard link raises no event for the others, so this many are checked at every snapshot.
const MAX_LINKED: usize = 256;

/// Why a scan ended early.
pub enum Stop {
    /// Someone waits for it, and will go on at a higher priority.
    Yielded,
    /// The workspace is past a limit. Holds the rest of the sentence "it …".
    Huge(String),
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// What is known about the workspace, and what of that is not yet in the log.
pub struct Cache {
    pub root: PathBuf,
    pub options: Arc<Options>,
    pub blobs: Arc<Blobs>,
    pub tree: Tree,
    /// `None` until there is a log to add to.
    pub unsaved: Option<Batch>,
    /// Whether losing `unsaved` would make a later undo wrong.
    pub must_sync: bool,
    /// Whether a limit on size or time has cost a file its copy.
    pub left_out: bool,
    /// Rises with each change, from a start that no other cache shares.
    pub version: u64,
    watcher: Option<Watcher>,
    folders: BTreeMap<PathBuf, Folder>,
    linked: BTreeSet<PathBuf>,
    /// The root's device and inode at the last complete scan.
    scanned: Option<(u64, u64)>,
}

#[derive(Default)]
struct Folder {
    watch: Option<i32>,
    ignores: Ignores,
    ignored: bool,
    /// Whether its entries are tracked.
    entered: bool,
}

impl Cache {
    pub fn new(root: PathBuf, options: Arc<Options>, blobs: Arc<Blobs>, tree: Tree, has_log: bool) -> Self {
        let watcher = Watcher::new(&root, options.max_watches);
        let (folders, linked, unsaved) = (BTreeMap::new(), BTreeSet::new(), has_log.then(Batch::default));
        Self {
            root,
            options,
            blobs,
            tree,
            unsaved,
            must_sync: false,
            left_out: false,
            version: super::unique_number(),
            watcher,
            folders,
            linked,
            scanned: None,
        }
    }

    /// Gives up with `Stop::Yielded` once `yield_to` is set. Another call goes on from what was done.
    pub fn refresh(&mut self, yield_to: Option<&AtomicBool>) -> Result<(), Stop> {
        let identity = self.identity();
        let scanned = self.scanned.take();
        let hints =
            self.watcher.as_mut().and_then(Watcher::drain).filter(|_| identity.is_some() && scanned == identity);
        let (started, is_first) = (Instant::now(), scanned.is_none());
        let mut scan = Scan { cache: self, yield_to, started, is_first, wanted: Vec::new(), dirs: Vec::new(), seen: 0 };
        let complete = match hints {
            Some(hints) => scan.follow(hints)?,
            None => false,
        };
        if !complete {
            scan.everything()?;
        }
        scan.copy()?;
        if is_first {
            self.tree.shrink_to_fit();
        }
        self.scanned = identity;
        Ok(())
    }

    /// Whether all is saved, and the watcher vouches that nothing has changed since.
    pub fn is_current(&self) -> bool {
        self.unsaved.as_ref().is_some_and(|batch| batch.len() == 0)
            && self.linked.is_empty()
            && self.watcher.as_ref().is_some_and(Watcher::is_silent)
            && self.scanned.is_some_and(|scanned| self.identity() == Some(scanned))
    }

    fn identity(&self) -> Option<(u64, u64)> {
        rustix::fs::stat(&self.root).ok().map(|stat| (stat.st_dev as _, stat.st_ino as _))
    }

    pub fn set(&mut self, path: &Path, node: Option<Node>) {
        let old = self.tree.get(path);
        if old == node {
            return;
        }
        if old.is_some_and(Node::is_dir) && !node.is_some_and(Node::is_dir) {
            self.forget_below(path);
            self.forget_folder(path);
        }
        self.record(path, node);
    }

    pub fn ignores_folder(&self, path: &Path) -> bool {
        self.folders.get(path).is_some_and(|folder| folder.ignored)
    }

    pub fn ignores_file(&self, path: &Path) -> bool {
        let folder = path.parent().and_then(|parent| self.folders.get(parent));
        folder.is_some_and(|folder| folder.ignored || folder.ignores.matches(&self.absolute(path), false))
    }

    fn record(&mut self, path: &Path, node: Option<Node>) {
        let old = self.tree.set(path, node);
        self.version += 1;
        if let Some(batch) = &mut self.unsaved {
            batch.push(path, old, node);
            self.must_sync |= old.map(Node::state) != node.map(Node::state);
        }
    }

    fn forget_below(&mut self, dir: &Path) {
        let below: Vec<_> = self.tree.below(dir).collect();
        for (path, node) in below.iter().rev() {
            self.record(path, None);
            if node.is_dir() {
                self.forget_folder(path);
            }
        }
    }

    fn forget_folder(&mut self, path: &Path) {
        let watch = self.folders.remove(path).and_then(|folder| folder.watch);
        if let (Some(id), Some(watcher)) = (watch, &mut self.watcher) {
            watcher.remove(id, path);
        }
    }

    /// Called before a folder is listed, so that no change falls between the two.
    fn watch(&mut self, path: &Path, absolute: &Path) {
        let folder = self.folders.entry(path.to_owned()).or_default();
        folder.entered = false;
        let Some(watcher) = &mut self.watcher else { return };
        match watcher.add(absolute, path) {
            Ok(id) => {
                if let Some(former) = std::mem::replace(&mut folder.watch, id).filter(|former| Some(*former) != id) {
                    watcher.remove(former, path);
                }
            }
            Err(_) => self.watcher = None,
        }
    }

    fn absolute(&self, path: &Path) -> PathBuf {
        if path.as_os_str().is_empty() { self.root.clone() } else { self.root.join(path) }
    }
}

pub struct Scan<'a> {
    pub cache: &'a mut Cache,
    yield_to: Option<&'a AtomicBool>,
    started: Instant,
    is_first: bool,
    /// Files to copy, and folders to list.
    pub wanted: Vec<Wanted>,
    dirs: Vec<(PathBuf, Stat)>,
    seen: usize,
}

/// Why a path is being looked at.
#[derive(Clone, Copy, PartialEq)]
enum Cause {
    Scan,
    /// An event named it, so it is read again whatever `stat` says.
    Event,
    /// Only its attributes changed.
    Attributes,
}

impl Scan<'_> {
    pub fn check_yield(&self) -> Result<(), Stop> {
        if self.yield_to.is_some_and(|flag| flag.load(Ordering::Relaxed)) { Err(Stop::Yielded) } else { Ok(()) }
    }

    pub fn is_late(&self) -> bool {
        self.started.elapsed() > self.cache.options.time_limit
    }

    fn everything(&mut self) -> Result<(), Stop> {
        self.wanted.clear();
        self.dirs.clear();
        self.cache.linked.clear();
        self.seen = 0;
        let (top, root) = (Path::new(""), self.cache.root.clone());
        self.cache.watch(top, &root);
        match self.list(&root)? {
            Ok((dir, names)) => self.enter(top, &dir, &names, false)?,
            Err(errno) if sys::is_absent(errno) => self.cache.forget_below(top),
            Err(errno) => return Err(self.failed(errno)),
        }
        self.descend()
    }

    /// Looks where the hints point. False if that was not enough.
    fn follow(&mut self, hints: Hints) -> Result<bool, Stop> {
        let mut places: BTreeMap<_, _> = self.cache.linked.iter().map(|path| (path.clone(), Cause::Scan)).collect();
        for (hint, deep) in hints {
            let (path, deep) = self.widen(hint, deep);
            let cause = places.entry(path).or_insert(Cause::Attributes);
            if deep {
                *cause = Cause::Event;
            }
        }
        if places.remove(Path::new("")) == Some(Cause::Event) {
            return Ok(false);
        }
        let mut covered: Option<PathBuf> = None;
        for (path, cause) in places {
            let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { continue };
            let is_covered = covered.as_ref().is_some_and(|dir| path.starts_with(dir));
            if is_covered || !self.cache.folders.get(parent).is_some_and(|folder| folder.entered) {
                continue;
            }
            // The folder has gone since the events were read.
            let Ok(dir) = sys::enter_dir(&self.cache.absolute(parent)) else { return Ok(false) };
            if self.visit(&dir, parent, name, cause)? > 1 && cause != Cause::Scan {
                return Ok(false);
            }
            if !self.dirs.is_empty() {
                self.descend()?;
                covered = Some(path);
            }
        }
        self.check_count(self.cache.tree.len + self.wanted.iter().filter(|wanted| wanted.is_new).count())?;
        Ok(true)
    }

    /// A hint concerns a whole folder when that is ignored or skipped, or when its rules have changed.
    fn widen(&self, hint: PathBuf, deep: bool) -> (PathBuf, bool) {
        let is_plain =
            |dir: &&Path| self.cache.folders.get(*dir).is_some_and(|folder| folder.entered && !folder.ignored);
        let whole = hint.ancestors().skip(1).filter(|dir| !is_plain(dir)).last();
        let ruled = hint.parent().filter(|_| deep && hint.file_name().is_some_and(rules::governs_its_folder));
        match whole.or(ruled) {
            Some(dir) => (dir.to_owned(), true),
            None => (hint, deep),
        }
    }

    fn descend(&mut self) -> Result<(), Stop> {
        while let Some((path, stat)) = self.dirs.pop() {
            if self.is_late() {
                return Err(Stop::Huge(format!("takes over {} s to list", self.cache.options.time_limit.as_secs())));
            }
            if let Some(reason) = self.visit_dir(&path, &stat)? {
                self.cache.forget_below(&path);
                self.cache.set(&path, Some(Node::Skipped { reason, is_dir: true, stamp: stamp(&stat) }));
            }
        }
        Ok(())
    }

    /// Enters a folder, or says why not.
    fn visit_dir(&mut self, path: &Path, stat: &Stat) -> Result<Option<Reason>, Stop> {
        let absolute = self.cache.absolute(path);
        let parent = path.parent().and_then(|parent| self.cache.folders.get(parent));
        let in_ignored = parent.is_some_and(|parent| parent.ignored);
        // A nested repository has its own rules, whatever the outer one thinks of it.
        let ignored = in_ignored
            || (parent.is_some_and(|parent| parent.ignores.matches(&absolute, true))
                && !absolute.join(".git").exists());
        self.cache.watch(path, &absolute);
        if rules::is_build_dir(path, ignored) {
            return Ok(Some(Reason::BuildOutput));
        }
        if ignored && !in_ignored && self.cache.options.is_crowded(&absolute) {
            return Ok(Some(Reason::LargeIgnored));
        }
        let Ok((dir, names)) = self.list(&absolute)? else { return Ok(Some(Reason::Unreadable)) };
        if CACHE_MARKERS.iter().any(|marker| has(&names, marker)) {
            return Ok(Some(Reason::BuildOutput));
        }
        self.cache.set(path, Some(directory(stat)));
        self.enter(path, &dir, &names, ignored).map(|()| None)
    }

    fn list(&self, absolute: &Path) -> Result<Result<(OwnedFd, Vec<OsString>), Errno>, Stop> {
        let room = self.cache.options.max_entries.saturating_add(3);
        let listed = sys::open_dir(absolute).and_then(|dir| {
            let entries = Dir::read_from(&dir)?.take(room);
            let names = entries.map(|entry| Ok(OsStr::from_bytes(entry?.file_name().to_bytes()).to_owned()));
            let mut names = names.collect::<Result<Vec<_>, Errno>>()?;
            names.retain(|name| name != "." && name != "..");
            names.sort_unstable();
            Ok((dir, names))
        });
        match listed {
            Err(errno) if is_passing(errno) => Err(self.failed(errno)),
            listed => Ok(listed),
        }
    }

    fn enter(&mut self, path: &Path, dir: &OwnedFd, names: &[OsString], ignored: bool) -> Result<(), Stop> {
        self.seen += names.len();
        self.check_count(self.seen)?;
        let (absolute, folders) = (self.cache.absolute(path), &mut self.cache.folders);
        let outer = path.parent().filter(|_| !has(names, ".git")).and_then(|parent| folders.get(parent));
        let outer = outer.map(|outer| outer.ignores.clone()).unwrap_or_default();
        let files = [(".git", ".git/info/exclude"), (".gitignore", ".gitignore")];
        let files: Vec<_> =
            files.iter().filter(|(name, _)| !ignored && has(names, name)).map(|(_, file)| *file).collect();
        let folder = folders.entry(path.to_owned()).or_default();
        folder.ignores = outer.within(&absolute, &files, Some(&folder.ignores));
        (folder.ignored, folder.entered) = (ignored, true);

        let gone = self.cache.tree.names(path).rev().filter(|name| !has(names, name));
        for path in gone.map(|name| path.join(name)).collect::<Vec<_>>() {
            self.cache.set(&path, None);
        }
        names.iter().try_for_each(|name| self.visit(dir, path, name, Cause::Scan).map(drop))
    }

    /// Looks at one entry, and returns how many hard links it has if it is a kept file.
    fn visit(&mut self, dir: &OwnedFd, parent: &Path, name: &OsStr, cause: Cause) -> Result<u64, Stop> {
        self.check_yield()?;
        let path = parent.join(name);
        let absolute = self.cache.root.join(&path);
        let is_private = self.cache.options.private.iter().any(|private| private.as_os_str() == absolute.as_os_str());
        let stat = match statat(dir, name, AtFlags::SYMLINK_NOFOLLOW) {
            Ok(stat) if !is_private && !rules::is_git(&path) => stat,
            Err(errno) if is_passing(errno) => return Err(self.failed(errno)),
            other => {
                let unreadable = Node::Skipped { reason: Reason::Unreadable, is_dir: false, stamp: 0 };
                self.cache.set(&path, other.is_err_and(|errno| !sys::is_absent(errno)).then_some(unreadable));
                return Ok(0);
            }
        };
        let old = self.cache.tree.get(&path);
        let skip = match FileType::from_raw_mode(stat.st_mode) {
            FileType::Directory => {
                let is_same = cause == Cause::Attributes && old == Some(directory(&stat));
                self.dirs.extend((!is_same).then_some((path, stat)));
                return Ok(0);
            }
            FileType::RegularFile | FileType::Symlink => {
                let folder = self.cache.folders.get(parent);
                let ignored = folder.is_some_and(|folder| folder.ignored || folder.ignores.matches(&absolute, false));
                self.cache.options.skips_file(&path, stat.st_size as u64, ignored)
            }
            _ => Some(Reason::Special),
        };
        if let Some(reason) = skip {
            self.cache.set(&path, Some(Node::Skipped { reason, is_dir: false, stamp: stamp(&stat) }));
            return Ok(0);
        }
        self.want(path, &stat, old, cause);
        Ok(stat.st_nlink as _)
    }

    fn want(&mut self, path: PathBuf, stat: &Stat, old: Option<Node>, cause: Cause) {
        if stat.st_nlink > 1 && self.cache.linked.len() < MAX_LINKED {
            self.cache.linked.insert(path.clone());
        }
        let now = stamp(stat);
        let has_copy = |digest| !self.is_first || self.cache.blobs.contains(&digest);
        match old {
            Some(Node::Kept { stamp, digest, .. }) if stamp == now && cause != Cause::Event && has_copy(digest) => {
                return;
            }
            Some(Node::Skipped { reason: Reason::OverLimit, stamp, .. }) if stamp == now && !self.is_first => return,
            Some(node) if node.is_dir() => self.cache.set(&path, None),
            _ => {}
        }
        let size = stat.st_size as u32;
        self.wanted.push(Wanted { path: path.into(), size, stamp: now, is_new: old.is_none() });
    }

    fn check_count(&self, count: usize) -> Result<(), Stop> {
        let limit = self.cache.options.max_entries;
        if count > limit { Err(Stop::Huge(format!("has more than {limit} files and folders"))) } else { Ok(()) }
    }

    pub fn failed(&self, errno: Errno) -> Stop {
        Error::io(format_args!("take a snapshot of {}", self.cache.root.display()), errno).into()
    }
}

/// Whether a failure says nothing about the path, so that it must not be remembered as unreadable.
pub fn is_passing(errno: Errno) -> bool {
    matches!(errno, Errno::MFILE | Errno::NFILE | Errno::NOMEM | Errno::INTR)
}

fn has(names: &[OsString], name: impl AsRef<OsStr>) -> bool {
    names.binary_search_by(|known| known.as_os_str().cmp(name.as_ref())).is_ok()
}

fn directory(stat: &Stat) -> Node {
    Node::Kept { kind: Kind::Directory, mode: (stat.st_mode & 0o7777) as _, size: 0, digest: Digest::of(&[]), stamp: 0 }
}
