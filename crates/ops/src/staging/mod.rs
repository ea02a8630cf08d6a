//! Staged changes: candidates that are frozen against a capture, and tried on a copy before one is applied.

mod apply;
mod freeze;
mod look;
mod scratch;
mod shelf;
mod verify;

use std::collections::BTreeMap;
use std::path::PathBuf;

use kioku_protocol::OpId;
use kioku_workspace::Digest;
pub use scratch::Scratch;
use serde::{Deserialize, Serialize};
use serde_json::Value;
pub use shelf::Shelf;
pub use verify::redirect;

use crate::table::{Declared, declare};

pub fn operations() -> Vec<Declared> {
    vec![
        declare::<freeze::Observe>(),
        declare::<freeze::Stage>(),
        declare::<verify::Verify>(),
        declare::<look::Compare>(),
        declare::<apply::Apply>(),
        declare::<look::Show>(),
        declare::<look::Text>(),
        declare::<look::Diff>(),
        declare::<look::References>(),
    ]
}

#[derive(Serialize, Deserialize)]
struct Candidate {
    label: Option<String>,
    /// The new contents, by path from the workspace's top. None for a file that is deleted.
    files: BTreeMap<PathBuf, Option<Digest>>,
    added: usize,
    removed: usize,
}

/// One run of checks on a candidate.
#[derive(Serialize, Deserialize)]
struct Trial {
    passed: bool,
    checks: Vec<Checked>,
    /// Of the workspace that was copied, which `shared` bears on.
    stamp: Digest,
    shared: Vec<PathBuf>,
}

#[derive(Default, Serialize, Deserialize)]
struct Checked {
    command: String,
    passed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    op: Option<OpId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tests: Option<Value>,
    /// The end of the output of one that did not pass.
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<String>,
}
