//! Finding a project's package manager and its files.

use std::path::{Path, PathBuf};

use kioku_journal::{IntoError, blocking};
use kioku_protocol::{Code, Error, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::lock::Lock;
use crate::{Call, process};

pub const MAX_FILE_BYTES: u64 = 32 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Manager {
    Npm,
    Cargo,
    Uv,
}

impl Manager {
    pub fn manifest(self) -> &'static str {
        match self {
            Self::Npm => "package.json",
            Self::Cargo => "Cargo.toml",
            Self::Uv => "pyproject.toml",
        }
    }

    pub fn locks(self) -> &'static [&'static str] {
        match self {
            Self::Npm => &["npm-shrinkwrap.json", "package-lock.json"],
            Self::Cargo => &["Cargo.lock"],
            Self::Uv => &["uv.lock"],
        }
    }

    /// The name as lock files and indexes spell it.
    pub fn canonical(self, name: &str) -> String {
        if self != Self::Uv {
            return name.into();
        }
        let words: Vec<_> = name.split(['-', '_', '.']).filter(|word| !word.is_empty()).collect();
        words.join("-").to_ascii_lowercase()
    }
}

/// One package, as a project sees it.
pub struct Project {
    pub manager: Manager,
    pub package: String,
    /// That of the nearest manifest, if there is one.
    pub directory: PathBuf,
    pub lock_file: Option<PathBuf>,
    pub lock: Lock,
}

impl Project {
    pub async fn find(call: &Call, name: &str, manager: Option<Manager>, directory: Option<&Path>) -> Result<Self> {
        super::check_name(name)?;
        let (call, name, start) = (call.clone(), name.to_owned(), process::directory(call, directory)?);
        blocking(move || match manager {
            Some(manager) => Self::open(&call, &name, manager, &start),
            None => Self::detect(&call, &name, &start),
        })
        .await?
    }

    /// Where several managers have a manifest, the one that has locked the package.
    fn detect(call: &Call, name: &str, start: &Path) -> Result<Self> {
        let managers = [Manager::Npm, Manager::Cargo, Manager::Uv].into_iter();
        let present = managers.filter(|manager| nearest(call, start, &[manager.manifest()]).is_some());
        let mut projects = present.map(|manager| Self::open(call, name, manager, start)).collect::<Result<Vec<_>>>()?;
        let (code, message) = match projects.len() {
            0 => (Code::NotFound, "there is no package.json, Cargo.toml or pyproject.toml here or above".into()),
            1 => return Ok(projects.remove(0)),
            _ => (Code::Ambiguous, format!("`{name}` could belong to more than one of this project's managers")),
        };
        projects.retain(|project| !project.locked().is_empty());
        let only = projects.pop().filter(|_| projects.is_empty());
        only.ok_or_else(|| Error::new(code, message).hint("Give :directory, or :manager :npm, :cargo or :uv."))
    }

    fn open(call: &Call, name: &str, manager: Manager, start: &Path) -> Result<Self> {
        let manifest = nearest(call, start, &[manager.manifest()]);
        let directory = manifest.as_deref().and_then(Path::parent).unwrap_or(start).to_owned();
        let lock_file = nearest(call, &directory, manager.locks());
        let lock = lock_file.as_deref().map(|path| read(call, path)).transpose()?;
        let lock = lock.map(|lock| Lock::of(manager, &lock)).unwrap_or_default();
        Ok(Self { manager, package: manager.canonical(name), directory, lock_file, lock })
    }

    pub fn locked(&self) -> Vec<String> {
        self.lock.versions(&self.package)
    }
}

fn nearest(call: &Call, start: &Path, names: &[&str]) -> Option<PathBuf> {
    let folders = start.ancestors().take_while(|folder| folder.starts_with(&call.actor.workspace));
    folders.flat_map(|folder| names.iter().map(|name| folder.join(name))).find(|path| path.is_file())
}

/// A JSON or TOML file, under the caller's policy.
pub fn read(call: &Call, path: &Path) -> Result<Value> {
    parse(path, &call.actor.files().read_bytes(path, MAX_FILE_BYTES).map_err(IntoError::into_error)?)
}

pub fn parse(path: &Path, bytes: &[u8]) -> Result<Value> {
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}');
    let parsed = match path.extension().is_some_and(|extension| extension == "json") {
        true => serde_json::from_str(text).map_err(|cause| cause.to_string()),
        false => toml::from_str(text).map_err(|cause| {
            let line = cause.span().and_then(|span| text.get(..span.start)).unwrap_or_default().split('\n').count();
            format!("{} at line {line}", cause.message())
        }),
    };
    parsed.map_err(|cause| {
        Error::new(Code::InvalidArgument, format!("{} cannot be read: {cause}", path.display()))
            .hint("Mend it, or restore it from git.")
    })
}

/// The entries of an array. Anything else has none.
pub fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
