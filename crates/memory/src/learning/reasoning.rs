//! Which memories index reasoning has yet to read, and the claims that wait for their check.

use kioku_protocol::Result;
use kioku_protocol::memory::Evidence;
use kioku_store::{Connection, Json, Sql, params};

use crate::Scope;

/// An atomic fact of one memory, or a link between two.
pub struct Claim {
    pub text: String,
    /// Each memory that it cites, with the quotation.
    pub citations: Vec<(i64, Evidence)>,
}

/// The newest saved memories of the workspace and the user, other than facts and links, that are new or changed.
pub fn unread(db: &Connection, scope: &Scope, limit: u32) -> Result<Vec<i64>> {
    let sql = "SELECT seq FROM memories m LEFT JOIN memory_splits s ON s.memory = m.seq
               WHERE scope IN (?, ?) AND state = 'active' AND origin <> 'index' AND s.revision IS NOT m.revision
               ORDER BY seq DESC LIMIT ?";
    db.column(sql, params![scope, Scope::User, limit])
}

pub(super) fn take_memories(db: &Connection, memories: &[i64]) -> Result<()> {
    let sql = "INSERT OR REPLACE INTO memory_splits
               SELECT seq, revision FROM memories WHERE seq IN (SELECT value FROM json_each(?))";
    db.run(sql, [Json(memories)]).map(drop)
}

pub fn add_claim(db: &Connection, scope: &Scope, claim: &Claim) -> Result<()> {
    let (memories, evidence): (Vec<_>, Vec<_>) = claim.citations.iter().cloned().unzip();
    let sql = "INSERT INTO memory_claims (scope, memory, other, text, evidence) VALUES (?, ?, ?, ?, ?)";
    db.run(sql, params![scope, memories.first(), memories.get(1), claim.text, Json(evidence)]).map(drop)
}

/// The claims that no call has been asked to check.
pub fn unchecked(db: &Connection, scope: &Scope) -> Result<Vec<i64>> {
    db.column("SELECT id FROM memory_claims WHERE scope = ? AND NOT asked ORDER BY id", [scope])
}

/// None once a memory that it cites is forgotten.
pub fn claim(db: &Connection, id: i64) -> Result<Option<Claim>> {
    db.first("SELECT text, memory, other, evidence FROM memory_claims WHERE id = ?", [id], |row| {
        let memories = [row.get::<_, Option<i64>>(1)?, row.get(2)?].into_iter().flatten();
        Ok(Claim { text: row.get(0)?, citations: memories.zip(row.get::<_, Json<Vec<_>>>(3)?.0).collect() })
    })
}

pub(super) fn take_claims(db: &Connection, claims: &[i64]) -> Result<()> {
    db.run("UPDATE memory_claims SET asked = 1 WHERE id IN (SELECT value FROM json_each(?))", [Json(claims)]).map(drop)
}

pub fn drop_claims(db: &Connection, claims: &[i64]) -> Result<()> {
    db.run("DELETE FROM memory_claims WHERE id IN (SELECT value FROM json_each(?))", [Json(claims)]).map(drop)
}
