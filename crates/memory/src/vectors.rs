//! A vector for each memory, and the ranking that they give a query.
//!
//! `model` names what made a vector. One of another model, or of an earlier revision, counts as missing. An empty
//! one stands for a text that the model cannot read, and is near to nothing.

use kioku_protocol::{Code, Error, Result};
use kioku_store::{Connection, Json, Sql, params};

use crate::search::Ranking;

/// How many of the nearest memories get a score.
const NEAREST: usize = 200;

const WITH_VECTORS: &str = "memories m LEFT JOIN memory_vectors v
    ON v.memory = m.seq AND v.revision = m.revision AND v.model = ?1
    WHERE m.state = 'active' AND (?2 IS NULL OR m.scope IN (SELECT value FROM json_each(?2)))";

/// A memory that has no vector.
pub struct Waiting {
    pub seq: i64,
    pub text: String,
}

/// The first ones saved after `after`. No `scopes` means all.
pub fn waiting(db: &Connection, model: &str, scopes: Option<&[String]>, after: i64, most: u32) -> Result<Vec<Waiting>> {
    let sql = format!("SELECT seq, text FROM {WITH_VECTORS} AND v.memory IS NULL AND seq > ?3 ORDER BY seq LIMIT ?4");
    db.all(&sql, params![model, scopes.map(Json), after, most], |row| {
        Ok(Waiting { seq: row.get(0)?, text: row.get(1)? })
    })
}

/// How many memories have a vector, and how many wait for one.
pub fn count(db: &Connection, model: &str) -> Result<(u32, u32)> {
    let sql = format!("SELECT count(v.memory), count(*) - count(v.memory) FROM {WITH_VECTORS}");
    Ok(db.first(&sql, params![model, None::<&str>], |row| row.try_into())?.unwrap_or_default())
}

/// Does nothing if the memory was changed or forgotten while the model ran.
pub fn keep(db: &Connection, model: &str, memory: &Waiting, vector: &[f32]) -> Result<()> {
    let sql = "REPLACE INTO memory_vectors SELECT seq, revision, ?, ? FROM memories WHERE seq = ? AND text = ?";
    db.run(sql, params![model, to_bytes(vector), memory.seq, memory.text]).map(drop)
}

pub fn clear(db: &Connection) -> Result<()> {
    db.run("DELETE FROM memory_vectors", []).map(drop)
}

/// Each model has its own range of cosines, so a score runs from 0 for the average memory to 1 for the nearest.
/// `relevant_cosine`, where it is known, is how near a memory must be to count as relevant.
pub fn rank(
    db: &Connection,
    model: &str,
    scopes: &[String],
    query: &[f32],
    relevant_cosine: Option<f64>,
) -> Result<Ranking> {
    let query = to_bytes(query);
    let sql = format!("SELECT seq, vector FROM {WITH_VECTORS} AND length(vector) > 0 AND ?3");
    let rows = db.all(&sql, params![model, Json(scopes), !query.is_empty()], |row| {
        let (seq, vector): (i64, _) = (row.get(0)?, row.get_ref(1)?.as_blob()?);
        Ok((vector.len() == query.len()).then(|| (seq, cosine(&query, vector))))
    })?;
    let mut scores: Vec<_> = rows.into_iter().collect::<Option<_>>().ok_or_else(|| {
        Error::new(Code::Config, format!("{model} now gives vectors of another size than the stored ones"))
            .hint("Run `kioku memory embeddings disable`, and enable them again.")
    })?;
    let average = scores.iter().map(|(_, cosine)| cosine).sum::<f64>() / scores.len() as f64;
    scores.sort_by(|a, b| b.1.total_cmp(&a.1));
    scores.truncate(NEAREST);
    let best = scores.first().map_or(0.0, |(_, cosine)| *cosine);
    let scale = |cosine: f64| 1.0 - (best - cosine) / (best - average).max(1e-6);
    scores.iter_mut().for_each(|(_, score)| *score = scale(*score).max(0.0));
    Ok(Ranking { name: "meaning", weight: 1.0, scores, relevant_from: relevant_cosine.map_or(f64::INFINITY, scale) })
}

/// Only the direction matters, and a signed byte for each dimension keeps it.
fn to_bytes(vector: &[f32]) -> Vec<u8> {
    let largest = vector.iter().fold(f32::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
    vector.iter().map(|value| ((value / largest * 127.0).round() as i8).cast_unsigned()).collect()
}

fn cosine(a: &[u8], b: &[u8]) -> f64 {
    let (mut both, mut only_a, mut only_b) = (0_i32, 0_i32, 0_i32);
    for (a, b) in a.iter().zip(b).map(|(a, b)| (i32::from(a.cast_signed()), i32::from(b.cast_signed()))) {
        (both, only_a, only_b) = (both.wrapping_add(a * b), only_a.wrapping_add(a * a), only_b.wrapping_add(b * b));
    }
    f64::from(both) / (f64::from(only_a) * f64::from(only_b)).sqrt().max(1.0)
}
