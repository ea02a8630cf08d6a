//! pi's session files: a header, then a tree of entries (a plain list in version 1).

use serde_json::Value;

use crate::Part;
use crate::record::{Header, Link, Record, directory, flat, name, text};

pub fn read(line: &Value) -> Record {
    let summary = || text(&line["summary"]).to_owned();
    let record = match text(&line["type"]) {
        "session" => return Record { header: header(line), link: Link::Outside, ..Record::default() },
        "message" => message(&line["message"]),
        "custom_message" => custom(line),
        "compaction" => Record {
            keeps_from: name(&line["firstKeptEntryId"]),
            ..Record::of([Part::Summary { text: summary(), keeps_prompts: false }])
        },
        "branch_summary" => Record::of([Part::Notice(format!("A summary of the branch left behind:\n{}", summary()))]),
        "session_info" => Record { title: name(&line["name"]), ..Record::default() },
        "model_change" | "thinking_level_change" | "label" | "custom" => Record::default(),
        _ => Record::unknown(),
    };
    let link = line.get("parentId").map_or(Link::Next, |parent| name(parent).map_or(Link::Root, Link::After));
    Record { id: name(&line["id"]), link, ..record }
}

fn header(line: &Value) -> Option<Header> {
    // The parent is given as its file, `TIME_ID.jsonl`.
    let file = name(&line["parentSession"]).or_else(|| name(&line["branchedFrom"]));
    let parent = file.and_then(|file| Some(file.strip_suffix(".jsonl")?.rsplit_once("Z_")?.1.to_owned()));
    Some(Header { id: name(&line["id"])?, parent, directory: directory(&line["cwd"]), ..Header::default() })
}

fn message(message: &Value) -> Record {
    let content = &message["content"];
    match text(&message["role"]) {
        "user" => Record::of([Part::Prompt(flat(content))]),
        "assistant" => Record::reply(content),
        "toolResult" => Record::of([Part::Result {
            id: text(&message["toolCallId"]).into(),
            text: flat(content),
            is_error: message["isError"] == true,
        }]),
        // The user kept its output from the model, and a channel's messages are open to agents.
        "bashExecution" if message["excludeFromContext"] == true => Record::default(),
        "bashExecution" => {
            let (command, output) = (text(&message["command"]), text(&message["output"]));
            Record::of([Part::Notice(format!("The user ran `{command}`:\n{output}"))])
        }
        "custom" | "hookMessage" => custom(message),
        _ => Record::unknown(),
    }
}

/// An extension's message.
fn custom(message: &Value) -> Record {
    let text = flat(&message["content"]);
    Record::of([if message["display"] == true { Part::Notice(text) } else { Part::Background(text) }])
}
