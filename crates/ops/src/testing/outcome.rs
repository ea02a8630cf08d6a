//! Whether a run passed. Only a test that was seen to pass makes it so.

use kioku_journal::fields;
use kioku_protocol::journal::OpState;
use kioku_reports::{Report, Runner};
use serde_json::{Map, Value, json};

use super::runners::is_javascript;

#[derive(Clone, Copy)]
pub enum Judged {
    ByExitCode,
    ByTests { wants_subtest: bool },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Passed,
    Failed,
    Unknown(&'static str),
}

impl Outcome {
    pub fn fields(self) -> Map<String, Value> {
        fields(match self {
            Self::Passed => json!({ "outcome": "passed" }),
            Self::Failed => json!({ "outcome": "failed" }),
            Self::Unknown(why) => json!({ "outcome": "unknown", "message": why }),
        })
    }
}

pub fn of_run(state: OpState, report: Option<&Report>, judged: Judged) -> Outcome {
    match (state, judged) {
        (OpState::Succeeded, Judged::ByExitCode) => Outcome::Passed,
        (OpState::Succeeded, Judged::ByTests { wants_subtest }) => of_report(report, wants_subtest),
        (OpState::Failed, _) => Outcome::Failed,
        _ => Outcome::Unknown("The command did not run to its end."),
    }
}

pub fn of_report(report: Option<&Report>, wants_subtest: bool) -> Outcome {
    match report {
        Some(report) if report.counts.failed > 0 => Outcome::Failed,
        Some(report) if report.incomplete => Outcome::Unknown("The run or its report stops short."),
        Some(report) if report.counts.passed > 0 && !only_containers(report, wants_subtest) => Outcome::Passed,
        _ => Outcome::Unknown("No test was seen to run."),
    }
}

/// Node passes a file in which no test ran, and Go a test none of whose subtests was chosen.
fn only_containers(report: &Report, wants_subtest: bool) -> bool {
    let is_container = |name: &String| match report.runners[..] {
        [Runner::Node] => is_javascript(name) && (name.starts_with('/') || !name.contains(' ')),
        _ => wants_subtest && !name.contains('/'),
    };
    !report.names.passed.is_empty() && report.names.passed.iter().all(is_container)
}
