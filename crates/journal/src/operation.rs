//! The life of one operation in the store: its intent, then its outcome.

use std::path::Path;
use std::sync::Arc;

use kioku_protocol::journal::OpState;
use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, OpId, Result, now};
use kioku_store::{Json, Name, PathColumn, Sql, Store, Transaction, params};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::backlog::Backlog;
use crate::task::pin::{self, Pin};
use crate::{Actor, Journal, Redactor, Refusal, query};

const MAX_SUMMARY_CHARS: usize = 200;

/// An operation whose intent is stored and whose outcome is not. Dropping it makes it `UNKNOWN`.
#[must_use]
pub struct Open {
    id: OpId,
    store: Store,
    backlog: Backlog,
    redactor: Arc<Redactor>,
    finished: bool,
}

#[derive(Clone)]
pub struct Outcome {
    pub state: OpState,
    /// The facts to keep, such as an exit code.
    pub details: Map<String, Value>,
    /// Output to save, by section.
    pub output: Vec<(&'static str, String)>,
}

/// What the caller of an effect is told.
#[derive(Debug, Clone, Serialize)]
pub struct Receipt {
    pub op: OpId,
    pub state: OpState,
    #[serde(flatten)]
    pub details: Map<String, Value>,
}

/// The fields of a JSON object, less those that are null.
pub fn fields(object: Value) -> Map<String, Value> {
    let Value::Object(mut fields) = object else { return Map::new() };
    fields.retain(|_, value| !value.is_null());
    fields
}

/// Marks an operation whose effects, if any, other operations answer for. A crash cancels it, and leaves no doubt.
pub fn without_own_effect(mut intent: Value) -> Value {
    intent["own_effect"] = false.into();
    intent
}

impl Outcome {
    pub fn new(state: OpState, details: Value) -> Self {
        Self { state, details: fields(details), output: Vec::new() }
    }

    pub fn refused(refusal: Refusal) -> Self {
        Self::new(OpState::NotApplied, json!({ "reason": refusal, "message": refusal.explanation() }))
    }

    /// Stopped by `error` before anything was changed.
    pub fn not_applied(error: &Error) -> Self {
        Self::new(OpState::NotApplied, json!({ "error": error }))
    }

    /// An effect whose task has changed since it started keeps its facts, but is no success.
    pub(crate) fn save(&self, transaction: &Transaction<'_>, op: &OpId) -> Result<Receipt> {
        let mut receipt = Receipt { op: op.clone(), state: self.state, details: self.details.clone() };
        if matches!(self.state, OpState::Succeeded | OpState::Cancelled) && pin::was_superseded(transaction, op)? {
            let message =
                "Its task was revised, stopped or resumed while it ran. What it did stays, but does not count.";
            receipt.state = OpState::Cancelled;
            receipt.details.extend(fields(json!({ "reason": Refusal::Superseded, "message": message })));
        }
        close(transaction, op, receipt.state, &receipt.details)?;
        self.output.iter().try_for_each(|(section, body)| save_output(transaction, op, section, body))?;
        Ok(receipt)
    }
}

impl Journal {
    /// Stores the intent of an operation that changes nothing outside kioku by itself, such as an evaluation.
    pub fn begin(&self, actor: &Actor, kind: &str, summary: &str, intent: Value) -> Result<Open> {
        self.begin_with(actor, kind, summary, without_own_effect(intent), |_, _| Ok(()))
    }

    /// Stores the intent of an effect, and waits until it is on the disk. Only then may the effect begin.
    pub async fn begin_effect(&self, actor: &Actor, kind: &str, summary: &str, mut intent: Value) -> Result<Open> {
        self.admit(actor)?;
        let pin = self.pin(actor)?;
        intent["task"] = json!(pin);
        let open = self.make_durable(self.begin_with(actor, kind, summary, intent, |_, _| Ok(()))?).await?;
        if pin.as_ref().is_some_and(Pin::is_superseded) {
            open.finish(Outcome::refused(Refusal::Superseded))?;
            return Err(Error::new(Code::Cancelled, Refusal::Superseded.explanation()));
        }
        Ok(open)
    }

    /// Records an effect that was refused before it was dispatched.
    pub fn refuse(&self, actor: &Actor, kind: &str, summary: &str, intent: Value, why: Refusal) -> Result<Receipt> {
        self.begin(actor, kind, summary, intent)?.finish(Outcome::refused(why))
    }

    /// Effects wait while the journal is full, and those of agents while nobody knows what an earlier one did.
    pub fn admit(&self, actor: &Actor) -> Result<()> {
        self.catch_up()?;
        self.require_journal_room(actor)?;
        if actor.is_human { Ok(()) } else { self.require_resolved(&actor.workspace) }
    }

    pub fn require_resolved(&self, workspace: &Path) -> Result<()> {
        let Some(unknown) = self.store.read(|db| query::unresolved(db, workspace, 1))?.pop() else {
            return Ok(());
        };
        let message = format!("the outcome of operation {} (`{}`) is unknown", unknown.op, unknown.summary);
        Err(Error::new(Code::ReconciliationRequired, message).hint(format!(
            "A person must check what it did, then run `kioku abandon {} --note TEXT`. Reading still works.",
            unknown.op
        )))
    }

    pub(crate) async fn make_durable(&self, open: Open) -> Result<Open> {
        match self.store.sync().await {
            Ok(()) => Ok(open),
            Err(error) => open.finish(Outcome::not_applied(&error)).and(Err(error)),
        }
    }

    pub(crate) fn begin_with(
        &self,
        actor: &Actor,
        kind: &str,
        summary: &str,
        intent: Value,
        also: impl FnOnce(&Transaction<'_>, &OpId) -> Result<()>,
    ) -> Result<Open> {
        let id = OpId::random();
        self.store.write(|transaction| {
            store_intent(transaction, &id, actor, kind, summary, intent)?;
            also(transaction, &id)
        })?;
        Ok(Open {
            id,
            store: self.store.clone(),
            backlog: self.backlog.clone(),
            redactor: actor.redactor.clone(),
            finished: false,
        })
    }
}

/// Records an operation whose whole effect is `transaction`, so that no crash can leave it in doubt.
pub fn record_within(
    transaction: &Transaction<'_>,
    actor: &Actor,
    kind: &str,
    summary: &str,
    intent: Value,
    details: Value,
) -> Result<Receipt> {
    let receipt = Receipt { op: OpId::random(), state: OpState::Succeeded, details: fields(details) };
    store_intent(transaction, &receipt.op, actor, kind, summary, intent)?;
    close(transaction, &receipt.op, receipt.state, &receipt.details).and(Ok(receipt))
}

fn store_intent(
    transaction: &Transaction<'_>,
    id: &OpId,
    actor: &Actor,
    kind: &str,
    summary: &str,
    mut intent: Value,
) -> Result<()> {
    actor.redactor.remove_secrets(&mut intent);
    let mut intent = fields(intent);
    intent.extend(fields(json!({ "generation": actor.generation })));
    transaction.run(
        "INSERT INTO operations (id, parent, kind, state, summary, participant, handle, channel, channel_name,
                                 workspace, directory, turn, call, repeat_key, intent, started_at)
         VALUES (?, ?, ?, 'RUNNING', ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        params![
            id,
            actor.parent,
            kind,
            one_line(&actor.redactor.without_secrets(summary), MAX_SUMMARY_CHARS),
            actor.participant,
            actor.handle(),
            actor.source.channel_id,
            actor.source.channel,
            PathColumn(&actor.workspace),
            PathColumn(&actor.directory),
            actor.turn,
            actor.call,
            actor.repeat_key,
            Json(&intent),
            now()
        ],
    )?;
    Ok(())
}

impl Open {
    pub fn id(&self) -> &OpId {
        &self.id
    }

    pub(crate) fn redactor(&self) -> &Redactor {
        &self.redactor
    }

    /// Stores the outcome, with secrets removed from its output.
    pub fn finish(self, outcome: Outcome) -> Result<Receipt> {
        self.finish_with(outcome, |_| Ok(()))
    }

    /// If the store fails, the outcome joins the backlog.
    pub(crate) fn finish_with(
        mut self,
        outcome: Outcome,
        also: impl Fn(&Transaction<'_>) -> Result<()> + Send + 'static,
    ) -> Result<Receipt> {
        let outcome = self.without_secrets(outcome);
        let (op, state) = (self.id.clone(), outcome.state);
        let save = move |transaction: &Transaction<'_>| {
            outcome.save(transaction, &op).and_then(|receipt| also(transaction).and(Ok(receipt)))
        };
        match self.store.write(&save) {
            Ok(receipt) => {
                self.finished = true;
                Ok(receipt)
            }
            Err(cause) => Err(self.postpone(state, cause, move |journal| journal.store.write(&save).map(drop))),
        }
    }

    pub(crate) fn without_secrets(&self, mut outcome: Outcome) -> Outcome {
        outcome.details.values_mut().for_each(|value| self.redactor.remove_secrets(value));
        for (_, body) in &mut outcome.output {
            *body = self.redactor.without_secrets(std::mem::take(body)).into_owned();
        }
        outcome
    }

    /// Leaves the outcome to the backlog. The error says how it ended, so that nobody takes it for one that never ran.
    pub(crate) fn postpone(
        &mut self,
        state: OpState,
        cause: Error,
        store: impl Fn(&Journal) -> Result<()> + Send + 'static,
    ) -> Error {
        self.finished = true;
        self.backlog.push(store);
        let message = format!("operation {} ended as {state}, but that is not stored yet: {}", self.id, cause.message);
        Error { message, ..cause }
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        if self.finished {
            return;
        }
        let (op, details) = (self.id.clone(), fields(json!({ "message": "The outcome could not be recorded." })));
        let save = move |transaction: &Transaction<'_>| close(transaction, &op, OpState::Unknown, &details);
        if self.store.write(&save).is_err() {
            self.backlog.push(move |journal| journal.store.write(&save));
        }
    }
}

pub(crate) fn close(
    transaction: &Transaction<'_>,
    op: &OpId,
    state: OpState,
    details: &Map<String, Value>,
) -> Result<()> {
    let sql = "UPDATE operations SET state = ?, receipt = ?, ended_at = ? WHERE id = ?";
    transaction.run(sql, params![Name(state), Json(details), now(), op]).map(drop)
}

/// An empty section is not stored.
fn save_output(transaction: &Transaction<'_>, op: &OpId, section: &str, body: &str) -> Result<()> {
    if !body.is_empty() {
        transaction
            .run("INSERT OR REPLACE INTO outputs (op, section, body) VALUES (?, ?, ?)", params![op, section, body])?;
    }
    Ok(())
}
