//! What an agent's model is sent: the latest compaction, and the rows after it.
//!
//! A compaction is stored beside the last row that it stands for, and no row is changed. So a rewind that removes the
//! row brings the earlier view back, and a checkpoint needs to know nothing of it.

use kioku_llm::Item;
use kioku_ops::escaped_len;
use kioku_protocol::{Code, Error, ParticipantId, Result};
use kioku_store::{Connection, Json, Sql, Transaction, params};
use serde::{Deserialize, Serialize};

use crate::briefing::Told;
use crate::context::Slot;

pub const BYTES_PER_TOKEN: usize = 4;

/// What a wire format puts around an item or a call.
const FRAME_BYTES: usize = 64;
/// Providers scale an image to about 1,500 tokens.
pub const IMAGE_BYTES: usize = 1500 * BYTES_PER_TOKEN;

#[derive(Default, Serialize, Deserialize)]
pub struct View {
    pub entries: Vec<Entry>,
    pub told: Told,
    /// The model's account of the rows that are no longer among the entries.
    pub summary: String,
    /// What the user said in those rows, oldest first.
    pub instructions: Vec<Instruction>,
    /// How many more there were.
    pub lost_instructions: usize,
    /// The skills that the model loaded in those rows, the latest last.
    pub skills: Vec<String>,
    /// The estimated size of a request just after the compaction, for the status line.
    pub tokens: usize,
    /// The row of the latest compaction, or 0.
    #[serde(skip)]
    pub compacted_at: Slot,
    /// The last row.
    #[serde(skip)]
    pub end: Slot,
}

#[derive(Serialize, Deserialize)]
pub struct Entry {
    /// The row that holds the original.
    pub row: Slot,
    pub kind: Kind,
    pub item: Item,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Conversation,
    /// The surroundings and the instruction files, which are told again after a summary.
    Briefing,
    /// What stands for the summarized rows. It is always the first entry.
    Summary,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Instruction {
    pub row: Slot,
    /// In its envelope.
    pub text: String,
}

impl View {
    /// Reads no row from before the latest compaction.
    pub fn load(db: &Connection, agent: &ParticipantId) -> Result<Self> {
        let after = Self::compacted_at(db, agent)?;
        let stored =
            db.first("SELECT compaction FROM context WHERE id = ?", [after], |row| row.get::<_, Json<_>>(0))?;
        let mut view = Self { compacted_at: after, end: after, ..stored.map(|view| view.0).unwrap_or_default() };
        let sql = "SELECT id, coalesce(first_id, id), told IS NOT NULL, item FROM context
                   WHERE agent = ? AND id > ? ORDER BY id";
        let rows = db.all(sql, params![agent, after], |row| {
            let kind = if row.get(2)? { Kind::Briefing } else { Kind::Conversation };
            Ok((row.get(0)?, Entry { row: row.get(1)?, kind, item: row.get::<_, Json<_>>(3)?.0 }))
        })?;
        for (slot, entry) in rows {
            view.end = slot;
            view.entries.push(entry);
        }
        let sql = "SELECT told FROM context WHERE agent = ? AND id > ? AND told IS NOT NULL ORDER BY id DESC LIMIT 1";
        if let Some(Json(told)) = db.first(sql, params![agent, after], |row| row.get(0))? {
            view.told = told;
        }
        Ok(view)
    }

    pub fn compacted_at(db: &Connection, agent: &ParticipantId) -> Result<Slot> {
        let sql = "SELECT id FROM context INDEXED BY compactions
                   WHERE agent = ? AND compaction IS NOT NULL ORDER BY id DESC LIMIT 1";
        Ok(db.first(sql, [agent], |row| row.get(0))?.unwrap_or(0))
    }

    /// Makes this what the model is sent in place of the rows that it was loaded from.
    pub fn store(&self, transaction: &Transaction<'_>, agent: &ParticipantId) -> Result<()> {
        // The one before is needed only if a rewind can stop between the two.
        let sql = "UPDATE context SET compaction = NULL WHERE id = ?1 AND NOT EXISTS (
                       SELECT 1 FROM context WHERE agent = ?2 AND id > ?1 AND intake IS NOT NULL)";
        transaction.run(sql, params![self.compacted_at, agent])?;
        match transaction.run("UPDATE context SET compaction = ? WHERE id = ?", params![Json(self), self.end])? {
            0 => Err(Error::new(Code::Conflict, "the context was replaced while it was compacted").hint("Try again.")),
            _ => Ok(()),
        }
    }
}

/// How much of a window the items take, kept up as they come.
#[derive(Clone, Copy, Default)]
pub struct Fill {
    pub bytes: usize,
    /// The largest briefing: about what is told again after a summary, so that no compaction frees it.
    pub briefing: usize,
    /// The provider's latest count of a request's tokens, and `bytes` at that time.
    pub counted: Option<(u64, usize)>,
}

impl Fill {
    pub fn of(entries: &[Entry]) -> Self {
        let mut fill = Self::default();
        entries.iter().for_each(|entry| fill.add(&entry.item, entry.kind));
        fill
    }

    pub fn add(&mut self, item: &Item, kind: Kind) {
        if let Item::Assistant(reply) = item {
            self.counted = reply.usage.input.map(|tokens| (tokens, self.bytes)).or(self.counted);
        }
        let bytes = weight(item);
        self.bytes += bytes;
        if kind == Kind::Briefing {
            self.briefing = self.briefing.max(bytes);
        }
    }

    /// What a compaction can work on.
    pub fn conversation(self) -> usize {
        self.bytes - self.briefing
    }
}

/// About the bytes that `item` adds to a request.
pub fn weight(item: &Item) -> usize {
    match item {
        Item::User { text, images } | Item::ToolResult { text, images, .. } => {
            FRAME_BYTES + escaped_len(text) + images.len() * IMAGE_BYTES
        }
        Item::Assistant(reply) => {
            let calls = reply.calls.iter().map(|call| FRAME_BYTES + call.name.len() + escaped_len(&call.arguments));
            let reasoning = if reply.native.is_empty() { 0 } else { reply.reasoning.len() };
            FRAME_BYTES + escaped_len(&reply.text) + reasoning + calls.sum::<usize>()
        }
    }
}
