//! `[terminal]`.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Terminal {
    pub theme: Shade,
    pub notify: Notify,
    /// Whether the client gets clicks, drags and the wheel.
    pub mouse: bool,
}

impl Default for Terminal {
    fn default() -> Self {
        Self { theme: Shade::Auto, notify: Notify::Auto, mouse: true }
    }
}

/// The background that the colours are chosen for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shade {
    Auto,
    Dark,
    Light,
}

/// How the user is told that an agent has finished or needs them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Notify {
    Auto,
    Bell,
    Desktop,
    Off,
}
