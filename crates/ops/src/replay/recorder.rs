//! Recording one turn. Entries join transactions that the turn makes anyway, and nothing of them stays in memory.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use kioku_journal::Redactor;
use kioku_protocol::replay::{Entry, Keep, Setting, ToolUse, What};
use kioku_protocol::turn::{TurnEnd, Usage};
use kioku_protocol::{ChannelId, Result, now};
use kioku_replay::{choice, stored};
use kioku_store::Transaction;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::Call;

/// How long an edit waits for a large workspace's first snapshot. A command waits for that anyway.
const SNAPSHOT_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Recorder(Mutex<Option<Stretch>>);

/// The part of a turn that is spent in one channel.
struct Stretch {
    channel: ChannelId,
    /// It never rises, so that what is recorded of a turn has its start.
    keep: Keep,
    first_row: i64,
    turn: u32,
    step: Option<u32>,
    tree: Tree,
}

/// The snapshot of the files that the turn began with.
enum Tree {
    Untouched,
    /// The mark, and what fires when the attempt to make it is over.
    Marking(Arc<OnceLock<String>>, CancellationToken),
    Settled,
}

impl Recorder {
    pub fn message(&self, transaction: &Transaction<'_>, call: &Call, from: &str, text: &str) -> Result<()> {
        self.add(transaction, call, |bodies| What::Message { from: from.into(), text: saved(bodies, text) })
    }

    pub fn reply(
        &self,
        transaction: &Transaction<'_>,
        call: &Call,
        model: &str,
        took: Duration,
        usage: Usage,
        text: &str,
    ) -> Result<()> {
        let duration_ms = took.as_millis() as u64;
        self.add(transaction, call, |bodies| What::Model {
            model: model.into(),
            duration_ms,
            usage,
            text: saved(bodies, text),
        })
    }

    /// The arguments of `tool` are free of secrets already, and `result` is the text that the model gets.
    pub fn tool(&self, transaction: &Transaction<'_>, call: &Call, tool: ToolUse, result: &str) -> Result<()> {
        self.add(transaction, call, |bodies| {
            What::Tool(match bodies {
                Some(redactor) => ToolUse { result: saved_result(redactor, result), ..tool },
                None => ToolUse { arguments: Value::Null, ..tool },
            })
        })
    }

    /// A store that fails here says nothing about the turn.
    pub fn end(&self, call: &Call, end: &TurnEnd) {
        let error = end.error.as_ref().map_or("", |error| &error.message);
        let what = |bodies: Option<&Redactor>| What::TurnEnd { status: end.status, error: saved(bodies, error) };
        if let Err(error) = call.services.store.write(|transaction| self.add(transaction, call, what)) {
            tracing::warn!("the end of a turn was not recorded: {error}");
        }
    }

    /// Marks the starting tree at a turn's first tool call. Only an effect waits for that.
    pub async fn before_tool(&self, call: &Call, name: &str, has_effect: bool) {
        let Some(marked) = self.start_marking(call).filter(|_| has_effect) else { return };
        let patience = if name == "exec" { call.actor.limits.snapshots.time_limit } else { SNAPSHOT_PATIENCE };
        call.actor.cancel.run_until_cancelled(tokio::time::timeout(patience, marked.cancelled())).await;
        if !marked.is_cancelled() {
            // It might hold this effect too.
            self.0.lock().iter_mut().for_each(|stretch| stretch.tree = Tree::Settled);
        }
    }

    fn start_marking(&self, call: &Call) -> Option<CancellationToken> {
        let mut current = self.0.lock();
        let stretch = current.as_mut().filter(|stretch| stretch.keep == Keep::On)?;
        if matches!(stretch.tree, Tree::Untouched) && !call.actor.policy.is_read_only() {
            let (mark, done) = (Arc::<OnceLock<_>>::default(), CancellationToken::new());
            stretch.tree = Tree::Marking(mark.clone(), done.clone());
            let tracker = call.gate().snapshots.tracker(&call.actor.workspace, &call.actor.limits.snapshots);
            tokio::task::spawn_blocking(move || {
                let _done = done.drop_guard();
                tracker.moment().ok().map(|moment| mark.set(json!(moment).to_string()))
            });
        }
        if let Tree::Marking(_, done) = &stretch.tree { Some(done.clone()) } else { None }
    }

    /// `make` gets a redactor if bodies are kept.
    fn add(
        &self,
        transaction: &Transaction<'_>,
        call: &Call,
        make: impl FnOnce(Option<&Redactor>) -> What,
    ) -> Result<()> {
        let (channel, parent) = (&call.seat.channel.id, call.seat.participant.parent.as_ref());
        let chosen = choice::of_agent(transaction, channel, parent)?.unwrap_or(call.config.replay.record);
        let mut current = self.0.lock();
        let stretch = match &mut *current {
            Some(stretch) if stretch.channel == *channel => stretch,
            other => other.insert(Stretch::begin(transaction, call, chosen)?),
        };
        stretch.keep = stretch.keep.min(chosen);
        if stretch.keep == Keep::Off {
            return Ok(());
        }
        if let Tree::Marking(mark, _) = &stretch.tree
            && let Some(mark) = mark.get()
        {
            stored::set_mark(transaction, channel, stretch.first_row, mark)?;
            stretch.tree = Tree::Settled;
        }
        let what = make((stretch.keep == Keep::On).then_some(&*call.actor.redactor));
        stretch.append(transaction, call, what, max_bytes(call)).map(drop)
    }
}

impl Stretch {
    fn begin(transaction: &Transaction<'_>, call: &Call, keep: Keep) -> Result<Self> {
        let (actor, channel) = (&call.actor, call.seat.channel.id.clone());
        let mut stretch = Self { channel, keep, first_row: 0, turn: 0, step: None, tree: Tree::Untouched };
        if keep != Keep::Off {
            let (workspace, directory) = (actor.workspace.clone(), actor.directory.clone());
            let setting = Setting { workspace, directory, mode: call.mode, read_only: actor.policy.is_read_only() };
            // Work stops when the store is full, so recordings leave it the last quarter.
            let has_room = kioku_store::used_bytes(transaction)? < actor.limits.journal_bytes / 4 * 3;
            let room = if has_room { max_bytes(call) } else { 0 };
            stretch.first_row = stretch.append(transaction, call, What::TurnStart(setting), room)?.unwrap_or(0);
        }
        Ok(stretch)
    }

    fn append(&mut self, transaction: &Transaction<'_>, call: &Call, what: What, room: u64) -> Result<Option<i64>> {
        let step = self.step.filter(|_| matches!(what, What::Tool(_)));
        let mut entry = Entry { at: now(), agent: call.actor.handle().into(), turn: self.turn, step, what };
        let row = stored::append(transaction, &self.channel, &mut entry, room)?;
        (self.turn, self.step) = (entry.turn, entry.step.or(self.step));
        if row.is_none() {
            self.keep = Keep::Off;
        }
        Ok(row)
    }
}

fn max_bytes(call: &Call) -> u64 {
    call.config.replay.max_mb.saturating_mul(1 << 20)
}

fn saved(bodies: Option<&Redactor>, text: &str) -> String {
    bodies.map(|redactor| redactor.without_secrets(text).into_owned()).unwrap_or_default()
}

/// JSON is taken apart first, since its escapes could disguise a secret.
pub(super) fn saved_result(redactor: &Redactor, text: &str) -> Value {
    let mut result = serde_json::from_str(text).map_or_else(|_| text.into(), Value::Object);
    redactor.remove_secrets(&mut result);
    result
}
