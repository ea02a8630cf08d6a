mod editing;
mod instructions;
mod loading;
mod models;

use std::fs;
use std::path::{Path, PathBuf};

use kioku_protocol::turn::Mode;
use kioku_protocol::{Code, Error, Result};

use crate::{Config, Env, Home};

/// A user's home folder with a repository in it.
struct Fixture {
    _dir: tempfile::TempDir,
    root: PathBuf,
    home: Home,
}

impl Fixture {
    fn new() -> Self {
        let dir = tempfile::tempdir().unwrap();
        let root = dir.path().canonicalize().unwrap();
        let home = Home::locate(&env(&[("HOME", root.to_str().unwrap()), ("KIOKU_HOME", "~/kioku")])).unwrap();
        Self { _dir: dir, root, home }
    }

    fn with_config(text: impl AsRef<[u8]>) -> Self {
        let fixture = Self::new();
        fixture.write("kioku/config.toml", text);
        fixture
    }

    fn write(&self, path: impl AsRef<Path>, text: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn repo(&self) -> PathBuf {
        self.root.join("repo")
    }

    fn load(&self) -> Result<Config> {
        Config::load(&self.home, Some(&self.repo()))
    }
}

fn env(pairs: &[(&str, &str)]) -> Env {
    pairs.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect()
}

fn load(text: impl AsRef<[u8]>) -> Result<Config> {
    Fixture::with_config(text).load()
}

#[track_caller]
fn assert_says(error: &Error, parts: &[&str]) {
    assert_eq!(error.code, Code::Config, "{error}");
    for part in parts {
        assert!(error.to_string().contains(part), "no {part:?} in: {error}");
    }
}
