//! Looking memories up. Their freshness is left unchecked, since that takes reading files.

use kioku_protocol::memory::{Explanation, Retrieval};
use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, Result};
use kioku_store::{Connection, Json, Mapped, Name, Row, Sql, params};

use crate::{Freshness, Memory, Revision, Scope, View};

const SELECT: &str = "SELECT m.seq, m.id, m.scope, m.state, m.time, m.note,
        r.revision, r.text, r.kind, r.origin, r.author, r.at, r.evidence, r.files,
        u.revision, u.text, u.kind, u.origin, u.author, u.at, u.evidence, u.files
    FROM memories m JOIN memory_revisions r ON r.memory = m.seq AND r.revision = m.revision
    LEFT JOIN memory_revisions u ON u.memory = m.seq AND u.revision = m.pending AND m.pending != m.revision";

/// `?1` is a view, or NULL for every scope.
const IN_VIEW: &str = "(?1 IS NULL OR m.scope IN (SELECT value FROM json_each(?1)))";

pub fn get(db: &Connection, seq: i64) -> Result<Memory> {
    let found = db.first(&format!("{SELECT} WHERE m.seq = ?"), [seq], memory)?;
    found.ok_or_else(|| Error::new(Code::NotFound, "that memory was forgotten meanwhile"))
}

/// By its ID, or the start of it.
pub fn find(db: &Connection, view: &View, id: &str) -> Result<Memory> {
    first_match(db, id, &[(Some(view), true), (Some(view), false)])
}

/// For a person, who may name any memory. One in `view` comes first.
pub fn find_anywhere(db: &Connection, view: &View, id: &str) -> Result<Memory> {
    first_match(db, id, &[(Some(view), true), (None, true), (Some(view), false), (None, false)])
}

fn first_match(db: &Connection, id: &str, attempts: &[(Option<&View>, bool)]) -> Result<Memory> {
    let shown = one_line(id, 80);
    // To forget `D1:3` a second time must remove neither `D1:30` nor another workspace's `D1:3`.
    let was_forgotten = crate::forget::was_forgotten(db, id)?;
    for (view, is_exact) in attempts.iter().take(if was_forgotten || id.is_empty() { 1 } else { attempts.len() }) {
        let last = if *is_exact { id.to_owned() } else { format!("{id}{}", char::MAX) };
        let sql = format!("{SELECT} WHERE m.id BETWEEN ?2 AND ?3 AND {IN_VIEW} LIMIT 4");
        let mut found = db.all(&sql, params![view.map(View::json), id, last], memory)?;
        // An import can give one ID in several scopes. The workspace's is the nearest.
        if *is_exact
            && let Some(view) = view
            && let Some(nearest) = view.scopes.iter().find(|scope| found.iter().any(|it| Scope::of(it) == **scope))
        {
            found.retain(|it| Scope::of(it) == *nearest);
        }
        if found.len() > 1 {
            let ids: Vec<_> = found.iter().map(|it| format!("{} ({})", it.id, Scope::of(it).key())).collect();
            let message = format!("`{shown}` could mean more than one memory: {}", ids.join(", "));
            return Err(Error::new(Code::Ambiguous, message).hint("Give more of the ID, or run it in that workspace."));
        }
        if let Some(memory) = found.pop() {
            return Ok(memory);
        }
    }
    let message =
        if was_forgotten { format!("memory `{shown}` was forgotten") } else { format!("there is no memory `{shown}`") };
    Err(Error::new(Code::NotFound, message)
        .hint("`kioku memory list` shows them, and with `--pending` the candidates."))
}

/// The memory that was saved with this key.
pub fn with_key(db: &Connection, key: &str) -> Result<Option<Memory>> {
    db.first(&format!("{SELECT} WHERE m.seq = (SELECT memory FROM memory_revisions WHERE key = ?)"), [key], memory)
}

/// The newest `limit` of what is saved, or of what waits for approval. Oldest first.
pub fn list(db: &Connection, view: Option<&View>, pending: bool, limit: Option<u32>) -> Result<Vec<Memory>> {
    let wanted = if pending {
        "m.seq IN (SELECT seq FROM memories WHERE pending IS NOT NULL)"
    } else {
        "m.state IN ('active', 'lapsed')"
    };
    let sql = format!("{SELECT} WHERE {wanted} AND {IN_VIEW} ORDER BY m.seq DESC LIMIT ?2");
    let mut found = db.all(&sql, params![view.map(View::json), limit.map_or(-1, i64::from)], memory)?;
    found.reverse();
    Ok(found)
}

/// In any scope and state.
pub fn any(db: &Connection) -> Result<bool> {
    db.value("SELECT EXISTS (SELECT 1 FROM memories)", [])
}

pub fn any_waiting(db: &Connection) -> Result<bool> {
    db.value("SELECT EXISTS (SELECT 1 FROM memories WHERE pending IS NOT NULL)", [])
}

/// The saved preferences, newest first.
pub fn preferences(db: &Connection, view: &View, limit: u32) -> Result<Vec<Memory>> {
    let sql = format!(
        "{SELECT} WHERE m.seq IN (
             SELECT seq FROM memories INDEXED BY preferences WHERE kind = 'preference' AND state = 'active'
                 AND scope IN (SELECT value FROM json_each(?)) ORDER BY seq DESC LIMIT ?)
         ORDER BY m.seq DESC"
    );
    db.all(&sql, params![view.json(), limit], memory)
}

/// In every state, oldest first.
pub(crate) fn each(db: &Connection, view: Option<&View>, mut visit: impl FnMut(Memory) -> Result<()>) -> Result<()> {
    let mut statement = db.prepare(&format!("{SELECT} WHERE {IN_VIEW} ORDER BY m.seq"))?;
    statement.query_map([view.map(View::json)], memory)?.try_for_each(|found| visit(found?))
}

pub(crate) fn revisions(db: &Connection, seq: i64) -> Result<Vec<Revision>> {
    let sql = "SELECT revision, text, kind, origin, author, at, evidence, files FROM memory_revisions
               WHERE memory = ? ORDER BY revision";
    db.all(sql, [seq], |row| revision(row, 0))
}

pub(crate) fn source_ids(db: &Connection, seq: i64) -> Result<Vec<String>> {
    db.column("SELECT id FROM memory_sources JOIN memories ON seq = source WHERE memory = ?", [seq])
}

pub fn explain(db: &Connection, memory: Memory) -> Result<Explanation> {
    let seq = memory.seq;
    let sql = "SELECT retrieval FROM memory_retrievals WHERE memory = ?";
    Ok(Explanation {
        memory,
        revisions: revisions(db, seq)?,
        changed_files: Vec::new(),
        sources: source_ids(db, seq)?,
        derived: db.column("SELECT id FROM memory_sources JOIN memories ON seq = memory WHERE source = ?", [seq])?,
        retrieved: db.first(sql, [seq], |row| row.get::<_, Json<_>>(0))?.map(|retrieval| retrieval.0),
    })
}

/// Keeps why a search found it, for [`explain`].
pub fn note_retrieval(db: &Connection, seq: i64, retrieval: &Retrieval) -> Result<()> {
    let sql = "INSERT OR REPLACE INTO memory_retrievals SELECT seq, ? FROM memories WHERE seq = ?";
    db.run(sql, params![Json(retrieval), seq]).map(drop)
}

fn memory(row: &Row<'_>) -> Mapped<Memory> {
    let scope: Scope = row.get(2)?;
    Ok(Memory {
        seq: row.get(0)?,
        id: row.get(1)?,
        current: revision(row, 6)?,
        scope: scope.reach(),
        owner: scope.owner(),
        state: row.get::<_, Name<_>>(3)?.0,
        time: row.get(4)?,
        freshness: Freshness::Unchecked,
        note: row.get(5)?,
        update: row.get::<_, Option<u32>>(14)?.map(|_| revision(row, 14)).transpose()?,
    })
}

fn revision(row: &Row<'_>, first: usize) -> Mapped<Revision> {
    Ok(Revision {
        revision: row.get(first)?,
        text: row.get(first + 1)?,
        kind: row.get::<_, Name<_>>(first + 2)?.0,
        origin: row.get::<_, Name<_>>(first + 3)?.0,
        author: row.get(first + 4)?,
        written_at: row.get(first + 5)?,
        evidence: row.get::<_, Json<_>>(first + 6)?.0,
        files: row.get::<_, Json<_>>(first + 7)?.0,
    })
}
