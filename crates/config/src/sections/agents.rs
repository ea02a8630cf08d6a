//! `[agents]`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::values;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Agents {
    /// How many generations of children there may be. 0 forbids delegation.
    pub max_depth: usize,
    /// How many children of one agent may be unfinished at once.
    #[serde(deserialize_with = "values::at_least::<1, _, _>")]
    pub max_children: usize,
    /// For all the children that work for one message of the human's.
    #[serde(deserialize_with = "values::at_least::<1, _, _>")]
    pub max_tokens: Option<u64>,
    /// What an agent definition means by a name such as `sonnet`: `PROVIDER/MODEL`, or `inherit`.
    pub models: BTreeMap<String, String>,
}

impl Default for Agents {
    fn default() -> Self {
        Self { max_depth: 2, max_children: 8, max_tokens: None, models: BTreeMap::new() }
    }
}
