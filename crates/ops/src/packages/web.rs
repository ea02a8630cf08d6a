//! Requests to an index or an advisory service. They carry nothing that a confined command could not send.

use std::time::Duration;

use kioku_llm::{Client, Network};
use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, Result};
use reqwest::Url;
use reqwest::header::{ACCEPT, CONTENT_TYPE, LOCATION, USER_AGENT};
use serde_json::Value;

use crate::Call;

const TIMEOUT: Duration = Duration::from_secs(60);
const MAX_BYTES: usize = 32 << 20;
const MAX_REDIRECTS: usize = 5;
const FORMATS: &str = "application/vnd.pypi.simple.v1+json, application/json, */*;q=0.1";

/// Gets `path` below `base`, or posts `body` there.
pub async fn ask(call: &Call, base: &str, path: &str, body: Option<&Value>) -> Result<String> {
    let url = Url::parse(&format!("{}/{path}", base.trim_end_matches('/'))).ok();
    let url = url.filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(|| {
        Error::new(Code::InvalidArgument, "this package's index is not served over HTTP")
            .hint("Only Cargo's sparse indexes and Python's simple ones can be listed.")
    })?;
    let host = url.origin().ascii_serialization();
    match call.actor.cancel.run_until_cancelled(tokio::time::timeout(TIMEOUT, follow(call, url, body))).await {
        Some(Ok(answer)) => answer,
        Some(Err(_)) => Err(Error::new(Code::Timeout, format!("{host} did not answer in {} s", TIMEOUT.as_secs()))),
        None => Err(Error::new(Code::Cancelled, "the look-up was cancelled")),
    }
}

async fn follow(call: &Call, mut url: Url, body: Option<&Value>) -> Result<String> {
    let (clients, network) = (Client::new(), Network::from_env(&call.origin.env));
    for _ in 0..=MAX_REDIRECTS {
        // The address may hold a password, which this leaves out.
        let place = url.origin().ascii_serialization() + url.path();
        let unreachable = |cause: reqwest::Error| {
            let causes = std::iter::successors(Some(&cause as &dyn std::error::Error), |cause| cause.source());
            let root = causes.skip(1).last().map(ToString::to_string).unwrap_or_default();
            Error::new(Code::Io, format!("could not reach {place}: {}", one_line(&root, 200)))
                .hint("Check the network and the proxy variables.")
        };
        let client = clients.http(&network, &url).await.map_err(|cause| Error::new(Code::Config, cause.to_string()))?;
        let request = match body {
            Some(body) => client.post(url.clone()).header(CONTENT_TYPE, "application/json").body(body.to_string()),
            None => client.get(url.clone()),
        };
        let request = request.header(ACCEPT, FORMATS).header(USER_AGENT, concat!("kioku/", env!("CARGO_PKG_VERSION")));
        let mut response = request.send().await.map_err(unreachable)?;
        let status = response.status();
        let next = response.headers().get(LOCATION).and_then(|next| url.join(next.to_str().ok()?).ok());
        if let Some(next) = next.filter(|_| status.is_redirection()) {
            url = next;
            continue;
        }
        if !status.is_success() {
            let code = if status.as_u16() == 404 { Code::NotFound } else { Code::Io };
            return Err(Error::new(code, format!("{place} answered {status}")));
        }
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(unreachable)? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > MAX_BYTES {
                return Err(Error::new(Code::LimitExceeded, format!("{place} sent more than {} MiB", MAX_BYTES >> 20)));
            }
        }
        return Ok(String::from_utf8_lossy(&bytes).into_owned());
    }
    Err(Error::new(Code::Io, format!("the request was redirected more than {MAX_REDIRECTS} times")))
}
