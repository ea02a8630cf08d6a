//! The access policy; starts, confines, watches and ends processes.
//!
//! ```text
//! server ── supervisor ── runner (one a policy, confined) ── keeper (one a job, a subreaper) ── command
//! ```
//!
//! `host` runs in the server, and `helper` in the other three, which are the same binary without an async runtime.
//! The server talks to a keeper directly, and uses it again once its job has no process left.

mod backend;
mod capture;
mod drive;
mod environment;
mod error;
mod helper;
mod host;
mod leavings;
mod linux;
mod policy;
mod receipt;
#[cfg(test)]
mod tests;
mod wire;

pub use backend::{Backend, BackendChoice, Probe, probe};
pub use capture::{Capture, Output};
pub use drive::{Drive, Finished, drive};
pub use environment::non_interactive;
pub use error::Error;
pub use helper::run_helper_if_asked;
pub use host::{Child, Ended, Handle, Options, Prepared, Spawn, Stderr, Stdin, Supervisor};
pub use leavings::{remove_tree, small_file};
pub use linux::boot_id;
pub use linux::map_code_in_pieces;
pub use policy::{Denial, Mode, Patterns, Places, Policy, Write, nearest_existing, runs_later};
pub use receipt::{Receipt, read_receipts};
pub use wire::Exit;
