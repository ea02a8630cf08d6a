//! Bringing up the memories that bear on a turn, each once for as long as the context holds it.

mod notes;

use std::collections::BTreeMap;

use kioku_memory::{Freshness, Memory, Source, State};
use kioku_ops::{Call, memory, tasks};
use kioku_protocol::text::head;
use kioku_protocol::world::{Message, Sender};
use kioku_protocol::{Code, MessageId, Result, TaskId};
use serde::{Deserialize, Serialize};

use self::notes::Notes;
use crate::advice;

const MAX_RELEVANT: usize = 8;
const MAX_PREFERENCES: u32 = 20;

/// A pasted log would drown the request that it follows.
const MAX_CUE_BYTES: usize = 2048;
const MAX_CUES: usize = 4;

/// What a context says of each memory, by its row.
pub type Known = BTreeMap<i64, Version>;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Version {
    id: String,
    revision: u32,
    freshness: Freshness,
}

impl Version {
    fn of(memory: &Memory) -> Self {
        Self { id: memory.id.clone(), revision: memory.current.revision, freshness: memory.freshness }
    }
}

#[derive(Default)]
pub struct Recall {
    /// The latest texts that this turn was to search for, and how many of them are still to do.
    cues: Vec<String>,
    unsearched: usize,
    heard: Vec<MessageId>,
    /// What was found in this turn, told now or earlier, that no task has been given yet.
    found: Vec<Memory>,
    /// The task whose Goal has been a cue.
    task: Option<TaskId>,
}

impl Recall {
    pub fn hear(&mut self, message: &Message) {
        if message.sender != Sender::Host {
            self.heard.push(message.id);
            self.cue(&message.text);
        }
    }

    /// The Goal may say more than the message did, as after "go ahead".
    pub fn follow(&mut self, call: &Call, task: &TaskId) -> Result<()> {
        if self.task.replace(task.clone()).as_ref() != Some(task) {
            self.cue(&call.services.store.read(|db| kioku_journal::task::get(db, task))?.goal.text);
        }
        Ok(())
    }

    /// Makes the task answer for what was found. Returns what to tell the model of that.
    pub fn hand_to(&mut self, call: &Call, task: &TaskId) -> Result<Option<String>> {
        if self.found.is_empty() || !call.may_use("task") {
            return Ok(None);
        }
        tasks::memories::attach(call, task, &std::mem::take(&mut self.found))
    }

    fn cue(&mut self, text: &str) {
        self.cues.push(head(text, MAX_CUE_BYTES).into());
        self.cues.drain(..self.cues.len().saturating_sub(MAX_CUES));
        self.unsearched = self.cues.len().min(self.unsearched + 1);
    }

    /// After a summary, when the model knows none of them any more.
    pub fn start_over(&mut self) {
        self.unsearched = self.cues.len();
    }

    /// The notice to append, if there is news, and what the model will then know.
    pub async fn news(&mut self, call: &Call, known: &Known, window_tokens: usize) -> Result<Option<(String, Known)>> {
        let query = self.cues[self.cues.len() - std::mem::take(&mut self.unsearched)..].join("\n");
        let (store, is_on) = (&call.services.store, call.config.memory.recall);
        if query.is_empty() || (known.is_empty() && !(is_on && store.read(kioku_memory::any)?)) {
            return Ok(None);
        }
        let (revised, withdrawn) = changes(call, known).await?;
        let mut notes = Notes::within(window_tokens, known);
        notes.withdraw(&withdrawn);
        revised.iter().for_each(|memory| notes.correct(memory));
        // What it was told before recall was switched off is still kept true.
        if !is_on {
            return Ok(notes.finish());
        }

        let view = memory::view(call);
        let mut preferences = store.read(|db| kioku_memory::preferences(db, &view, MAX_PREFERENCES))?;
        preferences.retain(|memory| !self.was_just_said(memory));
        memory::check_freshness(call, &mut preferences).await?;
        notes.offer_standing(&preferences);
        for memory in self.relevant(call, &query).await? {
            if notes.offer(&memory) {
                self.found.push(memory);
            }
        }
        if let ids @ [_, ..] = notes.ids() {
            call.notify(format!("Recalled from memory: {}.", ids.join(", ")));
        }
        Ok(notes.finish())
    }

    /// The best first. Whatever is dropped here is neither told nor asked about in a task.
    async fn relevant(&self, call: &Call, query: &str) -> Result<Vec<Memory>> {
        let found = match memory::search_unasked(call, query, MAX_RELEVANT).await {
            Err(error) if error.code != Code::Cancelled => {
                call.notify(format!("Going on without a search of the memories: {error}"));
                Vec::new()
            }
            found => found?,
        };
        let found = found.into_iter().map(|found| found.memory).filter(|memory| !self.was_just_said(memory)).collect();
        Ok(advice::memories::applicable(call, query, found).await)
    }

    /// As with "remember that…", whose message the model has before it.
    fn was_just_said(&self, memory: &Memory) -> bool {
        let is_heard =
            |source: &Source| matches!(source, Source::Human { message, .. } if self.heard.contains(message));
        memory.current.revision == 1 && memory.current.evidence.iter().any(|evidence| is_heard(&evidence.source))
    }
}

/// Of what the model was told: the memories that have a new revision, and the rows of those that no longer hold.
async fn changes(call: &Call, known: &Known) -> Result<(Vec<Memory>, Vec<i64>)> {
    let (mut revised, mut withdrawn, view) = (Vec::new(), Vec::new(), memory::view(call));
    for (&seq, told) in known {
        match call.services.store.read(|db| kioku_memory::get(db, seq)) {
            Ok(now) if now.state == State::Active && view.scopes.contains(&kioku_memory::Scope::of(&now)) => {
                revised.extend((now.current.revision != told.revision).then_some(now));
            }
            Err(error) if error.code != Code::NotFound => return Err(error),
            _ => withdrawn.push(seq),
        }
    }
    memory::check_freshness(call, &mut revised).await.and(Ok((revised, withdrawn)))
}
