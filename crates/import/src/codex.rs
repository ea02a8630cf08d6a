//! Codex's rollout files: `{timestamp, type, payload}` a line, or bare items in the oldest.

use serde_json::Value;

use crate::Part;
use crate::record::{Header, Link, Record, call, directory, flat, list, name, starts_with_any, text, texts};

/// Codex sends these in the user's name. kioku gives the model its own.
const BRIEFINGS: &[&str] =
    &["<environment_context>", "<user_instructions>", "# AGENTS.md instructions", "<skill>", "<image", "</image>"];
const NOTICES: &[&str] = &["<turn_aborted>", "<subagent_notification>", "<user_shell_command>", "<user_action>"];

pub fn read(line: &Value) -> Record {
    let payload = &line["payload"];
    if let Some(header) = header(line) {
        return Record { header: Some(header), ..Record::default() };
    }
    match text(&line["type"]) {
        // The summary follows in a record of its own.
        "response_item" if line["metadata"]["compaction_output"] == true => Record::default(),
        "response_item" => item(payload),
        // One that only OpenAI can read has no text, and so replaces nothing.
        "compacted" => Record::of([Part::Summary { text: text(&payload["message"]).into(), keeps_prompts: true }]),
        "event_msg" => event(payload),
        "turn_context" | "world_state" | "token_usage_record" => Record::default(),
        "" if line["record_type"] == "state" => Record::default(),
        _ => item(line),
    }
}

pub fn header(line: &Value) -> Option<Header> {
    let meta = match text(&line["type"]) {
        "session_meta" => &line["payload"],
        "" if line.get("instructions").is_some() && line["timestamp"].is_string() => line,
        _ => return None,
    };
    let subagent = &meta["source"]["subagent"];
    let spawner = name(&meta["parent_thread_id"]).or_else(|| name(&subagent["thread_spawn"]["parent_thread_id"]));
    let base = &meta["history_base"];
    Some(Header {
        id: name(&meta["id"])?,
        delegated: spawner.is_some() || !subagent.is_null(),
        parent: spawner.or_else(|| name(&meta["forked_from_id"])),
        directory: directory(&meta["cwd"]),
        base: name(&base["thread_id"]).zip(base["end_ordinal_exclusive"].as_u64()),
        own_from: meta["subagent_history_start_ordinal"].as_u64().unwrap_or(0),
    })
}

/// The other events repeat the items, or show progress.
fn event(event: &Value) -> Record {
    match text(&event["type"]) {
        "thread_rolled_back" => {
            Record { link: Link::Back(event["num_turns"].as_u64().unwrap_or(0) as usize), ..Record::default() }
        }
        "thread_name_updated" => Record { title: name(&event["thread_name"]), ..Record::default() },
        _ => Record::default(),
    }
}

fn item(item: &Value) -> Record {
    let (id, tool) = (&item["call_id"], text(&item["name"]));
    Record::of([match (text(&item["type"]), text(&item["role"])) {
        ("message", "user") => return user(item),
        ("message", "assistant") => Part::Reply(flat(&item["content"])),
        ("reasoning", _) => Part::Reasoning([texts(&item["summary"]), texts(&item["content"])].concat().join("\n")),
        ("function_call", _) => {
            let arguments = &item["arguments"];
            call(id, tool, serde_json::from_str(text(arguments)).unwrap_or_else(|_| arguments.clone()))
        }
        ("custom_tool_call", _) => call(id, tool, item["input"].clone()),
        ("local_shell_call", _) => call(id, "shell", item["action"].clone()),
        ("function_call_output" | "custom_tool_call_output", _) => {
            let output = &item["output"];
            let content = output.get("content").unwrap_or(output);
            Part::Result { id: text(id).into(), text: flat(content), is_error: output["success"] == false }
        }
        ("web_search_call", _) => Part::Notice(format!("Searched the web: {}", item["action"])),
        ("message" | "ghost_snapshot" | "compaction" | "tool_search_call" | "tool_search_output", _) => {
            return Record::default();
        }
        _ => return Record::unknown(),
    }])
}

fn user(item: &Value) -> Record {
    // Newer versions say where each block came from.
    let kinds = list(&item["internal_chat_message_metadata_passthrough"]["content_item_kinds"]);
    let (mut typed, mut notices) = (Vec::new(), Vec::new());
    for (index, block) in texts(&item["content"]).into_iter().enumerate() {
        match kinds.get(index).map_or("unknown", text) {
            "user.text" => typed.push(block),
            _ if starts_with_any(block, NOTICES) => notices.push(block),
            _ if starts_with_any(block, BRIEFINGS) => {}
            kind if kind == "unknown" || kind.starts_with("user.") => typed.push(block),
            _ => {}
        }
    }
    Record::of([Part::Notice(notices.join("\n")), Part::Prompt(typed.join("\n"))])
}
