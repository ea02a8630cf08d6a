//! Starting, serving, and leaving when idle or told to.

use std::fs::{self, File, OpenOptions, Permissions, TryLockError};
use std::io::Write;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::sync::Arc;
use std::time::{Duration, Instant};

use kioku_client::Endpoint;
use kioku_config::{Config, Home};
use kioku_ops::Services;
use kioku_protocol::{Code, Error, Result};
use tokio::net::UnixListener;
use tokio::signal::unix::{SignalKind, signal};

use crate::agents::Agents;
use crate::{Server, connection};

/// How long running work gets to record that it was stopped.
const GRACE: Duration = Duration::from_secs(10);

/// How long to wait for a server that is on its way out.
const LOCK_WAIT: Duration = Duration::from_secs(30);

const MAX_LOG_BYTES: u64 = 4 << 20;

/// Becomes the server of `home`. Prints one line for the client that started it: `null` once it listens, or an error.
pub fn run(home: Home) -> Result<()> {
    // Out of the terminal's reach: neither Ctrl-C nor a hang-up there is meant for the server.
    rustix::process::setsid().ok();
    let served = start_logging(&home).and_then(|()| {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build();
        let runtime = runtime.map_err(|cause| Error::io("start the server's threads", cause))?;
        let served = runtime.block_on(serve(home));
        // Connections stay open until the process ends, which is how a client knows that it has.
        std::mem::forget(runtime);
        served
    });
    served.inspect_err(|error| report(Some(error)))
}

fn report(failure: Option<&Error>) {
    writeln!(std::io::stdout(), "{}", serde_json::json!(failure)).ok();
}

fn start_logging(home: &Home) -> Result<()> {
    let path = home.data_dir.join("server.log");
    if fs::metadata(&path).is_ok_and(|log| log.len() > MAX_LOG_BYTES) {
        fs::rename(&path, path.with_extension("log.old")).ok();
    }
    let failed = |cause| Error::io(format!("open {}", path.display()), cause);
    let log = OpenOptions::new().append(true).create(true).mode(0o600).open(&path).map_err(failed)?;
    rustix::stdio::dup2_stderr(&log).map_err(|cause| failed(cause.into()))?;
    // Otherwise a line that a full disk refuses is reported with `eprintln!`, which panics.
    tracing_subscriber::fmt().log_internal_errors(false).with_writer(std::io::stderr).init();
    Ok(())
}

async fn serve(home: Home) -> Result<()> {
    let endpoint = Endpoint::new(&home.run_dir);
    // Released only by the end of the process.
    std::mem::forget(become_the_only_one(&endpoint)?);
    let (services, wakes) = Services::open(home)?;
    tokio::spawn(crate::status::announce_changes(services.clone()));
    let agents = Agents::start(&services, wakes);
    let server = Arc::new(Server {
        services,
        agents,
        clients: 0.into(),
        guests: Default::default(),
        importing: Arc::default(),
        cancels: Default::default(),
        plans: Default::default(),
        checkpoints: Default::default(),
        build: kioku_client::this_build(),
    });
    let listener = listen(&endpoint)?;
    let mut terminate = signal(SignalKind::terminate()).map_err(|cause| Error::io("handle signals", cause))?;
    report(None);

    let services = &server.services;
    loop {
        tokio::select! {
            biased;
            () = services.shutdown.cancelled() => break,
            _ = terminate.recv() => break,
            accepted = listener.accept() => match accepted {
                Ok((stream, _)) => connection::open(&server, stream),
                Err(cause) => {
                    tracing::warn!("could not accept a client: {cause}");
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
            },
            () = long_idle(&server) => break,
        }
    }
    fs::remove_file(endpoint.socket()).ok();
    drop(listener);
    services.shutdown.cancel();
    services.tasks.close();
    if tokio::time::timeout(GRACE, services.tasks.wait()).await.is_err() {
        tracing::warn!("leaving with work that has not recorded its end");
    }
    services.supervisor.shutdown().await;
    services.journal.catch_up().and(services.store.sync().await)?;
    if let Err(error) = services.store.empty_log() {
        tracing::warn!("the store's log is left for the next start: {error}");
    }
    Ok(())
}

fn become_the_only_one(endpoint: &Endpoint) -> Result<File> {
    let (lock, deadline) = (endpoint.server_lock()?, Instant::now() + LOCK_WAIT);
    loop {
        match lock.try_lock() {
            Ok(()) => return Ok(lock),
            Err(TryLockError::Error(cause)) => return Err(Error::io("lock the home", cause)),
            Err(TryLockError::WouldBlock) if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(5)),
            Err(TryLockError::WouldBlock) => {
                let message =
                    format!("another server has this home, but does not answer at {}", endpoint.socket().display());
                return Err(Error::new(Code::ServerUnavailable, message).hint("End its `kioku server run` process."));
            }
        }
    }
}

/// With the lock held, whatever lies at the socket's path is stale.
fn listen(endpoint: &Endpoint) -> Result<UnixListener> {
    let socket = endpoint.socket();
    fs::remove_file(&socket).ok();
    let listener = endpoint.with_address(|address| UnixListener::bind(address));
    let private =
        listener.and_then(|listener| fs::set_permissions(&socket, Permissions::from_mode(0o600)).and(Ok(listener)));
    private.map_err(|cause| Error::io(format!("listen at {}", socket.display()), cause))
}

/// Returns once there has been no client, work or live worker for `server.idle_exit_s`.
async fn long_idle(server: &Server) {
    let mut activity = server.services.activity.subscribe();
    let mut workers = server.services.lisp.live_count();
    loop {
        let idle = server.occupation(0).is_none();
        let patience = || {
            let settings = Config::load(&server.services.home, None).map(|config| config.server);
            Duration::from_secs(settings.unwrap_or_default().idle_exit_s)
        };
        tokio::select! {
            _ = activity.changed() => {}
            _ = workers.changed() => {}
            () = async { tokio::time::sleep(patience()).await }, if idle => {
                if server.occupation(0).is_none() {
                    return;
                }
            }
        }
    }
}
