//! Asks an OpenAI-style `/embeddings` endpoint for vectors.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::catalog::fetch_json;
use crate::client::{LONGEST_RETRY_AFTER, backoff, give_up};
use crate::failure::Failure;
use crate::{Client, Error, ErrorKind, Model, Usage, stream};

/// A search waits for this, and can simply be made again.
const MOST_RETRIES: u32 = 2;
const WANTED: &str = "one embedding for each text";

#[derive(Deserialize)]
struct Answer {
    data: Vec<Embedding>,
    #[serde(default)]
    usage: Value,
}

#[derive(Deserialize)]
struct Embedding {
    /// Gemini leaves out a zero.
    #[serde(default)]
    index: usize,
    embedding: Vec<f32>,
}

impl Client {
    /// One vector for each text, in order. The provider's `body` is for chat, and is not sent.
    pub async fn embed(&self, model: &Model, texts: &[String]) -> Result<(Vec<Vec<f32>>, Usage), Error> {
        let (url, headers) = (model.url("embeddings")?, model.request_headers()?);
        let http = self.http(&model.network, &url).await?;
        let body = json!({ "model": model.name, "input": texts }).to_string();
        let mut retries = 0;
        loop {
            let post = http.post(url.clone()).headers(headers.clone()).body(body.clone());
            let answer = tokio::time::timeout(model.stall_timeout, fetch_json(post, WANTED)).await;
            let answer = answer.unwrap_or_else(|_| Err(stream::stalled(model)));
            let failure = match answer.and_then(|answer| vectors(answer, texts.len())) {
                Ok(vectors) => return Ok(vectors),
                Err(failure) => failure,
            };
            let delay = failure.retry_after.unwrap_or_default().max(backoff(model.retry_delay, retries));
            let may_pass = failure.kind == ErrorKind::Unavailable && !failure.refused && delay <= LONGEST_RETRY_AFTER;
            if !may_pass || retries >= model.max_retries.min(MOST_RETRIES) {
                return Err(give_up(failure, model, retries));
            }
            retries += 1;
            tokio::time::sleep(delay).await;
        }
    }
}

fn vectors(Answer { mut data, usage }: Answer, count: usize) -> Result<(Vec<Vec<f32>>, Usage), Failure> {
    data.sort_by_key(|entry| entry.index);
    let width = data.first().map_or(0, |entry| entry.embedding.len());
    let is_sound = |vector: &[f32]| width > 0 && vector.len() == width && vector.iter().all(|value| value.is_finite());
    if data.len() != count || !data.iter().all(|entry| is_sound(&entry.embedding)) {
        return Err(Failure::new(ErrorKind::Config, format!("did not answer with {WANTED}")));
    }
    let usage = Usage { input: usage["prompt_tokens"].as_u64(), output: Some(0), ..Usage::default() };
    Ok((data.into_iter().map(|entry| entry.embedding).collect(), usage))
}
