//! Listing, reading, searching and posting, as a tool and from Lisp.

use kioku_test_support::*;

use crate::cast::{Cast, evaluates, sends};
use crate::support::{assert_contains, store};

/// The result of one call by @ann.
fn result_of(cast: &Cast, step: Step) -> Value {
    cast.script("ann", [step]);
    cast.kioku(["exec", "--channel", "ann", "go"]).success();
    cast.results("ann").pop().unwrap()
}

fn look(cast: &Cast, arguments: Value) -> Value {
    result_of(cast, calls("channels", arguments))
}

fn texts(result: &Value) -> Vec<&str> {
    result["messages"].as_array().unwrap().iter().map(|message| message["text"].as_str().unwrap()).collect()
}

fn with_news(config: &str, messages: &[&str]) -> Cast {
    let cast = Cast::new(config);
    cast.json(&["channel", "new", "news"]);
    messages.iter().for_each(|text| drop(cast.json(&["send", "news", text])));
    cast
}

#[test]
fn with_lisp_off_an_agent_lists_reads_searches_and_subscribes() {
    let cast = with_news("lisp.route = 'off'", &["The Étude is 100% (done)", "done elsewhere"]);
    let listed = &look(&cast, json!({ "action": "list" }))["channels"];
    assert_eq!([&listed[0]["name"], &listed[0]["residents"][0], &listed[1]["name"]], ["ann", "ann", "news"]);

    let read =
        look(&cast, json!({ "action": "read", "channel": format!("channel:{}", listed[1]["id"].as_str().unwrap()) }));
    assert_eq!(texts(&read), ["The Étude is 100% (done)", "done elsewhere"]);
    assert_eq!((&read["messages"][0]["sender"], &read["more"]), (&json!("human"), &Value::Null));
    let found = look(&cast, json!({ "action": "search", "query": "(DONE étude" }));
    assert_eq!(texts(&found), ["The Étude is 100% (done)"]);
    assert!(texts(&look(&cast, json!({ "action": "search", "query": "done", "channel": "current" }))).is_empty());

    for (action, subscribers) in [("subscribe", json!(["ann"])), ("unsubscribe", json!([]))] {
        look(&cast, json!({ "action": action, "channel": "news" }));
        assert_eq!(cast.json(&["channel", "list"])[1]["subscribers"], subscribers);
    }
    assert_contains(look(&cast, json!({ "action": "search" })), "needs a `query`");
    assert_contains(result_of(&cast, sends("channel:nowhere", "hi")), "there is no channel `nowhere`");
    assert_contains(result_of(&cast, sends("news", " ")), "the message is empty");
}

#[test]
fn a_send_says_whom_it_woke_and_the_reply_comes_back() {
    let cast = Cast::new("");
    cast.hire("bob", &[]);
    assert_eq!(result_of(&cast, sends("bob", "For later."))["woke"], json!([]));
    cast.script("bob", [says("Four.")]);
    assert_eq!(result_of(&cast, sends("channel:current", "@bob two and two?"))["woke"], json!(["bob"]));
    assert_contains(cast.told("bob"), "For later.");
    assert_contains(cast.told("ann"), "Four.");
}

#[test]
fn a_reference_in_lisp_is_resolved_at_each_use() {
    let cast = with_news("", &[]);
    result_of(&cast, evaluates(r#"(defun note (text) (send-message text :channel "channel:current")) (note "first")"#));
    cast.json(&["agent", "move", "ann", "news"]);
    cast.json(&["channel", "rename", "ann", "old"]);
    let code = r#"(note "second") (subscribe "old")
        (list (length (list-channels))
              (json-get (first (read-channel "channel:current" 1)) :text)
              (json-get (first (search-channels "FIRST")) :channel)
              (unsubscribe "channel:old"))"#;
    cast.script("ann", [evaluates(code)]);
    cast.kioku(["send", "--wait", "news", "go"]).success();
    assert_eq!(cast.results("ann")[1]["value"], r#"(3 "second" "old" "old")"#);
}

#[test]
fn the_human_sends_and_delegates_from_lisp() {
    let cast = Cast::new("");
    cast.hire("bob", &[]);
    cast.script("kid", [says("Looked.")]);
    let made = cast.json(&["lisp", r#"(send-message "hello" :channel "bob") (delegate "Look." :handle "kid")"#]);
    assert_eq!(made["value"], "kid");
    cast.wait_for_requests("bob", 1);
    assert_contains(cast.told("bob"), "<message from=\"human\">\nhello");
    eventually(|| cast.json(&["channel", "history", "lobby"])[0]["text"] == "Looked.");
}

#[test]
fn a_long_message_can_be_read_to_its_end() {
    let long = format!("{} needle {}", "記\"".repeat(4000), "z".repeat(9000));
    let cast = with_news("lisp.route = 'off'", &[&long, "later"]);
    let mut part = look(&cast, json!({ "action": "search", "query": "needle" }))["messages"][0].take();
    assert_contains(&part["text"], " needle ");
    let mut whole = String::new();
    while !part["rest"].is_null() {
        part = look(&cast, part["rest"].take())["messages"][0].take();
        whole += part["text"].as_str().unwrap();
    }
    assert!(whole == long);
}

#[test]
fn a_search_is_bounded_and_can_be_continued() {
    let cast = with_news("lisp.route = 'off'", &["the needle"]);
    let fill = "WITH RECURSIVE n (i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < 120000)
                INSERT INTO messages (channel, seq, text, at) SELECT id, i, 'hay', 0 FROM n, channels WHERE name = 'news'";
    store(&cast).execute(fill, []).unwrap();
    for channel in ["", "news"] {
        let first = look(&cast, json!({ "action": "search", "query": "needle", "channel": channel }));
        assert!(texts(&first).is_empty());
        let before = first["more"]["before"].as_i64().unwrap();
        let second =
            look(&cast, json!({ "action": "search", "query": "needle", "channel": channel, "before": before }));
        assert_eq!((texts(&second), &second["more"]), (vec!["the needle"], &Value::Null));
    }
    let page = look(&cast, json!({ "action": "read", "channel": "news" }));
    assert_eq!([&page["messages"][0]["seq"], &page["more"]["before"]], [119_981, 119_981]);
}
