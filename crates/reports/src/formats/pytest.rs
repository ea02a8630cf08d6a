//! pytest, at any verbosity and with any traceback style.

use super::{Format, Next};
use crate::Verdict;
use crate::run::Run;
use crate::text::{self, counts, is_duration, is_number, is_place, label};

const START: &str = "test session starts";
const SHORT_SUMMARY: &str = "short test summary info";

#[derive(Default)]
pub struct Pytest {
    section: Section,
    /// Whether the progress lines named the tests, which the short summary then repeats.
    verbose: bool,
    /// Sessions that a failed test ran and printed, and that have not ended yet.
    inner_sessions: usize,
}

#[derive(Default, PartialEq)]
enum Section {
    #[default]
    Progress,
    Failures,
    ShortSummary,
    Other,
}

pub fn opens(line: &str) -> bool {
    matches!(banner(line, '='), Some(START | SHORT_SUMMARY | "FAILURES" | "ERRORS"))
        || summary(line).is_some()
        || (line.starts_with("FAILED ") && line.contains(".py::"))
}

/// The title in `=== title ===`.
fn banner(line: &str, rule: char) -> Option<&str> {
    line.strip_prefix(rule)?.strip_suffix(rule)?.trim_matches(rule).strip_prefix(' ')?.strip_suffix(' ')
}

fn summary(line: &str) -> Option<&str> {
    let (parts, time) = banner(line, '=').unwrap_or(line).rsplit_once(" in ")?;
    let is_count = |part: &str| {
        part.split_once(' ').is_some_and(|(number, word)| {
            let others = ["deselected", "warning", "warnings", "rerun"];
            is_number(number)
                && (text::verdict(word).is_some() || others.contains(&word) || word.starts_with("subtests "))
        })
    };
    // Compilers and linters also print "2 errors in 0.1s".
    let tells_of_tests =
        line.starts_with('=') || ["passed", "failed", "skipped", "deselected"].iter().any(|word| parts.contains(word));
    let is_summary = parts == "no tests ran" || (tells_of_tests && parts.split(", ").all(is_count));
    (is_summary && is_duration(time.split(' ').next()?)).then_some(parts)
}

fn verdict(word: &str) -> Option<Verdict> {
    match word {
        "PASSED" | "XPASS" => Some(Verdict::Passed),
        "FAILED" | "ERROR" => Some(Verdict::Failed),
        "SKIPPED" | "XFAIL" => Some(Verdict::Skipped),
        _ => None,
    }
}

impl Format for Pytest {
    fn line(&mut self, line: &str, run: &mut Run) -> Next {
        let title = banner(line, '=');
        if title == Some(START) && run.lines > 0 {
            if self.section != Section::Failures {
                return Next::NotMine;
            }
            self.inner_sessions += 1;
        } else if self.inner_sessions > 0 {
            self.inner_sessions -= usize::from(summary(line).is_some());
        } else if let Some(summary) = summary(line).or_else(|| bare_errors(line).filter(|_| run.certain)) {
            run.conclude(counts(summary));
            return Next::Done;
        } else if let Some(title) = title {
            run.certain |= matches!(title, START | SHORT_SUMMARY);
            self.section = match title {
                START => Section::Progress,
                "FAILURES" | "ERRORS" => Section::Failures,
                SHORT_SUMMARY => Section::ShortSummary,
                _ if self.section == Section::Progress => Section::Progress,
                _ => Section::Other,
            };
        } else if banner(line, '!').is_some() {
            run.stopped_short = true;
        } else {
            if run.lines == 0 {
                self.section = Section::ShortSummary;
            }
            match self.section {
                Section::Progress => self.progress(line, run),
                Section::Failures => traceback(line, run),
                Section::ShortSummary => self.short_summary(line, run),
                Section::Other => {}
            }
        }
        Next::More
    }
}

/// With `-q`, the whole summary of a session that could not collect its tests.
fn bare_errors(line: &str) -> Option<&str> {
    let (parts, time) = line.rsplit_once(" in ")?;
    (parts.starts_with(|c: char| c.is_ascii_digit()) && counts(parts).failed > 0 && is_duration(time)).then_some(parts)
}

impl Pytest {
    fn progress(&mut self, line: &str, run: &mut Run) {
        let found = match line.strip_prefix("[gw") {
            // xdist puts the verdict first.
            Some(rest) => rest
                .split_once("%] ")
                .and_then(|(_, rest)| rest.split_once(' '))
                .and_then(|(word, id)| Some((id, verdict(word)?))),
            None => line.match_indices(' ').find_map(|(at, _)| {
                let is_whole = !line[..at].contains('[') || line[..at].ends_with(']');
                Some((&line[..at], verdict(line[at + 1..].split(' ').next()?).filter(|_| is_whole)?))
            }),
        };
        if let Some((id, verdict)) = found.filter(|(id, _)| id.contains("::")) {
            self.verbose = true;
            run.count(id, verdict);
        }
    }

    fn short_summary(&self, line: &str, run: &mut Run) {
        let Some((word, rest)) = line.split_once(' ') else { return };
        // A skip is listed by its place, after a count.
        let Some(verdict) = verdict(word).filter(|_| !rest.starts_with('[')) else { return };
        let (id, message) =
            match rest.find("] - ").filter(|_| rest.split(" - ").next().is_some_and(|id| id.contains('['))) {
                Some(at) => (&rest[..=at], &rest[at + 4..]),
                None => rest.split_once(" - ").unwrap_or((rest, "")),
            };
        if !self.verbose {
            run.count(id, verdict);
        }
        if verdict != Verdict::Failed {
            return;
        }
        let (file, title) = id.split_once("::").unwrap_or((id, id));
        let title = title.replace("::", ".");
        if !run.turn_to(|failure| failure.name.replace("::", ".") == label(&title)) {
            run.new_failure(id);
        }
        run.focused().into_iter().for_each(|failure| failure.name = label(id).into());
        run.test_at(file);
        if !run.has_message() {
            run.say(message);
        }
    }
}

fn traceback(line: &str, run: &mut Run) {
    if let Some(title) = banner(line, '_').filter(|title| !title.starts_with("_ ")) {
        let phases = ["ERROR at setup of ", "ERROR at teardown of ", "ERROR collecting "];
        run.new_failure(phases.iter().find_map(|phase| title.strip_prefix(phase)).unwrap_or(title));
    } else if banner(line, '-').is_some_and(|title| title.starts_with("Captured ")) {
        run.turn_away();
    } else if let Some(message) = line.strip_prefix("E ") {
        run.say(message);
    } else if let Some(place) = super::unittest::frame(line) {
        run.frame(&place);
    } else if let Some(place) = line.split(": ").next().map(|place| place.trim_end_matches(':'))
        && is_place(place)
        && !place.contains(' ')
    {
        run.frame(place);
    }
}
