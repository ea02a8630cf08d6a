//! A workspace's agenda. Clients reach it through the `agenda` operation.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Item {
    /// Never given to another item of the same agenda.
    pub id: u32,
    pub text: String,
    pub status: Status,
    /// A handle.
    pub owner: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    #[default]
    Todo,
    Doing,
    Blocked,
    Done,
}

impl Status {
    pub const NAMES: [&str; 4] = ["todo", "doing", "blocked", "done"];
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
