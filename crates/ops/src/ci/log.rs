//! Shortens what `gh run view --log-failed` prints: lines of a job, a step and a stamped text, with tabs between.

use kioku_protocol::text::{one_line, printable, tail};
use serde::Serialize;

use crate::diagnostics::without_colours;

const MAX_STEPS: usize = 8;
const MAX_LOG_BYTES: usize = 10_000;
const MAX_NAME_CHARS: usize = 120;

#[derive(Debug, PartialEq, Serialize)]
pub struct Step {
    job: String,
    step: String,
    log: String,
    truncated: bool,
}

/// The first few steps, and how many there are.
pub fn failed_steps(printed: &str) -> (Vec<Step>, usize) {
    let lines: Vec<_> = printed.lines().filter_map(columns).collect();
    let steps: Vec<_> = lines.chunk_by(|one, next| one[..2] == next[..2]).collect();
    let budget = MAX_LOG_BYTES / steps.len().clamp(1, MAX_STEPS);
    (steps.iter().take(MAX_STEPS).map(|lines| shorten(lines, budget)).collect(), steps.len())
}

fn columns(line: &str) -> Option<[&str; 3]> {
    let (job, rest) = line.split_once('\t')?;
    let (step, text) = rest.split_once('\t')?;
    let text = text.trim_start_matches('\u{feff}');
    let (first, after) = text.split_once(' ').unwrap_or((text, ""));
    let is_time = first.starts_with(|c: char| c.is_ascii_digit()) && first.contains('T') && first.ends_with('Z');
    Some([job, step, if is_time { after } else { text }])
}

fn shorten(lines: &[[&str; 3]], budget: usize) -> Step {
    // Where gh cannot tell the steps apart it prints the whole job, whose clean-up follows the error.
    let end = lines.iter().rposition(|[.., text]| text.starts_with("##[error]")).map_or(lines.len(), |at| at + 1);
    let whole = lines[..end].iter().map(|[.., text]| without_colours(text)).collect::<Vec<_>>().join("\n");
    let whole = printable(&whole);
    let [job, step, _] = lines[0].map(|name| one_line(name, MAX_NAME_CHARS));
    Step { job, step, log: tail(&whole, budget).into(), truncated: whole.len() > budget || end < lines.len() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_long_steps_share_one_budget() {
        let printed: String = (0..20).map(|job| format!("job {job}\ttest\t{}\n", "é".repeat(9000))).collect();
        let (steps, total) = failed_steps(&printed);
        assert_eq!((steps.len(), total), (MAX_STEPS, 20));
        assert!(steps.iter().map(|step| step.log.len()).sum::<usize>() <= MAX_LOG_BYTES);
        assert!(steps.iter().all(|step| step.truncated));
    }
}
