//! `[code]`.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{LanguageServer, values};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Code {
    #[serde(deserialize_with = "values::at_least::<1, _, _>")]
    pub max_file_kb: u64,
    /// In one answer to a query.
    #[serde(deserialize_with = "values::at_least::<1, _, _>")]
    pub max_captures: usize,
    #[serde(deserialize_with = "values::at_least::<1, _, _>")]
    pub max_outline_entries: usize,
    /// In UTF-16 units.
    #[serde(deserialize_with = "values::at_least::<2, _, _>")]
    pub max_span_units: usize,
    #[serde(deserialize_with = "values::at_least::<2, _, _>")]
    pub max_response_kb: usize,
    #[serde(deserialize_with = "values::at_least::<1, _, _>")]
    pub structural_timeout_ms: u64,
    #[serde(deserialize_with = "values::at_least::<1, _, _>")]
    pub semantic_timeout_ms: u64,
    /// For all the calls of one evaluation together.
    #[serde(deserialize_with = "values::at_least::<1, _, _>")]
    pub evaluation_timeout_ms: u64,
    /// For finding the errors that a write, an edit or a batch brings in.
    #[serde(deserialize_with = "values::at_least::<1, _, _>")]
    pub edit_timeout_ms: u64,
    /// In one evaluation.
    #[serde(deserialize_with = "values::at_least::<1, _, _>")]
    pub max_calls: usize,
    /// Different files in one evaluation.
    #[serde(deserialize_with = "values::at_least::<1, _, _>")]
    pub max_files: usize,
    /// The text of the snapshots that one evaluation holds at once.
    #[serde(deserialize_with = "values::at_least::<1, _, _>")]
    pub max_open_mb: usize,
    /// How long an edit waits for a running language server. 0 asks none.
    #[serde(deserialize_with = "values::at_least::<0, _, _>")]
    pub diagnostics_wait_ms: u64,
    #[serde(deserialize_with = "values::at_least::<1, _, _>")]
    pub server_idle_s: u64,
    pub servers: BTreeMap<String, LanguageServer>,
}

impl Default for Code {
    fn default() -> Self {
        Self {
            max_file_kb: 2048,
            max_captures: 200,
            max_outline_entries: 100,
            max_span_units: 8000,
            max_response_kb: 32,
            structural_timeout_ms: 2000,
            semantic_timeout_ms: 10_000,
            evaluation_timeout_ms: 30_000,
            edit_timeout_ms: 1000,
            max_calls: 100_000,
            max_files: 20_000,
            max_open_mb: 256,
            diagnostics_wait_ms: 1500,
            server_idle_s: 600,
            servers: BTreeMap::new(),
        }
    }
}

impl Code {
    pub fn structural_timeout(&self) -> Duration {
        Duration::from_millis(self.structural_timeout_ms)
    }

    pub fn semantic_timeout(&self) -> Duration {
        Duration::from_millis(self.semantic_timeout_ms)
    }

    pub fn evaluation_timeout(&self) -> Duration {
        Duration::from_millis(self.evaluation_timeout_ms)
    }

    pub fn edit_timeout(&self) -> Duration {
        Duration::from_millis(self.edit_timeout_ms)
    }
}
