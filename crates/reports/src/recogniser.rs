//! Cutting output into lines, and handing each to the format of the run that it belongs to.

use crate::formats::{self, Format, Next};
use crate::run::Run;
use crate::{Report, Runner, text};

/// The rest of a longer line is not looked at.
const MAX_LINE_BYTES: usize = 4096;

/// Give it all of a command's output, cut anywhere.
#[derive(Default)]
pub struct Recogniser {
    /// The start of a line whose end is still to come.
    partial: Vec<u8>,
    current: Option<(Box<dyn Format>, Run)>,
    report: Report,
}

impl Recogniser {
    pub fn push(&mut self, chunk: &[u8]) {
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', chunk) {
            if self.partial.is_empty() {
                self.line(&chunk[start..end.min(start + MAX_LINE_BYTES)]);
            } else {
                self.keep(&chunk[start..end]);
                self.end_partial();
            }
            start = end + 1;
        }
        self.keep(&chunk[start..]);
    }

    /// None if the output held no test run.
    pub fn finish(mut self) -> Option<Report> {
        self.end_partial();
        self.close();
        (!self.report.runners.is_empty()).then_some(self.report)
    }

    fn keep(&mut self, bytes: &[u8]) {
        self.partial.extend_from_slice(&bytes[..bytes.len().min(MAX_LINE_BYTES - self.partial.len())]);
    }

    fn end_partial(&mut self) {
        let line = std::mem::take(&mut self.partial);
        self.line(&line);
    }

    fn line(&mut self, bytes: &[u8]) {
        if self.current.is_none() && !formats::may_open(bytes) {
            return;
        }
        let line = text::plain(bytes);
        let line = line.trim_end();
        // What a test prints may look like another run, so only a doubtful run gives way.
        if let Some((_, run)) = &self.current
            && !run.certain
            && formats::opened_by(line).is_some_and(|runner| runner != run.runner)
        {
            self.current = None;
        }
        if self.feed(line) == Next::NotMine
            && let Some(runner) = formats::opened_by(line)
        {
            self.open(runner);
            self.feed(line);
        }
    }

    fn feed(&mut self, line: &str) -> Next {
        let Some((format, run)) = &mut self.current else { return Next::NotMine };
        let next = format.line(line, run);
        run.lines += 1;
        if next != Next::More || run.is_false_alarm() {
            self.close();
        }
        next
    }

    fn open(&mut self, runner: Runner) {
        self.current = formats::of(runner).map(|format| (format, Run::new(runner)));
    }

    fn close(&mut self) {
        if let Some(report) = self.current.take().and_then(|(_, run)| run.into_report()) {
            self.report.absorb(report);
        }
    }
}
