use clap::Args;
use kioku_protocol::Result;
use kioku_protocol::undo;

use super::status::how_to_abandon;
use crate::cli::Run;
use crate::context::Context;

/// Stop the turns, jobs, evaluations and processes of this workspace, or one job
#[derive(Args)]
pub struct Cancel {
    /// Stop only this job; `kioku status` lists them
    job: Option<String>,
}

impl Run for Cancel {
    fn run(self, context: &mut Context) -> Result<u8> {
        let stopped = match self.job.clone() {
            Some(job) => context.connect()?.call(&undo::CancelJob { job })?,
            None => context.connect()?.call(&undo::Cancel {})?,
        };
        context.console.report(&stopped, |stopped| match (&self.job, &stopped.jobs[..]) {
            (Some(_), [job]) if stopped.confirmed => format!("Stopped job {job}."),
            _ => stopped.describe(),
        })?;
        Ok(if stopped.confirmed { 0 } else { 3 })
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
