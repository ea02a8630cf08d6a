//! Logging in to an HTTP server, and keeping the login alive.

use std::time::Duration;

use kioku_config::Home;
use kioku_config::mcp::{Login, Logins};
use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, Result};
use oauth2::TokenResponse;
use reqwest::header::{ACCEPT, CONTENT_TYPE};
use rmcp::transport::auth::{AuthError, AuthorizationManager, OAuthClientConfig};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use url::Url;

use crate::Launch;
use crate::connection::http_client;
use crate::launch::Endpoint;

const LOGIN_LIMIT: Duration = Duration::from_secs(300);
const RENEWAL_LIMIT: Duration = Duration::from_secs(30);
const MAX_REQUEST_BYTES: u64 = 64 << 10;

#[derive(Default)]
pub struct Options {
    /// For a server that registers no clients.
    pub client_id: Option<String>,
    pub scopes: Vec<String>,
    /// Where the browser comes back to. 0 is any free one.
    pub port: u16,
}

/// The authorization code flow with PKCE. `show` gets the address that the person must open.
pub async fn log_in(home: &Home, url: &Url, options: Options, show: impl FnOnce(&str)) -> Result<()> {
    let failed = |cause: AuthError| {
        Error::new(Code::ProviderAuth, format!("could not log in: {}", one_line(&cause.to_string(), 400)))
            .hint("A server that registers no clients needs `--client-id`; one without OAuth, `bearer_token_env`.")
    };
    // The SDK builds HTTP clients of its own, which take the process's default.
    std::sync::Arc::unwrap_or_clone(kioku_llm::crypto()).install_default().ok();
    let listening = |cause| Error::io("listen for the browser", cause);
    let listener = TcpListener::bind(("127.0.0.1", options.port)).await.map_err(listening)?;
    let redirect = format!("http://{}/callback", listener.local_addr().map_err(listening)?);

    let mut manager = AuthorizationManager::new(url.clone()).await.map_err(failed)?;
    let metadata = manager.resolve_metadata().await.map_err(failed)?.metadata;
    let token_endpoint = metadata.token_endpoint.clone();
    manager.set_metadata(metadata);
    let scopes = if options.scopes.is_empty() { manager.select_scopes(None, &[]) } else { options.scopes };
    let scopes: Vec<_> = scopes.iter().map(String::as_str).collect();
    let client = match options.client_id {
        Some(id) => OAuthClientConfig::new(id, &redirect),
        None => manager.register_client("kioku", &redirect, &scopes).await.map_err(failed)?,
    };
    manager.configure_client(client.clone()).map_err(failed)?;
    let address = manager.get_authorization_url(&scopes).await.map_err(failed)?;
    let address = Url::parse(&address).ok().filter(|address| matches!(address.scheme(), "http" | "https"));
    let address = address.ok_or_else(|| Error::new(Code::ProviderAuth, "the server's login page is no web address"))?;
    let state = parameter(&address, "state").unwrap_or_default();
    show(address.as_str());

    let answer = tokio::time::timeout(LOGIN_LIMIT, redirected(&listener, &state)).await;
    let answer =
        answer.map_err(|_| Error::new(Code::Timeout, "nobody logged in within five minutes"))?.map_err(listening)?;
    let code = parameter(&answer, "code").ok_or_else(|| {
        let why = parameter(&answer, "error_description").or(parameter(&answer, "error")).unwrap_or_default();
        Error::new(Code::Denied, format!("the login was refused: {}", one_line(&why, 200)))
    })?;
    let issuer = parameter(&answer, "iss");
    let tokens = manager.exchange_code_for_token_with_issuer(&code, &state, issuer.as_deref()).await.map_err(failed)?;
    let login = Login {
        access_token: tokens.access_token().secret().clone(),
        refresh_token: tokens.refresh_token().map(|token| token.secret().clone()),
        token_endpoint,
        client_id: client.client_id,
        client_secret: client.client_secret,
        resource: parameter(&address, "resource").unwrap_or_else(|| url.to_string()),
    };
    Logins::save(home, url.as_str(), Some(login)).map(drop)
}

fn parameter(url: &Url, name: &str) -> Option<String> {
    url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
}

/// The first request that carries `state`. Browsers also open connections that say nothing, and ask for an icon.
async fn redirected(listener: &TcpListener, state: &str) -> std::io::Result<Url> {
    let mut visits = JoinSet::new();
    loop {
        tokio::select! {
            accepted = listener.accept() => drop(visits.spawn(visit(accepted?.0, state.to_owned()))),
            Some(visited) = visits.join_next() => if let Ok(Some(url)) = visited {
                return Ok(url);
            },
        }
    }
}

async fn visit(mut stream: TcpStream, state: String) -> Option<Url> {
    let mut lines = BufReader::new((&mut stream).take(MAX_REQUEST_BYTES)).lines();
    let request = lines.next_line().await.ok()??;
    while !lines.next_line().await.ok()??.is_empty() {}
    let url = Url::parse(&format!("http://127.0.0.1{}", request.split(' ').nth(1)?)).ok();
    let url = url.filter(|url| parameter(url, "state") == Some(state));
    let (status, text) = if url.is_some() { ("200 OK", "You can go back to kioku.") } else { ("404 Not Found", "") };
    let head = format!("HTTP/1.1 {status}\r\nContent-Type: text/plain\r\nContent-Length: {}", text.len());
    stream.write_all(format!("{head}\r\nConnection: close\r\n\r\n{text}").as_bytes()).await.ok();
    url
}

/// A token in the settings wins over a login.
fn login(home: &Home, launch: &Launch) -> Result<Option<Login>> {
    match &launch.endpoint {
        Endpoint::Http { url, headers } if !headers.contains_key("authorization") => {
            Ok(Logins::load(home)?.get(url.as_str()).cloned())
        }
        _ => Ok(None),
    }
}

pub(crate) fn token(home: &Home, launch: &Launch) -> Result<Option<String>> {
    Ok(login(home, launch)?.map(|login| login.access_token))
}

/// Whether there is now another token than the one that was refused.
pub(crate) async fn renew(home: &Home, launch: &Launch, refused: Option<&str>) -> bool {
    // A refresh token may be good for one use only.
    static RENEWING: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());
    let _alone = RENEWING.lock().await;
    let (Some(url), Ok(Some(login))) = (launch.url(), login(home, launch)) else { return false };
    if Some(login.access_token.as_str()) != refused {
        return true;
    }
    let Some(login) = refreshed(launch, login).await else { return false };
    let saved = Logins::save(home, url.as_str(), Some(login));
    saved.inspect_err(|error| tracing::warn!("a renewed login was not saved: {error}")).is_ok()
}

async fn refreshed(launch: &Launch, login: Login) -> Option<Login> {
    let endpoint = Url::parse(&login.token_endpoint).ok()?;
    let form = url::form_urlencoded::Serializer::new(String::new())
        .append_pair("grant_type", "refresh_token")
        .append_pair("refresh_token", login.refresh_token.as_ref()?)
        .append_pair("client_id", &login.client_id)
        .append_pair("resource", &login.resource)
        .finish();
    let mut request = http_client(launch, &endpoint).await.ok()?.post(endpoint).timeout(RENEWAL_LIMIT).body(form);
    if let Some(secret) = &login.client_secret {
        request = request.basic_auth(&login.client_id, Some(secret));
    }
    let request = request.header(CONTENT_TYPE, "application/x-www-form-urlencoded").header(ACCEPT, "application/json");
    let tokens: Value = serde_json::from_slice(&request.send().await.ok()?.bytes().await.ok()?).ok()?;
    Some(Login {
        access_token: tokens["access_token"].as_str()?.into(),
        refresh_token: tokens["refresh_token"].as_str().map(str::to_owned).or(login.refresh_token),
        ..login
    })
}
