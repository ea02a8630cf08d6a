//! `approval`, `[rules]` and `[sandbox]`.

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
pub struct Rules {
    #[serde(deserialize_with = "values::command_prefixes")]
    pub deny_commands: Vec<String>,
    /// These run in `protected` mode without a question.
    #[serde(deserialize_with = "values::command_prefixes")]
    pub allow_commands: Vec<String>,
    /// These may leave the sandbox without a question.
    #[serde(deserialize_with = "values::command_prefixes")]
    pub allow_escalation: Vec<String>,
    #[serde(deserialize_with = "values::path_patterns")]
    pub deny_paths: Vec<String>,
    /// These are changed without a question.
    #[serde(deserialize_with = "values::path_patterns")]
    pub allow_paths: Vec<String>,
    /// Ask before every file change of an agent's.
    pub confirm_edits: bool,
    /// Without it, a question waits until it is answered.
    #[serde(deserialize_with = "values::at_least::<1, _, _>")]
    pub question_timeout_s: Option<u64>,
}

impl Rules {
    /// A repository's lists replace the user's, but must not lift what the user has forbidden.
    pub(crate) fn keep_denials_of(&mut self, earlier: Self) {
        for (kept, earlier) in
            [(&mut self.deny_commands, earlier.deny_commands), (&mut self.deny_paths, earlier.deny_paths)]
        {
            kept.retain(|rule| !earlier.contains(rule));
            kept.extend(earlier);
        }
    }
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
