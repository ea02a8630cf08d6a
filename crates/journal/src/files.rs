//! The gate for file changes, which come in batches.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use kioku_protocol::journal::{ChangeState, OpState};
use kioku_protocol::text::count;
use kioku_protocol::{Code, Error, OpId, Result};
use kioku_store::{Json, Name, PathColumn, Sql, Transaction, params};
use kioku_workspace::{ApplyError, Plan};
use serde_json::{Value, json};

use crate::{Actor, IntoError, Journal, MARKER, Outcome, Receipt, blocking, seen};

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
        let _targets = self.hold_targets(actor, &plans)?;
        let plans = Arc::new(plans);
        let diff = blocking({
            let plans = plans.clone();
            move || plans.iter().map(Plan::diff).collect::<String>()
        })
        .await?;
        let approved = self.approve_changes(actor, &plans, &diff).await;
        let open = self.begin_with(actor, kind, &summary(&plans), json!({}), |transaction, op| {
            insert_changes(
                transaction,
                op,
                &plans,
                if approved.is_ok() { ChangeState::Unknown } else { ChangeState::NotApplied },
            )
        })?;
        if let Err(refusal) = approved {
            return open.finish(Outcome::refused(refusal));
        }
        let progress = match self.store.sync().await {
            Ok(()) => {
                blocking({
                    let plans = plans.clone();
                    move || write_all(&plans)
                })
                .await?
            }
            Err(error) => Progress { states: vec![ChangeState::NotApplied; plans.len()], error: Some(error) },
        };
        let op = open.id().clone();
        let outcome = Outcome { output: vec![("diff", diff)], ..outcome(&plans, &progress) };
        open.finish_with(outcome, |transaction| {
            for (position, (plan, state)) in plans.iter().zip(&progress.states).enumerate() {
                set_change_state(transaction, &op, position, *state)?;
                if *state == ChangeState::Applied {
                    seen::follow(transaction, &actor.participant, plan)?;
                }
            }
            Ok(())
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

fn summary(plans: &[Plan]) -> String {
    match plans {
        [plan] => plan.display.clone(),
        _ => {
            let first: Vec<_> = plans.iter().take(8).map(|plan| plan.display.as_str()).collect();
            format!("{}: {}", count(plans.len(), "file"), first.join(", "))
        }
    }
}

fn insert_changes(transaction: &Transaction<'_>, op: &OpId, plans: &[Plan], state: ChangeState) -> Result<()> {
    for (position, plan) in plans.iter().enumerate() {
        transaction.run(
            "INSERT INTO changes (op, position, path, before, after, state) VALUES (?, ?, ?, ?, ?, ?)",
            params![
                op,
                position as i64,
                PathColumn(&plan.path),
                plan.before.map(Json),
                plan.after.map(Json),
                Name(state)
            ],
        )?;
    }
    Ok(())
}

pub(crate) fn set_change_state(
    transaction: &Transaction<'_>,
    op: &OpId,
    position: usize,
    state: ChangeState,
) -> Result<()> {
    let sql = "UPDATE changes SET state = ? WHERE op = ? AND position = ?";
    transaction.run(sql, params![Name(state), op, position as i64]).map(drop)
}

fn write_all(plans: &[Plan]) -> Progress {
    let mut states = vec![ChangeState::NotApplied; plans.len()];
    if let Err(error) = plans.iter().try_for_each(Plan::check) {
        return Progress { states, error: Some(error.into_error()) };
    }
    for (at, plan) in plans.iter().enumerate() {
        let (state, error) = match plan.apply() {
            Ok(()) => (ChangeState::Applied, None),
            Err(ApplyError::NotApplied(error)) => (ChangeState::NotApplied, Some(error)),
            Err(ApplyError::Unknown(error)) => (ChangeState::Unknown, Some(error)),
        };
        states[at] = state;
        if let Some(error) = error {
            return Progress { states, error: Some(error.into_error()) };
        }
    }
    Progress { states, error: None }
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
