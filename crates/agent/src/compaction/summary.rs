//! Asking the `summary` role for an account of old entries, in parts where they exceed its window.

use kioku_config::Role;
use kioku_llm::Item;
use kioku_ops::models::{self, Consultation, Purpose};
use kioku_ops::{ends, split_ends};
use kioku_protocol::text::head;
use kioku_protocol::{Code, Error, Result};

use super::window::USUAL_TOKENS;
use super::{Compaction, instructions};
use crate::view::{Entry, Kind, View};

const SYSTEM: &str = include_str!("../../prompts/summary.md");

const MAX_SUMMARY_BYTES: usize = 16 << 10;
const LEAST_SUMMARY_BYTES: usize = 400;
const BYTES_PER_WORD: usize = 8;

/// The history of a far larger window would otherwise take hundreds of calls. Its middle is left out.
const MAX_PARTS: usize = 24;
const LEAST_PART_BYTES: usize = 1 << 10;

/// What the summarizer sees of one call's arguments, and of one reply's reasoning.
const EXCERPT_BYTES: usize = 1 << 10;

/// An account of the view's summary and all its entries, and how many of their bytes went unread.
pub async fn write(compaction: &mut Compaction<'_>, view: &View) -> Result<(String, usize)> {
    let (call, room) = (compaction.call, compaction.room);
    let max_bytes = (room.bytes / 8).clamp(LEAST_SUMMARY_BYTES, MAX_SUMMARY_BYTES);
    let events: String = view.entries.iter().filter(|entry| entry.kind == Kind::Conversation).map(rendered).collect();
    if events.is_empty() && view.summary.len() <= max_bytes {
        return Ok((view.summary.clone(), 0));
    }
    let tokens = match call.config.roles.model(Role::Summary) {
        Some(_) => models::grant(call, Some(Role::Summary)).await?.context_window.unwrap_or(USUAL_TOKENS) as usize,
        None => room.window_tokens,
    };
    // At three bytes a token this is half of the window. The rest is for the notes so far, and the answer.
    let mut part_bytes = (tokens.saturating_mul(3) / 2).max(LEAST_PART_BYTES);
    let earlier = if view.summary.is_empty() { String::new() } else { format!("[earlier notes]\n{}\n", view.summary) };
    let (whole, most) = (earlier + &events, part_bytes.saturating_mul(MAX_PARTS));
    let history = ends(&whole, most, |_, _| "too long".into());
    let unread = split_ends(&whole, most).map_or(0, |(start, end)| whole.len() - start.len() - end.len());
    let focus = compaction.request.filter(|focus| !focus.trim().is_empty());
    let focus = focus.map(|focus| format!(" The user wants them to dwell on this: {focus}")).unwrap_or_default();

    let (mut rest, mut notes) = (history.as_str(), String::new());
    while !rest.is_empty() {
        let (part, max_bytes) = (head(rest, part_bytes), max_bytes.min(part_bytes / 2));
        let (asked, _) = instructions::fitting(&view.instructions, part_bytes / 8);
        let asked: String = asked.into_iter().map(|instruction| instruction.text + "\n").collect();
        let input = format!(
            "# What the agent was asked\n{asked}\n# Notes so far\n{notes}\n\n# The log goes on\n{part}\n\n\
             # Now\nWrite the new notes, in at most {} words.{focus}",
            max_bytes / BYTES_PER_WORD
        );
        match consult(compaction, input).await {
            Ok(text) => (notes, rest) = (ends(&text, max_bytes, |_, _| "too long".into()), &rest[part.len()..]),
            Err(error) if error.code == Code::ContextOverflow && part.len() > LEAST_PART_BYTES => {
                part_bytes = part.len() / 2;
            }
            Err(error) => return Err(error),
        }
    }
    Ok((notes, unread))
}

async fn consult(compaction: &mut Compaction<'_>, input: String) -> Result<String> {
    let asked = Consultation {
        purpose: Purpose("summary"),
        role: Some(Role::Summary),
        system: SYSTEM,
        input,
        schema: None,
        max_output_tokens: None,
        retries: true,
    };
    let reply = models::consult(compaction.call, asked).await?;
    compaction.usage += reply.usage;
    let text = reply.text.rsplit("</think>").next().unwrap_or_default().trim();
    if text.is_empty() || !reply.is_whole {
        let fault = if reply.is_whole { "is empty" } else { "was cut short" };
        return Err(Error::new(Code::Provider, format!("the summary by {} {fault}", reply.model))
            .hint("Try again, or name another model as `summary` under [roles]."));
    }
    Ok(text.into())
}

fn rendered(entry: &Entry) -> String {
    let excerpt = |text: &str| ends(text, EXCERPT_BYTES, |_, _| "not shown".into());
    match &entry.item {
        Item::User { text, .. } => format!("{text}\n"),
        Item::Assistant(reply) => {
            let said = [("thinks", excerpt(&reply.reasoning)), ("says", reply.text.clone())];
            let said = said.into_iter().filter(|(_, text)| !text.trim().is_empty());
            let calls = reply.calls.iter().map(|call| ("calls", format!("{} {}", call.name, excerpt(&call.arguments))));
            said.chain(calls).map(|(verb, text)| format!("[agent {verb}] {text}\n")).collect()
        }
        // In an envelope of its own a result could pose as the user.
        Item::ToolResult { text, .. } => format!("[result] {}\n", crate::envelope::inert(text)),
    }
}
