//! Colours for code and diffs. The lines that come out are safe to draw, and not wrapped.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use kioku_protocol::text::printable;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use syntect::easy::ScopeRegionIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};

use crate::theme::Theme;

pub const TAB: &str = "    ";
/// These lines are always coloured, since a grammar's first use spends its time on compiling patterns.
const FIRST_LINES: usize = 60;
/// After this much more time the rest of a block stays plain.
const PATIENCE: Duration = Duration::from_millis(100);
const LONGEST_LINE: usize = 500;

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);

/// `language` is a name or a file extension. Code in an unknown one stays plain.
pub fn code(text: &str, language: &str, theme: &Theme) -> Vec<Line<'static>> {
    code_with_tabs(&text.replace('\t', TAB), language, theme)
}

/// For a caller that draws tabs itself, so that they can be copied.
pub fn code_with_tabs(text: &str, language: &str, theme: &Theme) -> Vec<Line<'static>> {
    let token = match language {
        "diff" | "patch" => return diff(text, theme),
        "" | "text" | "txt" => None,
        "shell" | "console" => Some("sh"),
        "common-lisp" | "commonlisp" => Some("lisp"),
        "jsx" => Some("tsx"),
        other => Some(other),
    };
    let mut parser = token.and_then(|token| SYNTAXES.find_syntax_by_token(token)).map(ParseState::new);
    let (mut scopes, mut deadline) = (ScopeStack::new(), None);
    let colour = |(number, line): (usize, &str)| {
        if number >= FIRST_LINES && Instant::now() > *deadline.get_or_insert_with(|| Instant::now() + PATIENCE) {
            parser = None;
        }
        let parser = parser.as_mut().filter(|_| line.len() <= LONGEST_LINE);
        let coloured = parser.and_then(|parser| coloured(line, parser, &mut scopes, theme));
        coloured.unwrap_or_else(|| Line::from(line.to_owned()))
    };
    printable(text).lines().enumerate().map(colour).collect()
}

/// A unified diff, a line for each of its lines.
pub fn diff(text: &str, theme: &Theme) -> Vec<Line<'static>> {
    let text = printable(text).replace('\t', TAB);
    let lines: Vec<_> = text.lines().collect();
    let names_file = |at: usize| matches!(lines.get(at..at + 2), Some([old, new]) if old.starts_with("--- ") && new.starts_with("+++ "));
    let style = |at: usize| match lines[at].chars().next() {
        _ if names_file(at) || at.checked_sub(1).is_some_and(names_file) => Style::new().bold(),
        Some('+') => theme.added,
        Some('-') => theme.removed,
        Some('@' | '\\') => theme.dim,
        _ => Style::new(),
    };
    (0..lines.len()).map(|at| Span::styled(lines[at].to_owned(), style(at)).into()).collect()
}

fn coloured(line: &str, parser: &mut ParseState, scopes: &mut ScopeStack, theme: &Theme) -> Option<Line<'static>> {
    let line = format!("{line}\n");
    let changes = parser.parse_line(&line, &SYNTAXES).ok()?;
    let mut spans = Vec::new();
    for (text, change) in ScopeRegionIterator::new(&changes, &line) {
        scopes.apply(change).ok()?;
        let style = scopes.as_slice().iter().rev().find_map(|scope| style_of(*scope, theme));
        spans.push(Span::styled(text.trim_end_matches('\n').to_owned(), style.unwrap_or_default()));
    }
    Some(spans.into())
}

fn style_of(scope: Scope, theme: &Theme) -> Option<Style> {
    let name = scope.build_string();
    Some(match name.split('.').collect::<Vec<_>>()[..] {
        ["comment", ..] => theme.comment,
        ["string", ..] => theme.string,
        ["constant", ..] => theme.constant,
        ["keyword", "operator", ..] => Style::new(),
        ["keyword" | "storage", ..] => theme.keyword,
        ["support" | "variable", "function" | "macro", ..] | ["entity", "name", "function", ..] => theme.function,
        ["entity" | "support", ..] => theme.code,
        _ => return None,
    })
}
