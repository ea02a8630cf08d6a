//! A person's use of Lisp.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::wire::methods;

methods! {
    "lisp.call": CallLisp => Value;
    "lisp.route": LispRoute => ChannelRoute;
}

/// Calls one of the `lisp_…` operations, and sends its channel's events in place of any earlier choice.
#[derive(Debug, Serialize, Deserialize)]
pub struct CallLisp {
    pub name: String,
    pub arguments: Value,
    /// The name that this call has in events.
    pub call: String,
    /// Act on this agent's worker, under its name and policy, instead of the person's own.
    pub agent: Option<String>,
}

/// Shows or changes whether a channel's agents are offered Lisp.
#[derive(Debug, Serialize, Deserialize)]
pub struct LispRoute {
    /// When absent, the latest channel in the client's workspace.
    pub channel: Option<String>,
    pub action: RouteAction,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RouteAction {
    /// `only` where the channel or the configuration says so, and otherwise `both`.
    Enable,
    Disable,
    Status,
    Both,
    Only,
    Off,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ChannelRoute {
    /// None where the workspace has no channel yet.
    pub channel: Option<String>,
    pub route: String,
    /// Whether it was chosen for this channel. Otherwise it is the configuration's.
    pub chosen: bool,
}
