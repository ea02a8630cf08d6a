//! Making a context smaller: first shorter results, then a summary. All is worked out on a copy and stored at once.

mod instructions;
mod shorten;
mod standing;
mod summary;
mod window;

use kioku_llm::{Item, Usage};
use kioku_ops::decisions::{Use, is_on};
use kioku_ops::{Call, originals};
use kioku_protocol::Result;
use kioku_protocol::inspect::Compacted;
pub use window::{Room, Window};

use crate::advice;
use crate::context::Context;
use crate::envelope;
use crate::prompt::Prompt;
use crate::view::{Entry, Fill, Kind, View, weight};

pub struct Compaction<'a> {
    pub call: &'a Call,
    pub room: Room,
    /// The user's request, and what the summary should dwell on. Without one, no more is done than the room needs.
    pub request: Option<&'a str>,
    /// What the turn has told the model that must outlast a summary.
    pub reminder: Option<String>,
    /// What its model calls have used, also where it failed.
    pub usage: Usage,
}

/// Summarizes all of an idle agent's context.
pub async fn compact(call: &Call, focus: &str) -> Result<Compacted> {
    let chosen = kioku_ops::models::grant(call, None).await?;
    let context = call.services.store.write(|transaction| Context::load(transaction, &call.actor.participant))?;
    let room = Window::default().room(&chosen, Prompt::new(call).bytes, context.fill);
    Compaction { call, room, request: Some(focus), reminder: None, usage: Usage::default() }.run().await
}

impl Compaction<'_> {
    pub async fn run(&mut self) -> Result<Compacted> {
        let (call, room) = (self.call, self.room);
        let agent = &call.actor.participant;
        let mut view = call.services.store.read(|db| View::load(db, agent))?;
        let before = Fill::of(&view.entries);
        let mut cut = if self.request.is_some() { view.entries.len() } else { recent_start(&view.entries, room) };

        let usual = shorten::choose(&view.entries[..cut]);
        let advised = self.advised(&view.entries, &usual).await;
        let is_enough = advised.is_some();
        let chosen = advised.unwrap_or(usual);
        chosen.iter().for_each(|&index| shorten::to_ends(&mut view.entries[index], shorten::KEPT_BYTES));
        let mut shortened = chosen.len();
        let summarized = !is_enough && self.needs_summary(&view.entries, cut);
        let mut unread_bytes = 0;
        if summarized {
            unread_bytes = self.summarize(&mut view, cut).await?;
            (cut, shortened) = (1, 0);
        }
        if Fill::of(&view.entries).conversation() > room.full() {
            let excess = Fill::of(&view.entries).conversation() - room.bytes * 3 / 4;
            shortened += shorten::squeeze(&mut view.entries[cut..], excess);
        }

        let after = Fill::of(&view.entries);
        let tokens_before = room.tokens(before.bytes);
        let unchanged = Compacted {
            agent: call.seat.participant.handle.clone(),
            tokens_before,
            tokens_after: tokens_before,
            shortened: 0,
            summarized: false,
            unread_bytes: 0,
        };
        let is_wanted = if self.request.is_some() { summarized } else { after.conversation() < before.conversation() };
        if !is_wanted {
            return Ok(unchanged);
        }
        view.tokens = room.tokens(after.conversation() + before.briefing);
        for entry in &mut view.entries {
            if let Item::Assistant(reply) = &mut entry.item {
                // It counted a request that no longer exists.
                reply.usage = Usage::default();
            }
        }
        call.services.world.change(|change| {
            change.announce(&call.seat.channel);
            view.store(change, agent)
        })?;
        Ok(Compacted { tokens_after: view.tokens, shortened, summarized, unread_bytes, ..unchanged })
    }

    /// `usual` less the results that the work still needs, if shortening only those takes a quarter off the request and
    /// leaves room to go on.
    async fn advised(&self, entries: &[Entry], usual: &[usize]) -> Option<Vec<usize>> {
        if self.request.is_some() || !is_on(self.call, Use::Compaction) {
            return None;
        }
        let (room, fill) = (self.room, Fill::of(entries));
        let is_enough = |chosen: &[usize]| {
            let saved: usize = chosen.iter().map(|&index| shorten::saving(&entries[index])).sum();
            room.tokens(fill.bytes - saved) * 4 <= room.tokens(fill.bytes) * 3
                && fill.conversation() - saved <= room.full()
        };
        if !is_enough(usual) {
            return None;
        }
        let needed = advice::results::still_needed(self.call, entries, usual).await?;
        Some(Vec::from_iter(usual.iter().copied().filter(|index| !needed.contains(index)))).filter(|it| is_enough(it))
    }

    fn needs_summary(&self, entries: &[Entry], cut: usize) -> bool {
        let (old, recent) = entries.split_at(cut);
        let unsummarized = old.iter().filter(|entry| entry.kind == Kind::Conversation);
        let unsummarized: usize = unsummarized.map(|entry| weight(&entry.item)).sum();
        if self.request.is_some() {
            return unsummarized > 0;
        }
        // Freeing less than this would soon break the provider's cache again.
        let is_crowded = Fill::of(entries).conversation() > self.room.bytes / 2;
        let cannot_fit = Fill::of(old).conversation() + shorten::least(recent) > self.room.full();
        (is_crowded && unsummarized > self.room.bytes / 8) || (cannot_fit && Fill::of(old).conversation() > 0)
    }

    /// Puts one entry in place of those before `cut`. Returns how many of their bytes the summarizer did not read.
    async fn summarize(&mut self, view: &mut View, cut: usize) -> Result<usize> {
        let mut recent = view.entries.split_off(cut);
        recent.retain(|entry| entry.kind != Kind::Briefing);
        standing::note_skills(view);
        let standing = standing::describe(self.call, &view.skills, self.reminder.as_deref(), self.room.bytes / 12)?;
        instructions::gather(self.call, view, self.room.bytes)?;
        let (summary, unread_bytes) = summary::write(self, view).await?;
        view.summary = summary;
        let gap = if unread_bytes > 0 { "The middle of the work is missing from it.\n" } else { "" };

        let account = envelope::notice(&format!(
            "Your summary of the work so far. It is a model's account, not evidence and not the user's words:\n{}\n\
             {gap}{standing}\nRead a file again before you change it. Go on from here.",
            view.summary
        ));
        let free = self.room.full().saturating_sub(account.len() + shorten::least(&recent));
        let (kept, left_out) = instructions::fitting(&view.instructions, free.min(self.room.bytes * 2 / 5));
        let mut preface = String::from(
            "The conversation so far was compacted. These are the messages that you were given, oldest first. \
             They still hold, and the summary after them says how far you have come.",
        );
        if let left_out @ 1.. = left_out + view.lost_instructions {
            preface += &format!(
                " {left_out} after the first do not fit here: `result` with op \"{}\" pages all of the user's.",
                originals::USER
            );
        }
        let parts = [envelope::notice(&preface)].into_iter().chain(kept.into_iter().map(|kept| kept.text));
        let text = parts.chain([account]).collect::<Vec<_>>().join("\n");
        let item = Item::user(self.call.actor.redactor.without_keys(text));
        view.entries = [Entry { row: 0, kind: Kind::Summary, item }].into_iter().chain(recent).collect();
        view.told = Default::default();
        Ok(unread_bytes)
    }
}

/// Where the part begins that stays as it is: what the model has yet to answer, and the steps before it that fit a
/// sixth of the room. It never begins between a call and its result.
fn recent_start(entries: &[Entry], room: Room) -> usize {
    let may_begin = |index: &usize| {
        let is_bound = |entry: &Entry| entry.kind == Kind::Summary || matches!(entry.item, Item::ToolResult { .. });
        !entries.get(*index).is_some_and(is_bound)
    };
    let unanswered = entries.iter().enumerate().rev().find_map(|(index, entry)| match &entry.item {
        Item::Assistant(reply) => Some(index + usize::from(reply.calls.is_empty())),
        _ => None,
    });
    let fits = |index: &usize| shorten::least(&entries[*index..]) <= room.bytes * 3 / 4;
    let latest = (unanswered.unwrap_or(0)..entries.len()).filter(may_begin).find(fits).unwrap_or(entries.len());
    let mut bytes = 0;
    let affordable = (0..entries.len()).rev().take_while(|&index| {
        bytes += if entries[index].kind == Kind::Briefing { 0 } else { weight(&entries[index].item) };
        bytes <= room.bytes / 6
    });
    affordable.filter(may_begin).last().map_or(latest, |start| start.min(latest))
}

/// The largest limit on each of `sizes` under which their sum is within `budget`.
fn fair_share(sizes: impl Iterator<Item = usize>, mut budget: usize) -> usize {
    let mut sizes: Vec<_> = sizes.collect();
    sizes.sort_unstable();
    for (index, size) in sizes.iter().enumerate() {
        let share = budget / (sizes.len() - index);
        if *size > share {
            return share;
        }
        budget -= size;
    }
    usize::MAX
}
