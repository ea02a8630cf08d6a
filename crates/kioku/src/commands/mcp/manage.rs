//! Adding, listing, removing and importing the servers that kioku uses.

use std::collections::BTreeMap;

use clap::{Args, ValueEnum};
use kioku_config::mcp::foreign;
use kioku_config::{Config, McpServer, ToolNames};
use kioku_protocol::lisp::CallLisp;
use kioku_protocol::text::{count, one_line};
use kioku_protocol::{Code, Error, Result};
use serde_json::{Value, json};

use crate::cli::Run;
use crate::console::table;
use crate::context::Context;

/// Add a server: `add NAME -- COMMAND ARGS…` or `add NAME URL`
#[derive(Args)]
pub struct Add {
    name: String,
    /// Its address, or the command that starts it
    #[arg(required = true, value_name = "URL|COMMAND")]
    target: Vec<String>,
    /// A variable for the command; the value may be '${VARIABLE}'
    #[arg(long, short, value_name = "NAME=VALUE")]
    env: Vec<String>,
    /// A header for the address; the value may hold '${VARIABLE}'
    #[arg(long, short = 'H', value_name = "NAME: VALUE")]
    header: Vec<String>,
    /// The variable that holds its bearer token
    #[arg(long, value_name = "VARIABLE")]
    bearer_token_env: Option<String>,
    /// Offer this tool to the model directly; a last * matches any ending
    #[arg(long, value_name = "TOOL")]
    direct: Vec<String>,
}

impl Run for Add {
    fn run(mut self, context: &mut Context) -> Result<u8> {
        let first = self.target.remove(0);
        let is_url = first.contains("://");
        if is_url && !(self.target.is_empty() && self.env.is_empty()) {
            return Err(Error::new(Code::Usage, "a server at an address takes no arguments and no `--env`"));
        }
        if !is_url && (!self.header.is_empty() || self.bearer_token_env.is_some()) {
            return Err(Error::new(Code::Usage, "headers and bearer tokens are for a server at an address")
                .hint("Give a command its token with `--env`."));
        }
        let server = McpServer {
            command: (!is_url).then(|| first.clone()),
            url: is_url.then_some(first),
            args: self.target,
            env: pairs(&self.env, '=', "--env NAME=VALUE")?,
            headers: pairs(&self.header, ':', "--header 'NAME: VALUE'")?,
            bearer_token_env: self.bearer_token_env,
            direct: (!self.direct.is_empty()).then_some(ToolNames(self.direct)),
            ..McpServer::default()
        };
        kioku_config::mcp::add(&context.home()?, &self.name, &server)?;
        let said = format!("Added `{}`. `kioku mcp list --check` tries it.", self.name);
        context.console.report(&entry(&self.name, &server), |_| said)
    }
}

fn pairs(given: &[String], separator: char, form: &str) -> Result<BTreeMap<String, String>> {
    let pair = |text: &String| match text.split_once(separator) {
        Some((name, value)) if !name.trim().is_empty() => Ok((name.trim().to_owned(), value.trim().to_owned())),
        _ => Err(Error::new(Code::Usage, format!("write it as {form}"))),
    };
    given.iter().map(pair).collect()
}

/// Without its variables, headers or query, which may be secret.
fn entry(name: &str, server: &McpServer) -> Value {
    let url = server.url.as_deref().and_then(|url| url.split('?').next());
    let enabled = server.enabled != Some(false) && server.address().is_some();
    json!({ "name": name, "command": server.command, "args": server.args, "url": url, "enabled": enabled })
}

pub(super) fn settings(context: &Context) -> Result<Config> {
    Config::load(&context.home()?, Some(&kioku_workspace::find_root(&context.directory()?)))
}

/// Show the servers that apply here
#[derive(Args)]
pub struct List {
    /// Connect to each, and count its tools
    #[arg(long)]
    check: bool,
}

impl Run for List {
    fn run(self, context: &mut Context) -> Result<u8> {
        let (config, own) = (settings(context)?, Config::load(&context.home()?, None)?);
        config.notices.iter().for_each(|notice| context.console.note(notice));
        let ask = CallLisp { name: "mcp_check".into(), arguments: json!({}), call: "mcp".into(), agent: None };
        let checked = if self.check { context.connect()?.call(&ask)? } else { Value::Null };
        let listed = |(name, server): (&String, &McpServer)| {
            let mut entry = entry(name, server);
            let is_own = own.mcp.servers.get(name).is_some_and(|it| it.address() == server.address());
            entry["source"] = if is_own { "user" } else { "repository" }.into();
            checked[name].as_object().into_iter().flatten().for_each(|(key, value)| entry[key] = value.clone());
            entry
        };
        let servers: Vec<_> = config.mcp.servers.iter().map(listed).collect();
        context.console.report(&servers, |servers| match servers.is_empty() {
            true => "No MCP server is set up. Use `kioku mcp add`, or `kioku mcp import`.".into(),
            false => table(servers.iter().map(row)),
        })?;
        Ok(servers.iter().any(|server| server.get("error").is_some()).into())
    }
}

fn row(server: &Value) -> [String; 4] {
    let words =
        |values: &mut dyn Iterator<Item = &Value>| values.filter_map(Value::as_str).collect::<Vec<_>>().join(" ");
    let args = server["args"].as_array().into_iter().flatten();
    let address = words(&mut [&server["command"], &server["url"]].into_iter().chain(args));
    let state = match server["tools"].as_array() {
        Some(tools) => count(tools.len(), "tool"),
        None if address.is_empty() => "has neither `command` nor `url`".into(),
        None if server["enabled"] == false => "disabled".into(),
        None => one_line(&words(&mut [&server["error"]["message"], &server["error"]["hint"]].into_iter()), 1500),
    };
    let text = |key: &str| server[key].as_str().unwrap_or_default().to_owned();
    [text("name"), text("source"), one_line(&address, 80), state]
}

/// Remove one of your own servers
#[derive(Args)]
pub struct Remove {
    name: String,
}

impl Run for Remove {
    fn run(self, context: &mut Context) -> Result<u8> {
        let home = context.home()?;
        let removed = kioku_config::mcp::remove(&home, &self.name)?;
        let is_shared = Config::load(&home, None)?.mcp.servers.values().any(|other| other.url == removed.url);
        if let Some(url) = super::login::address(context, &self.name, &removed).ok().filter(|_| !is_shared) {
            kioku_config::mcp::Logins::save(&home, url.as_str(), None)?;
        }
        context.console.report(&entry(&self.name, &removed), |_| format!("Removed `{}`.", self.name))
    }
}

/// Copy your servers from Claude Code and Codex
#[derive(Args)]
pub struct Import {
    /// From this one alone
    program: Option<Program>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Program {
    Claude,
    Codex,
}

impl Run for Import {
    fn run(self, context: &mut Context) -> Result<u8> {
        let (home, workspace) = (context.home()?, kioku_workspace::find_root(&context.directory()?));
        let mut found = Vec::new();
        if self.program != Some(Program::Codex) {
            found.push(foreign::in_claude_code(&home, context.env(), &workspace)?);
        }
        if self.program != Some(Program::Claude) {
            found.push(foreign::in_codex(&home, context.env())?);
        }
        Config::load(&home, None)?;
        let (mut imported, mut skipped) = (Vec::new(), Vec::new());
        for found in found {
            skipped.extend(found.skipped);
            for (name, server) in found.servers {
                match kioku_config::mcp::add(&home, &name, &server) {
                    Ok(()) => imported.push(name),
                    Err(error) if matches!(error.code, Code::Conflict | Code::Config) => {
                        skipped.push(format!("`{name}` is left out: {}.", error.message));
                    }
                    Err(error) => return Err(error),
                }
            }
        }
        let said = match imported.is_empty() {
            true if skipped.is_empty() => "Found no MCP server to import.".into(),
            true => "Imported none.".into(),
            false => format!("Imported {}.", imported.join(", ")),
        };
        let report = json!({ "imported": imported, "skipped": skipped });
        context.console.report(&report, |_| [said].into_iter().chain(skipped).collect::<Vec<_>>().join("\n"))
    }
}
