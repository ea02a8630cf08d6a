//! `[code.servers.NAME]`.

use std::path::PathBuf;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

/// A server's table as written. `None` leaves a built-in server's value in place.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LanguageServer {
    pub enabled: Option<bool>,
    /// Without it, the table's name.
    pub command: Option<PathBuf>,
    pub args: Option<Vec<String>>,
    /// Without their dots.
    #[serde(deserialize_with = "extensions")]
    pub extensions: Option<Vec<String>>,
    pub language_id: Option<String>,
    pub initialization_options: Option<Map<String, Value>>,
    pub settings: Option<Map<String, Value>>,
}

fn extensions<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Vec<String>>, D::Error> {
    let bare = |written: String| {
        let bare = written.trim_start_matches('*').trim_start_matches('.');
        if bare.is_empty() || !bare.chars().all(|c| c.is_alphanumeric() || "_+-".contains(c)) {
            return Err(D::Error::custom(format!("{written:?} must be a file name's last part, such as \"py\"")));
        }
        Ok(bare.to_owned())
    };
    Vec::deserialize(input)?.into_iter().map(bare).collect::<Result<_, _>>().map(Some)
}
