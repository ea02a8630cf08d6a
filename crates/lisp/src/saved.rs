//! What is kept about a worker across crashes and restarts: its generation and the source of its definitions.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use kioku_protocol::{Code, Error, Result};
use serde::{Deserialize, Serialize};

use crate::MIB;

const DEFINITIONS_LIMIT: usize = 8 * MIB;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Definition {
    /// `function`, `macro`, `variable`, `type`, `method`, `setf` or `package`.
    pub kind: String,
    pub name: String,
    /// The package in which `source` reads.
    pub package: String,
    pub source: String,
}

/// By the name of their owner's folder, which is all that is known of an owner that has not run since the start.
pub type AllDefinitions = BTreeMap<String, Vec<Definition>>;

pub const FILE_NAME: &str = "saved.json";

#[derive(Default, Serialize, Deserialize)]
pub struct Saved {
    pub generation: u64,
    /// In the order in which each was first defined.
    pub definitions: Vec<Definition>,
    #[serde(skip)]
    pub changed: bool,
}

impl Saved {
    /// An unreadable file is kept beside the new one, and a notice says so.
    pub fn load(path: &Path) -> (Self, Option<String>) {
        let cause = match fs::read(path).map(|bytes| serde_json::from_slice(&bytes)) {
            Ok(Ok(saved)) => return (saved, None),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return (Self::default(), None),
            Ok(Err(cause)) => cause.to_string(),
            Err(cause) => cause.to_string(),
        };
        let aside = path.with_extension("damaged");
        let kept = if fs::rename(path, &aside).is_ok() { &aside } else { path };
        (Self::default(), Some(format!("The saved definitions in {} could not be read: {cause}.", kept.display())))
    }

    pub fn define(&mut self, new: Definition) -> Result<()> {
        let is_replaced =
            |old: &Definition| (&old.name, &old.kind, &old.package) == (&new.name, &new.kind, &new.package);
        let others = self.definitions.iter().filter(|old| !is_replaced(old));
        let size = |it: &Definition| it.kind.len() + it.name.len() + it.package.len() + it.source.len();
        if others.chain([&new]).map(size).sum::<usize>() > DEFINITIONS_LIMIT {
            let message = "Not every definition was saved: the limit is 8 MiB of source.";
            return Err(Error::new(Code::LimitExceeded, message).hint("Drop some with (forget-definition 'name)."));
        }
        match self.definitions.iter().position(is_replaced) {
            Some(at) if self.definitions[at] == new => return Ok(()),
            Some(at) => self.definitions[at] = new,
            None => self.definitions.push(new),
        }
        self.changed = true;
        Ok(())
    }

    /// Whether there was anything of that name. A method's name is its function's, and then its specializers.
    pub fn forget(&mut self, name: &str) -> bool {
        let before = self.definitions.len();
        self.definitions.retain(|it| it.name != name && it.name.split(' ').next() != Some(name));
        let forgot = self.definitions.len() < before;
        self.changed |= forgot;
        forgot
    }
}

/// A damaged file counts as empty here. Its owner is told of it by [`Saved::load`].
pub fn read_all(state_dir: &Path) -> Result<AllDefinitions> {
    let failed = |cause| Error::io(format_args!("read the Lisp definitions in {}", state_dir.display()), cause);
    let mut all = AllDefinitions::new();
    if !state_dir.exists() {
        return Ok(all);
    }
    for folder in fs::read_dir(state_dir).map_err(failed)? {
        let folder = folder.map_err(failed)?;
        let file = folder.path().join(FILE_NAME);
        if file.exists() {
            let saved: Saved = serde_json::from_slice(&fs::read(file).map_err(failed)?).unwrap_or_default();
            all.insert(folder.file_name().to_string_lossy().into(), saved.definitions);
        }
    }
    all.retain(|_, definitions| !definitions.is_empty());
    Ok(all)
}

/// Replaces the file in one step.
pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    static WRITES: AtomicU64 = AtomicU64::new(0);
    let staged = path.with_extension(format!("{}-{}", std::process::id(), WRITES.fetch_add(1, Ordering::Relaxed)));
    let write = || {
        let mut file = fs::File::options().write(true).create(true).truncate(true).mode(0o600).open(&staged)?;
        file.write_all(&serde_json::to_vec(value)?)?;
        fs::rename(&staged, path)
    };
    write().map_err(|cause| {
        let _ = fs::remove_file(&staged);
        Error::io(format_args!("write {}", path.display()), cause)
    })
}

pub fn create_private_dir(path: &Path) -> Result<()> {
    let created = kioku_os::create_private_dir(path);
    created.map_err(|cause| Error::io(format_args!("create {}", path.display()), cause))
}

pub fn remove_tree(path: &Path) -> Result<()> {
    kioku_sandbox::remove_tree(path).map_err(|cause| Error::io(format_args!("remove {}", path.display()), cause))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn function(name: &str, size: usize) -> Definition {
        Definition { kind: "function".into(), name: name.into(), package: "P".into(), source: "x".repeat(size) }
    }

    #[test]
    fn the_limit_counts_only_the_latest_source_of_each_definition() {
        let mut saved = Saved::default();
        saved.define(function("a", 5 * MIB)).unwrap();
        saved.define(function("a", 6 * MIB)).unwrap();
        assert_eq!(saved.define(function("b", 3 * MIB)).unwrap_err().code, Code::LimitExceeded);
        assert_eq!(saved.definitions.iter().map(|it| it.source.len()).collect::<Vec<_>>(), [6 * MIB]);
    }

    #[test]
    fn an_unreadable_file_is_kept_and_reported() {
        let dir = tempfile::tempdir().unwrap();
        fs::write(dir.path().join("saved.json"), "{\"generation\": 3, \"defin").unwrap();
        let (saved, notice) = Saved::load(&dir.path().join("saved.json"));
        assert!(saved.definitions.is_empty() && notice.unwrap().contains("saved.damaged"));
        assert!(dir.path().join("saved.damaged").exists());
    }
}
