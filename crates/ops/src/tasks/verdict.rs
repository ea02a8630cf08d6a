//! Holding a command's receipt to a check's assertions.

use kioku_journal::Ran;
use kioku_protocol::journal::OpState;
use kioku_protocol::task::Check;
use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, Result};
use kioku_reports::Report;
use regex::{Regex, RegexBuilder};
use serde::Deserialize;

use crate::Call;
use crate::process::ending;

const MAX_FILE_BYTES: u64 = 64 << 20;

/// What was seen if the check holds, and otherwise why it does not.
pub async fn of_run(call: &Call, check: &Check, ran: &Ran) -> Result<String, String> {
    let ending = ending(&ran.receipt);
    if ran.receipt.state != OpState::Succeeded {
        return Err(ending);
    }
    let report = ran.receipt.details.get("tests").and_then(|tests| Report::deserialize(tests).ok());
    let mut verdict = of_tests(check, report.as_ref());
    if verdict.is_ok() {
        verdict =
            if check.file.is_some() { of_file(call, check).await } else { of_text(check, "the output", &ran.output) };
    }
    verdict.map(|()| ending.clone()).map_err(|fault| format!("{ending}, but {fault}"))
}

/// A file can change after the run, so this is asked whenever the evidence is weighed.
pub async fn of_file(call: &Call, check: &Check) -> Result<(), String> {
    let Some(file) = &check.file else { return Ok(()) };
    let path = check.directory.join(file);
    let read = call.with_files(move |files| files.read_text(path, MAX_FILE_BYTES)).await;
    of_text(check, &file.to_string_lossy(), &read.map_err(|error| error.message)?.0)
}

pub fn pattern(pattern: &str) -> Result<Regex> {
    RegexBuilder::new(pattern).multi_line(true).crlf(true).build().map_err(|cause| {
        Error::new(Code::InvalidArgument, format!("`matches` is not valid: {}", one_line(&cause.to_string(), 300)))
            .hint("It is a regular expression, so escape characters such as ( and [.")
    })
}

fn of_text(check: &Check, subject: &str, text: &str) -> Result<(), String> {
    match &check.matches {
        Some(wanted) if !pattern(wanted).map_err(|error| error.message)?.is_match(text) => {
            Err(format!("{subject} does not match"))
        }
        _ => Ok(()),
    }
}

fn of_tests(check: &Check, report: Option<&Report>) -> Result<(), String> {
    let Some(Report { counts, incomplete, names, .. }) = report else {
        return if check.tests.is_some() { Err("no test run was seen".into()) } else { Ok(()) };
    };
    if counts.passed == 0 && counts.failed == 0 {
        return Err("no test ran".into());
    }
    // A pipe or an `|| true` hides the runner's exit code. The user's own command may well expect a failure.
    if !check.by_user && (counts.failed > 0 || *incomplete) {
        return Err(if *incomplete { "the test run stopped short" } else { "tests failed" }.into());
    }
    let has_passed = |wanted: &&String| names.passed.iter().any(|name| is_called(name, wanted));
    match check.tests.iter().flatten().find(|wanted| !has_passed(wanted)) {
        None => Ok(()),
        Some(wanted) if names.passed.is_empty() || names.omitted > 0 => {
            Err(format!("the output does not name `{wanted}`: run fewer tests, with the runner's verbose flag"))
        }
        Some(wanted) => Err(format!("`{wanted}` is not among the tests that passed")),
    }
}

/// Runners put a test's file, module or suite before its name, and its cases after it.
fn is_called(name: &str, wanted: &str) -> bool {
    !wanted.is_empty()
        && name.match_indices(wanted).any(|(at, _)| {
            let (before, after) = (&name[..at], &name[at + wanted.len()..]);
            (before.is_empty() || before.ends_with([':', '.', '/', ' ', '(']))
                && (after.is_empty() || ["[", " (", "::", "/", " >", ")"].iter().any(|next| after.starts_with(next)))
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_is_found_by_its_own_name_and_not_by_a_piece_of_it() {
        for name in ["adds", "calc::tests::adds", "test_a.py::adds[1-2]", "adds (test_a.Calc.adds)", "sums > adds"] {
            assert!(is_called(name, "adds"), "{name}");
        }
        for name in ["adds_twice", "never_adds", "adds nothing"] {
            assert!(!is_called(name, "adds"), "{name}");
        }
    }
}
