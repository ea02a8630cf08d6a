//! Children: their start, their reports, their authority and their limits.

use kioku_test_support::*;

use crate::cast::{Cast, evaluates, sends};
use crate::support::{assert_contains, shell};
use crate::turns::{sh, writes};

const GO: [&str; 4] = ["exec", "--channel", "boss", "go"];

fn task_for(handle: &str) -> Value {
    json!({ "task": format!("The task of {handle}."), "handle": handle })
}

fn delegates(handle: &str) -> Step {
    calls("delegate", task_for(handle))
}

fn go_with(cast: &Cast, flags: &[&str]) -> Output {
    cast.kioku(GO.iter().chain(flags)).success()
}

/// Starts a run in which @boss has ended its turn, and @kid waits for the model's `step`.
fn waiting_for_kid(cast: &Cast, step: Step) -> Running {
    cast.script("boss", [delegates("kid")]);
    cast.script("kid", [step]);
    let run = cast.spawn(GO);
    cast.wait_for_requests("kid", 1);
    cast.wait_for_requests("boss", 2);
    cast.wait_until_idle("boss");
    run
}

#[test]
fn children_work_at_once_and_exec_ends_with_the_parents_last_words() {
    let (cast, gate) = (Cast::new(""), Gate::new());
    cast.script("boss", [delegates("ann").and_call("delegate", task_for("bob"))]);
    for name in ["ann", "bob"] {
        let define = evaluates(&format!("(defvar *me* \"{name}\") *me*"));
        cast.script(name, [define, says(format!("Report of {name}.")).held(&gate)]);
    }
    let run = cast.spawn(GO);
    for name in ["ann", "bob", "boss"] {
        cast.wait_for_requests(name, 2);
    }
    cast.wait_until_idle("boss");
    assert_eq!(cast.json(&["status"])["workers"].as_array().unwrap().len(), 2);
    gate.open();

    let output = run.wait().success();
    assert_eq!(output.stdout, "Heard 2.\n");
    assert_eq!(output.stderr.matches("@ann: Report of ann.").count(), 1, "{}", output.stderr);
    assert_contains(cast.told("boss"), "<message from=\"agent @ann\">\nReport of ann.");
    assert_contains(cast.told("bob"), "<message from=\"agent @boss\">\nThe task of bob.");
    assert_eq!([&cast.results("ann")[0]["value"], &cast.results("bob")[0]["value"]], ["ann", "bob"]);
    assert_eq!(cast.json(&["status"])["workers"], json!([]));
    assert_eq!(cast.json(&["agent", "list"])[1]["parent"], "boss");
    let channel = &cast.json(&["channel", "list"])[2];
    assert_eq!([&channel["name"], &channel["parent"], &channel["residents"][0]], ["ann", "boss", "ann"]);
    let shown = cast.json(&["show", cast.results("boss")[0]["op"].as_str().unwrap()]);
    assert_eq!([&shown["kind"], &shown["state"], &shown["agent"]], ["delegate", "SUCCEEDED", "boss"]);
}

#[test]
fn a_child_sends_and_subscribes_and_the_human_steers_it() {
    let (cast, gate) = (Cast::new("lisp.route = 'off'"), Gate::new());
    cast.json(&["channel", "new", "news"]);
    let subscribe = json!({ "action": "subscribe", "channel": "channel:news" });
    let run = waiting_for_kid(&cast, sends("news", "Starting.").and_call("channels", subscribe).held(&gate));
    cast.json(&["send", "kid", "Use tabs."]);
    gate.open();
    assert_eq!(run.wait().success().stdout, "Heard 1.\n");
    assert_contains(cast.told("kid"), "<message from=\"human\">\nUse tabs.");
    assert_eq!(cast.json(&["channel", "history", "news"])[0]["from"], "kid");

    let before = cast.requests_of("boss").len();
    cast.kioku(["send", "--wait", "news", "Extra!"]).success();
    assert_contains(cast.told("kid"), "<message from=\"human\" channel=\"news\">\nExtra!");
    assert_eq!(cast.requests_of("boss").len(), before);
}

#[test]
fn reports_are_outside_the_budget_of_wakes() {
    let cast = Cast::new("agents.max_children = 20");
    let all = (1..20).fold(delegates("kid"), |step, _| step.and_call("delegate", task_for("kid")));
    cast.script("boss", [all]);
    let output = go_with(&cast, &[]);
    assert_eq!(output.stdout, "Heard 20.\n");
    assert!(!output.stderr.contains("Paused"), "{}", output.stderr);
}

#[test]
fn a_child_that_fails_or_says_nothing_wakes_its_parent() {
    let cast = Cast::new("");
    cast.script("boss", [delegates("ann").and_call("delegate", task_for("bob"))]);
    cast.script("ann", [http_error(400, "no such luck")]);
    cast.script("bob", [says(" ")]);
    assert_eq!(go_with(&cast, &[]).stdout, "Heard 2.\n");
    for part in ["Your child @ann failed", "no such luck", "Your child @bob finished, and wrote no report"] {
        assert_contains(cast.told("boss"), part);
    }
}

#[test]
fn an_interrupted_child_wakes_its_parent() {
    let cast = Cast::new("");
    let run = waiting_for_kid(&cast, says("Half of this").stall());
    cast.json(&["agent", "interrupt", "kid"]);
    assert_eq!(run.wait().success().stdout, "Heard 1.\n");
    assert_contains(cast.told("boss"), "Your child @kid was interrupted");
}

#[test]
fn stopping_everything_wakes_no_parent() {
    for by_signal in [true, false] {
        let cast = Cast::new("");
        let run = waiting_for_kid(&cast, says("Half of this").stall());
        match by_signal {
            true => run.signal(Signal::INT),
            false => drop(cast.json(&["cancel"])),
        }
        run.wait().status(130);
        assert_eq!(cast.requests_of("boss").len(), 2);
        assert_eq!(go_with(&cast, &[]).stdout, "Heard 1.\n");
    }
}

#[test]
fn a_parent_hears_once_of_a_child_that_a_restart_cut_off() {
    for crash in [true, false] {
        let cast = Cast::new("");
        let run = waiting_for_kid(&cast, says("Half of this").stall());
        if crash {
            cast.kill_server()
        } else {
            drop(cast.json(&["server", "stop"]))
        }
        run.wait();
        cast.json(&["status"]);
        cast.wait_for_requests("boss", 3);
        cast.wait_until_idle("boss");
        assert_contains(cast.told("boss"), "Your child @kid was cut off");

        cast.kill_server();
        assert_eq!(go_with(&cast, &[]).stdout, "Heard 1.\n");
        assert_eq!(cast.requests_of("kid").len(), 1);
    }
}

#[test]
fn a_parent_that_speaks_of_its_children_wakes_none_of_them() {
    let (cast, gate) = (Cast::new(""), Gate::new());
    cast.script("boss", [delegates("kid"), says("Waiting for @kid."), says("@kid and @tot have finished.")]);
    cast.script("kid", [delegates("tot"), says("Waiting for @tot."), says("The report of kid.")]);
    cast.script("tot", [says("The report of tot.").held(&gate)]);
    let run = cast.spawn(GO);
    for name in ["boss", "kid"] {
        cast.wait_for_requests(name, 2);
        cast.wait_until_idle(name);
    }
    gate.open();
    assert_eq!(run.wait().success().stdout, "@kid and @tot have finished.\n");
    assert_contains(cast.told("boss"), "The report of kid.");
    assert_eq!(["boss", "kid", "tot"].map(|name| cast.requests_of(name).len()), [3, 3, 1]);
}

#[test]
fn a_parent_that_asks_again_gets_another_report() {
    let cast = Cast::new("");
    cast.script("boss", [delegates("kid")]);
    go_with(&cast, &[]);
    cast.script("boss", [sends("current", "@kid once more")]);
    cast.script("kid", [http_error(400, "not again")]);
    assert_eq!(go_with(&cast, &[]).stdout, "Heard 2.\n");
    assert_contains(cast.told("boss"), "not again");
}

#[test]
fn a_child_reports_after_its_own_children_and_depth_has_a_limit() {
    let cast = Cast::new("");
    for (parent, child) in [("boss", "kid"), ("kid", "grandkid"), ("grandkid", "too-deep")] {
        cast.script(parent, [delegates(child)]);
    }
    assert_eq!(go_with(&cast, &[]).stdout, "Heard 1.\n");
    assert_contains(cast.told("boss"), "<message from=\"agent @kid\">\nHeard 2.");
    assert_contains(&cast.results("grandkid")[0], "`agents.max_depth` is 2");
    assert_eq!(cast.json(&["agent", "list"]).as_array().unwrap().len(), 3);
}

#[test]
fn a_refused_delegation_leaves_nothing_behind() {
    let (cast, gate) = (Cast::new("agents.max_children = 1"), Gate::new());
    let bad = calls("delegate", json!({ "task": " " })).and_call("delegate", json!({ "task": "x", "tools": ["reed"] }));
    cast.script("boss", [bad.and_call("delegate", task_for("ann")).and_call("delegate", task_for("bob"))]);
    cast.script("ann", [says("Done.").held(&gate)]);
    let run = cast.spawn(GO);
    cast.wait_for_requests("boss", 2);
    gate.open();
    run.wait().success();
    let results = cast.results("boss");
    assert_contains(&results[0], "the task is empty");
    assert_contains(&results[1], "there is no tool `reed`");
    assert_contains(&results[3], "`agents.max_children` is 1");
    assert_eq!(cast.json(&["channel", "list"]).as_array().unwrap().len(), 3);
}

#[test]
fn children_stop_at_the_limit_on_tokens() {
    let cast = Cast::new("agents.max_tokens = 1000");
    let costly = || calls("search", json!({})).usage(500, 0, 100);
    cast.script("boss", [delegates("kid")]);
    cast.script("kid", [costly(), costly(), costly()]);
    go_with(&cast, &[]);
    assert_eq!(cast.requests_of("kid").len(), 2);
    assert_contains(cast.told("boss"), "children have spent 1200 tokens, and `agents.max_tokens` is 1000");

    cast.script("boss", [delegates("next")]);
    go_with(&cast, &[]);
    assert_eq!(cast.requests_of("next").len(), 1);
}

#[test]
fn a_child_has_the_model_route_and_mode_of_its_parents_turn() {
    let cast = Cast::new("");
    cast.hire("boss", &[]);
    go_with(&cast, &[]);
    cast.json(&["lisp", "--route", "off"]);
    cast.script("boss", [delegates("kid")]);
    cast.script("kid", [shell("touch made")]);
    go_with(&cast, &["--mode", "protected", "--model", "scripted/other"]);
    let request = &cast.requests_of("kid")[0];
    assert_eq!(request.model(), "other");
    assert!(!request.tool_names().contains(&"lisp_eval".into()));
    assert_contains(&cast.results("kid")[0]["error"], "in protected mode");

    cast.script("kid", [shell("touch made")]);
    cast.kioku(["exec", "--channel", "kid", "--mode", "unconfined", "again"]).success();
    assert_contains(&cast.results("kid")[1]["error"], "in protected mode");
    assert!(!cast.exists("made"));
}

#[test]
fn read_only_passes_down_and_costs_the_parent_nothing() {
    let (cast, gate) = (Cast::new(""), Gate::new());
    let reader = calls("delegate", json!({ "task": "Look.", "handle": "kid", "read_only": true }));
    cast.script("boss", [reader, says("Waiting."), writes("by-boss", "x")]);
    cast.script("kid", [calls("delegate", json!({ "task": "Write.", "handle": "grandkid", "read_only": false }))]);
    cast.script("grandkid", [writes("by-grandkid", "x").held(&gate)]);
    let run = cast.spawn(GO);
    cast.wait_for_requests("boss", 2);
    cast.wait_until_idle("boss");
    gate.open();
    run.wait().success();
    assert_contains(&cast.results("grandkid")[0], "read-only");
    assert_eq!([cast.exists("by-grandkid"), cast.exists("by-boss")], [false, true]);
}

#[test]
fn a_child_asks_before_edits_if_its_parent_did() {
    let cast = Cast::new("rules.confirm_edits = true");
    cast.script("boss", [delegates("kid")]);
    go_with(&cast, &[]);
    cast.configure("rules.confirm_edits = false");
    cast.script("kid", [writes("made", "x")]);
    cast.kioku(["exec", "--channel", "kid", "write"]).success();
    assert_eq!(cast.results("kid")[0]["reason"], "unavailable");
}

#[test]
fn waking_another_agent_gains_no_authority() {
    let cast = Cast::new("");
    cast.hire("reviewer", &["--read-only"]);
    cast.hire("coder", &[]);
    cast.hire("helper", &[]);
    cast.script("reviewer", [sends("coder", "@coder write it")]);
    cast.script("coder", [writes("made", "x").and_call("channel_send", json!({ "text": "@helper you try" }))]);
    cast.script("helper", [writes("made", "x")]);
    cast.kioku(["send", "--wait", "reviewer", "go"]).success();
    for agent in ["coder", "helper"] {
        assert_contains(&cast.results(agent)[0], "read-only");
    }
    assert!(!cast.exists("made"));

    cast.script("coder", [writes("made", "x")]);
    cast.kioku(["send", "--wait", "coder", "do as you were asked"]).success();
    assert!(cast.exists("made"));
}

#[test]
fn an_allow_list_holds_for_tools_and_for_lisp() {
    let cast = Cast::new("");
    cast.write("notes", "text");
    let code = r#"(delegate "Look." :handle "kid" :instructions "Be terse." :tools '("read" "lisp_eval"))"#;
    cast.script("boss", [evaluates(code)]);
    let tries = [r#"(read-file "notes")"#, r#"(shell "touch made")"#, r#"(propose-write "made" "x")"#];
    cast.script("kid", tries.map(evaluates).into_iter().chain([writes("made", "x")]));
    go_with(&cast, &[]);

    let (request, results) = (&cast.requests_of("kid")[0], cast.results("kid"));
    assert_eq!(request.tool_names(), ["read", "lisp_eval"]);
    assert!(request.system().ends_with("Be terse."));
    assert_eq!(results[0]["value"], "text");
    for (result, tool) in results[1..].iter().zip(["exec", "write", "write"]) {
        assert_contains(result, &format!("`{tool}` is not among the tools that @kid may use"));
    }
    assert!(!cast.exists("made"));
}

#[test]
fn an_output_schema_binds_only_the_parents_last_words() {
    let (cast, gate) = (Cast::new(""), Gate::new());
    cast.write("schema.json", r#"{"type": "array"}"#);
    cast.script("boss", [delegates("kid"), says("Waiting."), says("[1]")]);
    cast.script("kid", [says("One.").held(&gate)]);
    let run = cast.spawn(GO.iter().chain(&["--output-schema", "schema.json"]));
    cast.wait_for_requests("boss", 2);
    cast.wait_until_idle("boss");
    gate.open();
    assert_eq!(run.wait().success().stdout, "[1]\n");
}

#[test]
fn a_child_in_a_worktree_hands_back_a_branch() {
    let cast = Cast::new("");
    let apart = || calls("delegate", json!({ "task": "Add a file.", "handle": "kid", "worktree": true }));
    cast.script("boss", [apart()]);
    go_with(&cast, &[]);
    assert_contains(&cast.results("boss")[0], "is not in a git repository");

    cast.write("first", "x");
    sh(&cast, "git init -q; git config user.name Test; git config user.email test@example.com");
    sh(&cast, "git add .; git commit -qm first");
    cast.script("boss", [apart()]);
    cast.script("kid", [shell("cp first second && git add second && git commit -qm second")]);
    assert_eq!(go_with(&cast, &[]).stdout, "Heard 1.\n");
    assert_eq!(cast.results("boss")[1]["branch"], "kioku/kid");
    assert_contains(cast.told("kid"), "commit your changes to your branch, kioku/kid");
    assert!(!cast.exists("second"));
    assert_eq!(sh(&cast, "git show kioku/kid:second"), "x");
}
