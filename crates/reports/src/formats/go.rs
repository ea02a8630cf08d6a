//! `go test`. Each package is a run. Without `-v` it names no test that passes, so a good package counts as one.

use super::{Format, Next};
use crate::Verdict;
use crate::run::Run;
use crate::text::{before_duration, indent, is_duration, is_place, label};

#[derive(Default)]
pub struct Go {
    /// The last verdict and those of the tests around it, while they are counted. Subtests count in their place.
    parents: Vec<(String, Verdict)>,
    /// The indentation of the log entry whose further lines may follow.
    entry: Option<usize>,
    panic: Option<String>,
    /// With `-v`, the test that log entries belong to.
    running: Option<String>,
}

pub fn opens(line: &str) -> bool {
    started(line).is_some() || verdict(line).is_some() || package(line).is_some()
}

fn started(line: &str) -> Option<&str> {
    ["=== RUN ", "=== CONT ", "=== NAME "].iter().find_map(|start| line.strip_prefix(start)).map(str::trim_start)
}

fn verdict(line: &str) -> Option<(&str, Verdict)> {
    let (word, rest) = line.trim_start().strip_prefix("--- ")?.split_once(": ")?;
    let verdicts = [("PASS", Verdict::Passed), ("FAIL", Verdict::Failed), ("SKIP", Verdict::Skipped)];
    Some((before_duration(rest)?, verdicts.iter().find(|(known, _)| *known == word)?.1))
}

/// The package's name, whether it is good, and what else is said of it.
fn package(line: &str) -> Option<(&str, bool, &str)> {
    let rest = line.strip_prefix("ok  \t").or_else(|| line.strip_prefix("FAIL\t"))?;
    let (name, remark) = rest.split_once(['\t', ' '])?;
    let is_go = remark.starts_with(['(', '[']) || remark.split(['\t', ' ']).next().is_some_and(is_duration);
    is_go.then_some((name, line.starts_with("ok"), remark))
}

impl Format for Go {
    fn line(&mut self, line: &str, run: &mut Run) -> Next {
        run.certain = true;
        let entry = self.entry.take();
        if let Some((name, is_good, remark)) = package(line) {
            self.conclude(name, is_good, remark, run);
            return Next::Done;
        } else if let Some(name) = started(line) {
            self.parents.clear();
            self.running = Some(name.into());
        } else if let Some((name, verdict)) = verdict(line) {
            self.running = None;
            self.judge(name, verdict, run);
        } else if let Some(message) = line.strip_prefix("panic: ").filter(|_| self.panic.is_none()) {
            self.panic = Some(label(line).into());
            run.say(&format!("panic: {}", message.split(" [recovered").next().unwrap_or_default()));
        } else if self.panic.is_some() {
            let place = line.trim_start().split(" +0x").next().unwrap_or_default();
            if place.contains("_test.go:") && is_place(place) {
                run.assertion_at(place);
            }
        } else if let Some((place, message)) = log_entry(line) {
            self.running.iter().for_each(|name| run.suspect(name));
            run.assertion_at(place);
            run.say(message);
            self.entry = Some(indent(line));
        } else if entry.is_some_and(|entry| indent(line) > entry) {
            run.say(line);
            self.entry = entry;
        }
        Next::More
    }
}

fn log_entry(line: &str) -> Option<(&str, &str)> {
    let line = line.strip_prefix("    ")?.trim_start();
    let (place, message) = line.split_once(": ").or_else(|| Some((line.strip_suffix(':')?, "")))?;
    (place.contains(".go:") && is_place(place)).then_some((place, message))
}

impl Go {
    fn judge(&mut self, name: &str, verdict: Verdict, run: &mut Run) {
        self.parents.retain(|(parent, _)| name.strip_prefix(parent).is_some_and(|rest| rest.starts_with('/')));
        // A parent that failed stays counted until a subtest explains why.
        let explained = |(_, of_parent): &mut (String, Verdict)| *of_parent != Verdict::Failed || verdict == *of_parent;
        if let Some((parent, of_parent)) = self.parents.pop_if(explained) {
            *run.seen.of(of_parent) -= 1;
            if run.turn_to(|failure| failure.name == label(&parent) && failure.message.is_empty()) {
                run.acquit(&parent);
            }
        }
        run.judge(name, verdict);
        self.parents.push((name.into(), verdict));
    }

    fn conclude(&self, package: &str, is_good: bool, remark: &str, run: &mut Run) {
        run.stopped_short = !is_good && (self.panic.is_some() || remark.starts_with('['));
        if is_good && run.seen.total() == 0 && !remark.contains("[no tests to run]") {
            run.count(package, Verdict::Passed);
        } else if !is_good && run.seen.failed == 0 {
            run.judge(package, Verdict::Failed);
            run.say(self.panic.as_deref().unwrap_or(if remark.starts_with('[') { remark } else { "" }));
        }
        run.conclude(run.seen);
    }
}
