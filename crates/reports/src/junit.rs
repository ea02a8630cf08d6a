//! JUnit XML, which has no one schema: only the test cases are trusted, at whatever depth they are.

use std::borrow::Cow;

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use crate::run::Run;
use crate::text::{clip, is_place, javascript_place, plain};
use crate::{Report, Runner, Verdict};

const MAX_DETAIL_BYTES: usize = 64 << 10;

/// None if it holds no suite and no case. A document that breaks off is read as far as it goes, as `incomplete`.
pub fn read_junit(xml: &str) -> Option<Report> {
    let mut reader = Reader::from_str(xml.trim_start_matches('\u{feff}'));
    let config = reader.config_mut();
    (config.allow_dangling_amp, config.allow_unmatched_ends) = (true, true);
    (config.check_end_names, config.expand_empty_elements) = (false, true);
    let mut document = Document { run: Run::new(Runner::Junit), suites: 0, case: None, in_problem: false };
    let is_whole = loop {
        match reader.read_event() {
            Ok(Event::Start(tag)) => document.open(&tag),
            Ok(Event::End(tag)) => document.close(tag.local_name().into_inner()),
            Ok(Event::Text(text)) => document.text(&text),
            Ok(Event::CData(text)) => document.text(&text),
            Ok(Event::GeneralRef(name)) => document.text(&unescaped(&format!("&{};", &*name))),
            Ok(Event::Eof) => break document.suites == 0 && document.case.is_none(),
            Ok(_) => {}
            Err(_) => break false,
        }
    };
    // A case that breaks off has not passed, but it may be known to have failed.
    document.case.take_if(|case| case.verdict == Verdict::Passed);
    document.end_case();
    let mut run = document.run;
    (run.summary, run.stopped_short) = (Some(run.seen), !is_whole);
    run.into_report()
}

struct Document {
    run: Run,
    /// How many are open.
    suites: usize,
    case: Option<Case>,
    in_problem: bool,
}

struct Case {
    name: String,
    place: Option<String>,
    verdict: Verdict,
    message: String,
    detail: String,
}

impl Document {
    fn open(&mut self, tag: &BytesStart) {
        match tag.local_name().into_inner() {
            "testsuites" | "testsuite" => (self.suites, self.run.certain) = (self.suites + 1, true),
            "testcase" => {
                self.end_case();
                (self.case, self.run.certain) = (Some(Case::of(tag)), true);
            }
            "failure" | "error" if self.run.certain => {
                // One outside any case is a suite that could not be set up.
                let case = self.case.get_or_insert_with(|| Case { name: "(suite)".into(), ..Case::of(tag) });
                (case.verdict, self.in_problem) = (Verdict::Failed, true);
                if case.message.is_empty() {
                    case.message = attribute(tag, "message").unwrap_or_default();
                }
            }
            "skipped" => {
                if let Some(case) = self.case.as_mut().filter(|case| case.verdict == Verdict::Passed) {
                    case.verdict = Verdict::Skipped;
                }
            }
            _ => {}
        }
    }

    fn close(&mut self, name: &str) {
        match name {
            "testsuites" | "testsuite" => {
                self.end_case();
                self.suites = self.suites.saturating_sub(1);
            }
            "testcase" => self.end_case(),
            "failure" | "error" => self.in_problem = false,
            _ => {}
        }
    }

    fn text(&mut self, text: &str) {
        if let Some(case) = self.case.as_mut().filter(|_| self.in_problem) {
            case.detail.push_str(clip(text, MAX_DETAIL_BYTES - case.detail.len()));
        }
    }

    fn end_case(&mut self) {
        self.in_problem = false;
        let Some(case) = self.case.take() else { return };
        let run = &mut self.run;
        run.count(&case.name, case.verdict);
        if case.verdict != Verdict::Failed {
            return;
        }
        run.new_failure(&case.name);
        case.place.iter().for_each(|place| run.test_at(place));
        for line in case.detail.lines() {
            note_place(plain(line.as_bytes()).trim(), run);
        }
        let message = if case.message.is_empty() { &case.detail } else { &case.message };
        message.lines().for_each(|line| run.say(&plain(line.as_bytes())));
    }
}

impl Case {
    fn of(tag: &BytesStart) -> Self {
        let name = attribute(tag, "name").unwrap_or_default();
        let class = attribute(tag, "classname").filter(|class| !name.starts_with(class));
        let line = attribute(tag, "line").map(|line| format!(":{line}")).unwrap_or_default();
        Self {
            name: class.map_or_else(|| name.clone(), |class| format!("{class}.{name}")),
            place: attribute(tag, "file").map(|file| file + &line),
            verdict: match attribute(tag, "status").as_deref() {
                Some("notrun" | "disabled" | "skipped") => Verdict::Skipped,
                Some("fail" | "failed") => Verdict::Failed,
                _ => Verdict::Passed,
            },
            message: String::new(),
            detail: String::new(),
        }
    }
}

/// Python's tracebacks go down to the assertion, and other stacks begin with it.
fn note_place(line: &str, run: &mut Run) {
    const FRAMEWORKS: [&str; 6] = ["org.junit", "junit.", "org.opentest4j", "org.assertj", "org.hamcrest", "java."];
    if let Some(frame) = line.strip_prefix("at ").or_else(|| line.strip_prefix("❯ ")) {
        let own = javascript_place(frame).filter(|_| !FRAMEWORKS.iter().any(|start| frame.starts_with(start)));
        own.into_iter().for_each(|place| run.assertion_at(place));
        return;
    }
    let start = line.split_once("panicked at ").map_or(line, |(_, rest)| rest);
    let place = start.split(' ').next().unwrap_or_default().trim_end_matches(':');
    if is_place(place) && place.contains(".py:") {
        run.frame(place);
    } else if is_place(place) && place.contains('.') {
        run.assertion_at(place);
    }
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    let found = tag.html_attributes().flatten().find(|attribute| attribute.key.into_inner() == name)?;
    Some(unescaped(&found.value).into_owned()).filter(|value| !value.is_empty())
}

fn unescaped(text: &str) -> Cow<'_, str> {
    unescape(text).unwrap_or(Cow::Borrowed(text))
}
