//! Turning a caller's path into a real one, and deciding whether it may be touched.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use kioku_sandbox::{Mode, Policy};

use crate::protected::{DATABASE, SQLITE_HEADER};
use crate::state::unreadable;
use crate::{Error, ErrorKind, Result};

const MAX_LINKS: usize = 40;
const MAX_PATH_BYTES: usize = 4095;

/// The git top level above `dir`, or `dir` itself where there is none.
pub fn find_root(dir: &Path) -> PathBuf {
    let dir = dir.canonicalize().unwrap_or_else(|_| dir.to_owned());
    dir.ancestors().find(|folder| git_dir(folder).is_some()).unwrap_or(&dir).to_owned()
}

/// The git folder of the repository, worktree or submodule whose top level is `root`.
pub(crate) fn git_dir(root: &Path) -> Option<PathBuf> {
    let dot_git = root.join(".git");
    if dot_git.is_dir() {
        return dot_git.join("HEAD").is_file().then_some(dot_git);
    }
    Some(root.join(small_text(&dot_git)?.strip_prefix("gitdir:")?.trim()))
}

/// The text of a short regular file, such as one of git's.
pub(crate) fn small_text(path: &Path) -> Option<String> {
    Some(crate::text::decode(&kioku_sandbox::small_file(path)?))
}

/// The file tools of one caller: its policy, and the directory that its relative paths start from.
#[derive(Clone)]
pub struct Files {
    pub(crate) policy: Arc<Policy>,
    pub(crate) cwd: PathBuf,
}

impl Files {
    pub fn new(policy: impl Into<Arc<Policy>>, cwd: impl Into<PathBuf>) -> Self {
        let cwd = cwd.into();
        Self { policy: policy.into(), cwd: cwd.canonicalize().unwrap_or(cwd) }
    }

    /// The absolute path with every link and `..` resolved. It need not exist, and no permission is checked.
    pub fn resolve(&self, path: impl AsRef<Path>) -> Result<PathBuf> {
        Ok(Resolved::new(&self.absolute(path.as_ref())?, true)?.path)
    }

    /// A resolved path as the caller would write it: relative inside its directory, else absolute.
    pub fn display(&self, path: &Path) -> String {
        match path.strip_prefix(&self.cwd) {
            Ok(relative) if relative.as_os_str().is_empty() => ".".to_owned(),
            relative => relative.unwrap_or(path).to_string_lossy().into_owned(),
        }
    }

    pub(crate) fn absolute(&self, path: &Path) -> Result<PathBuf> {
        let bytes = path.as_os_str().as_bytes();
        if bytes.is_empty() || bytes.contains(&0) || bytes.len() > MAX_PATH_BYTES {
            let message = format!("a path must have 1 to {MAX_PATH_BYTES} bytes, none of them NUL");
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        Ok(path.strip_prefix("~").map_or_else(|_| self.cwd.join(path), |rest| self.policy.user_home().join(rest)))
    }

    /// Resolves a path that is about to be read, as every target of a change also is.
    pub(crate) fn admit(&self, absolute: &Path, follow_last: bool) -> Result<PathBuf> {
        let Resolved { path, links } = Resolved::new(absolute, follow_last)?;
        if self.is_protected() {
            if let Some(link) = links.iter().find(|link| link.starts_with(self.policy.workspace())) {
                return Err(self.protected(link, "a link"));
            }
            if let Some(what) = self.refused_name(&path) {
                return Err(self.protected(&path, what));
            }
        }
        self.policy.may_read(&path).map_err(|denial| {
            Error::new(ErrorKind::Denied, denial.to_string())
                .hint("The user can open more paths with `[sandbox] read` in their configuration.")
        })?;
        Ok(path)
    }

    pub(crate) fn may_read(&self, path: &Path) -> bool {
        self.policy.may_read(path).is_ok()
    }

    pub(crate) fn is_protected(&self) -> bool {
        self.policy.mode() == Mode::Protected
    }

    /// The refusals of protected mode that depend on the file rather than on its name.
    pub(crate) fn admit_contents(&self, path: &Path, links: u64, head: &[u8]) -> Result<()> {
        match self.is_protected() {
            true if links > 1 && path.starts_with(self.policy.workspace()) => Err(self.protected(path, "a hard link")),
            true if head.starts_with(SQLITE_HEADER) => Err(self.protected(path, DATABASE)),
            _ => Ok(()),
        }
    }

    pub(crate) fn protected(&self, path: &Path, what: &str) -> Error {
        Error::new(ErrorKind::Denied, format!("{} is {what}, which protected mode refuses", self.display(path)))
            .hint("Ask to run a command for it instead.")
    }

    pub(crate) fn not_found(&self, path: &Path) -> Error {
        let error = Error::new(ErrorKind::NotFound, format!("{} does not exist", self.display(path)));
        match self.near_names(path) {
            near if near.is_empty() => error.hint("List files with `search` and a `glob`."),
            near => error.hint(format!("Similar names: {}", near.join(", "))),
        }
    }

    /// Paths that differ from a missing one by a small change to its first missing part.
    fn near_names(&self, path: &Path) -> Vec<String> {
        let Some(dir) = path.ancestors().find(|dir| dir.is_dir()) else { return Vec::new() };
        let mut rest = path.iter().skip(dir.iter().count());
        let wanted = rest.next().unwrap_or_default().to_string_lossy().to_lowercase();
        let entries = fs::read_dir(dir).into_iter().flatten().flatten().take(20_000);
        let mut scored: Vec<(f64, PathBuf)> = entries
            .map(|entry| {
                let name = entry.file_name().to_string_lossy().to_lowercase();
                let mut path = entry.path();
                path.extend(rest.clone());
                (strsim::normalized_damerau_levenshtein(&name, &wanted), path)
            })
            .filter(|(score, near)| *score >= 0.6 && self.may_read(near) && near.exists())
            .collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
        scored.iter().take(3).map(|(_, path)| self.display(path)).collect()
    }
}

pub(crate) struct Resolved {
    pub path: PathBuf,
    /// The links that were followed on the way.
    links: Vec<PathBuf>,
}

impl Resolved {
    pub fn new(absolute: &Path, follow_last: bool) -> Result<Self> {
        let mut resolved = Self { path: PathBuf::from("/"), links: Vec::new() };
        resolved.walk(absolute, follow_last)?;
        Ok(resolved)
    }

    fn walk(&mut self, path: &Path, follow_last: bool) -> Result<()> {
        let mut parts = path.components().peekable();
        while let Some(part) = parts.next() {
            match part {
                Component::ParentDir => drop(self.path.pop()),
                Component::CurDir => {}
                _ => self.path.push(part),
            }
            if matches!(part, Component::Normal(_))
                && (follow_last || parts.peek().is_some())
                && let Ok(target) = fs::read_link(&self.path)
            {
                if self.links.len() == MAX_LINKS {
                    return Err(unreadable(&self.path, rustix::io::Errno::LOOP));
                }
                self.links.push(self.path.clone());
                self.path.pop();
                self.walk(&target, true)?;
            }
        }
        Ok(())
    }
}
