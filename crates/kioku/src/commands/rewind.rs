use clap::Args;
use kioku_protocol::channel::History;
use kioku_protocol::rewind::{self, ListRewindPoints, PreviewRewind, Rewound};
use kioku_protocol::text::one_line;
use kioku_protocol::world::Message;
use kioku_protocol::{Code, Error, Result};

use super::undo;
use crate::cli::Run;
use crate::console::table;
use crate::context::Context;

const MAX_LISTED: u32 = 50;

/// Take a channel back to just before one of your messages, and keep what followed as a branch
#[derive(Args)]
pub struct Rewind {
    channel: String,
    /// The message's number. Without one, your latest messages are listed
    #[arg(value_parser = clap::value_parser!(i64).range(1..))]
    number: Option<i64>,
    /// Also undo what the channel's agents have done to files since
    #[arg(long, requires = "number")]
    files: bool,
    /// List the files that `--files` would restore, and change nothing
    #[arg(long, requires = "number")]
    dry_run: bool,
}

impl Run for Rewind {
    fn run(self, context: &mut Context) -> Result<u8> {
        let Self { channel, number, files, dry_run } = self;
        let Some(number) = number else {
            return context.ask(&ListRewindPoints { channel, limit: MAX_LISTED }, |points| listing(points));
        };
        let mut client = context.connect()?;
        let found = client.call(&History { channel: channel.clone(), after: Some(number - 1), limit: 1 })?;
        let Some(message) = found.first().map(|message| message.id) else {
            return Err(Error::new(Code::NotFound, format!("`{channel}` has no message {number}"))
                .hint(format!("`kioku rewind {channel}` lists those that it can go back to.")));
        };
        if files || dry_run {
            let plan = client.call(&PreviewRewind { message })?;
            if dry_run {
                return context.console.report(&plan, |plan| match plan.undoes.is_empty() {
                    true => "No file has been changed since.".into(),
                    false => undo::listing(plan),
                });
            }
            if plan.can_apply() {
                undo::announce(context, &plan)?;
            }
        }
        context.console.report(&client.call(&rewind::Rewind { message, files })?, outcome)
    }
}

fn listing(points: &[Message]) -> String {
    match points {
        [] => "There is no message to go back to.".into(),
        _ => table(points.iter().rev().map(|message| [message.seq.to_string(), one_line(&message.text, 100)])),
    }
}

fn outcome(Rewound { text, branch, undone, .. }: &Rewound) -> String {
    let files = undone.as_ref().map(|undone| undo::outcome(undone) + "\n").unwrap_or_default();
    format!("{files}Rewound. What followed is kept in #{branch}. Your message was:\n{text}")
}
