//! Git worktrees for channels. They lie in kioku's data folder, of which the sandbox opens only a caller's workspace.

mod git;
mod inert;
mod removal;
mod uncommitted;

use std::path::{Path, PathBuf};

pub(crate) use git::Git;
pub use inert::InertGit;
use kioku_protocol::channel::Worktree;
use kioku_protocol::{ChannelId, Code, Error, Result};
pub use removal::{discard, remove, require_merged};
pub use uncommitted::uncommitted;

use crate::Call;

/// Git reads the records of all worktrees as it adds one, and fails on one that is half written.
static CHANGING: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

/// Checks out the caller's `HEAD` in a new worktree, on a new branch that is named after `name`.
/// A failure leaves nothing. Give the result to `Channel::in_worktree`, or to [`discard`].
pub async fn create(call: &Call, name: &str) -> Result<Worktree> {
    let (git, source) = (Git(call.clone()), &call.actor.workspace);
    if call.actor.policy.is_read_only() {
        return Err(Error::new(Code::Denied, "a read-only agent cannot make a worktree").hint("Go on without one."));
    }
    let commit = head(&git).await?;
    let shared = git.shared_folder().await?;
    // The source may be a worktree that goes before this one does.
    let repository = shared.parent().filter(|_| shared.ends_with(".git")).unwrap_or(source).to_owned();
    let branch = free_branch(name, &git.branches().await?)?;
    let worktree = Worktree { path: new_path(call, name)?, branch, repository };
    // A step of its own, so that what a later failure deletes is surely ours.
    git.change(&["branch", "--no-track", &worktree.branch, &commit]).await?;
    match check_out(git, &worktree).await {
        Ok(()) => Ok(worktree),
        Err(error) => {
            discard(call, &worktree).await;
            Err(error)
        }
    }
}

async fn head(git: &Git) -> Result<String> {
    let source = &git.0.actor.workspace;
    if !source.join(".git").exists() {
        return Err(Error::new(Code::Usage, format!("{} is not in a git repository", source.display()))
            .hint("A worktree needs one. Run `git init` and commit, or go on without a worktree."));
    }
    git.read(&["rev-list", "--max-count=1", "--ignore-missing", "HEAD", "--"]).await?.pop().ok_or_else(|| {
        Error::new(Code::Usage, format!("the repository at {} has no commit yet", source.display()))
            .hint("A worktree starts from one. Commit first, or go on without a worktree.")
    })
}

/// `kioku/NAME`, or the like where git would not take that.
fn free_branch(name: &str, branches: &[String]) -> Result<String> {
    // A branch cannot also be a folder of branches.
    let is_taken = |wanted: &str| branches.iter().any(|branch| Path::new(&branch.to_lowercase()).starts_with(wanted));
    let prefix = if branches.iter().any(|branch| branch == "kioku") { "kioku-" } else { "kioku/" };
    let free =
        kioku_world::name::free_channel_name(name, |name| Ok(is_taken(&format!("{prefix}{name}").to_lowercase())));
    Ok(format!("{prefix}{}", free?))
}

/// Never used twice, since the journal, the snapshots and trust all go by a workspace's path. Git names its record of
/// the worktree after the last part, and would alter an unusual one.
fn new_path(call: &Call, name: &str) -> Result<PathBuf> {
    let data = &call.services.home.data_dir;
    let data = data.canonicalize().map_err(|cause| Error::io(format_args!("find {}", data.display()), cause))?;
    let stem = kioku_world::name::free_handle(name, |_| Ok(false))?;
    Ok(data.join("worktrees").join(format!("{stem}-{}", &ChannelId::random().as_str()[..8])))
}

async fn check_out(git: Git, Worktree { path, branch, .. }: &Worktree) -> Result<()> {
    let make = |folder: &Path| {
        std::fs::create_dir_all(folder).map_err(|cause| Error::io(format_args!("create {}", folder.display()), cause))
    };
    make(path)?;
    let git = git.approved().writing(path);
    {
        let _alone = CHANGING.lock().await;
        // Other agents cannot see the folder, so without the lock their `git worktree prune` would take it for gone.
        git.change(&["worktree", "add", "--quiet", "--lock", &path.to_string_lossy(), branch]).await?;
    }
    let Call { actor, services, .. } = &git.0;
    // The caller's folder may hold no committed file, or have been a link in that commit.
    let below = actor.directory.strip_prefix(&actor.workspace).unwrap_or(Path::new(""));
    let directory = path.join(below);
    if directory.ancestors().any(Path::is_symlink) {
        return Err(Error::new(Code::Conflict, format!("in the last commit, {} is behind a link", below.display()))
            .hint("Commit the folder first, or start from the top of the repository."));
    }
    make(&directory)?;
    kioku_config::carry_trust(&services.home, &actor.workspace, path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_branch_gets_a_name_that_git_takes() {
        let free =
            |name, taken: &[&str]| free_branch(name, &Vec::from_iter(taken.iter().map(|&it| it.into()))).unwrap();
        assert_eq!(free("fix", &["fix", "kioku/fixed"]), "kioku/fix");
        assert_eq!(free("Fix", &["kioku/FIX", "kioku/fix-2/more"]), "kioku/fix-3");
        assert_eq!(free("a..b.lock", &[]), "kioku/a-b-lock");
        assert_eq!(free("fix", &["kioku"]), "kioku-fix");
    }
}
