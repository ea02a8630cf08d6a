//! The real binary, server, sandbox, SBCL and SQLite. Only the model is scripted.

mod files;
mod history;
mod lisp_api;
mod lisp_command;
mod lisp_repl;
mod lisp_routes;
mod lisp_runtime;
mod models;
mod reference;
mod server;
mod shell;
mod space;
mod support;
mod turn;
mod turns;
mod undo;
