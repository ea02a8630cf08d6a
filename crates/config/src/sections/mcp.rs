//! `[mcp]` and `[mcp.servers.NAME]`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::values;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mcp {
    /// How long anything but a use of that very server waits for its first list of tools.
    pub wait_ms: u32,
    pub servers: BTreeMap<String, McpServer>,
}

impl Default for Mcp {
    fn default() -> Self {
        Self { wait_ms: 3000, servers: BTreeMap::new() }
    }
}

/// As written: `${VARIABLE}` is expanded when the server starts.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct McpServer {
    pub command: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub env: BTreeMap<String, String>,
    pub cwd: Option<String>,

    pub url: Option<String>,
    #[serde(deserialize_with = "values::headers", skip_serializing_if = "BTreeMap::is_empty")]
    pub headers: BTreeMap<String, String>,
    #[serde(deserialize_with = "values::variable_name")]
    pub bearer_token_env: Option<String>,

    pub enabled: Option<bool>,
    pub start_timeout_s: Option<u32>,
    pub timeout_s: Option<u32>,
    pub enabled_tools: Option<ToolNames>,
    pub disabled_tools: Option<ToolNames>,
    /// Offered to the model as tools of their own.
    pub direct: Option<ToolNames>,
    /// Need a person's approval.
    pub ask: Option<ToolNames>,
    /// Those that change nothing, in place of the server's own word.
    pub read_only: Option<ToolNames>,
}

/// Tools by the server's names for them. One that ends in `*` is a prefix.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ToolNames(pub Vec<String>);

impl ToolNames {
    pub fn has(&self, tool: &str) -> bool {
        self.0.iter().any(|name| name.strip_suffix('*').map_or(name == tool, |prefix| tool.starts_with(prefix)))
    }
}
