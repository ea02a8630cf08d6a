//! The provider's own web search: its tool, and what it leaves in a reply.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::{Api, Model, Reply};

pub(crate) fn tool(model: &Model) -> Option<Value> {
    match model.api {
        Api::Responses if model.web_search => Some(json!({"type": "web_search"})),
        Api::Anthropic if model.web_search => Some(json!({"type": "web_search_20250305", "name": "web_search"})),
        _ => None,
    }
}

/// Anthropic leaves a search open when it pauses or a tool of ours is called, and then refuses any history in which
/// the user speaks before its result. Without the block, the model asks again if it still wants to.
pub(crate) fn drop_unanswered(blocks: &mut Vec<Value>) {
    let answered: Vec<_> = blocks.iter().map(|block| block["tool_use_id"].clone()).collect();
    let count = blocks.len();
    blocks.retain(|block| block["type"] != "server_tool_use" || answered.contains(&block["id"]));
    // No message may end with thinking.
    while blocks.len() < count
        && blocks.last().is_some_and(|block| block["type"] == "thinking" || block["type"] == "redacted_thinking")
    {
        blocks.pop();
    }
}

impl Reply {
    /// What the provider searched the web for, or opened there.
    pub fn searches(&self) -> Vec<&str> {
        let asked = self.native.iter().filter_map(|part| match part["type"].as_str()? {
            "server_tool_use" => part["input"]["query"].as_str(),
            "web_search_call" => part["action"]["query"].as_str().or(part["action"]["url"].as_str()),
            _ => None,
        });
        asked.collect()
    }

    /// The addresses that the text cites, each once.
    pub fn sources(&self) -> Vec<&str> {
        let items = self.native.iter().filter_map(|part| part["content"].as_array()).flatten();
        let lists = self.native.iter().map(|block| &block["citations"]).chain(items.map(|part| &part["annotations"]));
        let mut seen = HashSet::new();
        let cited = lists.filter_map(Value::as_array).flatten().filter_map(|citation| citation["url"].as_str());
        cited.filter(|url| seen.insert(*url)).collect()
    }
}
