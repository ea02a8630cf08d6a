//! Finding memories with no model: by their words, their neighbours and their times.

mod clues;
mod dates;
mod english;
pub mod index;
mod postings;
mod reasons;
mod score;
mod speakers;
mod terms;
#[cfg(test)]
mod tests;

use jiff::ZonedDateTime;
use kioku_protocol::Result;
use kioku_store::{Connection, Sql};

use self::clues::Clues;
use self::postings::Traits;
use self::reasons::Grounds;
pub use self::speakers::without_speakers;

pub struct Query<'a> {
    pub text: &'a str,
    pub scopes: &'a [&'a str],
    pub limit: usize,
    /// What "yesterday" counts from, and the zone of every date in the text.
    pub now: &'a ZonedDateTime,
    pub rankings: &'a [Ranking],
}

/// Another opinion on the query, such as a model's. Neighbours, labels and dates act on it as they do on words.
#[derive(Debug, Clone)]
pub struct Ranking {
    /// Ends the reason "scores 0.80 by …".
    pub name: &'static str,
    /// What a score of 1 adds, and again as the subject at its place. The best match of words counts 1.
    pub weight: f64,
    /// Keys, with scores from 0 to 1. Those outside the query's scopes are ignored.
    pub scores: Vec<(i64, f64)>,
    /// The score that makes a memory relevant whatever its words.
    pub relevant_from: f64,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Hit {
    pub key: i64,
    /// Comparable only within one search.
    pub score: f64,
    /// Whether it matches well enough to be brought up unasked.
    pub is_relevant: bool,
    pub reasons: Vec<String>,
}

/// The best first, and of equals the one saved last.
pub fn search(db: &Connection, query: &Query<'_>) -> Result<Vec<Hit>> {
    // Outside a transaction, each statement would lock and unlock the file.
    let _snapshot = db.is_autocommit().then(|| db.unchecked_transaction()).transpose()?;
    let clues = Clues::gather(db, query)?;
    let best_factor = score::factor(&clues, Traits(Traits::TELLS_TIME));
    let mut found: Vec<((u32, f32), i64, Traits)> = Vec::new();
    // More than the limit, since some places are empty and a memory's form may still move it up or down.
    for (place, score) in score::best(&clues, query.limit.max(10).saturating_mul(4)) {
        let rank = |score| found.partition_point(|(other, ..)| score::order(*other, (place, score)).is_lt());
        if rank(score * best_factor) >= query.limit {
            break;
        }
        let sql = "SELECT key, traits FROM memory_index WHERE place = ?";
        if let Some((key, traits)) = db.first(sql, [place], |row| Ok((row.get(0)?, Traits(row.get(1)?))))? {
            let score = score * score::factor(&clues, traits);
            let rank = rank(score);
            found.insert(rank, ((place, score), key, traits));
        }
    }
    let hits = found.into_iter().take(query.limit).map(|((place, score), key, traits)| {
        let grounds = Grounds::new(&clues, place);
        Hit { key, score: score.into(), is_relevant: grounds.is_relevant(), reasons: grounds.reasons(traits) }
    });
    Ok(hits.collect())
}
