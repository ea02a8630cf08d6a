//! The calls that only Linux has. A port to another system replaces this module.

mod code_pages;
pub mod landlock;
mod program;
mod reaper;
mod seccomp;

use std::fs;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd, RawFd};

use rustix::process::{DumpableBehavior, Pid, PidfdFlags};
use rustix::thread::{CapabilitySet, CapabilitySets};

pub use code_pages::{map_code_in_pieces, release_code_pages};
pub use program::Program;
pub use reaper::Reaper;
pub use seccomp::Filter;

/// Runs this very program, even after its file has been replaced.
pub const OWN_BINARY: &str = "/proc/self/exe";

/// Differs after each reboot, which proves that every earlier process has ended.
pub fn boot_id() -> Option<String> {
    fs::read_to_string("/proc/sys/kernel/random/boot_id").ok().map(|id| id.trim().to_owned())
}

pub fn open_own_binary() -> io::Result<OwnedFd> {
    Ok(fs::File::open(OWN_BINARY)?.into())
}

pub fn path_of_fd(fd: RawFd) -> String {
    format!("/proc/self/fd/{fd}")
}

pub fn open_process(pid: Pid) -> Option<OwnedFd> {
    rustix::process::pidfd_open(pid, PidfdFlags::empty()).ok()
}

/// The ID as we see it, which differs from the one inside the sandbox. `None` once the process is reaped.
pub fn process_id(process: &OwnedFd) -> Option<u32> {
    let info = fs::read_to_string(format!("/proc/self/fdinfo/{}", process.as_raw_fd())).ok()?;
    info.lines().find_map(|line| line.strip_prefix("Pid:"))?.trim().parse().ok()
}

pub fn parent_of(pid: u32) -> Option<u32> {
    // A process chooses its own name, which may hold brackets and need not be UTF-8.
    let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
    String::from_utf8_lossy(&stat).rsplit_once(')')?.1.split_whitespace().nth(1)?.parse().ok()
}

/// Closes whatever a helper inherited by accident. Call it before opening anything.
pub fn close_from(first: RawFd) {
    // SAFETY: nothing in this process owns these descriptors yet.
    if unsafe { libc::syscall(libc::SYS_close_range, first, RawFd::MAX, 0) } != 0 {
        // SAFETY: as above, for kernels before 5.9.
        (first..1024).for_each(|fd| _ = unsafe { libc::close(fd) });
    }
}

/// Restricts this process and all that it starts.
pub fn confine_self(drop_privileges: bool, ruleset: Option<&OwnedFd>, filter: Option<Filter>) -> io::Result<()> {
    if drop_privileges {
        // Commands run as the same user, and must not trace us or take our sockets through /proc.
        rustix::process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
        // This also stops root from getting its capabilities back at the next exec.
        rustix::thread::set_no_new_privs(true)?;
        let none = CapabilitySet::empty();
        rustix::thread::set_capabilities(None, CapabilitySets { effective: none, permitted: none, inheritable: none })?;
    }
    ruleset.map(landlock::enter).transpose()?;
    filter.map(Filter::install).transpose()?;
    Ok(())
}
