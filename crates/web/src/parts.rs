//! Pieces that several views use.

use std::fmt::Display;

use kioku_protocol::Millis;
use kioku_protocol::journal::Operation;
use kioku_protocol::text::{count, head, size};
use maud::{Markup, html};
use serde_json::{Map, Value};

use crate::visit::Visit;

/// The most of one diff or output that a page holds.
const MAX_SHOWN_BYTES: usize = 512 << 10;

pub fn hidden(name: &str, value: impl Display) -> Markup {
    html! { input type="hidden" name=(name) value=(value); }
}

/// A state or a severity, coloured by its name.
pub fn tag(name: impl Display) -> Markup {
    let name = name.to_string().to_lowercase().replace('_', " ");
    html! { span.tag data-is=(name) { (name) } }
}

pub fn time(at: Millis) -> Markup {
    let instant = jiff::Timestamp::from_millisecond(at).unwrap_or_default();
    let local = instant.to_zoned_datetime(jiff::tz::TimeZone::system());
    html! { time datetime=(instant) { (local.strftime("%b %-d, %H:%M")) } }
}

pub fn output(text: &str) -> Markup {
    shortened(text, |shown| html! { pre tabindex="0" { code { (shown) } } })
}

pub fn diff(text: &str) -> Markup {
    shortened(text, whole_diff)
}

pub fn whole_diff(text: &str) -> Markup {
    // Not by `lines`, which would hide a carriage return.
    let lines: Vec<_> = text.split_terminator('\n').collect();
    let starts = |at: usize, start: &str| lines.get(at).is_some_and(|line| line.starts_with(start));
    let opens_file = |at: usize| starts(at, "--- ") && starts(at + 1, "+++ ") && starts(at + 2, "@@");
    let class = |at: usize| match lines[at].chars().next() {
        _ if opens_file(at) || at.checked_sub(1).is_some_and(opens_file) || starts(at, "diff ") => Some("file"),
        Some('@') => Some("hunk"),
        Some('+') => Some("added"),
        Some('-') => Some("removed"),
        _ => None,
    };
    html! { pre.diff tabindex="0" { @for (at, line) in lines.iter().enumerate() { span class=[class(at)] { (line) "\n" } } } }
}

fn shortened(text: &str, render: fn(&str) -> Markup) -> Markup {
    let shown = head(text, MAX_SHOWN_BYTES);
    html! {
        (render(shown))
        @if shown.len() < text.len() {
            p.warning { "Another " (size((text.len() - shown.len()) as u64)) " is left out here. The command line shows all." }
        }
    }
}

/// A JSON object, with its strings as they read.
pub fn fields(object: &Map<String, Value>) -> Markup {
    html! {
        dl {
            @for (name, value) in object {
                @let text = value.as_str().map_or_else(|| value.to_string(), Into::into);
                @if !text.is_empty() {
                    dt { (name) }
                    dd { @if text.contains('\n') || text.len() > 200 { (output(&text)) } @else { code { (text) } } }
                }
            }
        }
    }
}

/// An operation's summary as a link to it, and who did it when.
pub fn operation(visit: &Visit, operation: &Operation) -> Markup {
    let changes = operation.changes_total.unwrap_or(operation.changes.len());
    html! {
        div.spread {
            a.summary href=(visit.link_with("operation", &[("op", operation.op.as_str())])) { (operation.summary) }
            (tag(operation.state))
        }
        p.meta {
            (operation.kind) " · @" (operation.agent) " in #" (operation.channel) " · " (time(operation.started_at))
            @if changes > 0 { " · " (count(changes, "file")) }
        }
    }
}

/// `choices` are values with their labels.
pub fn select(label: &str, name: &str, choices: &[(&str, &str)], chosen: &str) -> Markup {
    html! {
        label {
            span { (label) }
            select name=(name) { @for (value, words) in choices { option value=(value) selected[*value == chosen] { (words) } } }
        }
    }
}
