//! The stored tasks. An agent's current task is its latest, unless that is done.

pub(crate) mod pin;
pub mod prototype;

use std::path::{Path, PathBuf};

use kioku_protocol::task::{Item, Task, TaskState};
use kioku_protocol::{ChannelId, Code, Error, OpId, ParticipantId, Result, TaskId, now};
use kioku_store::{Connection, Json, Mapped, Name, PathColumn, Row, Sql, Transaction, params};

const SELECT: &str =
    "SELECT t.id, t.state, t.reason, t.revision, t.generation, p.handle, p.id, c.name, c.id, t.workspace,
                             t.goal, t.items, t.weakened, t.created_at, t.updated_at, t.memories
                      FROM tasks t JOIN participants p ON p.id = t.agent JOIN channels c ON c.id = p.channel";

pub fn get(db: &Connection, id: &TaskId) -> Result<Task> {
    db.first(&format!("{SELECT} WHERE t.id = ?"), [id], from_row)?.ok_or_else(|| missing(id.as_str()))
}

/// By an ID or a unique prefix of one.
pub fn find(db: &Connection, prefix: &str) -> Result<Task> {
    get(db, &kioku_store::expand_id(db, "tasks", "1", "task", prefix)?.ok_or_else(|| missing(prefix))?.into())
}

pub fn current(db: &Connection, agent: &ParticipantId) -> Result<Option<Task>> {
    let latest = db.first(&format!("{SELECT} WHERE t.agent = ? ORDER BY t.seq DESC LIMIT 1"), [agent], from_row)?;
    Ok(latest.filter(|task| task.state != TaskState::Done))
}

/// Newest first.
pub fn in_workspace(db: &Connection, workspace: &Path, limit: u32) -> Result<Vec<Task>> {
    let sql = format!("{SELECT} WHERE t.workspace = ? ORDER BY t.seq DESC LIMIT ?");
    db.all(&sql, params![PathColumn(workspace), limit], from_row)
}

/// Those of the channel's residents, newest first.
pub fn in_channel(db: &Connection, channel: &ChannelId, limit: u32) -> Result<Vec<Task>> {
    db.all(&format!("{SELECT} WHERE p.channel = ? ORDER BY t.seq DESC LIMIT ?"), params![channel, limit], from_row)
}

/// It is working, and the agent's current task.
pub fn create(
    transaction: &Transaction<'_>,
    agent: &ParticipantId,
    workspace: &Path,
    goal: &Item,
    items: &[Item],
) -> Result<Task> {
    let id = TaskId::random();
    transaction.run(
        "INSERT INTO tasks (id, agent, workspace, state, goal, items, created_at, updated_at)
         VALUES (?1, ?2, ?3, 'working', ?4, ?5, ?6, ?6)",
        params![id, agent, PathColumn(workspace), Json(goal), Json(items), now()],
    )?;
    get(transaction, &id)
}

/// Stores the checks, their evidence and the revision. The state is left as it is.
pub fn save_checks(transaction: &Transaction<'_>, task: &Task) -> Result<Task> {
    transaction.run(
        "UPDATE tasks SET goal = ?, items = ?, weakened = ?, revision = ? WHERE id = ?",
        params![Json(&task.goal), Json(&task.items), Json(&task.weakened), task.revision, task.id],
    )?;
    get(transaction, &task.id)
}

/// A verdict is no revision, so it supersedes no effect.
pub fn save_memories(transaction: &Transaction<'_>, task: &Task) -> Result<()> {
    transaction.run("UPDATE tasks SET memories = ? WHERE id = ?", params![Json(&task.memories), task.id]).map(drop)
}

/// A stop, a failure and a resume each raise the generation. Going between working and waiting does not.
pub fn set_state(transaction: &Transaction<'_>, id: &TaskId, state: TaskState, reason: Option<&str>) -> Result<Task> {
    let is_halted = |state| matches!(state, TaskState::Stopped | TaskState::Failed);
    let raises = is_halted(state) || is_halted(get(transaction, id)?.state);
    transaction.run(
        "UPDATE tasks SET state = ?, reason = ?, generation = generation + ?, updated_at = ? WHERE id = ?",
        params![Name(state), reason, raises, now(), id],
    )?;
    get(transaction, id)
}

/// For a resume: makes it its agent's latest task again. If it was only waiting, its generation rises here.
pub fn bring_forward(transaction: &Transaction<'_>, id: &TaskId) -> Result<()> {
    let sql = "UPDATE tasks SET seq = (SELECT max(seq) + 1 FROM tasks), generation = generation + (state = 'waiting')
               WHERE id = ?";
    transaction.run(sql, [id]).map(drop)
}

/// For when no turn is running, as after a restart or a restore.
pub fn suspend_all(transaction: &Transaction<'_>, reason: &str) -> Result<()> {
    transaction.run("UPDATE tasks SET state = 'waiting', reason = ? WHERE state = 'working'", [reason]).map(drop)
}

/// For an agent that is being deleted. Its tasks stay, as a record.
pub fn stop_all_of(transaction: &Transaction<'_>, agent: &ParticipantId) -> Result<()> {
    let sql = "SELECT id FROM tasks WHERE agent = ? AND state IN ('working', 'waiting')";
    let stop = |id| set_state(transaction, id, TaskState::Stopped, Some("its agent was deleted")).map(drop);
    transaction.column(sql, [agent])?.iter().try_for_each(stop)
}

/// Whether an operation succeeded, and neither it nor the evaluation around it is in doubt.
pub fn is_evidence(db: &Connection, op: &OpId) -> Result<bool> {
    let sql = "SELECT EXISTS (SELECT 1 FROM operations o LEFT JOIN operations p ON p.id = o.parent WHERE o.id = ?
                              AND o.state = 'SUCCEEDED' AND coalesce(p.state, '') NOT IN ('ABANDONED', 'UNKNOWN'))";
    db.value(sql, [op])
}

/// What its agent has changed since it began, other than by running its checks: each path, relative to the workspace,
/// and whether a file tool did it.
pub fn changed_files(db: &Connection, task: &Task) -> Result<Vec<(PathBuf, bool)>> {
    let sql = "SELECT DISTINCT c.path, o.copies IS 'backup' FROM operations o JOIN changes c ON c.op = o.id
               WHERE o.workspace = ? AND o.changed AND o.participant = ? AND o.started_at >= ?
                 AND coalesce(trim(o.intent ->> 'command'), '') NOT IN (SELECT value FROM json_each(?))";
    let commands: Vec<_> = task.checks().map(|item| &item.check.command).collect();
    let values = params![PathColumn(&task.workspace), task.agent_id, task.created_at, Json(commands)];
    let changed = db.all(sql, values, |row| Ok((row.get::<_, PathColumn>(0)?.0, row.get::<_, bool>(1)?)))?;
    let relative = |(path, by_hand): (PathBuf, _)| Some((path.strip_prefix(&task.workspace).ok()?.into(), by_hand));
    Ok(changed.into_iter().filter_map(relative).collect())
}

fn missing(id: &str) -> Error {
    Error::new(Code::NotFound, format!("there is no task `{id}`")).hint("`kioku task list` shows the tasks here.")
}

fn from_row(row: &Row<'_>) -> Mapped<Task> {
    Ok(Task {
        id: row.get(0)?,
        state: row.get::<_, Name<_>>(1)?.0,
        reason: row.get(2)?,
        revision: row.get(3)?,
        generation: row.get(4)?,
        agent: row.get(5)?,
        agent_id: row.get(6)?,
        channel: row.get(7)?,
        channel_id: row.get(8)?,
        workspace: row.get::<_, PathColumn>(9)?.0,
        goal: row.get::<_, Json<_>>(10)?.0,
        items: row.get::<_, Json<_>>(11)?.0,
        weakened: row.get::<_, Json<_>>(12)?.0,
        memories: row.get::<_, Json<_>>(15)?.0,
        created_at: row.get(13)?,
        updated_at: row.get(14)?,
    })
}
