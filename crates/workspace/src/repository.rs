//! Which repository a workspace belongs to, read without running git.

use std::path::{Path, PathBuf};

use crate::files::{git_dir, small_text};

/// The same for all the worktrees of a repository: its main worktree, or its git folder if it is bare. Any other
/// workspace is its own.
pub fn repository_root(workspace: &Path) -> PathBuf {
    main_worktree(workspace).unwrap_or_else(|| workspace.to_owned())
}

fn main_worktree(workspace: &Path) -> Option<PathBuf> {
    let own = git_dir(workspace)?.canonicalize().ok()?;
    let named_in = |file: &str| own.join(small_text(&own.join(file))?.trim()).canonicalize().ok();
    let common = named_in("commondir")?;
    // Anyone can write a `.git` file, so the repository has to name this worktree too.
    if own.parent()? != common.join("worktrees") || named_in("gitdir")? != workspace.join(".git").canonicalize().ok()? {
        return None;
    }
    if common.ends_with(".git") {
        return common.parent().map(Into::into);
    }
    // A submodule's git folder says where its files are.
    let config = small_text(&common.join("config")).unwrap_or_default();
    let files =
        config.lines().find_map(|line| common.join(line.trim().strip_prefix("worktree = ")?).canonicalize().ok());
    files.or(Some(common))
}
