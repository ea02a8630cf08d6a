//! Local embedding and reranking models.
