//! Looking at tasks, stopping them and resuming them.

use kioku_journal::task;
use kioku_ops::{Origin, Seat, tasks};
use kioku_protocol::task::{ListTasks, ResumeTask, ShowTask, StopTask, Task, TaskState};
use kioku_protocol::{Code, Error, Method, Result};
use kioku_store::Connection;
use kioku_world::delivery::Audience;
use kioku_world::message::{self, Draft};
use kioku_world::participant;

use super::{Handle, Route, route};
use crate::session::Asked;

const USUAL_LIMIT: u32 = 50;

pub(super) fn routes() -> Vec<Route> {
    vec![route::<ListTasks>(), route::<ShowTask>(), route::<StopTask>(), route::<ResumeTask>()]
}

impl Handle for ListTasks {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Vec<Task>> {
        let limit = self.limit.unwrap_or(USUAL_LIMIT);
        let stored = asked.services().store.read(|db| match &self.channel {
            Some(channel) => task::in_channel(db, channel, limit),
            None => task::in_workspace(db, &asked.workspace, limit),
        })?;
        let mut listed = Vec::new();
        for task in stored {
            listed.push(as_it_stands(asked, task).await?);
        }
        Ok(listed)
    }
}

impl Handle for ShowTask {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Task> {
        let task = asked.services().store.read(|db| choose(db, asked, self.task.as_deref(), "show", |_| true))?;
        as_it_stands(asked, task).await
    }
}

impl Handle for StopTask {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Task> {
        let pass = asked.admit(Self::NAME).await?;
        let stopping = asked.commit(|change| {
            let found = choose(change, asked, self.task.as_deref(), "stop", TaskState::is_live)?;
            let stopped = task::set_state(change, &found.id, TaskState::Stopped, Some("the user stopped it"))?;
            Ok((stopped, task::current(change, &found.agent_id)?.is_some_and(|current| current.id == found.id)))
        });
        let (task, is_current) = stopping.await?;
        drop(pass);
        tasks::announce(asked.services(), &task)?;
        if is_current {
            asked.server.agents.interrupt(std::slice::from_ref(&task.agent_id)).await?;
        }
        let origin = Origin { env: asked.env.clone(), ..Origin::default() };
        asked.server.agents.learner.consider(&task.agent_id, &origin, None);
        as_it_stands(asked, task).await
    }
}

impl Handle for ResumeTask {
    async fn handle(self, asked: &Asked) -> Result<Task> {
        let services = asked.services();
        let is_at_rest = |state| !matches!(state, TaskState::Working | TaskState::Done);
        let resuming = asked.commit(|change| {
            let found = choose(change, asked, self.task.as_deref(), "resume", is_at_rest)?;
            let Seat { channel, .. } = seat_for(change, &found)?;
            let (human, text) = (participant::human(change)?, format!("Resume task {}.", found.id));
            let audience = Audience::Only { recipient: &found.agent_id, wakes: true };
            let cause = message::post(change, Draft::new(&channel, &human, &text), audience)?.id;
            task::bring_forward(change, &found.id)?;
            let task = task::set_state(change, &found.id, TaskState::Working, None)?;
            Ok((task, services.origins.insert(cause, asked.env.clone(), true)))
        });
        let (task, _origin) = resuming.await?;
        tasks::announce(services, &task)?;
        as_it_stands(asked, task).await
    }
}

/// Its agent, if that can go on with it.
fn seat_for(db: &Connection, task: &Task) -> Result<Seat> {
    let conflict = |message: String, hint: String| Err(Error::new(Code::Conflict, message).hint(hint));
    let Task { id, agent, .. } = task;
    if participant::with_handle(db, agent)?.is_none_or(|found| found.id != task.agent_id) {
        return conflict(
            format!("@{agent}, whose task {id} is, was deleted"),
            "Give the work to another agent.".into(),
        );
    }
    let seat = Seat::of(db, &task.agent_id)?;
    if seat.channel.workspace != task.workspace {
        let message = format!("@{agent} has left {}, where task {id} is", task.workspace.display());
        return conflict(message, format!("Move it back with `kioku agent move {agent} CHANNEL`."));
    }
    match task::current(db, &task.agent_id)?.filter(|other| other.id != *id && other.state.is_live()) {
        Some(other) => conflict(
            format!("@{agent} has another unfinished task, {}", other.id),
            format!("Let it finish, or run `kioku task stop {}`.", other.id),
        ),
        None => Ok(seat),
    }
}

/// The task that is named, or else the workspace's latest whose state `fits`.
fn choose(db: &Connection, asked: &Asked, id: Option<&str>, verb: &str, fits: fn(TaskState) -> bool) -> Result<Task> {
    let hint = "`kioku task list` shows the tasks here.";
    let Some(id) = id else {
        let latest = task::in_workspace(db, &asked.workspace, USUAL_LIMIT)?.into_iter().find(|task| fits(task.state));
        return latest.ok_or_else(|| Error::new(Code::NotFound, format!("there is no task to {verb} here")).hint(hint));
    };
    match task::find(db, id)? {
        task if fits(task.state) => Ok(task),
        Task { id, state, .. } => {
            Err(Error::new(Code::Conflict, format!("task {id} is {state}, so there is nothing to {verb}")).hint(hint))
        }
    }
}

async fn as_it_stands(asked: &Asked, task: Task) -> Result<Task> {
    if task.state == TaskState::Done {
        return Ok(task);
    }
    let call = asked.human_call_in(&task.workspace, &task.workspace, None)?;
    Ok(tasks::assess(&call, task).await?.0)
}
