//! Landlock rulesets. The server builds one, and passes it to the runner that enters it.
//!
//! Landlock can only allow a whole tree. To leave a hole in one, we allow each neighbour of the way to the hole.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access as _, AccessFs, BitFlags, PathBeneath, Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr, Scope,
};
use rustix::fs::{FileType, Mode, OFlags};

use crate::policy::{Access, Layout};

/// Before this version, any readable file could be truncated.
const OLDEST_VERSION: i64 = 3;
pub const SIGNALS_VERSION: i64 = 6;
pub const SOCKETS_VERSION: i64 = 9;
const RIGHTS: ABI = ABI::V9;

const DEVICES: &[&str] = &["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"];
/// Shared with the user's other processes, so only for `development`.
const SHARED_DEVICES: &[&str] = &["/dev/ptmx", "/dev/pts", "/dev/shm"];

pub fn version() -> Result<i64, String> {
    // SAFETY: with the flag 1, this call only returns the version.
    match unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, 1usize) } {
        ..=0 => Err("Landlock is not enabled in this kernel".into()),
        1..OLDEST_VERSION => Err("this kernel's Landlock is older than that of Linux 6.2".into()),
        version => Ok(version),
    }
}

pub fn enter(ruleset: &OwnedFd) -> io::Result<()> {
    // SAFETY: a plain system call on an open descriptor.
    match unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

/// Closes off abstract sockets, such as X11's, which no mount can hide. `None` where the kernel cannot.
pub fn abstract_sockets_only() -> Option<OwnedFd> {
    Ruleset::default().scope(Scope::AbstractUnixSocket).ok()?.create().ok()?.into()
}

pub struct Rules<'a> {
    layout: &'a Layout,
    ruleset: RulesetCreated,
    /// The folders whose entries were allowed one by one. Nothing new can be made or read directly in them.
    pub carved: Vec<PathBuf>,
}

impl<'a> Rules<'a> {
    pub fn new(layout: &'a Layout, shared_devices: bool) -> io::Result<Self> {
        let ruleset = Ruleset::default().handle_access(AccessFs::from_all(RIGHTS));
        let ruleset = ruleset.and_then(|ruleset| ruleset.scope(Scope::from_all(RIGHTS))?.create());
        let mut rules = Self { layout, ruleset: ruleset.map_err(io::Error::other)?, carved: Vec::new() };
        for (path, access) in &layout.rules {
            rules.allow_tree(path, *access)?;
        }
        // A keeper finds its children there. Landlock itself shields the environments of outside processes.
        rules.allow(Path::new("/proc"), AccessFs::from_read(RIGHTS))?;
        for device in DEVICES.iter().chain(SHARED_DEVICES.iter().filter(|_| shared_devices)) {
            rules.allow_write(Path::new(device))?;
        }
        Ok(rules)
    }

    pub fn allow_write(&mut self, path: &Path) -> io::Result<()> {
        self.allow(path, AccessFs::from_all(RIGHTS))
    }

    /// Whether programs can make files and sockets directly in `dir`.
    pub fn is_usable_temp(&self, dir: &Path) -> bool {
        self.layout.access(dir) == Some(Access::Write)
            && !self.carved.iter().any(|carved| carved == dir)
            && !self.holds_socket(dir)
    }

    pub fn finish(self) -> io::Result<OwnedFd> {
        Option::from(self.ruleset).ok_or_else(|| io::Error::other("the kernel made no Landlock ruleset"))
    }

    fn allow_tree(&mut self, path: &Path, access: Access) -> io::Result<()> {
        let mut rights = match access {
            Access::Hidden => return Ok(()),
            Access::Read => AccessFs::from_read(RIGHTS) | AccessFs::ResolveUnix,
            Access::Write => AccessFs::from_all(RIGHTS),
        };
        if !self.has_hole(path, access) {
            if self.holds_socket(path) {
                rights.remove(AccessFs::ResolveUnix);
            }
            return self.allow(path, rights);
        }
        self.allow(path, AccessFs::ReadDir.into())?;
        self.carved.push(path.to_owned());
        for entry in path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()) {
            // Root could read a disk through /dev, with no capability.
            if !self.layout.rules.contains_key(&entry) && entry != Path::new("/dev") {
                self.allow_tree(&entry, access)?;
            }
        }
        Ok(())
    }

    /// Carving a writable folder stops new files there. That is worth it for secrets and for a read-only workspace,
    /// but guarding `.git/hooks` or hiding `.env` that way would leave no usable workspace.
    fn has_hole(&self, path: &Path, access: Access) -> bool {
        let layout = self.layout;
        let below = layout.rules.range(path.to_owned()..).take_while(|(rule, _)| rule.starts_with(path));
        below.filter(|(rule, inner)| *rule != path && **inner < access).any(|(rule, _)| {
            let spared = [&layout.guarded, &layout.sockets, &layout.denied].iter().any(|paths| paths.contains(rule));
            access == Access::Read || (rule.exists() && !spared)
        })
    }

    fn holds_socket(&self, path: &Path) -> bool {
        self.layout.sockets.iter().any(|socket| socket.starts_with(path) && socket.exists())
    }

    /// A path that is missing or is a link gets nothing: a link's target has rules of its own.
    fn allow(&mut self, path: &Path, rights: BitFlags<AccessFs>) -> io::Result<()> {
        let Ok(fd) = rustix::fs::open(path, OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC, Mode::empty()) else {
            return Ok(());
        };
        let rights = match FileType::from_raw_mode(rustix::fs::fstat(&fd)?.st_mode) {
            FileType::Symlink => return Ok(()),
            FileType::Directory => rights,
            _ => rights & AccessFs::from_file(RIGHTS),
        };
        if !rights.is_empty() {
            (&mut self.ruleset).add_rule(PathBeneath::new(fd, rights)).map_err(io::Error::other)?;
        }
        Ok(())
    }
}
