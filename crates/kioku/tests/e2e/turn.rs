//! `kioku exec` and the turn loop.

use kioku_test_support::*;

use crate::support::*;

#[test]
fn the_reply_goes_to_standard_output_and_progress_to_standard_error() {
    let model = ScriptedModel::start([calls("exec", json!({"command": "echo hi"})).saying("Looking."), says("Done.")]);
    let output = TestHome::new(&model).kioku(["exec", "greet"]).success();

    assert_eq!((output.stdout.as_str(), output.stderr.as_str()), ("Done.\n", "Looking.\n• exec echo hi\n"));
    let result = model.request(1).last_tool_result();
    assert_eq!(result, json!({"op": result["op"], "state": "SUCCEEDED", "exit_code": 0, "output": "hi\n"}));
}

#[test]
fn a_small_project_is_repaired_in_each_wire_format() {
    for api in Api::ALL {
        let tests = "python3 -B -m unittest 2>&1";
        let helper = r#"(defun exit-code (command) (gethash "exit_code" (kioku.tools:exec :command command)))"#;
        let model = ScriptedModel::start([
            shell(tests).reasoning("See it fail first."),
            calls("read", json!({"path": "stats.py"})).and_call("search", json!({"pattern": "mean\\("})),
            calls("edit", json!({"path": "stats.py", "old_text": "(len(xs) - 1)", "new_text": "len(xs)"})),
            calls("lisp_eval", json!({ "code": helper })),
            calls(
                "lisp_eval",
                json!({"code": r#"(exit-code "python3 -B -c 'import stats; assert stats.mean([4]) == 4'")"#}),
            ),
            shell(tests),
            says("Fixed."),
        ]);
        let test = "import unittest, stats\nclass T(unittest.TestCase):\n    def test_mean(self):\n        self.assertEqual(stats.mean([1, 3]), 2)\n";
        let home = TestHome::with_api(&model, api)
            .with_file("stats.py", "def mean(xs):\n    return sum(xs) / (len(xs) - 1)\n")
            .with_file("test_stats.py", test)
            .with_git();

        assert_eq!(home.kioku(["exec", "fix the failing test"]).success().stdout, "Fixed.\n");

        let results = results(&model);
        assert_contains(&results[0]["output"], "AssertionError: 4.0 != 2");
        assert_contains(&results[1], "return sum(xs)");
        assert_contains(&results[2], "test_stats.py");
        assert_eq!((&results[5]["value"], &results[6]["exit_code"]), (&json!(0), &json!(0)));
        assert_eq!(home.read("stats.py"), "def mean(xs):\n    return sum(xs) / len(xs)\n");
        assert_eq!(model.last_request().reasonings(), ["See it fail first."]);
        assert!(model.requests().windows(2).all(|pair| pair[1].extends(&pair[0])));

        let log = home.kioku(["log", "--json"]).success().json();
        let kinds: Vec<_> = log.as_array().unwrap().iter().rev().map(|op| op["kind"].as_str().unwrap()).collect();
        assert_eq!(kinds, ["exec", "edit", "lisp_eval", "lisp_eval", "exec", "exec"]);
        let edit = home.kioku(["show", &log[4]["op"].as_str().unwrap()[..8]]).success().stdout;
        assert_contains(edit, "+    return sum(xs) / len(xs)");
    }
}

#[test]
fn the_first_request_is_within_12_kb() {
    for api in Api::ALL {
        let model = ScriptedModel::start([says("Hello.")]);
        TestHome::with_api(&model, api).kioku(["exec", "hi"]).success();
        let size = model.request(0).raw.len();
        assert!(size <= 12_000, "{size} bytes");
    }
}

#[test]
fn json_output_is_one_event_a_line_and_ends_with_the_turn() {
    let model = ScriptedModel::start([shell("true").usage(100, 40, 7), says("Done.").usage(120, 100, 3)]);
    let events = TestHome::new(&model).kioku(["exec", "--json", "--channel", "work", "go"]).success().events();

    let expected = json!({
        "type": "turn_end", "channel": "work", "agent": "work", "status": "completed", "text": "Done.",
        "usage": {"input": 220, "cached": 140, "output": 10}, "steps": 2,
    });
    assert_eq!(events.last(), Some(&expected));
    let types: Vec<_> =
        events.iter().map(|event| event["type"].as_str().unwrap()).filter(|kind| *kind != "text_delta").collect();
    assert_eq!(
        types,
        ["message", "turn_start", "step_end", "tool_start", "tool_end", "message", "step_end", "turn_end"]
    );
}

#[test]
fn bad_calls_go_back_to_the_model_as_errors() {
    let bad = calls("teleport", json!({}))
        .and_call("write", json!("{\"path\": "))
        .and_call("read", json!({"path": "a", "limit": "many"}))
        .and_call("remove", json!({"file": "a"}));
    let model = ScriptedModel::start([bad, says("Sorry.")]);
    TestHome::new(&model).kioku(["exec", "go"]).success();

    let errors: Vec<_> = results(&model).into_iter().map(|result| result["error"].clone()).collect();
    assert_contains(&errors[0]["hint"], "read, search");
    assert_contains(&errors[1]["message"], "not a JSON object");
    assert_contains(&errors[2]["message"], "`limit`");
    assert_contains(&errors[3]["message"], "expected `path`");
}

#[test]
fn effects_of_one_reply_run_in_order_between_its_reads() {
    let read = || json!({"path": "n"});
    let step = calls("read", read())
        .and_call("exec", json!({"command": "sleep 0.1; echo two > n"}))
        .and_call("read", read())
        .and_call("read", read())
        .and_call("edit", json!({"path": "n", "old_text": "two", "new_text": "three"}));
    let model = ScriptedModel::start([step, says("Done.")]);
    let home = TestHome::new(&model).with_file("n", "one\n");
    home.kioku(["exec", "go"]).success();

    let results = results(&model);
    [(0, "one"), (2, "two"), (3, "two")].into_iter().for_each(|(at, text)| assert_contains(&results[at], text));
    assert_eq!(home.read("n"), "three\n");
}

#[test]
fn instructions_come_from_the_user_the_root_and_each_folder_worked_in_once() {
    let read = || ("read", json!({"path": "web/page.txt"}));
    let model = script([read(), read()]);
    let home = TestHome::new(&model)
        .with_file("AGENTS.md", "ROOT RULE")
        .with_file("CLAUDE.md", "SHADOWED RULE")
        .with_file("app/CLAUDE.md", "See @style.md")
        .with_file("app/style.md", "IMPORTED RULE")
        .with_file("app/web/AGENTS.md", "WEB RULE")
        .with_file("app/web/page.txt", "x")
        .with_git();
    home.write(home.kioku_home().join("AGENTS.md"), "USER RULE");
    home.kioku(["-C", "app", "exec", "go"]).success();

    let rules = |request: Request| -> Vec<String> {
        request.user_texts().join("\n").lines().filter(|line| line.ends_with(" RULE")).map(Into::into).collect()
    };
    assert_eq!(rules(model.request(0)), ["USER RULE", "ROOT RULE", "IMPORTED RULE"]);
    assert_eq!(rules(model.request(2)), ["USER RULE", "ROOT RULE", "IMPORTED RULE", "WEB RULE"]);
}

#[test]
fn piped_input_and_images_reach_the_model() {
    let model = ScriptedModel::start([calls("read", json!({"path": "shot.png"})), says("Seen."), says("Again.")]);
    let home = TestHome::new(&model).with_file("shot.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR");
    home.kioku_with_stdin(["exec", "--image", "shot.png", "explain"], "\u{feff}a log\r\n").success();
    assert_contains(model.request(0).last_user_text(), "explain\n\n```\na log\n```");
    assert_eq!((model.request(0).images().len(), model.request(1).images().len()), (1, 2));

    home.kioku_with_stdin(["exec", "-"], "only this").success();
    assert_contains(model.request(2).last_user_text(), "\">\nonly this\n</message>");
    assert_contains(home.kioku(["exec"]).status(2).stderr, "there is no prompt");
    assert_contains(home.kioku(["exec", "--image", "none.png", "x"]).status(2).stderr, "none.png");
}

#[test]
fn a_turn_stops_at_its_limits_and_can_be_continued() {
    let model = ScriptedModel::respond(|_| shell("true").usage(100, 0, 10));
    let home = TestHome::new(&model);
    assert_contains(home.kioku(["exec", "--max-steps", "2", "go"]).status(1).stderr, "--max-steps 2");
    assert_eq!(model.request_count(), 2);
    assert_contains(
        home.kioku(["exec", "--continue", "--max-tokens", "300", "on"]).status(1).stderr,
        "--max-tokens 300",
    );
    assert_eq!(model.last_request().tool_results().len(), 4);
}

#[test]
fn a_reply_that_misses_the_output_schema_is_sent_back() {
    let model = ScriptedModel::start([says(r#"{"n": "three"}"#), says("```json\n{\"n\": 3}\n```")]);
    let schema = json!({"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]});
    let home = TestHome::new(&model)
        .with_file("s.json", format!("\u{feff}{schema}\r\n"))
        .with_file("bad.json", r#"{"type": 5}"#);

    assert_eq!(home.kioku(["exec", "--output-schema", "s.json", "count"]).success().json(), json!({"n": 3}));
    assert_contains(model.request(1).last_user_text(), "does not fit the schema");
    assert_contains(home.kioku(["exec", "--output-schema", "bad.json", "count"]).status(2).stderr, "not valid");
}

#[test]
fn a_model_and_a_mode_hold_for_one_turn_and_are_refused_while_the_channel_is_busy() {
    let gate = Gate::new();
    let model = ScriptedModel::start([says("One.").held(&gate), says("Two.")]);
    let home = TestHome::new(&model);
    let first = home.spawn(["exec", "--channel", "c", "--model", "scripted/other", "--mode", "protected", "a"]);
    model.wait_for_request(0);
    let refused = home.kioku(["exec", "--json", "--channel", "c", "--mode", "unconfined", "b"]).status(1);
    assert_eq!(refused.json()["error"]["code"], "BUSY");
    gate.open();
    first.wait().success();

    home.kioku(["exec", "--channel", "c", "c"]).success();
    assert_eq!((model.request(0).model(), model.request(1).model()), ("other", "model"));
    assert_contains(model.request(0).user_texts().concat(), "Protected mode");
    assert_contains(model.request(1).user_texts().concat(), "may write to the workspace");
}

#[test]
fn wrong_usage_is_json_too() {
    let output = TestHome::without_model().kioku(["exec", "--json", "--mode", "reckless", "x"]).status(2);
    assert_eq!(output.json()["error"]["code"], "USAGE");
}
