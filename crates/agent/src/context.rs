//! An agent's context: what its model is sent. Short of a rewind or a compaction, it only grows at its end.
//!
//! A reply is stored together with a stand-in result for each of its calls, so the stored history is valid for a
//! provider whenever the process dies.

use kioku_llm::{Item, Transcript};
use kioku_protocol::{MessageId, ParticipantId, Result};
use kioku_store::{Connection, Json, Sql, Transaction, params};
use serde::{Deserialize, Serialize};

use crate::aftermath::{Aftermath, INTERRUPTED};
use crate::briefing::Told;
use crate::view::{Fill, Kind, View};

/// A row of the stored context.
pub type Slot = i64;

/// The messages that one row holds, and the newest event and operation when they were taken.
#[derive(Serialize, Deserialize)]
pub struct Intake {
    pub messages: Vec<MessageId>,
    pub event: i64,
    pub operation: i64,
}

pub struct Context {
    agent: ParticipantId,
    pub transcript: Transcript,
    pub told: Told,
    pub fill: Fill,
}

impl Context {
    pub fn load(transaction: &Transaction<'_>, agent: &ParticipantId) -> Result<Self> {
        let sql =
            "SELECT id, item, pending FROM context WHERE agent = ? AND id > ? AND pending IS NOT NULL ORDER BY id";
        let cut_off = transaction.all(sql, params![agent, View::compacted_at(transaction, agent)?], |row| {
            Ok((row.get::<_, Slot>(0)?, row.get::<_, Json<Item>>(1)?.0, row.get::<_, String>(2)?))
        })?;
        let mut aftermath = Aftermath::take(transaction, agent)?;
        for (slot, mut item, call) in cut_off {
            if let Item::ToolResult { text, .. } = &mut item {
                *text = aftermath.of_call(transaction, &call)?;
                Self::fill(transaction, slot, &item)?;
            }
        }
        let View { entries, told, .. } = View::load(transaction, agent)?;
        let fill = Fill::of(&entries);
        let items: Vec<_> = entries.into_iter().map(|entry| entry.item).collect();
        let mut context = Self { agent: agent.clone(), transcript: items.into(), told, fill };
        if let Some(notice) = aftermath.of_jobs(transaction)? {
            context.append(transaction, Item::user(notice), None)?;
        }
        Ok(context)
    }

    /// If the transaction then fails, this context is ahead of the store and must be dropped.
    pub fn append(&mut self, transaction: &Transaction<'_>, item: Item, message: Option<MessageId>) -> Result<()> {
        let sql = "INSERT INTO context (agent, item, message) VALUES (?, ?, ?)";
        transaction.run(sql, params![self.agent, Json(&item), message])?;
        self.push(item);
        Ok(())
    }

    /// For an item that is stored already.
    pub fn push(&mut self, item: Item) {
        self.fill.add(&item, Kind::Conversation);
        self.transcript.push(item);
    }

    /// Appends the item that holds `messages`, as a place that a rewind can go back to.
    pub fn take_in(&mut self, transaction: &Transaction<'_>, item: Item, messages: Vec<MessageId>) -> Result<()> {
        self.append(transaction, item, messages.first().copied())?;
        let (slot, event) = (transaction.last_insert_rowid(), kioku_world::timeline::end(transaction)?);
        let intake = Intake { messages, event, operation: kioku_journal::query::end(transaction)? };
        transaction.run("UPDATE context SET intake = ? WHERE id = ?", params![Json(intake), slot]).map(drop)
    }

    pub fn has_messages(&self, db: &Connection) -> Result<bool> {
        db.value("SELECT EXISTS (SELECT 1 FROM context WHERE agent = ? AND message IS NOT NULL)", [&self.agent])
    }

    /// Appends `item`, after which the model knows all of `told`.
    pub fn tell(&mut self, transaction: &Transaction<'_>, item: Item, told: Told) -> Result<()> {
        let sql = "INSERT INTO context (agent, item, told) VALUES (?, ?, ?)";
        transaction.run(sql, params![self.agent, Json(&item), Json(&told)])?;
        self.fill.add(&item, Kind::Briefing);
        self.transcript.push(item);
        self.told = told;
        Ok(())
    }

    /// Stores the stand-in for the result of `call`, whose ID at the provider is `call_id`.
    pub fn reserve(&self, transaction: &Transaction<'_>, call_id: &str, call: &str) -> Result<Slot> {
        let sql = "INSERT INTO context (agent, item, pending) VALUES (?, ?, ?)";
        transaction.run(sql, params![self.agent, Json(Item::tool_result(call_id, INTERRUPTED, true)), call])?;
        Ok(transaction.last_insert_rowid())
    }

    pub fn fill(transaction: &Transaction<'_>, slot: Slot, result: &Item) -> Result<()> {
        transaction
            .run("UPDATE context SET item = ?, pending = NULL WHERE id = ?", params![Json(result), slot])
            .map(drop)
    }
}
