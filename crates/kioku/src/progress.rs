//! Showing events while a command waits for work: as JSON lines, or as progress on standard error.

use std::collections::HashSet;

use kioku_protocol::MessageId;
use kioku_protocol::event::{Event, EventKind};
use kioku_protocol::text::one_line;
use kioku_protocol::world::Sender;
use serde_json::Value;

use crate::asking::Asker;
use crate::console::Console;

pub struct Progress {
    asker: Asker,
    /// The agent whose lines need no name before them.
    main_agent: Option<String>,
    /// An agent's latest words. They are progress only if more follows; otherwise they are the reply.
    held: Option<String>,
    /// A reply that is relayed to another channel comes twice.
    shown: HashSet<MessageId>,
}

impl Progress {
    pub fn new(asker: Asker) -> Self {
        Self { asker, main_agent: None, held: None, shown: HashSet::new() }
    }

    pub fn show(&mut self, console: &mut Console, event: &Event) {
        match &event.kind {
            EventKind::Question { question } => self.asker.ask(question),
            EventKind::QuestionClosed { question } => self.asker.close(question),
            // The command prints the one `turn_end` itself, last.
            EventKind::TurnEnd(_) | EventKind::WorldChanged | EventKind::Unknown => return,
            _ => {}
        }
        if console.json {
            console.print_json(event);
            if let EventKind::Notice { text } = &event.kind {
                console.note(text);
            }
        } else if let Some(line) = self.line(event) {
            self.held.take().inspect(|words| console.note(words));
            match &event.kind {
                EventKind::Message { message } if !self.shown.insert(message.relay_of.unwrap_or(message.id)) => {}
                EventKind::Message { message } if message.sender == Sender::Agent => self.held = Some(line),
                _ => console.note(&line),
            }
        }
    }

    fn line(&mut self, event: &Event) -> Option<String> {
        let agent = &event.source.agent;
        let text = match &event.kind {
            EventKind::TurnStart { .. } => {
                self.main_agent.get_or_insert_with(|| agent.clone());
                return None;
            }
            EventKind::Message { message } if message.sender != Sender::Human => message.text.trim().into(),
            EventKind::ToolStart { name, summary, .. } => format!("• {name} {summary}"),
            EventKind::ToolEnd { ok: false, result, .. } => format!("  ✗ {}", failure(result)),
            EventKind::Retry { attempt, of, delay_ms, reason } => {
                format!("Retrying in {:.1} s ({attempt} of {of}): {reason}", *delay_ms as f64 / 1000.0)
            }
            EventKind::Notice { text } => text.clone(),
            _ => return None,
        };
        Some(if self.main_agent.as_ref() == Some(agent) { text } else { format!("@{agent}: {text}") })
    }
}

/// Why a call failed, in one line.
fn failure(result: &str) -> String {
    let result: Value = serde_json::from_str(result).unwrap_or_default();
    let words = [&result["error"]["message"], &result["error"], &result["message"]].into_iter().find_map(Value::as_str);
    match (words, &result["exit_code"]) {
        (Some(words), _) => one_line(words, 200),
        _ if result["timed_out"] == true => "timed out".into(),
        (None, Value::Number(code)) => format!("exit code {code}"),
        _ => result["state"].as_str().or(result["status"].as_str()).unwrap_or("failed").to_lowercase(),
    }
}
