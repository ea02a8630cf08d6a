//! `[memory]`.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Memory {
    /// Whether the automatic review may call a model.
    pub review: bool,
    pub save: Save,
}

impl Default for Memory {
    fn default() -> Self {
        Self { review: true, save: Save::Ask }
    }
}

/// What becomes of a memory that a model derives.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Save {
    Ask,
    Auto,
}
