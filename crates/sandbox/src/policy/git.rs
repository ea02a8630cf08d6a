//! Finds a workspace's git folders without running git.

use std::path::{Path, PathBuf};

use super::known::small_text;

/// The entries of a git folder that name code to run, or lead to settings that do.
pub const GUARDED: &[&str] = &["hooks", "config", "config.worktree", "commondir"];

#[derive(Debug, Default)]
pub struct GitFolders {
    /// The folder outside the workspace that a worktree or submodule commits to.
    pub shared: Option<PathBuf>,
    pub guarded: Vec<PathBuf>,
    /// The folders whose entries decided this answer.
    pub listed: Vec<PathBuf>,
}

impl GitFolders {
    pub fn find(workspace: &Path) -> Self {
        let dot_git = workspace.join(".git");
        let mut found = Self::default();
        if dot_git.is_dir() {
            found.guard(&dot_git);
            return found;
        }
        found.shared = shared_folder(workspace);
        if let Some(shared) = found.shared.clone() {
            found.guard(&shared);
        }
        found.guarded.push(dot_git);
        found
    }

    fn guard(&mut self, git_dir: &Path) {
        self.guarded.extend(GUARDED.iter().map(|name| git_dir.join(name)));
        for worktree in self.list(git_dir.join("worktrees")) {
            self.guarded.extend(["commondir", "config.worktree"].map(|name| worktree.join(name)));
        }
        self.guard_modules(git_dir.join("modules"));
    }

    /// A submodule's name may hold slashes, so its git folder can be at any depth.
    fn guard_modules(&mut self, dir: PathBuf) {
        for module in self.list(dir) {
            if is_git_dir(&module) { self.guard(&module) } else { self.guard_modules(module) }
        }
    }

    fn list(&mut self, dir: PathBuf) -> Vec<PathBuf> {
        let entries = dir.read_dir().into_iter().flatten().flatten();
        self.listed.push(dir);
        entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).map(|entry| entry.path()).collect()
    }
}

/// A command can write a `.git` file that names any repository, so the repository must name this workspace in return.
fn shared_folder(workspace: &Path) -> Option<PathBuf> {
    let dot_git = workspace.join(".git");
    let follow = |base: &Path, text: &str| base.join(text.trim()).canonicalize().ok();
    let git_dir = follow(workspace, small_text(&dot_git)?.strip_prefix("gitdir:")?)?;
    if let Some(back) = small_text(&git_dir.join("gitdir")) {
        let common = git_dir.parent().filter(|parent| parent.ends_with("worktrees"))?.parent()?;
        return (follow(&git_dir, &back)? == dot_git && is_git_dir(common)).then(|| common.to_owned());
    }
    let config = small_text(&git_dir.join("config"))?;
    let back = config.lines().find_map(|line| line.trim().strip_prefix("worktree = "))?;
    (follow(&git_dir, back)? == workspace && is_git_dir(&git_dir)).then_some(git_dir)
}

fn is_git_dir(dir: &Path) -> bool {
    dir.join("HEAD").is_file() && dir.join("objects").is_dir()
}
