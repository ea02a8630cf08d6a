//! Taking and restoring checkpoints.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use kioku_test_support::*;

use crate::approval::{Turn, escalated};
use crate::support::*;
use crate::turns::{Turns, writes};

#[track_caller]
fn ask(home: &TestHome, arguments: &[&str]) -> Value {
    home.kioku([arguments, &["--json", "--yes"]].concat()).success().json()
}

#[track_caller]
fn refusal(home: &TestHome, arguments: &[&str]) -> Value {
    home.kioku([&["checkpoint"], arguments, &["--json", "--yes"]].concat()).status(1).json()["error"].take()
}

fn restore(home: &TestHome, checkpoint: &str) -> Value {
    ask(home, &["checkpoint", "restore", checkpoint])
}

fn fields(list: Value, field: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|entry| entry[field].as_str().unwrap_or_default().to_owned()).collect()
}

fn channels(home: &TestHome) -> Vec<String> {
    fields(ask(home, &["channel", "list"]), "name")
}

fn file(home: &TestHome, checkpoint: &Value) -> PathBuf {
    home.kioku_home().join(format!("data/checkpoints/{}.db", checkpoint["id"].as_str().unwrap()))
}

fn number(db: &rusqlite::Connection, sql: &str) -> i64 {
    db.query_row(sql, [], |row| row.get(0)).unwrap()
}

/// A client that stays attached. Its requests run concurrently.
struct Attached(BufReader<UnixStream>);

impl Attached {
    fn to(home: &TestHome) -> Self {
        let endpoint = kioku_client::Endpoint::new(&home.kioku_home().join("data/run"));
        let socket = endpoint.with_address(|address| UnixStream::connect(address)).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        let mut client = Self(BufReader::new(socket));
        client.call("hello", json!({"directory": home.workspace(), "env": {}, "attended": false}));
        client
    }

    fn send(&mut self, id: u64, method: &str, params: Value) {
        writeln!(self.0.get_mut(), "{}", json!({"id": id, "method": method, "params": params})).unwrap();
    }

    fn next(&mut self, kind: &str) -> Value {
        let mut frames = (&mut self.0).lines().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        let frame = frames.find(|frame| frame.get(kind).or(frame.get("failure")).is_some()).unwrap();
        frame.get(kind).unwrap_or_else(|| panic!("{frame}")).clone()
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.send(0, method, params);
        self.next("response")["result"].take()
    }
}

fn wait_until_paused(home: &TestHome) {
    eventually(|| ask(home, &["status"])["notices"].to_string().contains("paused for a checkpoint"));
}

#[test]
fn a_restore_rewinds_the_world_but_neither_files_nor_the_journal_and_can_be_taken_back() {
    let turns = Turns::new();
    turns.turn([writes("a", "1")]);
    ask(&turns, &["agenda", "add", "early"]);
    let made = ask(&turns, &["checkpoint", "create", "one"]);
    assert_eq!((&made["channels"], &made["agents"], &made["messages"]), (&json!(2), &json!(1), &json!(2)));
    assert_eq!(number(&rusqlite::Connection::open(file(&turns, &made)).unwrap(), "SELECT count(*) FROM operations"), 0);
    turns.turn([writes("a", "written later")]);
    ask(&turns, &["channel", "new", "later"]);
    ask(&turns, &["agenda", "add", "late"]);
    let (journal, last) = (log(&turns), ask(&turns, &["send", "later", "hello"]));

    assert_contains(turns.kioku(["checkpoint", "restore", "one"]).status(3).stderr, "--yes");
    let restored = restore(&turns, "ONE");
    assert_eq!(restored["kept"]["replaced_by"], made["id"]);
    assert_eq!(channels(&turns), ["lobby", "main"]);
    assert_eq!(fields(ask(&turns, &["agenda"]), "text"), ["early"]);
    assert_eq!((log(&turns), turns.read("a")), (journal, "written later".into()));
    assert!(ask(&turns, &["send", "lobby", "again"])["id"].as_i64().unwrap() > last["id"].as_i64().unwrap());

    let (_, results) = turns.attempt([writes("a", "blind")]);
    assert_eq!(results[0]["error"]["code"], "STALE_FILE");
    let request = turns.model.last_request();
    assert_contains(request.user_texts().concat(), "Files were not rewound");
    assert!(!request.body.to_string().contains("written later"));

    restore(&turns, restored["kept"]["id"].as_str().unwrap());
    assert_eq!(fields(ask(&turns, &["channel", "history", "later"]), "text"), ["hello"]);
    assert_eq!(ask(&turns, &["checkpoint", "list"]).as_array().unwrap().len(), 3);
}

#[test]
fn lisp_definitions_are_restored_and_heaps_are_not() {
    let home = TestHome::without_model();
    let elsewhere = home.root().join("tmp").to_str().unwrap().to_owned();
    ask(&home, &["lisp", "(defun answer () 1)"]);
    // So that the definitions come from their file, and go to it.
    home.kill_server();
    ask(&home, &["checkpoint", "create", "one"]);
    ask(&home, &["-C", &elsewhere, "lisp", "(defun other () 3)"]);
    home.kill_server();
    ask(&home, &["lisp", "(defun answer () 2) (defun extra ())"]);

    let kept = restore(&home, "one")["kept"].take();
    let code = "(vector (format nil \"~a\" (fboundp 'answer)) (progn (restore-definitions) (funcall 'answer)))";
    let value = ask(&home, &["lisp", code])["value"].take();
    assert_eq!((&value[0], &value[1]), (&json!("NIL"), &json!(1)));
    assert_eq!(ask(&home, &["lisp", "(length (saved-definitions))"])["value"], 1);
    assert_eq!(ask(&home, &["-C", &elsewhere, "lisp", "(length (saved-definitions))"])["value"], 0);

    // What a crash leaves between the commit of a restore and the writing of the files.
    home.kill_server();
    let store = store(&home);
    store.execute("ATTACH ? AS kept", [file(&home, &kept).to_str()]).unwrap();
    store.execute("INSERT INTO main.lisp_definitions SELECT * FROM kept.lisp_definitions", []).unwrap();
    assert_eq!(ask(&home, &["lisp", "(restore-definitions) (answer)"])["value"], 2);
    assert_eq!(number(&store, "SELECT count(*) FROM main.lisp_definitions"), 0);
}

#[test]
fn a_channel_open_that_races_a_checkpoint_lands_wholly_before_or_after_it() {
    let home = TestHome::without_model();
    channels(&home);
    let mut client = Attached::to(&home);
    for id in 0..60 {
        match id % 10 {
            5 => client.send(id, "checkpoint.create", json!({"timeout_s": 600})),
            _ => client.send(id, "channel.new", json!({"name": format!("c{id}"), "with_agent": true})),
        }
    }
    (0..60).for_each(|_| drop(client.next("response")));
    assert_eq!(channels(&home).len(), 55, "none was refused or lost");
    let checkpoints = fields(ask(&home, &["checkpoint", "list"]), "id");
    assert_eq!(checkpoints.len(), 6);
    for checkpoint in checkpoints {
        restore(&home, &checkpoint);
        assert_eq!(fields(ask(&home, &["agent", "list"]), "channel"), channels(&home)[1..]);
    }
}

#[test]
fn a_checkpoint_waits_for_the_step_holds_new_work_back_and_then_resumes() {
    let (first, second) = (Gate::new(), Gate::new());
    let model = ScriptedModel::start([writes("a", "1").held(&first), says("Done.").held(&second)]);
    let home = TestHome::new(&model);
    let turn = home.spawn(["exec", "--channel", "main", "go"]);
    model.wait_for_request(0);
    let checkpoint = home.spawn(["checkpoint", "create", "--json"]);
    wait_until_paused(&home);
    let mut client = Attached::to(&home);
    client.send(1, "channel.new", json!({"name": "held", "with_agent": true}));
    assert_eq!(channels(&home), ["lobby", "main"], "reading goes on");

    first.open();
    let copy = rusqlite::Connection::open(file(&home, &checkpoint.wait().success().json())).unwrap();
    assert_eq!(number(&copy, "SELECT count(*) FROM context WHERE item LIKE '%SUCCEEDED%' AND pending IS NULL"), 1);
    assert_eq!(number(&copy, "SELECT count(*) FROM channels"), 2);
    assert_eq!(client.next("response")["result"]["name"], "held");
    second.open();
    assert_eq!(turn.wait().success().stdout, "Done.\n");
}

#[test]
fn a_timeout_names_who_holds_it_up_and_lets_work_go_on() {
    let (model, sleep) = (ScriptedModel::start([]), Sleep::new());
    let home = TestHome::new(&model);
    let asking = Turn::start(&home, &model, [escalated("true")]);
    let question = asking.question();
    let error = refusal(&home, &["create", "--timeout", "0"]);
    assert_eq!(error["code"], "TIMEOUT");
    assert_contains(&error, &format!("@go waits for an answer to question {}", question["id"].as_str().unwrap()));
    let patient = home.spawn(["checkpoint", "create", "answered"]);
    wait_until_paused(&home);
    asking.answer(&["deny"]);
    patient.wait().success();
    asking.finish(&model);

    model.push(shell(&sleep.to_string()));
    let running = home.spawn(["exec", "--channel", "slow", "go"]);
    eventually(|| sleep.running() == 1);
    assert_contains(refusal(&home, &["create", "--timeout", "0"]), &format!("@slow runs `{sleep}`"));
    let abandoned = home.spawn(["checkpoint", "create", "--timeout", "3000"]);
    wait_until_paused(&home);
    drop(abandoned);
    ask(&home, &["channel", "new", "admitted"]);
    ask(&home, &["cancel"]);
    running.wait().status(130);
    assert_eq!(fields(ask(&home, &["checkpoint", "list"]), "name"), ["answered"]);
}

#[test]
fn a_message_that_was_waiting_is_not_worked_on_again() {
    let gate = Gate::new();
    let model = ScriptedModel::start([says("First.").held(&gate), says("Deployed."), says("Noted.")]);
    let home = TestHome::new(&model);
    let turn = home.spawn(["exec", "--channel", "main", "go"]);
    model.wait_for_request(0);
    ask(&home, &["send", "main", "deploy it", "--after-turn"]);
    let checkpoint = home.spawn(["checkpoint", "create", "waiting"]);
    wait_until_paused(&home);
    gate.open();
    checkpoint.wait().success();
    turn.wait().success();
    eventually(|| fields(ask(&home, &["channel", "history", "main"]), "text").contains(&"Deployed.".into()));

    restore(&home, "waiting");
    home.kill_server();
    assert_eq!(ask(&home, &["agent", "list"])[0]["status"], "idle");
    assert_eq!(number(&store(&home), "SELECT count(*) FROM deliveries WHERE NOT wakes"), 1);
    assert_eq!(home.kioku(["exec", "--channel", "main", "where are we?"]).success().stdout, "Noted.\n");
    assert_eq!(model.request_count(), 3);
    let told = model.last_request().user_texts().concat();
    assert!(told.find("may have been dealt with").unwrap() < told.find("deploy it").unwrap());
}

#[test]
fn a_child_that_was_at_work_wakes_nobody_after_a_restore() {
    let gate = Gate::new();
    let held = gate.clone();
    let model = ScriptedModel::respond(move |request| {
        match (request.user_texts().concat().contains("You are @kid"), request.tool_results().len()) {
            (true, 0) => writes("a", "1").held(&held),
            (false, 0) => calls("delegate", json!({"task": "write a", "handle": "kid"})),
            _ => says("Done."),
        }
    });
    let home = TestHome::new(&model);
    let turn = home.spawn(["exec", "--channel", "main", "go"]);
    model.wait_for_request(2);
    let checkpoint = home.spawn(["checkpoint", "create", "busy"]);
    wait_until_paused(&home);
    gate.open();
    checkpoint.wait().success();
    turn.wait().success();

    let requests = model.request_count();
    restore(&home, "busy");
    assert_eq!(fields(ask(&home, &["agent", "list"]), "status"), ["idle", "idle"]);
    assert_eq!(number(&store(&home), "SELECT count(*) FROM deliveries WHERE wakes"), 0);
    assert_eq!(model.request_count(), requests);
}

#[test]
fn a_restore_ends_turns_at_their_step_and_tells_every_client() {
    let gate = Gate::new();
    let model = ScriptedModel::start([writes("a", "1").held(&gate)]);
    let home = TestHome::new(&model);
    ask(&home, &["checkpoint", "create", "empty"]);
    let turn = home.spawn(["exec", "--channel", "later", "go"]);
    model.wait_for_request(0);
    let mut watcher = Attached::to(&home);
    let timeline = watcher.call("channel.timeline", json!({"channel": "later", "limit": 10}));
    let watch = json!({"channel": timeline["channel"]["id"], "after": timeline["position"]});
    watcher.call("watch", watch.clone());
    let restoring = home.spawn(["checkpoint", "restore", "empty", "--yes"]);
    wait_until_paused(&home);
    gate.open();
    assert_contains(restoring.wait().success().stdout, "Interrupted @later.\nRestored empty");
    turn.wait().status(130);
    assert_eq!((channels(&home), home.read("a"), model.request_count()), (vec!["lobby".into()], "1".into(), 1));

    let mut returning = Attached::to(&home);
    returning.send(1, "watch", watch);
    for mut client in [watcher, returning] {
        let event = std::iter::repeat_with(|| client.next("event")).find(|event| event["type"] == "restored").unwrap();
        assert!(event["event"].as_i64() > timeline["position"].as_i64() && event["checkpoint"] == "empty");
    }
}

#[test]
fn a_restore_that_cannot_be_done_changes_nothing() {
    let (turns, sleep) = (Turns::new(), Sleep::new());
    let [_, torn, newer] = ["good", "torn", "newer"].map(|name| ask(&turns, &["checkpoint", "create", name]));
    assert_eq!(refusal(&turns, &["create", "Good"])["code"], "CONFLICT");
    assert_contains(turns.kioku(["checkpoint", "create", "../x"]).status(2).stderr, "not a valid checkpoint name");
    turns.write(file(&turns, &torn), &turns.read_bytes(file(&turns, &torn))[..5000]);
    rusqlite::Connection::open(file(&turns, &newer)).unwrap().pragma_update(None, "user_version", 9999).unwrap();
    turns.turn([calls("exec", json!({"command": sleep.to_string(), "background": true}))]);

    let torn = torn["id"].as_str().unwrap();
    for (checkpoint, code) in [("good", "BUSY"), (torn, "STORE"), ("newer", "STORE_TOO_NEW"), ("lost", "NOT_FOUND")] {
        assert_eq!(refusal(&turns, &["restore", checkpoint])["code"], code);
    }
    assert_eq!(channels(&turns), ["lobby", "main"]);
    assert_contains(turns.kioku(["checkpoint", "list"]).success().stdout, "damaged");
    turns.kioku(["checkpoint", "delete", "good"]).status(3);
    ask(&turns, &["checkpoint", "delete", &torn[..8]]);
    assert_eq!(fields(ask(&turns, &["checkpoint", "list"]), "name"), ["good", "newer"]);
    assert_eq!(std::fs::read_dir(turns.kioku_home().join("data/checkpoints")).unwrap().count(), 2);
}
