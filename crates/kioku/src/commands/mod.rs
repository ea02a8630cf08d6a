//! One module for each command or family of commands.

pub mod agenda;
pub mod agent;
pub mod approvals;
pub mod channel;
pub mod checkpoint;
pub mod context;
pub mod delete;
pub mod diff;
pub mod doctor;
pub mod exec;
pub mod functions;
pub mod gc;
pub mod import;
pub mod journal;
pub mod lisp;
pub mod questions;
pub mod recovery;
pub mod rewind;
pub mod send;
pub mod server;
pub mod status;
pub mod task;
pub mod trust;
pub mod tui;
pub mod undo;
pub mod usage;
