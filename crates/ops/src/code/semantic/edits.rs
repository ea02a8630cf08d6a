//! What a running language server makes of an edit.

use std::time::{Duration, Instant};

use kioku_lsp::{Asked, Diagnostic, Reply, Severity};
use kioku_protocol::text::one_line;

use super::{servers, tree_version, within};
use crate::Call;
use crate::code::edits::Written;

const MAX_NAMED: usize = 8;

/// Starts no server, and waits `code.diagnostics_wait_ms` at most for all the files.
pub async fn notes(call: &Call, written: &[Written]) -> Vec<String> {
    let (pool, wait) = (&call.services.language_servers, Duration::from_millis(call.config.code.diagnostics_wait_ms));
    if wait.is_zero() || pool.is_empty() {
        return Vec::new();
    }
    let deadline = Instant::now() + wait;
    let (mut notes, mut unchecked) = (Vec::new(), Vec::new());
    for file in written {
        let Ok(Some(launch)) = servers::launch_for(call, &file.path) else { continue };
        let Some(server) = pool.running(&launch) else { continue };
        let asked = Asked { path: &file.path, text: file.after.as_str(), tree: tree_version(call).await, deadline };
        let before = file.before.as_ref().map(|text| text.as_str());
        match within(call, deadline, server.new_diagnostics(asked, before)).await {
            Ok(Ok(Reply { mut found, doubt })) if notes.len() < MAX_NAMED => {
                found.retain(|it| it.severity <= Severity::Warning);
                if !found.is_empty() {
                    notes.push(note(&launch.definition.name, &file.display, &found));
                } else if doubt.is_some() {
                    unchecked.push(&file.display);
                }
            }
            _ => unchecked.push(&file.display),
        }
    }
    if let [first, rest @ ..] = &unchecked[..] {
        let others = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
        notes.push(format!("The language server's diagnostics for {first}{others} are not known yet."));
    }
    notes
}

/// Lines count from 1 here, as `read` shows them.
fn note(server: &str, display: &str, found: &[Diagnostic]) -> String {
    let mut note = format!("{server} has new diagnostics for {display}:");
    for Diagnostic { range, severity, message, .. } in found.iter().take(MAX_NAMED) {
        let severity = if *severity == Severity::Error { "error" } else { "warning" };
        let message = one_line(message, 200);
        note += &format!("\nline {}: {severity}: {message}", u64::from(range.start.line) + 1);
    }
    if found.len() > MAX_NAMED {
        note += &format!("\nand {} more", found.len() - MAX_NAMED);
    }
    note
}
