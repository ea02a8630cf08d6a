//! `kioku agent set`.

use kioku_test_support::*;

use crate::support::*;

pub fn home_with_agent(model: &ScriptedModel) -> TestHome {
    let home = TestHome::new(model);
    home.kioku(["channel", "new", "work"]).success();
    home.kioku(["agent", "new", "ada", "--channel", "work"]).success();
    home
}

#[test]
fn a_model_holds_from_the_next_step_and_plan_is_read_only_at_once() {
    let (gate, write) = (Gate::new(), |path| calls("write", json!({"path": path, "content": "x"})));
    let model = ScriptedModel::start([
        write("under-way").held(&gate),
        write("by-tool").and_call("exec", json!({"command": "touch by-command"})),
        says("A plan."),
        write("after"),
        says("Done."),
    ]);
    let home = home_with_agent(&model);
    let turn = home.spawn(["exec", "--channel", "work", "go"]);
    model.wait_for_request(0);
    home.kioku(["agent", "set", "ada", "--model", "scripted/other", "--effort", "high", "--stance", "plan"]).success();
    gate.open();
    turn.wait().success();
    assert_eq!((model.request(1).model(), &model.request(1).body["reasoning_effort"]), ("other", &json!("high")));
    assert_contains(model.request(1).last_user_text(), "Plan mode: you are read-only");
    assert_eq!(["under-way", "by-tool", "by-command"].map(|path| home.exists(path)), [false; 3]);

    let child = home.kioku(["agent", "new", "kid", "--channel", "lobby", "--parent", "ada", "--json"]).success().json();
    assert_eq!((&child["read_only"], &child["stance"]), (&json!(true), &json!("normal")));

    home.kioku(["agent", "set", "ada", "--stance", "normal", "--reset", "model"]).success();
    home.kioku(["exec", "--channel", "work", "do it"]).success();
    assert_eq!(model.request(3).model(), model.request(0).model());
    assert_contains(model.request(3).user_texts().concat(), "The user has ended plan mode.");
    assert!(home.exists("after"));
}

#[test]
fn a_wrong_setting_changes_nothing() {
    let home = home_with_agent(&ScriptedModel::start([]));
    let shown = home.kioku(["agent", "set", "ada", "--mode", "protected"]).success().stdout;
    assert_contains(home.kioku(["agent", "set", "ada", "--stance", "plan", "--effort", "hi"]).status(2).stderr, "high");
    home.kioku(["agent", "set", "ada", "--stance", "plan", "--model", "nowhere/x"]).status(2);
    home.kioku(["agent", "set", "human", "--stance", "plan"]).status(2);
    assert_eq!(home.kioku(["agent", "set", "ada"]).success().stdout, shown);

    home.kioku(["agent", "new", "kid", "--channel", "work", "--parent", "ada"]).success();
    assert_contains(home.kioku(["agent", "set", "kid", "--mode", "unconfined"]).status(1).stderr, "protected");
}
