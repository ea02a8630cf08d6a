//! The settings that say what kioku asks before it acts.

use serde::{Deserialize, Serialize};

use crate::turn::Mode;
use crate::wire::methods;

methods! {
    "authority.get": GetAuthority => Authority;
    "authority.set": SetAuthority => Authority;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Authority {
    pub mode: Mode,
    /// `approval = "auto"`.
    pub auto_approve: bool,
    pub confirm_edits: bool,
}

/// As it holds in the client's workspace.
#[derive(Debug, Serialize, Deserialize)]
pub struct GetAuthority {}

/// Saves what is given in the user's settings. Responds with what then holds here, where a repository may overrule it.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SetAuthority {
    pub mode: Option<Mode>,
    pub auto_approve: Option<bool>,
    pub confirm_edits: Option<bool>,
}
