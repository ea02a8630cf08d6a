//! What is known of the tests that one command ran. Receipts store it in this shape.

use std::fmt;

use serde::{Deserialize, Serialize};

pub(crate) const MAX_FAILURES: usize = 8;

/// For each verdict, so that passes never crowd out a failure.
pub(crate) const MAX_NAMES: usize = 1000;

/// The sum of all runs in the output.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Report {
    /// In order of appearance, each once.
    pub runners: Vec<Runner>,
    #[serde(flatten)]
    pub counts: Counts,
    /// A run stopped short, so there are tests that the counts leave out.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub incomplete: bool,
    /// The first eight.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failures: Vec<Failure>,
    pub names: Names,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Runner {
    Cargo,
    Nextest,
    Pytest,
    Unittest,
    Node,
    Vitest,
    Jest,
    Go,
    Tap,
    /// Read from a document, never from output.
    Junit,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    /// Errors and timeouts too.
    Failed,
    /// Expected failures and tests to do too.
    Skipped,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub passed: u64,
    pub failed: u64,
    pub skipped: u64,
}

/// A place is `file`, `file:line` or `file:line:column`, as far as the runner tells.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Failure {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assertion_at: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub message: String,
}

/// The tests that the output names. Most runners name those that pass only when they are verbose.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Names {
    pub passed: Vec<String>,
    pub failed: Vec<String>,
    pub skipped: Vec<String>,
    /// How many more were named than are kept.
    pub omitted: u64,
}

impl Counts {
    pub fn total(&self) -> u64 {
        self.passed.saturating_add(self.failed).saturating_add(self.skipped)
    }

    pub(crate) fn of(&mut self, verdict: Verdict) -> &mut u64 {
        match verdict {
            Verdict::Passed => &mut self.passed,
            Verdict::Failed => &mut self.failed,
            Verdict::Skipped => &mut self.skipped,
        }
    }

    pub(crate) fn add(&mut self, verdict: Verdict, number: u64) {
        *self.of(verdict) = self.of(verdict).saturating_add(number);
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} passed, {} failed, {} skipped", self.passed, self.failed, self.skipped)
    }
}

impl Names {
    pub(crate) fn add(&mut self, name: &str, verdict: Verdict) {
        let names = match verdict {
            Verdict::Passed => &mut self.passed,
            Verdict::Failed => &mut self.failed,
            Verdict::Skipped => &mut self.skipped,
        };
        if names.len() < MAX_NAMES { names.push(crate::text::label(name).into()) } else { self.omitted += 1 }
    }
}

impl Report {
    pub(crate) fn absorb(&mut self, run: Self) {
        for runner in run.runners {
            if !self.runners.contains(&runner) {
                self.runners.push(runner);
            }
        }
        for (verdict, number, names) in [
            (Verdict::Passed, run.counts.passed, run.names.passed),
            (Verdict::Failed, run.counts.failed, run.names.failed),
            (Verdict::Skipped, run.counts.skipped, run.names.skipped),
        ] {
            self.counts.add(verdict, number);
            names.iter().for_each(|name| self.names.add(name, verdict));
        }
        self.names.omitted += run.names.omitted;
        self.incomplete |= run.incomplete;
        self.failures.extend(run.failures);
        self.failures.truncate(MAX_FAILURES);
    }
}
