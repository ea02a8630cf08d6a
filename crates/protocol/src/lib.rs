//! IDs, requests, events and error codes; no I/O.

pub mod agenda;
pub mod agent;
pub mod channel;
pub mod checkpoint;
pub mod decisions;
pub mod deletion;
pub mod embeddings;
mod error;
pub mod event;
pub mod files;
pub mod function;
pub mod glance;
pub mod guest;
mod id;
pub mod import;
pub mod inspect;
pub mod journal;
pub mod keys;
pub mod learning;
pub mod lisp;
pub mod lisp_syntax;
pub mod memory;
pub mod mention;
pub mod model;
pub mod planning;
pub mod replay;
pub mod review;
pub mod rewind;
pub mod server;
pub mod settings;
pub mod task;
pub mod text;
pub mod turn;
pub mod undo;
pub mod usage;
pub mod wire;
pub mod world;

pub use error::{Code, Error, Result};
pub use id::{
    CallId, ChannelId, CheckpointId, MemoryId, MessageId, OpId, ParticipantId, PlanId, QuestionId, ReviewId, TaskId,
    TurnId,
};
pub use wire::Method;

/// A client's environment variables. The server has none of its own.
pub type Env = std::collections::BTreeMap<String, String>;

/// Milliseconds since the Unix epoch.
pub type Millis = i64;

pub fn now() -> Millis {
    std::time::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_millis() as Millis)
}
