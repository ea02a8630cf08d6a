//! One run of one runner, as its format fills it in.

use crate::text::{clip, label};
use crate::{Counts, Failure, Names, Report, Runner, Verdict};

/// More than are reported, since a suspect may still pass.
const MAX_DRAFTS: usize = 64;
const MAX_MESSAGE_BYTES: usize = 500;

/// After this many lines, a run that is still in doubt is dropped, and output is cheap again.
const MAX_DOUBTFUL_LINES: u64 = 100_000;

pub struct Run {
    pub runner: Runner,
    /// Until this is set, the lines may be some other program's, and nothing is reported.
    pub certain: bool,
    /// How many lines came before this one.
    pub lines: u64,
    /// The verdicts so far, which stand in for a missing summary.
    pub seen: Counts,
    pub summary: Option<Counts>,
    /// It has a summary, but did not get to all its tests.
    pub stopped_short: bool,
    names: Names,
    drafts: Vec<Draft>,
    /// The draft that details go to.
    focus: Option<usize>,
}

struct Draft {
    failure: Failure,
    confirmed: bool,
}

impl Run {
    pub fn new(runner: Runner) -> Self {
        Self {
            runner,
            certain: false,
            lines: 0,
            seen: Counts::default(),
            summary: None,
            stopped_short: false,
            names: Names::default(),
            drafts: Vec::new(),
            focus: None,
        }
    }

    pub fn is_false_alarm(&self) -> bool {
        !self.certain && self.lines > MAX_DOUBTFUL_LINES
    }

    /// Names a test or a group without counting it.
    pub fn name(&mut self, name: &str, verdict: Verdict) {
        self.names.add(name, verdict);
    }

    pub fn count(&mut self, name: &str, verdict: Verdict) {
        self.name(name, verdict);
        self.seen.add(verdict, 1);
    }

    /// Counts a test whose details, before or after this, come under the same name.
    pub fn judge(&mut self, name: &str, verdict: Verdict) {
        self.count(name, verdict);
        if verdict == Verdict::Failed { self.failure(name) } else { self.acquit(name) }
    }

    pub fn conclude(&mut self, summary: Counts) {
        (self.summary, self.certain) = (Some(summary), true);
    }

    /// Turns to a test that has printed details, and may or may not fail.
    pub fn suspect(&mut self, name: &str) {
        if !self.turn_to(|failure| failure.name == label(name)) {
            self.draft(name, false);
        }
    }

    /// Turns to the failure of this name.
    pub fn failure(&mut self, name: &str) {
        self.suspect(name);
        self.focus.into_iter().for_each(|at| self.drafts[at].confirmed = true);
    }

    /// Turns to a new failure, even if another has its name.
    pub fn new_failure(&mut self, name: &str) {
        self.draft(name, true);
    }

    pub fn acquit(&mut self, name: &str) {
        self.drafts.retain(|draft| draft.failure.name != label(name));
        self.turn_away();
    }

    pub fn turn_to(&mut self, wanted: impl Fn(&Failure) -> bool) -> bool {
        self.focus = self.drafts.iter().position(|draft| wanted(&draft.failure));
        self.focus.is_some()
    }

    pub fn turn_away(&mut self) {
        self.focus = None;
    }

    pub fn focused(&mut self) -> Option<&mut Failure> {
        Some(&mut self.drafts[self.focus?].failure)
    }

    pub fn has_message(&mut self) -> bool {
        self.focused().is_some_and(|failure| !failure.message.is_empty())
    }

    /// Adds a line to the message.
    pub fn say(&mut self, line: &str) {
        let Some(Failure { message, .. }) = self.focused() else { return };
        if !line.trim().is_empty() && message.len() < MAX_MESSAGE_BYTES {
            message.extend((!message.is_empty()).then_some('\n'));
            message.push_str(clip(line.trim(), MAX_MESSAGE_BYTES - message.len()));
        }
    }

    pub fn unsay(&mut self) {
        self.focused().into_iter().for_each(|failure| failure.message.clear());
    }

    /// The first place given stays.
    pub fn test_at(&mut self, place: &str) {
        if let Some(failure) = self.focused() {
            failure.test_at.get_or_insert_with(|| label(place).into());
        }
    }

    /// The first place given stays.
    pub fn assertion_at(&mut self, place: &str) {
        if let Some(failure) = self.focused() {
            failure.assertion_at.get_or_insert_with(|| label(place).into());
        }
    }

    /// A frame of a traceback that goes from the test down to the assertion.
    pub fn frame(&mut self, place: &str) {
        self.test_at(place);
        let in_library = ["site-packages/", "dist-packages/", "/lib/python"].iter().any(|part| place.contains(part));
        if let Some(failure) = self.focused().filter(|failure| failure.assertion_at.is_none() || !in_library) {
            failure.assertion_at = Some(label(place).into());
        }
    }

    pub fn into_report(self) -> Option<Report> {
        let Self { runner, certain, seen, summary, stopped_short, mut names, drafts, .. } = self;
        let failures: Vec<_> = drafts.into_iter().filter(|draft| draft.confirmed).map(|draft| draft.failure).collect();
        if names.failed.is_empty() {
            failures.iter().for_each(|failure| names.add(&failure.name, Verdict::Failed));
        }
        let counts = summary.unwrap_or(Counts { failed: seen.failed.max(failures.len() as u64), ..seen });
        let incomplete = stopped_short || summary.is_none();
        certain.then(|| Report { runners: vec![runner], counts, incomplete, failures, names })
    }

    fn draft(&mut self, name: &str, confirmed: bool) {
        self.focus = (self.drafts.len() < MAX_DRAFTS).then_some(self.drafts.len());
        if self.focus.is_some() {
            self.drafts.push(Draft { failure: Failure { name: label(name).into(), ..Failure::default() }, confirmed });
        }
    }
}
