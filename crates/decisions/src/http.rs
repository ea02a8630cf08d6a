//! One POST, with no retry and no redirect.

use kioku_config::{DecisionBackend, Service};
use kioku_llm::{Client, Network};
use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, Result};
use reqwest::header::{CONTENT_TYPE, USER_AGENT};
use secrecy::ExposeSecret;
use serde_json::Value;

use crate::{check_reply_size, malformed, refused, systemone};

pub async fn post(
    (client, network): (&Client, &Network),
    backend: DecisionBackend,
    Service { url, key, .. }: &Service,
    body: &Value,
) -> Result<Value> {
    let http = client.http(network, url).await.map_err(|cause| Error::new(Code::Config, cause.to_string()))?;
    let mut request = http.post(url.clone()).header(CONTENT_TYPE, "application/json").body(body.to_string());
    request = request.header(USER_AGENT, concat!("kioku/", env!("CARGO_PKG_VERSION")));
    if let Some(key) = key {
        request = request.bearer_auth(key.expose_secret());
    }
    let response = request.send().await.map_err(|cause| unreachable(&cause))?;
    let status = response.status().as_u16();
    let code = match (status, backend) {
        (200..300, _) => return read(response).await,
        (300..400, _) => {
            let error = refused(Code::DecisionUnavailable, format_args!("status {status}"));
            return Err(error.hint("A redirect is never followed. Configure the address that it leads to."));
        }
        (400, DecisionBackend::TypeSafe) => match read(response).await {
            Ok(body) if systemone::has_too_many_tokens(&body) => Code::DecisionTooLarge,
            _ => Code::DecisionInvalidInput,
        },
        (413, _) | (422, DecisionBackend::Nimble) => Code::DecisionTooLarge,
        (499, DecisionBackend::Nimble) => Code::DecisionCancelled,
        (400 | 422, _) => Code::DecisionInvalidInput,
        (401 | 403, _) => Code::DecisionAuth,
        (408 | 504, _) => Code::DecisionTimeout,
        (404 | 405, _) => Code::DecisionUnsupported,
        _ => Code::DecisionUnavailable,
    };
    Err(refused(code, format_args!("status {status}")))
}

async fn read(mut response: reqwest::Response) -> Result<Value> {
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|cause| unreachable(&cause))? {
        check_reply_size(bytes.len() + chunk.len())?;
        bytes.extend_from_slice(&chunk);
    }
    serde_json::from_slice(&bytes).map_err(|_| malformed("is not JSON"))
}

fn unreachable(cause: &(dyn std::error::Error + 'static)) -> Error {
    let root = std::iter::successors(Some(cause), |cause| cause.source()).last().unwrap_or(cause);
    refused(Code::DecisionUnavailable, one_line(&root.to_string(), 200))
        .hint("Check that it runs at the address that `kioku decisions status` shows, and the proxy variables.")
}
