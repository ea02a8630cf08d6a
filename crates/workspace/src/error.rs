use std::{fmt, io};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorKind {
    NotFound,
    /// The arguments make no sense, or the path is not the kind of file that the call needs.
    Invalid,
    Denied,
    /// An edit's text is not in the file.
    NoMatch,
    /// An edit's text is in the file more than once.
    Ambiguous,
    /// The target is no longer as it was planned.
    Conflict,
    TooLarge,
    StorageFull,
    /// A stored copy does not match its digest.
    Corrupt,
    Io,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    pub hint: Option<String>,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), hint: None }
    }

    pub(crate) fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    /// A failed system call. `doing` completes "could not …".
    pub(crate) fn io(doing: impl fmt::Display, cause: impl Into<io::Error>) -> Self {
        let cause = cause.into();
        let message = format!("could not {doing}: {cause}");
        match cause.kind() {
            io::ErrorKind::NotFound => Self::new(ErrorKind::NotFound, message),
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                Self::new(ErrorKind::StorageFull, message).hint("Free some disk space, then try again.")
            }
            io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => Self::new(ErrorKind::Io, message)
                .hint("Check the owner and mode of the file and its folder, and whether the file system is read-only."),
            _ => Self::new(ErrorKind::Io, message),
        }
    }
}
