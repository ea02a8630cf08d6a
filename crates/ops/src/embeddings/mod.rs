//! The models that help to search memories. Nothing is read or loaded before the first search that needs it.

mod rankings;
mod resident;

use std::time::Instant;

use kioku_config::{Config, OFF};
use kioku_embed::{Embedder, Job, Local, Reranker, Side};
use kioku_journal::blocking;
use kioku_memory::vectors;
use kioku_protocol::embeddings::Embeddings;
use kioku_protocol::text::head;
use kioku_protocol::{Env, Result};
use kioku_store::Connection;
pub(crate) use rankings::rankings;

use self::resident::Resident;
use crate::Services;
use crate::models::{Chosen, Purpose, Spent, model_error};

const BATCH: u32 = 32;
/// More than a local model reads, and little enough for any provider's.
const MOST_BYTES: usize = 2000;

pub(crate) struct LocalModels {
    embedder: Resident<Embedder>,
    reranker: Resident<Reranker>,
    /// So that searches made at once do not embed the same memories.
    embedding: tokio::sync::Mutex<()>,
}

impl Default for LocalModels {
    fn default() -> Self {
        let (embedder, reranker) = (Resident::new(Embedder::load), Resident::new(Reranker::load));
        Self { embedder, reranker, embedding: tokio::sync::Mutex::default() }
    }
}

enum Source {
    Local(Local),
    Remote(Box<Chosen>),
}

impl Source {
    fn identity(&self) -> String {
        match self {
            Self::Local(model) => model.identity.clone(),
            Self::Remote(chosen) => chosen.spec.clone(),
        }
    }
}

/// The models that `config` names, as a client with the environment `env` reaches them.
pub struct SearchModels<'a> {
    pub services: &'a Services,
    pub config: &'a Config,
    pub env: &'a Env,
}

impl SearchModels<'_> {
    /// Fails unless each model gives an answer.
    pub async fn try_out(&self) -> Result<()> {
        const WORD: &str = "ready";
        if let Some(model) = self.reranker()? {
            self.services.local_models.reranker.run(&model, |model| model.score(WORD, &[WORD.into()])).await?;
        }
        if let Some(source) = self.source().await? {
            self.embed(&source, Side::Query, [WORD]).await?;
        }
        Ok(())
    }

    pub async fn status(&self) -> Result<Embeddings> {
        let (embedded, waiting) = match self.source().await?.map(|source| source.identity()) {
            Some(model) => self.inspect(move |db| vectors::count(db, &model)).await?,
            None => (0, 0),
        };
        let named = |setting: &String| Some(setting.clone()).filter(|setting| setting != OFF);
        let settings = &self.config.memory;
        Ok(Embeddings { model: named(&settings.embeddings), reranker: named(&settings.reranker), embedded, waiting })
    }

    /// Embeds some of the memories that wait, in any scope.
    pub async fn advance(&self) -> Result<()> {
        let Some(source) = self.source().await? else { return Ok(()) };
        self.embed_batch(&source, None, 0).await.map(drop)
    }

    async fn source(&self) -> Result<Option<Source>> {
        Ok(match self.config.memory.embeddings.as_str() {
            OFF => None,
            spec if kioku_embed::is_remote(spec) => {
                Some(Source::Remote(self.services.models.choose(self.config, self.env, Some(spec)).await?.into()))
            }
            setting => Some(Source::Local(Local::locate(setting, Job::Embed, &self.services.home.cache_dir)?)),
        })
    }

    fn reranker(&self) -> Result<Option<Local>> {
        let setting = Some(&self.config.memory.reranker).filter(|setting| *setting != OFF);
        setting.map(|setting| Local::locate(setting, Job::Rerank, &self.services.home.cache_dir)).transpose()
    }

    /// Embeds the first memories after `after` that wait. Returns the last of them, if there were any.
    async fn embed_batch(&self, source: &Source, scopes: Option<Vec<String>>, after: i64) -> Result<Option<i64>> {
        let (_alone, model) = (self.services.local_models.embedding.lock().await, source.identity());
        let waiting = self.inspect(move |db| vectors::waiting(db, &model, scopes.as_deref(), after, BATCH)).await?;
        let Some(last) = waiting.last().map(|memory| memory.seq) else { return Ok(None) };
        let texts: Vec<_> = waiting.iter().map(|memory| memory.text.as_str()).collect();
        let (made, model) = (self.embed(source, Side::Passage, texts).await?, source.identity());
        self.services.store.write(|db| {
            waiting.iter().zip(&made).try_for_each(|(memory, vector)| vectors::keep(db, &model, memory, vector))
        })?;
        Ok(Some(last))
    }

    async fn embed(&self, source: &Source, side: Side, texts: impl IntoIterator<Item = &str>) -> Result<Vec<Vec<f32>>> {
        let redactor = crate::redactor(self.config, self.env);
        let texts: Vec<String> =
            texts.into_iter().map(|text| head(&redactor.without_keys(text), MOST_BYTES).into()).collect();
        match source {
            Source::Local(model) => {
                self.services.local_models.embedder.run(model, move |model| model.embed(side, &texts)).await
            }
            Source::Remote(chosen) => {
                let asked_at = Instant::now();
                let (made, usage) =
                    self.services.models.client.embed(&chosen.model, &texts).await.map_err(model_error)?;
                let (purpose, duration) = (Purpose("embedding"), asked_at.elapsed());
                let spent = Spent { purpose, by: None, model: &chosen.spec, usage, duration };
                if let Err(error) = self.services.store.write(|db| spent.record(db, self.config)) {
                    tracing::warn!("an embedding call's usage was not recorded: {error}");
                }
                Ok(made)
            }
        }
    }

    async fn inspect<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let store = self.services.store.clone();
        blocking(move || store.inspect(query)).await?
    }
}
