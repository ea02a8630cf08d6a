use clap::Args;
use kioku_protocol::Result;
use kioku_protocol::inspect::{Census, GetContext, Part};
use kioku_protocol::text::count;

use crate::cli::Run;
use crate::console::table;
use crate::context::Context;

const BYTES_PER_TOKEN: usize = 4;
const BAR_CELLS: usize = 20;

/// Show what fills an agent's context, by kind
#[derive(Args)]
pub struct ShowContext {
    #[command(flatten)]
    whose: Whose,
}

#[derive(Args)]
pub struct Whose {
    /// By default the channel's first agent
    handle: Option<String>,
    /// By default the latest one here
    #[arg(long, value_name = "NAME")]
    channel: Option<String>,
}

impl From<Whose> for GetContext {
    fn from(whose: Whose) -> Self {
        Self { agent: whose.handle, channel: whose.channel }
    }
}

impl Run for ShowContext {
    fn run(self, context: &mut Context) -> Result<u8> {
        context.ask(&GetContext::from(self.whose), described)
    }
}

fn described(Census { agent, parts, images, reported_tokens }: &Census) -> String {
    let total = parts.iter().map(|part| part.bytes).sum::<usize>().max(1);
    let row = |Part { kind, bytes, .. }: &Part| {
        let share = format!("{:>7} {:>3}%", bytes.div_ceil(BYTES_PER_TOKEN), (bytes * 100 + total / 2) / total);
        [kind.clone(), share, "▪".repeat((bytes * BAR_CELLS).div_ceil(total))]
    };
    let images = if *images == 0 { String::new() } else { format!(" and {}", count(*images, "image")) };
    let reported = reported_tokens.map(|tokens| format!("The provider counted {tokens} at the last step."));
    format!(
        "@{agent} holds about {} tokens{images}.\n{}{}",
        total.div_ceil(BYTES_PER_TOKEN),
        table(parts.iter().map(row)),
        reported.unwrap_or_default()
    )
}
