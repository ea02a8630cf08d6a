mod change;
mod edit;
mod read;
mod search;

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
