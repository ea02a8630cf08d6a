//! Requests that make an agent or a tool work.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::task::Task;
use crate::wire::methods;
use crate::world::Attachment;
use crate::{Code, Error};

methods! {
    "exec": Exec => Executed;
    "tool.call": CallTool => Value;
    "tool.call_in_channel": CallInChannel => Value;
}

/// Posts a prompt, sends the events of the work that it causes, and responds when that work is idle.
#[derive(Debug, Serialize, Deserialize)]
pub struct Exec {
    pub text: String,
    /// How many of the first lines are the human's own words, where the rest came from a file or a pipe.
    pub own_lines: Option<u32>,
    pub attachments: Vec<Attachment>,
    pub target: Target,
    pub options: TurnOptions,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Executed {
    pub channel: String,
    pub agent: String,
    #[serde(flatten)]
    pub end: TurnEnd,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    /// A new one-shot channel.
    New,
    /// The most recently active channel here.
    Latest,
    /// This channel, made if it is missing.
    Named(String),
}

/// Settings that hold for one turn.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TurnOptions {
    pub model: Option<String>,
    pub mode: Option<Mode>,
    pub output_schema: Option<Value>,
    pub max_steps: Option<u64>,
    pub max_tokens: Option<u64>,
    /// The command that must succeed for the work to be done.
    pub check: Option<String>,
}

/// How far commands and file tools are confined, from the least authority to the most.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    Protected,
    #[default]
    Development,
    Unconfined,
}

impl std::fmt::Display for Mode {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// Calls an operation as the human, in the client's directory.
#[derive(Debug, Serialize, Deserialize)]
pub struct CallTool {
    pub name: String,
    pub arguments: Value,
    /// Makes a repeated request return the saved result.
    #[serde(default)]
    pub call_id: Option<String>,
}

/// Calls an operation as the human, in a channel's directory and in its timeline. The agents that reside there get the
/// call and its result at their next step, and are not woken.
#[derive(Debug, Serialize, Deserialize)]
pub struct CallInChannel {
    pub channel: String,
    pub name: String,
    pub arguments: Value,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TurnEnd {
    pub status: TurnStatus,
    /// The agent's last words.
    pub text: String,
    pub usage: Usage,
    pub steps: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
    /// The task that the turn worked on, as it left it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub task: Option<Box<Task>>,
}

impl TurnEnd {
    /// A turn that `error` ended.
    pub fn stopped_by(error: Error) -> Self {
        let status = match error.code {
            Code::Cancelled => TurnStatus::Interrupted,
            code if code.needs_person() => TurnStatus::NeedsHuman,
            _ => TurnStatus::Failed,
        };
        Self { status, text: String::new(), usage: Usage::default(), steps: 0, error: Some(error), task: None }
    }

    /// This turn, had `error` ended it.
    pub fn with_error(self, error: Error) -> Self {
        let Self { status, error, .. } = Self::stopped_by(error);
        Self { status, error, ..self }
    }

    pub fn exit_status(&self) -> u8 {
        self.error.as_ref().map_or(0, |error| error.code.exit_status())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TurnStatus {
    Completed,
    Failed,
    Interrupted,
    NeedsHuman,
}

/// Token counts. `None` is a count that the provider did not report; `input` includes `cached`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    pub input: Option<u64>,
    pub cached: Option<u64>,
    pub output: Option<u64>,
}

impl Usage {
    pub fn total(self) -> u64 {
        self.input.unwrap_or(0).saturating_add(self.output.unwrap_or(0))
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        let sum = |a: Option<u64>, b: Option<u64>| a.into_iter().chain(b).reduce(u64::saturating_add);
        *self = Self {
            input: sum(self.input, other.input),
            cached: sum(self.cached, other.cached),
            output: sum(self.output, other.output),
        };
    }
}
