//! What a caller may touch. One value drives both the sandbox and the file tools.

mod git;
mod known;
mod layout;
mod patterns;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use crate::Error;
pub(crate) use layout::{Access, Layout};
pub use patterns::Patterns;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    #[default]
    Development,
    Protected,
    Unconfined,
}

/// The folders that a policy is built from. All paths are absolute.
#[derive(Clone, Debug)]
pub struct Places<'a> {
    /// With its links already resolved.
    pub workspace: PathBuf,
    pub user_home: PathBuf,
    /// kioku's configuration, data and socket folders. They stay hidden even under the workspace or temp.
    pub private: Vec<PathBuf>,
    /// The client's environment, which says where temp and the tool caches are.
    pub env: &'a BTreeMap<String, String>,
    /// The user's `[sandbox] read`.
    pub read: Vec<PathBuf>,
    /// The user's `[sandbox] write`.
    pub write: Vec<PathBuf>,
}

/// Building one does no I/O. The first question asked of it resolves links once, so build a new one for each step.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Policy {
    spec: Spec,
    #[serde(skip)]
    layout: OnceLock<Arc<Layout>>,
    #[serde(skip)]
    denied: Patterns,
}

/// Why a path may not be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{} {reason}", path.display())]
pub struct Denial {
    pub path: PathBuf,
    pub reason: &'static str,
}

/// Whether a file tool may change a path. Each reason is a sentence that names the path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Write {
    Allowed,
    NeedsApproval(String),
    Denied(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Spec {
    pub mode: Mode,
    pub worker: bool,
    pub read_only: bool,
    pub offline: bool,
    workspace: PathBuf,
    user_home: PathBuf,
    private: Vec<PathBuf>,
    /// Only the variables that name places, so that other differences between clients share a runner.
    env: BTreeMap<String, String>,
    read: Vec<PathBuf>,
    write: Vec<PathBuf>,
    approved: Vec<PathBuf>,
    denied: Vec<PathBuf>,
    scratch: Vec<PathBuf>,
}

impl Policy {
    pub fn for_agent(places: &Places<'_>, mode: Mode) -> Self {
        let env = known::variables().filter_map(|name| Some((name.to_owned(), places.env.get(name)?.clone())));
        Self::new(Spec {
            mode,
            offline: mode == Mode::Protected,
            workspace: places.workspace.clone(),
            user_home: places.user_home.clone(),
            private: places.private.clone(),
            env: env.collect(),
            read: places.read.clone(),
            write: places.write.clone(),
            ..Spec::default()
        })
    }

    /// A Lisp worker reads the system's programs and libraries and `reads`, writes `scratch`, and has no sockets.
    pub fn for_worker(reads: impl IntoIterator<Item = PathBuf>, scratch: impl Into<PathBuf>) -> Self {
        Self::new(Spec {
            mode: Mode::Protected,
            worker: true,
            offline: true,
            workspace: scratch.into(),
            read: reads.into_iter().collect(),
            ..Spec::default()
        })
    }

    /// No confinement at all: for escalated commands, and the user's own hooks and MCP servers.
    pub fn unconfined() -> Self {
        Self::new(Spec { mode: Mode::Unconfined, ..Spec::default() })
    }

    /// Takes away writes to the workspace and to the user's `write` paths. Commands keep temp and the caches.
    pub fn read_only(self) -> Self {
        self.with(|spec| spec.read_only = true)
    }

    /// Adds writes that a person approved. For a command each must exist: see [`nearest_existing`].
    pub fn with_writes(self, paths: impl IntoIterator<Item = PathBuf>) -> Self {
        self.with(|spec| spec.approved.extend(paths))
    }

    /// Opens one folder for writing although it is inside kioku's private folders.
    pub fn with_scratch(self, dir: impl Into<PathBuf>) -> Self {
        self.with(|spec| spec.scratch.push(dir.into()))
    }

    /// Hides more folders: for a worker, a workspace or home that lies among the system's folders.
    pub fn hiding(self, paths: impl IntoIterator<Item = PathBuf>) -> Self {
        self.with(|spec| spec.private.extend(paths))
    }

    /// Keeps the file tools from the user's `deny_paths` in every mode. A sandbox hides those without a wildcard.
    pub fn denying(self, patterns: &[String]) -> Self {
        let denied = Patterns::new(patterns, &self.spec.workspace, &self.spec.user_home).through_links();
        let hidden: Vec<_> = denied.literal().collect();
        Self { denied, ..self }.with(|spec| spec.denied = hidden)
    }

    pub fn denied(&self) -> &Patterns {
        &self.denied
    }

    pub fn user_home(&self) -> &Path {
        &self.spec.user_home
    }

    pub fn without_network(self) -> Self {
        self.with(|spec| spec.offline = true)
    }

    pub fn workspace(&self) -> &Path {
        &self.spec.workspace
    }

    pub fn mode(&self) -> Mode {
        self.spec.mode
    }

    pub fn is_read_only(&self) -> bool {
        self.spec.read_only
    }

    pub fn has_network(&self) -> bool {
        !self.spec.offline
    }

    /// Whether a confined command in this workspace can write `path`, which has no links. One agent's being
    /// read-only does not keep the others from it.
    pub fn commands_can_change(&self, path: &Path) -> bool {
        let usual = self.clone().with(|spec| (spec.mode, spec.read_only) = (Mode::Development, false));
        usual.layout().access(path) == Some(Access::Write)
    }

    /// `path` is absolute, with no `..` and no links. Cheap enough to ask of every file in a search.
    pub fn may_read(&self, path: &Path) -> Result<(), Denial> {
        if self.denied.matching(path).is_some() {
            return Err(Denial { path: path.to_owned(), reason: DENIED });
        }
        if self.spec.mode == Mode::Unconfined {
            return Ok(());
        }
        let reason = match self.layout().access(path) {
            // The file tools run in the server, where /proc would show the environments of kioku's clients.
            _ if path.starts_with("/proc") => "describes processes outside the sandbox",
            Some(Access::Read | Access::Write) => return Ok(()),
            Some(Access::Hidden) => HIDDEN,
            None => "is outside the workspace and the system folders, which are all that protected mode reads",
        };
        Err(Denial { path: path.to_owned(), reason })
    }

    /// `path` is absolute, with no `..` and no links. Temp and the caches are open to commands, but not to file tools.
    pub fn may_write(&self, path: &Path) -> Write {
        let because = |reason: &str| format!("{} {reason}", path.display());
        if self.denied.matching(path).is_some() {
            return Write::Denied(because(DENIED));
        }
        if self.spec.read_only {
            return Write::Denied(because("cannot be changed, as this agent is read-only"));
        }
        if self.spec.mode == Mode::Unconfined {
            return Write::Allowed;
        }
        let layout = self.layout();
        let access = layout.access(path);
        if access == Some(Access::Hidden) {
            return Write::Denied(because(HIDDEN));
        }
        let writable = access == Some(Access::Write);
        let opened = layout.opened.iter().filter_map(|root| path.strip_prefix(root).ok());
        let mut below_roots = opened.chain(path.strip_prefix(&layout.workspace)).peekable();
        if below_roots.peek().is_none() {
            Write::NeedsApproval(because("is outside the workspace"))
        } else if writable && below_roots.any(|relative| !runs_later(relative)) {
            Write::Allowed
        } else {
            Write::NeedsApproval(because("can make code run later, outside the sandbox"))
        }
    }

    /// Equal for all policies that can share a runner.
    pub(crate) fn runner_spec(&self) -> Spec {
        if self.spec.is_unconfined() { Self::unconfined().spec } else { self.spec.clone() }
    }

    fn new(spec: Spec) -> Self {
        Self { spec, layout: OnceLock::new(), denied: Patterns::default() }
    }

    fn with(mut self, change: impl FnOnce(&mut Spec)) -> Self {
        change(&mut self.spec);
        Self { layout: OnceLock::new(), ..self }
    }

    fn layout(&self) -> &Layout {
        self.layout.get_or_init(|| Arc::new(Layout::resolve(&self.spec)))
    }
}

impl Spec {
    /// Taking anything away from `unconfined` needs a sandbox, which is then that of `development`.
    pub fn is_unconfined(&self) -> bool {
        self.mode == Mode::Unconfined && !self.read_only && !self.offline
    }

    /// The layout for a new sandbox, after making the folders that it must find in place.
    pub fn prepare(&self) -> Result<Layout, Error> {
        if let Some(missing) = self.approved.iter().chain(&self.scratch).find(|path| !path.exists()) {
            return Err(Error::MissingWrite(missing.clone()));
        }
        if self.mode != Mode::Protected {
            self.create_caches();
        }
        Ok(Layout::resolve(self))
    }
}

impl PartialEq for Policy {
    fn eq(&self, other: &Self) -> bool {
        self.spec == other.spec
    }
}

impl Eq for Policy {}

impl Hash for Policy {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.spec.hash(state);
    }
}

/// What a command must be allowed to write in order to create `path`: the path itself, or its closest existing folder.
pub fn nearest_existing(path: &Path) -> &Path {
    path.ancestors().find(|ancestor| ancestor.exists()).unwrap_or(path)
}

const DENIED: &str = "is forbidden by the user's `rules.deny_paths`";
const HIDDEN: &str = "is hidden from agents, as it holds credentials, a socket or kioku's own data";

/// Judges by name alone, so it covers nested repositories and files that do not exist yet.
pub fn runs_later(relative: &Path) -> bool {
    let lowered = relative.to_string_lossy().to_ascii_lowercase();
    let names: Vec<&str> = lowered.split('/').collect();
    let in_git = names.iter().position(|name| *name == ".git").map(|at| &names[at + 1..]);
    names.contains(&".kioku")
        || in_git.is_some_and(|rest| rest.is_empty() || rest.iter().any(|name| git::GUARDED.contains(name)))
}
