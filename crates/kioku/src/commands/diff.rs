use clap::Args;
use kioku_protocol::Result;
use kioku_protocol::inspect::GetDiff;

use crate::cli::Run;
use crate::context::Context;

/// Show what the last turn here changed, or all uncommitted work
#[derive(Args)]
pub struct Diff {
    /// All that differs from git's last commit, new files included
    #[arg(long, short)]
    uncommitted: bool,
}

impl Run for Diff {
    fn run(self, context: &mut Context) -> Result<u8> {
        let found = context.connect()?.call(&GetDiff { uncommitted: self.uncommitted })?;
        if context.console.json {
            context.console.print_json(&found);
        } else {
            context.console.note(&found.description);
            context.console.print_diff(&found.diff);
        }
        Ok(0)
    }
}
