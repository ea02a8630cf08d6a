//! Finds compiler errors in the part of a log that a shortened result leaves out.

use std::ops::Range;

use serde::Serialize;

use crate::output::split_ends;

/// The most that lifted errors take in a result, as JSON.
pub const LIFTED_BYTES: usize = 4 << 10;
pub const LIFTED_ERRORS: usize = 3;
const MESSAGE_BYTES: usize = 1100;
const MAX_BLOCK_LINES: usize = 200;

#[derive(Debug, PartialEq, Serialize)]
pub struct Lifted {
    pub message: String,
    /// Where it starts in the log, in characters.
    pub offset: usize,
}

/// The first few errors that are not shown in full when `log` is cut to `budget`.
pub fn lift(log: &str, budget: usize) -> Vec<Lifted> {
    let Some((head, tail)) = split_ends(log, budget) else { return Vec::new() };
    let omitted = head.len()..log.len() - tail.len();
    let mut lifted: Vec<Lifted> = Vec::new();
    let mut at = 0;
    while at < omitted.end && lifted.len() < LIFTED_ERRORS {
        let Some(block) = error_at(log, at) else {
            at += log[at..].find('\n').map_or(log.len(), |end| end + 1);
            continue;
        };
        let message = condense(&without_colours(&log[block.clone()]));
        if block.end > omitted.start && lifted.iter().all(|earlier| earlier.message != message) {
            lifted.push(Lifted { message, offset: log[..at].chars().count() });
        }
        at = block.end;
    }
    lifted
}

/// The extent of the error whose first line starts at `start`, if that is one.
fn error_at(log: &str, start: usize) -> Option<Range<usize>> {
    let mut lines = log[start..].split_inclusive('\n').take(MAX_BLOCK_LINES).peekable();
    let first = lines.next()?;
    let heading = without_colours(first);
    let indented = |line: &&str| without_colours(line).starts_with([' ', '\t']);
    let rest: usize = if heading.starts_with("error[E") || heading.starts_with("error: ") {
        // rustc always says where. Cargo's own summaries do not.
        lines.peek().filter(|next| without_colours(next).trim_start().starts_with("--> "))?;
        lines.take_while(|line| !without_colours(line).trim().is_empty()).map(str::len).sum()
    } else if heading.starts_with("Traceback (most recent call last)") || heading.starts_with("  File \"") {
        let frames: usize = std::iter::from_fn(|| lines.next_if(indented)).map(str::len).sum();
        frames + lines.next()?.len()
    } else if is_located_error(&heading) {
        lines.take_while(indented).map(str::len).sum()
    } else {
        return None;
    };
    Some(start..start + first.len() + rest)
}

/// The one-line forms of tsc, gcc, clang and go.
fn is_located_error(line: &str) -> bool {
    let Some((place, message)) = line.split_once(": ") else { return false };
    if message.starts_with("error TS") || place.contains(" - error TS") {
        return true;
    }
    let mut parts = place.split(':');
    let (file, numbers) = (parts.next().unwrap_or_default(), parts.collect::<Vec<_>>());
    let located = !numbers.is_empty() && numbers.iter().all(|number| number.parse::<u32>().is_ok());
    let from_go = file.ends_with(".go") && numbers.len() == 2;
    located && (from_go || message.starts_with("error: ") || message.starts_with("fatal error: "))
}

/// A traceback says what happened at its end, and the others at their start, so both ends are kept.
fn condense(block: &str) -> String {
    let block = block.trim_end();
    match split_ends(block, MESSAGE_BYTES) {
        Some((head, tail)) => format!("{head}…\n{tail}"),
        None => block.into(),
    }
}

pub fn without_colours(text: &str) -> std::borrow::Cow<'_, str> {
    if !text.contains('\x1b') {
        return text.into();
    }
    let mut pieces = text.split("\x1b[");
    let first = pieces.next().unwrap_or_default();
    let after_code =
        pieces.map(|piece| piece.split_once(|c: char| c.is_ascii_alphabetic()).map_or("", |split| split.1));
    std::iter::once(first).chain(after_code).collect::<String>().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn buried(middle: &str) -> String {
        let noise = "Compiling 記憶 v1.0\n".repeat(200);
        format!("{noise}{middle}\n{noise}")
    }

    #[test]
    fn each_compilers_error_is_lifted_whole_with_its_offset() {
        let errors = [
            "error[E0308]: mismatched types\n --> src/a.rs:2:5\n  |\n2 |     1\n  |     ^ expected `()`",
            "error: expected `;`\n --> src/a.rs:9:1",
            "src/a.ts(3,7): error TS2322: Type 'string' is not assignable.\n  It is a number.",
            "src/a.ts:3:7 - error TS2322: Type 'string' is not assignable.",
            "a.c:4:3: error: 'x' undeclared\n    4 |   x;\n      |   ^",
            "a.c:1:10: fatal error: b.h: No such file or directory",
            "./main.go:6:2: undefined: x",
            "Traceback (most recent call last):\n  File \"a.py\", line 1, in <module>\n    f()\nNameError: no f",
            "  File \"a.py\", line 1\n    (\n    ^\nSyntaxError: '(' was never closed",
        ];
        for error in errors {
            let log = buried(&format!("{error}\n"));
            let offset = log[..log.find(error).unwrap()].chars().count();
            assert_eq!(lift(&log, 1000), [Lifted { message: error.into(), offset }]);
            assert_eq!(lift(&log.replace('\n', "\r\n"), 1000).len(), 1, "{error}");
        }
    }

    #[test]
    fn colours_do_not_hide_an_error() {
        let lifted = lift(&buried("\x1b[01m\x1b[Ka.c:4:3:\x1b[m \x1b[31merror: \x1b[mbad"), 1000);
        assert_eq!(lifted[0].message, "a.c:4:3: error: bad");
    }

    #[test]
    fn warnings_summaries_and_what_is_shown_anyway_are_left() {
        let middle =
            "a.c:4:3: warning: unused\nerror: could not compile `a`\n    a_test.go:9: got 1\n12:30:01: errors: 0";
        let log = format!("a.c:1:1: error: first\n{}b.c:1:1: error: last\n", buried(middle));
        assert_eq!(lift(&log, 1000), []);
    }

    #[test]
    fn at_most_three_distinct_errors_fit_the_limit() {
        let errors: String = (0..40).map(|n| format!("a.c:{}:1: error: {}\n", n / 2, "\"".repeat(3000))).collect();
        let lifted = lift(&buried(&errors), 1000);
        assert_eq!(lifted.iter().map(|error| &error.message[..5]).collect::<Vec<_>>(), ["a.c:0", "a.c:1", "a.c:2"]);
        assert!(serde_json::to_string(&lifted).unwrap().len() <= LIFTED_BYTES);
    }
}
