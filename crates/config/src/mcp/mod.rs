//! The user's MCP servers: where they are defined, and what of them is secret.

mod edit;
pub mod foreign;
mod logins;

use kioku_protocol::Result;

use crate::secrets::{is_public, without_scheme};
use crate::{Env, Mcp, McpServer, invalid, variable};
pub use edit::{add, remove};
pub use logins::{Login, Logins};

const MAX_NAME_BYTES: usize = 48;
const SECRET_WORDS: [&str; 5] = ["TOKEN", "SECRET", "PASSWORD", "_KEY", "APIKEY"];

impl Mcp {
    /// A table with neither `command` nor `url` only adjusts a server of `.mcp.json`, where there is one.
    pub fn active(&self) -> impl Iterator<Item = (&String, &McpServer)> {
        self.servers.iter().filter(|(_, server)| server.enabled != Some(false) && server.address().is_some())
    }

    pub(crate) fn check(&self, name: &str, server: &McpServer) -> Result<()> {
        if name != legal_name(name) {
            return Err(invalid(format!("{name:?} cannot name an MCP server")).hint(format!(
                "Use up to {MAX_NAME_BYTES} letters, digits, `-` and `_`, as in `{}`.",
                legal_name(name)
            )));
        }
        if let Some(twin) = self.servers.keys().find(|other| *other != name && lisp_name(other) == lisp_name(name)) {
            return Err(invalid(format!("the MCP servers `{name}` and `{twin}` would have one name in Lisp")));
        }
        server.check().map_err(|why| invalid(format!("the MCP server `{name}` {why}")))
    }

    /// Adds a repository's servers. kioku's own tables win.
    pub(crate) fn adopt(&mut self, servers: Vec<(String, McpServer)>) {
        for (name, theirs) in servers {
            let known = self.servers.keys().find(|known| lisp_name(known) == lisp_name(&name)).cloned();
            let ours = self.servers.entry(known.unwrap_or(name)).or_default();
            if ours.address().is_none() {
                (ours.command, ours.args, ours.url) = (theirs.command, theirs.args, theirs.url);
                ours.cwd = ours.cwd.take().or(theirs.cwd);
                ours.enabled = ours.enabled.or(theirs.enabled);
                ours.env = theirs.env.into_iter().chain(std::mem::take(&mut ours.env)).collect();
                ours.headers = theirs.headers.into_iter().chain(std::mem::take(&mut ours.headers)).collect();
            }
        }
    }

    pub fn token_variables(&self) -> impl Iterator<Item = String> {
        self.servers.values().filter_map(|server| server.bearer_token_env.clone())
    }

    pub(crate) fn secrets(&self, env: &Env) -> Vec<String> {
        let mut secrets: Vec<_> = self.token_variables().filter_map(|name| env.get(&name).cloned()).collect();
        for server in self.servers.values() {
            let headers = server.headers.iter().filter(|(name, _)| !is_public(&name.to_ascii_lowercase()));
            let is_secret = |name: &str| SECRET_WORDS.iter().any(|word| name.to_ascii_uppercase().contains(word));
            let values = headers.chain(server.env.iter().filter(|(name, _)| is_secret(name)));
            let expanded = values.filter_map(|(_, value)| expand(value, env).ok());
            secrets.extend(expanded.map(|value| without_scheme(value.trim()).to_owned()));
        }
        secrets
    }
}

impl McpServer {
    pub fn address(&self) -> Option<&str> {
        self.command.as_deref().or(self.url.as_deref())
    }

    fn check(&self) -> Result<(), String> {
        match (&self.command, &self.url) {
            (Some(_), Some(_)) => Err("has both `command` and `url`; keep one".into()),
            (Some(command), None) if command.trim().is_empty() => Err("has an empty `command`".into()),
            (None, Some(url)) if !url.contains("${") => {
                crate::sections::check_url(url).map_err(|_| "needs a `url` that starts with http:// or https://".into())
            }
            _ => Ok(()),
        }
    }
}

/// Other programs allow any text as a server's name.
pub fn legal_name(name: &str) -> String {
    let legal = |c: char| if c.is_ascii_alphanumeric() || c == '_' { c } else { '-' };
    let name: String = name.trim().chars().map(legal).take(MAX_NAME_BYTES).collect();
    if lisp_name(&name).is_empty() { "server".into() } else { name }
}

/// `Read_File` and `read.file` are both `read-file`.
pub fn lisp_name(name: &str) -> String {
    let words: Vec<_> = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join("-").to_ascii_lowercase()
}

/// Replaces `${NAME}` and `${NAME:-default}`.
pub fn expand(text: &str, env: &Env) -> Result<String> {
    let (mut expanded, mut rest) = (String::new(), text);
    while let Some((before, (inner, after))) =
        rest.split_once("${").and_then(|(before, open)| Some((before, open.split_once('}')?)))
    {
        let (name, default) = inner.split_once(":-").map_or((inner, None), |(name, default)| (name, Some(default)));
        let value = variable(env, name).or(default).ok_or_else(|| {
            invalid(format!("the variable {name} is not set")).hint("Export it in the shell where you run kioku.")
        })?;
        expanded.extend([before, value]);
        rest = after;
    }
    Ok(expanded + rest)
}
