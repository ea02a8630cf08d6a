//! `cargo test`. Each test binary is a run.

use super::{Format, Next};
use crate::Verdict;
use crate::run::Run;
use crate::text::{counts, is_place};

#[derive(Default)]
pub struct Cargo {
    announced: Option<u64>,
    /// With `--nocapture`, the test whose verdict follows its output.
    waiting: Option<String>,
    /// Past the verdicts, among what the tests printed.
    in_details: bool,
    panic: Panic,
}

pub fn opens(line: &str) -> bool {
    announcement(line).is_some() || summary(line).is_some() || heading(line).is_some()
}

fn announcement(line: &str) -> Option<u64> {
    line.strip_prefix("running ")?.trim_end_matches('s').strip_suffix(" test")?.parse().ok()
}

fn summary(line: &str) -> Option<&str> {
    line.strip_prefix("test result: ").filter(|rest| rest.contains(" passed; "))
}

fn heading(line: &str) -> Option<&str> {
    line.strip_prefix("---- ")?.strip_suffix(" stdout ----")
}

fn verdict(word: &str) -> Option<Verdict> {
    match word.split([',', '<', '(']).next()?.trim_end() {
        "ok" => Some(Verdict::Passed),
        "FAILED" => Some(Verdict::Failed),
        "ignored" => Some(Verdict::Skipped),
        _ => None,
    }
}

impl Format for Cargo {
    fn line(&mut self, line: &str, run: &mut Run) -> Next {
        if let Some(summary) = summary(line) {
            let counts = counts(summary);
            // Otherwise it is that of a run inside a test.
            if !self.in_details || self.announced.is_none_or(|announced| announced == counts.total()) {
                run.conclude(counts);
                return Next::Done;
            }
        } else if let Some(name) = heading(line) {
            (self.in_details, self.panic) = (true, Panic::default());
            // `--show-output` gives the tests that passed a heading too.
            if self.announced.is_some() { run.suspect(name) } else { run.failure(name) }
        } else if matches!(line, "failures:" | "successes:") {
            self.in_details = true;
            run.turn_away();
        } else if self.in_details {
            self.panic.line(line, run);
        } else {
            return self.progress(line, run);
        }
        Next::More
    }
}

impl Cargo {
    fn progress(&mut self, line: &str, run: &mut Run) -> Next {
        if let Some(number) = announcement(line) {
            if run.lines > 0 {
                return Next::NotMine;
            }
            (self.announced, run.certain) = (Some(number), true);
        } else if line.starts_with("error: test failed") {
            return Next::Done;
        } else if let Some((name, rest)) = line.strip_prefix("test ").and_then(|rest| rest.split_once(" ...")) {
            let name = name.trim_end_matches(" - should panic");
            (self.waiting, self.panic) = (None, Panic::default());
            match verdict(rest.trim_start()) {
                Some(verdict) => judge(run, name, verdict),
                None => {
                    self.waiting = Some(name.into());
                    run.suspect(name);
                    self.panic.line(rest.trim_start(), run);
                }
            }
        } else if let Some(name) = line.strip_suffix(" --- FAILED") {
            judge(run, name, Verdict::Failed);
        } else if let Some(verdict) = verdict(line)
            && let Some(name) = self.waiting.take()
        {
            judge(run, &name, verdict);
        } else {
            if let Some((thread, _)) = panicked(line).filter(|_| self.waiting.is_none()) {
                run.suspect(thread);
                self.panic = Panic::default();
            }
            self.panic.line(line, run);
        }
        Next::More
    }
}

fn judge(run: &mut Run, name: &str, verdict: Verdict) {
    run.judge(name, verdict);
    // Only a documentation test says where it is: `src/lib.rs - two (line 1)`.
    if let (Some((file, _)), Some((_, line))) = (name.split_once(" - "), name.rsplit_once("(line ")) {
        run.test_at(&format!("{file}:{}", line.split(')').next().unwrap_or_default()));
    }
    run.turn_away();
}

/// The thread and the place.
fn panicked(line: &str) -> Option<(&str, &str)> {
    let (thread, rest) = line.strip_prefix("thread '")?.split_once('\'')?;
    Some((thread, rest.split_once(" panicked at ")?.1.strip_suffix(':').filter(|place| is_place(place))?))
}

/// Finds why a Rust test failed in what it printed.
#[derive(Default, PartialEq)]
pub enum Panic {
    #[default]
    Before,
    Within,
    After,
}

impl Panic {
    pub fn line(&mut self, line: &str, run: &mut Run) {
        match self {
            Self::Before => {
                if let Some((_, place)) = panicked(line) {
                    run.unsay();
                    run.assertion_at(place);
                    *self = Self::Within;
                } else if let Some(place) = line.strip_prefix("note: test did not panic as expected at ") {
                    run.test_at(place);
                    run.say("test did not panic as expected");
                } else if ["Error: ", "error[", "error: ", "note: test did"].iter().any(|it| line.starts_with(it)) {
                    run.say(line);
                }
            }
            Self::Within if line.starts_with("note: run with") || line == "stack backtrace:" => *self = Self::After,
            Self::Within if panicked(line).is_some() => *self = Self::After,
            Self::Within => run.say(line),
            Self::After => {}
        }
    }
}
