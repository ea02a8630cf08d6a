//! Removing a worktree, and finding the work that would be lost with it.

use std::path::{Path, PathBuf};

use kioku_journal::{Outcome, blocking};
use kioku_lisp::remove_tree;
use kioku_protocol::channel::Worktree;
use kioku_protocol::journal::OpState;
use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, Result};
use serde_json::json;

use super::CHANGING;
use super::git::Git;
use crate::Call;
use crate::process::quote;

/// How many commits or files a refusal names.
const MAX_NAMED: usize = 10;

/// Refuses if any of them holds work that would be lost, were they all removed.
pub async fn require_merged(call: &Call, worktrees: &[&Worktree]) -> Result<()> {
    for worktree in worktrees {
        let Worktree { path, branch, repository } = worktree;
        if !repository.join(".git").exists() {
            if path.exists() {
                return Err(stranded(worktree));
            }
            continue;
        }
        let git = Git::at(call, repository);
        let record = record(&git, path).await?;
        if path.exists() && record.is_none() {
            return Err(stranded(worktree));
        }
        let commits = unmerged_commits(&git, worktree, worktrees).await?;
        let status = ["status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=none"];
        let files = if path.exists() { Git::at(call, path).read(&status).await? } else { Vec::new() };
        // A submodule keeps its commits in the record, so git too refuses to remove such a worktree.
        let modules = record.iter().flat_map(|record| record.join("modules").read_dir()).flatten().flatten();
        let modules: Vec<_> = modules.map(|module| module.file_name().to_string_lossy().into_owned()).collect();

        let folder = quoted(path);
        let found = [
            ("Commits on no other branch", commits, format!("Merge them, as with `git merge {branch}`.")),
            ("Uncommitted or untracked files", files, format!("Commit or remove the files in {folder}.")),
            ("Submodules, whose commits would go", modules, "Push what you need of the submodules.".into()),
        ];
        let found = found.into_iter().filter(|(_, items, _)| !items.is_empty());
        let (what, remedies): (String, Vec<_>) = found.map(|(title, items, fix)| (listed(title, &items), fix)).unzip();
        if !what.is_empty() {
            let git = format!("git -C {}", quoted(repository));
            return Err(Error::new(Code::Conflict, format!("the worktree of {branch} holds unmerged work{what}"))
                .hint(format!(
                    "{} Or throw it all away:\n  {git} worktree remove -ff {folder}; {git} branch -D {branch}",
                    remedies.join(" ")
                )));
        }
    }
    Ok(())
}

/// Removes a worktree and its branch, unless it holds unmerged work. Copes with parts that are gone already.
pub async fn remove(call: &Call, worktree: &Worktree) -> Result<()> {
    let call = &Git(call.clone()).uncancellable().0;
    require_merged(call, &[worktree]).await?;
    match worktree.repository.join(".git").exists() {
        true => erase(Git::at(call, &worktree.repository), worktree).await,
        false => Ok(()),
    }
}

/// Takes back a worktree that this call has just made, and that nobody has used.
pub async fn discard(call: &Call, worktree: &Worktree) {
    if let Err(error) = erase(Git(call.clone()), worktree).await {
        call.notify(format!("The unused branch {} was left behind: {}", worktree.branch, error.message));
    }
}

/// Those of its branch and of its `HEAD`, which may have left the branch.
async fn unmerged_commits(git: &Git, worktree: &Worktree, going: &[&Worktree]) -> Result<Vec<String>> {
    let name = worktree.path.file_name().unwrap_or_default().to_string_lossy();
    let tips = [format!("refs/heads/{}", worktree.branch), format!("worktrees/{name}/HEAD")];
    let going = going.iter().filter(|other| other.repository == worktree.repository);
    let excluded: Vec<_> = going.map(|other| format!("--exclude={}", other.branch)).collect();
    let mut arguments = vec!["rev-list", "--oneline", "--ignore-missing", &tips[0], &tips[1], "--not", "HEAD"];
    arguments.extend(excluded.iter().map(String::as_str).chain(["--branches", "--remotes", "--tags", "--"]));
    git.read(&arguments).await
}

/// The folder in which the repository keeps the worktree's `HEAD` and index.
async fn record(git: &Git, path: &Path) -> Result<Option<PathBuf>> {
    let record = git.shared_folder().await?.join("worktrees").join(path.file_name().unwrap_or_default());
    Ok(record.canonicalize().ok().filter(|real| *real == record))
}

/// `git worktree remove` cannot do this from a sandbox, where both folders are mount points.
async fn erase(git: Git, Worktree { path, branch, .. }: &Worktree) -> Result<()> {
    let git = git.approved().uncancellable();
    let Call { actor, services, .. } = &git.0;
    let folders: Vec<_> = [path.clone()].into_iter().chain(record(&git, path).await?).collect();
    let _alone = CHANGING.lock().await;
    let intent = json!({ "folders": Vec::from_iter(folders.iter().map(|folder| folder.to_string_lossy())) });
    let open = services.journal.begin_effect(actor, "remove_worktree", &path.to_string_lossy(), intent).await?;
    let removed = blocking(move || folders.iter().try_for_each(|folder| remove_tree(folder))).await?;
    let state = if removed.is_ok() { OpState::Succeeded } else { OpState::Failed };
    open.finish(Outcome::new(state, json!({ "error": removed.as_ref().err() })))?;
    removed?;
    kioku_config::untrust(&services.home, path)?;
    if git.branches().await?.contains(branch) {
        git.change(&["branch", "-D", branch]).await?;
    }
    Ok(())
}

fn stranded(Worktree { path, repository, .. }: &Worktree) -> Error {
    let message =
        format!("{} is no longer a worktree of {}, so its work cannot be checked", quoted(path), quoted(repository));
    Error::new(Code::Conflict, message).hint("Put the repository back, or save what you need and remove that folder.")
}

fn listed(title: &str, items: &[String]) -> String {
    let named: String = items.iter().take(MAX_NAMED).map(|item| format!("\n  {}", one_line(item, 200))).collect();
    match items.len().saturating_sub(MAX_NAMED) {
        0 => format!("\n{title}:{named}"),
        more => format!("\n{title}:{named}\n  and {more} more"),
    }
}

fn quoted(path: &Path) -> String {
    quote(&path.to_string_lossy()).into_owned()
}
