//! Adds a server to the user's file or removes one, and leaves the rest as it was.

use kioku_protocol::{Code, Error, Result};
use toml_edit::{DocumentMut, Item};

use crate::source::Source;
use crate::{Config, Home, McpServer, edit, file, spelling};

/// Fails with `Conflict` if the name is taken.
pub fn add(home: &Home, name: &str, server: &McpServer) -> Result<()> {
    rewrite(home, |config, text| {
        if config.mcp.servers.contains_key(name) {
            return Err(Error::new(Code::Conflict, format!("there is an MCP server `{name}` already"))
                .hint(format!("Choose another name, or first run `kioku mcp remove {name}`.")));
        }
        config.mcp.check(name, server)?;
        let nest = |inner, key: &str| toml::Value::Table([(key.to_owned(), inner)].into_iter().collect());
        let table = toml::Value::try_from(server).map_err(Error::internal)?;
        let table =
            toml::to_string(&[name, "servers", "mcp"].into_iter().fold(table, nest)).map_err(Error::internal)?;
        Ok(if text.trim().is_empty() { table } else { format!("{}\n\n{table}", text.trim_end()) })
    })
}

/// Returns the table that it had.
pub fn remove(home: &Home, name: &str) -> Result<McpServer> {
    let mut removed = McpServer::default();
    rewrite(home, |config, text| {
        let names: Vec<_> = config.mcp.servers.keys().map(String::as_str).collect();
        removed = config.mcp.servers.get(name).cloned().ok_or_else(|| {
            let hint = match names.is_empty() {
                true => "`kioku mcp list` shows where each server is defined.".into(),
                false => spelling::hint(name, &names, "servers there"),
            };
            Error::new(Code::NotFound, format!("{} has no MCP server {name:?}", home.config_file().display()))
                .hint(hint)
        })?;
        let mut document: DocumentMut = text.parse().map_err(Error::internal)?;
        let servers = document.get_mut("mcp").and_then(|mcp| mcp.get_mut("servers")).and_then(Item::as_table_like_mut);
        servers.and_then(|servers| servers.remove(name));
        Ok(document.to_string())
    })?;
    Ok(removed)
}

/// Nothing is saved unless the whole file is then valid.
fn rewrite(home: &Home, change: impl FnOnce(&Config, &str) -> Result<String>) -> Result<()> {
    let (_lock, path) = (edit::lock(home)?, home.config_file());
    let before = Source::read(&path)?.unwrap_or(Source { path, text: String::new() });
    let text = change(&before.settings()?, &before.text.replace("\r\n", "\n"))?;
    let after = Source { text: if before.text.contains("\r\n") { text.replace('\n', "\r\n") } else { text }, ..before };
    Config::from_sources(home, std::slice::from_ref(&after))
        .map_err(|error| Error { message: format!("nothing was saved: {}", error.message), ..error })?;
    file::write_private(&after.path, after.text.as_bytes())
}
