//! Runs one job at a time. As a subreaper it inherits the job's orphans, so its children are all of the job.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;

use rustix::process::Pid;

use crate::linux::{self, Program, Reaper};
use crate::wire::{self, FromKeeper, ToKeeper};

struct Keeper<'a> {
    socket: &'a UnixStream,
    reaper: Reaper,
    /// Set until it is reaped, so it is always safe to signal.
    main: Option<Pid>,
    busy: bool,
    ending: bool,
}

pub fn run(socket: &UnixStream, lifeline: BorrowedFd<'_>) -> io::Result<()> {
    let mut keeper = Keeper { socket, reaper: Reaper::new(c"kioku-keeper")?, main: None, busy: false, ending: false };
    let mut leaving = false;
    while keeper.busy || !leaving {
        let watched = [socket.as_fd(), lifeline].map(|fd| (!leaving).then_some(fd));
        let wake = keeper.reaper.wait(watched, None)?;
        match wake.readable {
            [_, true] => leaving = true,
            [true, _] => match wire::receive(socket) {
                Ok((message, fds)) => keeper.handle(message, fds),
                Err(_) => leaving = true,
            },
            _ => {}
        }
        if wake.children {
            keeper.reap();
        }
        // Each death hands us the next generation, and wakes us to kill that.
        if keeper.busy && (keeper.ending || leaving) {
            keeper.reaper.kill_children(|_| true);
        }
    }
    Ok(())
}

impl Keeper<'_> {
    fn handle(&mut self, message: ToKeeper, fds: Vec<OwnedFd>) {
        match message {
            ToKeeper::Start { argv, env, cwd } => {
                let fds: Vec<_> = fds.iter().map(AsFd::as_fd).collect();
                match (Program { argv: &argv, env: &env, cwd: &cwd, fds: &fds, dies_with_us: true }).start() {
                    Ok(pid) => {
                        (self.main, self.busy, self.ending) = (Some(pid), true, false);
                        let process = linux::open_process(pid);
                        self.tell(&FromKeeper::Started, process.as_ref().map(AsFd::as_fd).as_slice());
                    }
                    Err(failure) => self.tell(&FromKeeper::NotStarted(failure), &[]),
                }
            }
            ToKeeper::Signal { signal, group } => {
                if let Some(pid) = self.main.map(Pid::as_raw_pid) {
                    // SAFETY: a plain system call, which refuses an unknown signal.
                    unsafe { libc::kill(if group { -pid } else { pid }, signal) };
                }
            }
            ToKeeper::EndTree => self.ending = true,
        }
    }

    fn reap(&mut self) {
        let mut main_exit = None;
        let alone = !self.reaper.reap(|pid, exit| {
            if self.main.take_if(|main| *main == pid).is_some() {
                main_exit = Some(exit);
            }
        });
        match main_exit {
            Some(exit) => self.tell(&FromKeeper::Exited { exit, alone }, &[]),
            None if alone && self.busy => self.tell(&FromKeeper::Empty, &[]),
            None => {}
        }
        self.busy = !alone;
    }

    /// If the server has gone, the next read says so.
    fn tell(&self, message: &FromKeeper, fds: &[BorrowedFd<'_>]) {
        let _ = wire::send(self.socket, message, fds);
    }
}
