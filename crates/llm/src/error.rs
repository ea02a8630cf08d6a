use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorKind {
    /// The address, a header, the proxy or the certificates are unusable.
    Config,
    Auth,
    Quota,
    /// The request does not fit the model's context window.
    Overflow,
    ModelMissing,
    /// Refused for another reason; the same request would be refused again.
    Rejected,
    /// A passing fault that outlasted the retries.
    Unavailable,
}

/// Why a model gave no reply. The message never holds the key.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    pub hint: Option<String>,
    /// Set where the request is known not to have been carried out: how long the provider asks to be left alone.
    pub declined_for: Option<std::time::Duration>,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), hint: None, declined_for: None }
    }

    pub(crate) fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
