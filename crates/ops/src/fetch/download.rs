//! Getting a page's bytes, from checked addresses only.

use kioku_journal::blocking;
use kioku_llm::Network;
use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, Result};
use reqwest::header::{ACCEPT, ACCEPT_ENCODING, CONTENT_ENCODING, CONTENT_TYPE, HeaderName, LOCATION, USER_AGENT};
use reqwest::{Response, Url};

use super::address::Named;
use super::{is_web, shown};
use crate::Call;
use crate::http::{AGENT, read_body, redirect_of, require_success, unreachable};

const MAX_REDIRECTS: usize = 10;
const FORMATS: &str = "text/markdown, text/html;q=0.9, text/*;q=0.8, */*;q=0.5";

pub struct Body {
    pub url: Url,
    /// In lower case, with its parameters.
    pub content_type: String,
    pub bytes: Vec<u8>,
}

pub async fn follow(call: &Call, mut url: Url, named: &Named) -> Result<Body> {
    let network = Network::from_env(&call.origin.env);
    for _ in 0..=MAX_REDIRECTS {
        let place = shown(&url);
        let request = client(&network, &url, named).await?.get(url.clone());
        let request = request.header(ACCEPT, FORMATS).header(ACCEPT_ENCODING, "identity").header(USER_AGENT, AGENT);
        let response = request.send().await.map_err(|cause| unreachable(&place, &cause))?;
        match redirect_of(&response, &url) {
            Some(next) if is_web(&next) => url = next,
            Some(_) => {
                let next = one_line(&header(&response, LOCATION), 200);
                return Err(Error::new(Code::Denied, format!("{place} redirects to {next}, which is no web address")));
            }
            None => {
                require_success(&place, &response)?;
                if !matches!(header(&response, CONTENT_ENCODING).as_str(), "" | "identity") {
                    return Err(Error::new(Code::Io, format!("{place} sends its page only compressed"))
                        .hint("Get it with `curl --compressed`."));
                }
                let content_type = header(&response, CONTENT_TYPE);
                let bytes = read_body(&place, response, call.config.fetch.max_mb).await?;
                return Ok(Body { url, content_type, bytes });
            }
        }
    }
    Err(Error::new(Code::Io, format!("{} is still a redirect after {MAX_REDIRECTS} of them", shown(&url))))
}

/// It connects to the very addresses that were checked, so a second look-up cannot change the answer.
async fn client(network: &Network, url: &Url, named: &Named) -> Result<reqwest::Client> {
    let (host, asked) = (url.host_str().unwrap_or_default(), url.clone());
    let mut addresses = match blocking(move || asked.socket_addrs(|| None)).await? {
        Ok(addresses) => addresses,
        Err(_) if network.has_proxy(url) => Vec::new(),
        Err(cause) => {
            return Err(Error::new(
                Code::NotFound,
                format!("could not find the host {}: {cause}", one_line(host, 200)),
            )
            .hint("Check the address and the network."));
        }
    };
    let is_for_the_proxy = addresses.is_empty() && named.allows(url, None);
    let found = addresses.len();
    addresses.retain(|address| named.allows(url, Some(address.ip())));
    // A proxy may choose any of them.
    let is_allowed = !addresses.is_empty() && (addresses.len() == found || !network.has_proxy(url));
    if !is_allowed && !is_for_the_proxy {
        let place = format!("{host}:{}", url.port_or_known_default().unwrap_or_default());
        return Err(Error::new(Code::Denied, format!("{place} is a private address, and the user has not named it"))
            .hint(format!("Ask the user to write {place} in a message, or to add it to `fetch.allow`.")));
    }
    let (network, url) = (network.clone(), url.clone());
    blocking(move || network.pinned(&url, &addresses)).await?.map_err(crate::models::model_error)
}

fn header(response: &Response, name: HeaderName) -> String {
    response
        .headers()
        .get(name)
        .map(|value| String::from_utf8_lossy(value.as_bytes()).to_lowercase())
        .unwrap_or_default()
}
