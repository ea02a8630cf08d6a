//! The memories that were recalled for a task, and what its agent has made of each.

use kioku_journal::task;
use kioku_memory::{Memory, State};
use kioku_protocol::event::EventKind;
use kioku_protocol::task::{Recalled, Task, Verdict};
use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, Result, TaskId};
use kioku_world::{channel, message};
use serde::Deserialize;

use super::plan::{MAX_TEXT_CHARS, few, invalid};
use crate::{Call, memory};

/// The tool's schema leaves this out, since only an agent that has memories to answer for needs it.
const HOW: &str = "Call `task` with `memories`: for each {\"id\", \"verdict\"}. The verdict is `adopted`, with `check`: \
                   the command of the task's check that shows you followed it (add an item if none does); or \
                   `inapplicable` or `contradicted`, with a `reason`. The user is told of a contradiction.";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct VerdictSpec {
    id: String,
    verdict: Verdict,
    check: Option<String>,
    reason: Option<String>,
}

/// Makes the task answer for these. Returns what to tell the model if any of them is new to it.
pub fn attach(call: &Call, id: &TaskId, found: &[Memory]) -> Result<Option<String>> {
    let mut is_news = false;
    let task = change(call, id, |task| {
        if !task.state.is_live() {
            return;
        }
        for memory in found {
            if !task.memories.iter().any(|old| old.id == memory.id && old.revision >= memory.current.revision) {
                put(task, unanswered(memory));
                is_news = true;
            }
        }
    })?;
    Ok(demand(&task).filter(|_| is_news))
}

/// What to tell the model if the task cannot be done for want of verdicts. A memory that is gone needs none.
pub fn owed(call: &Call, task: &Task) -> Result<Option<String>> {
    let mut gone = Vec::new();
    for Recalled { id, .. } in task.unanswered() {
        match find(call, id) {
            Err(error) if error.code == Code::NotFound => gone.push(id),
            found => drop(found?),
        }
    }
    if gone.is_empty() {
        return Ok(demand(task));
    }
    let task = change(call, &task.id, |task| {
        task.memories.retain(|recalled| !gone.contains(&&recalled.id));
    })?;
    Ok(demand(&task))
}

/// Stores all of the verdicts or none.
pub(super) fn record(call: &Call, task: &Task, verdicts: Vec<VerdictSpec>) -> Result<Task> {
    let verdicts = few("memories", verdicts)?.into_iter().map(|spec| spec.checked(call, task));
    let verdicts = verdicts.collect::<Result<Vec<_>>>()?;
    let recorded = change(call, &task.id, |task| {
        verdicts.iter().for_each(|verdict| put(task, verdict.clone()));
    })?;
    let is_news = |new: &&Recalled| new.verdict == Some(Verdict::Contradicted) && !task.memories.contains(new);
    for contradicted in verdicts.iter().filter(is_news) {
        tell_user(call, recorded.account_of(contradicted))?;
    }
    Ok(recorded)
}

impl VerdictSpec {
    fn checked(self, call: &Call, task: &Task) -> Result<Recalled> {
        let memory = find(call, &self.id)?;
        let clean = |text: Option<String>| call.actor.redactor.without_keys(text.unwrap_or_default()).trim().to_owned();
        let reason = one_line(&call.actor.redactor.without_secrets(clean(self.reason)), MAX_TEXT_CHARS);
        let check = (self.verdict == Verdict::Adopted).then(|| clean(self.check));
        let recalled = Recalled { verdict: Some(self.verdict), check, reason, ..unanswered(&memory) };
        if self.verdict != Verdict::Adopted && recalled.reason.is_empty() {
            return Err(invalid(format!("the verdict on memory {} needs a `reason`", memory.id), "The user reads it."));
        }
        if self.verdict == Verdict::Adopted && task.check_of(&recalled).is_none() {
            let commands: Vec<_> = task.checks().map(|item| format!("`{}`", item.check.command)).collect();
            let hint = format!("Give one of {} as `check`, or add an item that checks it.", commands.join(", "));
            return Err(invalid(
                format!("memory {} can be adopted only with one of the task's checks", memory.id),
                &hint,
            ));
        }
        Ok(recalled)
    }
}

fn demand(task: &Task) -> Option<String> {
    let ids: Vec<_> = task.unanswered().map(|recalled| recalled.id.as_str()).collect();
    (!ids.is_empty())
        .then(|| format!("Your task is not done without a verdict on the memories {}. {HOW}", ids.join(", ")))
}

fn find(call: &Call, id: &str) -> Result<Memory> {
    let view = memory::view(call);
    match call.services.store.read(|db| kioku_memory::find(db, &view, id))? {
        memory if memory.state == State::Active => Ok(memory),
        Memory { id, state, .. } => {
            Err(Error::new(Code::NotFound, format!("memory {id} is {state}")).hint("It needs no verdict."))
        }
    }
}

fn unanswered(memory: &Memory) -> Recalled {
    Recalled { id: memory.id.clone(), revision: memory.current.revision, ..Recalled::default() }
}

fn put(task: &mut Task, recalled: Recalled) {
    match task.memories.iter_mut().find(|old| old.id == recalled.id) {
        Some(old) => *old = recalled,
        None => task.memories.push(recalled),
    }
}

fn change(call: &Call, id: &TaskId, edit: impl FnOnce(&mut Task)) -> Result<Task> {
    let task = call.services.store.write(|transaction| {
        let mut task = task::get(transaction, id)?;
        edit(&mut task);
        task::save_memories(transaction, &task).and(Ok(task))
    })?;
    super::announce(&call.services, &task).and(Ok(task))
}

/// Also where the user asked for the work, since nobody may be watching a child's channel.
fn tell_user(call: &Call, text: String) -> Result<()> {
    call.notify(&text);
    let Some(cause) = call.origin.cause else { return Ok(()) };
    let asked_in = call.services.store.read(|db| channel::get(db, &message::channel_of(db, cause)?))?;
    if asked_in.id != call.seat.channel.id {
        call.services.world.record(&asked_in.source(call.actor.handle(), Some(cause)), EventKind::Notice { text })?;
    }
    Ok(())
}
