//! Channels, participants and messages.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::turn::Mode;
use crate::{ChannelId, MessageId, Millis, ParticipantId};

/// The longest text of one message.
pub const MAX_MESSAGE_BYTES: usize = 4 << 20;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Agent {
    pub id: ParticipantId,
    pub handle: String,
    pub channel: String,
    pub channel_id: ChannelId,
    pub parent: Option<String>,
    pub status: AgentStatus,
    /// Its own model, effort and mode. Where it has none, the configuration's hold.
    pub model: Option<String>,
    pub effort: Option<String>,
    pub mode: Option<Mode>,
    pub stance: Stance,
    pub read_only: bool,
    /// It is another program, which calls tools and takes no turns.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub guest: bool,
}

/// How freely an agent changes files, within its mode.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stance {
    /// As the configuration says.
    #[default]
    Normal,
    AskBeforeEdits,
    /// It is read-only, and is told to propose a plan.
    Plan,
}

impl std::fmt::Display for Stance {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AgentStatus {
    #[default]
    Idle,
    Working,
    /// For the answer to a question.
    Waiting,
}

impl std::fmt::Display for AgentStatus {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub id: MessageId,
    /// Its place in its channel, from 1.
    pub seq: i64,
    pub from: String,
    pub sender: Sender,
    pub text: String,
    pub channel: String,
    pub at: Millis,
    /// The files attached, without their contents.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<PathBuf>,
    /// The ID of the reply in another channel that this shows, because it was asked for here.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub relay_of: Option<MessageId>,
    /// How many of the first lines are the human's own words, where the rest came from a file or a pipe.
    #[serde(skip)]
    pub own_lines: Option<u32>,
}

impl Message {
    /// The start of the text that its sender wrote.
    pub fn own_text(&self) -> &str {
        let Some(lines) = self.own_lines else { return &self.text };
        &self.text[..self.text.split_inclusive('\n').take(lines as usize).map(str::len).sum()]
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sender {
    Human,
    Agent,
    /// kioku itself, with a notice.
    Host,
}

/// A file that the human attached to a message.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Attachment {
    pub path: PathBuf,
    /// The contents, where the file is an image for the model to see.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub image: Option<Image>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Image {
    pub media_type: String,
    pub base64: String,
}
