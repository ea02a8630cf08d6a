//! Holding a turn to its agent's task. The model says when it is finished, and the host finds out whether it is.

use std::collections::HashSet;

use kioku_journal::task;
use kioku_ops::{Call, tasks};
use kioku_protocol::task::{CheckStatus, Task, TaskState};
use kioku_protocol::{Code, Error, Result, TaskId};

/// A round is a final reply whose checks do not hold. This many in a row with no new state of the files fail the task.
const MAX_FRUITLESS_ROUNDS: u32 = 3;
const MAX_ROUNDS: u32 = 25;

#[derive(Default)]
pub struct Duty {
    /// The current task at the last look, and its generation.
    known: Option<(TaskId, u32)>,
    /// The task that this turn answers for.
    task: Option<TaskId>,
    /// False while the turn may be about something else, such as a question asked in the middle of a task.
    pub is_engaged: bool,
    rounds: u32,
    fruitless_rounds: u32,
    /// Whether a final reply was sent back for leaving a recalled memory without a verdict.
    has_demanded_verdicts: bool,
    /// The states of the files that earlier rounds ended in.
    tried: HashSet<String>,
}

impl Duty {
    /// Takes up the agent's task, and returns what the model should be told of it.
    pub fn follow(&mut self, call: &Call, is_first_step: bool) -> Result<Option<String>> {
        let Some(task) = tasks::current(call)? else { return Ok(None) };
        let key = Some((task.id.clone(), task.generation));
        if std::mem::replace(&mut self.known, key.clone()) == key {
            return Ok(None);
        }
        if task.state.is_live() || !is_first_step {
            self.task = Some(task.id.clone());
        }
        let is_own_statement = !is_first_step && task.generation == 1;
        if !task.state.is_live() || is_own_statement {
            return Ok(None);
        }
        self.is_engaged |= tasks::is_same_request(call, &task)?;
        let task = tasks::advance(&call.services, &task.id, TaskState::Working, None)?;
        Ok(Some(format!("You have an unfinished task. kioku runs its checks when you finish.\n{}", task.outline())))
    }

    pub fn has_task(&self) -> bool {
        self.task.is_some()
    }

    /// The task that this turn works on.
    pub fn engagement(&self) -> Option<&TaskId> {
        self.task.as_ref().filter(|_| self.is_engaged)
    }

    /// After a final reply. Completes the task, or returns the words that send the model back to it.
    pub async fn judge(&mut self, call: &Call, awaits_children: bool) -> Result<Option<String>> {
        let Some(task) = self.look_up(call)? else { return Ok(None) };
        let is_due = self.is_engaged && !awaits_children && !call.seat.participant.settings.plan;
        match task.state {
            TaskState::Working if is_due && task.workspace == call.actor.workspace => {}
            _ => return ending(&task),
        }
        // After that the checks decide, and the report names each memory that has no verdict.
        if !self.has_demanded_verdicts
            && let Some(demand) = tasks::memories::owed(call, &task)?
        {
            self.has_demanded_verdicts = true;
            return Ok(Some(demand));
        }
        let verified = tasks::verify(call, task).await.map_err(|error| match error.code {
            Code::Denied => Error { code: Code::NeedsHuman, ..error },
            _ => error,
        })?;
        let id = &verified.task.id;
        if verified.task.is_verified() {
            call.gate().require_resolved(&call.actor.workspace)?;
            return ending(&tasks::advance(&call.services, id, TaskState::Done, None)?);
        }
        let is_new = self.tried.insert(tasks::assess(call, verified.task.clone()).await?.1);
        self.fruitless_rounds = if is_new { 1 } else { self.fruitless_rounds + 1 };
        self.rounds += 1;
        let reason = match (self.fruitless_rounds, self.rounds) {
            (MAX_FRUITLESS_ROUNDS.., _) => {
                format!("its checks did not hold in {MAX_FRUITLESS_ROUNDS} fruitless rounds")
            }
            (_, MAX_ROUNDS..) => format!("its checks did not hold in {MAX_ROUNDS} rounds"),
            _ => {
                call.notify(setback(&verified.task));
                return Ok(Some(format!(
                    "Your task is not done: kioku ran its checks, and they do not hold. Go on until they do. If you \
                     cannot, call `task` with `wait` (you need the user) or `fail`.\n{}",
                    verified.output().into_text().0
                )));
            }
        };
        ending(&tasks::advance(&call.services, id, TaskState::Failed, Some(&reason))?)
    }

    /// At the turn's end, however that came. Returns the task as it stands.
    pub async fn close(&mut self, call: &Call, error: Option<&Error>) -> Result<Option<Task>> {
        let Some(mut task) = self.look_up(call)? else { return Ok(None) };
        if task.state == TaskState::Working {
            let reason = error.map_or("the turn ended without running its checks", |error| &error.message);
            task = tasks::advance(&call.services, &task.id, TaskState::Waiting, Some(reason))?;
        }
        let task = tasks::assess(call, task).await?.0;
        tasks::announce(&call.services, &task).and(Ok(Some(task)))
    }

    fn look_up(&self, call: &Call) -> Result<Option<Task>> {
        self.task.as_ref().map(|id| call.services.store.read(|db| task::get(db, id))).transpose()
    }
}

/// Tells the user why the turn goes on after a final reply. A failed check's command may well have succeeded.
fn setback(task: &Task) -> String {
    let faulty =
        task.named_checks().filter(|(_, item)| matches!(item.status, CheckStatus::Failed | CheckStatus::Stale));
    let lines: String = faulty.map(|(name, item)| format!("\n- {name}: {}", item.standing())).collect();
    format!("The task's checks do not hold, so @{} goes on.{lines}", task.agent)
}

/// How a turn ends that leaves its task so.
fn ending(task: &Task) -> Result<Option<String>> {
    match task.state {
        TaskState::Failed => Err(task.unfinished(Code::Unverified)),
        TaskState::Stopped => Err(task.unfinished(Code::Cancelled)),
        _ => Ok(None),
    }
}
