mod blobs;
mod change;
mod edit;
mod model;
mod read;
mod search;
mod tracker;
mod undo;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use kioku_sandbox::{Mode, Places, Policy};
use tempfile::TempDir;

use crate::*;

/// A workspace, beside a user's home and kioku's own folder.
struct Fixture {
    _dir: TempDir,
    top: PathBuf,
    root: PathBuf,
    files: Files,
}

type Picture = BTreeMap<PathBuf, Item>;

#[derive(Debug, Clone, PartialEq, Eq)]
enum Item {
    File(u32, Vec<u8>),
    Link(PathBuf),
    Dir(u32),
}

impl Fixture {
    fn new() -> Self {
        Self::in_mode(Mode::Development)
    }

    fn in_mode(mode: Mode) -> Self {
        let dir = tempfile::tempdir().unwrap();
        let top = dir.path().canonicalize().unwrap();
        let root = top.join("work");
        for folder in ["work", "home", "private"] {
            fs::create_dir(top.join(folder)).unwrap();
        }
        let places = Places {
            workspace: root.clone(),
            user_home: top.join("home"),
            private: vec![top.join("private"), root.join("inner-home")],
            env: &BTreeMap::new(),
            read: Vec::new(),
            write: Vec::new(),
        };
        Self { files: Files::new(Policy::for_agent(&places, mode), &root), _dir: dir, top, root }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    fn put(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
        self
    }

    fn link(&self, name: &str, target: impl AsRef<Path>) -> &Self {
        symlink(target, self.path(name)).unwrap();
        self
    }

    fn fifo(&self, name: &str) -> &Self {
        assert!(std::process::Command::new("mkfifo").arg(self.path(name)).status().unwrap().success());
        self
    }

    fn chmod(&self, name: &str, mode: u32) -> &Self {
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(mode)).unwrap();
        self
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn sh(&self, script: &str) -> &Self {
        let output = std::process::Command::new("sh").args(["-ec", script]).current_dir(&self.root).output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        self
    }

    fn tracker(&self, options: Options) -> Tracker {
        let options = Options { private: vec![self.path("inner-home")], home: Some(self.top.join("home")), ..options };
        Tracker::start(&self.root, self.top.join("private/snapshots"), options)
    }

    /// Runs a command between two snapshots.
    fn observe(&self, tracker: &Tracker, script: &str) -> Observed {
        let mark = tracker.begin_if_current().unwrap_or_else(|| tracker.begin().unwrap());
        self.sh(script);
        tracker.finish_if_unchanged(&mark).unwrap_or_else(|| tracker.finish(&mark).unwrap())
    }

    /// Applies every plan of an undo, as one batch.
    fn undo(&self, changes: &[Change], sources: &[&Blobs]) -> Vec<Undo> {
        let undos = plan_undo(changes, sources, &self.files);
        apply_all(&undos.iter().filter_map(|undo| undo.outcome.plan().cloned()).collect::<Vec<_>>()).unwrap();
        undos
    }

    /// The whole workspace, read without any of the code under test.
    fn picture(&self) -> Picture {
        let (mut picture, mut dirs) = (Picture::new(), vec![self.root.clone()]);
        while let Some(dir) = dirs.pop() {
            for path in fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path()) {
                let metadata = path.symlink_metadata().unwrap();
                let mode = metadata.permissions().mode() & 0o7777;
                let item = match fs::read_link(&path) {
                    Ok(target) => Item::Link(target),
                    Err(_) if metadata.is_dir() => Item::Dir(mode),
                    Err(_) => Item::File(mode, fs::read(&path).unwrap()),
                };
                dirs.extend(metadata.is_dir().then(|| path.clone()));
                picture.insert(path.strip_prefix(&self.root).unwrap().to_owned(), item);
            }
        }
        picture
    }

    fn names(&self, dir: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(dir)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn kind<T: std::fmt::Debug>(result: Result<T>) -> ErrorKind {
    result.unwrap_err().kind
}
