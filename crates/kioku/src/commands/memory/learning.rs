//! The commands that steer background learning.

use clap::Args;
use kioku_protocol::learning::{self, BackgroundCall, CallState, DismissCall, ExcludeChannel, ListCalls, RetryCall};
use kioku_protocol::text::count;
use kioku_protocol::{Code, Error, Result};

use crate::cli::Run;
use crate::console::{local_time, table};
use crate::context::Context;

/// Stop learning from a channel and its children, for good
#[derive(Args)]
pub struct Exclude {
    /// Its name or ID
    channel: String,
}

impl Run for Exclude {
    fn run(self, context: &mut Context) -> Result<u8> {
        context.ask(&ExcludeChannel { channel: self.channel }, |excluded| {
            let dismissed = match excluded.dismissed_calls {
                0 => String::new(),
                calls => format!(" Dismissed {}.", count(calls, "background call")),
            };
            format!("Nothing more is learned from #{} or its children.{dismissed}", excluded.channel)
        })
    }
}

/// List today's background model calls, and those that are held or failed
#[derive(Args)]
pub struct Calls {
    /// First wait until no background work is under way
    #[arg(long)]
    wait: bool,
}

impl Run for Calls {
    fn run(self, context: &mut Context) -> Result<u8> {
        context.ask(&ListCalls { wait: self.wait }, |listed| {
            let mut lines = vec![rows(&listed.calls)];
            if listed.calls.iter().any(|call| call.state.waits_for_person()) {
                lines.push("`kioku memory retry ID` sends one again, and `kioku memory dismiss ID` closes it.".into());
            }
            let (reviews, reasoning) = (listed.reviews_left, listed.reasoning_left);
            lines.push(format!("Calls left today: {reviews} for the review, {reasoning} for index reasoning."));
            lines.extend((!listed.excluded.is_empty()).then(|| format!("Excluded: #{}", listed.excluded.join(", #"))));
            lines.join("\n").trim_start().into()
        })
    }
}

/// Send a held or failed background call again
#[derive(Args)]
pub struct Retry {
    /// From `kioku memory calls`
    id: String,
}

impl Run for Retry {
    fn run(self, context: &mut Context) -> Result<u8> {
        let calls = context.connect()?.call(&RetryCall { id: self.id })?;
        report(context, calls)
    }
}

/// Close a held or failed background call without sending it again
#[derive(Args)]
pub struct Dismiss {
    /// From `kioku memory calls`
    id: String,
}

impl Run for Dismiss {
    fn run(self, context: &mut Context) -> Result<u8> {
        context.ask(&DismissCall { id: self.id }, |call| format!("Dismissed {} call {}.", call.purpose, call.id))
    }
}

/// Find and check atomic facts and links in the newest memories now
#[derive(Args)]
pub struct Reason {}

impl Run for Reason {
    fn run(self, context: &mut Context) -> Result<u8> {
        let calls = context.connect()?.call(&learning::Reason {})?;
        report(context, calls)
    }
}

fn report(context: &mut Context, calls: Vec<BackgroundCall>) -> Result<u8> {
    if let Some(BackgroundCall { id, purpose, state, detail, .. }) = calls.iter().find(|it| it.state != CallState::Done)
    {
        return Err(Error::new(Code::Provider, format!("{purpose} call {id} is {state}: {detail}"))
            .hint("`kioku memory calls` shows which calls can be sent again."));
    }
    context
        .console
        .report(&calls, |calls| if calls.is_empty() { "There is nothing new to read.".into() } else { rows(calls) })
}

fn rows(calls: &[BackgroundCall]) -> String {
    let row = |call: &BackgroundCall| {
        let BackgroundCall { id, purpose, state, channel, detail, at, .. } = call;
        [id.to_string(), local_time(*at), purpose.to_string(), state.to_string(), format!("#{channel}"), detail.clone()]
    };
    table(calls.iter().map(row)).trim_end().into()
}
