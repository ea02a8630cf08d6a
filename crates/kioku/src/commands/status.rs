use clap::Args;
use kioku_protocol::Result;
use kioku_protocol::journal::Operation;
use kioku_protocol::server::{self, GetStatus};
use kioku_protocol::world::AgentStatus;
use serde_json::Value;

use crate::asking::{describe, ways_to_answer};
use crate::cli::Run;
use crate::console::{local_time, table};
use crate::context::Context;

/// Older idle agents are only counted.
const MAX_IDLE_SHOWN: usize = 5;

/// Show the agents, workers, jobs and open questions here
#[derive(Args)]
pub struct Status {}

impl Run for Status {
    fn run(self, context: &mut Context) -> Result<u8> {
        context.ask(&GetStatus {}, |status| {
            let jobs = status.jobs.iter().map(|job| {
                [job.op.to_string(), format!("@{}", job.agent), local_time(job.started_at), job.command.clone()]
            });
            let waiting = status
                .waiting
                .iter()
                .map(|question| format!("{}\nAnswer with {}\n", describe(question), ways_to_answer(question)));
            let sections = [
                ("Agents", agents(status)),
                ("Lisp workers", status.workers.iter().map(worker).collect()),
                ("Jobs", table(jobs)),
                ("Waiting for you", waiting.collect()),
                ("Unknown outcomes", unresolved(status)),
                ("Notices", status.notices.join("\n")),
            ];
            let shown = sections.into_iter().filter(|(_, body)| !body.is_empty()).map(|(title, body)| {
                format!("\n{title}\n{}", body.lines().map(|line| format!("  {line}\n")).collect::<String>())
            });
            let shown: String = shown.collect();
            format!(
                "{}\n{}",
                status.workspace.display(),
                if shown.is_empty() { "Nothing is going on here." } else { &shown }
            )
        })
    }
}

fn agents(status: &server::Status) -> String {
    let (idle, busy): (Vec<_>, Vec<_>) = status.agents.iter().partition(|agent| agent.status == AgentStatus::Idle);
    let hidden = idle.len().saturating_sub(MAX_IDLE_SHOWN);
    let rows = busy.iter().chain(&idle[hidden..]);
    let rows = table(
        rows.map(|agent| [format!("@{}", agent.handle), format!("#{}", agent.channel), agent.status.to_string()]),
    );
    if hidden == 0 { rows } else { format!("{rows}and {hidden} more that are idle") }
}

fn worker(worker: &Value) -> String {
    let field = |name: &str| worker[name].as_str().unwrap_or_default();
    format!("{}  {}  generation {}\n", field("owner"), field("state"), worker["generation"])
}

fn unresolved(status: &server::Status) -> String {
    let listed = status.unresolved.iter().map(how_to_abandon);
    let more = status.unresolved_total - status.unresolved.len();
    listed.chain((more > 0).then(|| format!("and {more} more"))).collect()
}

pub fn how_to_abandon(Operation { op, summary, command, .. }: &Operation) -> String {
    let what = command.as_ref().unwrap_or(summary);
    format!("{op}  {what}\n  Check what it did, then: kioku abandon {op} --note \"what you found\"\n")
}
