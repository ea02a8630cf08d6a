//! The textless markers that keep what was forgotten or declined from being learned again.

use kioku_protocol::Result;
use kioku_store::{Connection, Sql, params};

use crate::{Evidence, Scope, Source};

pub type Digest = [u8; 16];

/// The same for texts that differ only in case, spacing or the closing stop.
pub fn of_text(text: &str) -> Digest {
    let words: Vec<_> = text.trim_end().trim_end_matches(['.', '!', '。']).split_whitespace().collect();
    digest("text", &words.join(" ").to_lowercase())
}

/// A model can put the same thing in other words, so the place that it came from is marked too.
pub fn of_source(source: &Source) -> Option<Digest> {
    match source {
        Source::Human { message, at, .. } => Some(digest("message", &format!("{message} {at}"))),
        Source::Tool { call, at, .. } => Some(digest("call", &format!("{call} {at}"))),
        Source::Memory { .. } => None,
    }
}

fn digest(domain: &str, text: &str) -> Digest {
    let hash = blake3::Hasher::new().update(domain.as_bytes()).update(b"\0").update(text.as_bytes()).finalize();
    std::array::from_fn(|at| hash.as_bytes()[at])
}

pub fn set(db: &Connection, digest: &Digest, scope: &Scope) -> Result<()> {
    db.run("INSERT OR IGNORE INTO memory_markers VALUES (?, ?)", params![digest, scope]).map(drop)
}

pub fn lift(db: &Connection, digest: &Digest, scope: &Scope) -> Result<()> {
    db.run("DELETE FROM memory_markers WHERE digest = ? AND scope = ?", params![digest, scope]).map(drop)
}

pub fn is_set(db: &Connection, digest: &Digest, scope: &Scope) -> Result<bool> {
    db.value("SELECT EXISTS (SELECT 1 FROM memory_markers WHERE digest = ? AND scope = ?)", params![digest, scope])
}

pub fn all(db: &Connection) -> Result<Vec<(Digest, Scope)>> {
    db.all("SELECT digest, scope FROM memory_markers", [], |row| row.try_into())
}

/// Whether the text is marked, or all that it rests on is. A model chooses the scope, so any scope counts.
pub fn forbids(db: &Connection, text: &str, evidence: &[Evidence]) -> Result<bool> {
    let is_marked =
        |digest: Digest| db.value("SELECT EXISTS (SELECT 1 FROM memory_markers WHERE digest = ?)", [digest]);
    let sources = evidence.iter().map(|evidence| of_source(&evidence.source).map_or(Ok(false), is_marked));
    let sources = sources.collect::<Result<Vec<bool>>>()?;
    Ok(is_marked(of_text(text))? || (!sources.is_empty() && !sources.contains(&false)))
}
