//! One run of the user's own `ssh`.

use std::io::{self, BufRead, BufReader, IsTerminal, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, Result};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;
use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use super::Host;
use super::errand::{Errand, Greeting, Process, VERSION};

/// A link that has been silent for half a minute counts as dropped.
const OPTIONS: [&str; 5] =
    ["ServerAliveInterval=10", "ServerAliveCountMax=3", "ConnectTimeout=30", "EscapeChar=none", "RemoteCommand=none"];
const SSH_FAILED: i32 = 255;
const NOT_FOUND: i32 = 127;
const MAX_LINE_BYTES: u64 = 64 << 10;

pub struct Ssh<'a> {
    host: &'a Host,
    with_terminal: bool,
    sender: Sender<News>,
    news: Receiver<News>,
}

pub enum Ending {
    Exited(u8),
    /// By a signal here.
    Cancelled,
    /// ssh failed before kioku answered.
    Unreached,
    Dropped(Process),
}

enum News {
    Greeted(Greeting),
    Signal(i32),
    OutputEnded,
}

impl<'a> Ssh<'a> {
    pub fn new(host: &'a Host, with_terminal: bool) -> Result<Self> {
        let (sender, news) = mpsc::channel();
        let mut signals = Signals::new([SIGINT, SIGTERM, SIGHUP]).map_err(|cause| Error::io("catch signals", cause))?;
        let notify = sender.clone();
        std::thread::spawn(move || signals.forever().try_for_each(|signal| notify.send(News::Signal(signal))).ok());
        Ok(Self { host, with_terminal, sender, news })
    }

    pub fn run(&self, errand: &Errand) -> Result<Ending> {
        // A command that is given no terminal would wait for the end of what is typed.
        let is_unread = !self.with_terminal && io::stdin().is_terminal();
        let input = if is_unread { Stdio::null() } else { Stdio::inherit() };
        let mut child = self.spawn(errand, input, Stdio::piped())?;
        let (output, sender) = (child.stdout.take(), self.sender.clone());
        std::thread::spawn(move || {
            output.and_then(|output| relay(BufReader::new(output), &sender).ok());
            sender.send(News::OutputEnded).ok();
        });
        let (greeting, is_cancelled) = self.attend(&child);
        let status = child.wait().map_err(|cause| Error::io("wait for ssh", cause))?.code();
        match (greeting, status.filter(|status| *status != SSH_FAILED)) {
            _ if is_cancelled => Ok(Ending::Cancelled),
            (Some(greeting), _) if !greeting.accepted => Err(self.other_version(&greeting.version)),
            (Some(_), Some(status)) => Ok(Ending::Exited(status as u8)),
            (Some(greeting), None) => Ok(Ending::Dropped(greeting.process)),
            (None, Some(status)) => Err(self.no_kioku(status)),
            (None, None) => Ok(Ending::Unreached),
        }
    }

    pub fn is_cancelled_within(&self, time: Duration) -> bool {
        self.news.recv_timeout(time).is_ok()
    }

    /// Until the output ends. The first Ctrl-C goes to the command there, and any other signal ends ssh.
    fn attend(&self, ssh: &Child) -> (Option<Greeting>, bool) {
        let (mut greeting, mut is_cancelled, mut may_interrupt) = (None, false, !self.with_terminal);
        for news in &self.news {
            match (news, greeting.as_ref().map(|greeting: &Greeting| greeting.process)) {
                (News::OutputEnded, _) => break,
                (News::Greeted(received), _) => greeting = Some(received),
                (News::Signal(SIGINT), Some(command)) if may_interrupt => {
                    may_interrupt = false;
                    if let Ok(mut second) = self.spawn(&Errand::Interrupt(command), Stdio::null(), Stdio::null()) {
                        std::thread::spawn(move || second.wait());
                    }
                }
                (News::Signal(_), _) => {
                    is_cancelled = true;
                    kill_process(Pid::from_child(ssh), Signal::TERM).ok();
                }
            }
        }
        (greeting, is_cancelled)
    }

    fn spawn(&self, errand: &Errand, input: Stdio, output: Stdio) -> Result<Child> {
        let mut ssh = Command::new("ssh");
        ssh.arg(if self.with_terminal { "-t" } else { "-T" }).args(OPTIONS.iter().flat_map(|option| ["-o", option]));
        ssh.arg("--").arg(self.host.to_string()).arg(errand.shell_command()?).stdin(input).stdout(output);
        // SAFETY: `signal` is async-signal-safe. Ctrl-C reaches the whole process group, and must not end the link.
        unsafe {
            ssh.pre_exec(|| {
                libc::signal(libc::SIGINT, libc::SIG_IGN);
                Ok(())
            });
        }
        ssh.spawn().map_err(|cause| Error::io("run ssh", cause).hint("`--host` needs OpenSSH's client on the PATH."))
    }

    fn no_kioku(&self, status: i32) -> Error {
        let host = self.host;
        let error = match status {
            NOT_FOUND => Error::new(Code::NotFound, format!("kioku was not found on {host}")),
            _ => Error::new(Code::ServerUnavailable, format!("kioku did not start on {host} (exit status {status})")),
        };
        error.hint(format!("Install kioku {VERSION} there, on the PATH that your login shell's profile sets."))
    }

    fn other_version(&self, theirs: &str) -> Error {
        let (host, theirs) = (self.host, one_line(theirs, 40));
        Error::new(Code::VersionMismatch, format!("{host} has kioku {theirs}, and this is {VERSION}; nothing was run"))
            .hint(format!("Install the same version on both, or log in with `ssh {host}` and run kioku there."))
    }
}

/// What precedes the greeting is the login's noise. What follows it is the command's output.
fn relay(mut output: impl BufRead, sender: &Sender<News>) -> io::Result<()> {
    loop {
        let mut line = Vec::new();
        if output.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        let found = Greeting::find_in(&line);
        pass_on(io::stderr().as_fd(), found.as_ref().map_or(&line[..], |(noise, _)| noise));
        if let Some((_, greeting)) = found {
            sender.send(News::Greeted(greeting)).ok();
            break;
        }
    }
    while let bytes @ [_, ..] = output.fill_buf()? {
        pass_on(io::stdout().as_fd(), bytes);
        let length = bytes.len();
        output.consume(length);
    }
    Ok(())
}

/// ssh makes a pipe that we share with it non-blocking. A reader that has gone, as `head` does, is no reason to stop.
fn pass_on(stream: BorrowedFd<'_>, mut bytes: &[u8]) {
    while !bytes.is_empty() {
        match rustix::io::write(stream, bytes) {
            Ok(length) => bytes = &bytes[length..],
            Err(Errno::AGAIN | Errno::INTR) => _ = poll(&mut [PollFd::new(&stream, PollFlags::OUT)], None),
            Err(_) => return,
        }
    }
}
