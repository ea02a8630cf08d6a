//! The tools of the user's MCP servers: finding them, offering them and calling them.

mod find;
mod invoke;
mod offer;
mod result;

use std::sync::Arc;
use std::time::Duration;

use kioku_config::{McpServer, ToolNames};
use kioku_mcp::{Launch, Server, Tool};
use kioku_protocol::{Code, Error, Result};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::lisp::given;
use crate::table::{Declared, declare};
use crate::{Call, Kind, Offered, Operation, Output};
pub(crate) use find::{describe, matches_for};
pub use offer::{Offer, is_direct, prepare};
pub(crate) use offer::{is_finder, redirect};
pub(crate) use result::saved_image;

pub(crate) fn operations() -> Vec<Declared> {
    vec![declare::<Mcp>(), declare::<find::McpTools>(), declare::<find::McpCheck>()]
}

/// Finds the tools of the user's MCP servers, or calls one.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Mcp {
    /// Words, or SERVER/ to list its tools, or SERVER/TOOL for its arguments.
    find: Option<String>,
    /// SERVER/TOOL to call.
    tool: Option<String>,
    arguments: Option<Map<String, Value>>,
}

impl Operation for Mcp {
    const NAME: &str = "mcp";
    const KIND: Kind = Kind::Effect;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, call: &Call) -> Result<Output> {
        match given(&self.tool) {
            Some(name) => invoke::invoke(call, name, self.arguments.unwrap_or_default()).await,
            None => find::text(call, given(&self.find).unwrap_or_default(), "").await.map(Output::Text),
        }
    }
}

/// A server as one caller may use it.
#[derive(Clone, Copy)]
struct Source<'a> {
    call: &'a Call,
    name: &'a str,
    table: &'a McpServer,
}

fn sources(call: &Call) -> impl Iterator<Item = Source<'_>> {
    let active = call.config.mcp.active().filter(|_| call.may_use(Mcp::NAME));
    active.map(move |(name, table)| Source { call, name, table })
}

impl<'a> Source<'a> {
    fn named(call: &'a Call, name: &str) -> Result<Self> {
        let spelled = kioku_config::mcp::lisp_name;
        sources(call).find(|source| spelled(source.name) == spelled(name)).ok_or_else(|| {
            let names: Vec<_> = sources(call).map(|source| source.name).collect();
            let hint = match names.is_empty() {
                true => "A person can add one with `kioku mcp add`.".into(),
                false => format!("A tool is SERVER/TOOL, and the servers are: {}.", names.join(", ")),
            };
            Error::new(Code::NotFound, format!("there is no MCP server `{name:.80}`")).hint(hint)
        })
    }

    fn server(self) -> Result<Arc<Server>> {
        let Self { call, name, table } = self;
        let launch = Launch::new(name, table, &call.actor.workspace, &call.origin.env, call.command_env())?;
        Ok(call.services.mcp.get(launch))
    }

    /// Starts it if need be, and waits for that.
    async fn tools(self) -> Result<Arc<[Tool]>> {
        unless_interrupted(self.call, self.server()?.tools()).await
    }

    /// Waits only briefly.
    async fn tools_at_hand(self) -> Result<Arc<[Tool]>> {
        let wait = Duration::from_millis(self.call.config.mcp.wait_ms.into());
        unless_interrupted(self.call, self.server()?.tools_within(wait)).await
    }

    fn is_enabled(self, tool: &Tool) -> bool {
        self.table.enabled_tools.as_ref().is_none_or(|names| names.has(&tool.name))
            && !is_among(&self.table.disabled_tools, tool)
    }

    fn is_read_only(self, tool: &Tool) -> bool {
        self.table.read_only.as_ref().map_or(tool.is_read_only, |names| names.has(&tool.name))
    }

    fn is_usable(self, tool: &Tool) -> bool {
        self.is_enabled(tool) && (self.is_read_only(tool) || !self.call.actor.policy.is_read_only())
    }
}

fn is_among(names: &Option<ToolNames>, tool: &Tool) -> bool {
    names.as_ref().is_some_and(|names| names.has(&tool.name))
}

/// By its name in Lisp or on the server, or else by a spelling of either that no other shares.
fn named<'a>(tools: &'a [Tool], name: &str) -> Option<&'a Tool> {
    let spelled = kioku_config::mcp::lisp_name(name);
    let by_function = |tool: &&Tool| tool.function.split_once('/').is_some_and(|(_, own)| own == spelled);
    tools.iter().find(|tool| tool.name == name).or_else(|| tools.iter().find(by_function))
}

async fn unless_interrupted<T>(call: &Call, work: impl Future<Output = Result<T>>) -> Result<T> {
    let done = call.actor.cancel.run_until_cancelled(Box::pin(work)).await;
    done.unwrap_or_else(|| Err(Error::new(Code::Cancelled, "interrupted while waiting for an MCP server")))
}
