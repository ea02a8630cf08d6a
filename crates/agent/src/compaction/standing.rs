//! What is open at the time of a summary, from the host's own records.

use kioku_journal::query;
use kioku_llm::Item;
use kioku_ops::{Call, ends, tasks};
use kioku_protocol::Result;
use kioku_protocol::journal::Operation;
use kioku_protocol::text::one_line;
use kioku_world::{delegation, participant};
use serde_json::json;

use crate::child;
use crate::view::View;

const MAX_UNRESOLVED: u32 = 50;
const LEAST_SECTION_BYTES: usize = 800;

/// Adds those that the view's entries loaded to its skills.
pub fn note_skills(view: &mut View) {
    for entry in &view.entries {
        if let Item::ToolResult { text, .. } = &entry.item
            && let Some(name) = kioku_skills::loaded_name(text)
        {
            view.skills.retain(|earlier| earlier != name);
            view.skills.push(name.into());
        }
    }
}

/// A paragraph for each kind that there is. One that is longer than `max_bytes` names the tool that has all of it.
pub fn describe(call: &Call, skills: &[String], reminder: Option<&str>, max_bytes: usize) -> Result<String> {
    let (store, agent) = (&call.services.store, &call.actor.participant);
    let mut text = String::new();
    let mut add = |title: &str, parts: Vec<String>, separator: &str, tool: &str| {
        if !parts.is_empty() {
            let advice = |_, _| format!("see `{tool}`");
            text +=
                &format!("\n{title}:\n{}\n", ends(&parts.join(separator), max_bytes.max(LEAST_SECTION_BYTES), advice));
        }
    };
    let listed = |operations: Vec<Operation>| {
        operations.iter().map(|it| format!("- {} {}: {}", it.op, it.kind, one_line(&it.summary, 120))).collect()
    };

    let task = tasks::current(call)?.filter(|task| task.state.is_live());
    add("Your unfinished task", Vec::from_iter(task.map(|task| task.outline())), "", "task");
    let unknown = store.read(|db| query::unresolved(db, &call.actor.workspace, MAX_UNRESOLVED))?;
    add("Operations whose outcome is UNKNOWN", listed(unknown), "\n", "kioku status");
    add("Your operations that still run", listed(store.read(|db| query::running_for(db, agent))?), "\n", "result");
    let children = store.read(|db| {
        let handle = |owed: &delegation::Delegation| Ok(format!("@{}", participant::get(db, &owed.child)?.handle));
        delegation::owed_to(db, agent)?.iter().map(handle).collect()
    })?;
    add("Your children that have yet to report", children, ", ", "kioku status");

    let (pool, key) = (&call.services.lisp, call.worker_key());
    let paused = pool.status().into_iter().find(|worker| worker.key == key).and_then(|worker| worker.paused);
    add("Your paused evaluation", Vec::from_iter(paused.map(|paused| json!(paused).to_string())), "", "lisp_status");
    let definitions = pool.definitions(&key).into_iter().map(|it| format!("{} {}", it.kind, it.name));
    add("Your live Lisp definitions", definitions.collect(), ", ", "lisp_status");
    add("Skills that you had loaded. Load one again if the work still needs it", skills.to_vec(), ", ", "skill");

    let delegated = store.read(|db| child::owed(db, agent))?.map(|_| child::briefing(&call.seat.channel));
    text.extend(delegated.as_deref().into_iter().chain(reminder).map(|line| format!("\n{line}\n")));
    Ok(text)
}
