//! The models that help to search memories.

use serde::{Deserialize, Serialize};

use crate::wire::methods;

methods! {
    "embeddings.use": UseEmbeddings => Embeddings;
    "embeddings.advance": AdvanceEmbeddings => Embeddings;
    "embeddings.status": EmbeddingsStatus => Embeddings;
}

/// Tries the models, and saves them as the user's settings. With no `model`, all vectors are deleted.
#[derive(Debug, Serialize, Deserialize)]
pub struct UseEmbeddings {
    pub model: Option<String>,
    pub reranker: Option<String>,
}

/// Embeds some of the memories that wait.
#[derive(Debug, Serialize, Deserialize)]
pub struct AdvanceEmbeddings {}

#[derive(Debug, Serialize, Deserialize)]
pub struct EmbeddingsStatus {}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Embeddings {
    pub model: Option<String>,
    pub reranker: Option<String>,
    /// Memories of every scope that have a vector of this model.
    pub embedded: u32,
    pub waiting: u32,
}
