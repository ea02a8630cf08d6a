//! Stopping, recovering, and closing unknown outcomes. None of it needs a model.

use kioku_protocol::Result;
use kioku_protocol::glance::Recovery;
use kioku_protocol::server::GetStatus;
use kioku_protocol::text::count;
use kioku_protocol::undo::{Abandon, Cancel, Recover};
use kioku_protocol::world::AgentStatus;
use maud::{Markup, html};

use crate::parts::{hidden, operation, tag, time};
use crate::visit::{Fields, Visit};

pub fn show(visit: &mut Visit) -> Result<Markup> {
    let status = visit.call(&GetStatus {})?;
    let (workers, unresolved) = match visit.channel.as_ref().map(|channel| channel.id.clone()) {
        Some(channel) => visit.call(&Recovery { channel, action: None }).map(|it| (it.workers, it.unresolved))?,
        None => (Vec::new(), status.unresolved),
    };
    let busy: Vec<_> = status.agents.iter().filter(|agent| agent.status != AgentStatus::Idle).collect();
    Ok(html! {
        div.row {
            form method="post" action=(visit.link("stop")) { button.danger { "Stop everything here" } }
            form method="post" action=(visit.link("recover")) { button { "Recover crashed workers" } }
        }
        h2 { "Unknown outcomes" }
        ul #unresolved .list data-live {
            @if unresolved.is_empty() { li.meta { "Every outcome is known." } }
            @for one in &unresolved {
                li id={ "op-" (one.op) } {
                    (operation(visit, one))
                    p { "kioku cannot tell what came of this. Check, then close it as neither a success nor a failure." }
                    form.row method="post" action=(visit.link("abandon")) {
                        (hidden("op", &one.op))
                        input name="note" required aria-label="What you found" placeholder="What you found";
                        button { "Abandon" }
                    }
                }
            }
            @if status.unresolved_total > unresolved.len() { li.meta { "and " (status.unresolved_total - unresolved.len()) " more" } }
        }
        h2 { "Agents, jobs and workers" }
        ul #running .list data-live {
            @if busy.is_empty() && status.jobs.is_empty() && workers.is_empty() { li.meta { "Nothing runs here." } }
            @for agent in busy { li.spread { span { "@" (agent.handle) " in #" (agent.channel) } (tag(agent.status)) } }
            @for job in &status.jobs {
                li.spread { code { (job.command) } span.meta { "@" (job.agent) " · " (time(job.started_at)) } }
            }
            @for worker in &workers {
                li.spread { span { "Lisp worker of @" (worker.owner) ", generation " (worker.generation) } (tag(&worker.state)) }
            }
        }
        div #notices data-live { @for notice in &status.notices { p.warning { (notice) } } }
    })
}

pub fn stop(visit: &mut Visit, _: &Fields) -> Result<String> {
    let stopped = visit.call(&Cancel {})?;
    Ok(visit.saying("recovery", &stopped.describe()))
}

pub fn recover(visit: &mut Visit, _: &Fields) -> Result<String> {
    let report = match visit.call(&Recover {})?.workers.len() {
        0 => "No worker needed recovering.".into(),
        workers => format!("{} will start afresh at the next use.", count(workers, "worker")),
    };
    Ok(visit.saying("recovery", &report))
}

pub fn abandon(visit: &mut Visit, form: &Fields) -> Result<String> {
    let closed = visit.call(&Abandon { op: form.text("op")?, note: form.text("note")? })?;
    Ok(visit.saying("recovery", &format!("Abandoned {}.", closed.op)))
}
