//! The terminal's modes, which are switched off again however the program leaves.

use std::io::{self, BufWriter, Stdout, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use kioku_protocol::text::printable;
use parking_lot::Mutex;
use ratatui::backend::CrosstermBackend;
use ratatui::{Frame, Terminal};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::termios::{OptionalActions, Termios, tcdrain, tcgetattr, tcsetattr};
use termina::escape::csi::Csi;

/// What the terminal keeps on a stack: the title, the alternate screen, and unambiguous keys.
const ENTER: &str = "\x1b[22;2t\x1b[?1049h\x1b[>1u";
const LEAVE: &str = "\x1b[<u\x1b[?1049l\x1b[23;2t";
/// Bracketed paste and focus reports.
const MODES_ON: &str = "\x1b[?2004h\x1b[?1004h";
/// Buttons, the wheel and drags.
const MOUSE_ON: &str = "\x1b[?1002h\x1b[?1006h";
const MODES_OFF: &str = "\x1b[?2026l\x1b[?1006l\x1b[?1002l\x1b[?1004l\x1b[?2004l\x1b[0m\x1b[?25h";

/// Abandons a control sequence that was cut short.
const CANCEL: &str = "\x18";

/// Every terminal answers this, and after all else that it had to say.
const IDENTIFY: &str = "\x1b[c";
const LONGEST_ROUND_TRIP: Duration = Duration::from_secs(1);

/// The settings to go back to, while ours are on.
static BEFORE: Mutex<Option<Termios>> = Mutex::new(None);
static IS_LENT: AtomicBool = AtomicBool::new(false);

pub struct Screen {
    terminal: Terminal<CrosstermBackend<BufWriter<Stdout>>>,
    has_mouse: bool,
    title: String,
}

impl Screen {
    pub fn enter(has_mouse: bool) -> io::Result<Self> {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            // Even from another thread it is the end, and no frame may follow.
            let _output = io::stdout().lock();
            switch_off();
            report(panic);
            std::process::exit(101);
        }));
        let mut screen = Self { terminal: blank()?, has_mouse, title: String::new() };
        screen.switch_on().and(Ok(screen))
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

    pub fn set_title(&mut self, title: String) -> io::Result<()> {
        if self.title != title {
            self.send(&format!("\x1b]2;{}\x07", printable(&title)))?;
            self.title = title;
        }
        Ok(())
    }

    /// Sets the modes again and has the next frame drawn in full, whatever another program has done.
    pub fn repaint(&mut self) -> io::Result<()> {
        let mut settings = tcgetattr(io::stdin())?;
        settings.make_raw();
        tcsetattr(io::stdin(), OptionalActions::Now, &settings)?;
        (self.terminal, self.title) = (blank()?, String::new());
        self.send(&[MODES_ON, if self.has_mouse { MOUSE_ON } else { "" }, "\x1b[2J"].concat())
    }

    /// Lends the terminal, as it was before, to an editor or the shell.
    pub fn step_aside<T>(&mut self, meanwhile: impl FnOnce() -> T) -> io::Result<T> {
        IS_LENT.store(true, Ordering::SeqCst);
        switch_off();
        let value = meanwhile();
        self.switch_on()?;
        IS_LENT.store(false, Ordering::SeqCst);
        Ok(value)
    }

    fn switch_on(&mut self) -> io::Result<()> {
        // In the background this stops us, before we could take the shell's settings for the ones to restore.
        rustix::io::retry_on_intr(|| tcdrain(io::stdin()))?;
        *BEFORE.lock() = Some(tcgetattr(io::stdin())?);
        self.send(ENTER)?;
        self.repaint()
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        switch_off();
    }
}

/// Whether a Ctrl-C is meant for the program that has the terminal now.
pub fn is_lent() -> bool {
    IS_LENT.load(Ordering::SeqCst)
}

/// Ends the modes that a client on another machine had set when its link dropped.
pub fn switch_off_for_another() {
    write!(io::stdout(), "{CANCEL}{MODES_OFF}{LEAVE}").and_then(|()| io::stdout().flush()).ok();
}

fn blank() -> io::Result<Terminal<CrosstermBackend<BufWriter<Stdout>>>> {
    Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(64 << 10, io::stdout())))
}

/// Reports stop, and those still on their way are dropped, before echo returns.
fn switch_off() {
    let Some(settings) = BEFORE.lock().take() else { return };
    if write!(io::stdout(), "{MODES_OFF}{LEAVE}{IDENTIFY}").and_then(|()| io::stdout().flush()).is_ok() {
        read_up_to_identity();
    }
    tcsetattr(io::stdin(), OptionalActions::Flush, &settings).ok();
}

fn read_up_to_identity() -> Option<()> {
    let (stdin, deadline) = (io::stdin(), Instant::now() + LONGEST_ROUND_TRIP);
    let (mut parser, mut bytes) = (termina::Parser::default(), [0; 1024]);
    loop {
        let patience = Timespec::try_from(deadline.checked_duration_since(Instant::now())?).ok()?;
        let wait = || poll(&mut [PollFd::new(&stdin, PollFlags::IN)], Some(&patience));
        rustix::io::retry_on_intr(wait).ok().filter(|ready| *ready > 0)?;
        let length = rustix::io::read(&stdin, &mut bytes).ok().filter(|length| *length > 0)?;
        parser.parse(&bytes[..length], true);
        if std::iter::from_fn(|| parser.pop()).any(|event| matches!(event, termina::Event::Csi(Csi::Device(_)))) {
            return Some(());
        }
    }
}
