//! Replacing a text by its head, its tail and the handle of the original.

use kioku_llm::Item;
use kioku_ops::{escaped_len, originals, split_ends};

use super::fair_share;
use crate::context::Slot;
use crate::view::{Entry, IMAGE_BYTES, Kind, weight};

/// What stays of an old result.
pub const KEPT_BYTES: usize = 600;
/// What stays of any text, however little room there is.
pub const LEAST_BYTES: usize = 400;
/// The line that gives the handle.
const MARK_BYTES: usize = 100;

/// Which of the `old` entries to shorten in this batch: every result that is large or holds an image. A loaded skill is
/// spared, since its ends would be of no use.
pub fn choose(old: &[Entry]) -> Vec<usize> {
    let (mut chosen, mut calls) = (Vec::new(), [].as_slice());
    for (index, entry) in old.iter().enumerate() {
        match &entry.item {
            Item::Assistant(reply) => calls = &reply.calls,
            Item::ToolResult { call_id, .. } if result_bytes(entry) > 2 * KEPT_BYTES => {
                let is_skill = calls.iter().any(|call| call.id == *call_id && call.name == "skill");
                chosen.extend((!is_skill).then_some(index));
            }
            _ => {}
        }
    }
    chosen
}

/// The bytes that shortening an old result frees.
pub fn saving(entry: &Entry) -> usize {
    let mut short = Entry { item: entry.item.clone(), ..*entry };
    to_ends(&mut short, KEPT_BYTES);
    weight(&entry.item).saturating_sub(weight(&short.item))
}

/// Frees `excess` bytes if it can, from the largest results first. Returns how many it shortened.
pub fn squeeze(recent: &mut [Entry], excess: usize) -> usize {
    let budget = recent.iter().map(result_bytes).sum::<usize>().saturating_sub(excess);
    let share = fair_share(recent.iter().map(result_bytes), budget).max(LEAST_BYTES);
    let mut shortened = 0;
    for entry in recent.iter_mut().filter(|entry| result_bytes(entry) > share) {
        to_ends(entry, share);
        shortened += 1;
    }
    shortened
}

/// What `entries` take, less their briefings, once they are squeezed as far as they go.
pub fn least(entries: &[Entry]) -> usize {
    let counted = entries.iter().filter(|entry| entry.kind != Kind::Briefing);
    counted.map(|entry| weight(&entry.item) - result_bytes(entry).saturating_sub(LEAST_BYTES)).sum()
}

/// Leaves all but results as they are.
pub fn to_ends(entry: &mut Entry, max_bytes: usize) {
    let Item::ToolResult { text, images, .. } = &mut entry.item else { return };
    *text = with_handle(text, max_bytes, |offset| format!("{} and offset {offset} pages the rest", op(entry.row)));
    if !std::mem::take(images).is_empty() {
        *text += "\n[Its image is left out to make room.]";
    }
}

/// The same for a message. Its offsets are not those of its row, which may hold several.
pub fn message(text: &str, row: Slot, max_bytes: usize) -> String {
    with_handle(text, max_bytes, |_| format!("{} pages all of it", op(row)))
}

fn with_handle(text: &str, max_bytes: usize, advice: impl FnOnce(usize) -> String) -> String {
    match split_ends(text, max_bytes - MARK_BYTES).filter(|_| escaped_len(text) > max_bytes) {
        Some((head, tail)) => format!("{head}\n[Shortened: {}.]\n{tail}", advice(head.chars().count())),
        None => text.into(),
    }
}

fn op(row: Slot) -> String {
    format!("`result` with op \"{}\"", originals::handle(row))
}

fn result_bytes(entry: &Entry) -> usize {
    match &entry.item {
        Item::ToolResult { text, images, .. } => escaped_len(text) + images.len() * IMAGE_BYTES,
        _ => 0,
    }
}
