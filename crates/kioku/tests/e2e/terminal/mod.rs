//! The terminal client, on a pseudo-terminal.

mod channels;
mod clients;
mod composer;
mod control;
mod first_run;
mod memory;
mod plan;
mod planning;
mod review;
mod slash;
mod status;
mod transcript;

use kioku_test_support::{Terminal, TestHome};

/// Makes the channel `name` in the workspace, with the agent `handle` in it.
#[track_caller]
fn staff(home: &TestHome, name: &str, handle: &str) {
    home.kioku(["channel", "new", name]).success();
    home.kioku(["agent", "new", handle, "--channel", name]).success();
}

/// A client of 30 rows and 100 columns, on a new channel `main` with the agent `ada`.
#[track_caller]
pub fn start(home: &TestHome) -> Terminal {
    staff(home, "main", "ada");
    open(home, 30, 100)
}

/// A client that has a channel open and takes keys.
#[track_caller]
fn open(home: &TestHome, rows: u16, columns: u16) -> Terminal {
    let terminal = Terminal::spawn(home.command([""; 0]), rows, columns);
    terminal.wait_for_title("#");
    terminal
}

#[track_caller]
fn wait_until_gone(terminal: &Terminal, text: &str) {
    terminal.wait_until(&format!("the end of {text}"), |screen| !screen.contents().contains(text));
}
