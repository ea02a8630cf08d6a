//! `effort` and `[providers.NAME]`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::values::{self, words};
use crate::{builtin, invalid, spelling};

/// A provider's table as written. `None` leaves a built-in provider's value in place.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Provider {
    pub api: Option<Api>,
    #[serde(deserialize_with = "values::url")]
    pub base_url: Option<String>,
    /// The variable that holds the key. Empty means that there is no key.
    #[serde(deserialize_with = "values::variable_name")]
    pub api_key_env: Option<String>,
    #[serde(deserialize_with = "values::at_least::<1, _, _>")]
    pub context_window: Option<u64>,
    #[serde(deserialize_with = "values::at_least::<1, _, _>")]
    pub max_output_tokens: Option<u64>,
    /// Whether its models can see images.
    pub vision: Option<bool>,
    /// Whether agents may use the provider's own web search.
    pub web_search: bool,
    /// How long a reply may make no progress before it is retried.
    #[serde(deserialize_with = "values::at_least::<1, _, _>")]
    pub stall_timeout_s: u64,
    pub max_retries: u32,
    /// The wait before the first retry.
    #[serde(deserialize_with = "values::at_least::<0, _, _>")]
    pub retry_delay_ms: u64,
    /// In the provider's words, such as `flex` or `priority`.
    pub service_tier: Option<String>,
    /// Sent with every request.
    #[serde(deserialize_with = "values::headers")]
    pub headers: BTreeMap<String, String>,
    /// Merged into every request's JSON.
    pub body: serde_json::Map<String, serde_json::Value>,
}

impl Default for Provider {
    fn default() -> Self {
        Self {
            api: None,
            base_url: None,
            api_key_env: None,
            context_window: None,
            max_output_tokens: None,
            vision: None,
            web_search: false,
            stall_timeout_s: 300,
            max_retries: 5,
            retry_delay_ms: 1000,
            service_tier: None,
            headers: BTreeMap::new(),
            body: serde_json::Map::new(),
        }
    }
}

impl Provider {
    pub(crate) fn check(&self, name: &str) -> kioku_protocol::Result<()> {
        if name.is_empty() || name.contains('/') {
            return Err(invalid(format!("{name:?} cannot name a provider")).hint("Use a word with no slash."));
        }
        if self.base_url.is_none() && builtin::find(name).is_none() {
            let builtins = spelling::hint(name, &builtin::ALL.map(|builtin| builtin.name), "built-in providers");
            return Err(invalid(format!("the provider `{name}` is not built in and has no `base_url`"))
                .hint(format!("Add its address, such as base_url = \"http://127.0.0.1:8080/v1\". {builtins}")));
        }
        if self.web_search && self.api.or(builtin::find(name).map(|it| it.api)).unwrap_or_default() == Api::Chat {
            return Err(invalid(format!("the provider `{name}` has `web_search`, which the `chat` format lacks"))
                .hint("Set `api` to \"responses\" or \"anthropic\" if it speaks one, or remove the key."));
        }
        Ok(())
    }
}

/// A wire format.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Api {
    #[default]
    Chat,
    Responses,
    Anthropic,
}

/// How hard a reasoning model thinks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Effort {
    None,
    Minimal,
    Low,
    Medium,
    High,
    XHigh,
    Max,
}

words!(Api, Effort);
