//! The secrets that kioku itself holds.

use std::path::Path;

use crate::{Config, Env, Home, Keys};

/// Headers that say who calls or what it wants. Their values are ordinary text, which must not be taken for a key.
const PUBLIC_HEADERS: [&str; 6] = ["accept", "content-type", "http-referer", "referer", "user-agent", "x-title"];
const PUBLIC_ENDINGS: [&str; 3] = ["-beta", "-title", "-version"];

/// Where `gh` looks for a token. Only what runs outside the sandbox gets them.
pub const GITHUB_TOKEN_VARIABLES: [&str; 4] =
    ["GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];

impl Config {
    /// Of every provider, in use or not: its key, its headers' values, and a password in its address. And the tokens of gh
    /// and of MCP servers.
    pub fn secrets(&self, env: &Env) -> Vec<String> {
        let mut secrets: Vec<_> = self.key_variables().iter().filter_map(|name| env.get(name).cloned()).collect();
        secrets.extend(GITHUB_TOKEN_VARIABLES.iter().filter_map(|name| env.get(*name).cloned()));
        secrets.extend(self.keys.values().cloned());
        secrets.extend(self.mcp.secrets(env).into_iter().chain(self.mcp_logins.secrets()));
        for provider in self.providers.values() {
            let private = provider.headers.iter().filter(|(name, _)| !is_public(&name.to_ascii_lowercase()));
            secrets.extend(private.map(|(_, value)| without_scheme(value.trim()).to_owned()));
            let address = provider.base_url.as_deref().and_then(|address| url::Url::parse(address).ok());
            secrets.extend(address.and_then(|address| address.password().map(str::to_owned)));
        }
        secrets
    }
}

/// For a client that keeps what is typed. The files are read each time, since any client may just have saved a key.
pub fn holds_a_key(text: &str, env: &Env, workspace: &Path) -> bool {
    let load = |home: Home| {
        // A mistake in the settings must not let the saved keys through.
        Config::load(&home, Some(workspace))
            .or_else(|_| Keys::load(&home).map(|keys| Config { keys, ..Config::default() }))
    };
    let config = Home::locate(env).and_then(load).unwrap_or_default();
    kioku_protocol::keys::among(config.secrets(env)).any(|key| text.contains(&key))
}

pub(crate) fn is_public(header: &str) -> bool {
    PUBLIC_HEADERS.contains(&header) || PUBLIC_ENDINGS.iter().any(|ending| header.ends_with(ending))
}

/// The token of `Bearer TOKEN`.
pub(crate) fn without_scheme(value: &str) -> &str {
    let is_scheme = |word: &str| ["bearer", "basic", "token", "api-key"].iter().any(|it| word.eq_ignore_ascii_case(it));
    value.split_once(' ').filter(|(word, _)| is_scheme(word)).map_or(value, |(_, token)| token)
}
