//! Recordings of model calls and tool results. Entries are stored: add optional fields, never rename one.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::turn::{Mode, TurnStatus, Usage};
use crate::wire::methods;
use crate::{ChannelId, Millis};

methods! {
    "replay.list": ListRecordings => Vec<Recording>;
    "replay.read": ReadRecording => Page;
    "replay.record": SetRecording => Keep;
    "replay.delete": DeleteRecording => Recording;
    "replay.run": RunRecording => Replayed;
}

/// How much is recorded, from the least to the most.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Keep {
    Off,
    /// Names, times and tokens, without any text.
    Metadata,
    #[default]
    On,
}

impl fmt::Display for Keep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Newest first.
#[derive(Debug, Serialize, Deserialize)]
pub struct ListRecordings {
    /// Of other workspaces too.
    pub all: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ReadRecording {
    /// Without it, the latest recording of this workspace.
    pub channel: Option<String>,
    /// The `next` of the page before, or 0.
    pub after: i64,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Page {
    pub recording: Recording,
    pub entries: Vec<Entry>,
    pub next: Option<i64>,
}

/// Responds with what then holds.
#[derive(Debug, Serialize, Deserialize)]
pub struct SetRecording {
    /// Without it, the default.
    pub channel: Option<String>,
    /// None takes a channel's own choice away.
    pub keep: Option<Keep>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct DeleteRecording {
    pub channel: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct RunRecording {
    pub channel: Option<String>,
    pub from_turn: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Recording {
    pub id: ChannelId,
    /// Its name, or its ID if a restore has taken the channel away.
    pub channel: String,
    pub workspace: PathBuf,
    pub turns: u32,
    pub steps: u32,
    pub bytes: u64,
    pub incomplete: bool,
    pub updated_at: Millis,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    /// When it was over.
    pub at: Millis,
    pub agent: String,
    /// Turns and model calls are counted from 1 through the whole recording.
    pub turn: u32,
    /// Of a model call, and of the tool calls that it asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<u32>,
    #[serde(flatten)]
    pub what: What,
}

/// With [`Keep::Metadata`], each text is empty and each value null.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum What {
    TurnStart(Setting),
    Message { from: String, text: String },
    Model { model: String, duration_ms: u64, usage: Usage, text: String },
    Tool(ToolUse),
    TurnEnd { status: TurnStatus, error: String },
}

/// Where a turn worked, and with what authority.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Setting {
    pub workspace: PathBuf,
    pub directory: PathBuf,
    pub mode: Mode,
    pub read_only: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ToolUse {
    pub name: String,
    pub ok: bool,
    pub duration_ms: u64,
    pub arguments: Value,
    /// What the model was given: a JSON object, or a text.
    pub result: Value,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Replayed {
    pub channel: String,
    /// The calls that ran again with the same result.
    pub matched: usize,
    pub skipped: Vec<Skipped>,
    /// Where the copy is not known to be as the original was.
    pub notices: Vec<String>,
    /// The first, where the run stopped.
    pub difference: Option<Difference>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Skipped {
    pub step: u32,
    pub tool: String,
    pub reason: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Difference {
    pub turn: u32,
    pub step: u32,
    pub tool: String,
    pub arguments: Value,
    pub recorded: Value,
    pub replayed: Value,
    /// A unified diff of the two, without what is ignored.
    pub diff: String,
}
