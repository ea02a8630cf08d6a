//! A context put together from another program's history. Every call in it is followed by one result.

use std::collections::VecDeque;

use kioku_llm::{Item, Reply, ToolCall};
use kioku_ops::{MAX_RESULT_BYTES, ends};
use kioku_protocol::import::Program;
use kioku_protocol::{ParticipantId, Result};
use kioku_store::{Json, Sql, Transaction, params};

use crate::envelope;

/// About 250,000 tokens. It bounds the memory of an import, and the transaction that stores the context.
const MAX_BYTES: usize = 1 << 20;
const MAX_TEXT_BYTES: usize = MAX_BYTES / 4;
/// What an item costs beside its text.
const ITEM_BYTES: usize = 64;
/// How many steps after its call a result may come.
const MAX_LAG: usize = 64;
const NO_RESULT: &str = "The imported history has no result for this call.";

/// Where something stands in the history.
#[derive(Clone, Copy)]
pub struct Mark {
    pub position: usize,
    /// Whether no earlier import has put it into the context.
    pub is_new: bool,
}

#[derive(Default)]
pub struct Adopted {
    steps: VecDeque<Step>,
    bytes: usize,
    overflowed: bool,
}

/// A user's message, a notice, or a reply with the results of its calls.
struct Step {
    mark: Mark,
    item: Item,
    results: Vec<Option<Item>>,
    is_prompt: bool,
    bytes: usize,
}

impl Adopted {
    pub fn prompt(&mut self, mark: Mark, text: &str) {
        self.push_user(mark, envelope::from_human(&shortened(text, MAX_TEXT_BYTES)), true);
    }

    pub fn notice(&mut self, mark: Mark, text: &str) {
        self.push_user(mark, envelope::notice(&shortened(text, MAX_TEXT_BYTES)), false);
    }

    /// Adds to the reply being made, or begins one.
    pub fn reply(&mut self, mark: Mark, text: &str, call: Option<ToolCall>) {
        let is_open = |step: &Step| {
            matches!(step.item, Item::Assistant(_))
                && step.results.iter().all(Option::is_none)
                && step.bytes < MAX_TEXT_BYTES
        };
        if !self.steps.back().is_some_and(is_open) {
            let item = Item::Assistant(Reply::default());
            self.steps.push_back(Step { mark, item, results: Vec::new(), is_prompt: false, bytes: 0 });
        }
        let text = shortened(text, MAX_TEXT_BYTES);
        let bytes = text.len() + call.as_ref().map_or(0, |call| call.arguments.len());
        if let Some(Step { item: Item::Assistant(reply), results, .. }) = self.steps.back_mut() {
            let gap = if reply.text.is_empty() || text.is_empty() { "" } else { "\n\n" };
            reply.text.extend([gap, &text]);
            reply.calls.extend(call);
            results.resize(reply.calls.len(), None);
        }
        self.count(self.steps.len() - 1, mark, bytes);
    }

    /// A result whose call is not here is left out.
    pub fn result(&mut self, mark: Mark, id: &str, text: &str, is_error: bool) {
        let waiting = self.steps.iter().enumerate().rev().take(MAX_LAG).find_map(|(index, step)| {
            let Item::Assistant(reply) = &step.item else { return None };
            let mut calls = reply.calls.iter().zip(&step.results);
            Some((index, calls.position(|(call, result)| call.id == id && result.is_none())?))
        });
        if let Some((index, slot)) = waiting {
            let text = shortened(text, MAX_RESULT_BYTES);
            let bytes = text.len();
            self.steps[index].results[slot] = Some(Item::tool_result(id, text, is_error));
            self.count(index, mark, bytes);
        }
    }

    /// Puts a summary in place of the steps so far, but for those from `keeps_from` on, and the prompts if they stay.
    pub fn summary(&mut self, mark: Mark, text: &str, keeps_from: Option<usize>, keeps_prompts: bool) {
        let first_kept = self.steps.partition_point(|step| keeps_from.is_none_or(|from| step.mark.position < from));
        let kept = self.steps.split_off(first_kept);
        self.steps.retain(|step| keeps_prompts && step.is_prompt);
        (self.bytes, self.overflowed) = (self.steps.iter().chain(&kept).map(|step| step.bytes).sum(), false);
        let mark =
            Mark { position: kept.front().map_or(mark.position, |step| step.mark.position.saturating_sub(1)), ..mark };
        self.notice(mark, &format!("A summary of the conversation so far:\n{text}"));
        self.steps.extend(kept);
    }

    /// Whether the oldest steps did not fit.
    pub fn overflowed(&self) -> bool {
        self.overflowed
    }

    /// Replaces the agent's context if it still ends at `imported_end`, and returns its new end. A context that has
    /// gone on in kioku only gains the new steps, now and from then on.
    pub fn store(
        self,
        transaction: &Transaction<'_>,
        agent: &ParticipantId,
        program: Program,
        imported_end: Option<i64>,
    ) -> Result<Option<i64>> {
        let continued = imported_end != transaction.value("SELECT max(id) FROM context WHERE agent = ?", [agent])?;
        let mut steps = self.steps;
        steps.retain(|step| step.mark.is_new || !continued);
        if continued && steps.is_empty() {
            return Ok(imported_end);
        }
        if !continued {
            transaction.run("DELETE FROM context WHERE agent = ?", [agent])?;
        }
        let preface = format!(
            "{} in {program}, with tools that you do not have. From now on use only your own.{}",
            if continued { "Meanwhile this conversation also went on" } else { "This conversation began" },
            if self.overflowed { " Its start is left out here, and is in the channel's history." } else { "" }
        );
        for item in std::iter::once(Item::user(envelope::notice(&preface))).chain(steps.into_iter().flat_map(items)) {
            transaction.run("INSERT INTO context (agent, item) VALUES (?, ?)", params![agent, Json(item)])?;
        }
        Ok(if continued { imported_end } else { Some(transaction.last_insert_rowid()) })
    }

    fn push_user(&mut self, mark: Mark, text: String, is_prompt: bool) {
        let bytes = text.len();
        self.steps.push_back(Step { mark, item: Item::user(text), results: Vec::new(), is_prompt, bytes: 0 });
        self.count(self.steps.len() - 1, mark, bytes);
    }

    /// Notes what a step has gained, and drops the oldest steps to make room.
    fn count(&mut self, index: usize, mark: Mark, bytes: usize) {
        let step = &mut self.steps[index];
        step.mark.is_new |= mark.is_new;
        step.bytes += bytes + ITEM_BYTES;
        self.bytes += bytes + ITEM_BYTES;
        while self.bytes > MAX_BYTES && self.steps.len() > 1 {
            self.bytes -= self.steps.pop_front().map_or(0, |step| step.bytes);
            self.overflowed = true;
        }
    }
}

fn items(step: Step) -> Vec<Item> {
    let calls = if let Item::Assistant(reply) = &step.item { reply.calls.as_slice() } else { &[] };
    let results = calls.iter().zip(step.results);
    let mut items: Vec<_> =
        results.map(|(call, result)| result.unwrap_or_else(|| Item::tool_result(&call.id, NO_RESULT, true))).collect();
    items.insert(0, step.item);
    items
}

pub fn shortened(text: &str, max_bytes: usize) -> String {
    // The line that tells of the gap needs room too.
    if text.len() <= max_bytes { text.into() } else { ends(text, max_bytes - 128, |_, _| "not imported".into()) }
}
