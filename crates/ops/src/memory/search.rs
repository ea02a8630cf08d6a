//! The one way in for searches, whoever asks.

use kioku_journal::blocking;
use kioku_memory::search::Query;
use kioku_protocol::memory::{Found, Retrieval};
use kioku_protocol::text::one_line;
use kioku_protocol::{Result, now};

use super::{check_freshness, overview};
use crate::Call;

const KEPT_QUERY_CHARS: usize = 200;

/// The best first, with their freshness. Why each was found is kept for `kioku memory explain`.
pub async fn search(call: &Call, query: &str, limit: usize) -> Result<Vec<Found>> {
    retrieve(call, query, limit, false).await
}

/// Only those that match well enough to be brought up when nobody has asked.
pub async fn search_unasked(call: &Call, query: &str, limit: usize) -> Result<Vec<Found>> {
    retrieve(call, query, limit, true).await
}

async fn retrieve(call: &Call, query: &str, limit: usize, only_relevant: bool) -> Result<Vec<Found>> {
    let (store, scopes, text) = (call.services.store.clone(), overview(call)?.keys(), query.to_owned());
    let rankings = crate::embeddings::rankings(call, query, &scopes).await?;
    let found = blocking(move || {
        let scopes: Vec<_> = scopes.iter().map(String::as_str).collect();
        let query =
            Query { text: &text, scopes: &scopes, limit, now: &jiff::ZonedDateTime::now(), rankings: &rankings };
        store.read(|db| {
            let mut hits = kioku_memory::search::search(db, &query)?;
            hits.retain(|hit| hit.is_relevant || !only_relevant);
            Ok((hits.iter().map(|hit| kioku_memory::get(db, hit.key)).collect::<Result<Vec<_>>>()?, hits))
        })
    });
    let (mut memories, hits) = found.await??;
    check_freshness(call, &mut memories).await?;

    let noting = call.services.world.change(|change| {
        let query = super::with_writer(change, "", &call.actor.redactor, |writer| writer.without_secrets(query));
        hits.iter().zip(1..).try_for_each(|(hit, rank)| {
            let (query, by) = (one_line(&query, KEPT_QUERY_CHARS), call.actor.handle().into());
            let retrieval = Retrieval { query, by, at: now(), rank, score: hit.score, reasons: hit.reasons.clone() };
            kioku_memory::note_retrieval(change, hit.key, &retrieval)
        })
    });
    // A full disk is no reason to withhold what was found.
    if let Err(error) = noting {
        tracing::warn!("the reasons for a search's results were not stored: {error}");
    }
    Ok(memories.into_iter().zip(hits).map(|(memory, hit)| Found { memory, score: hit.score }).collect())
}
