//! Requests about channels and their messages. A channel is named by its name or a unique prefix of its ID.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::event::Event;
use crate::wire::methods;
use crate::world::{Attachment, Message};
use crate::{ChannelId, Error, MessageId, Millis};

methods! {
    "channel.new": NewChannel => Channel;
    "channel.list": ListChannels => Vec<Channel>;
    "channel.rename": RenameChannel => Channel;
    "channel.archive": ArchiveChannel => Channel;
    "channel.history": History => Vec<Message>;
    "channel.timeline": GetTimeline => Timeline;
    "channel.read": MarkRead => ();
    "channel.waiting": ListWaiting => Vec<WaitingMessage>;
    "send": Post => Posted;
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Channel {
    pub id: ChannelId,
    pub name: String,
    pub cwd: PathBuf,
    pub workspace: PathBuf,
    pub worktree: Option<Worktree>,
    /// The parent's name.
    pub parent: Option<String>,
    pub residents: Vec<String>,
    pub subscribers: Vec<String>,
    /// The messages of others after the human's read position, and those of them that mention the human.
    pub unread: u64,
    pub mentions: u64,
    pub one_shot: bool,
    pub archived: bool,
    pub active_at: Millis,
}

/// A git worktree that kioku made for a channel, and that goes with it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Worktree {
    pub path: PathBuf,
    pub branch: String,
    /// The top of the repository's own checkout.
    pub repository: PathBuf,
}

/// Each channel after its parent, with its depth. One whose parent is not listed counts as a root.
pub fn as_tree(channels: &[Channel]) -> Vec<(usize, &Channel)> {
    let listed: HashSet<_> = channels.iter().map(|channel| &channel.name).collect();
    let mut children: HashMap<_, Vec<_>> = HashMap::new();
    for channel in channels.iter().rev() {
        children.entry(channel.parent.as_ref().filter(|parent| listed.contains(parent))).or_default().push(channel);
    }
    let mut below = |parent, depth| children.remove(&parent).into_iter().flatten().map(move |child| (depth, child));
    let (mut waiting, mut tree): (Vec<_>, _) = (below(None, 0).collect(), Vec::new());
    while let Some((depth, channel)) = waiting.pop() {
        tree.push((depth, channel));
        waiting.extend(below(Some(&channel.name), depth + 1));
    }
    tree
}

/// In the client's directory.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct NewChannel {
    /// Without one, it is named after the directory.
    pub name: Option<String>,
    pub parent: Option<String>,
    /// Make an agent there too, named after it.
    pub with_agent: bool,
    /// Give it a git worktree and a branch of its own.
    pub worktree: bool,
}

/// Oldest first.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ListChannels {
    pub archived_too: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct RenameChannel {
    pub channel: String,
    pub name: String,
}

/// Puts a channel out of the way and frees its agents' workers, or brings it back.
#[derive(Debug, Serialize, Deserialize)]
pub struct ArchiveChannel {
    pub channel: String,
    pub archived: bool,
}

/// The first `limit` messages after the one numbered `after`, or without `after` the last `limit`. Oldest first.
/// A page may be cut short to keep it small, so only an empty one is the end.
#[derive(Debug, Serialize, Deserialize)]
pub struct History {
    pub channel: String,
    pub after: Option<i64>,
    pub limit: u32,
}

/// A channel's last `limit` stored events, or those before the event `before`.
#[derive(Debug, Serialize, Deserialize)]
pub struct GetTimeline {
    pub channel: String,
    pub before: Option<i64>,
    pub limit: u32,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Timeline {
    pub channel: Channel,
    /// Oldest first.
    pub events: Vec<Event>,
    /// The newest stored event of any channel at that moment, from which `watch` can go on.
    pub position: i64,
}

/// Moves the human's read position forward to the message numbered `seq`, or to the end.
#[derive(Debug, Serialize, Deserialize)]
pub struct MarkRead {
    pub channel: String,
    pub seq: Option<i64>,
}

/// The human's messages in a channel that its agents have yet to take, oldest first.
#[derive(Debug, Serialize, Deserialize)]
pub struct ListWaiting {
    pub channel: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct WaitingMessage {
    pub id: MessageId,
    /// The start of its text, on one line.
    pub summary: String,
    pub due: Due,
}

/// When an agent will take a message.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Due {
    NextStep,
    AfterTurn,
    /// It starts no turn any more, as after an interruption.
    NextMessage,
}

/// Posts as the human.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Post {
    pub channel: String,
    pub text: String,
    /// How many of the first lines are the human's own words, where the rest came from a file or a pipe.
    pub own_lines: Option<u32>,
    pub attachments: Vec<Attachment>,
    /// A request with the key of an earlier one gets that message back, and posts nothing.
    pub key: Option<String>,
    /// A working agent takes it after its turn instead of at its next step.
    pub after_turn: bool,
    /// First make an agent in the channel, if none resides there.
    pub with_agent: bool,
    /// Send the events of the work that it causes, and respond only when that is idle.
    pub wait: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Posted {
    #[serde(flatten)]
    pub message: Message,
    /// The handles of the agents that it woke. For a resent message, of those that have yet to take it.
    pub woken: Vec<String>,
    /// With `wait`, what ended an agent's last turn for it early.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}
