//! `[[hooks.EVENT]]`.

use serde::{Deserialize, Serialize};

use super::values;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Hooks {
    pub before_tool: Vec<Hook>,
    pub after_tool: Vec<Hook>,
    pub turn_end: Vec<Hook>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hook {
    /// For `sh -c`.
    pub command: String,
    /// Without it, every tool.
    pub tools: Option<Vec<String>>,
    #[serde(default = "usual_timeout", deserialize_with = "values::at_least::<1, _, _>")]
    pub timeout_s: u64,
}

impl Hooks {
    pub(crate) fn extend(&mut self, later: Self) {
        self.before_tool.extend(later.before_tool);
        self.after_tool.extend(later.after_tool);
        self.turn_end.extend(later.turn_end);
    }
}

fn usual_timeout() -> u64 {
    30
}
