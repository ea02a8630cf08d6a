//! The workspace's operations, one in full, and taking them back.

use kioku_protocol::journal::{ChangeState, Log, Show};
use kioku_protocol::text::count;
use kioku_protocol::undo::{PreviewUndo, Undo, UndoTarget};
use kioku_protocol::{OpId, Result};
use maud::{Markup, html};

use crate::parts::{diff, fields, hidden, operation, output, tag};
use crate::visit::{Fields, Visit};

const FIRST_PAGE: u32 = 50;

pub fn list(visit: &mut Visit) -> Result<Markup> {
    let limit = visit.query.value("limit")?.unwrap_or(FIRST_PAGE);
    let operations = visit.call(&Log { limit })?;
    Ok(html! {
        p.row { a.button href=(visit.link("undo-preview")) { "Undo the last turn…" } }
        ul #operations .list data-live {
            @if operations.is_empty() { li.meta { "Nothing has been done here." } }
            @for one in &operations { li id={ "op-" (one.op) } { (operation(visit, one)) } }
        }
        @if operations.len() >= limit as usize {
            a.more href=(visit.link_with("journal", &[("limit", &limit.saturating_mul(4).to_string())])) { "More" }
        }
    })
}

pub fn show(visit: &mut Visit) -> Result<Markup> {
    let op = visit.query.text("op")?;
    let detail = visit.call(&Show { op })?;
    let changes = &detail.operation.changes;
    Ok(html! {
        section.card {
            (operation(visit, &detail.operation))
            @if let Some(command) = &detail.operation.command { (output(command)) }
            @for change in changes { p.spread { code { (change.path) } (tag(change.state)) } }
            @if !changes.is_empty() {
                p.row { a.button href=(visit.link_with("undo-preview", &[("op", detail.operation.op.as_str())])) { "Undo…" } }
            }
        }
        @if !detail.diff.is_empty() { h2 { "Diff" } (diff(&detail.diff)) }
        @for (name, text) in detail.output.iter().filter(|(_, text)| !text.is_empty()) { h2 { "Saved " (name) } (output(text)) }
        @for (name, object) in [("Intent", &detail.intent), ("Receipt", &detail.receipt)] {
            @if !object.is_empty() { details.step { summary { b { (name) } } (fields(object)) } }
        }
    })
}

pub fn preview_undo(visit: &mut Visit) -> Result<Markup> {
    let target = visit.query.get("op").map_or(UndoTarget::LastTurn, |op| UndoTarget::Operations(vec![op.into()]));
    let plan = visit.call(&PreviewUndo { target })?;
    Ok(html! {
        h2 { "To undo " (plan.description) }
        ul.list { @for file in &plan.files { li.spread { code { (file.described()) } (tag(file.action.verb())) } } }
        @for warning in &plan.warnings { p.warning { (warning) } }
        form.row method="post" action=(visit.link("undo")) {
            // By their IDs, in case another turn ends before the click.
            (hidden("operations", plan.undoes.iter().map(OpId::as_str).collect::<Vec<_>>().join(" ")))
            @if plan.can_apply() { button.primary { "Undo" } }
            @else if plan.files.iter().any(|file| file.action.writes()) {
                button.primary name="partial" value="true" { "Undo what can be undone" }
            } @else { p.meta { "No file would change." } }
            a.button href=(visit.link("journal")) { "Back" }
        }
    })
}

pub fn undo(visit: &mut Visit, form: &Fields) -> Result<String> {
    let target = UndoTarget::Operations(form.text("operations")?.split_whitespace().map(Into::into).collect());
    let undone = visit.call(&Undo { target, partial: form.get("partial").is_some() })?;
    undone.error.map_or(Ok(()), Err)?;
    let restored = undone.operation.changes.iter().filter(|change| change.state == ChangeState::Applied).count();
    let report = format!("Took back the changes to {}. This can be undone too.", count(restored, "file"));
    Ok(visit.link_with("operation", &[("op", undone.operation.op.as_str()), ("said", &report)]))
}
