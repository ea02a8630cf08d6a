//! Starts a program without copying our address space. `posix_spawn` cannot set a parent-death signal.

use std::collections::BTreeMap;
use std::ffi::{CString, OsStr, OsString, c_char, c_int, c_void};
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, BorrowedFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::{io, ptr};

use rustix::process::{Pid, WaitOptions};

use crate::wire::StartFailure;

const DEFAULT_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

/// It starts in a session of its own, so with no controlling terminal, and with no signal blocked.
pub struct Program<'a> {
    pub argv: &'a [OsString],
    pub env: &'a BTreeMap<String, String>,
    pub cwd: &'a OsStr,
    /// These become its descriptors, from 0 up.
    pub fds: &'a [BorrowedFd<'a>],
    pub dies_with_us: bool,
}

/// All that the child needs, made beforehand as it may not allocate.
struct Prepared {
    candidates: Vec<CString>,
    argv: Vec<*const c_char>,
    env: Vec<*const c_char>,
    cwd: CString,
    fds: Vec<RawFd>,
    dies_with_us: bool,
    failure: Option<StartFailure>,
}

impl Program<'_> {
    /// Only for a helper, whose [`super::Reaper`] has blocked every signal.
    pub fn start(&self) -> Result<Pid, StartFailure> {
        let argv = c_strings(self.argv.iter().map(|arg| arg.as_bytes()))?;
        let env = c_strings(self.env.iter().map(|(name, value)| [name.as_bytes(), b"=", value.as_bytes()].concat()))?;
        let pointers = |strings: &[CString]| strings.iter().map(|text| text.as_ptr()).chain([ptr::null()]).collect();
        let mut prepared = Prepared {
            candidates: self.candidates()?,
            argv: pointers(&argv),
            env: pointers(&env),
            cwd: CString::new(self.cwd.as_bytes()).map_err(|_| StartFailure::Directory(libc::EINVAL))?,
            fds: self.fds.iter().map(AsRawFd::as_raw_fd).collect(),
            dies_with_us: self.dies_with_us,
            failure: None,
        };
        let mut stack = [MaybeUninit::<u128>::uninit(); 1024];
        let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
        // SAFETY: we are suspended until the child execs or exits, so it alone uses `stack` and `prepared`.
        let pid = unsafe { libc::clone(child, stack.as_mut_ptr_range().end.cast(), flags, (&raw mut prepared).cast()) };
        let pid = Pid::from_raw(pid.max(0)).ok_or_else(|| StartFailure::Program(errno()))?;
        let Some(failure) = prepared.failure else { return Ok(pid) };
        let _ = rustix::process::waitpid(Some(pid), WaitOptions::empty());
        Err(failure)
    }

    fn candidates(&self) -> Result<Vec<CString>, StartFailure> {
        let name = self.argv.first().ok_or(StartFailure::Program(libc::ENOENT))?.as_bytes();
        if name.is_empty() || name.contains(&b'/') {
            return c_strings([name]);
        }
        let folders = self.env.get("PATH").map_or(DEFAULT_PATH, String::as_str).split(':');
        c_strings(folders.filter(|folder| !folder.is_empty()).map(|folder| [folder.as_bytes(), b"/", name].concat()))
    }
}

extern "C" fn child(prepared: *mut c_void) -> c_int {
    // SAFETY: `start` passed this pointer and waits for us.
    let prepared = unsafe { &mut *prepared.cast::<Prepared>() };
    prepared.failure = Some(prepared.exec());
    127
}

impl Prepared {
    fn exec(&mut self) -> StartFailure {
        // SAFETY: only system calls, on strings and arrays that are terminated and outlive the child.
        unsafe {
            libc::setsid();
            if self.dies_with_us {
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong);
            }
            // First move each descriptor out of the range that is about to be overwritten.
            let count = self.fds.len() as RawFd;
            for fd in self.fds.iter_mut().filter(|fd| **fd < count) {
                *fd = libc::fcntl(*fd, libc::F_DUPFD_CLOEXEC, count);
            }
            if (0..).zip(&self.fds).any(|(target, fd)| libc::dup2(*fd, target) < 0) {
                return StartFailure::Program(errno());
            }
            if libc::chdir(self.cwd.as_ptr()) != 0 {
                return StartFailure::Directory(errno());
            }
            libc::sigprocmask(libc::SIG_SETMASK, &std::mem::zeroed(), ptr::null_mut());
            let mut reason = libc::ENOENT;
            for path in &self.candidates {
                libc::execve(path.as_ptr(), self.argv.as_ptr(), self.env.as_ptr());
                match errno() {
                    libc::ENOENT | libc::ENOTDIR => {}
                    libc::EACCES if libc::access(path.as_ptr(), libc::F_OK) != 0 => {}
                    libc::EACCES => reason = libc::EACCES,
                    other => return StartFailure::Program(other),
                }
            }
            StartFailure::Program(reason)
        }
    }
}

fn c_strings(texts: impl IntoIterator<Item = impl Into<Vec<u8>>>) -> Result<Vec<CString>, StartFailure> {
    texts.into_iter().map(|text| CString::new(text).map_err(|_| StartFailure::Program(libc::EINVAL))).collect()
}

fn errno() -> i32 {
    io::Error::last_os_error().raw_os_error().unwrap_or(libc::EIO)
}
