//! The terminal's modes, which are switched off again however the program leaves.

use std::io::{self, BufWriter, Stdout, Write};

use parking_lot::Mutex;
use ratatui::backend::CrosstermBackend;
use ratatui::{Frame, Terminal};
use rustix::termios::{OptionalActions, Termios, tcgetattr, tcsetattr};

/// The alternate screen, bracketed paste, focus reports, mouse buttons and drags, and unambiguous keys.
const MODES_ON: &str = "\x1b[?1049h\x1b[?2004h\x1b[?1004h\x1b[?1002h\x1b[?1006h\x1b[>1u";
const MODES_OFF: &str = "\x1b[?2026l\x1b[<u\x1b[?1006l\x1b[?1002l\x1b[?1004l\x1b[?2004l\x1b[0m\x1b[?25h\x1b[?1049l";

/// The settings to go back to, while ours are on.
static BEFORE: Mutex<Option<Termios>> = Mutex::new(None);

pub struct Screen {
    terminal: Terminal<CrosstermBackend<BufWriter<Stdout>>>,
}

impl Screen {
    pub fn enter() -> io::Result<Self> {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            switch_off();
            report(panic);
            // Even from another thread, since the terminal is no longer ours.
            std::process::exit(101);
        }));
        let screen = Self { terminal: blank()? };
        switch_on().and(Ok(screen))
    }

    /// Writes the cells that have changed, as one synchronized update.
    pub fn draw(&mut self, render: impl FnOnce(&mut Frame<'_>)) -> io::Result<()> {
        self.terminal.backend_mut().write_all(b"\x1b[?2026h")?;
        self.terminal.draw(render)?;
        self.send("\x1b[?2026l")
    }

    /// Writes a control sequence of our own, such as a bell.
    pub fn send(&mut self, sequence: &str) -> io::Result<()> {
        let out = self.terminal.backend_mut();
        out.write_all(sequence.as_bytes()).and_then(|()| out.flush())
    }

    /// Lends the terminal, as it was before, to an editor or the shell.
    pub fn step_aside<T>(&mut self, meanwhile: impl FnOnce() -> T) -> io::Result<T> {
        switch_off();
        let value = meanwhile();
        self.terminal = blank()?;
        switch_on().and(Ok(value))
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        switch_off();
    }
}

fn blank() -> io::Result<Terminal<CrosstermBackend<BufWriter<Stdout>>>> {
    Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(64 << 10, io::stdout())))
}

fn switch_on() -> io::Result<()> {
    let mut settings = tcgetattr(io::stdin())?;
    *BEFORE.lock() = Some(settings.clone());
    settings.make_raw();
    tcsetattr(io::stdin(), OptionalActions::Now, &settings)?;
    write!(io::stdout(), "{MODES_ON}\x1b[2J").and_then(|()| io::stdout().flush())
}

/// Reports stop, and those not yet read are dropped, before echo returns.
fn switch_off() {
    if let Some(settings) = BEFORE.lock().take() {
        write!(io::stdout(), "{MODES_OFF}").and_then(|()| io::stdout().flush()).ok();
        tcsetattr(io::stdin(), OptionalActions::Flush, &settings).ok();
    }
}
