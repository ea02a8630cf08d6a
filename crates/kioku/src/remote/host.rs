use std::fmt;
use std::str::FromStr;

const MAX_BYTES: usize = 512;

/// A destination that ssh cannot take for an option, and that is inert in a `ProxyCommand`.
#[derive(Clone)]
pub struct Host(String);

impl FromStr for Host {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_plain = text.chars().all(|c| c.is_alphanumeric() || "._-+@:/[]%".contains(c));
        let mut parts = text.strip_prefix("ssh://").unwrap_or(text).split('@');
        if !is_plain || text.len() > MAX_BYTES || parts.any(|part| part.is_empty() || part.starts_with('-')) {
            return Err("expected NAME, USER@NAME or ssh://USER@NAME:PORT; ssh's options belong in ~/.ssh/config");
        }
        Ok(Self(text.into()))
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
