//! The files that a memory is about, and whether they have changed. They are read under the caller's policy.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use kioku_memory::{FileHash, Freshness, Memory, Scope};
use kioku_protocol::{Code, Error, Result};
use kioku_workspace::{Digest, ErrorKind, Files};

use super::workspace_scope;
use crate::Call;

const MAX_FILES: usize = 32;
const MAX_FILE_BYTES: u64 = 64 << 20;

/// `paths` are relative to the caller's directory.
pub async fn hash_files(call: &Call, scope: &Scope, paths: Vec<PathBuf>) -> Result<Vec<FileHash>> {
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    if paths.len() > MAX_FILES {
        return Err(Error::new(Code::LimitExceeded, format!("a memory can be about at most {MAX_FILES} files"))
            .hint("Name those whose change would put it in doubt."));
    }
    let base = base(call, &workspace_scope(call), scope);
    call.with_files(move |files| {
        let paths = paths.iter().map(|path| files.resolve(path)).collect::<Result<BTreeSet<_>, _>>()?;
        let hash = |path: PathBuf| {
            Ok(FileHash { hash: digest(files, &path)?, path: path.strip_prefix(&base).unwrap_or(&path).into() })
        };
        paths.into_iter().map(hash).collect()
    })
    .await
}

/// Where its files are for this caller, whose worktree has its own copies.
pub fn located(call: &Call, memory: &Memory) -> Vec<PathBuf> {
    located_from(call, &workspace_scope(call), memory)
}

pub async fn check_freshness(call: &Call, memories: &mut [Memory]) -> Result<()> {
    compare(call, memories).await.map(drop)
}

/// Sets its freshness too.
pub async fn changed_files(call: &Call, memory: &mut Memory) -> Result<Vec<PathBuf>> {
    compare(call, std::slice::from_mut(memory)).await
}

/// Returns the files that have changed or gone.
async fn compare(call: &Call, memories: &mut [Memory]) -> Result<Vec<PathBuf>> {
    let mut about_files: Vec<_> = memories.iter_mut().filter(|memory| !memory.current.files.is_empty()).collect();
    if about_files.is_empty() {
        return Ok(Vec::new());
    }
    let here = workspace_scope(call);
    let paths: BTreeSet<_> = about_files.iter().flat_map(|memory| located_from(call, &here, memory)).collect();
    let reading =
        call.with_files(|files| Ok(paths.into_iter().map(|path| (path.clone(), digest(files, &path))).collect()));
    let digests: HashMap<_, _> = reading.await?;
    let mut changed = Vec::new();
    for memory in &mut about_files {
        let mut freshness = Freshness::Fresh;
        for (file, path) in memory.current.files.iter().zip(located_from(call, &here, memory)) {
            match &digests[&path] {
                Ok(digest) if *digest == file.hash => {}
                Err(error) if matches!(error.kind, ErrorKind::Denied | ErrorKind::Io) => {
                    freshness = if freshness == Freshness::Stale { freshness } else { Freshness::Unchecked };
                }
                _ => {
                    freshness = Freshness::Stale;
                    changed.push(file.path.clone());
                }
            }
        }
        memory.freshness = freshness;
    }
    Ok(changed)
}

fn located_from(call: &Call, here: &Scope, memory: &Memory) -> Vec<PathBuf> {
    let base = base(call, here, &Scope::of(memory));
    memory.current.files.iter().map(|file| base.join(&file.path)).collect()
}

/// What the paths of a memory in `scope` start from. Empty where they are absolute.
fn base(call: &Call, here: &Scope, scope: &Scope) -> PathBuf {
    match scope {
        _ if scope == here => call.actor.workspace.clone(),
        Scope::Workspace(root) => root.clone(),
        _ => PathBuf::new(),
    }
}

fn digest(files: &Files, path: &Path) -> kioku_workspace::Result<String> {
    Ok(Digest::of(&files.read_bytes(path, MAX_FILE_BYTES)?).to_string())
}
