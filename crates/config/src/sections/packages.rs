//! `[packages]`.

use serde::{Deserialize, Serialize};

use super::values;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Packages {
    /// A service with OSV's query API. Without it, OSV's own.
    #[serde(deserialize_with = "values::url")]
    pub advisory_url: Option<String>,
}
