//! Memories: their revisions, evidence, index and retrieval.
//!
//! Functions that only read take a connection. Those that write run inside the caller's transaction.

mod approval;
mod evidence;
pub mod forget;
mod indexing;
pub mod learning;
mod marker;
mod read;
pub mod request;
mod scope;
pub mod search;
mod secrets;
pub mod transfer;
pub mod vectors;
mod write;

pub use approval::{approve, mark_shown, reject};
pub use evidence::{Witness, quote};
pub use kioku_protocol::memory::{Evidence, FileHash, Freshness, Kind, Memory, Origin, Revision, Source, State};
pub use read::{any, any_waiting, explain, find, find_anywhere, get, list, note_retrieval, preferences, with_key};
pub use scope::{Scope, View, hand_on, move_to, private_scopes};
pub use write::{Admit, Draft, Writer};
