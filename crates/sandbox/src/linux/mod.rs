//! The calls that only Linux has. A port to another system replaces this module.

pub mod landlock;
mod program;
mod reaper;
mod seccomp;

use std::ffi::{c_int, c_void};
use std::fs;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd, RawFd};

use rustix::process::{DumpableBehavior, Pid, PidfdFlags};
use rustix::thread::{CapabilitySet, CapabilitySets};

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

/// Unmaps the code and constants that rare work touched. The few pages that a helper's loop needs fault back in.
pub fn release_code_pages() {
    unsafe extern "C" fn release(info: *mut libc::dl_phdr_info, _: usize, _: *mut c_void) -> c_int {
        // SAFETY: the loader passes valid headers. A read-only segment has no private changes to lose.
        unsafe {
            let (info, page) = (&*info, libc::sysconf(libc::_SC_PAGESIZE) as usize);
            for segment in std::slice::from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into()) {
                if segment.p_type == libc::PT_LOAD && segment.p_flags & libc::PF_W == 0 {
                    let start = (info.dlpi_addr + segment.p_vaddr) as usize;
                    let (first, end) = (start.next_multiple_of(page), (start + segment.p_memsz as usize) / page * page);
                    libc::madvise(first as *mut c_void, end.saturating_sub(first), libc::MADV_DONTNEED);
                }
            }
        }
        0
    }
    // SAFETY: the callback keeps to the contract above.
    unsafe { libc::dl_iterate_phdr(Some(release), std::ptr::null_mut()) };
}
