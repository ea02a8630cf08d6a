//! Taking a channel back to just before one of the human's messages.

use serde::{Deserialize, Serialize};

use crate::MessageId;
use crate::undo::{UndoPlan, Undone};
use crate::wire::methods;
use crate::world::{Attachment, Message};

methods! {
    "rewind.list": ListRewindPoints => Vec<Message>;
    "rewind.preview": PreviewRewind => UndoPlan;
    "rewind": Rewind => Rewound;
}

/// The last `limit` messages that a channel can go back to, newest first.
#[derive(Debug, Serialize, Deserialize)]
pub struct ListRewindPoints {
    pub channel: String,
    pub limit: u32,
}

/// What a rewind with `files` would do to them. Changes nothing.
#[derive(Debug, Serialize, Deserialize)]
pub struct PreviewRewind {
    pub message: MessageId,
}

/// Fails with `BUSY` while an agent of the message's channel, or a descendant of one, works.
#[derive(Debug, Serialize, Deserialize)]
pub struct Rewind {
    pub message: MessageId,
    /// Undo what those agents have done since. On a conflict nothing is rewound.
    pub files: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Rewound {
    /// The message's text and attachments, to send again.
    pub text: String,
    pub attachments: Vec<Attachment>,
    /// The archived channel that holds the message and all that followed.
    pub branch: String,
    pub undone: Option<Undone>,
}
