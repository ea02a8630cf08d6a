//! Jest.

use super::{Format, Next};
use crate::run::Run;
use crate::text::{Nesting, before_duration, counts, indent, javascript_place};
use crate::{Counts, Verdict};

#[derive(Default)]
pub struct Jest {
    file: String,
    section: Section,
    nesting: Nesting,
    /// A file that cannot load fails with no test to show for it.
    failed_files: u64,
}

#[derive(Default, PartialEq)]
enum Section {
    /// The verdicts under a file's name.
    Listing,
    Message,
    #[default]
    Stack,
    /// All failures once more.
    Repeat,
}

pub fn opens(line: &str) -> bool {
    file(line).is_some()
        || (line.starts_with("Test Suites: ") || line.starts_with("Tests: ")) && line.ends_with(" total")
}

fn file(line: &str) -> Option<&str> {
    let line = line.strip_prefix(' ').unwrap_or(line);
    let rest = line.strip_prefix("PASS ").or_else(|| line.strip_prefix("FAIL "))?;
    let path = rest.split(" (").next()?.rsplit(' ').next()?;
    let is_script = matches!(path.rsplit_once('.')?.1, "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts");
    is_script.then(|| path.trim_start_matches("./"))
}

impl Format for Jest {
    fn line(&mut self, line: &str, run: &mut Run) -> Next {
        let text = line.trim_start();
        if let Some(summary) = line.strip_prefix("Test Suites: ") {
            self.failed_files = counts(summary).failed;
        } else if let Some(summary) = line.strip_prefix("Tests: ").filter(|_| line.ends_with(" total")) {
            let counts = counts(summary);
            run.conclude(Counts { failed: counts.failed.max(self.failed_files), ..counts });
            return Next::Done;
        } else if self.section == Section::Repeat || line == "Summary of all failing tests" {
            self.section = Section::Repeat;
        } else if let Some(file) = file(line) {
            run.certain |= [".test.", ".spec.", "__tests__"].iter().any(|part| file.contains(part));
            (self.file, self.section, self.nesting) = (file.into(), Section::Listing, Nesting::default());
            run.turn_away();
        } else if line == "  ● Console" || text.starts_with("console.") {
            self.section = Section::Stack;
            run.turn_away();
        } else if let Some(name) = line.strip_prefix("  ● ") {
            self.section = Section::Message;
            run.new_failure(name);
            run.test_at(&self.file);
        } else if self.section == Section::Listing {
            self.listing(indent(line), text, run);
        } else if text.starts_with("at ") {
            self.section = Section::Stack;
            javascript_place(text).into_iter().for_each(|place| run.assertion_at(place));
        } else if text.trim_start_matches(|c: char| c == '>' || c == ' ' || c.is_ascii_digit()).starts_with('|') {
            self.section = Section::Stack;
        } else if self.section == Section::Message {
            run.say(text);
        }
        Next::More
    }
}

impl Jest {
    fn listing(&mut self, depth: usize, text: &str, run: &mut Run) {
        let (name, verdict) = match text.split_once(' ') {
            _ if depth == 0 => return self.section = Section::Stack,
            Some(("✓", name)) => (name, Verdict::Passed),
            Some(("✕", name)) => (name, Verdict::Failed),
            Some(("○" | "✎", rest)) => (rest.split_once(' ').map_or(rest, |(_, name)| name), Verdict::Skipped),
            _ => return self.nesting.enter(depth, text),
        };
        run.count(&self.nesting.full_name(depth, before_duration(name).unwrap_or(name), " › "), verdict);
    }
}
