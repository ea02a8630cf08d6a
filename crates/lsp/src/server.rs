//! One server's life: its start, its pipes and its end.

use std::future::pending;
use std::ops::Deref;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use kioku_sandbox::{Exit, Spawn, Stderr, Stdin, Supervisor};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::unix::pipe;
use tokio::sync::{mpsc, watch};
use tokio::time::timeout;

use crate::connection::Connection;
use crate::documents::Documents;
use crate::{Definition, Failure, Launch, wire};

/// Outlasts any one call, so that a slow start is still of use to the next.
const START_LIMIT: Duration = Duration::from_secs(300);
/// For a server that has closed its output to exit, and to finish its last words.
const EXIT_GRACE: Duration = Duration::from_secs(2);
const KEPT_ERROR_BYTES: usize = 1000;
const MAX_SILENCES: u32 = 3;

pub struct Server {
    pub(crate) definition: Definition,
    pub(crate) connection: Connection,
    /// Held for a whole question, so that no other changes the text under it.
    pub(crate) documents: tokio::sync::Mutex<Documents>,
    pub(crate) life: watch::Sender<Life>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Life {
    Running { users: usize },
    Retired,
    Failed(Instant),
}

/// Keeps a server from being ended as idle.
pub struct Lease(Arc<Server>);

impl Server {
    /// Returns at once. A failure to start shows in the first question.
    pub(crate) fn start(supervisor: &Supervisor, launch: &Launch, program: PathBuf) -> (Arc<Self>, Lease) {
        let (definition, workspace) = (launch.definition.clone(), launch.policy.workspace());
        let (connection, outbox) =
            Connection::new(workspace, definition.settings.clone(), definition.announces_loading());
        let argv = [program.into_os_string()].into_iter().chain(definition.args.iter().map(Into::into));
        let spawn = Spawn {
            env: launch.environment(),
            stdin: Stdin::Pipe,
            stderr: Stderr::Pipe,
            ..Spawn::new(format!("language server {}", definition.name), launch.confinement(), argv, workspace)
        };
        let documents = Documents::new(launch.confinement()).into();
        let life = watch::Sender::new(Life::Running { users: 1 });
        let server = Arc::new(Self { definition, connection, documents, life });
        let (own, supervisor, idle) = (server.clone(), supervisor.clone(), launch.idle);
        tokio::spawn(async move { own.live(supervisor, spawn, outbox, idle).await });
        (server.clone(), Lease(server))
    }

    /// `None` once it has ended.
    pub(crate) fn lease(self: &Arc<Self>) -> Option<Lease> {
        self.count_users(1).then(|| Lease(self.clone()))
    }

    pub(crate) fn is_running(&self) -> bool {
        matches!(*self.life.borrow(), Life::Running { .. })
    }

    pub(crate) fn retire(&self) {
        self.end(Life::Retired, "was stopped".into());
    }

    /// Notes that a call ran out of time. A server that says nothing through several is stuck, and is ended.
    pub fn timed_out(&self) {
        let heard = &self.connection.heard;
        heard.send_modify(|heard| heard.silences += u32::from(heard.capabilities.is_some() && !heard.is_busy()));
        if heard.borrow().silences >= MAX_SILENCES {
            self.end(Life::Failed(Instant::now()), "stopped answering".into());
        }
    }

    fn count_users(&self, change: isize) -> bool {
        self.life.send_if_modified(|life| {
            let Life::Running { users } = life else { return false };
            *users = users.saturating_add_signed(change);
            true
        })
    }

    fn end(&self, how: Life, why: String) {
        self.life.send_modify(|life| {
            if matches!(life, Life::Running { .. }) {
                *life = how;
            }
            // Under the same lock, so that whoever sees either sees both.
            self.connection.end(why);
        });
    }

    async fn live(&self, supervisor: Supervisor, spawn: Spawn, outbox: mpsc::UnboundedReceiver<Value>, idle: Duration) {
        let fail = |why| self.end(Life::Failed(Instant::now()), why);
        self.documents.lock().await.take_stock(&self.definition).await;
        let root = wire::uri(&spawn.cwd);
        let mut child = match supervisor.spawn(spawn).await {
            Ok(child) => child,
            Err(error) => return fail(format!("did not start: {error}. {}", error.hint().unwrap_or_default())),
        };
        let (Some(input), Some(output), Some(errors)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three are pipes")
        };
        let last_words = tokio::spawn(drain(errors));
        let exited = async {
            child.wait().await;
            // Its output usually ends first. This is for a helper that keeps the pipe open.
            tokio::time::sleep(EXIT_GRACE).await;
        };
        let trouble = tokio::select! {
            trouble = self.read(output) => trouble,
            trouble = self.initialize(root) => Some(trouble),
            () = write(input, outbox) => None,
            () = exited => None,
            () = self.until_unwanted(idle) => {
                child.end_tree().await;
                return;
            }
        };
        let mut why = match trouble {
            Some(trouble) => trouble,
            None => match timeout(EXIT_GRACE, child.wait()).await {
                Ok(Exit::Code(code)) => format!("exited with status {code}"),
                Ok(Exit::Signal(signal)) => format!("was ended by signal {signal}"),
                _ => "closed its connection".into(),
            },
        };
        child.end_tree().await;
        why.push('.');
        if let Ok(Ok(words)) = timeout(EXIT_GRACE, last_words).await
            && !words.is_empty()
        {
            why += &format!(" Its last words: {words}");
        }
        if self.connection.heard.borrow().capabilities.is_none() {
            why += &format!("\nIt may be only partly installed. {}", self.definition.how_to_install());
        }
        fail(why);
    }

    /// Returns at the end of the output, with what was wrong with it.
    async fn read(&self, output: pipe::Receiver) -> Option<String> {
        let mut output = BufReader::new(output);
        loop {
            match wire::read(&mut output).await {
                Ok(Some(message)) => self.connection.receive(message),
                ended => return ended.err(),
            }
        }
    }

    /// Returns only if it fails.
    async fn initialize(&self, root: String) -> String {
        let Self { connection, definition, .. } = self;
        let params = json!({
            // Our own ID means nothing in the sandbox, and a server exits when it cannot find its client.
            "processId": null,
            "clientInfo": {"name": "kioku", "version": env!("CARGO_PKG_VERSION")},
            "rootUri": root,
            "workspaceFolders": connection.folders(),
            "initializationOptions": definition.initialization_options,
            "capabilities": capabilities(),
        });
        let capabilities = match timeout(START_LIMIT, connection.request("initialize", params)).await {
            Ok(Ok(result)) => result["capabilities"].clone(),
            Ok(Err(Failure::Unavailable(why) | Failure::Unsupported(why))) => return why,
            Err(_) => return "never finished starting".into(),
        };
        if capabilities["positionEncoding"].as_str().is_some_and(|encoding| encoding != "utf-16") {
            return "does not count positions in UTF-16".into();
        }
        connection.notify("initialized", json!({}));
        if !definition.settings.is_null() {
            connection.notify("workspace/didChangeConfiguration", json!({"settings": definition.settings}));
        }
        connection.heard.send_modify(|heard| {
            heard.pull =
                heard.pull.take().or(capabilities.get("diagnosticProvider").filter(|it| it.is_object()).cloned());
            heard.capabilities = Some(capabilities);
        });
        pending().await
    }

    async fn until_unwanted(&self, idle: Duration) {
        const UNUSED: Life = Life::Running { users: 0 };
        let mut life = self.life.subscribe();
        while matches!(*life.borrow_and_update(), Life::Running { .. }) {
            if timeout(idle, life.changed()).await.is_err() {
                self.life.send_if_modified(|life| {
                    let unused = *life == UNUSED;
                    if unused {
                        *life = Life::Retired;
                    }
                    unused
                });
            }
        }
    }
}

impl Deref for Lease {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.0
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.0.count_users(-1);
    }
}

async fn write(mut input: pipe::Sender, mut outbox: mpsc::UnboundedReceiver<Value>) {
    while let Some(message) = outbox.recv().await {
        if input.write_all(&wire::frame(&message)).await.is_err() {
            return;
        }
    }
}

/// Reads all of standard error, so that the server never blocks on it, and returns its end.
async fn drain(mut errors: pipe::Receiver) -> String {
    let (mut kept, mut chunk) = (Vec::new(), vec![0; 16 << 10]);
    while let Ok(length @ 1..) = errors.read(&mut chunk).await {
        kept.extend(&chunk[..length]);
        kept.drain(..kept.len().saturating_sub(KEPT_ERROR_BYTES));
    }
    String::from_utf8_lossy(&kept).trim().to_owned()
}

fn capabilities() -> Value {
    json!({
        "general": {"positionEncodings": ["utf-16"]},
        "window": {"workDoneProgress": true},
        "workspace": {
            "configuration": true,
            "workspaceFolders": true,
            "didChangeWatchedFiles": {"dynamicRegistration": true},
        },
        "textDocument": {
            "definition": {},
            "references": {},
            "implementation": {},
            "hover": {"contentFormat": ["plaintext", "markdown"]},
            "completion": {},
            "publishDiagnostics": {"versionSupport": true},
            "diagnostic": {"dynamicRegistration": true},
        },
        "experimental": {"serverStatusNotification": true},
    })
}
