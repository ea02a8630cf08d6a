//! Histories as the three programs write them, and ways to look at what became of them.

use kioku_test_support::*;

pub const TIME: &str = "2025-03-01T10:00:00.000Z";
pub const TIME_MS: i64 = 1_740_823_200_000;

pub fn jsonl(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

pub fn append(home: &TestHome, file: &str, records: &[Value]) {
    home.write(file, home.read(file) + &jsonl(records));
}

pub fn with(mut record: Value, fields: Value) -> Value {
    record.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    record
}

pub fn codex(kind: &str, payload: Value) -> Value {
    json!({ "timestamp": TIME, "type": kind, "payload": payload })
}

pub fn codex_meta(home: &TestHome, id: &str, more: Value) -> Value {
    codex("session_meta", with(json!({ "id": id, "cwd": home.workspace(), "source": "cli" }), more))
}

pub fn codex_says(role: &str, text: &str) -> Value {
    let kind = if role == "assistant" { "output_text" } else { "input_text" };
    codex("response_item", json!({ "type": "message", "role": role, "content": [{ "type": kind, "text": text }] }))
}

pub fn codex_call(id: &str, command: &str) -> Value {
    let arguments = json!({ "cmd": command }).to_string();
    codex(
        "response_item",
        json!({ "type": "function_call", "name": "exec_command", "call_id": id, "arguments": arguments }),
    )
}

pub fn codex_output(id: &str, output: &str) -> Value {
    codex("response_item", json!({ "type": "function_call_output", "call_id": id, "output": output }))
}

/// One prompt and the reply "Done.".
pub fn codex_session(home: &TestHome, id: &str, prompt: &str, more: Value) -> String {
    jsonl(&[codex_meta(home, id, more), codex_says("user", prompt), codex_says("assistant", "Done.")])
}

pub fn spawned_by(parent: &str) -> Value {
    json!({ "source": { "subagent": { "thread_spawn": { "parent_thread_id": parent, "depth": 1 } } } })
}

/// An empty `parent` is none.
pub fn claude(home: &TestHome, id: &str, parent: &str, role: &str, content: Value) -> Value {
    json!({
        "type": role, "uuid": id, "parentUuid": (!parent.is_empty()).then_some(parent), "isSidechain": false,
        "sessionId": "session", "cwd": home.workspace(), "timestamp": TIME,
        "message": { "role": role, "content": content },
    })
}

pub fn pi_header(home: &TestHome, id: &str) -> Value {
    json!({ "type": "session", "version": 3, "id": id, "timestamp": TIME, "cwd": home.workspace() })
}

pub fn pi(id: &str, parent: &str, fields: Value) -> Value {
    with(json!({ "id": id, "parentId": (!parent.is_empty()).then_some(parent), "timestamp": TIME }), fields)
}

pub fn pi_says(id: &str, parent: &str, role: &str, text: &str) -> Value {
    let message = json!({ "role": role, "content": [{ "type": "text", "text": text }] });
    pi(id, parent, json!({ "type": "message", "message": message }))
}

#[track_caller]
pub fn import(home: &TestHome, arguments: &[&str]) -> Value {
    home.kioku(["import", "--json"].iter().chain(arguments)).success().json()
}

pub fn listed(home: &TestHome, what: &str) -> Vec<Value> {
    home.kioku([what, "list", "--json"]).success().json().as_array().unwrap().clone()
}

#[track_caller]
pub fn channel(home: &TestHome, name: &str) -> Value {
    let channels = listed(home, "channel");
    channels.iter().find(|channel| channel["name"] == name).unwrap_or_else(|| panic!("no {name}: {channels:?}")).clone()
}

/// Each message as `sender: text`, the sender being `human`, `agent` or `host`.
pub fn history(home: &TestHome, name: &str) -> Vec<String> {
    let messages = home.kioku(["channel", "history", name, "--json"]).success().json();
    let line =
        |message: &Value| format!("{}: {}", message["sender"].as_str().unwrap(), message["text"].as_str().unwrap());
    messages.as_array().unwrap().iter().map(line).collect()
}

/// The request that going on in a channel makes.
pub fn go_on(home: &TestHome, model: &ScriptedModel, name: &str) -> Request {
    model.push(says("Going on."));
    home.kioku(["exec", "--channel", name, "go on"]).success();
    model.last_request()
}

/// Changes whenever anything is written to the store.
pub fn version(store: &rusqlite::Connection) -> i64 {
    store.query_row("PRAGMA data_version", [], |row| row.get(0)).unwrap()
}
