//! Tasks and their checks: only the host's own evidence completes one.

use kioku_test_support::*;

use crate::support::*;

const WRONG: &str = "def add(a, b):\n    return a - b\n";
const RIGHT: &str = "def add(a, b):\n    return b + a  # mended\n";
const TEST: &str = "import unittest\nfrom src.calc import add\n\nclass Calc(unittest.TestCase):\n    \
                    def test_adds(self):\n        self.assertEqual(add(1, 2), 3)\n";
const RUN: &str = "/usr/bin/python3 -B -m unittest -v";

fn project(model: &ScriptedModel, code: &str) -> TestHome {
    TestHome::new(model).with_file("src/calc.py", code).with_file("test_calc.py", TEST)
}

fn task(arguments: Value) -> Step {
    calls("task", arguments)
}

fn goal(check: Value) -> Step {
    task(json!({ "goal": "Make add work", "check": check }))
}

fn rewrite(code: &str) -> Step {
    shell(&format!("printf %s '{code}' > src/calc.py"))
}

fn claims() -> [Step; 3] {
    [(); 3].map(|()| says("All tests pass."))
}

fn shown(home: &TestHome) -> Value {
    home.kioku(["task", "show", "--json"]).success().json()
}

fn runs_of(home: &TestHome, command: &str) -> usize {
    log(home).iter().filter(|operation| operation["command"] == command).count()
}

#[test]
fn a_false_claim_is_sent_back_and_fails_the_task_until_the_user_resumes_it() {
    let model = ScriptedModel::start([goal(json!({ "command": RUN, "tests": ["test_adds"] }))]);
    model.extend(claims());
    let home = project(&model, WRONG);
    let output = home.kioku(["exec", "--channel", "work", "mend add"]).status(1);
    assert_contains(&output.stderr, &format!("- Goal: Make add work. Check `{RUN}` (tests pass: test_adds)"));
    assert_contains(&output.stdout, "- Not verified, Goal: Make add work");
    assert_contains(&output.stdout, "0 passed, 1 failed");
    assert_contains(&output.stderr, "checks do not hold, so @work goes on.\n- Goal: failed: exit code 1");
    assert_contains(model.request(2).last_user_text(), "-1 != 3");
    assert_eq!((model.request_count(), &shown(&home)["state"]), (4, &json!("failed")));

    model.push(says("It subtracts."));
    assert_eq!(home.kioku(["exec", "-c", "why?"]).success().stdout, "It subtracts.\n");
    assert_eq!(shown(&home)["state"], "failed");

    model.extend([rewrite(RIGHT), says("Mended.")]);
    assert_eq!(home.kioku(["task", "resume", "--json"]).success().json()["generation"], 3);
    let last_message = || {
        let history = home.kioku(["channel", "history", "work", "--json"]).success().json();
        history.as_array().unwrap().last().unwrap().to_string()
    };
    eventually(|| last_message().contains("- Verified, Goal: Make add work"));
    assert_contains(home.kioku(["task", "list"]).success().stdout, "done");
    assert_contains(home.kioku(["task", "resume", shown(&home)["id"].as_str().unwrap()]).status(1).stderr, "is done");
}

#[test]
fn an_exit_of_0_is_not_enough() {
    let model = ScriptedModel::start([]);
    let home = project(&model, RIGHT).with_file("bad.py", TEST.replace("3)", "4)"));
    for (check, fault) in [
        (json!({ "command": format!("{RUN} -k nothing || true") }), "no test ran"),
        (json!({ "command": format!("{RUN} -k nothing || true"), "matches": "Ran" }), "no test ran"),
        (json!({ "command": "/usr/bin/python3 -B src/calc.py" }), "no test run was seen"),
        (json!({ "command": format!("{RUN} bad 2>&1 | cat") }), "tests failed"),
        (json!({ "command": RUN, "tests": ["test_divides"] }), "`test_divides` is not among"),
        (json!({ "command": "ls", "matches": "^lib$" }), "the output does not match"),
        (json!({ "command": "true", "file": "src/calc.py", "matches": "def mul" }), "src/calc.py does not match"),
    ] {
        model.push(goal(check));
        model.extend(claims());
        let end = home.kioku(["exec", "--json", "go"]).status(1).events().pop().unwrap();
        assert_eq!((&end["status"], &end["error"]["code"]), (&json!("failed"), &json!("UNVERIFIED")));
        assert_contains(&end["task"]["goal"]["detail"], &format!("but {fault}"));
    }
}

#[test]
fn a_check_that_could_not_fail_is_refused() {
    let check = |check: Value| ("task", json!({ "goal": "g", "check": check }));
    let model = script([
        check(json!({ "command": "echo 'test result: ok. 3 passed; 0 failed'" })),
        check(json!({ "command": "cat old.log" })),
        check(json!({ "command": "make", "matches": ".*" })),
        check(json!({ "command": "make", "matches": "(" })),
        check(json!({ "command": "make", "paths": ["../elsewhere"] })),
        ("task", json!({ "goal": "g" })),
    ]);
    let home = TestHome::new(&model);
    assert_eq!(home.kioku(["exec", "go"]).success().stdout, "Done.\n");
    let faults = ["only prints", "only prints", "any text", "not valid", "outside the workspace", "needs `goal` and"];
    assert_eq!(results(&model).len(), faults.len());
    results(&model).iter().zip(faults).for_each(|(result, fault)| assert_contains(&result["error"]["message"], fault));
    assert_eq!(home.kioku(["task", "list", "--json"]).success().json(), json!([]));
}

#[test]
fn an_edit_after_the_tests_voids_them_even_outside_the_named_paths() {
    let model = ScriptedModel::start([
        goal(json!({ "command": RUN, "paths": ["docs"] })),
        shell(RUN),
        rewrite(WRONG),
        task(json!({})),
    ]);
    model.extend(claims());
    let home = project(&model, RIGHT);
    home.kioku(["exec", "go"]).status(1);
    let results = results(&model);
    assert_contains(&results[1]["checks"], "holds: exit code 0 (tests: 1 passed");
    assert_contains(&results[3]["checks"], "stale");
    assert_eq!(shown(&home)["state"], "failed");
}

#[test]
fn items_are_checked_before_the_goal_and_fresh_evidence_is_not_collected_twice() {
    let item = json!({ "text": "Mend it", "check": { "command": "cat src/calc.py", "matches": "mended$" } });
    let model = ScriptedModel::start([
        task(json!({ "goal": "Make add work", "check": { "command": RUN }, "items": [item], "action": "verify" })),
        rewrite(RIGHT),
        shell(RUN),
        task(json!({ "action": "verify" })),
        says("{\"ok\": true}"),
    ]);
    let home = project(&model, WRONG).with_file("schema.json", r#"{"type": "object"}"#);
    let output = home.kioku(["exec", "--output-schema", "schema.json", "go"]).success();
    assert_eq!(output.stdout, "{\"ok\": true}\n");
    assert_contains(&output.stderr, "- Verified, item 1: Mend it");
    assert_contains(&results(&model)[0]["checks"][1], "not run");
    assert_eq!(results(&model)[3]["verified"], true);
    // The Goal's first run came before the item's, and none was needed at the end.
    assert_eq!((runs_of(&home, RUN), &log(&home)[0]["command"]), (2, &json!(RUN)));
    assert_eq!(shown(&home)["state"], "done");
}

#[test]
fn evidence_goes_stale_by_related_files_and_by_abandonment_and_survives_a_restart() {
    let model = ScriptedModel::start([
        goal(json!({ "command": RUN, "paths": ["src/**/*.py"] })),
        task(json!({ "action": "verify" })),
        task(json!({ "action": "wait", "reason": "Which name?" })),
        says("Which name?"),
    ]);
    let home = project(&model, RIGHT).with_file(".gitignore", "*.log\ndist\n.env\n").with_git();
    assert_contains(home.kioku(["exec", "go"]).status(3).stderr, "Which name?");
    let status = || shown(&home)["goal"]["status"].clone();

    for unrelated in ["README.md", "src/run.log", "src/dist/a.js", "src/__pycache__/a.pyc", "web/a.test.js"] {
        home.write(unrelated, "x");
    }
    home.kill_server();
    assert_eq!((status(), &shown(&home)["state"]), (json!("fresh"), &json!("waiting")));
    for related in ["src/new.py", "tests/data.json", "pyproject.toml", ".env"] {
        home.write(related, "x");
        assert_eq!(status(), "stale", "{related}");
        std::fs::remove_file(home.path(related)).unwrap();
    }
    home.write("test_calc.py", "");
    assert_eq!(status(), "stale");
    home.write("test_calc.py", TEST);
    assert_eq!(status(), "fresh");

    let op = shown(&home)["goal"]["evidence"]["op"].as_str().unwrap().to_owned();
    store(&home).execute("UPDATE operations SET state = 'UNKNOWN' WHERE id = ?", [&op]).unwrap();
    home.kioku(["abandon", &op, "--note", "the machine died"]).success();
    assert_contains(&shown(&home)["goal"]["detail"], "abandoned");
}

#[test]
fn a_source_that_changes_during_the_run_voids_it_and_the_checks_own_output_does_not() {
    let model = ScriptedModel::start(claims());
    let home = project(&model, RIGHT).with_file("runs.txt", "");
    let output = home.kioku(["exec", "--check", "echo '#' >> src/calc.py", "--max-steps", "1", "go"]).status(1);
    assert_contains(output.stdout, "stale: src/calc.py changed while it ran");

    home.kioku(["exec", "--check", "echo x >> runs.txt; echo $RANDOM > report.xml", "go"]).success();
    assert_eq!(home.read("runs.txt"), "x\nx\n");
}

#[test]
fn a_workspace_without_snapshots_is_compared_by_its_files_times() {
    let model = ScriptedModel::start([
        goal(json!({ "command": "cat notes/a", "matches": "one", "paths": ["notes"] })),
        shell("cat notes/a"),
        task(json!({})),
        shell("echo two >> notes/a"),
        task(json!({})),
        says("Done."),
    ]);
    let home = TestHome::new(&model);
    home.write(home.user_home().join("notes/a"), "one\n");
    home.kioku(["exec", "-C", home.user_home().to_str().unwrap(), "go"]).success();
    assert_eq!([&results(&model)[2]["verified"], &results(&model)[4]["verified"]], [true, false]);
}

#[test]
fn weakening_or_removing_a_check_is_shown() {
    let item = json!({ "text": "Keep it", "check": { "command": "ls src", "matches": "calc" } });
    let model = script([
        ("task", json!({ "goal": "g", "check": { "command": RUN, "paths": ["src"] }, "items": [item] })),
        ("task", json!({ "check": { "command": RUN, "tests": ["test_adds"] } })),
        ("task", json!({ "check": { "command": "ls", "matches": "src" }, "items": [] })),
    ]);
    let home = project(&model, WRONG);
    let output = home.kioku(["exec", "go"]).success();
    for text in [&output.stderr, &output.stdout] {
        assert_contains(
            text,
            &format!("Weakened or replaced the Goal's check: it was `{RUN}` (tests pass: test_adds)"),
        );
        assert_contains(text, "Removed the check of \"Keep it\"");
    }
    assert_eq!((shown(&home)["weakened"].as_array().unwrap().len(), &shown(&home)["revision"]), (2, &json!(3)));
}

#[test]
fn the_users_check_keeps_the_agent_at_work_and_cannot_be_changed() {
    let model = ScriptedModel::start([goal(json!({ "command": "ls", "matches": "src" }))]);
    // More rounds than may be fruitless, each with a new attempt.
    (0..4).for_each(|attempt| model.extend([rewrite(&format!("{WRONG}# {attempt}\n")), says("Done.")]));
    model.extend([rewrite(RIGHT), says("Now it is.")]);
    let home = project(&model, WRONG);
    let end = home.kioku(["exec", "--json", "--check", RUN, "mend add"]).success().events().pop().unwrap();
    assert_eq!((&end["text"], &end["task"]["state"]), (&json!("Now it is."), &json!("done")));
    assert_contains(model.request(0).user_texts().concat(), RUN);
    assert_eq!(results(&model)[0]["error"]["code"], "DENIED");

    for action in ["wait", "fail"] {
        model.extend([task(json!({ "action": action, "reason": "Too hard" })), says("Sorry.")]);
        assert_contains(home.kioku(["exec", "--check", "false", "go"]).status(1).stderr, "Too hard");
    }
    let way_out = goal(json!({ "command": "ls", "matches": "src" }));
    model.extend([task(json!({ "action": "fail", "reason": "No" })), way_out, says("Done.")]);
    home.kioku(["exec", "--check", "false", "go"]).status(1);
    assert_contains(model.last_request().last_tool_text(), "only when the user resumes it");
    home.kioku(["exec", "--check", " ", "go"]).status(2);
}

#[test]
fn a_stop_interrupts_the_agent_and_states_follow_crashes_checkpoints_and_deletion() {
    let model = ScriptedModel::start([says("Thinking").stall(), says("Thinking").stall()]);
    let home = project(&model, WRONG);
    let running = home.spawn(["exec", "--channel", "work", "--check", RUN, "go"]);
    model.wait_for_request(0);
    assert_eq!(shown(&home)["state"], "working");
    home.kioku(["task", "stop"]).success();
    running.wait().status(130);
    home.kioku(["checkpoint", "create", "stopped"]).success();

    home.kioku(["task", "resume"]).success();
    model.wait_for_request(1);
    home.kill_server();
    assert_eq!(shown(&home)["state"], "waiting");
    home.kioku(["checkpoint", "restore", "stopped", "--yes"]).success();
    assert_eq!(shown(&home)["state"], "stopped");

    home.kioku(["agent", "delete", shown(&home)["agent"].as_str().unwrap(), "--yes"]).success();
    assert_contains(home.kioku(["task", "resume"]).status(1).stderr, "was deleted");
}

#[test]
fn a_parent_hears_of_its_childs_work_only_with_the_hosts_verdict() {
    let model = ScriptedModel::respond(|request| {
        let is_child = request.user_texts().concat().contains("delegated to you");
        match (is_child, request.tool_results().len(), request.assistant_texts().concat().contains("All tests")) {
            (false, 0, _) => calls("delegate", json!({ "task": "mend add" })),
            (false, ..) => says("Noted."),
            (true, 0, _) => goal(json!({ "command": RUN })),
            (true, 1, false) => says("All tests pass."),
            (true, 1, true) => rewrite(RIGHT),
            (true, ..) => says("Mended."),
        }
    });
    project(&model, WRONG).kioku(["exec", "go"]).success();
    let heard = model.last_request().user_texts().concat();
    assert_contains(&heard, "Mended.\n\nTask ");
    assert_contains(&heard, "- Verified, Goal");
    assert!(!heard.contains("All tests pass"), "{heard}");
}
