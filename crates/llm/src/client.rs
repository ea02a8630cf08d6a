//! Sends a request, and sends it again where that can help.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use parking_lot::Mutex;
use reqwest::Url;

use crate::failure::Failure;
use crate::network::Route;
use crate::{Error, ErrorKind, Model, Network, Reply, Request, stream};

const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
/// A provider that asks for a longer wait has a limit that the user should hear about now.
pub(crate) const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(300);
const RETRIES_WHEN_REFUSED: u32 = 2;
const ROUTES_KEPT: usize = 8;

/// Progress of a reply, for display.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event<'a> {
    Text(&'a str),
    Reasoning(&'a str),
    /// The text and reasoning so far are void, and the request goes out again after `delay`.
    Retry {
        attempt: u32,
        of: u32,
        delay: Duration,
        reason: &'a str,
    },
}

/// Costs nothing until its first request. Clones share their connections.
#[derive(Clone, Default)]
pub struct Client {
    routes: Arc<Mutex<Vec<(Route, reqwest::Client)>>>,
}

impl Client {
    pub fn new() -> Self {
        Self::default()
    }

    /// Asks for the next reply, and leaves it to the caller to add it to the transcript. Drop the future to cancel.
    pub async fn complete(
        &self,
        model: &Model,
        mut request: Request<'_>,
        mut on_event: impl FnMut(Event<'_>) + Send,
    ) -> Result<Reply, Error> {
        self.complete_dyn(model, &mut request, &mut on_event).await
    }

    /// An HTTP client for `url` that honours the proxies and certificates of `network` and follows no redirect.
    pub async fn http(&self, network: &Network, url: &Url) -> Result<reqwest::Client, Error> {
        let route = network.route(url);
        if let Some((_, http)) = self.routes.lock().iter().find(|(known, _)| *known == route) {
            return Ok(http.clone());
        }
        let http = if route.needs_certificates {
            let route = route.clone();
            let built = tokio::task::spawn_blocking(move || route.build()).await;
            built.map_err(|cause| Error::new(ErrorKind::Config, format!("could not load certificates: {cause}")))??
        } else {
            route.build()?
        };
        let mut routes = self.routes.lock();
        routes.insert(0, (route, http.clone()));
        routes.truncate(ROUTES_KEPT);
        Ok(http)
    }

    async fn complete_dyn(
        &self,
        model: &Model,
        request: &mut Request<'_>,
        on_event: &mut (dyn FnMut(Event<'_>) + Send),
    ) -> Result<Reply, Error> {
        let url = model.url(model.api.path())?;
        let headers = model.request_headers()?;
        let http = self.http(&model.network, &url).await?;
        let mut retries = 0;
        loop {
            let body = Bytes::from(request.body(model));
            let post = http.post(url.clone()).header("accept", "text/event-stream").headers(headers.clone()).body(body);
            let failure = match attempt(post, model, on_event).await {
                Ok(reply) => return Ok(reply),
                Err(failure) => failure,
            };
            if let Some(change) = concede(request, model, &failure) {
                let reason = format!("{}; asking {change}", failure.describe(model));
                on_event(Event::Retry { attempt: 1, of: 1, delay: Duration::ZERO, reason: &reason });
                continue;
            }
            let of = if failure.refused { model.max_retries.min(RETRIES_WHEN_REFUSED) } else { model.max_retries };
            let delay = failure.retry_after.unwrap_or_default().max(backoff(model.retry_delay, retries));
            if failure.kind != ErrorKind::Unavailable || retries >= of || delay > LONGEST_RETRY_AFTER {
                return Err(give_up(failure, model, retries));
            }
            retries += 1;
            on_event(Event::Retry { attempt: retries, of, delay, reason: &failure.describe(model) });
            tokio::time::sleep(delay).await;
        }
    }
}

async fn attempt(
    post: reqwest::RequestBuilder,
    model: &Model,
    on_event: &mut (dyn FnMut(Event<'_>) + Send),
) -> Result<Reply, Failure> {
    let sent = tokio::time::timeout(model.stall_timeout, post.send()).await.map_err(|_| stream::stalled(model))?;
    let response = sent.map_err(Failure::from_transport)?;
    if !response.status().is_success() {
        return Err(Failure::from_response(response).await);
    }
    stream::read(response, model, on_event).await
}

/// Changes the request so that the server may take it, and says how.
fn concede(request: &mut Request<'_>, model: &Model, failure: &Failure) -> Option<String> {
    let mut concessions = request.transcript.concessions().clone();
    let ours = |field: &str| !model.body.contains_key(field) && request.head(model).get(field).is_some();
    let change = concessions
        .concede(failure, model, request.transcript.items(), request.output_schema.is_some())
        .or_else(|| concessions.omit_field(failure, ours))?;
    // The very request that was refused must not go out again.
    let refused = request.body(model);
    request.transcript.set_concessions(concessions);
    (request.body(model) != refused).then_some(change)
}

/// Doubles with each retry. The jitter keeps many agents from returning at one moment.
pub(crate) fn backoff(first: Duration, retries: u32) -> Duration {
    let doubled = first.saturating_mul(2_u32.saturating_pow(retries)).min(LONGEST_BACKOFF);
    doubled.mul_f64(1.0 + fastrand::f64() / 4.0)
}

pub(crate) fn give_up(failure: Failure, model: &Model, retries: u32) -> Error {
    let long_wait = failure.retry_after.filter(|wait| *wait > LONGEST_RETRY_AFTER);
    let mut error = failure.into_error(model);
    if let Some(wait) = long_wait {
        error.hint = Some(format!("The provider asks for a wait of {} minutes.", wait.as_secs().div_ceil(60)));
    }
    if error.kind == ErrorKind::Unavailable && retries > 0 {
        error.message.push_str(&format!(" (tried {} times)", retries + 1));
    }
    error
}
