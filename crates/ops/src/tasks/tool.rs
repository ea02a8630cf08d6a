//! The `task` operation.

use kioku_journal::task;
use kioku_protocol::task::{Task, TaskState};
use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, Result};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::memories::{self, VerdictSpec};
use super::plan::{CheckSpec, ItemSpec, MAX_TEXT_CHARS, Plan};
use super::{Verified, advance, announce, assess, current, guard, is_same_request, verify};
use crate::{Call, Kind, Operation, Output};

/// States or revises your task. A check's command must exit 0, and its `tests` pass (names, which need verbose output; by default any), or the regex `matches` its output or `file`. `paths` are the sources it depends on (default all).
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TaskTool {
    goal: Option<String>,
    check: Option<CheckSpec>,
    items: Option<Vec<ItemSpec>>,
    /// When asked
    #[schemars(with = "Option<Vec<serde_json::Map<String, serde_json::Value>>>")]
    memories: Option<Vec<VerdictSpec>>,
    action: Option<Action>,
    reason: Option<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Verify,
    Wait,
    Fail,
}

impl Operation for TaskTool {
    const NAME: &str = "task";
    const KIND: Kind = Kind::Effect;

    async fn run(self, call: &Call) -> Result<Output> {
        if call.actor.is_human {
            return Err(Error::new(Code::Denied, "a task belongs to an agent")
                .hint("Give an agent one with `kioku exec --check CMD`, and see them with `kioku task list`."));
        }
        let mut task = current(call)?;
        if self.goal.is_some() || self.check.is_some() || self.items.is_some() {
            task = Some(state(call, task, Plan::new(call, self.goal, self.check, self.items)?).await?);
        }
        let mut task = task
            .ok_or_else(|| Error::new(Code::NotFound, "you have no task").hint("State one with `goal` and `check`."))?;
        match self.memories.filter(|verdicts| !verdicts.is_empty()) {
            Some(_) if !task.state.is_live() => return Err(halted(&task)),
            Some(verdicts) => task = memories::record(call, &task, verdicts)?,
            None => {}
        }
        let state = match self.action {
            None => return Ok(Verified::new(assess(call, task).await?.0).output()),
            Some(_) if !task.state.is_live() => return Err(halted(&task)),
            Some(Action::Verify) => {
                let task = advance(&call.services, &task.id, TaskState::Working, None)?;
                let mut verified = verify(call, task).await?;
                // A guest has no turn at whose end it would be judged.
                if call.seat.participant.is_guest() && verified.task.is_verified() {
                    call.gate().require_resolved(&call.actor.workspace)?;
                    verified.task = advance(&call.services, &verified.task.id, TaskState::Done, None)?;
                }
                return Ok(verified.output());
            }
            Some(Action::Wait) => TaskState::Waiting,
            Some(Action::Fail) => TaskState::Failed,
        };
        let reason = self.reason.filter(|reason| !reason.trim().is_empty()).ok_or_else(|| {
            Error::new(Code::InvalidArgument, "`wait` and `fail` need a `reason`").hint("The user reads it.")
        })?;
        let reason = one_line(&call.actor.redactor.without_keys(reason), MAX_TEXT_CHARS);
        let task = advance(&call.services, &task.id, state, Some(&reason))?;
        Output::json(json!({ "task": { "id": task.id, "state": task.state } }))
    }
}

/// Revises the live task, or else begins a new one.
async fn state(call: &Call, latest: Option<Task>, plan: Plan) -> Result<Task> {
    // Otherwise a new task would be a way around a stop or a failure.
    if let Some(task) = latest.as_ref().filter(|task| !task.state.is_live())
        && is_same_request(call, task)?
    {
        return Err(halted(task));
    }
    let former = latest.filter(|task| task.state.is_live());
    guard::check(call, former.as_ref(), &plan).await?;
    let task = call.services.store.write(|transaction| {
        let Some(former) = &former else {
            let (goal, items) = plan.begin()?;
            return task::create(transaction, &call.actor.participant, &call.actor.workspace, &goal, &items);
        };
        let task = task::get(transaction, &former.id)?;
        if !task.state.is_live() {
            return Err(halted(&task));
        }
        task::save_checks(transaction, &plan.revise(task)?)?;
        task::set_state(transaction, &former.id, TaskState::Working, None)
    })?;
    if former.as_ref().is_none_or(|former| former.revision != task.revision) {
        let weakened = task.weakened.iter().skip(former.map_or(0, |former| former.weakened.len()));
        call.notify(weakened.fold(task.outline(), |text, change| format!("{text}\n- {change}")));
    }
    announce(&call.services, &task).and(Ok(task))
}

fn halted(task: &Task) -> Error {
    Error::new(Code::Denied, format!("task {} is {}, and goes on only when the user resumes it", task.id, task.state))
        .hint(format!("Say where it stands. The user can run `kioku task resume {}`.", task.id))
}
