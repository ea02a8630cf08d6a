//! A policy worked out against the file system: real paths, each with its access.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use super::git::GitFolders;
use super::{Mode, Spec, known};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Hidden,
    Read,
    Write,
}

#[derive(Debug, Default)]
pub struct Layout {
    /// The deepest rule above a path decides. A folder sorts before what it holds.
    pub rules: BTreeMap<PathBuf, Access>,
    pub workspace: PathBuf,
    /// What the user or kioku opened for writing by name.
    pub opened: Vec<PathBuf>,
    /// Kept read-only because it runs later with more authority. Some of it does not exist.
    pub guarded: Vec<PathBuf>,
    /// Hidden in the workspace by the user's rules alone.
    pub denied: Vec<PathBuf>,
    /// The hidden paths that are sockets, or folders of them.
    pub sockets: Vec<PathBuf>,
    /// The paths that the rules came from, before their links were resolved.
    pub sources: Vec<PathBuf>,
    /// The folders whose entries the rules came from.
    pub listed: Vec<PathBuf>,
    links: BTreeMap<PathBuf, PathBuf>,
    resolved: HashMap<PathBuf, PathBuf>,
}

impl Layout {
    pub fn resolve(spec: &Spec) -> Self {
        let mut layout = Self::default();
        layout.workspace = layout.source(&spec.workspace);
        if spec.worker {
            let system = known::RUNTIME.iter().chain(known::WORKER_ETC).map(Path::new);
            system.for_each(|path| layout.allow_read(path));
            for path in &spec.private {
                // Hiding `/usr` itself would leave nothing to run.
                let real = layout.source(path);
                layout.rules.entry(real).or_insert(Access::Hidden);
            }
            layout.rules.insert(layout.workspace.clone(), Access::Write);
            spec.read.iter().for_each(|path| layout.set(path, Access::Read));
        } else {
            layout.add_surroundings(spec);
            layout.add_workspace(spec);
            layout.add_exceptions(spec);
        }
        layout
    }

    /// `None` where no rule applies, which leaves the path out of the sandbox.
    pub fn access(&self, path: &Path) -> Option<Access> {
        path.ancestors().find_map(|ancestor| self.rules.get(ancestor)).copied()
    }

    /// The links, such as `/bin`, that lead into the sandbox from outside it, each with its target.
    pub fn links_to_recreate(&self) -> impl Iterator<Item = (&PathBuf, &PathBuf)> {
        let visible = |path: &Path| self.access(path) > Some(Access::Hidden);
        self.links.iter().filter(move |(link, target)| {
            self.access(link).is_none()
                && (visible(target) || self.rules.keys().any(|rule| rule.starts_with(target) && visible(rule)))
        })
    }

    fn add_surroundings(&mut self, spec: &Spec) {
        if spec.mode == Mode::Protected {
            known::RUNTIME.iter().chain(known::SYSTEM).for_each(|path| self.allow_read(Path::new(path)));
        } else {
            self.allow_read(Path::new("/"));
            for path in spec.temp_dirs().chain(spec.caches()) {
                // Inside the workspace, a command could swap the folder for a link to anywhere.
                if !path.starts_with(&self.workspace) {
                    self.allow_write(&path);
                }
            }
        }
        spec.secrets().for_each(|path| self.set(&path, Access::Hidden));
        for path in spec.sockets() {
            let real = self.source(&path);
            self.rules.insert(real.clone(), Access::Hidden);
            self.sockets.push(real);
        }
        match spec.npmrc() {
            (path, true) => self.set(&path, Access::Hidden),
            (path, false) => self.listed.push(path),
        }
    }

    fn add_workspace(&mut self, spec: &Spec) {
        let access = if spec.read_only { Access::Read } else { Access::Write };
        self.rules.insert(self.workspace.clone(), access);
        let git = GitFolders::find(&self.workspace);
        if let Some(shared) = &git.shared {
            self.set(shared, access);
        }
        self.listed.extend(git.listed);
        for path in git.guarded.into_iter().chain([self.workspace.join(".kioku")]) {
            let real = self.source(&path);
            if self.access(&real) == Some(Access::Write) {
                self.rules.insert(real.clone(), Access::Read);
                self.guarded.push(real);
            }
        }
    }

    fn add_exceptions(&mut self, spec: &Spec) {
        spec.read.iter().for_each(|path| self.allow_read(path));
        for path in spec.write.iter().chain(&spec.approved) {
            if spec.read_only {
                self.allow_read(path);
            } else if let Some(real) = self.allow_write(path) {
                self.opened.push(real);
            }
        }
        for path in &spec.denied {
            let real = self.real(path);
            if real.starts_with(&self.workspace) && !self.rules.keys().any(|rule| rule.starts_with(&real)) {
                self.denied.push(real);
            }
        }
        for path in spec.denied.iter().chain(&spec.private) {
            // Nothing opens a private folder, except that a worktree which kioku made may be inside one.
            let real = self.source(path);
            let workspace = &self.workspace;
            let holds_workspace = workspace.starts_with(&real) && *workspace != real;
            self.rules.retain(|rule, _| !rule.starts_with(&real) || (holds_workspace && rule.starts_with(workspace)));
            self.rules.insert(real, Access::Hidden);
        }
        for path in &spec.scratch {
            let real = self.source(path);
            self.rules.insert(real.clone(), Access::Write);
            self.opened.push(real);
        }
    }

    fn allow_read(&mut self, path: &Path) {
        let real = self.source(path);
        if matches!(self.access(&real), None | Some(Access::Hidden)) && !self.follows_planted_link(path) {
            self.rules.insert(real, Access::Read);
        }
    }

    fn allow_write(&mut self, path: &Path) -> Option<PathBuf> {
        let real = self.source(path);
        if self.follows_planted_link(path) {
            return None;
        }
        if self.access(&real) != Some(Access::Write) {
            self.rules.insert(real.clone(), Access::Write);
        }
        Some(real)
    }

    /// Whether the way to `path` has a link in a folder that commands can write.
    fn follows_planted_link(&mut self, path: &Path) -> bool {
        path.ancestors().any(|step| {
            let (Some(parent), Some(name)) = (step.parent(), step.file_name()) else { return false };
            let parent = self.real(parent);
            self.access(&parent) == Some(Access::Write) && self.real(step) != parent.join(name)
        })
    }

    fn set(&mut self, path: &Path, access: Access) {
        let real = self.source(path);
        self.rules.insert(real, access);
    }

    fn source(&mut self, path: &Path) -> PathBuf {
        self.sources.push(path.to_owned());
        self.real(path)
    }

    /// Resolves links as far as the path exists, asking about each folder only once.
    fn real(&mut self, path: &Path) -> PathBuf {
        if let Some(known) = self.resolved.get(path) {
            return known.clone();
        }
        let real = match (path.parent(), path.file_name()) {
            (Some(parent), Some(name)) => {
                let joined = self.real(parent).join(name);
                match joined.is_symlink().then(|| joined.canonicalize()) {
                    Some(Ok(target)) => self.links.entry(joined).or_insert(target).clone(),
                    _ => joined,
                }
            }
            _ => path.canonicalize().unwrap_or_else(|_| path.to_owned()),
        };
        self.resolved.insert(path.to_owned(), real.clone());
        real
    }
}
