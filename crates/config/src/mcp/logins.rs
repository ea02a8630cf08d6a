//! OAuth tokens, in a private file. Each belongs to one address, so no other server can be handed it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use kioku_protocol::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::source::Source;
use crate::{Home, edit, file};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Login {
    pub access_token: String,
    pub refresh_token: Option<String>,
    pub token_endpoint: String,
    pub client_id: String,
    pub client_secret: Option<String>,
    /// What the token was issued for.
    pub resource: String,
}

/// By the server's address.
#[derive(Clone, Default, PartialEq)]
pub struct Logins(BTreeMap<String, Login>);

impl Logins {
    pub fn load(home: &Home) -> Result<Self> {
        let Some(source) = Source::read(&path(home))? else { return Ok(Self::default()) };
        source.table()?.try_into().map(Self).map_err(|_| {
            source.error(None, "a login is incomplete").hint("Remove the file, and run `kioku mcp login` again.")
        })
    }

    /// Replaces or removes one login, and says whether there was one.
    pub fn save(home: &Home, url: &str, login: Option<Login>) -> Result<bool> {
        let _lock = edit::lock(home)?;
        let Self(mut all) = Self::load(home)?;
        let existed = all.remove(url).is_some();
        if existed || login.is_some() {
            all.extend(login.map(|login| (url.to_owned(), login)));
            file::write_private(&path(home), toml::to_string(&all).map_err(Error::internal)?.as_bytes())?;
        }
        Ok(existed)
    }

    pub fn get(&self, url: &str) -> Option<&Login> {
        self.0.get(url)
    }

    pub fn secrets(&self) -> impl Iterator<Item = String> {
        let of = |it: &Login| [Some(it.access_token.clone()), it.refresh_token.clone(), it.client_secret.clone()];
        self.0.values().flat_map(of).flatten()
    }
}

impl std::fmt::Debug for Logins {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} logins", self.0.len())
    }
}

fn path(home: &Home) -> PathBuf {
    home.data_dir.join("mcp-logins.toml")
}
