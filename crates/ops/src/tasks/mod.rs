//! Tasks: stating them, running their checks, and telling whether the evidence still holds.

mod guard;
pub mod memories;
mod plan;
pub(crate) mod prototype;
mod related;
mod survey;
mod tool;
mod verdict;
mod verify;

use kioku_journal::task;
use kioku_protocol::event::EventKind;
use kioku_protocol::task::{Task, TaskState};
use kioku_protocol::{Result, TaskId};
pub use plan::{MAX_TEXT_CHARS, check_from, is_untouched, set_by_user};
pub use survey::assess;
pub(crate) use verify::Trial;
pub use verify::{Verified, verify};

use crate::table::{Declared, declare};
use crate::{Call, Services};

pub(crate) fn operations() -> [Declared; 1] {
    [declare::<tool::TaskTool>()]
}

/// The caller's current task, unless it left that behind in another workspace.
pub fn current(call: &Call) -> Result<Option<Task>> {
    let task = call.services.store.read(|db| task::current(db, &call.actor.participant))?;
    Ok(task.filter(|task| task.workspace == call.actor.workspace))
}

/// Moves a live task to `state`. One that has been stopped meanwhile stays stopped.
pub fn advance(services: &Services, id: &TaskId, state: TaskState, reason: Option<&str>) -> Result<Task> {
    let task = services.store.write(|transaction| match task::get(transaction, id)? {
        task if task.state.is_live() => task::set_state(transaction, id, state, reason),
        task => Ok(task),
    })?;
    announce(services, &task).and(Ok(task))
}

/// Whether the caller is still working for a message from before the task last changed its state.
pub fn is_same_request(call: &Call, task: &Task) -> Result<bool> {
    let Some(cause) = call.origin.cause else { return Ok(false) };
    Ok(call.services.store.read(|db| kioku_world::message::get(db, cause))?.at <= task.updated_at)
}

/// Tells the gate, and whoever watches its agent's channel.
pub fn announce(services: &Services, task: &Task) -> Result<()> {
    services.journal.task_changed();
    let source = services.store.read(|db| kioku_world::channel::get(db, &task.channel_id))?.source(&task.agent, None);
    services.world.show(&source, EventKind::TaskChanged { task: Box::new(task.clone()) });
    Ok(())
}
