//! Requests to an index or an advisory service. They carry nothing that a confined command could not send.

use std::time::Duration;

use kioku_llm::{Client, Network};
use kioku_protocol::{Code, Error, Result};
use reqwest::Url;
use reqwest::header::{ACCEPT, CONTENT_TYPE, USER_AGENT};
use serde_json::Value;

use crate::Call;
use crate::http::{AGENT, read_body, redirect_of, require_success, unreachable};

const TIMEOUT: Duration = Duration::from_secs(60);
const MAX_MB: usize = 32;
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
        let client = clients.http(&network, &url).await.map_err(|cause| Error::new(Code::Config, cause.to_string()))?;
        let request = match body {
            Some(body) => client.post(url.clone()).header(CONTENT_TYPE, "application/json").body(body.to_string()),
            None => client.get(url.clone()),
        };
        let request = request.header(ACCEPT, FORMATS).header(USER_AGENT, AGENT);
        let response = request.send().await.map_err(|cause| unreachable(&place, &cause))?;
        if let Some(next) = redirect_of(&response, &url) {
            url = next;
            continue;
        }
        require_success(&place, &response)?;
        return Ok(String::from_utf8_lossy(&read_body(&place, response, MAX_MB).await?).into_owned());
    }
    Err(Error::new(Code::Io, format!("the request was redirected more than {MAX_REDIRECTS} times")))
}
