//! `cargo nextest run`. It repeats each failed test's own output, whose summary must not count.

use super::cargo::Panic;
use super::{Format, Next};
use crate::Verdict;
use crate::run::Run;
use crate::text::{counts, is_duration};

#[derive(Default)]
pub struct Nextest {
    panic: Panic,
}

pub fn opens(line: &str) -> bool {
    is_start(line) || status(line).is_some_and(|(word, rest)| word == "Summary" && rest.contains(" run: "))
}

fn is_start(line: &str) -> bool {
    line.trim_start().starts_with("Starting ") && line.contains(" test") && line.contains(" across ")
}

/// The parts around the time in `PASS [   0.103s] (1/3) sample tests::adds`.
fn status(line: &str) -> Option<(&str, &str)> {
    let (word, rest) = line.trim_start().split_once(" [")?;
    let (time, rest) = rest.split_once("] ")?;
    let rest = if rest.starts_with('(') { rest.split_once(") ")?.1 } else { rest };
    (time.trim().is_empty() || is_duration(time.trim())).then_some((word, rest))
}

impl Format for Nextest {
    fn line(&mut self, line: &str, run: &mut Run) -> Next {
        if is_start(line) {
            run.certain = true;
            return if run.lines == 0 { Next::More } else { Next::NotMine };
        }
        let Some((word, rest)) = status(line) else {
            if line.contains("───") || line.trim_start().starts_with("Cancelling due to") {
                self.panic = if self.panic == Panic::Before { Panic::Before } else { Panic::After };
            } else {
                self.panic.line(line.trim_start(), run);
            }
            return Next::More;
        };
        if word == "Summary" {
            run.conclude(counts(rest));
            run.stopped_short = rest.split(' ').next().is_some_and(|ran| ran.contains('/'));
            return Next::Done;
        }
        // A retry has `TRY 2 PASS`, which acquits the test.
        let verdict = match word.rsplit(' ').next().unwrap_or_default() {
            "PASS" | "LEAK" => Verdict::Passed,
            "SKIP" => Verdict::Skipped,
            "FAIL" | "XFAIL" | "TIMEOUT" | "ABORT" | "LEAK-FAIL" => Verdict::Failed,
            signal if signal.starts_with("SIG") => Verdict::Failed,
            _ => return Next::More,
        };
        run.judge(rest, verdict);
        self.panic = Panic::default();
        Next::More
    }
}
