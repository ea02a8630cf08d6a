//! From a revision that waits to one that is saved, or gone.

use kioku_protocol::memory::Rejected;
use kioku_protocol::{Code, Error, Result};
use kioku_store::{Connection, Name, Sql, params};

use crate::{Memory, Revision, Scope, State, forget, get, indexing, marker};

/// Saves the revision that waits. With no number given, it must not have changed since the person last saw it.
pub fn approve(db: &Connection, memory: &Memory, revision: Option<u32>) -> Result<Memory> {
    // A repeat of an approval whose answer was lost.
    if memory.state == State::Active && revision.map_or(memory.update.is_none(), |it| it == memory.current.revision) {
        return Ok(memory.clone());
    }
    save(db, memory, decided(db, memory, revision)?)?;
    get(db, memory.seq)
}

/// Drops the revision that waits, and with it a memory that has no other. It is not proposed again.
pub fn reject(db: &Connection, memory: &Memory, revision: Option<u32>) -> Result<Rejected> {
    let declined = decided(db, memory, revision)?;
    let kept = memory.update.is_some();
    if marker::of_text(&declined.text) != marker::of_text(&memory.current.text) || !kept {
        marker::set(db, &marker::of_text(&declined.text), &Scope::of(memory))?;
    }
    if kept {
        drop_waiting(db, memory)?;
        db.run("UPDATE memories SET pending = NULL, note = NULL, unseen = 0 WHERE seq = ?", [memory.seq])?;
    } else {
        forget::erase(db, &forget::with_derived(db, &[memory.seq])?)?;
    }
    Ok(Rejected { id: memory.id.clone(), revision: declined.revision, kept })
}

/// Call it with what a person is shown.
pub fn mark_shown(db: &Connection, memories: &[Memory]) -> Result<()> {
    let sql = "UPDATE memories SET unseen = 0 WHERE seq = ? AND pending = ? AND unseen";
    let mut waiting = memories.iter().filter_map(|memory| Some((memory.seq, memory.waiting()?.revision)));
    waiting.try_for_each(|shown| db.run(sql, shown).map(drop))
}

fn decided<'a>(db: &Connection, memory: &'a Memory, revision: Option<u32>) -> Result<&'a Revision> {
    let id = &memory.id;
    let Some(waiting) = memory.waiting() else {
        return Err(Error::new(Code::Conflict, format!("nothing of memory {id} waits for approval"))
            .hint(format!("`kioku memory edit {id}` changes it, and `kioku memory forget {id}` removes it.")));
    };
    let is_unseen = db.value("SELECT unseen FROM memories WHERE seq = ?", [memory.seq])?;
    if revision.map_or(is_unseen, |revision| revision != waiting.revision) {
        let message = format!("memory {id} has changed: revision {} waits now", waiting.revision);
        return Err(Error::new(Code::Conflict, message).hint(format!("Read it with `kioku memory show {id}` first.")));
    }
    Ok(waiting)
}

/// Makes a stored revision the one that is retrieved.
pub(crate) fn save(db: &Connection, memory: &Memory, revision: &Revision) -> Result<()> {
    show(db, memory.seq, revision, State::Active)?;
    db.run("UPDATE memories SET pending = NULL, note = NULL, unseen = 0 WHERE seq = ?", [memory.seq])?;
    if revision.text != memory.current.text {
        lapse_derived(db, memory)?;
    }
    indexing::refresh(db, memory.seq)
}

/// Makes a stored revision the memory's face.
pub(crate) fn show(db: &Connection, seq: i64, revision: &Revision, state: State) -> Result<()> {
    let Revision { text, kind, origin, revision, .. } = revision;
    let sql = "UPDATE memories SET state = ?, revision = ?, kind = ?, origin = ?, digest = ?, text = ? WHERE seq = ?";
    db.run(sql, params![Name(state), revision, Name(kind), Name(origin), marker::of_text(text), text, seq]).map(drop)
}

/// What was never approved leaves no history.
pub(crate) fn drop_waiting(db: &Connection, memory: &Memory) -> Result<()> {
    let sql = "DELETE FROM memory_revisions WHERE memory = ? AND revision = ?";
    memory.waiting().map_or(Ok(()), |waiting| db.run(sql, (memory.seq, waiting.revision)).map(drop))
}

/// What a person wrote never lapses.
pub(crate) fn lapse(db: &Connection, seq: i64, reason: &str) -> Result<()> {
    let sql =
        "UPDATE memories SET state = 'lapsed', note = ? WHERE seq = ? AND state != 'lapsed' AND origin != 'person'";
    if db.run(sql, params![reason, seq])? == 0 {
        return Ok(());
    }
    let memory = get(db, seq)?;
    drop_waiting(db, &memory)?;
    db.run("UPDATE memories SET pending = NULL, unseen = 0 WHERE seq = ?", [seq])?;
    indexing::refresh(db, seq)?;
    lapse_derived(db, &memory)
}

fn lapse_derived(db: &Connection, source: &Memory) -> Result<()> {
    let derived: Vec<i64> = db.column("SELECT memory FROM memory_sources WHERE source = ?", [source.seq])?;
    derived.into_iter().try_for_each(|seq| lapse(db, seq, &format!("its source {} changed", source.id)))
}
