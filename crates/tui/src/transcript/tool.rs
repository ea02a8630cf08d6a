//! A tool call: one line, and as much below it as is of use.

use kioku_protocol::OpId;
use kioku_protocol::journal::OperationDetail;
use kioku_protocol::text::{count, head, one_line, printable, tail};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use serde_json::Value;

use super::rows::{Row, blank, clipped, hang, plain};
use crate::highlight;
use crate::theme::Theme;

/// The most of one output or diff that is held.
const KEPT_BYTES: usize = 256 << 10;
/// The most of a running command's output that is laid out, since that is done again as it grows.
const LIVE_BYTES: usize = 16 << 10;
const BRIEF_BYTES: usize = 2 << 10;
const BRIEF_OUTPUT_ROWS: usize = 4;
const BRIEF_CODE_ROWS: usize = 6;
const BRIEF_DIFF_ROWS: usize = 12;
const BRIEF_ANSWER_CHARS: usize = 40;
const INDENT: usize = 4;

#[derive(Default)]
pub struct Tool {
    pub call: String,
    pub name: String,
    pub summary: String,
    pub arguments: Value,
    pub state: State,
    pub op: Option<OpId>,
    pub is_fetched: bool,
    pub result: Value,
    pub output: String,
    pub diff: String,
}

#[derive(Default, Clone, Copy, PartialEq)]
pub enum State {
    #[default]
    Running,
    Done,
    Failed,
    /// Its turn ended without a word of it.
    Unknown,
}

impl Tool {
    pub fn print(&mut self, text: &str) {
        self.output += text;
        if self.state == State::Running && self.output.len() > 2 * LIVE_BYTES {
            self.output = tail(&self.output, LIVE_BYTES).into();
        }
    }

    pub fn end(&mut self, ok: bool, result: &str, op: Option<OpId>) {
        (self.state, self.op) = (if ok { State::Done } else { State::Failed }, op);
        let fields = serde_json::from_str(result).ok().filter(|_| !ok || self.name != "read");
        self.result = fields.filter(Value::is_object).unwrap_or_default();
        let printed = ["output", "stdout", "stderr"].map(|name| self.result[name].as_str().unwrap_or_default());
        match printed.concat() {
            _ if self.result.is_null() => self.keep_output(result),
            text if self.output.is_empty() || self.name == "exec" && !text.is_empty() => self.keep_output(&text),
            _ => {}
        }
    }

    /// Whether it would show more with the operation's record.
    pub fn wants_detail(&self, open: bool) -> bool {
        !self.is_fetched && (open || self.is_edit())
    }

    pub fn add_detail(&mut self, detail: &OperationDetail) {
        self.diff = head(&detail.diff, KEPT_BYTES).into();
        if detail.diff.len() > KEPT_BYTES {
            self.diff += &format!("\n… `kioku show {}` has the rest", detail.operation.op);
        }
        if let Some(output) = detail.output.get("output") {
            self.keep_output(output);
        }
    }

    fn keep_output(&mut self, text: &str) {
        self.output = tail(text, KEPT_BYTES).into();
        if let Some(op) = self.op.as_ref().filter(|_| text.len() > KEPT_BYTES) {
            self.output.insert_str(0, &format!("… `kioku show {op}` has the start\n"));
        }
    }

    fn is_edit(&self) -> bool {
        matches!(&*self.name, "edit" | "write")
    }

    /// Whether, folded, it has as a rule nothing below its line.
    pub fn is_one_line(&self) -> bool {
        !self.is_edit() && !matches!(&*self.name, "exec" | "lisp_eval")
    }

    pub fn rows(&self, agent: Option<&str>, open: bool, width: usize, theme: &Theme) -> Vec<Row> {
        let below = |lines: &[Line<'_>]| hang(blank(INDENT), lines, width);
        let brief = |rows, most| if open { rows } else { first_rows(rows, most, width, theme) };
        let start = |text| if open { text } else { head(text, BRIEF_BYTES) };
        let mut rows = self.heading(agent, width, theme);
        if let Some(code) = self.arguments["code"].as_str() {
            rows.extend(brief(below(&highlight::code(start(code), "lisp", theme)), BRIEF_CODE_ROWS));
        } else if let Some(command) = self.arguments["command"].as_str() {
            if open && !rows[0].text().contains(command) {
                rows.extend(below(&highlight::code(command, "sh", theme)));
            }
        } else if open && !self.is_edit() {
            let fields = self.arguments.as_object().into_iter().flatten();
            let unseen = fields.filter(|(_, value)| !rows[0].text().contains(&words(value)));
            let text: String = unseen.map(|(name, value)| format!("{name}: {}\n", words(value))).collect();
            rows.extend(below(&plain(&text, Style::new())));
        }
        let has_nothing_to_tell = self.name == "exec" && self.state == State::Done;
        if open || !(self.is_one_line() || has_nothing_to_tell) {
            rows.extend(self.output_rows(open, width, theme));
        }
        if open || self.is_edit() {
            // The heading names the one file of an edit.
            let hunks = self.diff.find("\n@@").filter(|_| self.is_edit()).map_or(0, |at| at + 1);
            rows.extend(brief(below(&highlight::diff(start(&self.diff[hunks..]), theme)), BRIEF_DIFF_ROWS));
        }
        if let Some(value) = self.result.get("value").filter(|_| self.state == State::Done) {
            let value = words(value);
            let lines = plain(if open { &value } else { head(&value, BRIEF_BYTES) }, theme.constant);
            rows.extend(brief(hang(Span::styled("  ⇒ ", theme.dim), &lines, width), BRIEF_CODE_ROWS));
        }
        let error = [&self.result["error"]["message"], &self.result["error"]].into_iter().find_map(Value::as_str);
        rows.extend(brief(below(&plain(start(error.unwrap_or_default()), theme.error)), BRIEF_OUTPUT_ROWS));
        rows
    }

    fn heading(&self, agent: Option<&str>, width: usize, theme: &Theme) -> Vec<Row> {
        let mark = match self.state {
            State::Running => Span::styled("○ ", theme.accent),
            State::Done => Span::styled("✓ ", theme.success),
            State::Failed => Span::styled("✗ ", theme.error),
            State::Unknown => Span::styled("? ", theme.warning),
        };
        let mut line = Line::from_iter(agent.map(|agent| Span::styled(format!("@{agent} "), theme.mention)));
        line.push_span(Span::styled(self.name.clone(), Style::new().bold()));
        let outcome = self.outcome(theme);
        if self.arguments["code"].is_null() {
            let room = width.saturating_sub(mark.width() + line.width() + outcome.width() + 1).max(12);
            let shortened = (1..=room).rev().map(|most| Span::from(format!(" {}", one_line(&self.summary, most))));
            line.extend(shortened.into_iter().find(|summary| summary.width() <= room + 1));
        }
        line.extend(outcome);
        hang(mark, &[line], width)
    }

    fn outcome(&self, theme: &Theme) -> Line<'static> {
        let (result, mut parts) = (&self.result, Vec::new());
        for (name, style) in [("passed", theme.success), ("failed", theme.error), ("skipped", theme.dim)] {
            let number = result["tests"][name].as_u64().filter(|number| *number > 0);
            parts.extend(number.map(|number| (format!("{number} {name}"), style)));
        }
        if self.is_edit() && self.diff.len() <= KEPT_BYTES {
            for (sign, style) in [('+', theme.added), ('-', theme.removed)] {
                let hunks = self.diff.lines().skip_while(|line| !line.starts_with("@@"));
                let number = hunks.filter(|line| line.starts_with(sign)).count();
                parts.extend((number > 0).then(|| (format!("{sign}{number}"), style)));
            }
        } else if let Some(changes) = result["changes"].as_array().filter(|changes| !changes.is_empty()) {
            let number = result["changes_total"].as_u64().map_or(changes.len(), |total| total as usize);
            parts.push((format!("{} changed", count(number, "file")), theme.dim));
        }
        let ending = match self.state {
            State::Unknown => Some("outcome unknown".into()),
            _ if result["interrupted"] == true => Some("interrupted".into()),
            _ if result["timed_out"] == true => Some("timed out".into()),
            _ if result["state"] == "RUNNING" => Some("in the background".into()),
            State::Done if let ("ask", Some(answer)) = (&*self.name, result["answer"].as_str()) => {
                Some(format!("→ {}", one_line(&printable(answer), BRIEF_ANSWER_CHARS)))
            }
            State::Failed if let Some(code) = result["exit_code"].as_i64() => Some(format!("exit code {code}")),
            State::Failed => ["reason", "state", "status"]
                .into_iter()
                .find_map(|field| result[field].as_str())
                .map(|word| word.to_lowercase().replace('_', " ")),
            _ => None,
        };
        parts.extend(ending.map(|ending| (ending, theme.dim)));
        parts.into_iter().flat_map(|(text, style)| ["  ".into(), Span::styled(text, style)]).collect()
    }

    fn output_rows(&self, open: bool, width: usize, theme: &Theme) -> Vec<Row> {
        let below = |text: &str| hang(blank(INDENT), &plain(text, theme.dim), width);
        let output = self.output.trim_end();
        if open && output.is_empty() && self.is_one_line() && self.state == State::Done && self.result.is_object() {
            return below(&format!("{:#}", self.result));
        }
        if open {
            return below(output);
        }
        // A row for each line, so that one long line does not crowd out the others.
        let lines = plain(tail(output, BRIEF_BYTES), theme.dim);
        let hidden = lines.len().checked_sub(BRIEF_OUTPUT_ROWS).filter(|hidden| *hidden > 1).unwrap_or(0);
        let mut rows = if hidden > 0 || output.len() > BRIEF_BYTES { more(width, theme) } else { Vec::new() };
        rows.extend(lines[hidden..].iter().map(|line| clipped(blank(INDENT), line, width)));
        rows
    }
}

fn first_rows(mut rows: Vec<Row>, most: usize, width: usize, theme: &Theme) -> Vec<Row> {
    if rows.len() > most + 1 {
        rows.truncate(most);
        rows.extend(more(width, theme));
    }
    rows
}

pub fn more(width: usize, theme: &Theme) -> Vec<Row> {
    hang(blank(INDENT), &plain("… ctrl-o shows all", theme.comment), width)
}

fn words(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}
