//! Laya's worker: frames of JSON on a unix socket, one exchange for each connection.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use kioku_protocol::{Code, Error, Result};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;
use tokio::time::Instant;

use crate::{MAX_BYTES, Question, as_text, check_reply_size, check_request_size, malformed, refused, systemone};

/// The worker takes one question at a time.
pub fn body(state: &Value, question: &Question) -> Value {
    let questions = systemone::questions(std::slice::from_ref(question));
    json!({ "version": 1, "op": "predict", "state": as_text(state), "questions": questions })
}

pub struct Worker<'a> {
    socket: &'a Path,
    /// Of a strict worker, which refuses a state that it would have to cut.
    runtime: Option<Value>,
}

impl<'a> Worker<'a> {
    /// Asks for every request, since the user may have started another worker since the last.
    pub async fn greet(socket: &'a Path) -> Result<Self> {
        // With no key, the mode is all that keeps other users out.
        if socket.metadata().is_ok_and(|found| found.permissions().mode() & 0o022 != 0) {
            return Err(Error::new(Code::DecisionAuth, format!("other users can write to {}", socket.display()))
                .hint("Give the socket mode 0600."));
        }
        let health = exchange(socket, &json!({ "version": 1, "op": "health" })).await?;
        if health["status"] != "ready" {
            return Err(refused(Code::DecisionUnavailable, "not ready"));
        }
        let is_strict = health["operations"].as_array().is_some_and(|all| all.iter().any(|it| it == "predict_strict"));
        let runtime = is_strict.then(|| health["runtime"].clone());
        if runtime.as_ref().is_some_and(|it| !it["model"].is_string() || !it["runtimeFingerprint"].is_string()) {
            return Err(malformed("does not name its runtime"));
        }
        Ok(Self { socket, runtime })
    }

    pub fn is_strict(&self) -> bool {
        self.runtime.is_some()
    }

    /// Returns the reply's `result`.
    pub async fn predict(&self, mut body: Value, deadline: Instant) -> Result<Value> {
        if let Some(runtime) = &self.runtime {
            let left = deadline.saturating_duration_since(Instant::now()).as_millis().clamp(1, 600_000);
            body["op"] = "predict_strict".into();
            body["model"] = runtime["model"].clone();
            body["expectedRuntimeFingerprint"] = runtime["runtimeFingerprint"].clone();
            body["budgetMs"] = (left as u64).into();
        }
        let mut reply = exchange(self.socket, &body).await?;
        let is_echoed =
            |runtime: &Value| ["model", "runtimeFingerprint"].iter().all(|it| reply["runtime"][it] == runtime[it]);
        if !self.runtime.as_ref().is_none_or(is_echoed) {
            return Err(malformed("comes from another runtime than was asked for"));
        }
        Ok(reply["result"].take())
    }
}

async fn exchange(socket: &Path, request: &Value) -> Result<Value> {
    let unreachable = |cause: std::io::Error| {
        refused(Code::DecisionUnavailable, format_args!("{}: {cause}", socket.display()))
            .hint("Start Laya's worker, which kioku never does, or correct `decisions.laya.socket`.")
    };
    let text = request.to_string();
    check_request_size(text.len(), MAX_BYTES)?;
    let mut stream = UnixStream::connect(socket).await.map_err(unreachable)?;
    let frame = [&(text.len() as u32).to_be_bytes()[..], text.as_bytes()].concat();
    // A busy worker answers and hangs up without reading, so its reply counts for more than a failed write.
    let sent = stream.write_all(&frame).await;
    let length = stream.read_u32().await.map_err(|cause| unreachable(sent.err().unwrap_or(cause)))? as usize;
    check_reply_size(length)?;
    let mut bytes = vec![0; length];
    stream.read_exact(&mut bytes).await.map_err(|_| malformed("is cut short"))?;
    let reply: Value = serde_json::from_slice(&bytes).map_err(|_| malformed("is not JSON"))?;
    match (reply["version"].as_u64(), reply["ok"].as_bool()) {
        (Some(1), Some(true)) => Ok(reply),
        (Some(1), Some(false)) => Err(failure(reply["error"]["code"].as_str().unwrap_or_default())),
        _ => Err(malformed("is not of version 1 of the worker's protocol")),
    }
}

fn failure(name: &str) -> Error {
    let code = match name {
        "too_large" => Code::DecisionTooLarge,
        "timeout" => Code::DecisionTimeout,
        "invalid_request" | "invalid_state" | "invalid_questions" | "invalid_input" | "reserved_token" => {
            Code::DecisionInvalidInput
        }
        "unsupported" | "runtime_mismatch" | "unsupported_version" | "invalid_operation" => Code::DecisionUnsupported,
        "busy" => Code::DecisionUnavailable,
        _ => return refused(Code::DecisionUnavailable, "an unknown failure"),
    };
    refused(code, name)
}
