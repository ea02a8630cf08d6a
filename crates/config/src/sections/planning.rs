//! `[planning]`.

use serde::{Deserialize, Serialize};

use super::values;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Planning {
    #[serde(deserialize_with = "values::between::<1, 16, _, _>")]
    pub parallel: u64,
    #[serde(deserialize_with = "values::between::<1, 16, _, _>")]
    pub max_depth: u64,
    /// The root, the critique and the synthesis are three.
    #[serde(deserialize_with = "values::between::<3, 256, _, _>")]
    pub max_nodes: u64,
    #[serde(deserialize_with = "values::at_least::<3, _, _>")]
    pub max_requests: u64,
    #[serde(deserialize_with = "values::at_least::<1, _, _>")]
    pub max_tokens: u64,
    #[serde(deserialize_with = "values::at_least::<1, _, _>")]
    pub timeout_s: u64,
}

impl Default for Planning {
    fn default() -> Self {
        Self { parallel: 3, max_depth: 4, max_nodes: 32, max_requests: 80, max_tokens: 120_000, timeout_s: 600 }
    }
}
