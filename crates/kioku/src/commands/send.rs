use std::collections::HashSet;

use clap::Args;
use kioku_protocol::Result;
use kioku_protocol::channel::Post;
use kioku_protocol::event::EventKind;
use kioku_protocol::world::Sender;

use crate::asking::{Asker, abort_on_interrupt};
use crate::cli::Run;
use crate::context::Context;
use crate::input::{self, Attachments};

/// Post a message in a channel, as yourself
#[derive(Args)]
pub struct Send {
    channel: String,
    /// `-` reads it from standard input
    text: String,
    /// Print the replies, and return when all the work that it caused is idle
    #[arg(long, short)]
    wait: bool,
    /// A working agent takes it after its turn instead of at its next step
    #[arg(long)]
    after_turn: bool,
    /// Makes it safe to run again: a message with this key is posted only once
    #[arg(long)]
    key: Option<String>,
    #[command(flatten)]
    attachments: Attachments,
}

impl Run for Send {
    fn run(self, context: &mut Context) -> Result<u8> {
        let Self { channel, text, wait, after_turn, key, attachments } = self;
        let own_lines = (text == "-" && input::is_piped()).then_some(0);
        let text = if text == "-" { input::standard_input(context)? } else { text };
        let attachments = attachments.read(context)?;
        let request = Post { channel, text, own_lines, attachments, key, after_turn, wait, ..Post::default() };
        let mut client = context.connect()?;
        abort_on_interrupt(context, client.requests())?;
        let mut asker = Asker::new(context, client.requests());
        let console = &mut context.console;
        let mut printed = HashSet::new();
        let posted = client.call_watching(&request, |event| match &event.kind {
            EventKind::Question { question } => asker.ask(question),
            EventKind::QuestionClosed { question } => asker.close(question),
            EventKind::Message { message }
                if message.sender != Sender::Human
                    && !console.json
                    && printed.insert(message.relay_of.unwrap_or(message.id)) =>
            {
                // Indented, so that no line can pass for another message.
                let text = message.text.trim_end().lines().collect::<Vec<_>>().join("\n  ");
                console.print(&format!("@{} in #{}: {text}", message.from, message.channel));
            }
            _ => {}
        })?;
        console.report(&posted, |posted| match (posted.woken.is_empty(), wait) {
            (true, _) => format!("Sent to #{}. It woke no agent.", posted.message.channel),
            (false, true) => String::new(),
            (false, false) => format!("Sent to #{}, for @{}.", posted.message.channel, posted.woken.join(", @")),
        })?;
        Ok(console.status_of(posted.error.as_ref()))
    }
}
