//! Reading the answer of a web server. `place` names it in errors.

use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, Result};
use reqwest::header::LOCATION;
use reqwest::{Response, Url};

pub const AGENT: &str = concat!("kioku/", env!("CARGO_PKG_VERSION"));

pub fn unreachable(place: &str, cause: &reqwest::Error) -> Error {
    let causes = std::iter::successors(Some(cause as &dyn std::error::Error), |cause| cause.source());
    let root = causes.skip(1).last().map(ToString::to_string).unwrap_or_default();
    Error::new(Code::Io, format!("could not reach {place}: {}", one_line(&root, 200)))
        .hint("Check the network and the proxy variables.")
}

pub fn redirect_of(response: &Response, url: &Url) -> Option<Url> {
    let next = response.headers().get(LOCATION).filter(|_| response.status().is_redirection())?;
    url.join(&String::from_utf8_lossy(next.as_bytes())).ok()
}

pub fn require_success(place: &str, response: &Response) -> Result<()> {
    let status = response.status();
    if status.is_success() {
        return Ok(());
    }
    let code = if status.as_u16() == 404 { Code::NotFound } else { Code::Io };
    Err(Error::new(code, format!("{place} answered {status}")))
}

pub async fn read_body(place: &str, mut response: Response, max_mb: usize) -> Result<Vec<u8>> {
    let (announced, mut bytes) = (response.content_length().unwrap_or(0), Vec::new());
    while announced.max(bytes.len() as u64) <= (max_mb as u64) << 20 {
        match response.chunk().await.map_err(|cause| unreachable(place, &cause))? {
            Some(chunk) => bytes.extend_from_slice(&chunk),
            None => return Ok(bytes),
        }
    }
    Err(Error::new(Code::LimitExceeded, format!("{place} sent more than {max_mb} MiB"))
        .hint("Download it with a command, and read the part that you need."))
}
