//! Where a command prints. Results go to standard output and all else to standard error.

use std::io::{IsTerminal, Write};

use kioku_protocol::text::printable;
use kioku_protocol::{Error, Millis, Result};
use kioku_tui::Caller;
use serde::Serialize;

pub struct Console {
    pub json: bool,
    out: Box<dyn Write>,
    err: Box<dyn Write>,
    /// A pipe gets a result byte for byte; a terminal must not obey it.
    out_is_terminal: bool,
    /// The terminal client, where this is one of its slash commands.
    pub caller: Option<Caller>,
}

impl Console {
    pub fn standard(json: bool) -> Self {
        let out_is_terminal = std::io::stdout().is_terminal();
        Self { json, out: Box::new(std::io::stdout()), err: Box::new(std::io::stderr()), out_is_terminal, caller: None }
    }

    pub fn in_client(json: bool, caller: Caller) -> Self {
        let (out, err) = (Box::new(caller.output()), Box::new(caller.output()));
        Self { json, out, err, out_is_terminal: true, caller: Some(caller) }
    }

    /// Prints `value` with `--json` and otherwise what `for_people` makes of it. Returns the status of success.
    pub fn report<T: Serialize>(&mut self, value: &T, for_people: impl FnOnce(&T) -> String) -> Result<u8> {
        if self.json {
            self.print_json(value);
        } else {
            self.print(&printable(&for_people(value)));
        }
        Ok(0)
    }

    pub fn print_json(&mut self, value: &impl Serialize) {
        line(&mut self.out, &serde_json::to_string(value).unwrap_or_default());
    }

    pub fn print(&mut self, text: &str) {
        line(&mut self.out, &if self.out_is_terminal { printable(text) } else { text.into() });
    }

    pub fn print_diff(&mut self, diff: &str) {
        match &self.caller {
            Some(caller) => caller.show_diff(diff),
            None => self.print(diff),
        }
    }

    /// A piece of a program's output, with no newline added.
    pub fn pass_on(&mut self, text: &str, to_stderr: bool) {
        let text = if to_stderr || self.out_is_terminal { printable(text) } else { text.into() };
        let stream = if to_stderr { &mut self.err } else { &mut self.out };
        stream.write_all(text.as_bytes()).and_then(|()| stream.flush()).ok();
    }

    pub fn note(&mut self, text: &str) {
        line(&mut self.err, &printable(text));
    }

    /// The exit status for a result that was reported with this error in it.
    pub fn status_of(&mut self, error: Option<&Error>) -> u8 {
        error.map_or(0, |error| if self.json { error.code.exit_status() } else { self.fail(error) })
    }

    /// Prints the error, and returns the exit status that goes with it.
    pub fn fail(&mut self, error: &Error) -> u8 {
        if self.json {
            self.print_json(&serde_json::json!({ "error": error }));
        } else if let Some(caller) = &self.caller {
            caller.fail(error);
        } else {
            self.note(&format!("error: {error}"));
        }
        error.code.exit_status()
    }
}

/// In one write. A reader that has gone, as `head` does, is no reason to stop.
fn line(stream: &mut dyn Write, text: &str) {
    if !text.is_empty() {
        let ending = if text.ends_with('\n') { "" } else { "\n" };
        stream.write_all([text, ending].concat().as_bytes()).and_then(|()| stream.flush()).ok();
    }
}

/// Rows with their columns aligned.
pub fn table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows: Vec<_> = rows.into_iter().collect();
    // The last column needs no padding, and may be wider than `format!` allows.
    let widths: [usize; N] = std::array::from_fn(|at| {
        rows.iter().filter(|_| at + 1 < N).map(|row| row[at].chars().count()).max().unwrap_or(0)
    });
    let line = |row: &[String; N]| {
        let cells = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}"));
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

pub fn local_time(at: Millis) -> String {
    let time =
        jiff::Timestamp::from_millisecond(at).unwrap_or_default().to_zoned_datetime(jiff::tz::TimeZone::system());
    time.strftime("%Y-%m-%d %H:%M:%S").to_string()
}
