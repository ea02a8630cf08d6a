//! The real binary, server, sandbox, SBCL and SQLite. Only the model is scripted.

mod agenda;
mod approval;
mod approval_rules;
mod cast;
mod channel_tools;
mod checkpoints;
mod crash;
mod delegate;
mod deletion;
#[cfg(debug_assertions)]
mod faults;
mod files;
mod history;
mod huge_tree;
mod import;
mod lisp_api;
mod lisp_command;
mod lisp_repl;
mod lisp_routes;
mod lisp_runtime;
mod models;
mod protected;
mod reference;
mod repair;
mod secrets;
mod server;
mod shell;
mod space;
mod stopping;
mod support;
mod test_counts;
mod turn;
mod turns;
mod undo;
mod undo_model;
mod worktrees;
