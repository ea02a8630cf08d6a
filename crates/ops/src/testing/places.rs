//! Where a failed test is declared, for the runners that do not say.

use kioku_reports::{Failure, Report, Runner};
use kioku_workspace::{Hits, Query};

use super::Project;

pub fn complete(project: &Project, report: &mut Report) {
    let [runner] = report.runners[..] else { return };
    for failure in &mut report.failures {
        if let Some(place) = declaration(project, runner, failure) {
            failure.test_at = Some(place);
        }
    }
}

/// None where it is in doubt.
fn declaration(project: &Project, runner: Runner, failure: &Failure) -> Option<String> {
    let last = |separator: &str| failure.name.rsplit(separator).next().map(regex::escape);
    let (pattern, glob, path) = match (runner, &failure.test_at) {
        (Runner::Cargo | Runner::Nextest, None) => {
            let function = regex::escape(failure.name.rsplit([':', ' ']).next()?);
            (format!(r"\bfn {function}\(\)"), Some("*.rs"), None)
        }
        (Runner::Go, None) => {
            (format!(r"^func {}\(", regex::escape(failure.name.split('/').next()?)), Some("*_test.go"), None)
        }
        (Runner::Jest | Runner::Vitest, Some(file)) => {
            let title = last(if runner == Runner::Jest { " › " } else { " > " })?;
            (format!(r#"\b(it|test)\b.*['"`]{title}['"`]"#), None, Some(file.into()))
        }
        _ => return None,
    };
    let query = Query { pattern: Some(pattern), glob: glob.map(Into::into), path, ..Query::default() };
    let Hits::Lines(mut hits) = project.files.search(&query).ok()?.hits else { return None };
    if hits.len() > 1 {
        let asserted_in = failure.assertion_at.as_ref()?.split(':').next()?;
        hits.retain(|hit| std::path::Path::new(&hit.path).ends_with(asserted_in));
    }
    let [hit] = &hits[..] else { return None };
    Some(format!("{}:{}", hit.path, hit.line))
}
