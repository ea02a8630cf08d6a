//! Which files a scope covers, and where the two versions of each are.

use std::path::Path;
use std::sync::Arc;

use kioku_journal::{IntoError, Selection, blocking};
use kioku_ops::Call;
use kioku_ops::worktree::InertGit;
use kioku_protocol::review::{Reason, RunReview, Scope};
use kioku_protocol::undo::UndoTarget;
use kioku_protocol::{Code, Error, Result};
use kioku_workspace::{Blobs, Digest, Kind, State};

/// Names only, so that no program makes a diff, and no look inside a submodule, which has settings of its own.
const LIST: [&str; 8] = [
    "diff",
    "--raw",
    "-z",
    "--no-abbrev",
    "--find-renames",
    "--no-ext-diff",
    "--no-textconv",
    "--ignore-submodules=dirty",
];

pub struct Changed {
    pub path: String,
    /// Where it was renamed from.
    pub old_path: Option<String>,
    pub before: Version,
    pub after: Version,
}

#[derive(PartialEq)]
pub enum Version {
    Absent,
    Working,
    /// In git, by its ID.
    Object(String),
    /// Among the copies that undo keeps.
    Copy(Digest),
    Omitted(Reason),
}

/// What holds the versions that are not in the working tree.
pub enum Archive {
    Git(Box<InertGit>),
    Copies(Vec<Arc<Blobs>>),
}

pub async fn list(call: &Call, request: &RunReview) -> Result<(Vec<Changed>, Archive)> {
    let paths = wanted_paths(call, request)?;
    let (mut changes, archive) = match request.scope {
        Scope::Turn => of_last_turn(call).await?,
        _ => in_git(call, request, &paths).await?,
    };
    let is_under = |changed: &Changed, path: &String| Path::new(&changed.path).starts_with(path);
    let is_known =
        |path: &&String| call.actor.workspace.join(path).exists() || changes.iter().any(|it| is_under(it, path));
    if let Some(path) = paths.iter().find(|path| !is_known(path)) {
        return Err(Error::new(Code::Usage, format!("there is no file or folder {path}"))
            .hint("The arguments are paths. For a branch use `--base`, and for a commit `--commit`."));
    }
    changes.retain(|changed| paths.is_empty() || paths.iter().any(|path| is_under(changed, path)));
    Ok((changes, archive))
}

/// Relative to the workspace.
fn wanted_paths(call: &Call, request: &RunReview) -> Result<Vec<String>> {
    let (files, workspace) = (call.actor.files(), &call.actor.workspace);
    let inside = |path: &Path| match files.resolve(path).map_err(IntoError::into_error)?.strip_prefix(workspace) {
        Ok(relative) => Ok(relative.to_string_lossy().into_owned()),
        Err(_) => Err(Error::new(Code::Usage, format!("{} is outside {}", path.display(), workspace.display()))
            .hint("Review another workspace with `-C DIR`.")),
    };
    request.paths.iter().map(|path| inside(path)).collect()
}

async fn of_last_turn(call: &Call) -> Result<(Vec<Changed>, Archive)> {
    let workspace = &call.actor.workspace;
    let selection = match call.services.store.read(|db| Selection::find(db, workspace, &UndoTarget::LastTurn)) {
        Err(error) if error.code == Code::NotFound => {
            return Err(Error::new(Code::NotFound, "no turn has changed a file here")
                .hint("Without `--turn`, all uncommitted changes are reviewed."));
        }
        found => found?,
    };
    let version = |state: Option<State>| match state {
        Some(State { kind: Kind::File, digest, .. }) => Version::Copy(digest),
        Some(State { kind: Kind::Symlink, .. }) => Version::Omitted(Reason::Link),
        _ => Version::Absent,
    };
    let net = selection.net_changes().into_iter().filter(|change| change.before != change.after);
    let kept = net.map(|change| match change.path.strip_prefix(workspace) {
        Ok(path) => {
            let (before, after) = (version(change.before), version(change.after));
            Changed { path: path.to_string_lossy().into(), old_path: None, before, after }
        }
        Err(_) => Changed::added(&change.path.to_string_lossy(), Version::Omitted(Reason::Denied)),
    });
    let not_kept = selection.not_kept().map(|file| Changed::added(&file.path, Version::Omitted(Reason::NotKept)));
    let (changes, call) = (kept.chain(not_kept).collect(), call.clone());
    let copies = blocking(move || call.gate().copies(&call.actor.workspace, &call.actor.limits)).await??;
    Ok((changes, Archive::Copies(copies)))
}

async fn in_git(call: &Call, request: &RunReview, paths: &[String]) -> Result<(Vec<Changed>, Archive)> {
    let workspace = &call.actor.workspace;
    if !workspace.join(".git").exists() {
        return Err(Error::new(Code::Usage, format!("{} is not in a git repository", workspace.display()))
            .hint("`--turn` reviews what the last turn changed, and needs none."));
    }
    let git = InertGit::open(call).await?;
    let sides = sides(&git, &request.scope).await?;
    let arguments: Vec<_> = LIST.into_iter().chain(sides.iter().map(String::as_str)).chain(["--"]).collect();
    let mut changes = parse_raw(&git.text(&arguments).await?)?;
    if matches!(request.scope, Scope::Uncommitted | Scope::Unstaged) {
        let mut arguments = vec!["ls-files", "--others", "--exclude-standard", "-z"];
        if !request.untracked && paths.is_empty() {
            arguments.extend(["--directory", "--no-empty-directory"]);
        }
        let tracked = changes.len();
        for path in git.text(&arguments).await?.split_terminator('\0') {
            let after = match request.untracked || paths.iter().any(|named| named == path) {
                false => Version::Omitted(Reason::Untracked),
                true if path.ends_with('/') => Version::Omitted(Reason::Submodule),
                true => Version::Working,
            };
            // After `git rm --cached`, a file is both deleted and untracked.
            match changes[..tracked].iter_mut().find(|changed| changed.path == path) {
                Some(deleted) if after == Version::Working => deleted.after = after,
                _ => changes.push(Changed::added(path, after)),
            }
        }
    }
    Ok((changes, Archive::Git(Box::new(git))))
}

/// What `git diff` is to compare: options and IDs, never the user's own words.
async fn sides(git: &InertGit, scope: &Scope) -> Result<Vec<String>> {
    let nothing = || git.text(&["hash-object", "-t", "tree", "/dev/null"]);
    Ok(match scope {
        Scope::Staged => vec!["--cached".into()],
        // A file in conflict is only named.
        Scope::Unstaged => vec!["-0".into()],
        Scope::Base(branch) => {
            let (base, head) = (commit(git, branch).await?, commit(git, "HEAD").await?);
            let fork = or_else(git.text(&["merge-base", &base, &head]).await, || {
                Error::new(Code::Usage, format!("{branch} and HEAD have no commit in common"))
                    .hint("In a shallow clone, run `git fetch --unshallow` first.")
            })?;
            vec![fork, head]
        }
        Scope::Commit(name) => {
            let id = commit(git, name).await?;
            // From the object itself, since a shallow clone's last commit passes for the first.
            let object = git.text(&["cat-file", "commit", &id]).await?;
            match object.lines().nth(1).and_then(|line| line.strip_prefix("parent ")) {
                Some(parent) => vec![commit(git, parent).await?, id],
                None => vec![nothing().await?, id],
            }
        }
        Scope::Uncommitted | Scope::Turn => {
            let head = git.text(&["rev-list", "--max-count=1", "--ignore-missing", "HEAD", "--"]).await?;
            vec![if head.is_empty() { nothing().await? } else { head }]
        }
    })
}

async fn commit(git: &InertGit, name: &str) -> Result<String> {
    let unknown = || {
        Error::new(Code::Usage, format!("this repository has no commit `{name}`"))
            .hint("Check the name. A clone may have it as `origin/NAME`, or need `git fetch` first.")
    };
    if name.starts_with(['-', '^']) || name.contains('\0') {
        return Err(unknown());
    }
    or_else(git.text(&["rev-parse", "--verify", "--quiet", &format!("{name}^{{commit}}")]).await, unknown)
}

/// Puts a better error in place of git's own refusal.
fn or_else(result: Result<String>, better: impl FnOnce() -> Error) -> Result<String> {
    result.map_err(|error| if error.code == Code::Io { better() } else { error })
}

/// Each entry is `:MODE MODE ID ID STATUS` and a path, or two for a rename.
fn parse_raw(raw: &str) -> Result<Vec<Changed>> {
    let garbled = || Error::internal("git listed the changes in an unknown form");
    let (mut fields, mut changes) = (raw.split_terminator('\0'), Vec::new());
    while let Some(entry) = fields.next() {
        let words: Vec<_> = entry.trim_start_matches(':').split(' ').collect();
        let [old_mode, mode, old_id, id, status] = words[..] else { return Err(garbled()) };
        let old_path = if status.starts_with(['R', 'C']) { fields.next().map(String::from) } else { None };
        let path = fields.next().ok_or_else(garbled)?.into();
        let after = if status == "U" { Version::Omitted(Reason::Conflict) } else { Version::in_git(mode, id) };
        changes.push(Changed { path, old_path, before: Version::in_git(old_mode, old_id), after });
    }
    Ok(changes)
}

impl Changed {
    fn added(path: &str, after: Version) -> Self {
        Self { path: path.into(), old_path: None, before: Version::Absent, after }
    }
}

impl Version {
    fn in_git(mode: &str, id: &str) -> Self {
        match mode {
            "000000" => Self::Absent,
            "120000" => Self::Omitted(Reason::Link),
            "160000" => Self::Omitted(Reason::Submodule),
            _ if id.bytes().all(|digit| digit == b'0') => Self::Working,
            _ => Self::Object(id.into()),
        }
    }
}
