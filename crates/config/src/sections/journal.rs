//! `[journal]`.

use serde::{Deserialize, Serialize};

use super::values;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Journal {
    /// How long the saved output of an operation is kept.
    pub result_days: u32,
    /// For the store, which holds the journal.
    #[serde(deserialize_with = "values::at_least::<1, _, _>")]
    pub max_mb: u64,
    /// For the copies of files that the file tools changed.
    #[serde(deserialize_with = "values::at_least::<1, _, _>")]
    pub backup_mb: u64,
    /// For each workspace's snapshots around commands.
    #[serde(deserialize_with = "values::at_least::<1, _, _>")]
    pub snapshot_mb: u64,
    /// The largest file that a snapshot keeps, and the largest one that git ignores.
    #[serde(deserialize_with = "values::at_least::<1, _, _>")]
    pub snapshot_file_mb: u64,
    #[serde(deserialize_with = "values::at_least::<1, _, _>")]
    pub snapshot_ignored_file_mb: u64,
}

impl Default for Journal {
    fn default() -> Self {
        Self {
            result_days: 30,
            max_mb: 4096,
            backup_mb: 1024,
            snapshot_mb: 2048,
            snapshot_file_mb: 64,
            snapshot_ignored_file_mb: 1,
        }
    }
}
