//! `kioku cancel` and `kioku recover`.

use kioku_test_support::*;

use crate::support::*;

#[test]
fn status_recover_and_cancel_work_while_the_model_is_stuck() {
    let sleep = Sleep::new();
    let model = ScriptedModel::start([
        shell(&format!("setsid {sleep} &")),
        calls("exec", json!({"command": sleep.to_string(), "background": true})),
        calls("write", json!({"path": "late", "content": ""})).stall(),
        says("Back."),
    ]);
    let home = TestHome::new(&model);
    let turn = home.spawn(["exec", "--channel", "c", "go"]);
    model.wait_for_request(2);
    eventually(|| sleep.running() == 2);
    assert_eq!(home.kioku(["status", "--json"]).success().json()["agents"][0]["status"], "working");
    assert_eq!(home.kioku(["recover"]).success().stdout, "Nothing here needs recovering.\n");
    home.kioku(["-C", home.root().join("tmp").to_str().unwrap(), "cancel"]).success();
    assert_eq!(sleep.running(), 2, "another workspace's work goes on");

    assert_eq!(home.kioku(["cancel"]).success().stdout, "Stopped @c, 1 job. Nothing runs here now.\n");
    assert_eq!((sleep.running(), &log(&home)[0]["state"]), (0, &json!("CANCELLED")));
    turn.wait().status(130);
    assert_eq!(home.kioku(["exec", "--channel", "c", "on"]).success().stdout, "Back.\n");
    assert!(!home.exists("late"));
}

#[test]
fn one_job_is_stopped_and_the_other_goes_on() {
    let (doomed, spared) = (Sleep::new(), Sleep::new());
    let job = |sleep: &Sleep| ("exec", json!({"command": sleep.to_string(), "background": true}));
    let model = script([job(&doomed), job(&spared)]);
    let home = TestHome::new(&model);
    home.kioku(["exec", "--channel", "c", "go"]).success();
    eventually(|| doomed.running() + spared.running() == 2);
    let op = results(&model)[0]["op"].as_str().unwrap().to_owned();

    assert_eq!(home.kioku(["cancel", &op[..op.len() - 1]]).success().stdout, format!("Stopped job {op}.\n"));
    assert_eq!((doomed.running(), spared.running(), &log(&home)[1]["state"]), (0, 1, &json!("CANCELLED")));
    assert_contains(home.kioku(["cancel", &op]).status(1).stderr, "is not a running job");
    assert_eq!(spared.running(), 1);
}

#[test]
fn a_command_that_exits_well_when_stopped_is_no_success() {
    for stop in [&["cancel"][..], &["server", "stop"]] {
        let sleep = Sleep::new();
        let step = shell(&format!("trap 'exit 0' TERM; {sleep} & wait"));
        let model = ScriptedModel::start([step.and_call("write", json!({"path": "late", "content": ""}))]);
        let home = TestHome::new(&model);
        let turn = home.spawn(["exec", "go"]);
        eventually(|| sleep.running() == 1);
        home.kioku(stop).success();
        turn.wait().status(130);
        assert_eq!(log(&home).iter().map(|operation| &operation["state"]).collect::<Vec<_>>(), ["CANCELLED"]);
        assert!(!home.exists("late"));
    }
}

#[test]
fn an_evaluation_that_outlasts_a_stop_publishes_nothing() {
    let home = TestHome::without_model();
    // Often enough that a stop which counted as a crash would halt the worker.
    for _ in 0..3 {
        let sleep = Sleep::new();
        let code = format!(
            r#"(propose-write "late" "") (block nil (unwind-protect (ignore-errors (shell "{sleep}"))
                 (ignore-errors (tools:write :path "late" :content "")) (return 1)))"#
        );
        let evaluation = home.spawn(["lisp", "--json", &code]);
        eventually(|| sleep.running() == 1);
        home.kioku(["cancel"]).success();
        log(&home).iter().for_each(|operation| {
            assert!(operation["state"] == "CANCELLED" || operation["state"] == "NOT_APPLIED", "{operation}");
        });
        assert_eq!(evaluation.wait().json()["status"], "cancelled");
        assert!(!home.exists("late"));
    }
    assert_eq!(home.kioku(["lisp", "--json", "(+ 1 2)"]).success().json()["value"], 3);
}

#[test]
fn recover_lets_a_halted_worker_start_again() {
    let home = TestHome::without_model();
    for _ in 0..3 {
        home.kioku(["lisp", "(sb-ext:exit :abort t)"]).status(1);
    }
    assert_contains(home.kioku(["lisp", "1"]).status(1).stderr, "kioku recover");
    assert_contains(home.kioku(["recover"]).success().stdout, "starts afresh");
    home.kioku(["lisp", "1"]).success();
}
