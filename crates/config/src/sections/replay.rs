//! `[replay]`.

use kioku_protocol::replay::Keep;
use serde::{Deserialize, Serialize};

use super::values;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Replay {
    /// For the channels that have no choice of their own.
    pub record: Keep,
    /// For one channel's recording.
    #[serde(deserialize_with = "values::at_least::<1, _, _>")]
    pub max_mb: u64,
}

impl Default for Replay {
    fn default() -> Self {
        Self { record: Keep::On, max_mb: 32 }
    }
}
