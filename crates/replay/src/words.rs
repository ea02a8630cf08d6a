//! An entry in words, the same in the terminal and on the page.

use kioku_protocol::replay::{Entry, Recording, What};
use kioku_protocol::text::{count, one_line};
use kioku_protocol::turn::Usage;
use serde_json::{Value, json};

const GIST_CHARS: usize = 100;

pub const INCOMPLETE: &str = "This recording is incomplete: it reached a size limit, and the work went on without it.";

#[derive(Default)]
pub struct Described {
    pub title: String,
    /// One line.
    pub gist: String,
    pub duration_ms: Option<u64>,
    pub tokens: String,
    pub has_failed: bool,
    /// Each text in full, under its name.
    pub bodies: Vec<(&'static str, String)>,
}

pub fn describe(entry: &Entry) -> Described {
    let titled = |title: String, name, text: &str| Described {
        title,
        gist: one_line(text, GIST_CHARS),
        bodies: Vec::from_iter((!text.is_empty()).then(|| (name, text.to_owned()))),
        ..Described::default()
    };
    match &entry.what {
        What::TurnStart(setting) => Described {
            title: format!("turn {}", entry.turn),
            gist: format!("@{} in {}", entry.agent, setting.directory.display()),
            ..Described::default()
        },
        What::Message { from, text } => titled(format!("from @{from}"), "message", text),
        What::Model { model, duration_ms, usage, text } => {
            Described { duration_ms: Some(*duration_ms), tokens: tokens(usage), ..titled(model.clone(), "reply", text) }
        }
        What::Tool(tool) => {
            let first = tool.arguments.as_object().and_then(|fields| fields.values().find_map(Value::as_str));
            let bodies = [("arguments", &tool.arguments), ("result", &tool.result)].into_iter();
            Described {
                title: one_line(&tool.name, GIST_CHARS) + if tool.ok { "" } else { " (failed)" },
                gist: one_line(first.unwrap_or_default(), GIST_CHARS),
                duration_ms: Some(tool.duration_ms),
                has_failed: !tool.ok,
                bodies: bodies.filter(|(_, body)| !body.is_null()).map(|(name, body)| (name, outline(body))).collect(),
                ..Described::default()
            }
        }
        What::TurnEnd { status, error } => Described {
            has_failed: *status != kioku_protocol::turn::TurnStatus::Completed,
            ..titled(json!(status).as_str().unwrap_or_default().replace('_', " "), "error", error)
        },
    }
}

/// The whole recording in a line.
pub fn totals(recording: &Recording, entries: &[Entry]) -> String {
    let (mut used, mut calls, mut in_model, mut in_tools) = (Usage::default(), 0, 0, 0);
    for entry in entries {
        match &entry.what {
            What::Model { duration_ms, usage, .. } => {
                in_model += duration_ms;
                used += *usage;
            }
            What::Tool(tool) => (calls, in_tools) = (calls + 1, in_tools + tool.duration_ms),
            _ => {}
        }
    }
    format!(
        "{}, {} ({}; tokens: {}), {} ({})",
        count(recording.turns as usize, "turn"),
        count(recording.steps as usize, "model call"),
        duration(in_model),
        tokens(&used),
        count(calls, "tool call"),
        duration(in_tools)
    )
}

pub fn duration(ms: u64) -> String {
    if ms < 1000 { format!("{ms} ms") } else { format!("{:.1} s", ms as f64 / 1000.0) }
}

fn tokens(usage: &Usage) -> String {
    let known = |count: Option<u64>| count.map_or("?".into(), |count| count.to_string());
    let cached = usage.cached.filter(|cached| *cached > 0).map(|cached| format!(" ({cached} cached)"));
    format!("{} in{}, {} out", known(usage.input), cached.unwrap_or_default(), known(usage.output))
}

/// A field on each line, and a text of several lines as it reads.
pub fn outline(value: &Value) -> String {
    let field = |(name, value): (&String, &Value)| match value {
        Value::String(text) if text.contains('\n') => format!("{name}:\n  {}\n", text.replace('\n', "\n  ")),
        Value::String(text) => format!("{name}: {text}\n"),
        other => format!("{name}: {other}\n"),
    };
    match value {
        Value::Object(fields) => fields.iter().map(field).collect(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
