//! Measuring what an agent's model is sent, by kind.

use std::collections::{BTreeMap, HashMap};

use kioku_llm::Item;
use kioku_ops::Call;
use kioku_protocol::Result;
use kioku_protocol::inspect::{Census, Part};

use crate::prompt::Prompt;
use crate::view::{Entry, Kind, View};

/// Of the agent that makes `call`.
pub fn census(call: &Call) -> Result<Census> {
    let view = call.services.store.read(|db| View::load(db, &call.actor.participant))?;
    let mut parts = BTreeMap::new();
    let mut add = |kind: &str, bytes: usize| {
        let part = parts.entry(kind.to_owned()).or_insert_with(|| Part { kind: kind.into(), items: 0, bytes: 0 });
        (part.items, part.bytes) = (part.items + usize::from(bytes > 0), part.bytes + bytes);
    };
    let Prompt { system, tools, .. } = Prompt::new(call);
    add("system prompt", system.len());
    for tool in tools {
        add("tool definitions", tool.name.len() + tool.description.len() + tool.schema.to_string().len());
    }
    let (mut tool_of, mut image_count, mut reported_tokens) = (HashMap::new(), 0, None);
    for Entry { item, kind, .. } in view.entries {
        match item {
            Item::User { text, images } => {
                let name = match kind {
                    Kind::Conversation => "messages and notices",
                    Kind::Briefing => "instructions and surroundings",
                    Kind::Summary => "summary and kept messages",
                };
                add(name, text.len());
                image_count += images.len();
            }
            Item::Assistant(reply) => {
                add("replies", reply.text.len());
                add("reasoning", reply.reasoning.len());
                reported_tokens = reply
                    .usage
                    .input
                    .map(|input| input.saturating_add(reply.usage.output.unwrap_or(0)))
                    .or(reported_tokens);
                for tool_call in reply.calls {
                    add("tool calls", tool_call.name.len() + tool_call.arguments.len());
                    tool_of.insert(tool_call.id, tool_call.name);
                }
            }
            Item::ToolResult { call_id, text, images, .. } => {
                add(&format!("results of {}", tool_of.get(&call_id).map_or("tools", String::as_str)), text.len());
                image_count += images.len();
            }
        }
    }
    let mut parts: Vec<_> = parts.into_values().filter(|part| part.bytes > 0).collect();
    parts.sort_by_key(|part| std::cmp::Reverse(part.bytes));
    Ok(Census { agent: call.seat.participant.handle.clone(), parts, images: image_count, reported_tokens })
}
