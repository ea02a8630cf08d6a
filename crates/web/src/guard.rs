//! What every request must pass, and what every response carries.

use std::io::Read;
use std::sync::Arc;

use axum::extract::{ConnectInfo, Request, State};
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use kioku_protocol::{Code, Error, Result};

use crate::Site;
use crate::peer::Peer;

const HEADERS: [(&str, &str); 6] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
         form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    // With `no-referrer`, a form would send no origin either.
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cache-control", "no-store"),
];

pub fn new_token() -> Result<String> {
    let mut bytes = [0; 16];
    (std::fs::File::open("/dev/urandom").and_then(|mut source| source.read_exact(&mut bytes)))
        .map_err(|cause| Error::io("make a token", cause))?;
    Ok(format!("{:032x}", u128::from_ne_bytes(bytes)))
}

pub async fn admit(
    State(site): State<Arc<Site>>,
    ConnectInfo(peer): ConnectInfo<Peer>,
    request: Request,
    next: Next,
) -> Response {
    let verdict = match check(&site, &request) {
        Ok(()) => peer.check(site).await,
        refusal => refusal,
    };
    let mut response = match verdict {
        Ok(()) => next.run(request).await,
        Err(error) => (StatusCode::FORBIDDEN, format!("{error}\n")).into_response(),
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

fn check(site: &Site, request: &Request) -> Result<()> {
    let refuse = |why| Err(Error::new(Code::Denied, why).hint("Open the address that `kioku web` printed."));
    let header = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
    let host = header(header::HOST).unwrap_or_default();
    let (name, port) = host.split_once(':').unwrap_or((host, "80"));
    if !matches!(name, "127.0.0.1" | "localhost") || port != site.address.port().to_string() {
        return refuse("the request is for another host");
    }
    let only_reads = [Method::GET, Method::HEAD].contains(request.method());
    if !header(header::ORIGIN).map_or(only_reads, |origin| origin.strip_prefix("http://") == Some(host)) {
        return refuse("the request does not come from this page's origin");
    }
    if !is_same(request.uri().path().split('/').nth(1).unwrap_or_default(), &site.token) {
        return refuse("the token is missing, wrong or of an earlier run");
    }
    Ok(())
}

/// Takes as long wherever the two differ.
fn is_same(given: &str, token: &str) -> bool {
    let differences = given.bytes().zip(token.bytes()).fold(0, |all, (a, b)| std::hint::black_box(all | (a ^ b)));
    given.len() == token.len() && differences == 0
}
