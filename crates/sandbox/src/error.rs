use std::io;
use std::path::PathBuf;

use crate::Backend;

/// Why a process was not started.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("no sandbox works on this machine: {0}")]
    Unavailable(String),
    #[error("the {backend} sandbox did not start: {reason}")]
    Setup { backend: Backend, reason: String },
    #[error("cannot start `{program}`: {source}")]
    Start { program: String, source: io::Error },
    #[error("cannot run a command in {}: {source}", path.display())]
    Directory { path: PathBuf, source: io::Error },
    #[error("cannot open {} to a command, as it does not exist", .0.display())]
    MissingWrite(PathBuf),
    #[error("kioku is shutting down, and starts no more processes")]
    Stopped,
    #[error("cannot start a process: {0}")]
    Io(#[from] io::Error),
}

impl Error {
    pub fn hint(&self) -> Option<&'static str> {
        match self {
            Self::Unavailable(_) => Some(
                "Install bubblewrap (`sudo apt install bubblewrap`) and allow user namespaces, or use Linux 6.2 or \
                 later with Landlock. `--mode unconfined` runs commands with no sandbox.",
            ),
            Self::Setup { .. } | Self::Io(_) => Some("Run `kioku doctor` to check the sandbox."),
            Self::Start { source, .. } if source.kind() == io::ErrorKind::ArgumentListTooLong => {
                Some("Put the long text in a file, and name the file instead.")
            }
            Self::Start { .. } => Some("Check that the program is on PATH, and that the sandbox may read it."),
            Self::Directory { .. } => Some("Name a folder that exists and that the sandbox may read."),
            Self::MissingWrite(_) => Some("Ask for the folder that will hold it."),
            Self::Stopped => None,
        }
    }
}
