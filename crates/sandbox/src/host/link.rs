//! The server's connection to one supervisor process.

use std::io;
use std::net::Shutdown;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::SystemTime;

use parking_lot::Mutex;

use crate::helper::SUPERVISOR_FLAG;
use crate::receipt::{END_LIMIT, create_private};
use crate::wire::{self, ToSupervisor};
use crate::{Ended, backend, linux};

pub struct Link {
    pub pid: u32,
    /// The path of its receipt and other files, less their extensions.
    pub stem: PathBuf,
    /// Written to directly, without the runtime: the supervisor never answers, and is always reading.
    socket: Mutex<UnixStream>,
    process: Mutex<Option<Child>>,
}

impl Link {
    pub fn start(receipts_dir: &Path) -> io::Result<Self> {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let stem = backend::make_private(receipts_dir)?.canonicalize()?.join(format!("{}-{now:x}", std::process::id()));
        // Locked from here, so that the next server waits even for a supervisor that had hardly begun.
        let lock = create_private(&stem.with_extension("lock"))?;
        lock.lock()?;
        let (socket, theirs) = UnixStream::pair()?;
        socket.set_write_timeout(Some(END_LIMIT))?;
        let mut command = Command::new(linux::OWN_BINARY);
        command
            .arg0("kioku")
            .arg(SUPERVISOR_FLAG)
            .arg(&stem)
            .env_clear()
            .envs(kioku_fault::inherited())
            .current_dir("/");
        let process = command.stdin(OwnedFd::from(theirs)).stdout(lock).spawn()?;
        Ok(Self { pid: process.id(), stem, socket: Mutex::new(socket), process: Mutex::new(Some(process)) })
    }

    pub fn send(&self, message: &ToSupervisor, fds: &[BorrowedFd<'_>]) -> io::Result<()> {
        wire::send(&self.socket.lock(), message, fds)
    }

    pub fn is_alive(&self) -> bool {
        wire::is_quiet(&*self.socket.lock())
    }

    /// Tells the supervisor to end everything.
    pub fn close(&self) {
        let _ = self.socket.lock().shutdown(Shutdown::Both);
    }

    pub fn close_and_wait(&self) -> Ended {
        self.close();
        match self.process.lock().as_mut().map(Child::wait) {
            Some(Ok(status)) if status.success() => Ended::Confirmed,
            _ => Ended::Unconfirmed,
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        if let Some(mut process) = self.process.get_mut().take() {
            // It exits once our socket closes, just after this.
            let _ = std::thread::Builder::new().spawn(move || process.wait());
        }
    }
}
