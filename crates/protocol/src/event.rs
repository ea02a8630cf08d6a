//! What happens in a channel, as clients and `kioku exec --json` see it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::journal::Question;
use crate::task::Task;
use crate::turn::{TurnEnd, Usage};
use crate::world::Message;
use crate::{ChannelId, MessageId, Millis, OpId, QuestionId};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Event {
    #[serde(flatten)]
    pub kind: EventKind,
    #[serde(flatten)]
    pub source: Source,
    /// Its place in the stored timeline. Events that only show progress are not stored and have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub event: Option<i64>,
    pub at: Millis,
}

/// Where an event happened, and who was acting.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Source {
    pub channel_id: ChannelId,
    pub channel: String,
    pub agent: String,
    /// The human's message that set this work off.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<MessageId>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum EventKind {
    Message {
        message: Message,
    },
    TurnStart {
        model: String,
        context_window: Option<u64>,
    },
    TextDelta {
        text: String,
    },
    ReasoningDelta {
        text: String,
    },
    /// A step's whole reasoning.
    Reasoning {
        text: String,
    },
    /// The request failed and will be sent again. The step's deltas so far are void.
    Retry {
        attempt: u32,
        of: u32,
        delay_ms: u64,
        reason: String,
    },
    /// One model call is complete.
    StepEnd {
        usage: Usage,
    },
    ToolStart {
        call: String,
        name: String,
        summary: String,
        arguments: Value,
    },
    /// Live output of a command or an evaluation.
    ToolOutput {
        call: String,
        text: String,
    },
    /// What a person's own evaluation prints. `offset` counts the stream's bytes before it, so a gap shows.
    LispOutput {
        call: String,
        stderr: bool,
        offset: usize,
        text: String,
    },
    ToolEnd {
        call: String,
        name: String,
        ok: bool,
        /// What the model was given, shortened.
        result: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        op: Option<OpId>,
    },
    Question {
        question: Question,
    },
    QuestionClosed {
        question: QuestionId,
    },
    Notice {
        text: String,
    },
    TurnEnd(TurnEnd),
    /// A task was stated or changed, or so did its state or evidence.
    TaskChanged {
        task: Box<Task>,
    },
    /// Deep planning has moved on. It belongs to no channel.
    PlanChanged {
        progress: Box<crate::planning::Progress>,
    },
    /// Channels, participants, waiting messages or an agenda changed; list them again.
    WorldChanged,
    /// A Lisp worker's state, the unknown outcomes or the configured model changed. It belongs to no one channel.
    StatusChanged,
    /// The world was replaced by a checkpoint. Every client gets it, and must drop all that it has read before.
    Restored {
        checkpoint: String,
    },
    /// The end of this channel's history has moved to the channel `branch`; read it again.
    Rewound {
        branch: String,
    },
    /// An event of a newer server.
    #[serde(other)]
    Unknown,
}

impl Event {
    pub fn new(source: Source, kind: EventKind) -> Self {
        Self { kind, source, event: None, at: crate::now() }
    }
}
