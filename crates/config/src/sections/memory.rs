//! `[memory]`.

use serde::{Deserialize, Serialize};

/// Stands for no model, in `embeddings` and `reranker`.
pub const OFF: &str = "off";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Memory {
    /// Whether the automatic review may call a model.
    pub review: bool,
    /// Whether memories are brought up unasked.
    pub recall: bool,
    pub save: Save,
    /// A model's name, a folder's full path, or `PROVIDER/MODEL`.
    pub embeddings: String,
    /// A model's name or a folder's full path.
    pub reranker: String,
}

impl Default for Memory {
    fn default() -> Self {
        Self { review: true, recall: true, save: Save::Ask, embeddings: OFF.into(), reranker: OFF.into() }
    }
}

/// What becomes of a memory that a model derives.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Save {
    Ask,
    Auto,
}
