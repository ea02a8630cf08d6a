//! A program on a pseudo-terminal, and the screen that a person would see.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use rustix::fs::{Mode, OFlags};
use rustix::process::{Pid, Signal};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{LocalModes, Winsize, tcgetattr, tcsetwinsize};
use vt100::{Parser, Screen};

use crate::TestHome;
use crate::wait::{Watched, poll};

const SCROLLBACK_ROWS: usize = 10_000;

/// What a terminal sends for the keys that are not text.
pub mod key {
    pub const ENTER: &str = "\r";
    pub const TAB: &str = "\t";
    pub const UP: &str = "\x1b[A";
    pub const CTRL_C: &str = "\x03";
    pub const CTRL_D: &str = "\x04";
}

/// Dropping it kills the program.
pub struct Terminal {
    child: Child,
    master: File,
    display: Arc<Watched<Display>>,
}

struct Display {
    parser: Parser<Window>,
    closed: bool,
}

/// What a terminal keeps apart from its screen.
#[derive(Default)]
struct Window {
    /// The answers that the program's queries are still owed.
    replies: String,
    title: String,
    clipboard: Vec<u8>,
    bells: usize,
}

impl TestHome {
    /// kioku on a terminal of 30 rows and 100 columns.
    #[track_caller]
    pub fn terminal(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Terminal {
        Terminal::spawn(self.command(args), 30, 100)
    }
}

impl Terminal {
    /// The terminal controls the program, so Ctrl-C and resizing signal it.
    #[track_caller]
    pub fn spawn(mut command: Command, rows: u16, columns: u16) -> Self {
        let master = File::from(openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap());
        grantpt(&master).and_then(|()| unlockpt(&master)).unwrap();
        set_size(&master, rows, columns);
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let slave = rustix::fs::open(ptsname(&master, []).unwrap(), flags, Mode::empty()).unwrap();
        if command.get_envs().all(|(name, _)| name != "TERM") {
            command.env("TERM", "xterm-256color");
        }
        command.stdin(slave.try_clone().unwrap()).stdout(slave.try_clone().unwrap()).stderr(slave);
        // SAFETY: between fork and exec it makes two system calls and allocates nothing.
        unsafe {
            command.pre_exec(|| {
                rustix::process::setsid()?;
                Ok(rustix::process::ioctl_tiocsctty(rustix::stdio::stdin())?)
            });
        }
        let child = command.spawn().unwrap();
        let parser = Parser::new_with_callbacks(size(rows), size(columns), SCROLLBACK_ROWS, Window::default());
        let display = Arc::new(Watched::new(Display { parser, closed: false }));
        let (output, shared) = (master.try_clone().unwrap(), display.clone());
        std::thread::spawn(move || draw(output, &shared));
        Self { child, master, display }
    }

    /// Types text or one of [`key`].
    pub fn send(&self, keys: &str) {
        (&self.master).write_all(keys.as_bytes()).unwrap();
    }

    pub fn send_line(&self, text: &str) {
        self.send(&[text, key::ENTER].concat());
    }

    /// As a terminal does for a program that asked for bracketed paste.
    pub fn paste(&self, text: &str) {
        self.send(&format!("\x1b[200~{text}\x1b[201~"));
    }

    pub fn resize(&self, rows: u16, columns: u16) {
        self.display.update(|display| {
            display.parser.screen_mut().set_size(size(rows), size(columns));
            set_size(&self.master, rows, columns);
        });
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn signal(&self, signal: Signal) {
        rustix::process::kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    /// Whether the program has turned off the terminal's own line editing.
    pub fn is_raw(&self) -> bool {
        !tcgetattr(&self.master).unwrap().local_modes.contains(LocalModes::ICANON)
    }

    /// The visible rows, without trailing blanks.
    pub fn screen(&self) -> String {
        self.look(|screen| join(rows(screen)))
    }

    /// The rows that have scrolled off the top, oldest first.
    pub fn scrollback(&self) -> String {
        self.look(|screen| join(scrolled_rows(screen)))
    }

    /// The scrollback and then the screen.
    pub fn text(&self) -> String {
        self.look(all_text)
    }

    /// For the cursor, colours and modes.
    pub fn look<T>(&self, at: impl FnOnce(&Screen) -> T) -> T {
        at(self.display.lock().parser.screen())
    }

    /// Until `text` is on the screen or in the scrollback.
    #[track_caller]
    pub fn wait_for(&self, text: &str) {
        self.wait_until(text, |screen| all_text(screen).contains(text));
    }

    /// Until the screen ends with `text`, as it does when a prompt waits.
    #[track_caller]
    pub fn wait_for_ending(&self, text: &str) {
        self.wait_until(text, |screen| all_text(screen).ends_with(text));
    }

    #[track_caller]
    pub fn wait_until(&self, what: &str, mut shows: impl FnMut(&Screen) -> bool) {
        self.wait_on(what, |display| shows(display.parser.screen()));
    }

    #[track_caller]
    pub fn wait_for_title(&self, text: &str) {
        self.wait_on(text, |display| display.parser.callbacks().title.contains(text));
    }

    #[track_caller]
    pub fn wait_for_clipboard(&self, text: &str) {
        self.wait_on(&format!("a copy of {text}"), |display| display.parser.callbacks().clipboard == text.as_bytes());
    }

    /// How often the bell has rung.
    pub fn bells(&self) -> usize {
        self.display.lock().parser.callbacks().bells
    }

    #[track_caller]
    fn wait_on(&self, what: &str, mut shows: impl FnMut(&Display) -> bool) {
        let shown = self.display.wait_for(|display| {
            let shown = shows(display);
            (shown || display.closed).then_some(shown)
        });
        assert!(shown == Some(true), "the terminal never showed {what:?}\n--- terminal\n{}", self.text());
    }

    /// Waits for the program's end and its last output. The status is as a shell reports it.
    #[track_caller]
    pub fn wait(&mut self) -> i32 {
        let drawn = self.display.wait_for(|display| display.closed.then_some(()));
        let Some(status) = drawn.and_then(|()| poll(|| self.child.try_wait().unwrap())) else {
            panic!("the program hung, or left a process that holds its terminal\n--- terminal\n{}", self.text());
        };
        status.code().or(status.signal().map(|signal| 128 + signal)).unwrap()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl vt100::Callbacks for Window {
    fn audible_bell(&mut self, _: &mut Screen) {
        self.bells += 1;
    }

    fn copy_to_clipboard(&mut self, _: &mut Screen, _selection: &[u8], base64: &[u8]) {
        self.clipboard = BASE64_STANDARD.decode(base64).unwrap();
    }

    fn set_window_title(&mut self, _: &mut Screen, title: &[u8]) {
        self.title = String::from_utf8_lossy(title).into();
    }

    fn unhandled_csi(&mut self, screen: &mut Screen, prefix: Option<u8>, _: Option<u8>, params: &[&[u16]], last: char) {
        let (row, column) = screen.cursor_position();
        match (prefix, params, last) {
            (None, [[6]], 'n') => self.replies += &format!("\x1b[{};{}R", row + 1, column + 1),
            // Programs ask what the terminal is to learn that their other queries will get no answer.
            (None, _, 'c') => self.replies += "\x1b[?62c",
            _ => {}
        }
    }
}

fn draw(mut master: File, display: &Watched<Display>) {
    let mut buffer = [0; 16 * 1024];
    while let Ok(count @ 1..) = master.read(&mut buffer) {
        let replies = display.update(|display| {
            display.parser.process(&buffer[..count]);
            std::mem::take(&mut display.parser.callbacks_mut().replies)
        });
        master.write_all(replies.as_bytes()).ok();
    }
    display.update(|display| display.closed = true);
}

fn size(cells: u16) -> NonZeroU16 {
    cells.try_into().expect("a terminal has at least one cell")
}

fn set_size(master: &File, rows: u16, columns: u16) {
    tcsetwinsize(master, Winsize { ws_row: rows, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
}

fn rows(screen: &Screen) -> impl Iterator<Item = String> {
    screen.rows(0, screen.size().1.get())
}

fn scrolled_rows(screen: &Screen) -> impl Iterator<Item = String> + use<> {
    let (mut view, height) = (screen.clone(), usize::from(screen.size().0.get()));
    (1..=screen.scrollback_len()).rev().step_by(height).flat_map(move |above| {
        view.set_scrollback(above);
        rows(&view).take(above).collect::<Vec<_>>()
    })
}

fn all_text(screen: &Screen) -> String {
    join(scrolled_rows(screen).chain(rows(screen)))
}

fn join(rows: impl Iterator<Item = String>) -> String {
    rows.map(|row| row.trim_end().to_owned() + "\n").collect::<String>().trim_end().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell(script: &str, rows: u16) -> Terminal {
        let mut command = Command::new("bash");
        command.args(["-c", script]);
        Terminal::spawn(command, rows, 20)
    }

    #[test]
    fn rows_scroll_off_the_screen_in_order() {
        let mut terminal = shell("seq 9; exit 4", 3);
        assert_eq!(terminal.wait(), 4);
        assert_eq!((terminal.scrollback(), terminal.screen()), ("1\n2\n3\n4\n5\n6\n7".into(), "8\n9".into()));
    }

    #[test]
    fn the_program_learns_the_cursor_and_a_new_size() {
        let query = r"stty -echo -icanon; printf 'a\nbc\033[6n'; read -rd R at; echo ${at#*[}";
        let mut terminal = shell(&format!("{query}; read -r; stty size; exec cat"), 9);
        terminal.wait_for_ending("bc2;3");
        assert!(terminal.is_raw());
        terminal.resize(7, 33);
        terminal.send(key::ENTER);
        terminal.wait_for_ending("7 33");
        terminal.signal(Signal::TERM);
        assert_eq!(terminal.wait(), 143);
    }
}
