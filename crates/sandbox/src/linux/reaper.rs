//! Makes a helper the parent of its orphaned descendants, and lets it wait for them and kill them.

use std::ffi::CStr;
use std::os::fd::{AsFd, BorrowedFd, FromRawFd, OwnedFd};
use std::time::Duration;
use std::{fs, io, mem, ptr};

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, kill_process_group};

use crate::Exit;

pub struct Reaper {
    signals: OwnedFd,
}

pub struct Wake<const N: usize> {
    /// Readable or closed.
    pub readable: [bool; N],
    pub children: bool,
    pub terminated: bool,
}

impl Reaper {
    /// Also blocks every signal and resets its handling, so that a child needs only to unblock them.
    pub fn new(name: &CStr) -> io::Result<Self> {
        rustix::thread::set_name(name)?;
        rustix::process::set_child_subreaper(Some(getpid()))?;
        // SAFETY: every pointer is to a local of the right size, and a zeroed action is the default one.
        let signals = unsafe {
            let mut set = mem::zeroed();
            libc::sigfillset(&mut set);
            libc::sigprocmask(libc::SIG_SETMASK, &set, ptr::null_mut());
            for signal in 1..=64 {
                // The raw call, as the C library refuses to reset the two signals that it reserves.
                libc::syscall(libc::SYS_rt_sigaction, signal, [0u64; 4].as_ptr(), 0usize, 8usize);
            }
            libc::sigemptyset(&mut set);
            libc::sigaddset(&mut set, libc::SIGCHLD);
            libc::sigaddset(&mut set, libc::SIGTERM);
            match libc::signalfd(-1, &set, libc::SFD_CLOEXEC | libc::SFD_NONBLOCK) {
                ..0 => return Err(io::Error::last_os_error()),
                fd => OwnedFd::from_raw_fd(fd),
            }
        };
        Ok(Self { signals })
    }

    pub fn wait<const N: usize>(
        &self,
        fds: [Option<BorrowedFd<'_>>; N],
        limit: Option<Duration>,
    ) -> io::Result<Wake<N>> {
        let all = fds.iter().flatten().copied().chain([self.signals.as_fd()]);
        let mut polled: Vec<_> = all.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN)).collect();
        let limit = limit.and_then(|limit| Timespec::try_from(limit).ok());
        rustix::io::retry_on_intr(|| rustix::event::poll(&mut polled, limit.as_ref()))?;
        let mut ready = polled.iter().map(|fd| !fd.revents().is_empty());
        let readable = fds.map(|fd| fd.is_some() && ready.next() == Some(true));

        const RECORD: usize = size_of::<libc::signalfd_siginfo>();
        let mut records = [0; 2 * RECORD];
        let length = if ready.next() == Some(true) { rustix::io::read(&self.signals, &mut records)? } else { 0 };
        let got =
            |signal: i32| records[..length].chunks(RECORD).any(|record| record.starts_with(&signal.to_ne_bytes()));
        Ok(Wake { readable, children: got(libc::SIGCHLD), terminated: got(libc::SIGTERM) })
    }

    /// Collects the children that have ended, and says whether any is left.
    pub fn reap(&self, mut ended: impl FnMut(Pid, Exit)) -> bool {
        loop {
            match rustix::process::wait(WaitOptions::NOHANG) {
                Ok(Some((pid, status))) => {
                    let signal = status.terminating_signal().map(Exit::Signal);
                    ended(pid, status.exit_status().map(Exit::Code).or(signal).unwrap_or(Exit::Lost));
                }
                other => return !matches!(other, Err(Errno::CHILD)),
            }
        }
    }

    /// Kills the chosen children and returns their number. Only we can reap them, so no ID can have been reused.
    pub fn kill_children(&self, mut chosen: impl FnMut(Pid) -> bool) -> usize {
        let mut doomed = children();
        doomed.retain(|child| chosen(*child));
        for child in &doomed {
            // Taking the whole group at once outruns a process that keeps forking.
            let _ = kill_process_group(*child, Signal::KILL);
            let _ = kill_process(*child, Signal::KILL);
        }
        doomed.len()
    }
}

fn children() -> Vec<Pid> {
    let ids: Vec<u32> = match fs::read_to_string("/proc/thread-self/children") {
        Ok(list) => list.split_whitespace().filter_map(|id| id.parse().ok()).collect(),
        // Some kernels are built without that file.
        Err(_) => (fs::read_dir("/proc").into_iter().flatten().flatten())
            .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
            .filter(|id| super::parent_of(*id) == Some(std::process::id()))
            .collect(),
    };
    ids.into_iter().filter_map(|id| Pid::from_raw(id as i32)).collect()
}
