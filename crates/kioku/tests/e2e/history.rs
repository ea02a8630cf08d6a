//! The stored history stays valid and whole, however a turn ends.

use kioku_test_support::*;

use crate::support::*;

/// Looks at the store itself, since the request encoder would cover up a missing result.
fn assert_each_call_has_one_result(home: &TestHome) {
    let store = store(home);
    let mut rows = store.prepare("SELECT item FROM context ORDER BY agent, id").unwrap();
    let items = rows.query_map([], |row| row.get::<_, String>(0)).unwrap();
    let mut open = Vec::new();
    for item in items.map(|item| serde_json::from_str::<kioku_llm::Item>(&item.unwrap()).unwrap()) {
        match item {
            kioku_llm::Item::ToolResult { call_id, .. } => assert_eq!(open.remove(0), call_id),
            _ if !open.is_empty() => panic!("calls without a result: {open:?}"),
            kioku_llm::Item::Assistant(reply) => open.extend(reply.calls.into_iter().map(|call| call.id)),
            kioku_llm::Item::User { .. } => {}
        }
    }
    assert_eq!(open, [""; 0]);
}

#[test]
fn ctrl_c_ends_the_tree_and_gives_every_call_a_result() {
    let sleep = Sleep::new();
    let step = shell(&format!("setsid {sleep} & {sleep}")).and_call("write", json!({"path": "later", "content": ""}));
    let model = ScriptedModel::start([step, says("Going on.")]);
    let home = TestHome::new(&model);
    let turn = home.spawn(["exec", "--json", "go"]);
    eventually(|| sleep.running() == 2);
    turn.signal(Signal::INT);
    assert_eq!(turn.wait().status(130).events().pop().unwrap()["status"], "interrupted");
    assert_eq!((sleep.running(), home.exists("later")), (0, false));

    home.kioku(["exec", "--continue", "next"]).success();
    results(&model).iter().for_each(|result| assert_contains(result, "interrupted"));
    assert_each_call_has_one_result(&home);
}

#[test]
fn an_interrupted_reply_keeps_what_had_arrived() {
    let model = ScriptedModel::start([says("The first half and the second.").paused(&Gate::new()), says("Next.")]);
    let home = TestHome::new(&model);
    let mut turn = home.spawn(["exec", "--json", "go"]);
    let first = turn.wait_for_event(|event| event["type"] == "text_delta");
    turn.signal(Signal::INT);
    turn.wait().status(130);

    home.kioku(["exec", "--continue", "on"]).success();
    assert!(model.request(1).assistant_texts()[0].starts_with(first["text"].as_str().unwrap()));
}

#[test]
fn a_killed_server_loses_no_record_and_repeats_no_command() {
    let sleep = Sleep::new();
    let model = ScriptedModel::start([
        shell("echo first"),
        shell(&format!("echo ran >> count; {sleep}")),
        says("Two."),
        says("Three."),
    ]);
    let home = TestHome::new(&model);
    let turn = home.spawn(["exec", "--channel", "c", "one"]);
    eventually(|| sleep.running() == 1);
    home.kill_server();
    assert_contains(turn.wait().status(1).stderr, "connection to the kioku server was lost");
    assert_each_call_has_one_result(&home);

    home.kioku(["exec", "--channel", "c", "two"]).success();
    home.kill_server();
    home.kioku(["exec", "--channel", "c", "three"]).success();
    let results = results(&model);
    assert_eq!((&results[0]["output"], &results[1]["effects"][0]["state"]), (&json!("first\n"), &json!("CANCELLED")));
    assert!(model.request(3).extends(&model.request(2)) && model.request(2).extends(&model.request(1)));
    assert_eq!((home.read("count").as_str(), sleep.running()), ("ran\n", 0));
}

#[test]
fn a_failed_save_is_reported_and_the_history_goes_on() {
    let model = ScriptedModel::start([says("One."), shell("touch made"), says("Three."), says("Four.")]);
    let home = TestHome::new(&model);
    home.kioku(["exec", "--channel", "c", "one"]).success();
    let fail = "CREATE TRIGGER full BEFORE INSERT ON context WHEN NEW.pending IS NOT NULL BEGIN SELECT RAISE(ABORT, 'no room'); END";
    store(&home).execute_batch(fail).unwrap();
    assert_contains(home.kioku(["exec", "--channel", "c", "two"]).status(1).stderr, "no room");
    assert!(!home.exists("made"));

    store(&home).execute_batch("DROP TRIGGER full").unwrap();
    home.kioku(["exec", "--channel", "c", "three"]).success();
    home.kill_server();
    home.kioku(["exec", "--channel", "c", "four"]).success();
    assert_eq!(model.last_request().assistant_texts(), ["One.", "Three."]);
    assert_contains(model.last_request().user_texts().concat(), "\ntwo\n");
    assert_each_call_has_one_result(&home);
}

#[test]
fn two_terminals_share_one_history_and_closing_one_loses_no_work() {
    let gate = Gate::new();
    let model = ScriptedModel::start([shell("touch made").held(&gate), says("Both done.")]);
    let home = TestHome::new(&model);
    let first = home.spawn(["exec", "--channel", "c", "from the first"]);
    model.wait_for_request(0);
    let mut second = home.spawn(["exec", "--json", "--channel", "c", "from the second"]);
    second.wait_for_event(|event| event["type"] == "message");
    first.signal(Signal::KILL);
    first.wait();
    gate.open();

    assert_eq!(second.wait().success().events().pop().unwrap()["text"], "Both done.");
    assert!(home.exists("made") && model.request(1).extends(&model.request(0)));
    assert_contains(model.request(1).last_user_text(), "from the second");
}
