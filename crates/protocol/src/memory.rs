//! Memories, and what a person asks of them. An `id` in a request may be any unique prefix.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::wire::methods;
use crate::{Error, MessageId, Millis, OpId};

methods! {
    "memory.add": AddMemory => Saved;
    "memory.edit": EditMemory => Saved;
    "memory.list": ListMemories => Vec<Memory>;
    "memory.search": SearchMemories => Vec<Found>;
    "memory.explain": ExplainMemory => Explanation;
    "memory.approve": ApproveMemory => Memory;
    "memory.reject": RejectMemory => Rejected;
    "memory.forget": ForgetMemories => Forgotten;
    "memory.import": ImportMemories => Imported;
    "memory.export": ExportMemories => String;
}

pub const MAX_TEXT_BYTES: usize = 32 << 10;

pub const MAX_IMPORT_FILE_BYTES: usize = 1 << 30;

/// What comes through a pipe has to fit one frame as a JSON string.
pub const MAX_IMPORT_PIPE_BYTES: usize = 32 << 20;

/// Declares an enum that is stored, sent and shown by these names.
macro_rules! named {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum $name {
            $($(#[$doc])* #[serde(rename = $text)] $variant,)*
        }

        impl $name {
            pub const NAMES: &[&str] = &[$($text),*];
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.serialize(f)
            }
        }
    };
}

named!(#[derive(Default)] Kind {
    #[default]
    Fact = "fact",
    Decision = "decision",
    Preference = "preference",
    Lesson = "lesson",
    Reference = "reference",
});

named!(
    /// Who can recall a memory.
    #[derive(Default)]
    Reach {
        Participant = "participant",
        #[default]
        Workspace = "workspace",
        User = "user",
    }
);

named!(State {
    /// Saved, and the only state in which it is retrieved.
    Active = "active",
    /// A candidate that waits for approval.
    Pending = "pending",
    /// A candidate in doubt, which `memory.save = "auto"` does not save either.
    Held = "held",
    /// What it was derived from has changed.
    Lapsed = "lapsed",
});

named!(
    /// Who wrote a revision.
    Origin {
        Person = "person",
        /// With the `memory` tool.
        Agent = "agent",
        Review = "review",
        Lesson = "lesson",
        /// An atomic fact or a link from index reasoning.
        Index = "index",
    }
);

named!(#[derive(Default)] Freshness {
    /// Every file that it is about is as it was.
    Fresh = "fresh",
    Stale = "stale",
    /// It names no file, or one cannot be read.
    #[default]
    Unchecked = "unchecked",
});

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    /// Its row in the store. It is not sent.
    #[serde(skip)]
    pub seq: i64,
    pub id: String,
    /// What is saved, or for a candidate what waits.
    #[serde(flatten)]
    pub current: Revision,
    pub scope: Reach,
    /// The repository's root, or the participant's ID.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner: Option<String>,
    pub state: State,
    pub time: Millis,
    pub freshness: Freshness,
    /// Why it is held or lapsed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// A change to a saved memory that waits for approval.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub update: Option<Revision>,
}

impl Memory {
    /// The revision that an approval would save.
    pub fn waiting(&self) -> Option<&Revision> {
        self.update.as_ref().or(matches!(self.state, State::Pending | State::Held).then_some(&self.current))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Revision {
    pub text: String,
    pub kind: Kind,
    pub revision: u32,
    pub origin: Origin,
    /// A handle.
    pub author: String,
    pub written_at: Millis,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<Evidence>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<FileHash>,
}

/// Words that the host found, exactly, in their source.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub quote: String,
    #[serde(flatten)]
    pub source: Source,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "source", rename_all = "snake_case")]
pub enum Source {
    Human {
        channel: String,
        message: MessageId,
        at: Millis,
    },
    Tool {
        channel: String,
        tool: String,
        call: String,
        /// Its receipt in the journal, where it had an effect.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        op: Option<OpId>,
        at: Millis,
    },
    /// What an atomic fact or a link cites.
    Memory {
        id: String,
        revision: u32,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FileHash {
    /// From the workspace's root where the memory belongs to that, else absolute.
    pub path: PathBuf,
    pub hash: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Saved {
    #[serde(flatten)]
    pub memory: Memory,
    /// False where the store had this already.
    pub changed: bool,
    /// Whether a secret was taken out of the text.
    pub redacted: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Found {
    #[serde(flatten)]
    pub memory: Memory,
    pub score: f64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Retrieval {
    pub query: String,
    /// A handle.
    pub by: String,
    pub at: Millis,
    /// From 1.
    pub rank: usize,
    pub score: f64,
    pub reasons: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Explanation {
    #[serde(flatten)]
    pub memory: Memory,
    /// Oldest first.
    pub revisions: Vec<Revision>,
    pub changed_files: Vec<PathBuf>,
    /// The IDs of the memories that it was derived from, and of those derived from it.
    pub sources: Vec<String>,
    pub derived: Vec<String>,
    pub retrieved: Option<Retrieval>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct AddMemory {
    pub text: String,
    pub kind: Kind,
    pub scope: Reach,
    /// The participant whose private memory it is to be.
    pub agent: Option<String>,
    pub files: Vec<PathBuf>,
    /// A later request with the same key saves nothing more.
    pub key: Option<String>,
}

/// What is left out stays, but the files are hashed anew.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct EditMemory {
    pub id: String,
    pub text: Option<String>,
    pub kind: Option<Kind>,
    pub scope: Option<Reach>,
    pub agent: Option<String>,
    pub files: Option<Vec<PathBuf>>,
}

/// Oldest first.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ListMemories {
    /// What waits for approval, in place of what is saved.
    pub pending: bool,
    /// Of every workspace and participant.
    pub all: bool,
    /// Only the newest so many.
    pub limit: Option<u32>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct SearchMemories {
    pub query: String,
    pub limit: u32,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ExplainMemory {
    pub id: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ApproveMemory {
    pub id: String,
    /// The one that the person read. It is refused if another waits now.
    pub revision: Option<u32>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct RejectMemory {
    pub id: String,
    pub revision: Option<u32>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Rejected {
    pub id: String,
    pub revision: u32,
    /// Whether only an update was declined, so that the saved memory stays.
    pub kept: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ForgetMemories {
    pub ids: Vec<String>,
    /// Leave its words in conversations and receipts.
    #[serde(default)]
    pub keep_history: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Forgotten {
    /// With those that were derived from the named ones.
    pub ids: Vec<String>,
    /// The rows of conversations and receipts in which its words were replaced.
    pub mentions: usize,
    /// The files that may still hold it. The memory is gone all the same.
    pub left_behind: Vec<Error>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ImportMemories {
    /// JSON Lines.
    pub lines: String,
    /// A file to read them from instead.
    pub file: Option<PathBuf>,
    /// For the records that name none.
    pub scope: Reach,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Imported {
    pub imported: usize,
    /// Known IDs with another text, which became a new revision.
    pub updated: usize,
    pub unchanged: usize,
    /// Left out, since they were forgotten or declined here.
    pub forgotten: usize,
    /// How many lost a secret.
    pub redacted: usize,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ExportMemories {
    /// Of every workspace and participant, with the markers of what was forgotten.
    #[serde(default)]
    pub all: bool,
}
