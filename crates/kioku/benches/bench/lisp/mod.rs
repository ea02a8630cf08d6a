//! What a Lisp worker costs, and what it saves.

mod chores;
mod worker;

use crate::report::Report;

pub fn run(report: &mut Report) {
    worker::run(report);
    chores::run(report);
}
