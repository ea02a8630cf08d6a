//! Where kioku keeps its files.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use kioku_protocol::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::{Env, invalid, variable};

/// One world's folders. Every path is absolute.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Home {
    pub config_dir: PathBuf,
    pub data_dir: PathBuf,
    pub cache_dir: PathBuf,
    /// The socket and the lock. Not `XDG_RUNTIME_DIR`, which differs between a desktop, `ssh` and `cron`.
    pub run_dir: PathBuf,
    /// What `~` stands for.
    pub user_home: Option<PathBuf>,
}

impl Home {
    /// A relative `KIOKU_HOME` or `KIOKU_CACHE_DIR` starts at the current directory, so call this in the client.
    pub fn locate(env: &Env) -> Result<Self> {
        let user_home = absolute_variable(env, "HOME");
        let own = |name| variable(env, name).map(|value| own_folder(name, value, user_home.as_deref())).transpose();
        let root = own("KIOKU_HOME")?;
        let (config_dir, data_dir) = match &root {
            Some(root) => (root.clone(), root.join("data")),
            None => (xdg(env, "XDG_CONFIG_HOME", ".config")?, xdg(env, "XDG_DATA_HOME", ".local/share")?),
        };
        let cache_dir = match (own("KIOKU_CACHE_DIR")?, root) {
            (Some(chosen), _) => chosen,
            (None, Some(root)) => root.join("cache"),
            (None, None) => xdg(env, "XDG_CACHE_HOME", ".cache")?,
        };
        Ok(Self { run_dir: data_dir.join("run"), config_dir, data_dir, cache_dir, user_home })
    }

    pub fn config_file(&self) -> PathBuf {
        self.config_dir.join("config.toml")
    }

    /// Not beside the settings, which people share and commit.
    pub fn keys_file(&self) -> PathBuf {
        self.data_dir.join("keys.toml")
    }

    pub fn exports_dir(&self) -> PathBuf {
        self.data_dir.join("exports")
    }

    /// Where a channel's recording is exported, unless the user names a file.
    pub fn export_file(&self, channel: &kioku_protocol::ChannelId) -> PathBuf {
        self.exports_dir().join(format!("{channel}.html"))
    }

    /// The folders to keep from commands. None of them lies inside another.
    pub fn private_dirs(&self) -> Vec<PathBuf> {
        let mut dirs = vec![self.config_dir.clone(), self.data_dir.clone(), self.cache_dir.clone()];
        dirs.sort();
        dirs.dedup_by(|inner, outer| inner.starts_with(outer));
        dirs
    }

    /// Makes the missing folders, with mode 0700.
    pub fn create(&self) -> Result<()> {
        for dir in [&self.config_dir, &self.data_dir, &self.cache_dir, &self.run_dir] {
            create_private_dir(dir)?;
        }
        // The other two may be folders that the user named and shares, so they keep the mode that they have.
        for dir in [&self.data_dir, &self.run_dir] {
            fs::set_permissions(dir, Permissions::from_mode(0o700))
                .map_err(|cause| Error::io(format_args!("make {} private", dir.display()), cause))?;
        }
        Ok(())
    }
}

pub(crate) fn create_private_dir(dir: &Path) -> Result<()> {
    kioku_os::create_private_dir(dir).map_err(|cause| {
        Error::io(format_args!("create {}", dir.display()), cause)
            .hint("Set KIOKU_HOME to a folder that you can write.")
    })
}

/// Replaces a leading `~`. `None` if there is one and no home to put in its place.
pub(crate) fn expand_tilde(path: &Path, user_home: Option<&Path>) -> Option<PathBuf> {
    match path.strip_prefix("~") {
        Ok(rest) => Some(user_home?.iter().chain(rest).collect()),
        Err(_) => Some(path.to_owned()),
    }
}

fn own_folder(name: &str, value: &str, user_home: Option<&Path>) -> Result<PathBuf> {
    let path = expand_tilde(Path::new(value), user_home)
        .ok_or_else(|| invalid(format!("{name} starts with ~, but HOME is not set")).hint("Give the full path."))?;
    let path = std::path::absolute(path).map_err(|cause| Error::io(format_args!("resolve {name}"), cause))?;
    Ok(path.components().collect())
}

fn xdg(env: &Env, name: &str, default: &str) -> Result<PathBuf> {
    let base = absolute_variable(env, name).or_else(|| Some(absolute_variable(env, "HOME")?.join(default)));
    base.map(|base| base.join("kioku")).ok_or_else(|| {
        invalid("HOME is not set to an absolute path, so kioku has nowhere to keep its files")
            .hint("Set HOME or KIOKU_HOME.")
    })
}

/// The XDG specification says to ignore a relative path.
fn absolute_variable(env: &Env, name: &str) -> Option<PathBuf> {
    variable(env, name).map(PathBuf::from).filter(|path| path.is_absolute())
}
