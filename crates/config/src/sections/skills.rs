//! `[skills]`.

use serde::{Deserialize, Serialize};

use super::values;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Skills {
    /// Whether the server deploys the bundled skills for other agents as it starts.
    pub sync: bool,
    /// What the names and descriptions may take of a context.
    #[serde(deserialize_with = "values::at_least::<200, _, _>")]
    pub list_bytes: u64,
}

impl Default for Skills {
    fn default() -> Self {
        Self { sync: false, list_bytes: 6000 }
    }
}
