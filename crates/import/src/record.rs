//! One line of a history, in terms that fit all three programs.

use std::path::PathBuf;

use kioku_protocol::Millis;
use kioku_protocol::import::Program;
use serde_json::Value;

use crate::{Part, claude, codex, pi};

const IMAGE: &str = "[an image, not imported]";

#[derive(Default)]
pub struct Record {
    pub id: Option<String>,
    pub link: Link,
    /// Records with the same step are pieces of one reply.
    pub step: Option<String>,
    pub thread: Thread,
    pub header: Option<Header>,
    pub title: Option<String>,
    pub parts: Vec<Part>,
    /// For a summary, the ID of the first record that stays beside it.
    pub keeps_from: Option<String>,
    /// It is, or holds, something that we cannot read.
    pub unknown: bool,
}

/// Where a record hangs in its session's tree.
#[derive(Default)]
pub enum Link {
    /// After the record before it.
    #[default]
    Next,
    Root,
    After(String),
    /// In one step with that record.
    With(String),
    /// Before the last so many prompts.
    Back(usize),
    /// Nowhere: it is about the file.
    Outside,
}

/// Which of a file's sessions a record is of.
#[derive(Default)]
pub enum Thread {
    #[default]
    Main,
    Named(String),
    /// The side conversation of the record that it follows, or else a new one.
    Side,
}

#[derive(Default, Clone)]
pub struct Header {
    pub id: String,
    pub parent: Option<String>,
    pub delegated: bool,
    pub directory: Option<PathBuf>,
    /// The session whose file holds this one's start, and the ordinal at which that start ends.
    pub base: Option<(String, u64)>,
    /// The records before this ordinal are copies of the parent's.
    pub own_from: u64,
}

impl Record {
    pub fn read(program: Program, line: &Value) -> Self {
        let mut record = match program {
            Program::Codex => codex::read(line),
            Program::Claude => claude::read(line),
            Program::Pi => pi::read(line),
        };
        record.parts.retain(|part| !part.is_blank());
        record
    }

    pub fn of(parts: impl IntoIterator<Item = Part>) -> Self {
        Self { parts: parts.into_iter().collect(), ..Self::default() }
    }

    pub fn unknown() -> Self {
        Self { unknown: true, ..Self::default() }
    }

    /// A reply whose content is a list of blocks, as Claude Code and pi write it.
    pub fn reply(content: &Value) -> Self {
        let mut record = Self::of(content.as_str().map(|text| Part::Reply(text.into())));
        for block in list(content) {
            match text(&block["type"]) {
                "text" => record.parts.push(Part::Reply(text(&block["text"]).into())),
                "thinking" => record.parts.push(Part::Reasoning(text(&block["thinking"]).into())),
                "tool_use" => record.parts.push(call(&block["id"], text(&block["name"]), block["input"].clone())),
                "toolCall" => record.parts.push(call(&block["id"], text(&block["name"]), block["arguments"].clone())),
                "redacted_thinking" => {}
                _ => record.unknown = true,
            }
        }
        record
    }
}

/// The program that writes such a line, where only one does.
pub fn recognize(line: &Value) -> Option<Program> {
    match text(&line["type"]) {
        _ if codex::header(line).is_some() => Some(Program::Codex),
        "session" if line["id"].is_string() => Some(Program::Pi),
        "summary" | "file-history-snapshot" => Some(Program::Claude),
        kind => (!kind.is_empty() && line["sessionId"].is_string()).then_some(Program::Claude),
    }
}

/// Arguments become a JSON object, as providers demand.
pub fn call(id: &Value, name: &str, arguments: Value) -> Part {
    let arguments = match arguments {
        Value::Object(_) => arguments,
        Value::Null => serde_json::json!({}),
        other => serde_json::json!({ "input": other }),
    };
    Part::Call { id: text(id).into(), name: name.into(), arguments }
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn name(value: &Value) -> Option<String> {
    value.as_str().filter(|name| !name.is_empty()).map(String::from)
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn directory(value: &Value) -> Option<PathBuf> {
    Some(PathBuf::from(text(value))).filter(|path| path.is_absolute())
}

/// A text, or the texts in a list of blocks.
pub fn texts(content: &Value) -> Vec<&str> {
    let blocks = list(content).iter().filter_map(|block| match text(&block["type"]) {
        "image" | "input_image" => Some(IMAGE),
        "document" => Some("[a document, not imported]"),
        _ => block["text"].as_str(),
    });
    content.as_str().into_iter().chain(blocks).collect()
}

pub fn flat(content: &Value) -> String {
    texts(content).join("\n")
}

pub fn starts_with_any(text: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| text.trim_start().starts_with(start))
}

pub fn time(line: &Value) -> Option<Millis> {
    let stamp = &line["timestamp"];
    stamp.as_i64().or_else(|| Some(text(stamp).parse::<jiff::Timestamp>().ok()?.as_millisecond()))
}
