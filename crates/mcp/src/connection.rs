//! One session with a server, over pipes from the supervisor or over HTTP.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use kioku_protocol::text::{printable, tail};
use kioku_protocol::{Code, Env, Error, Result};
use kioku_sandbox::{Ended, Handle, Policy, Spawn, Stderr, Stdin, Supervisor};
use parking_lot::Mutex;
use reqwest::header::{HeaderName, HeaderValue};
use rmcp::model::{
    CallToolRequest, CallToolRequestParams, ClientCapabilities, ClientConfig, ClientRequest, Implementation,
    ListToolsRequest, PaginatedRequestParams, ProtocolVersion,
};
use rmcp::service::{ClientInitializeError, NotificationContext, PeerRequestOptions, RunningService};
use rmcp::transport::DynamicTransportError;
use rmcp::transport::streamable_http_client::{
    StreamableHttpClientTransport, StreamableHttpClientTransportConfig, StreamableHttpError,
};
use rmcp::{ClientHandler, RoleClient, ServiceError, ServiceExt};
use serde_json::{Map, Value};
use tokio::io::AsyncReadExt;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use crate::launch::Endpoint;
use crate::{Launch, root_cause};

const MAX_PAGES: usize = 1000;
const MAX_TOOLS: usize = 10_000;
const KEPT_ERROR_BYTES: usize = 1000;
/// For a server's last words, or for it to hear of a cancellation.
const GRACE: Duration = Duration::from_secs(1);

/// Why a call has no result, by what the server may have done.
pub enum Failure {
    /// It never reached the tool.
    NotRun(Error),
    /// The server answered with an error.
    Failed(Error),
    /// No answer came, and the server's processes are gone.
    Stopped(Error),
    /// No answer came, and it may still be running.
    Unknown(Error),
}

pub(crate) struct Connection {
    launch: Arc<Launch>,
    service: RunningService<RoleClient, Listener>,
    process: Option<Process>,
    /// The OAuth token that it sends.
    pub token: Option<String>,
    closed: CancellationToken,
}

/// Counts the changes to the list of tools.
#[derive(Default)]
struct Listener(AtomicU64);

impl ClientHandler for Listener {
    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }

    fn get_info(&self) -> ClientConfig {
        ClientConfig::new(ClientCapabilities::default(), Implementation::new("kioku", env!("CARGO_PKG_VERSION")))
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
    }
}

/// Ends with its owner.
struct Process {
    handle: Handle,
    errors: Arc<Mutex<Vec<u8>>>,
    drained: CancellationToken,
}

impl Drop for Process {
    fn drop(&mut self) {
        self.handle.begin_ending();
    }
}

impl Process {
    /// Ends it, and adds its last words to `error`.
    async fn end(&self, mut error: Error) -> (Error, Ended) {
        let ended = self.handle.end_tree().await;
        timeout(GRACE, self.drained.cancelled()).await.ok();
        let words = String::from_utf8_lossy(&self.errors.lock()).into_owned();
        if !words.trim().is_empty() && error.code != Code::Cancelled {
            error.message += &format!(". Its standard error ends: {}", printable(tail(words.trim(), KEPT_ERROR_BYTES)));
        }
        (error, ended)
    }
}

impl Connection {
    /// Fails with `ProviderAuth` if the server wants another token.
    pub async fn open(launch: Arc<Launch>, supervisor: &Supervisor, token: Option<String>) -> Result<Self> {
        let (service, process) = match &launch.endpoint {
            Endpoint::Process { argv, env, cwd } => {
                let spawn = Spawn {
                    env: launch.inherited.clone().into_iter().chain(env.clone()).collect::<Env>(),
                    stdin: Stdin::Pipe,
                    stderr: Stderr::Pipe,
                    ..Spawn::new(format!("MCP server {}", launch.name), Policy::unconfined(), argv, cwd)
                };
                start(&launch, supervisor, spawn).await.map(|(service, process)| (service, Some(process)))?
            }
            Endpoint::Http { url, headers } => {
                let mut config = StreamableHttpClientTransportConfig::with_uri(url.as_str());
                config.auth_header.clone_from(&token);
                for (name, value) in headers {
                    let header = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value.trim()).ok());
                    let invalid = || launch.error(Code::Config, format_args!("has an invalid header {name:?}"));
                    config.custom_headers.extend([header.ok_or_else(invalid)?]);
                }
                let transport = StreamableHttpClientTransport::with_client(http_client(&launch, url).await?, config);
                (greeted(&launch, Listener::default().serve(transport)).await?, None)
            }
        };
        Ok(Self { launch, service, process, token, closed: CancellationToken::new() })
    }

    pub fn is_open(&self) -> bool {
        let has_exited = self.process.as_ref().is_some_and(|process| process.handle.exit().is_some());
        !has_exited && !self.closed.is_cancelled() && !self.service.is_transport_closed()
    }

    /// Calls that are under way go on. The next gets a new connection.
    pub fn retire(&self) {
        self.closed.cancel();
    }

    pub fn changes(&self) -> u64 {
        self.service.service().0.load(Ordering::Relaxed)
    }

    /// Every page, until a cursor repeats.
    pub async fn list(&self) -> Result<Vec<Value>> {
        let (mut entries, mut cursors, mut cursor) = (Vec::new(), HashSet::new(), None);
        if self.service.peer_info().is_some_and(|info| info.capabilities.tools.is_none()) {
            return Ok(entries);
        }
        while cursors.len() < MAX_PAGES && entries.len() <= MAX_TOOLS {
            let request = ListToolsRequest::with_param(PaginatedRequestParams::default().with_cursor(cursor));
            let asked = self.ask(ClientRequest::ListToolsRequest(request), self.launch.start_timeout, None).await;
            let page = asked.map_err(Failure::into_error)?;
            entries.extend(page["tools"].as_array().into_iter().flatten().cloned());
            cursor = page["nextCursor"].as_str().filter(|next| !next.is_empty()).map(str::to_owned);
            if cursor.as_ref().is_none_or(|next| !cursors.insert(next.clone())) {
                return Ok(entries);
            }
        }
        Err(self.launch.error(Code::LimitExceeded, format_args!("lists over {MAX_TOOLS} tools or {MAX_PAGES} pages")))
    }

    pub async fn call(
        &self,
        tool: &str,
        arguments: Map<String, Value>,
        limit: Duration,
        cancel: &CancellationToken,
    ) -> Result<Value, Failure> {
        let mut params = CallToolRequestParams::new(tool.to_owned());
        params.arguments = Some(arguments);
        self.ask(ClientRequest::CallToolRequest(CallToolRequest::new(params)), limit, Some(cancel)).await
    }

    /// The result as JSON, since one tool or block that the SDK's types refuse should not cost the others.
    async fn ask(
        &self,
        request: ClientRequest,
        limit: Duration,
        cancel: Option<&CancellationToken>,
    ) -> Result<Value, Failure> {
        let launch = &self.launch;
        let sent = self.service.send_cancellable_request(request, PeerRequestOptions::no_options()).await;
        let mut request = sent.map_err(|_| Failure::NotRun(launch.error(Code::Io, "has gone")))?;
        let cancel = cancel.cloned().unwrap_or_default();
        let error = match cancel.run_until_cancelled(timeout(limit, &mut request.rx)).await {
            Some(Ok(Ok(Ok(result)))) => {
                return serde_json::to_value(result).map_err(|cause| Failure::Failed(Error::internal(cause)));
            }
            Some(Ok(Ok(Err(ServiceError::McpError(refusal))))) => {
                return Err(Failure::Failed(launch.error(Code::Io, format_args!("answered: {}", refusal.message))));
            }
            Some(Ok(Ok(Err(ServiceError::ResponseTooLarge { max_line_length })))) => {
                let what = format!("answered with more than {} MiB", max_line_length >> 20);
                return Err(Failure::Failed(launch.error(Code::LimitExceeded, what).hint("Ask for less at a time.")));
            }
            Some(Ok(Ok(Err(ServiceError::TransportSend(cause))))) => match explain(launch, &cause) {
                (error, true) => {
                    self.retire();
                    return Err(Failure::NotRun(error));
                }
                (error, false) => error,
            },
            Some(Ok(_)) => launch.error(Code::Io, "went away before it answered"),
            Some(Err(_)) => launch.error(Code::Timeout, format_args!("did not answer in {} s", limit.as_secs())),
            None => launch.error(Code::Cancelled, "was interrupted before it answered"),
        };
        timeout(GRACE, request.cancel(None)).await.ok();
        let Some(process) = &self.process else { return Err(Failure::Unknown(error)) };
        // A server may ignore a cancellation, so only its end shows that the work is over.
        self.retire();
        Err(match process.end(error).await {
            (error, Ended::Confirmed) => Failure::Stopped(error),
            (error, Ended::Unconfirmed) => Failure::Unknown(error),
        })
    }
}

impl Failure {
    pub fn into_error(self) -> Error {
        let (Self::NotRun(error) | Self::Failed(error) | Self::Stopped(error) | Self::Unknown(error)) = self;
        error
    }
}

async fn start(
    launch: &Launch,
    supervisor: &Supervisor,
    spawn: Spawn,
) -> Result<(RunningService<RoleClient, Listener>, Process)> {
    let mut child = supervisor.spawn(spawn).await.map_err(|cause| {
        launch.error(Code::Io, format_args!("did not start: {cause}")).hint("Install it, or correct its `command`.")
    })?;
    let process = Process { handle: child.handle(), errors: Arc::default(), drained: CancellationToken::new() };
    let (Some(stdin), Some(stdout), Some(mut stderr)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        return Err(Error::internal("a server started without its pipes"));
    };
    let (errors, drained) = (process.errors.clone(), process.drained.clone().drop_guard());
    tokio::spawn(async move {
        let (_drained, mut buffer) = (drained, vec![0; 16 << 10]);
        while let Ok(count @ 1..) = stderr.read(&mut buffer).await {
            let mut kept = errors.lock();
            kept.extend(&buffer[..count]);
            let excess = kept.len().saturating_sub(2 * KEPT_ERROR_BYTES);
            kept.drain(..excess);
        }
    });
    match greeted(launch, Listener::default().serve((stdout, stdin))).await {
        Ok(service) => Ok((service, process)),
        Err(error) => Err(process.end(error).await.0),
    }
}

async fn greeted<T>(launch: &Launch, handshake: impl Future<Output = Result<T, ClientInitializeError>>) -> Result<T> {
    match timeout(launch.start_timeout, Box::pin(handshake)).await {
        Ok(Ok(service)) => Ok(service),
        Ok(Err(ClientInitializeError::TransportError { error, .. })) => Err(explain(launch, &error).0),
        Ok(Err(ClientInitializeError::ConnectionClosed(_))) => Err(launch.error(Code::Io, "ended as it started")),
        Ok(Err(cause)) => Err(launch.error(Code::Io, format_args!("did not start: {}", root_cause(&cause)))),
        Err(_) => Err(launch
            .error(Code::Timeout, format_args!("did not start in {} s", launch.start_timeout.as_secs()))
            .hint("If it needs longer, raise its `start_timeout_s`.")),
    }
}

/// The error, and whether it shows that the request was not acted on.
fn explain(launch: &Launch, cause: &DynamicTransportError) -> (Error, bool) {
    let unauthorized = || {
        let hint = match &launch.endpoint {
            Endpoint::Http { headers, .. } if headers.contains_key("authorization") => "Check its token.".into(),
            _ => format!("A person can run `kioku mcp login {}`, or set its `bearer_token_env`.", launch.name),
        };
        (launch.error(Code::ProviderAuth, "refused the request as unauthorized").hint(hint), true)
    };
    let failed = |cause: &(dyn std::error::Error + 'static)| {
        launch.error(Code::Io, format_args!("could not be reached: {}", root_cause(cause)))
    };
    match cause.error.downcast_ref::<StreamableHttpError<reqwest::Error>>() {
        Some(StreamableHttpError::AuthRequired(_) | StreamableHttpError::InsufficientScope(_)) => unauthorized(),
        Some(StreamableHttpError::UnexpectedServerResponse(text)) if text.starts_with("HTTP 401") => unauthorized(),
        Some(StreamableHttpError::UnexpectedServerResponse(text)) => {
            (failed(&*cause.error), text.starts_with("HTTP 3") || text.starts_with("HTTP 4"))
        }
        Some(StreamableHttpError::HttpStatus(error)) => (failed(error), error.status == 429),
        Some(StreamableHttpError::Client(error)) => (failed(error), error.is_connect()),
        _ => (failed(&*cause.error), false),
    }
}

pub(crate) async fn http_client(launch: &Launch, url: &url::Url) -> Result<reqwest::Client> {
    kioku_llm::Client::new()
        .http(&launch.network, url)
        .await
        .map_err(|cause| Error::new(Code::Config, cause.to_string()))
}
