//! Reads, edits and searches files under a policy, and keeps what is needed to take changes back.

mod apply;
mod batch;
mod blobs;
mod capture;
mod diff;
mod edit;
mod error;
mod files;
mod head;
mod ignore_files;
mod merge;
mod plan;
mod protected;
mod read;
mod replica;
mod repository;
mod search;
mod state;
mod sys;
#[cfg(test)]
mod tests;
mod text;
mod tracker;
mod undo;

pub use apply::{ApplyError, remove_leftover};
pub use batch::{Stopped, apply_all};
pub use blobs::Blobs;
pub use capture::{Capture, after_edit, after_write};
pub use diff::{state_diff, unified_diff};
pub use error::{Error, ErrorKind, Result};
pub use files::{Files, find_root};
pub use head::head;
pub use plan::{Access, Plan};
pub use protected::is_credential_path;
pub use read::{MAX_IMAGE_BYTES, Read, image_type};
pub use replica::Replica;
pub use repository::repository_root;
pub use search::{Found, Hits, Match, Query};
pub use state::{Change, Digest, Kind, State, state_of};
pub use text::text_of;
pub use tracker::{Mark, Observed, Options, Past, Reason, Skipped, SourceFile, Tracker};
pub use undo::{Outcome, Undo, plan_undo};
