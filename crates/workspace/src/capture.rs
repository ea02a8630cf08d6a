//! What some files of a workspace were at one moment, and whether they still are.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::state::load;
use crate::{Error, ErrorKind, Files, Hits, Kind, Plan, Query, Result, State, edit};

const MAX_FILES: usize = 10_000;
const MAX_BYTES: u64 = 64 << 20;
const NAMED_CHANGES: usize = 5;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Capture {
    /// Where `paths` and `globs` start from.
    pub directory: PathBuf,
    paths: Vec<PathBuf>,
    globs: Vec<String>,
    /// By path from the workspace's top. None for one that was absent.
    pub files: BTreeMap<PathBuf, Option<State>>,
}

/// A capture that must still hold when a plan is applied.
pub(crate) struct Premise(Files, Capture);

impl Files {
    /// Returns the contents of the regular files too.
    pub fn capture(&self, paths: Vec<PathBuf>, globs: Vec<String>) -> Result<(Capture, Vec<Vec<u8>>)> {
        let (mut files, mut contents, mut total) = (BTreeMap::new(), Vec::new(), 0);
        for name in self.names(&paths, &globs)? {
            let path = self.admit(&self.policy.workspace().join(&name), false)?;
            let loaded = load(&path, MAX_BYTES)?;
            files.insert(name, loaded.as_ref().map(|loaded| loaded.state));
            let Some(loaded) = loaded else { continue };
            if loaded.state.kind == Kind::Directory {
                return Err(self.not_a_file(&path).hint("Observe what it holds with a glob."));
            }
            self.admit_contents(&path, loaded.links, &loaded.bytes)?;
            total += loaded.bytes.len() as u64;
            if total > MAX_BYTES {
                return Err(too_much("64 MiB"));
            }
            contents.extend((loaded.state.kind == Kind::File).then_some(loaded.bytes));
        }
        Ok((Capture { directory: self.cwd.clone(), paths, globs, files }, contents))
    }

    /// A path with its links resolved, from the workspace's top.
    pub fn name_in_workspace(&self, path: &Path) -> Result<PathBuf> {
        self.inside(&self.admit(&self.absolute(path)?, true)?)
    }

    /// Fails with `Conflict` unless observing again would give the same.
    pub fn require_as_captured(&self, capture: &Capture) -> Result<()> {
        let now = Self::new(self.policy.clone(), &capture.directory).names(&capture.paths, &capture.globs)?;
        let mut changed: BTreeSet<_> = now.iter().filter(|name| !capture.files.contains_key(*name)).collect();
        for (name, state) in &capture.files {
            if !now.contains(name) || crate::state_of(&self.policy.workspace().join(name))? != *state {
                changed.insert(name);
            }
        }
        if changed.is_empty() {
            return Ok(());
        }
        let mut names: Vec<_> = changed.iter().take(NAMED_CHANGES).map(|name| name.display().to_string()).collect();
        names.extend((changed.len() > NAMED_CHANGES).then(|| format!("{} more", changed.len() - NAMED_CHANGES)));
        Err(Error::new(ErrorKind::Conflict, format!("changed since it was observed: {}", names.join(", ")))
            .hint("Nothing was changed. Observe again, and stage the change against the new capture."))
    }

    fn names(&self, paths: &[PathBuf], globs: &[String]) -> Result<BTreeSet<PathBuf>> {
        let too_many = || too_much(&format!("{MAX_FILES} files"));
        if paths.len() > MAX_FILES {
            return Err(too_many());
        }
        let mut names: BTreeSet<_> = paths.iter().map(|path| self.name_in_workspace(path)).collect::<Result<_>>()?;
        for glob in globs {
            let found = self.search(&Query { glob: Some(glob.clone()), limit: MAX_FILES, ..Query::default() })?;
            let Hits::Files(hits) = found.hits else { continue };
            for hit in hits {
                if hit.contains(char::REPLACEMENT_CHARACTER) {
                    return Err(Error::new(ErrorKind::Invalid, format!("the name of {hit} is not UTF-8"))
                        .hint("Narrow the glob so that it leaves this file out."));
                }
                names.insert(self.inside(&self.cwd.join(hit))?);
            }
            if found.truncated || names.len() > MAX_FILES {
                return Err(too_many());
            }
        }
        Ok(names)
    }

    fn inside(&self, path: &Path) -> Result<PathBuf> {
        path.strip_prefix(self.policy.workspace()).map(Into::into).map_err(|_| {
            Error::new(ErrorKind::Invalid, format!("{} is outside the workspace", path.display()))
                .hint("Only the workspace's files can be observed and staged.")
        })
    }
}

fn too_much(limit: &str) -> Error {
    Error::new(ErrorKind::TooLarge, format!("a capture holds at most {limit}"))
        .hint("Observe only what the change depends on.")
}

impl Plan {
    /// Makes `check` fail once `capture` no longer holds. Give it to the first plan of a batch.
    pub fn assume(&mut self, files: &Files, capture: Capture) {
        self.premise = Some(Arc::new(Premise(files.clone(), capture)));
    }
}

impl Premise {
    pub fn check(&self) -> Result<()> {
        self.0.require_as_captured(&self.1)
    }
}

impl fmt::Debug for Premise {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.1.fmt(f)
    }
}

/// What `plan_write` would make of a file that holds `bytes`.
pub fn after_write(bytes: &[u8], content: &str) -> Vec<u8> {
    edit::overwrite(bytes, content.as_bytes()).bytes
}

/// What `plan_edit` would make of a file that holds `bytes`.
pub fn after_edit(bytes: &[u8], old: &str, new: &str, all: bool, display: &str) -> Result<Vec<u8>> {
    Ok(edit::replace(bytes, old, new, all, display)?.bytes)
}
