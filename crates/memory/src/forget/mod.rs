//! Removing memories for good: from the store, from its copies, and from whatever a checkpoint brings back.
//!
//! Deleted rows stay readable in a database's file until it is rewritten, which is the caller's last step.

mod mentions;

use std::collections::BTreeSet;
use std::path::Path;

use kioku_protocol::Result;
use kioku_protocol::memory::Forgotten;
use kioku_store::{Connection, Json, OpenFlags, Sql, params};
pub use mentions::{Phrases, STAND_IN};

use crate::marker::{self, Digest};
use crate::{Scope, get, indexing, read};

/// Removes the memories and all that was derived from them, and marks them. Unless `phrases` is None, their words are
/// added to it and replaced wherever else the store has them.
pub fn forget(db: &Connection, seqs: &[i64], mut phrases: Option<&mut Phrases>) -> Result<Forgotten> {
    // Should the server die before the file is rewritten, the rows are overwritten at least.
    db.all("PRAGMA secure_delete = ON", [], |_| Ok(()))?;
    let (doomed, mut forgotten) = (with_derived(db, seqs)?, Forgotten::default());
    for seq in &doomed {
        let memory = get(db, *seq)?;
        let scope = Scope::of(&memory);
        for revision in read::revisions(db, *seq)? {
            let sources = revision.evidence.iter().filter_map(|evidence| marker::of_source(&evidence.source));
            sources.chain([marker::of_text(&revision.text)]).try_for_each(|digest| marker::set(db, &digest, &scope))?;
            phrases.iter_mut().for_each(|phrases| phrases.add(&revision.text));
        }
        db.run("INSERT OR REPLACE INTO forgotten_memories VALUES (?, ?)", params![seq, memory.id])?;
        forgotten.ids.push(memory.id);
    }
    erase(db, &doomed)?;
    // The query that found it may have found others too, and tells of it.
    if !doomed.is_empty() {
        db.run("DELETE FROM memory_retrievals", [])?;
    }
    forgotten.mentions = phrases.map_or(Ok(0), |phrases| phrases.replace_in(db))?;
    Ok(forgotten)
}

pub fn was_forgotten(db: &Connection, id: &str) -> Result<bool> {
    db.value("SELECT EXISTS (SELECT 1 FROM forgotten_memories WHERE id = ?)", [id])
}

pub(crate) fn with_derived(db: &Connection, seqs: &[i64]) -> Result<Vec<i64>> {
    let sql = "WITH RECURSIVE doomed (seq) AS (
                   SELECT value FROM json_each(?) UNION SELECT memory FROM memory_sources JOIN doomed ON source = seq)
               SELECT seq FROM doomed";
    db.column(sql, [Json(seqs)])
}

/// With every row that refers to them. That is not left to the foreign keys, which are off during a restore.
pub(crate) fn erase(db: &Connection, seqs: &[i64]) -> Result<()> {
    let sql = r#"SELECT format('DELETE FROM main."%w" WHERE "%w" = ?', s.name, k."from")
                 FROM main.sqlite_schema s, pragma_foreign_key_list(s.name, 'main') k WHERE k."table" = 'memories'"#;
    let deletions: Vec<String> = db.column(sql, [])?;
    for seq in seqs {
        deletions.iter().try_for_each(|deletion| db.run(deletion, [seq]).map(drop))?;
        db.run("DELETE FROM memories WHERE seq = ?", [seq])?;
        indexing::refresh(db, *seq)?;
    }
    Ok(())
}

/// All that the store knows of what was forgotten or declined.
pub struct Tombstones {
    rows: Vec<(i64, String)>,
    markers: Vec<(Digest, Scope)>,
}

impl Tombstones {
    pub fn of(db: &Connection) -> Result<Self> {
        let rows = db.all("SELECT seq, id FROM forgotten_memories", [], |row| row.try_into())?;
        // A text that another memory still has must stay in the copies too.
        let sql = "SELECT digest, scope FROM memory_markers k
                   WHERE NOT EXISTS (SELECT 1 FROM memories WHERE digest = k.digest AND +scope = k.scope)";
        Ok(Self { rows, markers: db.all(sql, [], |row| row.try_into())? })
    }

    /// Removes from an earlier state of the world what was forgotten since. Returns whether it had any.
    pub fn apply(&self, db: &Connection, phrases: Option<&mut Phrases>) -> Result<bool> {
        let mut seqs = BTreeSet::<i64>::new();
        for (seq, id) in &self.rows {
            seqs.extend(db.column::<i64>("SELECT seq FROM memories WHERE seq = ? AND id = ?", params![seq, id])?);
        }
        let forgotten = forget(db, &Vec::from_iter(seqs), phrases)?;
        // The same words, saved on another branch of the world's history.
        let mut twins = Vec::new();
        for (digest, scope) in &self.markers {
            let sql = "SELECT seq FROM memories WHERE digest = ? AND +scope = ?";
            twins.extend(db.column::<i64>(sql, params![digest, scope])?);
        }
        erase(db, &with_derived(db, &twins)?)?;
        db.all("PRAGMA secure_delete = OFF", [], |_| Ok(()))?;
        Ok(!forgotten.ids.is_empty() || forgotten.mentions > 0 || !twins.is_empty())
    }

    /// The same for a checkpoint's or a backup's file, which is then rewritten.
    pub fn apply_to_file(&self, path: &Path, phrases: Option<&mut Phrases>) -> Result<()> {
        let mut db = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        let copy = db.transaction()?;
        let had_any = if copy.value("SELECT EXISTS (SELECT 1 FROM sqlite_schema WHERE name = 'memories')", [])? {
            self.apply(&copy, phrases)?
        } else {
            phrases.map_or(Ok(0), |phrases| phrases.replace_in(&copy))? > 0
        };
        copy.commit()?;
        if had_any { Ok(db.execute_batch("VACUUM")?) } else { Ok(()) }
    }
}
