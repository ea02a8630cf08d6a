//! Random changes. Each is made to the model at once, and returned in a form that makes it to the real tree.

use std::path::{Path, PathBuf};

use fastrand::Rng;
use kioku_test_support::{Value, json};

use super::tree::{Content, Node, SLOTS, Tree, is_dir, parents, put};

/// Few, so that changes meet. Where there is a repository, it ignores `.env`.
const NAMES: [&str; 4] = ["a", "b", "é c", ".env"];

pub struct Mover {
    pub tree: Tree,
    pub rng: Rng,
    /// Goes up with each line written, so that a line tells when it was.
    pub tick: u32,
    pub umask: u32,
}

impl Mover {
    /// One shell command.
    pub fn command(&mut self) -> String {
        loop {
            if let Some(command) = self.try_command() {
                return command;
            }
        }
    }

    /// The name and arguments of a file tool.
    pub fn tool(&mut self) -> (&'static str, Value) {
        loop {
            let (path, choice) = (self.path(), self.rng.usize(..4));
            let target = match self.tree.get(&path) {
                Some(Node::Link(name)) if choice > 0 => path.with_file_name(name),
                _ => path.clone(),
            };
            match (self.tree.get(&target).cloned(), choice) {
                (Some(Node::File(..) | Node::Link(_)), 0) => {
                    self.tree.remove(&path);
                    return ("remove", json!({"path": path}));
                }
                (Some(Node::File(_, content)), 1 | 2) if !content.binary => {
                    let [old, new] = self.change_line(&target);
                    return ("edit", json!({"path": path, "old_text": old, "new_text": new}));
                }
                (None | Some(Node::File(..)), _) => {
                    return ("write", json!({"path": path, "content": self.write(&target, false)}));
                }
                _ => {}
            }
        }
    }

    /// Lisp that proposes a batch, and the files in it.
    pub fn batch(&mut self) -> (String, Vec<PathBuf>) {
        let (mut code, mut paths) = (String::new(), Vec::<PathBuf>::new());
        for _ in 0..self.rng.usize(2..8) {
            let path = self.path();
            let name = json!(path);
            match self.tree.get(&path) {
                _ if paths.iter().any(|other| path.starts_with(other)) => continue,
                Some(Node::Dir(_) | Node::Link(_)) => continue,
                Some(_) if self.rng.usize(..3) == 0 => {
                    self.tree.remove(&path);
                    code += &format!("(propose-delete {name}) ");
                }
                _ => code += &format!("(propose-write {name} \"{}\") ", self.write(&path, false)),
            }
            paths.push(path);
        }
        (code + "t", paths)
    }

    pub fn sed(&mut self, path: &Path) -> String {
        let [old, new] = self.change_line(path);
        format!("sed -i 's/{old}/{new}/' '{}'", path.display())
    }

    fn try_command(&mut self) -> Option<String> {
        let (path, other) = (self.path(), self.path());
        let [name, other_name] = [&path, &other].map(|path| format!("'{}'", path.display()));
        let make_parent = |path: &Path| format!("mkdir -p './{}'", path.parent().unwrap().display());
        Some(match (self.tree.get(&path).cloned(), self.rng.usize(..12)) {
            (Some(_), 0) => {
                self.tree.retain(|inner, _| !inner.starts_with(&path));
                format!("rm -rf {name}")
            }
            (Some(node), 1 | 2) => {
                let replaces_file = !is_dir(Some(&node)) && matches!(self.tree.get(&other), Some(Node::File(..)));
                // `mv` refuses to put a link in the place of the file that it leads to.
                let is_free = !self.tree.contains_key(&other) || (replaces_file && !matches!(node, Node::Link(_)));
                if other.starts_with(&path) || !is_free {
                    return None;
                }
                for (inner, node) in Vec::from_iter(self.tree.extract_if(.., |inner, _| inner.starts_with(&path))) {
                    let moved: PathBuf = other.iter().chain(inner.strip_prefix(&path).unwrap()).collect();
                    put(&mut self.tree, &moved, node, self.umask);
                }
                format!("{}; mv {name} {other_name}", make_parent(&other))
            }
            (Some(Node::File(..) | Node::Dir(_)), 3) => {
                let (Node::File(mode, _) | Node::Dir(mode)) = self.tree.get_mut(&path)? else { return None };
                *mode = self
                    .rng
                    .choice([0o700, 0o750, 0o755, 0o777].into_iter().filter(|new| new != mode).collect::<Vec<_>>())?;
                format!("chmod {mode:o} {name}")
            }
            (Some(Node::File(..)), 4..=9) => self.sed(&path),
            (None, 0 | 1) => {
                put(&mut self.tree, &path, Node::Dir(0o777 & !self.umask), self.umask);
                format!("mkdir -p {name}")
            }
            (None, 2 | 3) => {
                let target = self.rng.choice(NAMES)?;
                put(&mut self.tree, &path, Node::Link(target), self.umask);
                format!("{}; ln -s '{target}' {name}", make_parent(&path))
            }
            (None | Some(Node::File(..)), choice @ 6..) => {
                let text = self.write(&path, choice == 6).replace('\n', "\\n").replace('\0', "\\0");
                format!("{}; printf '{text}' > {name}", make_parent(&path))
            }
            _ => return None,
        })
    }

    /// Often one that exists, and never one below a file or a link.
    fn path(&mut self) -> PathBuf {
        loop {
            let existing = self.rng.choice(self.tree.keys()).cloned().filter(|_| self.rng.usize(..3) > 0);
            let invented = || (0..self.rng.usize(1..4)).map(|_| self.rng.choice(NAMES).unwrap()).collect();
            let path = existing.unwrap_or_else(invented);
            if parents(&path).all(|parent| !self.tree.contains_key(parent) || is_dir(self.tree.get(parent))) {
                return path;
            }
        }
    }

    /// Creates or replaces a file, with one new line. Returns its text.
    pub fn write(&mut self, path: &Path, binary: bool) -> String {
        let (mode, mut content) = match self.tree.get(path) {
            Some(Node::File(mode, content)) => (*mode, Content { binary, ..*content }),
            _ => (0o666 & !self.umask, Content { binary, ..Content::default() }),
        };
        self.tick += 1;
        content.slots[self.rng.usize(..SLOTS)] = self.tick;
        put(&mut self.tree, path, Node::File(mode, content), self.umask);
        content.text()
    }

    /// Returns the old line and the new.
    fn change_line(&mut self, path: &Path) -> [String; 2] {
        let Some(Node::File(_, content)) = self.tree.get_mut(path) else { panic!("{path:?} is not a file") };
        let slot = self.rng.usize(..SLOTS);
        self.tick += 1;
        [std::mem::replace(&mut content.slots[slot], self.tick), self.tick].map(|value| Content::line(slot, value))
    }
}
