//! The second half of OpenRouter's OAuth, which ends in an ordinary API key.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;

use crate::catalog::fetch_json;
use crate::failure::Failure;
use crate::{Client, Error, ErrorKind, Model};

const TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Deserialize)]
struct Granted {
    key: String,
}

impl Client {
    /// Tries once, since a code is good for one use. The model's name and key play no part.
    pub async fn key_for_code(&self, model: &Model, code: &str, verifier: &str) -> Result<String, Error> {
        let model = Model { key: None, ..model.clone() };
        let url = model.url("auth/keys")?;
        let body = json!({ "code": code, "code_verifier": verifier, "code_challenge_method": "S256" });
        let post = self.http(&model.network, &url).await?.post(url).headers(model.request_headers()?);
        let granted = tokio::time::timeout(TIMEOUT, fetch_json::<Granted>(post.body(body.to_string()), "a key")).await;
        let granted = granted.unwrap_or_else(|_| Err(Failure::new(ErrorKind::Unavailable, "gave no key in time")));
        granted.map(|granted| granted.key).map_err(|failure| {
            failure.into_error(&model).hint("Log in again. A code is good for one use, within ten minutes.")
        })
    }
}
