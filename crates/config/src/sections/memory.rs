//! `[memory]`.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Memory {
    /// Whether the automatic review may call a model.
    pub review: bool,
}

impl Default for Memory {
    fn default() -> Self {
        Self { review: true }
    }
}
