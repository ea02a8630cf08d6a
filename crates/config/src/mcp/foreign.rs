//! Servers as other programs write them: a repository's `.mcp.json`, and the settings of Claude Code and Codex.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use kioku_protocol::Result;
use kioku_protocol::text::one_line;
use serde::Deserialize;
use serde_json::Value;

use super::legal_name;
use crate::source::Source;
use crate::{Env, Home, McpServer, ToolNames, invalid, variable};

/// Claude Code keeps its history of projects in the same file.
const MAX_CLAUDE_BYTES: usize = 64 << 20;

#[derive(Default)]
pub struct Found {
    pub servers: Vec<(String, McpServer)>,
    /// One sentence for each that kioku cannot use.
    pub skipped: Vec<String>,
}

/// The keys of all three. Those that mean nothing here are passed over.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    #[serde(rename = "type")]
    transport: Option<String>,
    command: Option<String>,
    args: Option<Vec<Value>>,
    env: Option<BTreeMap<String, Value>>,
    env_vars: Vec<String>,
    cwd: Option<String>,
    url: Option<String>,
    #[serde(alias = "http_headers")]
    headers: Option<BTreeMap<String, String>>,
    env_http_headers: BTreeMap<String, String>,
    bearer_token_env_var: Option<String>,
    enabled: Option<bool>,
    disabled: bool,
    startup_timeout_sec: Option<f64>,
    tool_timeout_sec: Option<f64>,
    enabled_tools: Option<ToolNames>,
    disabled_tools: Option<ToolNames>,
}

pub(crate) fn in_repository(source: &Source) -> Result<Found> {
    let document = json(source)?;
    let servers = document.get("mcpServers").or(document.get("servers")).filter(|servers| servers.is_object());
    let servers = servers.ok_or_else(|| {
        source
            .error(None, "there is no object \"mcpServers\"")
            .hint(r#"Write {"mcpServers": {"NAME": {"command": "…"}}}."#)
    })?;
    Ok(Found::of(&source.path, [servers]))
}

/// The user's servers, and those that they added for this workspace alone.
pub fn in_claude_code(home: &Home, env: &Env, workspace: &Path) -> Result<Found> {
    let folder = variable(env, "CLAUDE_CONFIG_DIR").map(PathBuf::from).or(home.user_home.clone());
    let source = folder.map(|folder| Source::read_up_to(&folder.join(".claude.json"), MAX_CLAUDE_BYTES));
    let Some(source) = source.transpose()?.flatten() else { return Ok(Found::default()) };
    let document = json(&source)?;
    let here = &document["projects"][&*workspace.to_string_lossy()];
    Ok(Found::of(&source.path, [&here["mcpServers"], &document["mcpServers"]]))
}

pub fn in_codex(home: &Home, env: &Env) -> Result<Found> {
    let usual = || Some(home.user_home.as_ref()?.join(".codex"));
    let folder = variable(env, "CODEX_HOME").map(PathBuf::from).or_else(usual);
    let source = folder.map(|folder| Source::read(&folder.join("config.toml")));
    let Some(source) = source.transpose()?.flatten() else { return Ok(Found::default()) };
    let document = serde_json::to_value(source.table()?).unwrap_or_default();
    Ok(Found::of(&source.path, [&document["mcp_servers"]]))
}

fn json(source: &Source) -> Result<Value> {
    serde_json::from_str(&source.text).map_err(|cause| {
        invalid(format!("{} is not JSON: {cause}", source.path.display()))
            .hint("JSON has straight double quotes, no comments and no comma before a closing bracket.")
    })
}

impl Found {
    fn of<const N: usize>(path: &Path, tables: [&Value; N]) -> Self {
        let mut found = Self::default();
        for (written, entry) in tables.into_iter().filter_map(Value::as_object).flatten() {
            let name = legal_name(written);
            let is_taken = found.servers.iter().any(|(other, _)| super::lisp_name(other) == super::lisp_name(&name));
            match if is_taken { Err("has the name of an earlier one".into()) } else { convert(entry) } {
                Ok(server) => found.servers.push((name, server)),
                Err(why) => found.skipped.push(format!(
                    "The MCP server `{}` of {} is left out: it {why}.",
                    one_line(written, 60),
                    path.display()
                )),
            }
        }
        found
    }
}

fn convert(entry: &Value) -> Result<McpServer, String> {
    // serde's own message would quote the value, which may be a token.
    let entry: Entry = serde_path_to_error::deserialize(entry)
        .map_err(|cause| format!("has a value of the wrong type at `{}`", one_line(&cause.path().to_string(), 60)))?;
    if let Some(transport) = entry.transport.filter(|it| ["sse", "ws"].contains(&it.to_lowercase().as_str())) {
        return Err(format!("uses the transport {transport}, and kioku speaks stdio and streamable HTTP"));
    }
    let text = |value: Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let reference = |variable: &str| format!("${{{variable}:-}}");
    let passed = entry.env_vars.iter().map(|name| (name.clone(), reference(name)));
    let from_env = entry.env_http_headers.iter().map(|(header, name)| (header.clone(), reference(name)));
    let server = McpServer {
        command: entry.command,
        args: entry.args.into_iter().flatten().map(text).collect(),
        env: passed.chain(entry.env.into_iter().flatten().map(|(name, value)| (name, text(value)))).collect(),
        cwd: entry.cwd,
        url: entry.url,
        headers: entry.headers.into_iter().flatten().chain(from_env).collect(),
        bearer_token_env: entry.bearer_token_env_var,
        enabled: (entry.disabled || entry.enabled == Some(false)).then_some(false),
        start_timeout_s: entry.startup_timeout_sec.map(|seconds| seconds.ceil() as u32),
        timeout_s: entry.tool_timeout_sec.map(|seconds| seconds.ceil() as u32),
        enabled_tools: entry.enabled_tools,
        disabled_tools: entry.disabled_tools,
        ..McpServer::default()
    };
    server.address().ok_or("has neither `command` nor `url`")?;
    server.check().map(|()| server)
}
