//! All that differs from the last commit.

use std::sync::Arc;

use kioku_journal::capped;
use kioku_protocol::{Code, Error, Result};
use kioku_sandbox::Policy;
use kioku_workspace::unified_diff;

use super::git::Git;
use crate::Call;

const MAX_NEW_FILE_BYTES: u64 = 1 << 20;

/// Whatever the repository's configuration says, no program makes the diff, and it has the usual form.
const DIFF: [&str; 6] = ["diff", "--no-ext-diff", "--no-textconv", "--no-color", "--src-prefix=a/", "--dst-prefix=b/"];

/// Staged, unstaged and untracked, as one diff.
pub async fn uncommitted(call: &Call) -> Result<String> {
    let workspace = call.actor.workspace.clone();
    if !workspace.join(".git").exists() {
        return Err(Error::new(Code::Usage, format!("{} is not in a git repository", workspace.display()))
            .hint("Without `--uncommitted`, this shows what the last turn changed."));
    }
    let mut git = Git(call.clone());
    git.0.actor.policy = Arc::new(Policy::clone(&call.actor.policy).read_only());
    let mut base = git.read(&["rev-list", "--max-count=1", "--ignore-missing", "HEAD", "--"]).await?;
    if base.is_empty() {
        base = git.read(&["hash-object", "-t", "tree", "/dev/null"]).await?;
    }
    let tracked = git.read(&[&DIFF[..], &[&base.concat(), "--"]].concat()).await?;
    let untracked = git.read(&["ls-files", "--others", "--exclude-standard", "-z"]).await?.join("\n");
    let diff = call.with_files(move |files| {
        let new = untracked.split_terminator('\0').map(|name| {
            let path = workspace.join(name);
            match (path.read_link(), files.read_bytes(&path, MAX_NEW_FILE_BYTES)) {
                (Ok(target), _) => format!("{name} is a new link to {}\n", target.display()),
                (_, Ok(bytes)) => unified_diff(None, Some(&bytes), name),
                (_, Err(error)) => format!("{name} is new, and not shown: {error}\n"),
            }
        });
        Ok(capped(tracked.into_iter().map(|line| line + "\n").chain(new)))
    });
    Ok(call.actor.redactor.without_secrets(diff.await?).into_owned())
}
