use clap::Args;
use kioku_protocol::Result;
use kioku_protocol::text::count;
use kioku_protocol::undo::{self, Stopped};

use super::status::how_to_abandon;
use crate::cli::Run;
use crate::context::Context;

/// Stop the turns, jobs, evaluations and processes of this workspace
#[derive(Args)]
pub struct Cancel {}

impl Run for Cancel {
    fn run(self, context: &mut Context) -> Result<u8> {
        let stopped = context.connect()?.call(&undo::Cancel {})?;
        context.console.report(&stopped, described)?;
        Ok(if stopped.confirmed { 0 } else { 3 })
    }
}

fn described(Stopped { agents, jobs, confirmed }: &Stopped) -> String {
    let agents = agents.iter().map(|handle| format!("@{handle}"));
    let stopped: Vec<_> = agents.chain((!jobs.is_empty()).then(|| count(jobs.len(), "job"))).collect();
    let start = if stopped.is_empty() { String::new() } else { format!("Stopped {}. ", stopped.join(", ")) };
    match confirmed {
        true => start + "Nothing runs here now.",
        false => start + "Some process has not confirmed its end; see `kioku status`.",
    }
}

/// Let this workspace's crashed Lisp workers start afresh
#[derive(Args)]
pub struct Recover {}

impl Run for Recover {
    fn run(self, context: &mut Context) -> Result<u8> {
        let recovered = context.connect()?.call(&undo::Recover {})?;
        context.console.report(&recovered, |recovered| {
            let workers = recovered
                .workers
                .iter()
                .map(|owner| format!("The worker of @{owner} starts afresh at its next use.\n"));
            let text: String = workers.chain(recovered.unresolved.iter().map(how_to_abandon)).collect();
            if text.is_empty() { "Nothing here needs recovering.".into() } else { text }
        })?;
        Ok(if recovered.unresolved.is_empty() { 0 } else { 3 })
    }
}

/// Close an UNKNOWN operation, as neither a success nor a failure
#[derive(Args)]
pub struct Abandon {
    /// Its ID, or a unique prefix
    op: String,
    /// What you checked, and what you found
    #[arg(long, value_name = "TEXT")]
    note: String,
}

impl Run for Abandon {
    fn run(self, context: &mut Context) -> Result<u8> {
        context.ask(&undo::Abandon { op: self.op, note: self.note }, |operation| format!("Abandoned {}.", operation.op))
    }
}
