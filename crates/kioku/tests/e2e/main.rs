//! The real binary, server, sandbox, SBCL and SQLite. Only the model is scripted.

mod lisp_runtime;
mod turn;
mod files;
mod history;
mod models;
mod server;
mod shell;
mod support;
mod reference;
