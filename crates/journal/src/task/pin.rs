//! Ties an effect to its agent's task as that stood when the effect started.

use kioku_protocol::task::{Task, TaskState};
use kioku_protocol::{Code, Error, OpId, Result, TaskId};
use kioku_sandbox::Mode;
use kioku_store::{Connection, Sql, Store, params};
use serde::Serialize;
use tokio::sync::watch;

use super::prototype;
use crate::{Actor, Journal};

/// Stored in the effect's intent, as `task`.
#[derive(Clone, Serialize)]
pub(crate) struct Pin {
    id: TaskId,
    revision: u32,
    generation: u32,
    #[serde(skip)]
    store: Store,
    #[serde(skip)]
    changes: watch::Receiver<()>,
}

impl Journal {
    /// Call it when a task's state has been stored, so that the commands of its former generations end.
    pub fn task_changed(&self) {
        self.task_changes.send_replace(());
    }

    /// The live task of an effect that starts now. Fails if the effect needs a task that is ready, and has none.
    pub(crate) fn pin(&self, actor: &Actor) -> Result<Option<Pin>> {
        if actor.is_human || actor.is_replay {
            return Ok(None);
        }
        let changes = self.task_changes.subscribe();
        self.store.read(|db| {
            let task = super::current(db, &actor.participant)?.filter(|task| task.workspace == actor.workspace);
            // What a read-only agent runs is a read.
            if actor.policy.mode() == Mode::Protected && !actor.policy.is_read_only() {
                let task = require_working(task.as_ref())?;
                if actor.needs_prototype {
                    prototype::require(db, &task.id)?;
                }
            }
            let pin = |Task { id, revision, generation, .. }| Pin {
                id,
                revision,
                generation,
                store: self.store.clone(),
                changes,
            };
            Ok(task.filter(|task| task.state.is_live()).map(pin))
        })
    }
}

impl Pin {
    /// A task that cannot be read is taken for changed.
    pub(crate) fn is_superseded(&self) -> bool {
        let sql = "SELECT revision = ? AND generation = ? FROM tasks WHERE id = ?";
        !self.store.read(|db| db.value(sql, params![self.revision, self.generation, self.id])).unwrap_or(false)
    }

    /// Returns once the task has been stopped, has failed or has been resumed.
    pub(crate) async fn outlived(mut self) {
        while self.changes.changed().await.is_ok() {
            if self.store.read(|db| super::get(db, &self.id)).is_ok_and(|task| task.generation != self.generation) {
                return;
            }
        }
        std::future::pending().await
    }
}

/// Whether the task that an operation pinned has changed since.
pub(crate) fn was_superseded(db: &Connection, op: &OpId) -> Result<bool> {
    let sql = "SELECT EXISTS (SELECT 1 FROM operations o JOIN tasks t ON t.id = o.intent ->> '$.task.id' WHERE o.id = ?
                 AND (t.revision != o.intent ->> '$.task.revision' OR t.generation != o.intent ->> '$.task.generation'))";
    db.value(sql, [op])
}

pub(super) fn require_working(task: Option<&Task>) -> Result<&Task> {
    let Some(task) = task else {
        return Err(Error::new(Code::Denied, "in protected mode a change or a command needs a working task")
            .hint("Nothing was done. State one with `task`, then try again."));
    };
    let hint = match task.state {
        TaskState::Working => return Ok(task),
        TaskState::Waiting => "Nothing was done. It goes on with the user's next message.".to_owned(),
        _ => format!("Nothing was done. The user can run `kioku task resume {}`.", task.id),
    };
    let message = format!("protected mode needs a working task, and task {} is {}", task.id, task.state);
    Err(Error::new(Code::Denied, message).hint(hint))
}
