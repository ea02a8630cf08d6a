//! Undo: choosing the operations, planning their reversal, and applying it as an operation of its own.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use kioku_protocol::journal::{ChangeState, OpState};
use kioku_protocol::text::{count, one_line};
use kioku_protocol::undo::{UndoAction, UndoFile, UndoPlan, UndoTarget, Undone};
use kioku_protocol::{Code, Error, OpId, ParticipantId, Result, now};
use kioku_store::{Connection, Json, Name, PathColumn, Sql, Transaction, params};
use kioku_workspace::{Change, Outcome, Plan, Undo};
use serde_json::{Map, Value, json};

use crate::files::Batch;
use crate::{Actor, IntoError, Journal, blocking, changes, query};

const KIND: &str = "undo";

/// While a command runs this long, a person may well have saved a file.
const LONG_COMMAND_MS: i64 = 10_000;

/// How many obstacles a refusal spells out.
const MAX_EXPLAINED: usize = 10;

/// How many operations a plan's description names.
const MAX_DESCRIBED: usize = 5;

/// The operations to take back, oldest first. They share one workspace.
pub struct Selection {
    pub workspace: PathBuf,
    operations: Vec<Selected>,
    /// The commands that still run there.
    running: Vec<String>,
}

struct Selected {
    op: OpId,
    summary: String,
    handle: String,
    state: OpState,
    is_command: bool,
    head: Option<String>,
    duration_ms: i64,
    receipt: Map<String, Value>,
    changes: Vec<Change>,
}

impl Selection {
    pub fn find(db: &Connection, workspace: &Path, target: &UndoTarget) -> Result<Self> {
        let ids = match target {
            UndoTarget::LastTurn => last_turn(db, workspace)?,
            UndoTarget::Operations(prefixes) => {
                prefixes.iter().map(|prefix| query::resolve(db, prefix)).collect::<Result<_>>()?
            }
        };
        let sql = "SELECT DISTINCT o.id, o.workspace, o.summary, o.seq, o.state, o.copies IS 'snapshot', o.head,
                          coalesce(o.ended_at, ?2) - o.started_at, coalesce(o.receipt, '{}'), o.handle
                   FROM json_each(?1) JOIN operations o ON o.id = value OR o.parent = value
                   WHERE o.changed OR o.state = 'RUNNING' OR o.receipt -> 'not_kept' IS NOT NULL ORDER BY o.seq";
        let rows = db.all(sql, params![Json(&ids), now()], |row| {
            let selected = Selected {
                op: row.get(0)?,
                summary: one_line(&row.get::<_, String>(2)?, 60),
                handle: row.get(9)?,
                state: row.get::<_, Name<_>>(4)?.0,
                is_command: row.get(5)?,
                head: row.get(6)?,
                duration_ms: row.get(7)?,
                receipt: row.get::<_, Json<_>>(8)?.0,
                changes: Vec::new(),
            };
            Ok((row.get::<_, PathColumn>(1)?.0, selected))
        })?;
        let (workspaces, mut operations): (BTreeSet<_>, Vec<_>) = rows.into_iter().unzip();
        for selected in &mut operations {
            if selected.state == OpState::Running {
                return Err(Error::new(
                    Code::Busy,
                    format!("operation {} (`{}`) is still running", selected.op, selected.summary),
                )
                .hint("Wait for it to end, or stop it with `kioku cancel`."));
            }
            let stored = changes::of(db, &selected.op)?.into_iter();
            selected.changes =
                stored.filter(|(_, state)| *state != ChangeState::NotApplied).map(|(change, _)| change).collect();
        }
        match Vec::from_iter(workspaces).as_slice() {
            [workspace] => {
                let sql = "SELECT summary FROM operations
                           WHERE state IN ('RUNNING', 'UNKNOWN') AND workspace = ? AND state = 'RUNNING' AND mark IS NOT NULL";
                Ok(Self { workspace: workspace.clone(), operations, running: db.column(sql, [PathColumn(workspace)])? })
            }
            [] => Err(Error::new(Code::NotFound, "there is nothing to undo: that changed no file")
                .hint("`kioku log` shows which operations changed files.")),
            _ => Err(Error::new(Code::Usage, "those operations are from different workspaces")
                .hint("Undo them one at a time.")),
        }
    }

    /// Who did the work, or the work that it had undone, and so should hear of this.
    pub fn authors(&self, db: &Connection) -> Result<Vec<ParticipantId>> {
        let sql = "WITH RECURSIVE chain (id) AS (
                       SELECT value FROM json_each(?)
                       UNION SELECT value FROM chain JOIN operations o USING (id), json_each(o.intent, '$.undoes'))
                   SELECT DISTINCT participant FROM chain JOIN operations USING (id)";
        db.column(sql, [Json(self.operations.iter().map(|selected| &selected.op).collect::<Vec<_>>())])
    }

    pub(crate) fn changes(&self) -> impl Iterator<Item = &Change> {
        self.operations.iter().flat_map(|selected| &selected.changes)
    }

    /// Each file from before the first of the operations to after the last.
    pub fn net_changes(&self) -> Vec<Change> {
        let mut net = BTreeMap::new();
        for change in self.changes().filter(|change| !changes::is_folder(change)) {
            net.entry(&change.path).or_insert_with(|| change.clone()).after = change.after;
        }
        net.into_values().collect()
    }

    pub fn description(&self) -> String {
        let handles: BTreeSet<_> = self.operations.iter().map(|selected| format!("@{}", selected.handle)).collect();
        let first = self.operations.iter().take(MAX_DESCRIBED).map(|selected| format!("`{}`", selected.summary));
        format!(
            "{} by {}: {}{}",
            count(self.operations.len(), "operation"),
            Vec::from_iter(handles).join(", "),
            Vec::from_iter(first).join(", "),
            if self.operations.len() > MAX_DESCRIBED { " and more" } else { "" },
        )
    }

    fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for Selected { summary, receipt, duration_ms, changes, .. } in self.operations.iter().filter(|op| op.is_command)
        {
            let occasion = match () {
                () if changes.is_empty() => None,
                () if receipt.contains_key("resumed") => Some("was cut off by a crash".into()),
                () if receipt.contains_key("overlapped") => Some("ran while another command or job did".into()),
                () if receipt.contains_key("background") => Some("ran as a job".into()),
                () => (*duration_ms >= LONG_COMMAND_MS).then(|| format!("ran for {} s", duration_ms / 1000)),
            };
            warnings.extend(occasion.map(|occasion| {
                format!(
                    "`{summary}` {occasion}. A change that someone else made meanwhile cannot be told from its own."
                )
            }));
            warnings.extend(receipt.get("no_undo").and_then(Value::as_str).map(String::from));
            warnings.extend(
                receipt.get("not_kept_total").map(|total| {
                    format!("`{summary}` changed {total} paths that were not kept; only some are listed.")
                }),
            );
        }
        warnings.extend(self.running.iter().map(|summary| {
            format!("`{}` is still running here, and what it changes is not taken back.", one_line(summary, 60))
        }));
        let head = kioku_workspace::head(&self.workspace);
        if self.operations.iter().any(|selected| selected.head.is_some() && selected.head != head) {
            warnings.push(
                "HEAD has moved since. Undo restores files only; commits, branches and the index stay as they are."
                    .into(),
            );
        }
        warnings.dedup();
        warnings
    }

    pub fn not_kept(&self) -> impl Iterator<Item = UndoFile> {
        let listed = self.operations.iter().filter_map(|selected| selected.receipt.get("not_kept"));
        let pairs: BTreeSet<(String, String)> =
            listed.flat_map(|list| serde_json::from_value::<Vec<_>>(list.clone())).flatten().collect();
        pairs.into_iter().map(|(path, reason)| UndoFile { path, action: UndoAction::NotKept, reason: Some(reason) })
    }
}

/// With the turn's commands that changed only build output, so that the undo can name that.
fn last_turn(db: &Connection, workspace: &Path) -> Result<Vec<OpId>> {
    let sql = "SELECT id FROM operations
               WHERE workspace = ?1 AND NOT undone AND (changed OR receipt -> 'not_kept' IS NOT NULL) AND turn = (
                   SELECT turn FROM operations
                   WHERE workspace = ?1 AND changed AND NOT undone AND NOT passed_over AND turn IS NOT NULL
                   ORDER BY seq DESC LIMIT 1)";
    let ids = db.column(sql, [PathColumn(workspace)])?;
    if ids.is_empty() {
        return Err(Error::new(Code::NotFound, format!("there is nothing to undo in {}", workspace.display()))
            .hint("To take back an undo, name it: `kioku log` shows its ID."));
    }
    Ok(ids)
}

impl Journal {
    /// What an undo would do now, and the changes that would do it.
    pub async fn plan_undo(&self, actor: &Actor, selection: &Selection) -> Result<(UndoPlan, Vec<Plan>)> {
        let (backups, tracker) =
            (self.backups()?, self.snapshots.tracker(&selection.workspace, &actor.limits.snapshots));
        let changes: Vec<_> = selection.changes().cloned().collect();
        let (files, has_commands) = (actor.files(), selection.operations.iter().any(|selected| selected.is_command));
        let undos = blocking(move || {
            // An undo of a command's undo finds its merge base among the snapshots too.
            let snapshots =
                tracker.blobs().map(Some).or_else(|error| if has_commands { Err(error) } else { Ok(None) })?;
            let sources: Vec<_> = [&*backups].into_iter().chain(snapshots.as_deref()).collect();
            Ok::<_, kioku_workspace::Error>(kioku_workspace::plan_undo(&changes, &sources, &files))
        });
        let undos = undos.await?.map_err(IntoError::into_error)?;
        let plan = UndoPlan {
            undoes: selection.operations.iter().map(|selected| selected.op.clone()).collect(),
            description: selection.description(),
            files: undos.iter().map(described).chain(selection.not_kept()).collect(),
            warnings: selection.warnings(),
        };
        let plans = undos.into_iter().filter_map(|undo| match undo.outcome {
            Outcome::Restore(plan) | Outcome::Merge(plan) => Some(plan),
            _ => None,
        });
        Ok((plan, plans.collect()))
    }

    /// `actor` is the person, in the selection's workspace.
    pub async fn undo(&self, actor: &Actor, selection: &Selection, partial: bool) -> Result<Undone> {
        let (plan, plans) = self.plan_undo(actor, selection).await?;
        if !partial && plan.files.iter().any(|file| file.action.blocks()) {
            return Err(blocked(&plan));
        }
        if plans.is_empty() {
            // Otherwise a plain `kioku undo` could never get past this turn.
            let sql = "UPDATE operations SET passed_over = 1 WHERE id IN (SELECT value FROM json_each(?))";
            self.store.write(|transaction| transaction.run(sql, [Json(&plan.undoes)]))?;
            return Err(nothing_to_restore(&plan));
        }
        let intent =
            json!({ "undoes": plan.undoes, "warnings": (!plan.warnings.is_empty()).then_some(&plan.warnings) });
        let receipt = self.apply_batch(actor, Batch { kind: KIND, intent, plans, restores: true }).await?;
        if receipt.state == OpState::Succeeded {
            self.store.write(|transaction| plan.undoes.iter().try_for_each(|op| set_undone(transaction, op, true)))?;
        }
        self.store.sync().await?;
        let error = receipt.details.get("error").and_then(|error| serde_json::from_value(error.clone()).ok());
        Ok(Undone { operation: self.store.read(|db| query::get(db, &receipt.op))?, plan, error })
    }
}

/// Undoing an undo brings back what that had undone, and so on down.
fn set_undone(transaction: &Transaction<'_>, op: &OpId, undone: bool) -> Result<()> {
    transaction.run("UPDATE operations SET undone = ?, passed_over = 0 WHERE id = ?", params![undone, op])?;
    let targets: Vec<OpId> =
        transaction.column("SELECT value FROM operations o, json_each(intent, '$.undoes') WHERE o.id = ?", [op])?;
    targets.iter().try_for_each(|target| set_undone(transaction, target, !undone))
}

fn described(undo: &Undo) -> UndoFile {
    let (action, reason) = match &undo.outcome {
        Outcome::Restore(plan) if plan.after.is_none() => (UndoAction::Remove, None),
        Outcome::Restore(_) => (UndoAction::Restore, None),
        Outcome::Merge(_) => (UndoAction::Merge, None),
        Outcome::AlreadyAsBefore => (UndoAction::Unchanged, None),
        Outcome::Conflict(account) => (UndoAction::Conflict, Some(account.clone())),
        Outcome::NotRestorable(why) => (UndoAction::Lost, Some(why.clone())),
        Outcome::Stays(why) => (UndoAction::Stays, Some(why.clone())),
    };
    UndoFile { path: undo.display.clone(), action, reason }
}

/// What stands in the way, each on a line of its own.
fn obstacles(plan: &UndoPlan) -> String {
    let mut lines: Vec<_> =
        plan.files.iter().filter_map(|file| Some(format!("{}: {}", file.path, file.reason.as_ref()?))).collect();
    if lines.len() > MAX_EXPLAINED {
        lines[MAX_EXPLAINED] = format!("and {} more; `--dry-run` lists them", lines.len() - MAX_EXPLAINED);
        lines.truncate(MAX_EXPLAINED + 1);
    }
    lines.iter().chain(&plan.warnings).map(|line| format!("\n{line}")).collect()
}

fn blocked(plan: &UndoPlan) -> Error {
    let having = |action| plan.files.iter().filter(|file| file.action == action).count();
    let (conflicts, lost) = (having(UndoAction::Conflict), having(UndoAction::Lost));
    let (why, advice) = match conflicts {
        0 => (
            format!("{} cannot be restored", count(lost, "file")),
            "Copies go with `kioku gc`, and those of the oldest commands when `journal.snapshot_mb` is used up.",
        ),
        _ => (format!("of a conflict in {}", count(conflicts, "file")), "Later edits are never overwritten."),
    };
    Error::new(Code::Conflict, format!("nothing was undone, because {why}:{}", obstacles(plan)))
        .hint(format!("{advice} Add `--partial` to leave these files as they are and restore any others."))
}

fn nothing_to_restore(plan: &UndoPlan) -> Error {
    let as_before = !plan.files.is_empty() && plan.files.iter().all(|file| file.action == UndoAction::Unchanged);
    let why = if as_before { ", since the files are already as they were before" } else { "" };
    Error::new(Code::NotFound, format!("nothing was restored of {}{why}{}", plan.description, obstacles(plan)))
        .hint("From now on a plain `kioku undo` passes over this.")
}
