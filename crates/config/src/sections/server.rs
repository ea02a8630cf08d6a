//! `[server]`.

use serde::{Deserialize, Serialize};

use super::values;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Server {
    /// How long the server stays with no client, work or live worker.
    #[serde(deserialize_with = "values::at_least::<1, _, _>")]
    pub idle_exit_s: u64,
}

impl Default for Server {
    fn default() -> Self {
        Self { idle_exit_s: 600 }
    }
}
