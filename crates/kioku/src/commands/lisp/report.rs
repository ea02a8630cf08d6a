//! An evaluation's result in words for a person. What it printed has been shown already.

use kioku_protocol::text::count;
use serde_json::Value;

use crate::console::Console;

/// JSON that is longer than this is indented.
const ONE_LINE_BYTES: usize = 100;

/// The value goes to standard output, and all else to standard error.
pub fn show(console: &mut Console, result: &Value) {
    show_with(console, result, value);
}

/// For the result of `(restore-definitions)`.
pub fn show_restored(console: &mut Console, result: &Value) {
    let mut result = result.clone();
    if let Some(notices) = result.get_mut("notices").and_then(Value::as_array_mut).filter(|_| !console.json) {
        // A new worker advises what has just been done.
        notices.retain(|notice| !text(notice).contains("(restore-definitions)"));
    }
    show_with(console, &result, |outcome| {
        let mut lines = vec![format!("Restored {}.", count(items(&outcome["restored"]).count(), "definition"))];
        lines.extend(items(&outcome["unbound"]).map(|name| format!("Left unbound: {}", text(name))));
        lines.extend(items(&outcome["failed"]).map(|failure| format!("Failed: {}", text(failure))));
        lines.join("\n")
    });
}

fn show_with(console: &mut Console, result: &Value, describe: fn(&Value) -> String) {
    if console.json {
        return console.print_json(result);
    }
    items(&result["notices"]).for_each(|notice| console.note(&text(notice)));
    for diagnostic in items(&result["diagnostics"]) {
        console.note(&format!("{}: {}", text(&diagnostic["severity"]), text(&diagnostic["message"])));
    }
    for change in items(&result["changes"]) {
        let state = text(&change["state"]).to_lowercase().replace('_', " ");
        console.note(&format!("change {state}: {}", text(&change["path"])));
    }
    match result["status"].as_str() {
        Some("ok") => console.print(&describe(&result["value"])),
        _ => console.note(&failure(&result["error"])),
    }
}

/// None for what is not an array.
pub fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn value(value: &Value) -> String {
    match text(value) {
        text if text.is_empty() => value.to_string(),
        text if text.len() > ONE_LINE_BYTES && !value.is_string() => format!("{value:#}"),
        text => text,
    }
}

fn failure(error: &Value) -> String {
    let mut facts = vec![text(error.get("code").unwrap_or(&error["type"]))];
    facts.extend(["line", "column"].iter().filter_map(|name| Some(format!("{name} {}", error.get(name)?))));
    let mut lines = vec![format!("error: {}", text(&error["message"]).trim()), format!("  ({})", facts.join(", "))];
    lines.extend(error.get("unclosed").map(|form| format!("  never closed: {}", text(form))));
    lines.extend(items(&error["backtrace"]).map(|frame| format!("  in {}", text(frame))));
    lines.join("\n")
}
