//! What an evaluation gives back.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::CopiedInput;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    #[default]
    Error,
    Timeout,
    Cancelled,
    Paused,
}

/// Serializes with the field names of a `lisp_eval` result.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Outcome {
    pub status: Status,
    pub generation: u64,
    /// Null unless the status is `Ok`.
    pub value: Value,
    /// Names the live value, for [`crate::Pool::inspect_ref`].
    #[serde(rename = "ref", skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Failure>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub restarts: Vec<Restart>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub inputs: Vec<CopiedInput>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub stdout: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub stderr: String,
    /// For the caller to apply as one batch. Empty unless the status is `Ok`.
    #[serde(skip)]
    pub proposals: Vec<Proposal>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    /// The condition's class, or a name such as `TIMEOUT` or `WORKER-CRASHED`.
    #[serde(rename = "type")]
    pub kind: String,
    /// The host's error code, where a host call failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    pub message: String,
    /// Of a syntax error, or else of the top-level form that was running.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
    /// The first line of a form that is never closed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unclosed: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub backtrace: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Restart {
    pub name: String,
    pub description: String,
    /// The value of the code given with it becomes its argument.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub takes_value: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proposal {
    /// As the code gave it: not yet checked against any policy.
    pub path: String,
    /// `None` deletes the file.
    pub content: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stream {
    Stdout,
    Stderr,
}
