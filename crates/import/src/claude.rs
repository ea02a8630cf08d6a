//! Claude Code's transcripts: a tree of records, one for each block of a reply, with subagents as side chains.

use serde_json::Value;

use crate::Part;
use crate::record::{Header, Link, Record, Thread, directory, flat, list, name, starts_with_any, text, texts};

/// Claude Code writes these in the user's name.
const NOTICES: &[&str] = &["<command-", "<local-command-", "<bash-", "<task-notification>", "[Request interrupted"];

pub fn read(line: &Value) -> Record {
    let (message, attachment) = (&line["message"], &line["attachment"]);
    let titled = |title| Record { title: name(title), ..Record::default() };
    let mut record = match text(&line["type"]) {
        "user" => user(line, &message["content"]),
        "assistant" if message["model"] == "<synthetic>" => Record::of([Part::Notice(flat(&message["content"]))]),
        "assistant" => Record { step: name(&message["id"]), ..Record::reply(&message["content"]) },
        // Typed while the model worked.
        "attachment" if attachment["type"] == "queued_command" => user(line, &attachment["prompt"]),
        "custom-title" => titled(&line["customTitle"]),
        "attachment"
        | "system"
        | "progress"
        | "summary"
        | "ai-title"
        | "file-history-snapshot"
        | "queue-operation"
        | "last-prompt"
        | "permission-mode"
        | "agent-name"
        | "tag"
        | "pr-link" => Record::default(),
        _ => Record::unknown(),
    };
    record.id = name(&line["uuid"]);
    record.link = match name(&line["parentUuid"]) {
        _ if record.id.is_none() => Link::Outside,
        // Calls made together fan out, with each result under its own call.
        Some(parent) if matches!(record.parts.first(), Some(Part::Result { .. })) => Link::With(parent),
        Some(parent) => Link::After(parent),
        None if line["subtype"] == "compact_boundary" => {
            name(&line["logicalParentUuid"]).map_or(Link::Next, Link::After)
        }
        None => Link::Root,
    };
    if line["isSidechain"] == true {
        record.thread = name(&line["agentId"]).map_or(Thread::Side, Thread::Named);
    }
    record.header = name(&line["sessionId"]).filter(|_| record.id.is_some()).map(|id| Header {
        id,
        directory: directory(&line["cwd"]),
        ..Header::default()
    });
    record
}

fn user(line: &Value, content: &Value) -> Record {
    if line["isCompactSummary"] == true {
        return Record::of([Part::Summary { text: flat(content), keeps_prompts: false }]);
    }
    let results = list(content).iter().filter(|block| block["type"] == "tool_result").map(|block| Part::Result {
        id: text(&block["tool_use_id"]).into(),
        text: flat(&block["content"]),
        is_error: block["is_error"] == true,
    });
    if line["isMeta"] == true {
        return Record::of(results.chain([Part::Background(flat(content))]));
    }
    let is_reminder =
        |block: &str| starts_with_any(block, &["<system-reminder>", "<ide_"]) && block.trim_end().ends_with('>');
    let blocks = texts(content).into_iter().filter(|block| !is_reminder(block));
    let (notices, typed): (Vec<_>, Vec<_>) = blocks.partition(|block| starts_with_any(block, NOTICES));
    Record::of(results.chain([Part::Notice(notices.join("\n")), Part::Prompt(typed.join("\n"))]))
}
