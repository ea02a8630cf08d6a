//! `approval` and `[sandbox]`.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::values::{self, words};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Approval {
    #[default]
    Ask,
    Auto,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sandbox {
    /// More paths to read. Absolute once loaded.
    #[serde(deserialize_with = "values::rooted_paths")]
    pub read: Vec<PathBuf>,
    /// More paths to write. Absolute once loaded.
    #[serde(deserialize_with = "values::rooted_paths")]
    pub write: Vec<PathBuf>,
    /// Providers' key variables that commands may see after all.
    #[serde(deserialize_with = "values::variable_names")]
    pub pass_env: Vec<String>,
    pub backend: Backend,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Backend {
    #[default]
    Auto,
    Bubblewrap,
    Landlock,
}

words!(Approval, Backend);
