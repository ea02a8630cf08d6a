//! Vitest.

use super::{Format, Next};
use crate::run::Run;
use crate::text::{counts, is_duration, is_number, javascript_place};
use crate::{Counts, Verdict};

#[derive(Default)]
pub struct Vitest {
    /// Past the verdicts.
    in_details: bool,
    in_stack: bool,
    /// A file that cannot load fails with no test to show for it.
    failed_files: u64,
}

pub fn opens(line: &str) -> bool {
    let text = line.trim_start();
    is_start(text) || text.starts_with("Test Files  ") || (text.starts_with('⎯') && text.contains(" Failed "))
}

fn is_start(text: &str) -> bool {
    text.strip_prefix("RUN  v").is_some_and(|version| version.split('.').next().is_some_and(is_number))
}

impl Format for Vitest {
    fn line(&mut self, line: &str, run: &mut Run) -> Next {
        let text = line.trim_start();
        if let Some(summary) = &mut run.summary {
            // Errors outside any test fail the run too.
            let Some(errors) = text.strip_prefix("Errors  ") else { return Next::NotMine };
            summary.add(Verdict::Failed, counts(errors).failed);
            return Next::Done;
        }
        if is_start(text) {
            run.certain = true;
            return if run.lines == 0 { Next::More } else { Next::NotMine };
        } else if let Some(summary) = text.strip_prefix("Test Files  ") {
            self.failed_files = counts(summary).failed;
        } else if let Some(summary) = text.strip_prefix("Tests  ") {
            let counts = counts(summary);
            run.conclude(Counts { failed: counts.failed.max(self.failed_files), ..counts });
        } else if text.starts_with('⎯') {
            self.in_details = true;
            run.turn_away();
        } else if !self.in_details {
            result(text).into_iter().for_each(|(name, verdict)| run.count(name, verdict));
        } else if let Some(name) = text.strip_prefix("FAIL  ") {
            self.in_stack = false;
            run.new_failure(name);
            run.test_at(name.split(" > ").next().and_then(|file| file.split(" [ ").next()).unwrap_or(name));
        } else if let Some(frame) = text.strip_prefix("❯ ") {
            self.in_stack = true;
            javascript_place(frame).into_iter().for_each(|place| run.assertion_at(place));
        } else if !self.in_stack {
            run.say(text);
        }
        Next::More
    }
}

fn result(text: &str) -> Option<(&str, Verdict)> {
    let (name, verdict) = match text.split_once(' ')? {
        ("✓", name) => (name, Verdict::Passed),
        ("×", name) => (name, Verdict::Failed),
        ("↓" | "□", name) => (name, Verdict::Skipped),
        _ => return None,
    };
    let name = name.rsplit_once(' ').filter(|(_, time)| is_duration(time)).map_or(name, |(name, _)| name);
    // A file's line ends in `(4 tests | 1 skipped)`.
    let remark = name.strip_suffix(')').and_then(|name| name.rsplit_once(" (")?.1.split_once(" test"));
    remark.is_none_or(|(number, _)| !is_number(number)).then_some((name, verdict))
}
