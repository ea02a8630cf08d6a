//! The memories that wait for approval, each with its evidence.

use kioku_protocol::Result;
use kioku_protocol::memory::{ApproveMemory, ListMemories, Memory, RejectMemory, Revision, Source};
use maud::{Markup, html};

use crate::parts::{hidden, tag, time};
use crate::visit::{Fields, Visit};

pub fn show(visit: &mut Visit) -> Result<Markup> {
    let pending = visit.call(&ListMemories { pending: true, ..ListMemories::default() })?;
    Ok(html! {
        div #pending data-live data-guarded {
            @if pending.is_empty() { p.empty { "No memory waits for approval." } }
            @for memory in &pending { @if let Some(waiting) = memory.waiting() { (candidate(visit, memory, waiting)) } }
        }
    })
}

fn candidate(visit: &Visit, memory: &Memory, waiting: &Revision) -> Markup {
    html! {
        section.card id={ "memory-" (memory.id) } {
            div.spread {
                p.meta { (waiting.kind) " · " (memory.scope) " · @" (waiting.author) " · " (time(waiting.written_at)) }
                (tag(memory.freshness))
            }
            h3.plain { (waiting.text) }
            @if memory.update.is_some() { p.plain { span.meta { "In place of: " } (memory.current.text) } }
            @if let Some(note) = &memory.note { p.warning { (note) } }
            @for evidence in &waiting.evidence {
                blockquote {
                    p.plain { (evidence.quote) }
                    p.meta {
                        @match &evidence.source {
                            Source::Human { channel, .. } => { "You, in #" (channel) },
                            Source::Tool { channel, tool, .. } => { "A result of " (tool) " in #" (channel) },
                            Source::Memory { id, .. } => { "The memory " (id) },
                        }
                    }
                }
            }
            @for file in &waiting.files { p.meta { "About " code { (file.path.display()) } } }
            form.row method="post" action=(visit.link("decide-memory")) data-stay {
                (hidden("id", &memory.id))
                (hidden("revision", waiting.revision))
                button.primary name="approved" value="true" { "Approve" }
                button name="approved" value="false" { "Reject" }
            }
        }
    }
}

pub fn decide(visit: &mut Visit, form: &Fields) -> Result<String> {
    let (id, revision) = (form.text("id")?, Some(form.required("revision")?));
    if form.required("approved")? {
        visit.call(&ApproveMemory { id, revision })?;
    } else {
        visit.call(&RejectMemory { id, revision })?;
    }
    Ok(visit.link("memories"))
}
