//! The errors of the crates below, in the protocol's terms.

use kioku_protocol::{Code, Error};
use kioku_workspace::ErrorKind;

pub trait IntoError {
    fn into_error(self) -> Error;
}

impl IntoError for kioku_workspace::Error {
    fn into_error(self) -> Error {
        let code = match self.kind {
            ErrorKind::NotFound => Code::NotFound,
            ErrorKind::Invalid => Code::InvalidArgument,
            ErrorKind::Denied => Code::Denied,
            ErrorKind::NoMatch => Code::NoMatch,
            ErrorKind::Ambiguous => Code::Ambiguous,
            ErrorKind::Conflict => Code::Conflict,
            ErrorKind::TooLarge => Code::LimitExceeded,
            ErrorKind::StorageFull => return Error::storage_full(self.message),
            ErrorKind::Corrupt | ErrorKind::Io => Code::Io,
        };
        Error { code, message: self.message, hint: self.hint }
    }
}

impl IntoError for kioku_sandbox::Error {
    fn into_error(self) -> Error {
        let code = match self {
            Self::Unavailable { .. } | Self::Setup { .. } => Code::SandboxUnavailable,
            _ => Code::Io,
        };
        Error { code, message: self.to_string(), hint: self.hint().map(Into::into) }
    }
}
