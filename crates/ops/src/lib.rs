//! The table of operations that models, Lisp and people call. Each is declared once, in its family's module.

mod admission;
mod agenda;
mod ask;
mod call;
mod channels;
mod ci;
mod code;
pub mod definitions;
mod diagnostics;
mod files;
pub mod functions;
mod lisp;
pub mod models;
mod operation;
mod origin;
mod output;
mod packages;
mod process;
mod schema;
mod services;
pub mod skills;
mod staging;
pub mod table;
pub mod tasks;
mod testing;
pub mod validation;
pub mod worktree;

pub use admission::{Admission, Pass, Work};
pub use call::{Call, Seat, Via, worker_key};
pub use channels::{ChildSpec, check_token_budget, start_child};
pub use lisp::{announce_lisp_build, check_lisp};
pub use operation::{Kind, Offered, Operation};
pub use origin::{Origin, Origins};
pub use output::{MAX_RESULT_BYTES, Output, ends};
pub use process::Jobs;
pub use services::{Services, backend_choice, limits, redactor};
