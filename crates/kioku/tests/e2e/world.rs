//! Channels and participants: making, naming, moving and putting away.

use kioku_protocol::channel::{GetTimeline, NewChannel};
use kioku_protocol::server::Watch;
use kioku_test_support::*;

use crate::cast::evaluates;
use crate::office::Office;
use crate::support::*;

#[track_caller]
fn assert_has(value: &Value, fields: Value) {
    for (name, expected) in fields.as_object().unwrap() {
        assert_eq!(value.get(name), Some(expected), "`{name}` of {value}");
    }
}

/// Makes #new in another workspace, and returns its directory.
fn elsewhere(office: &Office) -> String {
    let directory = office.home.root().join("other").display().to_string();
    office.home.write(format!("{directory}/here.txt"), "the other one");
    office.run(["-C", &directory, "channel", "new", "new"]);
    directory
}

#[test]
fn the_commands_print_the_documented_json() {
    let office = Office::new(&[("top", &["ann"])]);
    let made = office.run(["channel", "new", "sub", "--parent", "#top"]);
    assert_has(&made, json!({"name": "sub", "cwd": office.home.workspace(), "parent": "top", "residents": []}));
    let id = made["id"].as_str().unwrap();
    let kid = office.run(["agent", "new", "kid", "--channel", &id[..6], "--parent", "@ann", "--model", "scripted/own"]);
    assert_has(&kid, json!({"handle": "kid", "channel": "sub", "parent": "ann", "status": "idle"}));
    office.run(["agent", "subscribe", kid["id"].as_str().unwrap(), "channel:TOP"]);
    assert_has(&office.channel("top"), json!({"parent": null, "residents": ["ann"], "subscribers": ["kid"]}));
    assert_eq!(office.run(["agent", "list"])[1], kid);

    office.script("kid", [says("Hello.")]);
    let sent = office.run(["send", &format!("channel:{id}"), "Hi.", "--wait"]);
    assert_has(&sent, json!({"seq": 1, "from": "human", "text": "Hi.", "channel": "sub", "woken": ["kid"]}));
    assert_eq!(office.model.request(0).model(), "own");
    let last = office.run(["channel", "history", "sub", "--limit", "1"]);
    assert_has(&last[0], json!({"seq": 2, "from": "kid", "sender": "agent", "text": "Hello."}));
    assert_has(&office.channel("sub"), json!({"id": id, "unread": 1, "mentions": 0}));
    assert_contains(office.home.kioku(["channel", "list"]).stdout, "\n  #sub ");
    assert_contains(office.home.kioku(["agent", "list"]).stdout, "child of @ann");
}

#[test]
fn bad_and_taken_names_are_refused_and_change_nothing() {
    let office = Office::new(&[("a", &["ann"]), ("b", &[])]);
    let world = || [office.run(["channel", "list"]), office.run(["agent", "list"])];
    let before = world();
    for (name, code) in [("A", "CONFLICT"), ("two words", "USAGE"), ("current", "USAGE"), ("", "USAGE")] {
        assert_eq!(office.refusal(["channel", "new", name]), code);
        assert_eq!(office.refusal(["channel", "rename", "b", name]), code);
    }
    for (handle, code) in [("ANN", "CONFLICT"), ("a.b", "USAGE"), (&"x".repeat(33), "USAGE")] {
        assert_eq!(office.refusal(["agent", "new", handle, "--channel", "a"]), code);
    }
    assert_eq!(office.refusal(["channel", "new", "c", "--parent", "missing"]), "NOT_FOUND");
    assert_eq!(office.refusal(["agent", "new", "bob", "--channel", "a", "--parent", "missing"]), "NOT_FOUND");
    assert_eq!(office.refusal(["agent", "move", "ann", "missing"]), "NOT_FOUND");
    assert_eq!(office.refusal(["agent", "interrupt", "missing"]), "NOT_FOUND");
    office.home.kioku(["agent", "new", "bob", "--channel", "a", "--model", "missing/model"]).status(2);
    assert_eq!(world(), before);
}

#[test]
fn after_a_move_the_next_command_runs_in_the_new_place_and_the_job_ends_in_the_old() {
    let office = Office::new(&[("old", &["ann"])]);
    let (home, other) = (&office.home, elsewhere(&office));
    let job = json!({"command": "until [ -e go ]; do sleep 0.05; done; echo finished", "background": true});
    office.script("ann", [evaluates("(defparameter *kept* (list 42))"), calls("exec", job)]);
    office.tell("old", "prepare");

    let in_lisp = r#"(kioku.tools:write :path "from-lisp" :content "x") (first *kept*)"#;
    let gate = office.occupy("old", "ann", shell("touch in-flight"));
    office.script("ann", [shell("touch next"), evaluates(in_lisp), says("Moved.")]);
    assert_eq!(office.run(["agent", "move", "ann", "new"])["channel"], "new");
    assert_eq!(office.channel("new")["residents"], json!(["ann"]), "it commits while the agent works");
    gate.open();
    office.settle();

    assert!(home.exists("in-flight") && !home.exists("next"));
    assert!(home.exists(format!("{other}/next")) && home.exists(format!("{other}/from-lisp")));
    let last = office.model.last_request();
    assert_eq!(last.last_tool_result()["value"], 42);
    assert_contains(last.last_user_text(), &format!("#new, directory {other}"));
    assert_eq!(last.user_texts().iter().filter(|text| text.contains("prepare")).count(), 1);
    assert_has(&log(home)[0], json!({"summary": "touch in-flight", "channel": "old"}));
    let there = office.run(["-C", &other, "log"]);
    assert_has(there.as_array().unwrap().last().unwrap(), json!({"summary": "touch next", "channel": "new"}));

    home.write("go", "");
    let notice = eventually_some(|| office.history("old").into_iter().find(|line| line.starts_with("kioku: Job")));
    assert_contains(notice, "finished");
    office.settle();
    assert_contains(office.model.last_request().last_user_text(), "<notice channel=\"old\">");
    assert_eq!(office.history("new")[0], "ann: Moved.");
}

#[test]
fn a_move_in_the_middle_of_a_turn_brings_the_new_workspaces_rules() {
    let office = Office::new(&[("old", &["ann"])]);
    let other = elsewhere(&office);
    office.home.write(format!("{other}/.kioku/config.toml"), "[rules]\ndeny_commands = ['touch']");
    office.run(["-C", &other, "trust", "--yes"]);
    let gate = office.occupy("old", "ann", shell("touch before"));
    office.script("ann", [shell("touch denied"), shell("mkdir allowed")]);
    office.run(["agent", "move", "ann", "new"]);
    gate.open();
    office.settle();
    let made = ["before".into(), format!("{other}/denied"), format!("{other}/allowed")];
    assert_eq!(made.map(|path| office.home.exists(path)), [true, false, true]);
}

#[test]
fn work_goes_on_when_the_client_that_made_the_channel_dies() {
    let office = Office::new(&[]);
    office.run(["status"]);
    let mut maker = office.home.connect();
    let made = maker.call(&NewChannel { name: Some("shared".into()), with_agent: true, ..NewChannel::default() });
    let gate = Gate::new();
    office.script("shared", [says("First.").held(&gate), says("Second.")]);
    let worker = office.home.spawn(["send", "shared", "work", "--wait"]);
    office.model.wait_for_request(0);
    // Gone with its requests to attach unanswered.
    maker.requests().send(&GetTimeline { channel: "shared".into(), before: None, limit: 100 }).unwrap();
    maker.requests().send(&Watch { channel: Some(made.unwrap().id), after: Some(0) }).unwrap();
    drop(maker);
    let mut joiner = office.home.spawn(["exec", "--json", "--channel", "shared", "more"]);
    joiner.wait_for_event(|event| event["type"] == "message");
    joiner.signal(Signal::KILL);
    joiner.wait();

    gate.open();
    assert_eq!(worker.wait().success().stdout, "@shared in #shared: First.\n@shared in #shared: Second.\n");
}

#[test]
fn starting_viewing_and_subscribing_never_move_the_human() {
    let office = Office::new(&[("home", &[]), ("a", &["ann"])]);
    assert_eq!(office.channel("lobby")["residents"], json!(["human"]));
    office.run(["agent", "move", "human", "home"]);
    office.home.kioku(["exec", "one shot"]).success();
    office.home.kioku(["exec", "--channel", "named", "go"]).success();
    office.run(["channel", "new", "b"]);
    office.tell("a", "hello");
    office.history("a");
    office.run(["channel", "read", "a"]);
    office.run(["agent", "subscribe", "human", "b"]);
    let mut viewer = office.home.connect();
    let opened = viewer.call(&GetTimeline { channel: "a".into(), before: None, limit: 10 }).unwrap();
    viewer.call(&Watch { channel: Some(opened.channel.id), after: Some(opened.position) }).unwrap();
    office.home.kill_server();
    assert_eq!(office.channel("home")["residents"], json!(["human"]));
    assert_eq!(office.channel("b")["subscribers"], json!(["human"]));
}

#[test]
fn a_renamed_channel_keeps_its_id_and_messages_and_is_no_longer_one_shot() {
    let office = Office::new(&[]);
    office.home.kioku(["exec", "quick job"]).success();
    let before = office.channel("quick-job");
    assert_eq!(before["one_shot"], true);
    let renamed = office.run(["channel", "rename", "quick-job", "記憶"]);
    assert_has(&renamed, json!({"id": before["id"], "name": "記憶", "one_shot": false}));
    assert_eq!(office.history("記憶"), ["human: quick job"]);
    assert_eq!(office.refusal(["channel", "history", "quick-job"]), "NOT_FOUND");
}

#[test]
fn archiving_hides_a_channel_and_frees_its_workers_until_the_human_writes() {
    let office = Office::new(&[("a", &["ann"])]);
    let gate = office.occupy("a", "ann", evaluates("(+ 1 2)"));
    assert_eq!(office.refusal(["channel", "archive", "a"]), "BUSY");
    gate.open();
    office.settle();
    let worker = office.run(["status"])["workers"][0]["pid"].as_u64().unwrap() as u32;
    assert!(is_running(worker));

    office.run(["channel", "archive", "a"]);
    eventually(|| !is_running(worker));
    assert_has(&office.run(["status"]), json!({"workers": [], "agents": []}));
    assert_eq!(office.run(["channel", "list"]).as_array().unwrap().len(), 1);

    let never = office.occupy("lobby", "ann", says("Woken by a mention."));
    assert_eq!(office.run(["status"])["agents"][0]["status"], "working");
    assert_eq!(office.run(["cancel"])["agents"], json!(["ann"]));
    never.open();

    for back in [&["channel", "archive", "a", "--undo"][..], &["send", "a", "hi", "-w"], &["exec", "--channel=a", "hi"]]
    {
        assert_eq!(office.run(["channel", "archive", "a"])["archived"], true);
        office.home.kioku(back).success();
        assert_eq!(office.channel("a")["archived"], false, "{back:?}");
    }
}

#[test]
fn an_interrupt_stops_an_agent_and_its_child_and_keeps_their_messages() {
    let office = Office::new(&[("a", &["ann"]), ("b", &["bob"])]);
    office.run(["agent", "new", "kid", "--channel", "b", "--parent", "ann"]);
    let gates = [("a", "ann"), ("b", "kid"), ("b", "bob")].map(|(place, who)| office.occupy(place, who, says("")));
    office.run(["send", "a", "queued"]);
    assert_eq!(office.run(["agent", "interrupt", "ann"]), json!(["ann", "kid"]));
    let agents = office.run(["agent", "list"]);
    assert_eq!([0, 1, 2].map(|at| agents[at]["status"].clone()), ["idle", "working", "idle"]);
    gates.iter().for_each(Gate::open);
    office.settle();

    assert_eq!(office.tell("a", "go on"), ["ann"]);
    assert_eq!(office.heard("ann"), ["human: @ann start", "human: queued", "human: go on"]);
}

#[test]
fn a_short_name_is_never_taken_for_the_start_of_an_id() {
    let office = crate::office::Office::new(&[]);
    let id = |made: serde_json::Value| made["id"].as_str().unwrap().to_owned();
    let channel = id(office.run(["channel", "new", "office"]));
    let agent = id(office.run(["agent", "new", "olive", "--channel", "office"]));
    let checkpoint = id(office.run(["checkpoint", "create", "older"]));

    assert_eq!(office.refusal(["send", &channel[..3], "hello"]), "NOT_FOUND");
    assert_eq!(office.refusal(["agent", "move", &agent[..3], "lobby"]), "NOT_FOUND");
    assert_eq!(office.refusal(["checkpoint", "delete", &checkpoint[..3], "--yes"]), "NOT_FOUND");
    assert_eq!(office.run(["agent", "move", &agent[..4], "lobby"])["channel"], "lobby");
    assert_eq!(office.run(["send", &channel[..4], "hello"])["channel"], "office");
    office.run(["checkpoint", "delete", &checkpoint[..4], "--yes"]);
}
