//! `[roles]`.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Check,
    Plan,
    Summary,
    Child,
}

/// A `PROVIDER/MODEL` for each kind of work beside the turn. Without one, the channel's own model does it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Roles {
    pub check: Option<String>,
    pub plan: Option<String>,
    pub summary: Option<String>,
    pub child: Option<String>,
}

impl Roles {
    pub(crate) const ALL: [(&str, Role); 4] =
        [("check", Role::Check), ("plan", Role::Plan), ("summary", Role::Summary), ("child", Role::Child)];

    pub fn model(&self, role: Role) -> Option<&str> {
        match role {
            Role::Check => self.check.as_deref(),
            Role::Plan => self.plan.as_deref(),
            Role::Summary => self.summary.as_deref(),
            Role::Child => self.child.as_deref(),
        }
    }
}
