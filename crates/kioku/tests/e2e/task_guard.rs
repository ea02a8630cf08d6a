//! What a task allows: protected mode's rules, effects that outlive their task, and the end of plan mode.

use kioku_test_support::*;

use crate::approval::{Turn, write};
use crate::support::*;

/// The results of `steps`, run unattended under a task that protected mode accepts.
#[track_caller]
pub fn under_task(home: &TestHome, model: &ScriptedModel, steps: impl IntoIterator<Item = Step>) -> Vec<Value> {
    prepare_task(home, model);
    model.extend(steps.into_iter().chain([says("Done.")]));
    home.kioku(["exec", "-c", "go"]).success();
    results(model).split_off(PREPARING_CALLS)
}

pub const PREPARING_CALLS: usize = 3;

/// Leaves a task with a prototype waiting in a new channel, and scripts the inspection as the next step.
#[track_caller]
pub fn prepare_task(home: &TestHome, model: &ScriptedModel) {
    model.extend([prototype("1"), pause(), says("Ready.")]);
    home.kioku(["exec", "--check", "ls", "prepare"]).status(1);
    model.push(inspect(&results(model)[0]));
}

fn prototype(code: &str) -> Step {
    calls("lisp_eval", json!({ "code": code, "prototype": true }))
}

fn inspect(result: &Value) -> Step {
    calls("lisp_inspect", json!({ "op": result["op"] }))
}

fn state(goal: &str) -> Step {
    calls("task", json!({ "goal": goal, "check": { "command": "ls", "matches": "made" } }))
}

fn pause() -> Step {
    calls("task", json!({ "action": "wait", "reason": "for the user" }))
}

fn job(command: &str) -> Step {
    calls("exec", json!({ "command": command, "background": true }))
}

fn protected(model: &ScriptedModel) -> TestHome {
    TestHome::new(model).with_config("mode = 'protected'\napproval = 'auto'").with_file("a", "text")
}

fn ended(home: &TestHome, command: &str) -> Value {
    eventually_some(|| log(home).into_iter().find(|op| op["command"] == command && op["state"] != "RUNNING"))
}

#[test]
fn a_protected_change_needs_a_working_task_and_an_inspected_prototype() {
    let lisp = |code: &str| calls("lisp_eval", json!({ "code": code }));
    let untasked = [write("made"), shell("touch made"), lisp(r#"(write-file "made" "x")"#), prototype("1")];
    let model = ScriptedModel::start(untasked);
    model.extend([calls("read", json!({"path": "a"})), lisp("(+ 1 2)"), state("Make it"), prototype("(+ 2 2)")]);
    model.extend([write("made"), pause(), write("made"), says("Later.")]);
    let home = protected(&model);
    home.kioku(["exec", "go"]).status(3);
    let first = results(&model);
    first[..4].iter().for_each(|result| assert_contains(&result["error"], "needs a working task"));
    assert_contains(&first[4], "text");
    assert_eq!(first[5]["value"], 3);
    assert_contains(&first[8]["error"], "inspected prototype");
    assert_contains(&first[10]["error"], "is waiting");
    assert!(!home.exists("made"));
    home.kioku(["lisp", r#"(write-file "mine" "x")"#]).success();
    assert!(home.exists("mine"));

    model.extend([inspect(&first[5]), write("early"), inspect(&first[7]), write("made"), says("Done.")]);
    home.kioku(["exec", "-c", "go on"]).success();
    assert!(home.exists("made") && !home.exists("early"));

    home.configure("lisp.route = 'off'");
    model.extend([state("Make more"), write("more"), says("Done.")]);
    home.kioku(["exec", "go"]).success();
    assert!(home.exists("more"));
}

#[test]
fn two_failed_prototypes_hand_the_task_to_the_user() {
    let model =
        ScriptedModel::start([state("Make it"), prototype("(error \"first\")"), prototype("(error \"again\")")]);
    let home = protected(&model);
    assert_contains(home.kioku(["exec", "go"]).status(3).stderr, "two prototypes failed, the second with: again");
    assert_eq!(model.request_count(), 3);

    model.extend([write("made"), says("Stuck.")]);
    home.kioku(["exec", "-c", "well?"]);
    assert_contains(&results(&model)[3]["error"], "is failed");
    assert!(!home.exists("made"));
}

#[test]
fn a_job_ends_with_its_tasks_generation_and_is_no_success_after_a_revision() {
    let (sleep, waiter) = (Sleep::new(), "until [ -e go ]; do sleep 0.05; done");
    let model = ScriptedModel::start([state("Make it"), job(&sleep.to_string()), job(waiter), state("Make it well")]);
    model.push(says("Waiting for them").stall());
    let home = TestHome::new(&model);
    home.kioku(["channel", "new", "work"]).success();
    home.kioku(["agent", "new", "ada", "--channel", "work"]).success();
    home.kioku(["send", "work", "go"]).success();
    model.wait_for_request(4);
    home.write("go", "");
    assert_eq!(ended(&home, waiter)["state"], "CANCELLED");
    eventually(|| sleep.running() == 1);

    home.kioku(["task", "stop"]).success();
    assert_eq!(ended(&home, &sleep.to_string())["state"], "CANCELLED");
    assert_eq!(sleep.running(), 0);
}

#[test]
fn an_approval_does_not_outlast_the_generation_that_asked_for_it() {
    let model = ScriptedModel::start([]);
    let home = TestHome::new(&model).with_file("made", "").with_config("rules.confirm_edits = true");
    let turn = Turn::start(&home, &model, [state("Make it"), write("late"), crate::approval::escalated("touch late")]);
    for _ in 0..2 {
        turn.question();
        // `kioku task stop` would also withdraw the question, which hides the gate's own check.
        store(&home).execute("UPDATE tasks SET generation = generation + 2", []).unwrap();
        turn.answer(&["approve"]);
    }
    for result in &turn.finish(&model)[1..] {
        assert_eq!([&result["state"], &result["reason"]], ["NOT_APPLIED", "superseded"]);
    }
    assert!(!home.exists("late"));
}

#[test]
fn only_the_user_ends_plan_mode() {
    let model = ScriptedModel::start([]);
    let home = TestHome::new(&model).with_file("plan.md", "\u{feff}1. Mine\r\n2. Also\r\n").with_file("empty", "\n");
    home.kioku(["channel", "new", "work"]).success();
    home.kioku(["agent", "new", "ada", "--channel", "work"]).success();
    assert_contains(home.kioku(["agent", "approve", "ada"]).status(1).stderr, "not in plan mode");
    home.kioku(["agent", "set", "ada", "--stance", "plan"]).success();
    let acts_on = |text: &str| {
        model.extend([write("made"), says("Implement it.")]);
        home.kioku(["exec", "--channel", "work", text]).success();
        home.exists("made")
    };
    assert!(!["plan it", "don't implement it", "implement it?"].into_iter().any(acts_on));
    assert!(acts_on("OK, go ahead and implement the plan."));

    home.kioku(["agent", "set", "ada", "--stance", "plan"]).success();
    home.kioku(["agent", "approve", "ada", "--plan", "empty"]).status(1);
    let next = model.request_count();
    model.extend([write("more"), says("Done.")]);
    home.kioku(["agent", "approve", "ada", "--plan", "plan.md"]).success();
    assert_contains(model.wait_for_request(next + 1).user_texts().concat(), "version:\n\n1. Mine\n2. Also");
    assert!(home.exists("more"));
}
