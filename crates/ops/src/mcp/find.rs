//! Looking through the servers' tools.

use std::fmt::Write;

use futures_util::future::join_all;
use kioku_config::mcp::lisp_name;
use kioku_mcp::Tool;
use kioku_protocol::text::{count, head, one_line};
use kioku_protocol::{Error, Result};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Source, named, sources, unless_interrupted};
use crate::{Call, Kind, Offered, Operation, Output};

const PREFIX: &str = "mcp:";
const MAX_LINES: usize = 40;
const MAX_DESCRIPTION_BYTES: usize = 4000;

/// Lists the MCP tools that match `query`, with their schemas.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct McpTools {
    query: Option<String>,
}

impl Operation for McpTools {
    const NAME: &str = "mcp_tools";
    const KIND: Kind = Kind::Read;
    const OFFERED: Offered = Offered::Never;
    const PART_OF: &str = "mcp";

    async fn run(self, call: &Call) -> Result<Output> {
        let entry = |tool: Tool| {
            json!({
                "name": tool.function, "original_name": tool.name, "description": tool.description,
                "schema": tool.schema, "read_only": tool.is_read_only,
            })
        };
        let found = search(call, self.query.as_deref().unwrap_or_default()).await?;
        Ok(Output::Json(found.tools.into_iter().map(entry).collect()))
    }
}

/// Connects to each MCP server, and gives its tools' names or its error.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct McpCheck {}

impl Operation for McpCheck {
    const NAME: &str = "mcp_check";
    const KIND: Kind = Kind::Read;
    const OFFERED: Offered = Offered::Never;
    const PART_OF: &str = "mcp";

    async fn run(self, call: &Call) -> Result<Output> {
        let checks: Vec<_> = sources(call).map(check).collect();
        Ok(Output::Json(join_all(checks).await.into_iter().collect()))
    }
}

async fn check(source: Source<'_>) -> (&str, Value) {
    let listed = async { unless_interrupted(source.call, source.server()?.list_again()).await };
    let found = match listed.await {
        Ok(tools) => json!({ "tools": usable(source, &tools).map(|tool| tool.name).collect::<Vec<_>>() }),
        Err(error) => json!({ "error": error }),
    };
    (source.name, found)
}

#[derive(Default)]
struct Found {
    /// The best first.
    tools: Vec<Tool>,
    /// Of the servers whose tools are unknown.
    errors: Vec<Error>,
}

fn usable(source: Source<'_>, tools: &[Tool]) -> impl Iterator<Item = Tool> {
    let usable = tools.iter().filter(move |tool| source.is_usable(tool));
    usable.map(move |tool| Tool { is_read_only: source.is_read_only(tool), ..tool.clone() })
}

/// `query` is `SERVER/TOOL`, `SERVER/WORDS` or words. Only a server that it names is waited for.
async fn search(call: &Call, query: &str) -> Result<Found> {
    let mut found = Found::default();
    let words = if let Some((server, rest)) = query.split_once('/') {
        let source = Source::named(call, server)?;
        found.tools = usable(source, &source.tools().await?).collect();
        if let Some(tool) = named(&found.tools, rest) {
            return Ok(Found { tools: vec![tool.clone()], ..found });
        }
        rest
    } else {
        let asked: Vec<_> = sources(call).map(Source::tools_at_hand).collect();
        let listed = join_all(asked).await;
        for (source, tools) in sources(call).zip(listed) {
            match tools {
                Ok(tools) => found.tools.extend(usable(source, &tools)),
                Err(error) => found.errors.push(error),
            }
        }
        query
    };
    found.tools = ranked(found.tools, words);
    Ok(found)
}

/// Those that have any of the words. One in the name counts double.
pub(super) fn ranked(tools: Vec<Tool>, words: &str) -> Vec<Tool> {
    let words = words.to_lowercase();
    let words: Vec<_> = words.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let score = |tool: &Tool| -> usize {
        let description = tool.description.to_lowercase();
        words
            .iter()
            .map(|word| 2 * usize::from(tool.function.contains(word)) + usize::from(description.contains(word)))
            .sum()
    };
    let mut scored: Vec<_> = tools.into_iter().map(|tool| (score(&tool), tool)).collect();
    scored.retain(|(score, _)| *score > 0 || words.is_empty());
    scored.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
    scored.into_iter().map(|(_, tool)| tool).collect()
}

/// What was found, for a model. Each name gets `prefix`.
pub(super) async fn text(call: &Call, query: &str, prefix: &str) -> Result<String> {
    let Found { tools, errors } = search(call, query).await?;
    let mut text = match tools.as_slice() {
        [] if sources(call).next().is_none() => "There are no MCP servers. `kioku mcp add` adds one.".into(),
        [] => "No tool matches.".into(),
        [only] => in_full(only, prefix),
        many if query.is_empty() && many.len() > MAX_LINES => by_server(many, prefix),
        many => lines(many, prefix),
    };
    errors.iter().try_for_each(|error| write!(text, "\nLeft out: {error}")).map_err(Error::internal)?;
    Ok(text)
}

fn in_full(tool: &Tool, prefix: &str) -> String {
    let usage = match prefix {
        "" => tool.function.clone(),
        _ => {
            let names = tool.schema["properties"].as_object().into_iter().flat_map(|properties| properties.keys());
            let keys: String = names.map(|name| format!(" {}", lisp_name(name))).collect();
            format!("({prefix}{} &key{keys}) returns its text, and the whole result as a second value.", tool.function)
        }
    };
    let effect = if tool.is_read_only { "Changes nothing." } else { "May change things." };
    format!("{usage}\n{}\n{effect} Arguments: {}", head(&tool.description, MAX_DESCRIPTION_BYTES), tool.schema)
}

fn lines(tools: &[Tool], prefix: &str) -> String {
    let line = |tool: &Tool| format!("{prefix}{}  {}\n", tool.function, one_line(&tool.description, 100));
    let more = match tools.len().saturating_sub(MAX_LINES) {
        0 => String::new(),
        rest => format!("And {rest} more: add words to find them. "),
    };
    tools.iter().take(MAX_LINES).map(line).collect::<String>() + &more + "Look one up by name for its arguments."
}

fn by_server(tools: &[Tool], prefix: &str) -> String {
    let parts: Vec<_> = tools.iter().filter_map(|tool| tool.function.split_once('/')).collect();
    let line = |group: &[(&str, &str)]| {
        let names = group.iter().map(|(_, name)| *name).collect::<Vec<_>>().join(" ");
        format!("{prefix}{}/  {}: {}\n", group[0].0, count(group.len(), "tool"), one_line(&names, 800))
    };
    let lines: String = parts.chunk_by(|a, b| a.0 == b.0).map(line).collect();
    format!("{lines}Look up {prefix}SERVER/TOOL for its arguments, or {prefix}WORDS to search.")
}

/// The answer of `lisp_describe`, if `symbol` asks for MCP tools.
pub(crate) async fn describe(call: &Call, symbol: &str) -> Option<Result<String>> {
    let symbol = symbol.trim_matches([' ', '\'', '#', '(', ')']).to_lowercase();
    let symbol = symbol.strip_prefix("kioku.").unwrap_or(&symbol);
    let query = match symbol.strip_prefix(PREFIX).map(|rest| rest.trim_start_matches(':')) {
        Some("call" | "tools") => return None,
        Some(rest) => rest,
        None if symbol == "mcp" && sources(call).next().is_some() => "",
        None => symbol.split_once('/').filter(|(server, _)| Source::named(call, server).is_ok()).and(Some(symbol))?,
    };
    Some(text(call, query, PREFIX).await)
}

/// The tools that a name unknown to Lisp may mean.
pub(crate) async fn matches_for(call: &Call, name: &str) -> Option<String> {
    let tools = search(call, name).await.ok()?.tools;
    (!tools.is_empty()).then(|| format!("\nMCP tools like it:\n{}", lines(&tools[..tools.len().min(10)], PREFIX)))
}
