//! What is worth keeping. docs/undo.md states the same rule for users.

use std::ffi::OsStr;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::{Deserialize, Serialize};

use crate::Digest;
use crate::files::small_text;

/// Folders that are build output wherever they are.
const CACHE_DIRS: &[&str] = &["node_modules", "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".tox"];
/// Folders that are build output if git ignores them.
const BUILD_DIRS: &[&str] =
    &["target", "build", "_build", ".build", "dist", "out", "obj", "coverage", ".cache", ".gradle", ".next", ".nuxt"];
/// Files that are build output if git ignores them.
const BUILD_EXTENSIONS: &[&str] = &["o", "a", "so", "dylib", "rlib", "class", "pyc", "fasl"];
/// Files by which tools declare a folder to be theirs.
pub const CACHE_MARKERS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Options {
    /// kioku's own folders, which are never looked at.
    pub private: Vec<PathBuf>,
    /// A workspace that is this folder, or holds it, gets no snapshots.
    pub home: Option<PathBuf>,
    pub max_file_bytes: u64,
    pub max_ignored_file_bytes: u64,
    /// An ignored folder with more files and folders in it is left out whole.
    pub max_ignored_entries: usize,
    /// A workspace with more files and folders gets no snapshots.
    pub max_entries: usize,
    /// The most that the current files may add up to. The largest are left out first.
    pub max_tree_bytes: u64,
    /// The disk space for current and former contents together. The oldest are dropped first.
    pub budget_bytes: u64,
    /// How long one snapshot may take.
    pub time_limit: Duration,
    /// With more folders than this, or than the system allows, each snapshot scans instead of watching.
    pub max_watches: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            private: Vec::new(),
            home: None,
            max_file_bytes: 64 << 20,
            max_ignored_file_bytes: 1 << 20,
            max_ignored_entries: 1000,
            max_entries: 600_000,
            max_tree_bytes: 1 << 30,
            budget_bytes: 2 << 30,
            time_limit: Duration::from_secs(60),
            max_watches: 100_000,
        }
    }
}

/// Why there is no copy of something. Stored by number: add new ones at the end, and to `ALL`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    BuildOutput,
    TooLarge,
    LargeIgnored,
    OverLimit,
    Special,
    Unreadable,
}

impl Reason {
    pub(super) const ALL: [Self; 6] =
        [Self::BuildOutput, Self::TooLarge, Self::LargeIgnored, Self::OverLimit, Self::Special, Self::Unreadable];
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::BuildOutput => "build output",
            Self::TooLarge => "too large to keep",
            Self::LargeIgnored => "ignored by git and not small",
            Self::OverLimit => "past the snapshots' limit on size or time",
            Self::Special => "a pipe, socket or device",
            Self::Unreadable => "unreadable",
        })
    }
}

impl Options {
    pub(super) fn skips_file(&self, path: &Path, size: u64, ignored: bool) -> Option<Reason> {
        if ignored && is_one_of(path.extension(), BUILD_EXTENSIONS) {
            Some(Reason::BuildOutput)
        } else if size > self.max_file_bytes.min(1 << 30) {
            Some(Reason::TooLarge)
        } else {
            (ignored && size > self.max_ignored_file_bytes).then_some(Reason::LargeIgnored)
        }
    }

    /// Whether an ignored folder has too much in it, found without walking more of it than the limit.
    pub(crate) fn is_crowded(&self, dir: &Path) -> bool {
        let (mut dirs, mut count) = (vec![dir.to_owned()], 0);
        while let Some(dir) = dirs.pop() {
            for entry in dir.read_dir().into_iter().flatten().flatten() {
                count += 1;
                if count > self.max_ignored_entries {
                    return true;
                }
                let path = entry.path();
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) && !is_build_dir(&path, true) && !is_git(&path) {
                    dirs.push(path);
                }
            }
        }
        false
    }
}

pub fn is_build_dir(path: &Path, ignored: bool) -> bool {
    is_one_of(path.file_name(), CACHE_DIRS) || (ignored && is_one_of(path.file_name(), BUILD_DIRS))
}

pub fn is_git(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(".git"))
}

/// Whether a file of this name changes how its whole folder is judged.
pub fn governs_its_folder(name: &OsStr) -> bool {
    is_one_of(Some(name), &[".gitignore", ".git"]) || is_one_of(Some(name), &CACHE_MARKERS)
}

fn is_one_of(name: Option<&OsStr>, names: &[&str]) -> bool {
    name.is_some_and(|name| names.iter().any(|known| name == *known))
}

/// The ignore rules in force in one folder, outermost first, each with the digest of its text.
#[derive(Clone, Default)]
pub struct Ignores(Vec<Arc<(Digest, Gitignore)>>);

impl Ignores {
    pub fn matches(&self, path: &Path, is_dir: bool) -> bool {
        let mut verdicts = self.0.iter().rev().map(|layer| layer.1.matched(path, is_dir));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }

    /// These rules and those of `dir`. Compiling is slow, so `former` is reused where the text is the same.
    pub fn within(mut self, dir: &Path, files: &[&str], former: Option<&Self>) -> Self {
        let texts: Vec<String> = files.iter().filter_map(|file| small_text(&dir.join(file))).collect();
        if texts.is_empty() {
            return self;
        }
        let text = texts.join("\n");
        let digest = Digest::of(text.as_bytes());
        let reusable =
            former.and_then(|former| former.0.last()).filter(|layer| layer.0 == digest && layer.1.path() == dir);
        self.0.push(reusable.cloned().unwrap_or_else(|| Arc::new((digest, compile(dir, &text)))));
        self
    }
}

/// A rule that cannot be read ignores nothing, which errs on the side of keeping.
fn compile(dir: &Path, text: &str) -> Gitignore {
    let mut builder = GitignoreBuilder::new(dir);
    for line in text.lines() {
        let _ = builder.add_line(None, line);
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}
