//! One server across its connections, and what is known of its tools between them.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use kioku_config::{Home, file};
use kioku_protocol::{Code, Error, Result};
use kioku_sandbox::Supervisor;
use parking_lot::Mutex;
use serde_json::{Map, Value};
use tokio::time::{Instant, timeout, timeout_at};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use crate::connection::Connection;
use crate::{Failure, Launch, Tool, oauth};

/// How long a failed server is left alone by those who do not ask for it by name.
const RETRY_AFTER: Duration = Duration::from_secs(60);

pub struct Server {
    pub(crate) launch: Arc<Launch>,
    home: Home,
    supervisor: Supervisor,
    catalog: Arc<Catalog>,
    first_asked: Mutex<Option<Instant>>,
    attempt: Mutex<Option<Attempt>>,
}

/// Runs by itself, so that a start which one caller gave up on serves the next.
#[derive(Clone)]
struct Attempt {
    began: Instant,
    outcome: Shared<BoxFuture<'static, Result<Arc<Connection>>>>,
}

/// The latest list of tools. It is kept on the disk too, so that knowing them takes no start.
struct Catalog {
    server: String,
    file: PathBuf,
    /// With the connection's count of changes when it was read.
    latest: Mutex<Option<(u64, Arc<[Tool]>)>>,
}

impl Catalog {
    async fn refresh(&self, connection: &Connection) -> Result<Arc<[Tool]>> {
        let changes = connection.changes();
        let entries = connection.list().await?;
        let tools = Tool::all(&self.server, &entries);
        if self.latest.lock().replace((changes, tools.clone())).is_none_or(|(_, before)| before != tools)
            && let Err(error) = file::write_private(&self.file, Value::from(entries).to_string().as_bytes())
        {
            tracing::warn!("a list of MCP tools was not saved: {error}");
        }
        Ok(tools)
    }
}

impl Server {
    pub(crate) fn new(launch: Launch, home: Home, supervisor: Supervisor) -> Self {
        let identity = blake3::hash(format!("{} {:?}", launch.name, launch.endpoint).as_bytes());
        let file = home.cache_dir.join("mcp").join(format!("{identity}.json"));
        let saved = std::fs::read(&file).ok().and_then(|bytes| serde_json::from_slice::<Vec<Value>>(&bytes).ok());
        let latest = Mutex::new(saved.map(|entries| (0, Tool::all(&launch.name, &entries))));
        let catalog = Arc::new(Catalog { server: launch.name.clone(), file, latest });
        let (first_asked, attempt) = Default::default();
        Self { launch: Arc::new(launch), home, supervisor, catalog, first_asked, attempt }
    }

    /// The tools that it last had. Starts nothing.
    pub fn known_tools(&self) -> Option<Arc<[Tool]>> {
        self.catalog.latest.lock().as_ref().map(|(_, tools)| tools.clone())
    }

    /// Its tools for one who can do without them. It starts only if they are unknown, and all such callers together
    /// wait for that no longer than `wait`.
    pub async fn tools_within(&self, wait: Duration) -> Result<Arc<[Tool]>> {
        let attempt = self.attempt.lock().clone();
        let outcome = attempt.as_ref().and_then(Attempt::finished);
        if outcome.as_ref().is_some_and(|outcome| outcome.as_ref().is_ok_and(|connection| connection.is_open())) {
            timeout(wait, self.tools()).await.ok();
        }
        if let Some(tools) = self.known_tools() {
            return Ok(tools);
        }
        if let (Some(attempt), Some(Err(error))) = (attempt, outcome)
            && attempt.began.elapsed() < RETRY_AFTER
        {
            return Err(error);
        }
        let deadline = *self.first_asked.lock().get_or_insert_with(Instant::now) + wait;
        let starting = || Err(self.launch.error(Code::Busy, "is still starting"));
        timeout_at(deadline, self.tools()).await.unwrap_or_else(|_| starting())
    }

    /// Its tools as they are now.
    pub async fn tools(&self) -> Result<Arc<[Tool]>> {
        let changes = self.connection().await?.changes();
        let current = self.catalog.latest.lock().clone().filter(|(read_at, _)| *read_at == changes);
        match current {
            Some((_, tools)) => Ok(tools),
            None => self.list_again().await,
        }
    }

    /// For a server that changes its tools without a word.
    pub async fn list_again(&self) -> Result<Arc<[Tool]>> {
        let connection = self.connection().await?;
        match self.catalog.refresh(&connection).await {
            Err(_) if self.renewed(&connection).await => self.catalog.refresh(&*self.connection().await?).await,
            listed => listed,
        }
    }

    /// Sends the call a second time only where the server refused the first one's token or session.
    pub async fn call(
        &self,
        tool: &Tool,
        arguments: Map<String, Value>,
        limit: Duration,
        cancel: &CancellationToken,
    ) -> Result<Value, Failure> {
        let connect = async || {
            let connected = cancel.run_until_cancelled(self.connection()).await;
            connected.unwrap_or_else(|| Err(Error::new(Code::Cancelled, "interrupted"))).map_err(Failure::NotRun)
        };
        let connection = connect().await?;
        match connection.call(&tool.name, arguments.clone(), limit, cancel).await {
            Err(Failure::NotRun(error)) if error.code == Code::ProviderAuth && self.renewed(&connection).await => {
                connect().await?.call(&tool.name, arguments, limit, cancel).await
            }
            result => result,
        }
    }

    async fn renewed(&self, connection: &Connection) -> bool {
        !connection.is_open() && oauth::renew(&self.home, &self.launch, connection.token.as_deref()).await
    }

    async fn connection(&self) -> Result<Arc<Connection>> {
        // A login or logout since it connected changes who the user is.
        let token = oauth::token(&self.home, &self.launch)?;
        let is_over = |attempt: &mut Attempt| {
            attempt.finished().is_some_and(|outcome| !outcome.is_ok_and(|it| it.is_open() && it.token == token))
        };
        let attempt = {
            let mut attempt = self.attempt.lock();
            attempt.take_if(is_over);
            attempt.get_or_insert_with(|| self.begin()).clone()
        };
        attempt.outcome.await
    }

    fn begin(&self) -> Attempt {
        let (launch, home, supervisor) = (self.launch.clone(), self.home.clone(), self.supervisor.clone());
        let catalog = self.catalog.clone();
        let task = AbortOnDropHandle::new(tokio::spawn(async move {
            let token = oauth::token(&home, &launch)?;
            let connection = match Connection::open(launch.clone(), &supervisor, token.clone()).await {
                Err(error)
                    if error.code == Code::ProviderAuth && oauth::renew(&home, &launch, token.as_deref()).await =>
                {
                    Connection::open(launch.clone(), &supervisor, oauth::token(&home, &launch)?).await?
                }
                opened => opened?,
            };
            catalog.refresh(&connection).await?;
            Ok(Arc::new(connection))
        }));
        let outcome = task.map(|joined| joined.unwrap_or_else(|cause| Err(Error::internal(cause))));
        Attempt { began: Instant::now(), outcome: outcome.boxed().shared() }
    }
}

impl Attempt {
    fn finished(&self) -> Option<Result<Arc<Connection>>> {
        tokio::task::unconstrained(self.outcome.clone()).now_or_never()
    }
}
