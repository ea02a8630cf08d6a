//! The three small processes. Each is one thread around `poll`, with every signal blocked.

mod keeper;
mod runner;
mod supervisor;

use std::io;
use std::os::fd::{FromRawFd, OwnedFd, RawFd};

pub(crate) const SUPERVISOR_FLAG: &str = "--internal-supervisor";
pub(crate) const RUNNER_FLAG: &str = "--internal-runner";

/// Each helper's socket to the server.
const CONTROL_FD: RawFd = 0;
/// A runner's end of a pipe that closes when the supervisor dies.
const LIFELINE_FD: RawFd = 3;
/// The kioku binary, open in a runner's launcher. It is still the same program after an upgrade replaces the file.
pub(crate) const BINARY_FD: RawFd = 4;

/// Call this first in `main`. If this process was started as a helper, it does that job and never returns.
pub fn run_helper_if_asked() {
    let mut args = std::env::args_os().skip(1);
    let result = match (args.next(), args.next()) {
        (Some(flag), Some(stem)) if flag == SUPERVISOR_FLAG => supervisor::run(stem.as_ref()),
        (Some(flag), None) if flag == RUNNER_FLAG => runner::run(),
        _ => return,
    };
    exit(result)
}

/// Makes a test or benchmark binary, which has no `main` of ours, act as the helpers too. Use it once in each binary.
#[macro_export]
macro_rules! helper_in_tests {
    () => {
        const _: () = {
            #[used]
            #[unsafe(link_section = ".init_array")]
            static HOOK: extern "C" fn() = {
                extern "C" fn hook() {
                    $crate::run_helper_if_asked();
                }
                hook
            };
        };
    };
}

fn exit(result: io::Result<()>) -> ! {
    use io::Write;
    if let Err(error) = &result {
        let _ = writeln!(io::stderr(), "kioku: {error}");
    }
    std::process::exit(result.is_err().into())
}

/// Takes a descriptor that the parent passed, keeping it from our own children. Call it once for each.
fn inherited(fd: RawFd) -> io::Result<OwnedFd> {
    // SAFETY: setting a flag on a number that is not open only fails.
    if unsafe { libc::fcntl(fd, libc::F_SETFD, libc::FD_CLOEXEC) } < 0 {
        return Err(io::Error::other("this flag is for kioku's own use"));
    }
    // SAFETY: it is open, and a helper starts before any other code could have claimed it.
    Ok(unsafe { OwnedFd::from_raw_fd(fd) })
}
