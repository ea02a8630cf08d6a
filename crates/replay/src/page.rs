//! A recording as one HTML file, which has no script and loads nothing.

use kioku_protocol::replay::{Entry, Recording, What};
use kioku_protocol::text::printable;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::words::{self, Described};

pub fn page(recording: &Recording, entries: &[Entry]) -> String {
    let described: Vec<_> = entries.iter().map(words::describe).collect();
    let longest = described.iter().filter_map(|entry| entry.duration_ms).max().unwrap_or(0).max(1);
    let markup = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "#" (recording.channel) " · kioku recording" }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 { "#" (recording.channel) }
                p { (words::totals(recording, entries)) }
                @if recording.incomplete { p class="failed" { (words::INCOMPLETE) } }
                @for (entry, described) in entries.iter().zip(&described) { (item(entry, described, longest)) }
            }
        }
    };
    markup.into_string()
}

fn item(entry: &Entry, described: &Described, longest: u64) -> Markup {
    let kind = match entry.what {
        What::TurnStart(_) => {
            let time = jiff::Timestamp::from_millisecond(entry.at).unwrap_or_default();
            let time = time.strftime("%Y-%m-%d %H:%M:%S UTC").to_string();
            return html! { h2 { (described.title) " " small { (printable(&described.gist)) ", " (time) } } };
        }
        _ if described.has_failed => "failed",
        What::Model { .. } => "model",
        What::Tool(_) => "tool",
        _ => "plain",
    };
    let line = html! {
        span class="step" { @if let Some(step) = entry.step { (step) } }
        b { (printable(&described.title)) }
        span class="gist" { (printable(&described.gist)) }
        span class="tokens" { (described.tokens) }
        span class="time" {
            @if let Some(ms) = described.duration_ms {
                (words::duration(ms))
                i style=(format!("width:{}%", ms * 100 / longest)) {}
            }
        }
    };
    html! {
        @if described.bodies.is_empty() {
            div class=(kind) { div class="line" { (line) } }
        } @else {
            details class=(kind) {
                summary class="line" { (line) }
                @for (name, text) in &described.bodies {
                    h3 { (name) }
                    pre { (printable(text.trim_end())) }
                }
            }
        }
    }
}
