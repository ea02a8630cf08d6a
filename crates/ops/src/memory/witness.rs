//! What counts as evidence in a channel: the human's messages, and what tools returned.

use std::collections::HashMap;

use kioku_memory::{Source, Witness};
use kioku_protocol::event::EventKind;
use kioku_protocol::review::HANDOVER;
use kioku_protocol::text::{head, tail};
use kioku_protocol::world::Sender;
use kioku_protocol::{ChannelId, ParticipantId, Result};
use kioku_skills::own_words;
use kioku_store::{Connection, Sql};
use kioku_world::timeline;
use serde_json::Value;

/// How far back evidence is looked for.
const MAX_EVENTS: u32 = 4000;

/// Their results are a model's words, or instructions.
const HEARSAY: [&str; 8] = ["memory", "delegate", "channel_send", "channels", "inbox", "task", "agenda", "skill"];

/// So much of either end tells which whole result a shortened one stands for.
const END_BYTES: usize = 256;

/// Those after the timeline's event `after`, oldest first. A long result is shortened, as the timeline has it.
pub fn witnesses(db: &Connection, channel: &ChannelId, after: i64) -> Result<Vec<Witness>> {
    gather(db, channel, after, &[])
}

/// With the long results whole, as far as the agent was given them.
pub(super) fn for_agent(db: &Connection, channel: &ChannelId, agent: &ParticipantId) -> Result<Vec<Witness>> {
    let sql = "SELECT item ->> 'text' FROM context WHERE agent = ? AND octet_length(item) > 4096
               AND item ->> 'type' = 'tool_result' ORDER BY id DESC LIMIT 200";
    gather(db, channel, 0, &db.column(sql, [agent])?)
}

fn gather(db: &Connection, channel: &ChannelId, after: i64, whole: &[String]) -> Result<Vec<Witness>> {
    let (mut asked, mut found) = (HashMap::new(), Vec::new());
    for event in timeline::before(db, channel, i64::MAX, MAX_EVENTS)? {
        let (channel, at, is_new) = (event.source.channel, event.at, event.event > Some(after));
        match event.kind {
            EventKind::Message { message } if is_new && message.sender == Sender::Human => {
                let (source, text) =
                    (Source::Human { channel, message: message.id, at }, own_words(message.own_text()));
                let is_own = !text.is_empty() && !text.starts_with(HANDOVER);
                found.extend(is_own.then(|| Witness { source, text: text.into() }));
            }
            EventKind::ToolStart { call, arguments, .. } => drop(asked.insert(call, arguments)),
            EventKind::ToolEnd { call, name, result, op, .. } if is_new && !HEARSAY.contains(&name.as_str()) => {
                let has_its_ends = |text: &&String| {
                    text.starts_with(head(&result, END_BYTES)) && text.ends_with(tail(&result, END_BYTES))
                };
                let result = whole.iter().find(has_its_ends).unwrap_or(&result);
                let text = without_echoes(result, &asked.remove(&call).unwrap_or_default());
                found.push(Witness { source: Source::Tool { channel, tool: name, call, op, at }, text });
            }
            _ => {}
        }
    }
    Ok(found)
}

/// The result's text, less the lines that only repeat what the model passed in, as those of `echo` do.
fn without_echoes(result: &str, arguments: &Value) -> String {
    const MIN_ECHO_BYTES: usize = 6;
    let passed = strings(arguments);
    let result =
        serde_json::from_str(result).ok().filter(Value::is_object).map_or_else(|| result.into(), |it| strings(&it));
    let is_echo = |line: &str| line.trim().len() >= MIN_ECHO_BYTES && passed.contains(line.trim());
    result.split('\n').map(|line| if is_echo(line) { "…" } else { line }).collect::<Vec<_>>().join("\n")
}

fn strings(value: &Value) -> String {
    let field = |(name, value): (&String, &Value)| match value {
        Value::Number(_) | Value::Bool(_) => format!("\"{name}\":{value}"),
        _ => strings(value),
    };
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(strings).collect::<Vec<_>>().join("\n"),
        Value::Object(fields) => fields.iter().map(field).collect::<Vec<_>>().join("\n"),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}
