//! The one error that crosses the socket, reaches the model and is printed by `--json`.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What went wrong, for scripts. The names are part of the public interface.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Code {
    Usage,
    Config,
    NoModel,
    NotFound,
    Ambiguous,
    InvalidArgument,
    Conflict,
    Denied,
    Busy,
    LimitExceeded,
    Timeout,
    Cancelled,
    Io,

    ServerUnavailable,
    VersionMismatch,
    Store,
    StoreTooNew,
    StorageFull,

    Provider,
    ProviderAuth,
    QuotaExhausted,
    ContextOverflow,

    DecisionAuth,
    DecisionTooLarge,
    DecisionInvalidInput,
    DecisionTimeout,
    DecisionCancelled,
    DecisionUnsupported,
    DecisionMalformedResponse,
    DecisionUnavailable,

    UnknownTool,
    NoMatch,
    StaleFile,
    SandboxUnavailable,
    TargetLocked,
    NeedsHuman,
    ReconciliationRequired,
    ResultExpired,
    Unverified,

    LispUnavailable,
    WorkerLimit,
    FunctionFailed,

    /// Also what a code from a newer server reads as.
    #[serde(other)]
    Internal,
}

impl Code {
    /// The exit status of a command that fails with this code.
    pub fn exit_status(self) -> u8 {
        match self {
            Self::Usage | Self::Config | Self::NoModel => 2,
            Self::Cancelled | Self::DecisionCancelled => 130,
            _ if self.needs_person() => 3,
            _ => 1,
        }
    }

    /// Whether nothing more can be recorded until someone has mended the cause.
    pub fn is_of_the_store(self) -> bool {
        matches!(self, Self::Store | Self::StorageFull)
    }

    pub fn needs_person(self) -> bool {
        matches!(self, Self::NeedsHuman | Self::ReconciliationRequired)
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A code for scripts, a message that says what happened, and a hint that says what to do next.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Error {
    pub code: Code,
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), hint: None }
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    /// A failed system call. `doing` completes "could not …".
    pub fn io(doing: impl fmt::Display, cause: std::io::Error) -> Self {
        let message = format!("could not {doing}: {cause}");
        match cause.kind() {
            std::io::ErrorKind::StorageFull | std::io::ErrorKind::QuotaExceeded => Self::storage_full(message),
            _ => Self::new(Code::Io, message),
        }
    }

    pub fn storage_full(message: impl Into<String>) -> Self {
        Self::new(Code::StorageFull, message).hint("Free some disk space, as `kioku gc` does, then try again.")
    }

    /// A fault in kioku itself.
    pub fn internal(cause: impl fmt::Display) -> Self {
        Self::new(Code::Internal, cause.to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.hint.iter().try_for_each(|hint| write!(f, "\n{hint}"))
    }
}

impl std::error::Error for Error {}

#[cfg(feature = "sql")]
impl From<rusqlite::Error> for Error {
    fn from(cause: rusqlite::Error) -> Self {
        let message = format!("the store failed: {cause}");
        match cause.sqlite_error_code() {
            Some(rusqlite::ErrorCode::DiskFull) => Self::storage_full(message),
            _ => Self::new(Code::Store, message).hint("Run `kioku doctor` to check it."),
        }
    }
}
