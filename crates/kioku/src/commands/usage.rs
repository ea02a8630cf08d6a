use clap::Args;
use kioku_protocol::Result;
use kioku_protocol::usage::{GetUsage, Report};

use crate::cli::Run;
use crate::console::table;
use crate::context::Context;

/// Show model calls, tokens, cache hits and cost by purpose, channel, model and day
#[derive(Args)]
pub struct Usage {
    /// How many UTC days, today among them
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..))]
    days: u32,
    /// Only this channel's calls
    // A field called `channel` would default to the one in view as a slash command.
    #[arg(long = "channel", value_name = "NAME")]
    within: Option<String>,
}

impl Run for Usage {
    fn run(self, context: &mut Context) -> Result<u8> {
        let report = context.connect()?.call(&GetUsage { days: self.days, channel: self.within })?;
        context.console.report(&report, describe)
    }
}

fn describe(report: &Report) -> String {
    if report.total.calls == 0 {
        return "No model was called in that time.".into();
    }
    let Report { total, by_purpose, by_channel, by_model, by_day } = report;
    let mut rows = Vec::new();
    for (title, groups) in
        [("PURPOSE", by_purpose), ("CHANNEL", by_channel), ("MODEL", by_model), ("DAY (UTC)", by_day)]
    {
        rows.push([title, "CALLS", "INPUT", "CACHED", "OUTPUT", "COST"].map(Into::into));
        rows.extend(groups.iter().map(|group| group.sum.row(&group.name)));
        rows.push(Default::default());
    }
    rows.push(total.row("total"));
    table(rows) + &total.footnote().map(|note| format!("\n\n{note}")).unwrap_or_default()
}
