//! What one failed attempt means, and how to tell the user.

use std::time::Duration;

use reqwest::header::HeaderMap;
use serde_json::Value;

use crate::{Error, ErrorKind, Model};

const BODY_LIMIT: usize = 64 * 1024;
const BODY_TIMEOUT: Duration = Duration::from_secs(10);
const QUOTE_CHARS: usize = 400;

const OVERFLOW: &[&str] = &[
    "context_length_exceeded",
    "context length",
    "context size",
    "context window",
    "context limit",
    "exceed_context_size",
    "prompt is too long",
    "prompt too long",
    "input is too long",
    "maximum prompt length",
    "maximum model length",
    "maximum number of tokens allowed",
    "reduce the length of the messages",
    "exceeded model token limit",
    "request_too_large",
];
const QUOTA: &[&str] = &[
    "insufficient_quota",
    "exceeded your current quota",
    "credit balance",
    "insufficient balance",
    "insufficient credits",
    "billing_hard_limit",
    "billing_error",
    "usage_limit_reached",
    "specified api usage limits",
];
const AUTH: &[&str] = &["invalid_api_key", "api key not valid", "api_key_invalid", "incorrect api key"];
const MODEL_MISSING: &[&str] = &["model_not_found", "deploymentnotfound", "not a valid model", "model not exist"];

#[derive(Debug)]
pub(crate) struct Failure {
    pub kind: ErrorKind,
    /// Completes "PROVIDER …".
    what: String,
    /// What the other side said, in full.
    detail: String,
    pub status: Option<u16>,
    pub retry_after: Option<Duration>,
    /// Nothing listens at the address, so a long wait is unlikely to help.
    pub refused: bool,
}

impl Failure {
    pub fn new(kind: ErrorKind, what: impl Into<String>) -> Self {
        Self { kind, what: what.into(), detail: String::new(), status: None, retry_after: None, refused: false }
    }

    pub fn quoting(self, detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), ..self }
    }

    pub async fn from_response(mut response: reqwest::Response) -> Self {
        let status = response.status().as_u16();
        let retry_after = retry_after(response.headers());
        if response.status().is_redirection() {
            let target = response.headers().get("location").and_then(|value| value.to_str().ok()).unwrap_or_default();
            let what = format!("answered {status}, a redirect, which is not followed");
            return Self::new(ErrorKind::Config, what).quoting(target);
        }
        let mut body = Vec::new();
        let read = async {
            while body.len() < BODY_LIMIT
                && let Ok(Some(chunk)) = response.chunk().await
            {
                body.extend_from_slice(&chunk);
            }
        };
        // The status alone is an answer, so a body that stalls is used as far as it came.
        let _ = tokio::time::timeout(BODY_TIMEOUT, read).await;
        let detail = String::from_utf8_lossy(&body).into_owned();
        Self { retry_after, ..Self::classified(format!("answered {status}"), status, detail) }
    }

    /// An error object inside a stream that began with status 200.
    pub fn from_stream(error: &Value) -> Self {
        let number = |key: &str| error[key].as_u64().or_else(|| error[key].as_str()?.parse().ok());
        let stated = ["status_code", "code", "status"].into_iter().filter_map(number).find(|n| (400..600).contains(n));
        let label = format!("{} {}", error["type"], error["code"]);
        let implied = [("rate_limit", 429), ("authentication", 401), ("permission", 403), ("invalid", 400)];
        let implied = implied.into_iter().find(|(word, _)| label.contains(word)).map(|(_, status)| status);
        Self::classified("reported an error".into(), stated.or(implied).unwrap_or(500) as u16, error.to_string())
    }

    pub fn from_transport(error: reqwest::Error) -> Self {
        let connecting = error.is_connect();
        let error = error.without_url();
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |cause| cause.source());
        let root = causes.last().unwrap_or(&error);
        let io_kind = root.downcast_ref::<std::io::Error>().map(std::io::Error::kind);
        let detail = root.to_string();
        let kind = if detail.contains("certificate") { ErrorKind::Config } else { ErrorKind::Unavailable };
        let what = if connecting { "could not be reached" } else { "dropped the connection" };
        Self {
            refused: io_kind == Some(std::io::ErrorKind::ConnectionRefused),
            ..Self::new(kind, what).quoting(detail)
        }
    }

    fn classified(what: String, status: u16, detail: String) -> Self {
        let kind = classify(status, &detail.to_lowercase());
        Self { status: Some(status), ..Self::new(kind, what).quoting(detail) }
    }

    /// Whether the provider's answer holds any of these lower-case phrases.
    pub fn mentions(&self, phrases: &[&str]) -> bool {
        let detail = self.detail.to_lowercase();
        phrases.iter().any(|phrase| detail.contains(phrase))
    }

    /// One line that is safe to print and to store.
    pub fn describe(&self, model: &Model) -> String {
        let said = serde_json::from_str(&self.detail).ok().and_then(|body| provider_message(&body));
        // The key goes before the text is shortened, which could leave half of it.
        let said = model.redact(said.as_ref().unwrap_or(&self.detail));
        let words = said.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
        let mut quote = words.collect::<Vec<_>>().join(" ");
        if let Some((end, _)) = quote.char_indices().nth(QUOTE_CHARS) {
            quote.replace_range(end.., "…");
        }
        let separator = if quote.is_empty() { "" } else { ": " };
        format!("{} {}{separator}{quote}", model.provider, self.what)
    }

    pub fn into_error(self, model: &Model) -> Error {
        // Another error of a server or a gateway may have come after the work was done.
        let is_declined = self.refused || matches!(self.status, Some(429 | 503 | 529));
        let declined_for = is_declined.then(|| self.retry_after.unwrap_or_default());
        Error { kind: self.kind, message: self.describe(model), hint: self.hint(model), declined_for }
    }

    fn hint(&self, model: &Model) -> Option<String> {
        let provider = &model.provider;
        let address = model.url("").map(|url| url.origin().ascii_serialization()).unwrap_or_default();
        Some(match self.kind {
            ErrorKind::Config if self.mentions(&["certificate"]) => {
                "If the server or a proxy uses a private certificate authority, name its PEM file in SSL_CERT_FILE."
                    .into()
            }
            ErrorKind::Config => format!("Check base_url and api under [providers.{provider}]."),
            ErrorKind::Auth if model.key.is_none() => {
                format!("No key was sent. Set the key variable of {provider}, which api_key_env names.")
            }
            ErrorKind::Auth => format!("Check that the key for {provider} is current and may use {}.", model.name),
            ErrorKind::Quota => format!("Add credit or raise the limit at {provider}, or choose another model."),
            ErrorKind::Overflow => "Set its context_window, or use a model with a larger one.".into(),
            ErrorKind::ModelMissing => format!("Check that {provider} offers a model named {:?}.", model.name),
            ErrorKind::Rejected => return None,
            ErrorKind::Unavailable if self.refused => format!("Check that the server at {address} is running."),
            ErrorKind::Unavailable => format!("Try again later, or check the connection to {address}."),
        })
    }
}

fn classify(status: u16, body: &str) -> ErrorKind {
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| body.contains(phrase));
    // Gemini words its per-minute rate limit as an exceeded quota.
    let out_of_quota = says(QUOTA) && (!body.contains("perminute") || body.contains("perday"));
    match status {
        402 => ErrorKind::Quota,
        _ if out_of_quota => ErrorKind::Quota,
        408 | 429 => ErrorKind::Unavailable,
        413 => ErrorKind::Overflow,
        _ if says(OVERFLOW) => ErrorKind::Overflow,
        _ if says(MODEL_MISSING) => ErrorKind::ModelMissing,
        401 | 403 => ErrorKind::Auth,
        500.. => ErrorKind::Unavailable,
        _ if says(AUTH) => ErrorKind::Auth,
        404 if body.contains("model") => ErrorKind::ModelMissing,
        404 | 405 | 407 => ErrorKind::Config,
        _ => ErrorKind::Rejected,
    }
}

/// The sentence inside any of the usual error envelopes.
fn provider_message(body: &Value) -> Option<String> {
    match body {
        Value::String(text) => Some(text.clone()),
        Value::Array(list) => provider_message(list.first()?),
        // OpenRouter keeps the real cause under `metadata.raw`.
        _ => {
            ["/error", "/metadata/raw", "/message", "/detail"].iter().find_map(|at| provider_message(body.pointer(at)?))
        }
    }
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok().map(str::trim);
    let seconds = |text: &str, unit: f64| Duration::try_from_secs_f64(text.parse::<f64>().ok()? * unit).ok();
    let until = |date: &str| {
        let then = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(date).ok()?;
        Some(jiff::Timestamp::now().duration_until(then).try_into().unwrap_or_default())
    };
    let precise = header("retry-after-ms").and_then(|text| seconds(text, 0.001));
    precise.or_else(|| header("retry-after").and_then(|text| seconds(text, 1.0).or_else(|| until(text))))
}
