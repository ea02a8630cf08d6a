//! What the models make of a query, for the search to add to its words.

use kioku_config::OFF;
use kioku_embed::{Local, Side};
use kioku_memory::search::{self, Query, Ranking};
use kioku_memory::vectors;
use kioku_protocol::text::head;
use kioku_protocol::{Code, Error, Result};

use super::{MOST_BYTES, SearchModels, Source};
use crate::Call;

/// How many of the best memories the reranker reads.
const RERANKED: usize = 20;
/// Divides the reranker's log-odds, which are so sure of themselves that most would give a score of nothing.
const SOFTENING: f64 = 3.0;

/// None unless the user has enabled a model.
pub(crate) async fn rankings(call: &Call, query: &str, scopes: &[String]) -> Result<Vec<Ranking>> {
    let settings = &call.config.memory;
    if (settings.embeddings == OFF && settings.reranker == OFF) || query.trim().is_empty() {
        return Ok(Vec::new());
    }
    let models = SearchModels { services: &call.services, config: &call.config, env: &call.origin.env };
    let ranked = call.actor.cancel.run_until_cancelled(models.rankings(query, scopes)).await;
    ranked.ok_or_else(|| Error::new(Code::Cancelled, "interrupted"))?.map_err(|error| {
        let hints =
            error.hint.iter().map(String::as_str).chain(["`kioku memory embeddings disable` searches without models."]);
        Error::new(error.code, &error.message).hint(Vec::from_iter(hints).join("\n"))
    })
}

impl SearchModels<'_> {
    async fn rankings(&self, query: &str, scopes: &[String]) -> Result<Vec<Ranking>> {
        let query = crate::redactor(self.config, self.env).without_keys(query);
        let (query, mut rankings) = (head(&query, MOST_BYTES), Vec::new());
        if let Some(source) = self.source().await? {
            rankings.push(self.by_meaning(&source, query, scopes).await?);
        }
        if let Some(model) = self.reranker()? {
            rankings.push(self.by_reranker(&model, query, scopes, rankings.clone()).await?);
        }
        Ok(rankings)
    }

    async fn by_meaning(&self, source: &Source, query: &str, scopes: &[String]) -> Result<Ranking> {
        let mut done = 0;
        while let Some(last) = self.embed_batch(source, Some(scopes.to_vec()), done).await? {
            done = last;
        }
        let (model, scopes) = (source.identity(), scopes.to_vec());
        let subject = self.services.store.read(|db| search::without_speakers(db, query, &borrowed(&scopes)))?;
        let vector = self.embed(source, Side::Query, [subject.as_str()]).await?.concat();
        let relevant_cosine = if let Source::Local(model) = source { model.relevant_cosine } else { None };
        self.inspect(move |db| vectors::rank(db, &model, &scopes, &vector, relevant_cosine)).await
    }

    async fn by_reranker(
        &self,
        model: &Local,
        query: &str,
        scopes: &[String],
        rankings: Vec<Ranking>,
    ) -> Result<Ranking> {
        let (text, scopes) = (query.to_owned(), scopes.to_vec());
        let candidates = self.inspect(move |db| {
            let (scopes, now) = (&borrowed(&scopes), &jiff::ZonedDateTime::now());
            let hits = search::search(db, &Query { text: &text, scopes, limit: RERANKED, now, rankings: &rankings })?;
            let with_text = |key| Ok((key, head(&kioku_memory::get(db, key)?.current.text, MOST_BYTES).to_owned()));
            hits.iter().map(|hit| with_text(hit.key)).collect::<Result<(Vec<_>, Vec<_>)>>()
        });
        let ((keys, texts), query) = (candidates.await?, query.to_owned());
        let odds = self.services.local_models.reranker.run(model, move |model| model.score(&query, &texts)).await?;
        let scores = odds.into_iter().map(|odds| 1.0 / (1.0 + (-f64::from(odds) / SOFTENING).exp()));
        Ok(Ranking {
            name: "the reranker",
            weight: 1.0,
            scores: keys.into_iter().zip(scores).collect(),
            relevant_from: 0.5,
        })
    }
}

fn borrowed(scopes: &[String]) -> Vec<&str> {
    scopes.iter().map(String::as_str).collect()
}
