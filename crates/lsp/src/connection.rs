//! JSON-RPC with one server: our requests, its requests, and what it has told us.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot, watch};

use crate::{Failure, Result, clip, wire};

const METHOD_NOT_FOUND: i64 = -32601;
/// `ContentModified` and `ServerCancelled`: the server asks to be asked again.
const TRY_AGAIN: [i64; 2] = [-32801, -32802];
const RETRY_DELAY: Duration = Duration::from_millis(50);
const MAX_TASKS: usize = 256;

pub struct Connection {
    outbox: mpsc::UnboundedSender<Value>,
    pending: Mutex<HashMap<u64, oneshot::Sender<Value>>>,
    next_id: AtomicU64,
    workspace: PathBuf,
    settings: Value,
    pub heard: watch::Sender<Heard>,
}

#[derive(Default)]
pub struct Heard {
    /// Set once it is initialized.
    pub capabilities: Option<Value>,
    /// The options of `textDocument/diagnostic`, if it offers that.
    pub pull: Option<Value>,
    /// Has a key for each open file, and its latest `publishDiagnostics` since anything changed.
    pub published: HashMap<PathBuf, Option<Value>>,
    pub loading: bool,
    tasks: HashSet<String>,
    /// The calls that have timed out since its last message.
    pub silences: u32,
    /// Why it is gone.
    pub ended: Option<String>,
}

impl Heard {
    pub fn is_busy(&self) -> bool {
        self.loading || !self.tasks.is_empty()
    }
}

impl Connection {
    /// Returns also the messages to write to the server.
    pub fn new(workspace: &Path, settings: Value, loading: bool) -> (Self, mpsc::UnboundedReceiver<Value>) {
        let (outbox, messages) = mpsc::unbounded_channel();
        let heard = watch::Sender::new(Heard { loading, ..Heard::default() });
        let (pending, next_id) = Default::default();
        (Self { outbox, pending, next_id, workspace: workspace.into(), settings, heard }, messages)
    }

    pub fn notify(&self, method: &str, params: Value) {
        self.send(json!({"method": method, "params": params}));
    }

    pub async fn request(&self, method: &str, params: Value) -> Result<Value> {
        loop {
            let id = self.next_id.fetch_add(1, Ordering::Relaxed);
            let (sender, response) = oneshot::channel();
            self.pending.lock().insert(id, sender);
            let _withdraw = Withdraw(self, id);
            self.send(json!({"id": id, "method": method, "params": params}));
            let mut response = tokio::select! {
                biased;
                Ok(response) = response => response,
                ended = self.until(|_| None) => return ended,
            };
            let error = &response["error"];
            match error["code"].as_i64() {
                _ if error.is_null() => return Ok(response["result"].take()),
                Some(METHOD_NOT_FOUND) => return Err(Failure::Unsupported(format!("does not offer `{method}`"))),
                Some(code) if TRY_AGAIN.contains(&code) => tokio::time::sleep(RETRY_DELAY).await,
                _ => {
                    let message = clip(error["message"].as_str().unwrap_or("no reason given"), 500);
                    return Err(Failure::Unavailable(format!("failed at `{method}`: {message}")));
                }
            }
        }
    }

    /// Waits until `known` finds something, or the server is gone.
    pub async fn until<T>(&self, known: impl Fn(&Heard) -> Option<T>) -> Result<T> {
        let mut heard = self.heard.subscribe();
        loop {
            {
                let now = heard.borrow_and_update();
                if let Some(why) = &now.ended {
                    return Err(Failure::Unavailable(why.clone()));
                }
                if let Some(found) = known(&now) {
                    return Ok(found);
                }
            }
            // The sender is our own, so it is never closed.
            let _ = heard.changed().await;
        }
    }

    /// The first reason stands.
    pub fn end(&self, why: String) {
        self.heard.send_modify(|heard| _ = heard.ended.get_or_insert(why));
    }

    pub fn folders(&self) -> Value {
        let name = self.workspace.file_name().unwrap_or_default().to_string_lossy();
        json!([{"uri": wire::uri(&self.workspace), "name": name}])
    }

    pub fn receive(&self, message: Value) {
        self.heard.send_modify(|heard| {
            heard.silences = 0;
            note(heard, message["method"].as_str().unwrap_or_default(), &message["params"]);
        });
        match (message["method"].as_str(), message.get("id")) {
            (Some(method), Some(id)) => self.send(match self.answer(method, &message["params"]) {
                Some(result) => json!({"id": id, "result": result}),
                None => json!({"id": id, "error": {"code": METHOD_NOT_FOUND, "message": "kioku does not offer this"}}),
            }),
            (None, Some(id)) => {
                if let Some(waiting) = id.as_u64().and_then(|id| self.pending.lock().remove(&id)) {
                    let _ = waiting.send(message);
                }
            }
            (_, None) => {}
        }
    }

    fn answer(&self, method: &str, params: &Value) -> Option<Value> {
        Some(match method {
            "workspace/configuration" => {
                let section = |item: &Value| {
                    let keys = item["section"].as_str().unwrap_or_default().split_terminator('.');
                    keys.fold(&self.settings, |settings, key| &settings[key]).clone()
                };
                params["items"].as_array().into_iter().flatten().map(section).collect()
            }
            "workspace/workspaceFolders" => self.folders(),
            "workspace/applyEdit" => json!({"applied": false, "failureReason": "a language server may only read"}),
            "window/showDocument" => json!({"success": false}),
            "client/registerCapability"
            | "client/unregisterCapability"
            | "window/workDoneProgress/create"
            | "window/showMessageRequest" => Value::Null,
            _ if method.ends_with("/refresh") => Value::Null,
            _ => return None,
        })
    }

    fn send(&self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        // A server that is gone shows in `ended`.
        let _ = self.outbox.send(message);
    }
}

fn note(heard: &mut Heard, method: &str, params: &Value) {
    match method {
        "textDocument/publishDiagnostics" => {
            let path = params["uri"].as_str().and_then(wire::path);
            if let Some(latest) = path.and_then(|path| heard.published.get_mut(&path)) {
                *latest = Some(params.clone());
            }
        }
        "client/registerCapability" => {
            let mut registrations = params["registrations"].as_array().into_iter().flatten();
            if let Some(pull) = registrations.find(|it| it["method"] == "textDocument/diagnostic") {
                heard.pull = Some(pull["registerOptions"].clone());
            }
        }
        "$/progress" => match params["value"]["kind"].as_str() {
            Some("begin") if heard.tasks.len() < MAX_TASKS => _ = heard.tasks.insert(params["token"].to_string()),
            Some("end") => _ = heard.tasks.remove(&params["token"].to_string()),
            _ => {}
        },
        // rust-analyzer's way to say so.
        "experimental/serverStatus" => heard.loading = params["quiescent"] == false,
        // And pyright's: "Found 3 source files", or "No source files found."
        "window/logMessage" => {
            let text = params["message"].as_str().unwrap_or_default();
            heard.loading &= !(text.contains("source file") && (text.contains("Found ") || text.contains("found.")));
        }
        _ => {}
    }
}

/// Tells the server when nobody waits for an answer any more.
struct Withdraw<'a>(&'a Connection, u64);

impl Drop for Withdraw<'_> {
    fn drop(&mut self) {
        if self.0.pending.lock().remove(&self.1).is_some() {
            self.0.notify("$/cancelRequest", json!({"id": self.1}));
        }
    }
}
