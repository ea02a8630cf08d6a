use clap::Args;
use kioku_protocol::Result;
use kioku_protocol::journal::{self, Operation, OperationDetail};
use kioku_protocol::text::{count, one_line};

use crate::cli::Run;
use crate::console::{local_time, table};
use crate::context::Context;

/// List this workspace's operations, newest first
#[derive(Args)]
pub struct Log {
    /// How many
    #[arg(long, short = 'n', value_name = "N", default_value_t = 50)]
    limit: u32,
}

impl Run for Log {
    fn run(self, context: &mut Context) -> Result<u8> {
        context.ask(&journal::Log { limit: self.limit }, |operations| match operations.is_empty() {
            true => "Nothing has been done in this workspace yet.".into(),
            false => table(operations.iter().map(row)),
        })
    }
}

fn row(operation: &Operation) -> [String; 5] {
    let Operation { op, kind, state, summary, agent, changes, .. } = operation;
    let mut what = format!("{kind} {}", one_line(summary, 70));
    let files = count(operation.changes_total.unwrap_or(changes.len()), "file");
    if !changes.is_empty() && changes[0].path != *summary && !summary.starts_with(&files) {
        what += &format!(" ({files})");
    }
    [op.to_string(), local_time(operation.started_at), state.to_string(), format!("@{agent}"), what]
}

/// Show one operation in full: its receipt, diff and saved output
#[derive(Args)]
pub struct Show {
    /// Its ID, or a unique prefix
    op: String,
}

impl Run for Show {
    fn run(self, context: &mut Context) -> Result<u8> {
        context.ask(&journal::Show { op: self.op }, detail)
    }
}

fn detail(OperationDetail { operation, intent, receipt, diff, output }: &OperationDetail) -> String {
    let mut facts = vec![
        [operation.op.to_string(), format!("{} {}", operation.kind, operation.state)],
        ["by".into(), format!("@{} in #{}", operation.agent, operation.channel)],
        ["started".into(), local_time(operation.started_at)],
    ];
    for (name, value) in intent.iter().chain(receipt).filter(|(name, _)| *name != "changes") {
        facts.push([name.replace('_', " "), value.as_str().map_or_else(|| value.to_string(), Into::into)]);
    }
    facts.extend(operation.changes.iter().map(|change| [change.state.to_string(), change.path.clone()]));
    let sections = output.iter().map(|(section, body)| format!("--- {section} ---\n{body}"));
    let parts = [table(facts), diff.clone()].into_iter().chain(sections).filter(|part| !part.is_empty());
    parts.collect::<Vec<_>>().join("\n")
}
