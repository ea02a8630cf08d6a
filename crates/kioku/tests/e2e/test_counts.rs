//! Test counts from the real runners. Their formats' edge cases are tested in `kioku-reports`.

use kioku_test_support::*;

use crate::support::*;

const PYTHON: &str = "def test_adds():\n    pass\n\ndef test_subtracts():\n    assert 2 == 3, 'off by one'\n";
const PYTEST: &str = "/usr/bin/python3 -m pytest -v";

/// Runs a project with one good and one bad test, and checks the model's result and the receipt.
#[track_caller]
fn check(files: &[(&str, &str)], command: &str, runner: &str, assertion_at: &str) {
    let model = script([("exec", json!({ "command": command, "timeout_s": 500 }))]);
    let home = TestHome::new(&model);
    files.iter().for_each(|(path, content)| home.write(path, content));
    home.kioku(["exec", "go"]).success();

    let result = &results(&model)[0];
    let (tests, failure) = (&result["tests"], &result["tests"]["failures"][0]);
    let expected = json!({"runners": [runner], "passed": 1, "failed": 1, "skipped": 0, "failures": [failure]});
    assert_eq!(*tests, expected, "{result}");
    assert_contains(failure["name"].to_string().to_lowercase(), "subtracts");
    assert_contains(&failure["assertion_at"], assertion_at);
    assert_contains(&failure["message"], "off by one");

    let stored = &home.kioku(["show", "--json", result["op"].as_str().unwrap()]).success().json()["receipt"]["tests"];
    for field in ["name", "assertion_at", "message"] {
        assert_eq!(stored["failures"][0][field], failure[field]);
    }
    assert_contains(stored["names"]["passed"][0].to_string().to_lowercase(), "adds");
}

#[test]
fn cargo_test() {
    let manifest = "[package]\nname = 'sample'\nedition = '2021'\n[lib]\ndoctest = false\n";
    let code = "#[test]\nfn adds() {}\n#[test]\nfn subtracts() {\n    assert_eq!(2, 3, \"off by one\");\n}\n";
    check(
        &[("Cargo.toml", manifest), ("src/lib.rs", code)],
        "cargo test --offline --color always",
        "cargo",
        "src/lib.rs:5:5",
    );
}

#[test]
fn pytest() {
    check(&[("test_a.py", PYTHON)], &format!("{PYTEST} --color=yes"), "pytest", "test_a.py:5");
}

#[test]
fn node_test_with_either_reporter() {
    let code = "const test = require('node:test');\ntest('adds', () => {});\n\
                test('subtracts', () => {\n  require('node:assert').equal(2, 3, 'off by one');\n});\n";
    for reporter in ["spec", "tap"] {
        check(&[("a.test.js", code)], &format!("node --test --test-reporter={reporter}"), "node", "a.test.js:4:");
    }
}

#[test]
fn go_test() {
    let code = "package a\nimport \"testing\"\nfunc TestAdds(t *testing.T) {}\n\
                func TestSubtracts(t *testing.T) { t.Error(\"off by one\") }\n";
    check(&[("go.mod", "module a\n"), ("a_test.go", code)], "go test -v -vet=off", "go", "a_test.go:4");
}

#[test]
fn a_run_counts_even_if_its_output_is_not_kept() {
    let flood = "head -c 5000000 /dev/zero | tr '\\0' x; echo";
    check(&[("test_a.py", PYTHON)], &format!("{flood}; {PYTEST}; {flood}"), "pytest", "test_a.py:5");
}

#[test]
fn lisp_and_jobs_get_the_sum_of_their_runs_and_other_commands_nothing() {
    let twice = format!("{PYTEST}; {PYTEST} -k adds");
    let model = ScriptedModel::start([
        shell("echo ok; seq 3"),
        calls("lisp_eval", json!({ "code": format!("(gethash \"tests\" (shell {twice:?}))") })),
        calls(
            "exec",
            json!({ "command": format!("until [ -e go ]; do sleep 0.02; done; {twice}"), "background": true }),
        ),
        says("Started."),
        says("Seen."),
    ]);
    let home = TestHome::new(&model).with_file("test_a.py", PYTHON);
    home.kioku(["exec", "--channel", "tests", "go"]).success();
    let results = results(&model);
    assert_eq!(results[0].get("tests"), None);
    assert_eq!((&results[1]["value"]["passed"], &results[1]["value"]["failed"]), (&json!(2), &json!(1)));
    home.write("go", "");
    assert_contains(model.wait_for_request(4).last_user_text(), "(tests: 2 passed, 1 failed, 0 skipped)");
}
