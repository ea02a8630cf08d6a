//! Choosing the models that help to search memories, and making the vectors.

use kioku_config::{Config, OFF};
use kioku_journal::blocking;
use kioku_ops::embeddings::SearchModels;
use kioku_protocol::embeddings::{AdvanceEmbeddings, Embeddings, EmbeddingsStatus, UseEmbeddings};
use kioku_protocol::{Code, Error, Result};

use super::{Handle, Route, route};
use crate::session::Asked;

pub(super) fn routes() -> Vec<Route> {
    vec![route::<UseEmbeddings>(), route::<AdvanceEmbeddings>(), route::<EmbeddingsStatus>()]
}

impl Handle for UseEmbeddings {
    async fn handle(self, asked: &Asked) -> Result<Embeddings> {
        let mut config = Config::clone(&*asked.config()?);
        config.memory.embeddings = self.model.unwrap_or(OFF.into());
        config.memory.reranker = self.reranker.unwrap_or(OFF.into());
        unless_aborted(asked, models(asked, &config).try_out()).await?;
        let (services, settings) = (asked.services().clone(), config.memory.clone());
        let saved = blocking(move || {
            kioku_config::set(&services.home, "memory.embeddings", &settings.embeddings)?;
            kioku_config::set(&services.home, "memory.reranker", &settings.reranker)?;
            if settings.embeddings == OFF {
                services.store.write(|db| kioku_memory::vectors::clear(db))
            } else {
                Ok(())
            }
        });
        saved.await??;
        models(asked, &config).status().await
    }
}

impl Handle for AdvanceEmbeddings {
    async fn handle(self, asked: &Asked) -> Result<Embeddings> {
        let config = asked.config()?;
        unless_aborted(asked, models(asked, &config).advance()).await?;
        models(asked, &config).status().await
    }
}

impl Handle for EmbeddingsStatus {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Embeddings> {
        models(asked, &*asked.config()?).status().await
    }
}

fn models<'a>(asked: &'a Asked, config: &'a Config) -> SearchModels<'a> {
    SearchModels { services: asked.services(), config, env: &asked.env }
}

async fn unless_aborted(asked: &Asked, work: impl Future<Output = Result<()>>) -> Result<()> {
    asked.abort.run_until_cancelled(work).await.ok_or_else(|| Error::new(Code::Cancelled, "interrupted"))?
}
