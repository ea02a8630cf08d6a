//! The real binary, server, sandbox, SBCL and SQLite. Only the model is scripted.

mod lisp_runtime;
mod turn;
