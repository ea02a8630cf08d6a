//! A repository's settings can name programs and endpoints, so they apply only as the user last saw them.

use std::fs;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use kioku_protocol::{Error, Result};

use crate::source::Source;
use crate::{Config, Home, file, invalid};

pub(crate) const SETTINGS: &str = ".kioku/config.toml";
pub(crate) const MCP_SERVERS: &str = ".mcp.json";
const FILES: [&str; 2] = [SETTINGS, MCP_SERVERS];

pub(crate) enum Repository {
    Absent,
    Trusted(Source),
    /// With what to tell the user.
    Ignored(String),
}

/// Trusts the workspace's files as they are now, if they are valid. Returns their paths.
pub fn trust(home: &Home, workspace: &Path) -> Result<Vec<PathBuf>> {
    let mut digests = Vec::new();
    if let Some(source) = Source::read(&workspace.join(SETTINGS))? {
        digests.push((SETTINGS, digest(&source)));
        Config::from_sources(home, &Vec::from_iter(Source::read(&home.config_file())?.into_iter().chain([source])))?;
    }
    if let Some(source) = Source::read(&workspace.join(MCP_SERVERS))? {
        crate::mcp::foreign::in_repository(&source)?;
        digests.push((MCP_SERVERS, digest(&source)));
    }
    if digests.is_empty() {
        return Err(invalid(format!(
            "there is no {} to trust, and no {MCP_SERVERS}",
            workspace.join(SETTINGS).display()
        ))
        .hint("A repository needs no trust until it has settings of its own."));
    }
    for (name, digest) in &digests {
        file::write_private(&record(home, workspace, name), digest.as_bytes())?;
    }
    Ok(digests.iter().map(|(name, _)| workspace.join(name)).collect())
}

/// Trusts each file of the workspace `to` that is the same as the trusted one of `from`.
pub fn carry_trust(home: &Home, from: &Path, to: &Path) -> Result<()> {
    FILES.into_iter().try_for_each(|name| match (inspect(home, from, name), Source::read(&to.join(name))) {
        (Repository::Trusted(trusted), Ok(Some(copy))) if copy.text == trusted.text => {
            file::write_private(&record(home, to, name), digest(&copy).as_bytes())
        }
        _ => Ok(()),
    })
}

/// Returns whether there was any trust to take back.
pub fn untrust(home: &Home, workspace: &Path) -> Result<bool> {
    FILES.into_iter().try_fold(false, |any, name| {
        let record = record(home, workspace, name);
        match fs::remove_file(&record) {
            Ok(()) => Ok(true),
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(any),
            Err(cause) => Err(Error::io(format_args!("remove {}", record.display()), cause)),
        }
    })
}

/// Never fails: a file that is not trusted must not be able to stop kioku.
pub(crate) fn inspect(home: &Home, workspace: &Path, name: &str) -> Repository {
    let path = workspace.join(name);
    if !path.exists() || (name == SETTINGS && is_the_users_own(home, workspace)) {
        return Repository::Absent;
    }
    let why = match fs::read_to_string(record(home, workspace, name)) {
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

fn record(home: &Home, workspace: &Path, file: &str) -> PathBuf {
    let name = blake3::hash(canonical(workspace).join(file).as_os_str().as_bytes());
    home.data_dir.join("trust").join(name.to_string())
}

fn digest(source: &Source) -> String {
    blake3::hash(source.text.as_bytes()).to_string()
}

fn canonical(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
