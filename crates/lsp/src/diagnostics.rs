//! A file's diagnostics, in whichever of three ways a server gives them. Silence is never an empty list.

use std::path::Path;
use std::time::Duration;

use kioku_code::{Position, Range};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::connection::Connection;
use crate::{Failure, Result, clip, wire};

const MAX_MESSAGE_BYTES: usize = 1000;
/// A server that publishes may do so in instalments, syntax first.
const SETTLE: Duration = Duration::from_millis(200);
const TSSERVER_REQUEST: &str = "typescript.tsserverRequest";

#[derive(Clone, Serialize)]
pub struct Diagnostic {
    pub range: Range,
    pub severity: Severity,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Information,
    Hint,
}

/// The diagnostics of the open file at `version`, gravest first, and whether they are surely about that version.
pub async fn collect(connection: &Connection, path: &Path, version: u64) -> Result<(Vec<Diagnostic>, bool)> {
    let offers_tsserver = connection.until(|heard| {
        let commands = heard.capabilities.as_ref()?["executeCommandProvider"]["commands"].as_array();
        Some(commands.is_some_and(|commands| commands.contains(&TSSERVER_REQUEST.into())))
    });
    let (found, sure) = if offers_tsserver.await? {
        (from_tsserver(connection, path).await?, true)
    } else {
        // A server may offer to be asked only some time after its start.
        tokio::select! {
            biased;
            options = connection.until(|heard| heard.pull.clone()) => (pull(connection, path, &options?).await?, true),
            report = published(connection, path, version) => {
                let report = report?;
                (read_all(&report["diagnostics"], read), version == 1 || !report["version"].is_null())
            }
        }
    };
    let mut found = found.ok_or_else(|| Failure::Unavailable("sent diagnostics that cannot be read".into()))?;
    found.sort_by_key(|it| (it.severity, it.range.start.line, it.range.start.character));
    Ok((found, sure))
}

/// Those of `after` that `before` lacks. An edit moves lines, so places count only to tell equal messages apart.
pub fn added(before: &[Diagnostic], mut after: Vec<Diagnostic>) -> Vec<Diagnostic> {
    for old in before {
        let same = after.iter().enumerate().filter(|(_, new)| (&new.message, &new.code) == (&old.message, &old.code));
        let distance = |new: &Diagnostic| {
            let (new, old) = (new.range.start, old.range.start);
            (new.character != old.character, new.line.abs_diff(old.line))
        };
        if let Some((at, _)) = same.min_by_key(|(_, new)| distance(new)) {
            after.remove(at);
        }
    }
    after
}

async fn pull(connection: &Connection, path: &Path, options: &Value) -> Result<Option<Vec<Diagnostic>>> {
    let mut params = json!({"textDocument": {"uri": wire::uri(path)}});
    if let Some(identifier) = options["identifier"].as_str() {
        params["identifier"] = identifier.into();
    }
    Ok(read_all(&connection.request("textDocument/diagnostic", params).await?["items"], read))
}

async fn published(connection: &Connection, path: &Path, version: u64) -> Result<Value> {
    let other_than = |last: Value| {
        connection.until(move |heard| {
            let report = heard.published.get(path)?.as_ref()?;
            (*report != last && report["version"].as_u64().is_none_or(|its| its == version)).then(|| report.clone())
        })
    };
    let mut report = other_than(Value::Null).await?;
    while let Ok(later) = tokio::time::timeout(SETTLE, other_than(report.clone())).await {
        report = later?;
    }
    Ok(report)
}

/// typescript-language-server publishes without versions, and not at all when a clean file stays clean.
async fn from_tsserver(connection: &Connection, path: &Path) -> Result<Option<Vec<Diagnostic>>> {
    let mut all = Vec::new();
    for command in ["syntacticDiagnosticsSync", "semanticDiagnosticsSync"] {
        let params = json!({"command": TSSERVER_REQUEST, "arguments": [command, {"file": wire::uri(path)}]});
        let response = connection.request("workspace/executeCommand", params).await?;
        let Some(found) = read_all(&response["body"], read_tsserver) else { return Ok(None) };
        all.extend(found);
    }
    Ok(Some(all))
}

fn read_all(list: &Value, read: fn(&Value) -> Option<Diagnostic>) -> Option<Vec<Diagnostic>> {
    list.as_array()?.iter().map(read).collect()
}

fn read(item: &Value) -> Option<Diagnostic> {
    let severity = match item["severity"].as_u64() {
        Some(2) => Severity::Warning,
        Some(3) => Severity::Information,
        Some(4) => Severity::Hint,
        _ => Severity::Error,
    };
    let message = clip(item["message"].as_str()?, MAX_MESSAGE_BYTES);
    Some(Diagnostic { range: Range::deserialize(&item["range"]).ok()?, severity, message, code: code(item) })
}

fn read_tsserver(item: &Value) -> Option<Diagnostic> {
    let from_one = |number: &Value| u32::try_from(number.as_u64()?.checked_sub(1)?).ok();
    let position = |at: &Value| Some(Position { line: from_one(&at["line"])?, character: from_one(&at["offset"])? });
    let severity = match item["category"].as_str() {
        Some("warning") => Severity::Warning,
        Some("suggestion") => Severity::Hint,
        _ => Severity::Error,
    };
    let range = Range { start: position(&item["start"])?, end: position(&item["end"])? };
    Some(Diagnostic { range, severity, message: clip(item["text"].as_str()?, MAX_MESSAGE_BYTES), code: code(item) })
}

fn code(item: &Value) -> Option<String> {
    let code = &item["code"];
    code.as_str().map(|code| clip(code, 100)).or_else(|| Some(code.as_i64()?.to_string()))
}
