//! `[lisp]`.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::values::{self, words};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Lisp {
    pub route: Route,
    /// A name to find on `PATH`, or a path.
    pub sbcl: PathBuf,
    #[serde(deserialize_with = "values::at_least::<1, _, _>")]
    pub max_workers: usize,
    /// How long an unused worker lives. Without it, for ever.
    #[serde(deserialize_with = "values::at_least::<1, _, _>")]
    pub idle_timeout_s: Option<u64>,
    /// Each worker's heap.
    #[serde(deserialize_with = "values::between::<128, 65536, _, _>")]
    pub heap_mb: u64,
}

impl Default for Lisp {
    fn default() -> Self {
        Self { route: Route::default(), sbcl: "sbcl".into(), max_workers: 32, idle_timeout_s: None, heap_mb: 1024 }
    }
}

/// Whether the model is offered Lisp, the direct tools, or both.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Route {
    #[default]
    Both,
    Only,
    Off,
    Ask,
}

/// How many of the tools a model is shown.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tools {
    #[default]
    Full,
    /// Only Lisp's, through which it reaches the others.
    Lean,
}

words!(Route);
