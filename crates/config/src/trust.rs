//! A repository's settings can name programs and endpoints, so they apply only as the user last saw them.

use std::fs;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use kioku_protocol::{Error, Result};

use crate::source::Source;
use crate::{Config, Home, file, invalid};

const FILE: &str = ".kioku/config.toml";

pub(crate) enum Repository {
    Absent,
    Trusted(Source),
    /// With what to tell the user.
    Ignored(String),
}

/// Trusts the workspace's file as it is now, if it is valid. Returns its path.
pub fn trust(home: &Home, workspace: &Path) -> Result<PathBuf> {
    let path = workspace.join(FILE);
    let Some(source) = Source::read(&path)? else {
        return Err(invalid(format!("there is no {} to trust", path.display()))
            .hint("A repository needs no trust until it has settings of its own."));
    };
    let digest = digest(&source);
    let sources = Vec::from_iter(Source::read(&home.config_file())?.into_iter().chain([source]));
    Config::from_sources(home, &sources)?;
    file::write_private(&record(home, workspace), digest.as_bytes())?;
    Ok(path)
}

/// Trusts the file of the workspace `to`, if it is the same as the trusted one of `from`.
pub fn carry_trust(home: &Home, from: &Path, to: &Path) -> Result<()> {
    match (inspect(home, from), Source::read(&to.join(FILE))) {
        (Repository::Trusted(trusted), Ok(Some(copy))) if copy.text == trusted.text => {
            file::write_private(&record(home, to), digest(&copy).as_bytes())
        }
        _ => Ok(()),
    }
}

/// Returns whether there was any trust to take back.
pub fn untrust(home: &Home, workspace: &Path) -> Result<bool> {
    let record = record(home, workspace);
    match fs::remove_file(&record) {
        Ok(()) => Ok(true),
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(false),
        Err(cause) => Err(Error::io(format_args!("remove {}", record.display()), cause)),
    }
}

/// Never fails: a file that is not trusted must not be able to stop kioku.
pub(crate) fn inspect(home: &Home, workspace: &Path) -> Repository {
    let path = workspace.join(FILE);
    if !path.exists() || is_the_users_own(home, workspace) {
        return Repository::Absent;
    }
    let why = match fs::read_to_string(record(home, workspace)) {
        Err(_) => "is not trusted",
        Ok(trusted) => match Source::read(&path) {
            Ok(Some(source)) if digest(&source) == trusted => return Repository::Trusted(source),
            _ => "has changed since you trusted it",
        },
    };
    Repository::Ignored(format!("{} {why}, so it was ignored. Read it, then run `kioku trust`.", path.display()))
}

/// As with `KIOKU_HOME=~/.kioku` when working in `~`.
fn is_the_users_own(home: &Home, workspace: &Path) -> bool {
    canonical(&workspace.join(".kioku")) == canonical(&home.config_dir)
}

fn record(home: &Home, workspace: &Path) -> PathBuf {
    let name = blake3::hash(canonical(workspace).join(FILE).as_os_str().as_bytes());
    home.data_dir.join("trust").join(name.to_string())
}

fn digest(source: &Source) -> String {
    blake3::hash(source.text.as_bytes()).to_string()
}

fn canonical(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
