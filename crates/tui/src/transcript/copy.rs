//! Getting text out: to the clipboard, and to the terminal's own scrollback.

use std::io::{self, Write};
use std::ops::Range;
use std::process::{Command, Stdio};

use base64::prelude::{BASE64_STANDARD, Engine};
use kioku_protocol::text::{count, printable};

use super::Transcript;
use super::entry::Kind;
use super::view::Place;
use crate::app::App;

/// From the row and column where a drag began to where it is.
#[derive(Clone, Copy)]
pub struct Selection {
    from: (Place, usize),
    pub to: (Place, usize),
}

impl Selection {
    pub fn at(point: (Place, usize)) -> Self {
        Self { from: point, to: point }
    }

    pub fn is_empty(self) -> bool {
        self.from == self.to
    }

    pub fn columns(self, place: Place) -> Option<Range<usize>> {
        let (start, end) = (self.from.min(self.to), self.from.max(self.to));
        let columns = if place == start.0 { start.1 } else { 0 }..if place == end.0 { end.1 + 1 } else { usize::MAX };
        (!self.is_empty() && (start.0..=end.0).contains(&place)).then_some(columns)
    }
}

impl Transcript {
    pub(super) fn selected_text(&mut self, selection: Selection) -> String {
        let (mut text, mut next) = (String::new(), Some(selection.from.min(selection.to).0));
        while let Some((place, columns)) = next.and_then(|place| Some((place, selection.columns(place)?))) {
            if let Some(row) = self.rows(place.entry).get(place.row) {
                text.extend((!row.continues).then_some('\n'));
                text += &row.text_in(&columns);
            }
            next = self.step(place, true);
        }
        text.trim_matches('\n').into()
    }

    /// Unwrapped, so that the terminal wraps it and can join it again.
    fn whole_text(&mut self) -> String {
        let mut text = String::new();
        for number in self.numbers() {
            for row in self.rows(number) {
                text.extend((!row.continues).then(|| format!("\n{}", row.gutter)));
                text += &row.text();
            }
        }
        text
    }
}

impl App {
    /// As Markdown, the way it was written.
    pub fn copy_last_reply(&mut self) {
        let mut entries = self.transcript.entries.iter();
        match entries.rfind(|entry| matches!(entry.kind, Kind::Reply) && !entry.text.trim().is_empty()) {
            Some(reply) => self.copy(printable(&reply.text).into_owned()),
            None => self.note("There is no reply to copy yet."),
        }
    }

    pub fn print_transcript(&mut self) {
        let text = self.transcript.whole_text();
        self.with_screen(move |_, screen| {
            screen.step_aside(|| {
                writeln!(io::stdout(), "{text}\n\nPress Enter to go back to kioku.")?;
                io::stdin().read_line(&mut String::new()).map(drop)
            })?
        });
    }

    pub(super) fn copy(&mut self, text: String) {
        if text.is_empty() {
            return;
        }
        self.flash(&format!("Copied {}", count(text.chars().count(), "character")));
        let sequence = format!("\x1b]52;c;{}\x07", BASE64_STANDARD.encode(&text));
        self.with_screen(move |_, screen| screen.send(&sequence));
        // As it comes, tmux ignores that sequence from a program, but sends its own for a buffer.
        if self.options.launcher.hello.env.contains_key("TMUX") {
            self.sender.background(
                move || copy_through_tmux(&text),
                |app, copied| {
                    if !copied.unwrap_or(false) {
                        app.flash("tmux did not take the copy; try `set -g set-clipboard on`");
                    }
                },
            );
        }
    }
}

fn copy_through_tmux(text: &str) -> io::Result<bool> {
    let mut tmux = Command::new("tmux");
    tmux.args(["load-buffer", "-w", "-"]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut child = tmux.spawn()?;
    let written = child.stdin.take().is_some_and(|mut input| input.write_all(text.as_bytes()).is_ok());
    Ok(child.wait()?.success() && written)
}
