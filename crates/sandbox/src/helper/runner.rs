//! Enters one policy's sandbox once, and forks keepers inside it. Under bubblewrap it is process 1 there, so commands
//! cannot kill it, and its death ends them.

use std::collections::HashMap;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;

use rustix::process::{Pid, Signal, kill_process};

use super::{BINARY_FD, CONTROL_FD, LIFELINE_FD, exit, inherited, keeper};
use crate::linux::{self, Reaper};
use crate::wire::{self, FromKeeper, ToRunner};

pub fn run() -> io::Result<()> {
    let control = UnixStream::from(inherited(CONTROL_FD)?);
    let lifeline = inherited(LIFELINE_FD)?;
    linux::close_from(BINARY_FD);
    let reaper = Reaper::new(c"kioku-runner")?;
    // We keep each keeper's socket open too, to answer for it if it is killed.
    let mut keepers: HashMap<Pid, UnixStream> = HashMap::new();
    let mut orphaned = Vec::new();
    let mut leaving = false;
    loop {
        let watched = [control.as_fd(), lifeline.as_fd()].map(|fd| (!leaving).then_some(fd));
        let [asked, supervisor_gone] = reaper.wait(watched, None)?.readable;
        leaving |= supervisor_gone;
        match (asked && !leaving).then(|| wire::receive(&control)) {
            None => {}
            Some(Err(_)) => leaving = true,
            Some(Ok((ToRunner::Confine { drop_privileges, filter }, ruleset))) => {
                let outcome = linux::confine_self(drop_privileges, ruleset.first(), filter);
                wire::send(&control, &outcome.as_ref().map_err(ToString::to_string), &[])?;
                outcome?;
            }
            Some(Ok((ToRunner::AddKeeper, mut fds))) => {
                let Some(socket) = fds.pop().map(UnixStream::from) else { continue };
                match fork() {
                    Ok(Some(pid)) => drop(keepers.insert(pid, socket)),
                    Ok(None) => become_keeper((control, keepers, orphaned, reaper), &socket, &lifeline),
                    // Closing the socket tells the server.
                    Err(_) => {}
                }
            }
        }
        let has_children = reaper.reap(|pid, _| orphaned.extend(keepers.remove(&pid)));
        if (leaving || !orphaned.is_empty())
            && reaper.kill_children(|child| leaving || !keepers.contains_key(&child)) == 0
        {
            for socket in orphaned.drain(..) {
                let _ = wire::send(&socket, &FromKeeper::Swept, &[]);
            }
        }
        // A command can stop its keeper, which wakes us. A stopped keeper could not end its job.
        keepers.keys().for_each(|keeper| _ = kill_process(*keeper, Signal::CONT));
        if leaving && !has_children {
            return Ok(());
        }
        if !keepers.is_empty() {
            linux::release_code_pages();
        }
    }
}

fn become_keeper(runner_state: impl Sized, socket: &UnixStream, lifeline: &OwnedFd) -> ! {
    drop(runner_state);
    exit(keeper::run(socket, lifeline.as_fd()))
}

/// `None` in the child.
fn fork() -> io::Result<Option<Pid>> {
    // SAFETY: a runner has one thread, so the child may go on running any code.
    match unsafe { libc::fork() } {
        ..0 => Err(io::Error::last_os_error()),
        pid => Ok(Pid::from_raw(pid)),
    }
}
