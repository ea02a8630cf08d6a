//! Operations, their receipts, and the questions asked before them.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::wire::methods;
use crate::{ChannelId, Millis, OpId, QuestionId};

methods! {
    "log": Log => Vec<Operation>;
    "show": Show => OperationDetail;
    "question.list": ListQuestions => Vec<Question>;
    "answer": AnswerQuestion => Question;
    "approvals.list": ListGrants => Vec<Grant>;
    "approvals.revoke": RevokeGrants => Vec<Grant>;
}

/// The operations of the client's workspace, newest first.
#[derive(Debug, Serialize, Deserialize)]
pub struct Log {
    pub limit: u32,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Show {
    /// An ID or a unique prefix of one.
    pub op: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Operation {
    pub op: OpId,
    pub kind: String,
    pub state: OpState,
    pub summary: String,
    /// In full, where the summary may be shortened.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    pub agent: String,
    pub channel: String,
    pub changes: Vec<FileChange>,
    /// How many there are, where `changes` holds only the first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub changes_total: Option<usize>,
    pub directory: PathBuf,
    /// The evaluation that this was a part of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<OpId>,
    pub started_at: Millis,
    pub ended_at: Option<Millis>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct OperationDetail {
    #[serde(flatten)]
    pub operation: Operation,
    /// What was about to be done, as stored before doing it.
    pub intent: Map<String, Value>,
    /// What came of it.
    pub receipt: Map<String, Value>,
    pub diff: String,
    /// The saved output, by section.
    pub output: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum OpState {
    Running,
    Succeeded,
    Failed,
    Cancelled,
    NotApplied,
    Unknown,
    Abandoned,
}

impl fmt::Display for OpState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FileChange {
    /// Relative to the workspace, or absolute for a file outside it.
    pub path: String,
    pub state: ChangeState,
    /// The hash of the contents; none where the file did not exist.
    pub before: Option<String>,
    pub after: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ChangeState {
    Applied,
    NotApplied,
    Unknown,
}

impl fmt::Display for ChangeState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Something that waits for a person.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub id: QuestionId,
    pub agent: String,
    pub channel: String,
    pub channel_id: ChannelId,
    #[serde(flatten)]
    pub prompt: Prompt,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Prompt {
    pub kind: QuestionKind,
    pub text: String,
    /// The exact command or diff.
    pub detail: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<String>,
    /// The command prefix that [`Answer::Always`] would allow from now on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub always: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum QuestionKind {
    /// Yes or no to an effect.
    #[default]
    Approval,
    /// One of the choices, or any text.
    Choice,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Approve,
    Always,
    Deny,
    Text(String),
}

/// A command prefix that may leave the sandbox in one workspace, since a person answered [`Answer::Always`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Grant {
    pub prefix: String,
    pub workspace: PathBuf,
    pub granted_at: Millis,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ListGrants {
    /// Not only those of the client's workspace.
    pub everywhere: bool,
}

/// In the client's workspace.
#[derive(Debug, Serialize, Deserialize)]
pub struct RevokeGrants {
    /// Without one, all of them.
    pub prefix: Option<String>,
}

/// Those that wait, in any workspace, oldest first.
#[derive(Debug, Serialize, Deserialize)]
pub struct ListQuestions {}

/// The first answer wins; a later one gets `NOT_FOUND`.
#[derive(Debug, Serialize, Deserialize)]
pub struct AnswerQuestion {
    /// An ID or a unique prefix of one.
    pub question: String,
    pub answer: Answer,
}
