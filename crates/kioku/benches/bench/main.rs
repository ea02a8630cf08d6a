//! The project's benchmark: `scripts/bench [TOPIC]…`. It drives the real binary and prints Markdown.
//!
//! A topic is a module with a `run` function and a line in [`TOPICS`]. Compare times only within one run.

mod code;
mod growth;
mod lisp;
mod measure;
mod memory;
mod peers;
mod report;
mod reports;
mod sandbox;
mod search;
mod skills;
mod sources;
mod terminal;
mod undo;
mod world;

use std::process::ExitCode;

use crate::report::Report;

type Topic = (&'static str, fn(&mut Report));

const TOPICS: &[Topic] = &[
    ("code", code::run),
    ("growth", growth::run),
    ("lisp", lisp::run),
    ("memory", memory::run),
    ("peers", peers::run),
    ("reports", reports::run),
    ("sandbox", sandbox::run),
    ("search", search::run),
    ("skills", skills::run),
    ("terminal", terminal::run),
    ("undo", undo::run),
    ("world", world::run),
];

fn main() -> ExitCode {
    kioku_sandbox::run_helper_if_asked();
    peers::measure_if_asked();
    // Cargo adds `--bench`.
    let filters: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    if let Some(unknown) = filters.iter().find(|filter| !TOPICS.iter().any(|(name, _)| name.contains(*filter))) {
        let names: Vec<_> = TOPICS.iter().map(|(name, _)| *name).collect();
        eprintln!("No topic matches `{unknown}`. The topics are: {}.", names.join(", "));
        return ExitCode::from(2);
    }
    let mut report = Report::begin();
    for (name, run) in TOPICS {
        if filters.is_empty() || filters.iter().any(|filter| name.contains(filter)) {
            println!("\n## {name}");
            run(&mut report);
        }
    }
    report.end()
}
