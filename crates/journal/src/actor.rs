//! Who asks for an effect, from where, and with what authority.

use std::path::PathBuf;
use std::sync::Arc;

use kioku_protocol::event::Source;
use kioku_protocol::{OpId, ParticipantId, TurnId};
use kioku_sandbox::Policy;
use kioku_workspace::Files;
use tokio_util::sync::CancellationToken;

use crate::{Limits, Redactor, Rules};

/// Fixed when a tool call begins, so that the call finishes where it began even if its agent is moved.
#[derive(Clone)]
pub struct Actor {
    pub participant: ParticipantId,
    pub is_human: bool,
    /// Its handle and channel.
    pub source: Source,
    pub workspace: PathBuf,
    pub directory: PathBuf,

    pub policy: Arc<Policy>,
    /// `approval = "auto"`.
    pub auto_approve: bool,
    pub rules: Arc<Rules>,
    /// Whether its task must have an inspected prototype before an effect.
    pub needs_prototype: bool,
    /// Whether it repeats recorded calls in a scratch copy, which needs no task.
    pub is_replay: bool,
    /// Whether a question may wait for a person.
    pub attended: bool,
    pub redactor: Arc<Redactor>,
    pub limits: Arc<Limits>,
    pub cancel: CancellationToken,

    pub turn: Option<TurnId>,
    /// Names the tool call, uniquely, in events and in the journal.
    pub call: String,
    /// The caller's own name for the call. A later call with the same key is a repeat of this one.
    pub repeat_key: Option<String>,
    /// The evaluation that asks, and its worker's generation.
    pub parent: Option<OpId>,
    pub generation: Option<u64>,
}

impl Actor {
    pub fn handle(&self) -> &str {
        &self.source.agent
    }

    pub fn files(&self) -> Files {
        Files::new(self.policy.clone(), self.directory.clone())
    }
}
