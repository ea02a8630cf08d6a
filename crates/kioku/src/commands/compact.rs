use clap::Args;
use kioku_protocol::Result;
use kioku_protocol::inspect::{self, Compacted};

use super::context::Whose;
use crate::cli::Run;
use crate::context::Context;

/// Replace an agent's context by a summary, keeping your own messages
#[derive(Args)]
pub struct Compact {
    #[command(flatten)]
    whose: Whose,
    /// What the summary should dwell on
    #[arg(long, value_name = "TEXT")]
    focus: Option<String>,
}

impl Run for Compact {
    fn run(self, context: &mut Context) -> Result<u8> {
        context.ask(&inspect::Compact { whose: self.whose.into(), focus: self.focus }, Compacted::described)
    }
}
