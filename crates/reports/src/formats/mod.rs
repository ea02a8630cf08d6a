//! One reader for each runner's output. A run opens at its first line, or at a later one if `tail` took the first.

mod cargo;
mod go;
mod jest;
mod nextest;
mod node;
mod pytest;
mod tap;
mod unittest;
mod vitest;

use crate::Runner;
use crate::run::Run;

pub trait Format: Send {
    /// Lines come without colours or trailing space, from the one that opened the run.
    fn line(&mut self, line: &str, run: &mut Run) -> Next;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Next {
    More,
    /// That was the run's last line.
    Done,
    /// The run ended before this line, which may open another.
    NotMine,
}

/// A glance that nearly all other output fails. True of every line that opens a run.
pub fn may_open(line: &[u8]) -> bool {
    let line = line.trim_ascii();
    let any = |starts: &[&str]| starts.iter().any(|start| line.starts_with(start.as_bytes()));
    match line.first() {
        // An escape, a tick or a byte order mark.
        Some(0x1b | 0xe2 | 0xef | b'=') => true,
        Some(b'0'..=b'9') => matches!(line.last(), Some(b's' | b')')) || any(&["1.."]),
        Some(b'A'..=b'Z') => any(&["ERROR", "FAIL", "PASS", "RUN", "Ran ", "Starting ", "Summary ", "TAP ", "Test"]),
        Some(b'n' | b'o' | b'r' | b't') => any(&["no tests ", "not ok", "ok", "running ", "test"]),
        Some(b'-' | b'#') => any(&["--- ", "---- ", "# tests ", "# Subtest"]),
        _ => false,
    }
}

pub fn opened_by(line: &str) -> Option<Runner> {
    Some(match line {
        _ if cargo::opens(line) => Runner::Cargo,
        _ if nextest::opens(line) => Runner::Nextest,
        _ if go::opens(line) => Runner::Go,
        _ if pytest::opens(line) => Runner::Pytest,
        _ if unittest::opens(line) => Runner::Unittest,
        _ if node::opens(line) => Runner::Node,
        _ if vitest::opens(line) => Runner::Vitest,
        _ if jest::opens(line) => Runner::Jest,
        _ if tap::opens(line) => Runner::Tap,
        _ => return None,
    })
}

pub fn of(runner: Runner) -> Option<Box<dyn Format>> {
    Some(match runner {
        Runner::Cargo => Box::<cargo::Cargo>::default(),
        Runner::Nextest => Box::<nextest::Nextest>::default(),
        Runner::Go => Box::<go::Go>::default(),
        Runner::Pytest => Box::<pytest::Pytest>::default(),
        Runner::Unittest => Box::<unittest::Unittest>::default(),
        Runner::Node => Box::<node::Spec>::default(),
        Runner::Vitest => Box::<vitest::Vitest>::default(),
        Runner::Jest => Box::<jest::Jest>::default(),
        Runner::Tap => Box::<tap::Tap>::default(),
        Runner::Junit => return None,
    })
}
