//! `[fetch]`.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::values;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Fetch {
    /// The private places that may be fetched.
    pub allow: Vec<HostPort>,
    #[serde(deserialize_with = "values::between::<1, 100, _, _>")]
    pub max_mb: usize,
    #[serde(deserialize_with = "values::at_least::<1, _, _>")]
    pub timeout_s: u64,
}

impl Default for Fetch {
    fn default() -> Self {
        Self { allow: Vec::new(), max_mb: 5, timeout_s: 30 }
    }
}

/// `HOST` or `HOST:PORT`, with the host spelled as in a parsed URL.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct HostPort {
    pub host: String,
    pub port: Option<u16>,
}

impl TryFrom<String> for HostPort {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let with_port = text.trim().rsplit_once(':').and_then(|(host, port)| Some((host, Some(port.parse().ok()?))));
        let (host, port) = with_port.unwrap_or((text.trim(), None));
        match url::Host::parse(host) {
            Ok(parsed) if !host.contains('*') => Ok(Self { host: parsed.to_string(), port }),
            _ => {
                Err("give HOST or HOST:PORT, such as \"localhost:3000\" or \"[::1]\", with no http://, path or *"
                    .into())
            }
        }
    }
}

impl fmt::Display for HostPort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.host)?;
        self.port.map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}

impl From<HostPort> for String {
    fn from(endpoint: HostPort) -> Self {
        endpoint.to_string()
    }
}
