//! The ancestor of every process that kioku starts. When the server's socket closes it ends them all.

use std::collections::{BTreeMap, VecDeque};
use std::ffi::OsString;
use std::io::{self, PipeReader};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Instant;

use rustix::process::{Pid, Signal, getsid, kill_process};

use super::{CONTROL_FD, inherited};
use crate::linux::{self, Program, Reaper};
use crate::receipt::{self, END_LIMIT, Receipt};
use crate::wire::{self, ToSupervisor};

/// Enough to cover any operation whose outcome the server had not yet stored.
const FINISHED_KEPT: usize = 256;

struct Supervisor {
    reaper: Reaper,
    lifeline: PipeReader,
    binary: OwnedFd,
    /// The launched processes that are not yet reaped, so their IDs are still safe to signal.
    launchers: BTreeMap<u64, Pid>,
    /// A runner and its keepers stay in their launcher's session. A child in any other has lost its owner.
    sessions: Vec<Pid>,
    running: Vec<String>,
    finished: VecDeque<String>,
}

/// The server passes the locked lock file as standard output, which therefore stays open to the end.
pub fn run(stem: &Path) -> io::Result<()> {
    let control = UnixStream::from(inherited(CONTROL_FD)?);
    linux::close_from(3);
    rustix::process::setsid()?;
    let (lifeline, _held_until_exit) = io::pipe()?;
    let mut supervisor = Supervisor {
        reaper: Reaper::new(c"kioku-super")?,
        binary: linux::open_own_binary()?,
        lifeline,
        launchers: BTreeMap::new(),
        sessions: Vec::new(),
        running: Vec::new(),
        finished: VecDeque::new(),
    };
    // The server's death and a failure of our own end the same way.
    let _ = supervisor.serve(&control);
    drop(control);
    let confirmed = supervisor.end_everything();
    let (finished, ended) = (supervisor.finished.into(), supervisor.running);
    let saved =
        Receipt { path: stem.with_extension("json"), boot_id: linux::boot_id(), confirmed, finished, ended }.save();
    receipt::clean_up(stem);
    match saved {
        _ if !confirmed => Err(io::Error::other("some processes could not be ended")),
        // The home was deleted, so nobody is left to read it.
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        saved => saved,
    }
}

impl Supervisor {
    fn serve(&mut self, control: &UnixStream) -> io::Result<()> {
        loop {
            let wake = self.reaper.wait([Some(control.as_fd())], None)?;
            if wake.terminated {
                return Ok(());
            }
            if wake.children {
                self.reap();
                linux::release_code_pages();
            }
            if wake.readable[0] {
                let (message, fds) = wire::receive(control)?;
                self.handle(message, &fds);
            }
        }
    }

    fn handle(&mut self, message: ToSupervisor, fds: &[OwnedFd]) {
        match message {
            ToSupervisor::Launch { id, argv } => {
                self.launch(id, &argv, fds);
                linux::release_code_pages();
            }
            ToSupervisor::Release { id } => {
                if let Some(launcher) = self.launchers.get(&id) {
                    let _ = kill_process(*launcher, Signal::KILL);
                }
            }
            ToSupervisor::Began(label) => self.running.push(label),
            ToSupervisor::Finished(label) => {
                if let Some(at) = self.running.iter().position(|known| *known == label) {
                    self.running.remove(at);
                }
                if self.finished.len() == FINISHED_KEPT {
                    self.finished.pop_front();
                }
                self.finished.push_back(label);
            }
        }
    }

    fn launch(&mut self, id: u64, argv: &[OsString], fds: &[OwnedFd]) {
        let [control, errors] = fds else { return };
        let fds = [control.as_fd(), errors.as_fd(), errors.as_fd(), self.lifeline.as_fd(), self.binary.as_fd()];
        match (Program { argv, env: &BTreeMap::new(), cwd: "/".as_ref(), fds: &fds, dies_with_us: false }).start() {
            Ok(pid) => {
                self.launchers.insert(id, pid);
                self.sessions.push(pid);
            }
            Err(failure) => {
                let _ = rustix::io::write(errors, format!("cannot start {argv:?}: {failure:?}").as_bytes());
            }
        }
    }

    fn reap(&mut self) {
        self.reaper.reap(|pid, _| self.launchers.retain(|_, launcher| *launcher != pid));
        let mut in_use = Vec::new();
        self.reaper.kill_children(|child| {
            let session = getsid(Some(child)).ok().filter(|session| self.sessions.contains(session));
            in_use.extend(session);
            session.is_none()
        });
        self.sessions = in_use;
    }

    fn end_everything(&self) -> bool {
        let deadline = Instant::now() + END_LIMIT;
        while self.reaper.reap(|_, _| ()) {
            self.reaper.kill_children(|_| true);
            let Some(left) = deadline.checked_duration_since(Instant::now()) else { return false };
            let _ = self.reaper.wait([], Some(left));
        }
        true
    }
}
