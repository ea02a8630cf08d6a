//! A workspace as plain values, and what docs/undo.md says that an undo does to it. It shares no code with kioku.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

pub const SLOTS: usize = 3;

pub type Tree = BTreeMap<PathBuf, Node>;

#[derive(Debug, Clone, PartialEq)]
pub enum Node {
    File(u32, Content),
    Link(&'static str),
    Dir(u32),
}

/// Lines that change, set apart by lines that never do, so that a merge has only one right answer.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Content {
    /// Each is 0, or the tick at which it was written.
    pub slots: [u32; SLOTS],
    pub binary: bool,
}

impl Content {
    pub fn line(slot: usize, value: u32) -> String {
        format!("slot {slot} = {value};")
    }

    pub fn text(&self) -> String {
        let lines =
            self.slots.iter().enumerate().map(|(slot, value)| format!("{}\nfence {slot}\n", Self::line(slot, *value)));
        lines.chain(self.binary.then(|| "\0".into())).collect()
    }
}

/// Every byte, mode and link, in a form that reads well in a failure.
pub type Picture = BTreeMap<PathBuf, String>;

pub fn picture(tree: &Tree) -> Picture {
    let describe = |node: &Node| match node {
        Node::File(mode, content) => format!("file {mode:o} {}", content.text().as_bytes().escape_ascii()),
        Node::Link(target) => format!("link {target}"),
        Node::Dir(mode) => format!("dir {mode:o}"),
    };
    tree.iter().map(|(path, node)| (path.clone(), describe(node))).collect()
}

pub fn picture_of_disk(root: &Path) -> Picture {
    let (mut picture, mut dirs) = (Picture::new(), vec![root.to_owned()]);
    while let Some(dir) = dirs.pop() {
        for path in fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path()).filter(|path| !path.ends_with(".git"))
        {
            let metadata = path.symlink_metadata().unwrap();
            let mode = metadata.permissions().mode() & 0o7777;
            let description = match fs::read_link(&path) {
                Ok(target) => format!("link {}", target.display()),
                Err(_) if metadata.is_dir() => format!("dir {mode:o}"),
                Err(_) => format!("file {mode:o} {}", fs::read(&path).unwrap().escape_ascii()),
            };
            picture.insert(path.strip_prefix(root).unwrap().to_owned(), description);
            dirs.extend(metadata.is_dir().then_some(path));
        }
    }
    picture
}

pub fn parents(path: &Path) -> impl Iterator<Item = &Path> {
    path.ancestors().skip(1).filter(|parent| !parent.as_os_str().is_empty())
}

pub fn is_dir(node: Option<&Node>) -> bool {
    matches!(node, Some(Node::Dir(_)))
}

/// Puts `node` at `path`, with any folders that it lacks.
pub fn put(tree: &mut Tree, path: &Path, node: Node, umask: u32) {
    for parent in parents(path) {
        tree.entry(parent.into()).or_insert(Node::Dir(0o777 & !umask));
    }
    tree.insert(path.into(), node);
}

pub struct Undone {
    /// With the paths in conflict left alone.
    pub tree: Tree,
    pub conflicts: BTreeSet<PathBuf>,
    pub merges: usize,
}

/// `now` without the changes, each of which is the tree before and after, oldest first.
pub fn undo(now: &Tree, changes: &[&[Tree; 2]], umask: u32) -> Undone {
    let paths: BTreeSet<&PathBuf> = changes.iter().flat_map(|change| change.iter().flat_map(Tree::keys)).collect();
    let (mut wanted, mut conflicts, mut merges) = (BTreeMap::new(), BTreeSet::new(), 0);
    for path in paths {
        let mut steps: Vec<[Option<&Node>; 2]> = Vec::new();
        for [before, after] in changes.iter().map(|change| change.each_ref().map(|tree| tree.get(path))) {
            match steps.last_mut() {
                _ if before == after => {}
                Some(last) if last[1] == before => last[1] = after,
                _ => steps.push([before, after]),
            }
        }
        match steps.iter().rev().try_fold(now.get(path).cloned(), |now, step| step_back(now.as_ref(), *step)) {
            Ok(node) if node.as_ref() == now.get(path) => {}
            Ok(node) => {
                merges += usize::from(node.as_ref() != steps[0][0]);
                wanted.insert(path, node);
            }
            Err(Conflict) => drop(conflicts.insert(path.clone())),
        }
    }
    // What is there goes or changes, from the leaves up. Then what is missing comes back, from the root down.
    let mut tree = now.clone();
    for (&path, node) in wanted.iter().rev().filter(|(path, _)| now.contains_key(**path)) {
        let stays = !is_dir(node.as_ref()) && tree.keys().any(|other| other.parent() == Some(path));
        match node {
            Some(_) if stays => drop(conflicts.insert(path.clone())),
            None if stays => {}
            Some(node) => drop(tree.insert(path.clone(), node.clone())),
            None => drop(tree.remove(path)),
        }
    }
    for (path, node) in wanted.into_iter().filter(|(path, _)| !now.contains_key(*path)) {
        let can_hold = |parent: &Path| match tree.get(parent) {
            None => !now.contains_key(parent) && !conflicts.contains(parent),
            node => is_dir(node),
        };
        if parents(path).all(can_hold) {
            put(&mut tree, path, node.unwrap(), umask);
        } else {
            conflicts.insert(path.clone());
        }
    }
    Undone { tree, conflicts, merges }
}

struct Conflict;

fn step_back(now: Option<&Node>, [before, after]: [Option<&Node>; 2]) -> Result<Option<Node>, Conflict> {
    if let Ok(node) = three_way(before, after, now) {
        return Ok(node.cloned());
    }
    match [before, after, now] {
        [Some(Node::File(mode0, old)), Some(Node::File(mode1, new)), Some(Node::File(mode, content))] => {
            let mode = *three_way(mode0, mode1, mode).unwrap_or(mode);
            Ok(Some(Node::File(mode, three_way(*old, *new, *content).or_else(|_| merge(old, new, content))?)))
        }
        // A folder is the same one whatever mode it has been given since.
        _ if is_dir(now) && is_dir(before) => Ok(now.cloned()),
        _ if is_dir(now) && is_dir(after) => Ok(before.cloned()),
        _ => Err(Conflict),
    }
}

fn merge(before: &Content, after: &Content, now: &Content) -> Result<Content, Conflict> {
    if before.binary || after.binary || now.binary {
        return Err(Conflict);
    }
    let mut merged = *now;
    for (slot, value) in merged.slots.iter_mut().enumerate() {
        *value = three_way(before.slots[slot], after.slots[slot], *value)?;
    }
    Ok(merged)
}

fn three_way<T: PartialEq>(before: T, after: T, now: T) -> Result<T, Conflict> {
    match () {
        () if now == after => Ok(before),
        () if now == before || before == after => Ok(now),
        () => Err(Conflict),
    }
}
