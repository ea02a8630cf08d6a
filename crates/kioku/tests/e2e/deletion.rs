//! Deleting channels and agents.

use kioku_test_support::*;

use crate::support::{Sleep, assert_contains, store};
use crate::turns::Turns;

/// Runs each line as a command that must succeed.
#[track_caller]
fn run(home: &TestHome, lines: &str) {
    for line in lines.lines() {
        home.kioku(line.split_whitespace()).success();
    }
}

/// The message and hint of a command that must fail with `code` and leave the world as it was.
#[track_caller]
pub fn refused(home: &TestHome, line: &str, code: &str) -> String {
    names(home, "channel");
    let before = world(home);
    let output = home.kioku(line.split_whitespace().chain(["--json"]));
    let error = &output.json()["error"];
    assert!(output.code != 0 && error["code"] == code, "expected {code}, but got {output}");
    assert_eq!(world(home), before);
    format!("{}\n{}", error["message"].as_str().unwrap(), error["hint"].as_str().unwrap_or_default())
}

/// Of all channels or agents.
pub fn names(home: &TestHome, noun: &str) -> Vec<String> {
    let listed = home.kioku([noun, "list", "--json"]).success().json();
    let key = if noun == "agent" { "handle" } else { "name" };
    listed.as_array().unwrap().iter().map(|one| one[key].as_str().unwrap().into()).collect()
}

fn rows(home: &TestHome, query: &str) -> Vec<String> {
    let store = store(home);
    let mut statement = store.prepare(query).unwrap();
    statement.query_map([], |row| Ok(format!("{row:?}"))).unwrap().map(Result::unwrap).collect()
}

fn world(home: &TestHome) -> [Vec<String>; 6] {
    ["channels", "participants", "subscriptions", "messages", "deliveries", "context"]
        .map(|table| rows(home, &format!("SELECT * FROM {table}")))
}

#[track_caller]
fn assert_no_orphan(home: &TestHome) {
    for (table, column, owners) in [
        ("(SELECT * FROM participants WHERE NOT deleted)", "parent", "participants"),
        ("(SELECT * FROM participants WHERE NOT deleted)", "channel", "channels"),
        ("(SELECT * FROM channels WHERE NOT deleted)", "parent", "channels"),
        ("subscriptions", "participant", "participants"),
        ("subscriptions", "channel", "channels"),
        ("deliveries", "recipient", "participants"),
        ("context", "agent", "participants"),
        ("seen_files", "participant", "participants"),
    ] {
        let query = format!("SELECT * FROM {table} WHERE {column} IN (SELECT id FROM {owners} WHERE deleted)");
        assert_eq!(rows(home, &query), [""; 0], "{query}");
    }
}

/// @p resides in #here and its child @q in #there. Each follows the other's channel.
fn family() -> TestHome {
    let home = TestHome::without_model();
    run(
        &home,
        "channel new here
         channel new there
         agent new p --channel here
         agent new q --channel there --parent p
         agent subscribe p there
         agent subscribe q here
         agent subscribe human here",
    );
    home
}

#[test]
fn a_channel_stays_when_a_residents_child_elsewhere_was_not_named() {
    let home = family();
    let said = refused(&home, "channel delete here --with p", "CONFLICT");
    assert_contains(&said, "would also delete @q\n");

    run(&home, said.lines().last().unwrap().trim().strip_prefix("kioku ").unwrap());
    assert_eq!(names(&home, "channel"), ["lobby", "there"]);
    assert_eq!(names(&home, "agent"), [""; 0]);
    assert_no_orphan(&home);
}

#[test]
fn retiring_a_parent_and_its_child_in_either_order_leaves_no_orphan() {
    for order in ["agent delete q\nagent delete p", "agent delete p --recursive"] {
        let home = family();
        assert_contains(refused(&home, "agent delete p", "CONFLICT"), "kioku agent delete p --recursive");
        run(&home, order);
        refused(&home, "agent delete q", "NOT_FOUND");
        assert_eq!(names(&home, "agent"), [""; 0]);
        assert_no_orphan(&home);
        assert_eq!(rows(&home, "SELECT id FROM participants WHERE deleted").len(), 2);
    }
}

#[test]
fn child_channels_must_be_named_and_nothing_else_may_be() {
    let home = family();
    run(&home, "channel new below --parent there\nchannel new deep --parent below\nagent new r --channel deep");
    let whole = "channel delete there --with channel:below --with channel:deep --with q --with r";
    assert_contains(refused(&home, "channel delete there --with @Q", "CONFLICT"), whole);
    assert_contains(refused(&home, &format!("{whole} --with p"), "USAGE"), "@p would not go");
    refused(&home, &format!("{whole} --with nobody"), "NOT_FOUND");

    run(&home, whole);
    assert_eq!(names(&home, "channel"), ["lobby", "here"]);
    assert_eq!(names(&home, "agent"), ["p"]);
    assert_no_orphan(&home);
}

#[test]
fn a_short_name_is_never_taken_for_the_start_of_an_id() {
    let home = TestHome::without_model();
    for (noun, new) in [("channel", "channel new target --json"), ("agent", "agent new target --channel lobby --json")]
    {
        let made = home.kioku(new.split(' ')).success().json();
        let id = made["id"].as_str().unwrap();
        refused(&home, &format!("{noun} delete {}", &id[..3]), "NOT_FOUND");
        run(&home, &format!("{noun} delete {}", &id[..4]));
    }
}

#[test]
fn the_human_and_their_residence_stay() {
    let home = TestHome::without_model();
    refused(&home, "agent delete human --recursive", "DENIED");
    refused(&home, "channel delete lobby --with human", "DENIED");
    run(&home, "channel new upper\nchannel new lower --parent upper\nagent move human lower");
    assert_contains(refused(&home, "channel delete upper --with channel:lower", "DENIED"), "#lower");
    run(&home, "channel delete lobby\nserver stop");
    assert_eq!(names(&home, "channel"), ["upper", "lower"]);
}

#[test]
fn a_job_keeps_its_owner_and_the_channel_where_it_began() {
    let home = Turns::new();
    let job = home.turn([calls("exec", json!({ "command": Sleep::new().to_string(), "background": true }))]);
    run(&home, "channel new elsewhere\nagent move main elsewhere");
    assert_contains(refused(&home, "channel delete main", "BUSY"), &job[0]);
    assert_contains(refused(&home, "agent delete main", "BUSY"), &job[0]);

    run(&home, "cancel\nchannel delete main\nagent delete main");
    assert_no_orphan(&home);
}

#[test]
fn a_working_agent_must_be_interrupted_first() {
    let model = ScriptedModel::start([says("Never.").held(&Gate::new())]);
    let home = TestHome::new(&model);
    run(&home, "channel new work\nagent new busy --channel work\nsend work go");
    model.wait_for_request(0);
    assert_contains(refused(&home, "agent delete busy", "BUSY"), "kioku agent interrupt busy");
    refused(&home, "channel delete work --with busy", "BUSY");

    run(&home, "agent interrupt busy\nchannel delete work --with busy");
    assert_no_orphan(&home);
}

#[test]
fn an_agents_worker_and_context_go_and_its_messages_stay() {
    let home = Turns::new();
    home.write("a.txt", "a");
    home.attempt([
        calls("read", json!({ "path": "a.txt" })),
        calls("lisp_eval", json!({ "code": "(defun keepsake () 1)" })),
    ]);
    let workers = || home.kioku(["status", "--json"]).success().json()["workers"].as_array().unwrap().len();
    let folders = || home.kioku_home().join("data/lisp").read_dir().unwrap().count();
    assert_eq!((workers(), folders()), (1, 1));
    let said = |channel: &str| home.kioku(["channel", "history", channel, "--json"]).success().json();
    let before = said("main");
    assert_eq!(before[1]["from"], "main");

    run(&home, "agent delete main");
    assert_eq!((workers(), folders()), (0, 0));
    assert_no_orphan(&home);
    assert_eq!(said("main"), before);

    let deleted = home.kioku(["channel", "delete", "main", "--json"]).success().json();
    assert_eq!(said(deleted["channels"][0]["id"].as_str().unwrap()), before);

    // The names are free again, and their new bearers inherit nothing.
    home.attempt([]);
    assert_eq!(home.model.last_request().assistant_texts(), [""; 0]);
    assert_eq!(said("main").as_array().unwrap().len(), 2);
}
