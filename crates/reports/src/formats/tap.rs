//! The Test Anything Protocol, with subtests, YAML blocks and comments as diagnostics.

use super::node::Totals;
use super::{Format, Next};
use crate::run::Run;
use crate::text::{Groups, Nesting, indent, is_number, is_place, javascript_place};
use crate::{Runner, Verdict};

#[derive(Default)]
pub struct Tap {
    plan: Option<u64>,
    /// The results at the top level, which are what the plan counts.
    points: u64,
    nesting: Nesting,
    groups: Groups,
    totals: Totals,
    yaml: Option<Yaml>,
    after_point: bool,
}

struct Yaml {
    indent: usize,
    /// The last key, and its indentation.
    key: Option<(String, usize)>,
    has_message: bool,
}

pub fn opens(line: &str) -> bool {
    let is_numbered = |rest: &str| rest.split(' ').next().is_some_and(is_number);
    ["TAP version ", "# Subtest: ", "# tests "].iter().any(|start| line.starts_with(start))
        || plan(line).is_some()
        || line.trim_start_matches("not ").strip_prefix("ok ").is_some_and(is_numbered)
}

fn plan(line: &str) -> Option<u64> {
    line.strip_prefix("1..")?.split(" #").next()?.parse().ok()
}

fn point(text: &str) -> Option<(String, Verdict)> {
    let rest = text.strip_prefix("not ").unwrap_or(text).strip_prefix("ok")?;
    if !rest.is_empty() && !rest.starts_with(' ') {
        return None;
    }
    let is_directive = |at: &usize| {
        let word = rest[at + 2..].trim_start().get(..4).unwrap_or_default();
        word.eq_ignore_ascii_case("skip") || word.eq_ignore_ascii_case("todo")
    };
    let directive = rest.match_indices(" #").map(|(at, _)| at).find(is_directive);
    let verdict = match directive {
        Some(_) => Verdict::Skipped,
        None if text.starts_with("not ") => Verdict::Failed,
        None => Verdict::Passed,
    };
    let numbered = rest[..directive.unwrap_or(rest.len())].split(" # time=").next()?.trim();
    let name = numbered.split_once(' ').filter(|(number, _)| is_number(number)).map_or(numbered, |(_, name)| name);
    Some((name.trim_start_matches("- ").replace("\\#", "#"), verdict))
}

impl Format for Tap {
    fn line(&mut self, line: &str, run: &mut Run) -> Next {
        let (depth, text) = (indent(line), line.trim_start());
        let after_point = std::mem::take(&mut self.after_point);
        if let Some(yaml) = &mut self.yaml {
            if text == "..." && depth == yaml.indent {
                self.yaml = None;
                run.turn_away();
                return Next::More;
            } else if depth >= yaml.indent || text.is_empty() {
                yaml.line(depth, text, run);
                return Next::More;
            }
            self.yaml = None;
        }
        let is_over = self.plan.is_some_and(|plan| self.points >= plan);
        if text == "---" && after_point {
            self.yaml = Some(Yaml { indent: depth, key: None, has_message: false });
        } else if let Some(comment) = text.strip_prefix('#') {
            return self.comment(depth, comment.trim_start(), run);
        } else if line.starts_with("TAP version ") && run.lines == 0 {
            run.certain = true;
        } else if line.starts_with("TAP version ") || (is_over && !text.is_empty()) {
            return Next::NotMine;
        } else if text.starts_with("Bail out!") {
            run.stopped_short = true;
            return Next::Done;
        } else if let Some(plan) = plan(line) {
            if self.plan.replace(plan).is_some() {
                return Next::NotMine;
            }
            run.turn_away();
        } else if let Some((name, verdict)) = point(text) {
            self.point(depth, &name, verdict, run);
        }
        if let Some(plan) = self.plan.filter(|_| self.points > 0) {
            run.conclude(run.seen);
            run.stopped_short = self.points < plan;
        } else if self.plan == Some(0) {
            run.summary = Some(run.seen);
        }
        Next::More
    }
}

impl Tap {
    fn point(&mut self, depth: usize, name: &str, verdict: Verdict, run: &mut Run) {
        self.after_point = true;
        self.points += u64::from(depth == 0);
        let name = self.nesting.full_name(depth, name, " > ");
        run.turn_away();
        if !self.groups.counts(depth, verdict) {
            return run.name(&name, verdict);
        }
        run.count(&name, verdict);
        if verdict == Verdict::Failed {
            run.new_failure(&name);
        }
    }

    fn comment(&mut self, depth: usize, comment: &str, run: &mut Run) -> Next {
        if let Some(name) = comment.strip_prefix("Subtest: ") {
            self.nesting.enter(depth, name);
            run.turn_away();
        } else if let Some(counts) = self.totals.line(comment).filter(|_| depth == 0) {
            run.runner = Runner::Node;
            run.conclude(counts);
            run.stopped_short = false;
            return Next::Done;
        } else if let Some((_, place)) = comment.trim_end_matches('.').rsplit_once("at ")
            && let Some((file, number)) = place.rsplit_once(" line ").filter(|(_, number)| is_number(number))
        {
            run.assertion_at(&format!("{file}:{number}"));
        } else {
            run.say(comment);
        }
        Next::More
    }
}

impl Yaml {
    fn line(&mut self, depth: usize, text: &str, run: &mut Run) {
        let mut value = text;
        if !text.is_empty() && self.key.as_ref().is_none_or(|(_, of_key)| depth <= *of_key) {
            let Some((key, rest)) = text.split_once(':') else { return };
            self.key = Some((key.into(), depth));
            value = if rest.trim().starts_with(['|', '>']) { "" } else { rest.trim().trim_matches(['\'', '"']) };
        }
        match self.key.as_ref().map_or("", |(key, _)| key) {
            "location" if is_place(value) => run.test_at(value.trim_start_matches("file://")),
            "error" | "message" => {
                self.has_message = true;
                run.say(value);
            }
            "expected" | "actual" | "wanted" | "found" | "got" | "diff" if !self.has_message => run.say(text),
            "at" | "stack" => javascript_place(value).into_iter().for_each(|place| run.assertion_at(place)),
            _ => {}
        }
    }
}
