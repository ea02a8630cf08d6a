//! The gate for file changes, which come in batches.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use kioku_protocol::journal::{ChangeState, OpState};
use kioku_protocol::text::count;
use kioku_protocol::{Code, Error, OpId, Result};
use kioku_store::{Sql, Transaction, params};
use kioku_workspace::{Plan, Stopped};
use serde_json::{Value, json};

use crate::approval::still_due;
use crate::{Actor, IntoError, Journal, MARKER, Open, Outcome, Receipt, Refusal, blocking, changes, detail, seen};

/// New contents are kept only as the base of a merge, and nothing larger is merged.
const MAX_MERGED_BYTES: usize = 2 << 20;

pub(crate) struct Batch<'a> {
    pub kind: &'a str,
    pub intent: Value,
    pub plans: Vec<Plan>,
    /// A person's undo, which no question, budget or unknown outcome holds up.
    pub restores: bool,
}

/// Holds a batch's targets against other batches.
struct Targets<'a> {
    journal: &'a Journal,
    paths: Vec<PathBuf>,
}

impl Drop for Targets<'_> {
    fn drop(&mut self) {
        let mut targets = self.journal.targets.lock();
        for path in &self.paths {
            targets.remove(path);
        }
    }
}

/// How far a batch got.
struct Progress {
    states: Vec<ChangeState>,
    error: Option<Error>,
}

impl Journal {
    /// Applies `plans` in order as one operation. A conflict found before the first write changes nothing, and a
    /// later failure stops the rest.
    pub async fn apply(&self, actor: &Actor, kind: &str, plans: Vec<Plan>) -> Result<Receipt> {
        self.admit(actor)?;
        check_batch(&plans)?;
        self.apply_batch(actor, Batch { kind, intent: json!({}), plans, restores: false }).await
    }

    pub(crate) async fn apply_batch(&self, actor: &Actor, batch: Batch<'_>) -> Result<Receipt> {
        let Batch { kind, mut intent, plans, restores } = batch;
        let pin = self.pin(actor)?;
        intent["task"] = json!(pin);
        let _targets = self.hold_targets(actor, &plans)?;
        let plans: Arc<[Plan]> = plans.into();
        let diff = on_plans(&plans, |plans| detail::capped(plans.iter().map(Plan::diff))).await?;
        let head = kioku_workspace::head(&actor.workspace);
        let begin = |state| {
            self.begin_with(actor, kind, &summary(&plans), intent, |transaction, op| {
                transaction.run("UPDATE operations SET head = ? WHERE id = ?", params![head, op])?;
                record(transaction, op, &plans, &vec![state; plans.len()])
            })
        };
        if !restores {
            self.require_backup_room(actor, to_keep(&plans).map(|bytes| bytes.len() as u64).sum())?;
            let approved = self.approve_changes(actor, &plans, &diff).await;
            if let Err(refusal) = approved.and_then(|()| still_due(actor, pin.as_ref())) {
                return begin(ChangeState::NotApplied)?.finish(Outcome::refused(refusal));
            }
        }
        let open = {
            let (_not_collected, backups) = (self.collecting.read().await, self.backups()?);
            on_plans(&plans, move |plans| backups.put_all(to_keep(plans))).await?.map_err(IntoError::into_error)?;
            begin(ChangeState::Unknown)?
        };
        let progress = match self.store.sync().await {
            Ok(()) if let Err(refusal) = still_due(actor, pin.as_ref()) => return refuse_begun(open, plans, refusal),
            Ok(()) => on_plans(&plans, write_all).await?,
            Err(error) => Progress { states: vec![ChangeState::NotApplied; plans.len()], error: Some(error) },
        };
        let (op, writer) = (open.id().clone(), actor.participant.clone());
        let outcome = Outcome { output: vec![("diff", diff)], ..outcome(&plans, &progress) };
        open.finish_with(outcome, move |transaction| {
            record(transaction, &op, &plans, &progress.states)?;
            let mut applied = plans.iter().zip(&progress.states).filter(|(_, state)| **state == ChangeState::Applied);
            applied.try_for_each(|(plan, _)| seen::follow(transaction, &writer, plan))
        })
    }

    fn hold_targets(&self, actor: &Actor, plans: &[Plan]) -> Result<Targets<'_>> {
        let mut targets = self.targets.lock();
        if let Some((plan, holder)) = plans.iter().find_map(|plan| Some((plan, targets.get(&plan.path)?))) {
            return Err(Error::new(Code::TargetLocked, format!("@{holder} is changing {}", plan.display))
                .hint("Nothing was changed. Read the file again in a moment, then retry."));
        }
        targets.extend(plans.iter().map(|plan| (plan.path.clone(), actor.handle().to_owned())));
        Ok(Targets { journal: self, paths: plans.iter().map(|plan| plan.path.clone()).collect() })
    }
}

/// For a stop that came before the first write. After that a batch goes on to its end.
fn refuse_begun(open: Open, plans: Arc<[Plan]>, refusal: Refusal) -> Result<Receipt> {
    let op = open.id().clone();
    open.finish_with(Outcome::refused(refusal), move |transaction| {
        record(transaction, &op, &plans, &vec![ChangeState::NotApplied; plans.len()])
    })
}

fn check_batch(plans: &[Plan]) -> Result<()> {
    let markers = |bytes: &[u8]| String::from_utf8_lossy(bytes).matches(MARKER).count();
    let mut paths = HashSet::new();
    for plan in plans {
        if !paths.insert(&plan.path) {
            return Err(Error::new(Code::InvalidArgument, format!("{} is in the batch twice", plan.display))
                .hint("Nothing was changed. Make one change for each file."));
        }
        if markers(&plan.after_bytes) > markers(&plan.before_bytes) {
            let message = format!("this would write {MARKER} into {}, in place of a secret", plan.display);
            return Err(Error::new(Code::InvalidArgument, message)
                .hint("Nothing was changed. Edit around the secret, leaving it out of the old and the new text."));
        }
    }
    Ok(())
}

/// Folders are named only where there is no file to name.
fn summary(plans: &[Plan]) -> String {
    let is_file = |plan: &&Plan| !plan.changes().last().is_some_and(changes::is_folder);
    let files: Vec<_> = plans.iter().filter(is_file).collect();
    let named = if files.is_empty() { plans.iter().collect() } else { files };
    let first: Vec<_> = named.iter().take(8).map(|plan| plan.display.as_str()).collect();
    match first[..] {
        [only] => only.into(),
        _ => format!("{}: {}", count(named.len(), "file"), first.join(", ")),
    }
}

async fn on_plans<T: Send + 'static>(
    plans: &Arc<[Plan]>,
    work: impl FnOnce(&[Plan]) -> T + Send + 'static,
) -> Result<T> {
    let plans = plans.clone();
    blocking(move || work(&plans)).await
}

/// The contents that an undo of `plans` would need.
fn to_keep(plans: &[Plan]) -> impl Iterator<Item = &[u8]> {
    plans.iter().filter(|plan| !plan.is_noop()).flat_map(|plan| {
        let after = plan.after.filter(|_| plan.after_bytes.len() <= MAX_MERGED_BYTES);
        [plan.before.map(|_| &plan.before_bytes[..]), after.map(|_| &plan.after_bytes[..])].into_iter().flatten()
    })
}

/// Stores each plan's file, and the folders made for it, with the plan's state.
fn record(transaction: &Transaction<'_>, op: &OpId, plans: &[Plan], states: &[ChangeState]) -> Result<()> {
    let with_state = |(plan, state): (&Plan, &ChangeState)| {
        let state = *state;
        plan.changes().into_iter().map(move |change| (change, state))
    };
    // Each plan in a new folder names that folder, but only the first makes it.
    let mut paths = HashSet::new();
    let rows: Vec<_> =
        plans.iter().zip(states).flat_map(with_state).filter(|(change, _)| paths.insert(change.path.clone())).collect();
    changes::insert(transaction, op, rows.iter().map(|(change, state)| (change, *state)))?;
    let changed = rows.iter().any(|(change, state)| *state != ChangeState::NotApplied && change.before != change.after);
    transaction.run("UPDATE operations SET changed = ?, copies = 'backup' WHERE id = ?", params![changed, op]).map(drop)
}

fn write_all(plans: &[Plan]) -> Progress {
    let mut states = vec![ChangeState::Applied; plans.len()];
    let error = kioku_workspace::apply_all(plans).err().map(|Stopped { applied, unknown, error }| {
        states[applied..].fill(ChangeState::NotApplied);
        states[applied..][..unknown].fill(ChangeState::Unknown);
        error.into_error()
    });
    Progress { states, error }
}

/// The state of a batch, given those of its files.
pub(crate) fn batch_state(states: &[ChangeState]) -> OpState {
    match (states.contains(&ChangeState::Applied), states.contains(&ChangeState::NotApplied)) {
        _ if states.contains(&ChangeState::Unknown) => OpState::Unknown,
        (_, false) => OpState::Succeeded,
        (true, true) => OpState::Failed,
        (false, true) => OpState::NotApplied,
    }
}

fn outcome(plans: &[Plan], progress: &Progress) -> Outcome {
    let changes: Vec<Value> = plans
        .iter()
        .zip(&progress.states)
        .map(|(plan, state)| json!({ "path": plan.display, "state": state }))
        .collect();
    let notes: Vec<_> = plans.iter().flat_map(|plan| &plan.notes).collect();
    let details = json!({ "changes": changes, "notes": (!notes.is_empty()).then_some(notes), "error": progress.error });
    Outcome::new(batch_state(&progress.states), details)
}
