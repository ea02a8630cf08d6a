//! `node --test` with its spec reporter.

use super::{Format, Next};
use crate::run::Run;
use crate::text::{self, Groups, Nesting, before_duration, indent, javascript_place, label};
use crate::{Counts, Verdict};

#[derive(Default)]
pub struct Spec {
    nesting: Nesting,
    groups: Groups,
    totals: Totals,
    /// In the list of failures after the summary, the place of the one that comes next.
    place: Option<String>,
    in_stack: bool,
}

/// The lines such as `pass 2` with which both of node's reporters end.
#[derive(Default)]
pub struct Totals(Counts);

impl Totals {
    /// The counts, at the last of those lines.
    pub fn line(&mut self, text: &str) -> Option<Counts> {
        let (word, number) = text.split_once(' ')?;
        match (word, text::verdict(word), number.parse()) {
            ("tests", ..) => self.0 = Counts::default(),
            ("duration_ms", ..) => return Some(self.0),
            (_, Some(verdict), Ok(number)) => self.0.add(verdict, number),
            _ => {}
        }
        None
    }
}

pub fn opens(line: &str) -> bool {
    line.starts_with("▶ ") || line.starts_with("ℹ tests ") || result(line).is_some()
}

fn result(line: &str) -> Option<(&str, Verdict)> {
    let (mark, rest) = line.trim_start().split_once(' ')?;
    let verdict = match mark {
        "✔" => Verdict::Passed,
        "✖" => Verdict::Failed,
        "﹣" | "⚠" => Verdict::Skipped,
        _ => return None,
    };
    // A skipped test or one to do has its reason after the time.
    match rest.find("ms) # ") {
        Some(at) => Some((before_duration(&rest[..at + 3])?, Verdict::Skipped)),
        None => Some((before_duration(rest)?, verdict)),
    }
}

impl Format for Spec {
    fn line(&mut self, line: &str, run: &mut Run) -> Next {
        if run.summary.is_some() {
            return self.after_summary(line, run);
        }
        if let Some(total) = line.strip_prefix("ℹ ") {
            self.totals.line(total).into_iter().for_each(|counts| run.conclude(counts));
            run.turn_away();
        } else if let Some(group) = line.trim_start().strip_prefix("▶ ") {
            self.nesting.enter(indent(line), group);
        } else if let Some((name, verdict)) = result(line) {
            let name = self.nesting.full_name(indent(line), name, " > ");
            if !self.groups.counts(indent(line), verdict) {
                run.name(&name, verdict);
            } else {
                run.count(&name, verdict);
                if verdict == Verdict::Failed {
                    run.new_failure(&name);
                }
            }
        }
        Next::More
    }
}

impl Spec {
    fn after_summary(&mut self, line: &str, run: &mut Run) -> Next {
        if let Some(place) = line.strip_prefix("test at ") {
            self.place = Some(place.trim_start_matches("file://").into());
        } else if let Some(place) = self.place.take() {
            run.turn_away();
            if let Some((name, Verdict::Failed)) = result(line)
                && !run.turn_to(|failure| failure.test_at.is_none() && failure.name.ends_with(label(name)))
            {
                run.new_failure(name);
            }
            run.test_at(&place);
            self.in_stack = false;
        } else if line.starts_with("  ") {
            self.in_stack |= line.trim_start().starts_with("at ");
            match self.in_stack {
                true => javascript_place(line).into_iter().for_each(|place| run.assertion_at(place)),
                false => run.say(line),
            }
        } else if !line.is_empty() && !line.starts_with("ℹ ") && line != "✖ failing tests:"
            || line.starts_with("ℹ tests ")
        {
            return Next::NotMine;
        }
        Next::More
    }
}
