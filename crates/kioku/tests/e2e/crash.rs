//! What `kill -9` of the server leaves, and what the next server makes of it.

use kioku_test_support::*;

use crate::support::*;

fn job(command: &str) -> Step {
    calls("exec", json!({ "command": command, "background": true }))
}

fn files_in(home: &TestHome, folder: &str) -> impl Iterator<Item = std::path::PathBuf> + use<> {
    let entries = home.kioku_home().join("data").join(folder).read_dir().into_iter().flatten();
    entries.map(|entry| entry.unwrap().path())
}

fn wait_for_saved_output(home: &TestHome) {
    eventually(|| files_in(home, "spool").any(|file| !home.read(file).is_empty()));
}

/// As if the supervisor had not got to write one.
pub fn lose_the_receipt(home: &TestHome) {
    let is_receipt = |file: &std::path::PathBuf| file.extension().is_some_and(|extension| extension == "json");
    std::fs::remove_file(eventually_some(|| files_in(home, "receipts").find(is_receipt))).unwrap();
}

/// Kills the server during a command that has printed a line and removed `notes`.
pub fn crash_in_a_command(model: &ScriptedModel) -> TestHome {
    let sleep = Sleep::new();
    model.push(shell(&format!("rm notes; echo so far; {sleep}")));
    let home = TestHome::new(model).with_file("notes", "keep me\n");
    let turn = home.spawn(["exec", "--channel", "c", "go"]);
    wait_for_saved_output(&home);
    home.kill_server();
    turn.wait().status(1);
    home
}

#[track_caller]
fn assert_told(model: &ScriptedModel, state: &str, confirmed: bool) {
    let told = &results(model)[0]["effects"][0];
    assert_eq!(
        json!([told["state"], told["confirmed_stopped"], told["output"], told["changes"]]),
        json!([state, confirmed, "so far\n", [{"path": "notes", "state": "APPLIED"}]])
    );
    assert!(!model.last_request().user_texts().concat().contains("jobs of yours"), "it is told once");
}

#[test]
fn no_command_job_or_worker_survives() {
    for (mode, backend) in [("development", "auto"), ("development", "landlock"), ("unconfined", "auto")] {
        let sleep = Sleep::new();
        let escapes = format!("setsid {sleep} & (({sleep} &) &); (trap '' TERM HUP; setsid nohup {sleep} &)");
        let model = ScriptedModel::start([
            calls("lisp_eval", json!({"code": "1"})),
            shell(&escapes),
            job(&format!("{escapes}; {sleep}")),
            shell(&format!("{escapes}; {sleep}")),
        ]);
        let home = TestHome::new(&model).with_config(&format!("sandbox.backend = '{backend}'"));
        let _turn = home.spawn(["exec", "--mode", mode, "go"]);
        eventually(|| sleep.running() == 11);
        let worker = home.kioku(["status", "--json"]).json()["workers"][0]["pid"].as_u64().unwrap() as u32;
        assert!(is_running(worker));
        home.kill_server();
        eventually(|| sleep.running() == 0 && !is_running(worker));
    }
}

#[test]
fn a_command_with_a_receipt_is_cancelled_and_can_be_undone() {
    let model = ScriptedModel::start([]);
    let home = crash_in_a_command(&model);
    assert_eq!(log(&home)[0]["state"], "CANCELLED");
    assert!(!home.exists("notes"), "nothing is rolled back");
    assert_eq!(home.kioku(["status", "--json"]).json()["agents"][0]["status"], "idle", "a begun turn waits");
    assert_eq!(model.request_count(), 1);

    model.push(says("I see."));
    home.kioku(["exec", "--channel", "c", "and now?"]).success();
    assert_told(&model, "CANCELLED", true);
    assert_contains(home.kioku(["undo"]).success().stderr, "cut off by a crash");
    assert_eq!(home.read("notes"), "keep me\n");
}

#[test]
fn a_reboot_is_as_good_as_a_receipt() {
    let home = crash_in_a_command(&ScriptedModel::start([]));
    lose_the_receipt(&home);
    store(&home).execute("UPDATE operations SET intent = json_replace(intent, '$.boot_id', 'earlier')", []).unwrap();
    assert_eq!(log(&home)[0]["state"], "CANCELLED");
    home.kioku(["undo"]).success();
    assert_eq!(home.read("notes"), "keep me\n");
}

#[test]
fn an_unknown_command_holds_up_effects_until_a_person_abandons_it() {
    let model = ScriptedModel::start([]);
    let home = crash_in_a_command(&model).with_file("other", "readable");
    lose_the_receipt(&home);
    let write = || calls("write", json!({"path": "new", "content": ""}));
    let from_lisp = json!({"code": "(propose-write \"new\" \"\")"});
    let step = write().and_call("exec", json!({"command": "touch new"})).and_call("lisp_eval", from_lisp);
    model.extend([step.and_call("read", json!({"path": "other"})), says("Stuck.")]);
    let end = home.kioku(["exec", "--json", "--channel", "c", "on"]).status(3).events().pop().unwrap();
    assert_eq!(json!([end["status"], end["error"]["code"]]), json!(["needs_human", "RECONCILIATION_REQUIRED"]));
    assert_eq!(results(&model)[0]["effects"][0]["state"], "UNKNOWN");
    assert_eq!(results(&model)[0]["effects"][0]["confirmed_stopped"], false);
    results(&model)[1..4].iter().for_each(|result| assert_contains(result, "RECONCILIATION_REQUIRED"));
    assert_contains(&results(&model)[4], "readable");
    assert!(!home.exists("new"));

    let elsewhere = home.root().join("tmp");
    model.extend([write(), says("Done.")]);
    home.kioku(["-C", elsewhere.to_str().unwrap(), "exec", "another workspace"]).success();
    assert!(elsewhere.join("new").exists());

    home.kioku(["undo"]).success();
    assert_eq!(home.read("notes"), "keep me\n");
    let op = home.kioku(["recover", "--json"]).status(3).json()["unresolved"][0]["op"].as_str().unwrap().to_owned();
    home.kioku(["abandon", &op, "--note", " "]).status(2);
    assert_eq!(home.kioku(["abandon", "--json", &op, "--note", "it is gone"]).success().json()["state"], "ABANDONED");
    assert_eq!(home.kioku(["show", "--json", &op]).json()["receipt"]["note"], "it is gone");
    assert_contains(home.kioku(["abandon", &op, "--note", "again"]).status(1).stderr, "is ABANDONED");
    model.extend([write(), says("Done.")]);
    home.kioku(["exec", "--channel", "c", "again"]).success();
    assert!(home.exists("new"));
}

#[test]
fn status_lists_three_unknown_commands_exactly_and_no_agent_can_abandon_one() {
    let sleep = Sleep::new();
    let commands = [1, 2, 3, 4].map(|number| format!("echo '{}' {number};  {sleep}", "long ".repeat(60)));
    let model = ScriptedModel::start(commands.iter().map(|command| job(command)).chain([says("Started.")]));
    let home = TestHome::new(&model);
    home.kioku(["exec", "go"]).success();
    home.kill_server();
    lose_the_receipt(&home);

    let status = home.kioku(["status"]).success().stdout;
    commands[..3].iter().for_each(|command| assert_contains(&status, command));
    assert_eq!(status.matches("kioku abandon").count(), 3);
    assert_contains(&status, "and 1 more");

    let op = log(&home)[0]["op"].as_str().unwrap().to_owned();
    model.extend([shell(&format!("{} abandon --json {op} --note fine", kioku_binary().display())), says("Done.")]);
    home.kioku(["-C", home.root().join("tmp").to_str().unwrap(), "exec", "--mode", "unconfined", "go"]).success();
    assert_contains(&results(&model)[0]["output"], "DENIED");
    assert_eq!(log(&home)[0]["state"], "UNKNOWN");
}

#[test]
fn an_agent_hears_once_of_the_job_that_a_crash_ended() {
    let command = format!("rm notes; echo so far; {}", Sleep::new());
    let model = ScriptedModel::start([job(&command), says("Started."), says("I see."), says("Yes.")]);
    let home = TestHome::new(&model).with_file("notes", "");
    home.kioku(["exec", "--channel", "c", "go"]).success();
    wait_for_saved_output(&home);
    home.kill_server();
    home.kioku(["exec", "--channel", "c", "two"]).success();
    home.kioku(["exec", "--channel", "c", "three"]).success();

    let told: Vec<_> = model.last_request().user_texts();
    assert_eq!(told.concat().matches("jobs of yours").count(), 1);
    for fact in [r#""state":"CANCELLED""#, r#""confirmed_stopped":true"#, r#""output":"so far\n""#, r#""path":"notes""#]
    {
        assert_contains(model.request(2).user_texts().concat(), fact);
    }
}

#[test]
fn a_message_that_no_step_had_begun_runs_once() {
    let model = ScriptedModel::start([says("Never.").held(&Gate::new()), shell("echo ran >> count"), says("Done.")]);
    let home = TestHome::new(&model);
    let _first = home.spawn(["exec", "--channel", "c", "first"]);
    model.wait_for_request(0);
    let mut second = home.spawn(["exec", "--json", "--channel", "c", "second"]);
    second.wait_for_event(|event| event["type"] == "message");
    for _ in 0..2 {
        home.kill_server();
        home.kioku(["status"]).success();
        model.wait_for_request(2);
        eventually(|| home.kioku(["status", "--json"]).json()["agents"][0]["status"] == "idle");
    }
    assert_eq!((home.read("count").as_str(), model.request_count()), ("ran\n", 3));
    assert_eq!(model.last_request().user_texts().concat().matches("\nsecond\n").count(), 1);
}

#[test]
fn an_evaluation_is_rebuilt_from_its_parts() {
    let sleep = Sleep::new();
    let code = format!(r#"(tools:write :path "a" :content "1") (propose-write "b" "2") (shell "{sleep}")"#);
    let model = script([("lisp_eval", json!({ "code": code }))]);
    let home = TestHome::new(&model);
    let _turn = home.spawn(["exec", "--channel", "c", "go"]);
    eventually(|| sleep.running() == 1);
    home.kill_server();
    home.kioku(["exec", "--channel", "c", "on"]).success();

    let evaluation = &results(&model)[0]["effects"][0];
    assert_eq!(
        json!([evaluation["state"], evaluation["operations"], evaluation["changes"]]),
        json!(["CANCELLED", {"CANCELLED": 1, "SUCCEEDED": 1}, [{"path": "a", "state": "APPLIED"}]])
    );
    assert!(!home.exists("b"));
}

#[test]
fn a_batch_that_fails_half_way_leaves_a_true_state_for_each_file() {
    let home = TestHome::without_model();
    // The first makes a file of what the second needs as a folder.
    let code = r#"(propose-write "a" "1") (propose-write "a/b" "2") (propose-write "c" "3")"#;
    let result = home.kioku(["lisp", "--json", code]).status(1).json();
    let states: Vec<_> = result["changes"].as_array().unwrap().iter().map(|change| &change["state"]).collect();
    assert_eq!(states, ["APPLIED", "NOT_APPLIED", "NOT_APPLIED"]);
    assert_eq!((&log(&home)[0]["state"], home.read("a").as_str(), home.exists("c")), (&json!("FAILED"), "1", false));
    home.kioku(["undo"]).success();
    assert!(!home.exists("a"));
}

#[test]
fn a_waiting_batch_holds_its_targets_and_checks_them_again() {
    let model = script([("write", json!({"path": "b", "content": "theirs"}))]);
    let home = TestHome::new(&model);
    let code = r#"(propose-write "a" "1") (propose-write ".kioku/asks" "2") (propose-write "b" "3")"#;
    let batch = home.spawn(["lisp", "--json", code]);
    let question =
        eventually_some(|| home.kioku(["status", "--json"]).json()["waiting"][0]["id"].as_str().map(String::from));
    home.kioku(["exec", "go"]).success();
    assert_contains(&results(&model)[0], "TARGET_LOCKED");

    home.write("b", "the user's");
    home.kioku(["approve", &question]).success();
    assert_eq!(batch.wait().status(1).json()["error"]["code"], "CONFLICT");
    assert_eq!((home.exists("a"), home.exists(".kioku"), home.read("b").as_str()), (false, false, "the user's"));
}
