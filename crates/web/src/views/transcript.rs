//! A channel's stored events, one element for each entry.

use kioku_protocol::event::{Event, EventKind};
use kioku_protocol::text::one_line;
use kioku_protocol::turn::TurnStatus;
use kioku_protocol::world::{AgentStatus, Message, Sender};
use maud::{Markup, html};
use serde_json::Value;

use crate::markdown;
use crate::parts::{diff, fields, output, tag, time};
use crate::visit::Visit;

const MAX_GIST_CHARS: usize = 160;

pub fn entries(visit: &Visit, events: &[Event]) -> Markup {
    html! {
        @for (at, event) in events.iter().enumerate() {
            @let id = format!("event-{}", event.event.unwrap_or_default());
            @match &event.kind {
                EventKind::Message { message } => (said(&id, message)),
                EventKind::Reasoning { text } => details.step id=(id) {
                    summary { b { "thought" } span.gist { (one_line(text, MAX_GIST_CHARS)) } }
                    p.plain { (text) }
                },
                EventKind::ToolStart { .. } => (call(visit, &id, event, &events[at + 1..])),
                EventKind::Notice { text } => p.notice id=(id) { (text) },
                EventKind::Retry { attempt, of, reason, .. } => p.warning id=(id) {
                    "Retry " (attempt) " of " (of) ": " (reason)
                },
                EventKind::TurnEnd(end) => {
                    @if end.status == TurnStatus::Interrupted { p.notice id=(id) { "@" (event.source.agent) " was interrupted." } }
                    @else if let Some(error) = &end.error { p.problem id=(id) { (error) } }
                    @else if let Some(task) = &end.task { p.notice id=(id) { "Task " (tag(task.state)) } }
                },
                _ => {},
            }
        }
    }
}

fn said(id: &str, message: &Message) -> Markup {
    if message.sender == Sender::Host {
        return html! { p.notice id=(id) { (message.text) } };
    }
    let is_own = message.sender == Sender::Human;
    html! {
        article.message.own[is_own] id=(id) {
            p.meta { b { @if is_own { "You" } @else { "@" (message.from) } } " " (time(message.at)) }
            @if is_own { p.plain { (message.text) } } @else { (markdown::render(&message.text)) }
            @for path in &message.attachments { p.meta { "+ " (path.display()) } }
        }
    }
}

fn call(visit: &Visit, id: &str, start: &Event, later: &[Event]) -> Markup {
    let EventKind::ToolStart { call, name, summary, arguments } = &start.kind else { return Markup::default() };
    let closing =
        later.iter().filter(|event| event.source.agent == start.source.agent).find(|event| match &event.kind {
            EventKind::ToolEnd { call: ended, .. } => ended == call,
            kind => matches!(kind, EventKind::TurnStart { .. } | EventKind::TurnEnd(_)),
        });
    let is_idle = visit.agents.iter().any(|it| it.handle == start.source.agent && it.status == AgentStatus::Idle);
    let (state, result, op) = match closing.map(|event| &event.kind) {
        Some(EventKind::ToolEnd { ok, result, op, .. }) => {
            (if *ok { "done" } else { "failed" }, &**result, op.as_ref())
        }
        None if visit.query.get("before").is_some() => ("continued", "", None),
        None if !is_idle => ("running", "", None),
        _ => ("unknown", "", None),
    };
    let edit = arguments["old_text"].as_str().zip(arguments["new_text"].as_str()).map(|(old, new)| {
        let signed = |sign: char, text: &str| text.lines().map(|line| format!("{sign}{line}\n")).collect::<String>();
        signed('-', old) + &signed('+', new)
    });
    let parsed = serde_json::from_str::<Value>(result).ok().filter(|_| name != "read");
    html! {
        details.step id=(id) open[edit.is_some() && state == "done"] {
            summary { b { (name) } span.gist { (one_line(summary, MAX_GIST_CHARS)) } (tag(state)) }
            @if let Some(edit) = &edit { (diff(edit)) } @else if let Some(object) = arguments.as_object() { (fields(object)) }
            @if !result.is_empty() && (edit.is_none() || state != "done") {
                @if let Some(Value::Object(object)) = &parsed { (fields(object)) } @else { (output(result)) }
            }
            @if let Some(op) = op {
                p.meta { a href=(visit.link_with("operation", &[("op", op.as_str())])) { "Receipt, diff and undo" } }
            }
        }
    }
}
