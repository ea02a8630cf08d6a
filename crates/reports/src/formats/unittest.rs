//! Python's unittest, and Django's runner, which is built on it.

use super::{Format, Next};
use crate::run::Run;
use crate::text::{is_duration, is_number};
use crate::{Counts, Verdict};

#[derive(Default)]
pub struct Unittest {
    /// The test whose verdict is still to come, after its docstring or its output.
    waiting: Option<String>,
    /// Whether an unindented line now is the exception.
    in_traceback: bool,
    ran: Option<u64>,
}

pub fn opens(line: &str) -> bool {
    (line.starts_with("test") && test_id(line).is_some()) || heading(line).is_some() || ran(line).is_some()
}

/// `module.Class.test_x` from `test_x (module.Class.test_x)`, or from `test_x (module.Class)` before Python 3.11.
fn test_id(text: &str) -> Option<String> {
    let (method, rest) = text.split_once(" (")?;
    let (path, _) = rest.split_once(')')?;
    let is_dotted = |text: &str| text.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '.');
    let is_test = is_dotted(method) && is_dotted(path) && (path.contains('.') || method.ends_with("Module"));
    is_test.then(|| if path.ends_with(method) { path.into() } else { format!("{path}.{method}") })
}

fn heading(line: &str) -> Option<String> {
    test_id(line.strip_prefix("FAIL: ").or_else(|| line.strip_prefix("ERROR: "))?)
}

fn ran(line: &str) -> Option<u64> {
    let (number, rest) = line.strip_prefix("Ran ")?.split_once(" test")?;
    number.parse().ok().filter(|_| rest.split_once(" in ").is_some_and(|(_, time)| is_duration(time)))
}

fn verdict(text: &str) -> Option<Verdict> {
    match text {
        "ok" => Some(Verdict::Passed),
        "FAIL" | "ERROR" | "unexpected success" => Some(Verdict::Failed),
        _ => (text == "expected failure" || text.starts_with("skipped ")).then_some(Verdict::Skipped),
    }
}

/// The place in a frame of Python's own traceback.
pub fn frame(line: &str) -> Option<String> {
    let (file, rest) = line.strip_prefix("  File \"")?.split_once("\", line ")?;
    rest.split(',').next().filter(|number| is_number(number)).map(|number| format!("{file}:{number}"))
}

impl Format for Unittest {
    fn line(&mut self, line: &str, run: &mut Run) -> Next {
        if let Some(total) = self.ran {
            return conclude(line, total, run);
        }
        self.ran = ran(line);
        if let Some(id) = heading(line) {
            run.new_failure(&id);
            self.in_traceback = false;
        } else if line.starts_with("Traceback (most recent") {
            run.unsay();
            self.in_traceback = true;
        } else if line.starts_with("=====") || line.starts_with("-----") {
            self.in_traceback = false;
        } else if self.in_traceback && run.focused().is_some() {
            match frame(line) {
                Some(place) => run.frame(&place),
                None if !line.starts_with(' ') || run.has_message() => run.say(line),
                None => {}
            }
        } else {
            self.waiting = test_id(line).or(self.waiting.take());
            if let Some(verdict) = verdict(line.rsplit(" ... ").next().unwrap_or(line))
                && let Some(id) = self.waiting.take()
            {
                run.certain = true;
                run.count(&id, verdict);
            }
        }
        Next::More
    }
}

/// From `OK (skipped=1)` or `FAILED (failures=1, errors=2)`.
fn conclude(line: &str, total: u64, run: &mut Run) -> Next {
    let (word, parts) = line.split_once(" (").unwrap_or((line, ""));
    if !matches!(word, "OK" | "FAILED" | "NO TESTS RAN") {
        return if line.is_empty() { Next::More } else { Next::NotMine };
    }
    let mut counts = Counts::default();
    for (kind, number) in parts.trim_end_matches(')').split(", ").filter_map(|part| part.split_once('=')) {
        let verdict = if matches!(kind, "skipped" | "expected failures") { Verdict::Skipped } else { Verdict::Failed };
        counts.add(verdict, number.parse().unwrap_or(0));
    }
    run.conclude(Counts { passed: total.saturating_sub(counts.total()), ..counts });
    Next::Done
}
