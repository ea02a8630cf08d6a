//! Asks a provider which models it has.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::failure::Failure;
use crate::{Api, Client, Error, ErrorKind, Model};

const BODY_LIMIT: usize = 16 * 1024 * 1024;

/// Where providers put the size of a model's context window.
const WINDOW_FIELDS: &[&str] = &[
    "/context_length",
    "/context_window",
    "/max_input_tokens",
    "/max_model_len",
    "/max_context_length",
    "/meta/n_ctx",
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ModelInfo {
    pub id: String,
    pub context_window: Option<u64>,
}

impl Client {
    /// The models of `model`'s provider, in the provider's order. Tries once; `model.name` plays no part.
    pub async fn list_models(&self, model: &Model, timeout: Duration) -> Result<Vec<ModelInfo>, Error> {
        let mut url = model.url("models")?;
        if model.api == Api::Anthropic {
            url.query_pairs_mut().append_pair("limit", "1000");
        }
        let get = self.http(&model.network, &url).await?.get(url).headers(model.request_headers()?);
        let late = |_| Err(Failure::new(ErrorKind::Unavailable, "did not list its models in time"));
        tokio::time::timeout(timeout, fetch(get))
            .await
            .unwrap_or_else(late)
            .map_err(|failure| failure.into_error(model))
    }
}

/// `wanted` completes "did not answer with …".
pub(crate) async fn fetch_json<T: DeserializeOwned>(
    request: reqwest::RequestBuilder,
    wanted: &str,
) -> Result<T, Failure> {
    let unwanted = || Failure::new(ErrorKind::Config, format!("did not answer with {wanted}"));
    let mut response = request.send().await.map_err(Failure::from_transport)?;
    if !response.status().is_success() {
        return Err(Failure::from_response(response).await);
    }
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(Failure::from_transport)? {
        body.extend_from_slice(&chunk);
        if body.len() > BODY_LIMIT {
            return Err(unwanted());
        }
    }
    serde_json::from_slice(&body).map_err(|_| unwanted())
}

async fn fetch(get: reqwest::RequestBuilder) -> Result<Vec<ModelInfo>, Failure> {
    let body: Value = fetch_json(get, "a list of models").await?;
    match body.get("data").unwrap_or(&body) {
        Value::Array(entries) => Ok(entries.iter().filter_map(read_entry).collect()),
        // Ollama, before a model is pulled.
        Value::Null => Ok(Vec::new()),
        _ => Err(Failure::new(ErrorKind::Config, "did not answer with a list of models")),
    }
}

fn read_entry(entry: &Value) -> Option<ModelInfo> {
    let context_window = WINDOW_FIELDS.iter().find_map(|field| entry.pointer(field)?.as_u64().filter(|size| *size > 0));
    Some(ModelInfo { id: entry["id"].as_str()?.to_owned(), context_window })
}
