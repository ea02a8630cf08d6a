//! Which model to ask, where, and with what settings.

use std::time::Duration;

use reqwest::Url;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Error, ErrorKind, Network};

/// A wire format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Api {
    Chat,
    Responses,
    Anthropic,
}

impl Api {
    pub(crate) fn path(self) -> &'static str {
        match self {
            Self::Chat => "chat/completions",
            Self::Responses => "responses",
            Self::Anthropic => "messages",
        }
    }
}

#[derive(Debug, Clone)]
pub struct Model {
    pub provider: String,
    pub name: String,
    pub api: Api,
    /// Up to and including `/v1`. A query, such as Azure's `api-version`, is kept.
    pub base_url: String,
    pub key: Option<SecretString>,
    /// Sent with every request, replacing ours of the same name.
    pub headers: Vec<(String, SecretString)>,
    /// Merged over our own body fields, such as `service_tier` or `temperature`.
    pub body: Map<String, Value>,
    /// The reasoning effort in the provider's words, such as `low` or `high`.
    pub effort: Option<String>,
    pub max_output_tokens: Option<u32>,
    /// Without it, a short note stands in for each image.
    pub vision: bool,
    /// Offers the provider's own web search, in the formats that have one.
    pub web_search: bool,
    /// How long a reply may go without progress. Comments and pings are not progress.
    pub stall_timeout: Duration,
    pub max_retries: u32,
    /// The wait before the first retry; each later one doubles.
    pub retry_delay: Duration,
    pub network: Network,
}

impl Model {
    /// A model with no key and the default settings.
    pub fn new(provider: impl Into<String>, name: impl Into<String>, api: Api, base_url: impl Into<String>) -> Self {
        Self {
            provider: provider.into(),
            name: name.into(),
            api,
            base_url: base_url.into(),
            key: None,
            headers: Vec::new(),
            body: Map::new(),
            effort: None,
            max_output_tokens: None,
            vision: true,
            web_search: false,
            stall_timeout: Duration::from_secs(300),
            max_retries: 5,
            retry_delay: Duration::from_secs(1),
            network: Network::default(),
        }
    }

    pub(crate) fn url(&self, path: &str) -> Result<Url, Error> {
        let parsed = Url::parse(self.base_url.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut url = parsed.ok_or_else(|| {
            self.invalid("base_url is not an http:// or https:// address")
                .hint("Write it like \"http://127.0.0.1:8080/v1\".")
        })?;
        url.set_path(&format!("{}/{path}", url.path().trim_end_matches('/')));
        Ok(url)
    }

    pub(crate) fn is_hosted_at(&self, domain: &str) -> bool {
        let Ok(url) = Url::parse(&self.base_url) else { return false };
        let subdomain = url.domain().and_then(|host| host.strip_suffix(domain));
        subdomain.is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    }

    pub(crate) fn is_azure(&self) -> bool {
        self.is_hosted_at("azure.com") || self.base_url.contains("api-version=")
    }

    pub(crate) fn request_headers(&self) -> Result<HeaderMap, Error> {
        let mut headers = HeaderMap::new();
        let mut set = |name: &str, value: &str| {
            let (Ok(header), Ok(mut value)) = (HeaderName::try_from(name), HeaderValue::try_from(value)) else {
                let error = self.invalid(&format!("the header {name:?} holds a character that HTTP does not allow"));
                return Err(error.hint("Look for a line break or a stray character in the provider's key and headers."));
            };
            value.set_sensitive(true);
            headers.insert(header, value);
            Ok(())
        };
        set("user-agent", concat!("kioku/", env!("CARGO_PKG_VERSION")))?;
        set("content-type", "application/json")?;
        if self.api == Api::Anthropic {
            set("anthropic-version", "2023-06-01")?;
        }
        match self.key.as_ref().map(|key| key.expose_secret().trim()) {
            None | Some("") => {}
            Some(key) if self.api == Api::Anthropic => set("x-api-key", key)?,
            Some(key) if self.is_azure() => set("api-key", key)?,
            Some(key) => set("authorization", &format!("Bearer {key}"))?,
        }
        self.headers.iter().try_for_each(|(name, value)| set(name, value.expose_secret().trim()))?;
        Ok(headers)
    }

    /// Removes the key, and header values that may be keys, from text that a server sent.
    pub(crate) fn redact(&self, text: &str) -> String {
        // Shorter values are placeholders such as `x`, whose removal would garble the message.
        const SHORTEST_KEY: usize = 4;
        const SHORTEST_HEADER: usize = 12;
        let key = self.key.iter().map(|key| key.expose_secret().trim()).filter(|key| key.len() >= SHORTEST_KEY);
        let header_words = self.headers.iter().flat_map(|(_, value)| value.expose_secret().split_whitespace());
        let secrets = key.chain(header_words.filter(|word| word.len() >= SHORTEST_HEADER));
        secrets.fold(text.to_owned(), |text, secret| text.replace(secret, "[removed]"))
    }

    fn invalid(&self, problem: &str) -> Error {
        Error::new(ErrorKind::Config, format!("provider {}: {problem}", self.provider))
    }
}
