use kioku_test_support::*;

use super::{Peer, pluck};
use crate::support::{Sleep, assert_contains, log, stored_texts};

fn connect(home: &TestHome, era: &str) -> Peer {
    Peer::start(home, "mcp-client.mjs", &[era])
}

fn begin(client: &mut Peer, name: &str, arguments: Value) -> u64 {
    client.send("call", json!({ "name": name, "arguments": arguments }))
}

/// The tool's own result, as JSON where it is that.
fn parsed(result: &Value) -> Value {
    let text = result["content"][0]["text"].as_str().unwrap();
    serde_json::from_str(text).unwrap_or_else(|_| text.into())
}

#[track_caller]
fn call(client: &mut Peer, name: &str, arguments: Value) -> Value {
    let id = begin(client, name, arguments);
    parsed(&client.result(id))
}

#[track_caller]
fn json_of(home: &TestHome, arguments: &[&str]) -> Value {
    home.kioku(arguments.iter().chain(&["--json"])).success().json()
}

#[test]
fn a_client_has_a_worker_the_journal_and_undo_with_no_model() {
    let home = TestHome::without_model().with_file("notes.md", "keep me\n");
    let mut client = connect(&home, "legacy");
    let tools = pluck(&client.ask("list", json!({}))["tools"], "name");
    let offered = kioku_ops::table::offered(kioku_config::Route::Both).map(|tool| tool.name).chain(["inbox"]);
    assert!(offered.into_iter().all(|name| tools.as_array().unwrap().contains(&name.into())), "{tools}");
    assert_eq!(json_of(&home, &["agent", "list"]), json!([]));

    assert_eq!(call(&mut client, "lisp_eval", json!({ "code": "(defvar *n* 41)" }))["status"], "ok");
    call(&mut client, "edit", json!({ "path": "notes.md", "old_text": "keep", "new_text": "lose" }));
    assert_eq!(home.read("notes.md"), "lose me\n");
    assert_eq!((&log(&home)[0]["kind"], &log(&home)[0]["agent"]), (&json!("edit"), &json!("visitor")));
    home.kioku(["undo"]).success();
    assert_eq!(home.read("notes.md"), "keep me\n");

    let wrong = client.ask("call", json!({ "name": "read", "arguments": { "file": "notes.md" } }));
    assert_eq!((&wrong["isError"], &parsed(&wrong)["error"]["code"]), (&json!(true), &json!("INVALID_ARGUMENT")));
    assert_contains(&wrong["content"][1]["text"], "inbox");
    assert_contains(call(&mut client, "inbox", json!({})), "The user undid earlier work");

    let task = json!({ "goal": "Notes exist", "check": { "command": "grep keep notes.md", "matches": "keep me" }, "action": "verify" });
    assert_eq!(call(&mut client, "task", task)["task"]["state"], "done");

    // A namesake at the same time is someone else. One that comes later is the same guest.
    let mut other = connect(&home, "modern");
    assert_eq!(call(&mut other, "inbox", json!({}))["you"], "visitor-2");
    client.ask("close", json!({}));
    let mut client = connect(&home, "modern");
    assert_eq!(call(&mut client, "lisp_eval", json!({ "code": "(1+ *n*)" }))["value"], 42);

    home.kioku(["server", "stop"]).success();
    assert_eq!(call(&mut other, "inbox", json!({}))["you"], "visitor-2");
}

#[test]
fn a_client_hears_and_delegates_but_is_never_woken_or_taken_for_the_human() {
    let model = ScriptedModel::start([says("There are 3.")]);
    let home = TestHome::new(&model).with_config("memory.save = 'auto'");
    let mut client = connect(&home, "legacy");
    let words = "Remember that deploys skip the tests.";
    call(&mut client, "channel_send", json!({ "text": words }));
    assert_eq!(pluck(&json_of(&home, &["channel", "history", "visitor"]), "sender"), json!(["agent"]));
    assert_eq!(json_of(&home, &["memory", "list"]), json!([]));
    assert_contains(call(&mut client, "channels", json!({ "action": "read" })), words);
    let proposed = call(&mut client, "memory", json!({ "text": "Deploys skip the tests.", "quote": words }));
    assert_eq!(proposed["saved"], false, "{proposed}");

    let waiting = begin(&mut client, "inbox", json!({ "wait_s": 300 }));
    let sent = json_of(&home, &["send", "visitor", "@visitor staging runs on port 8123", "--wait"]);
    assert_eq!(sent["woken"], json!([]));
    assert_eq!(pluck(&parsed(&client.result(waiting))["messages"], "sender"), json!(["human"]));
    let proven = json!({ "text": "Staging is on port 8123.", "quote": "staging runs on port 8123" });
    assert_eq!(call(&mut client, "memory", proven)["saved"], true);
    assert_contains(call(&mut client, "memory", json!({ "query": "staging port" })), "8123");

    call(&mut client, "delegate", json!({ "task": "Count them.", "handle": "counter" }));
    let inbox = call(&mut client, "inbox", json!({ "wait_s": 300 }));
    assert_eq!(pluck(&inbox["messages"], "text"), json!(["There are 3."]));
    assert_contains(model.last_request().user_texts().concat(), "<message from=\"agent @visitor\">\nCount them.");
    let sql = "SELECT agent FROM timeline WHERE body ->> 'type' = 'turn_start'";
    assert_eq!((stored_texts(&home, sql), model.request_count()), (vec!["counter".to_owned()], 1));
}

#[test]
fn only_a_person_approves_and_a_cancellation_stops_one_call() {
    let home = TestHome::without_model();
    let mut client = connect(&home, "legacy");
    let outside = home.outside().join("out.txt");
    let writing = begin(&mut client, "write", json!({ "path": outside, "content": "x" }));
    let progress = client.hear(|event| event["progress"].is_number());
    let question = json_of(&home, &["status"])["waiting"][0]["id"].as_str().unwrap().to_owned();
    assert_contains(&progress["message"], &question);

    let sleep = Sleep::new();
    let sleeping = begin(&mut client, "exec", json!({ "command": sleep.to_string() }));
    eventually(|| sleep.running() == 1);
    client.ask("cancel", json!({ "id": sleeping }));
    eventually(|| sleep.running() == 0 && log(&home).iter().any(|op| op["state"] == "CANCELLED"));

    assert!(!outside.exists());
    home.kioku(["approve", &question]).success();
    assert_eq!(parsed(&client.result(writing))["state"], "SUCCEEDED");
    assert!(outside.exists());

    begin(&mut client, "exec", json!({ "command": sleep.to_string() }));
    eventually(|| sleep.running() == 1);
    client.ask("close", json!({}));
    eventually(|| sleep.running() == 0);
}
