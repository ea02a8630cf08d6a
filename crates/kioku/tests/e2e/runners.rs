//! `kioku.test`, against the real runners.

use std::path::Path;

use kioku_test_support::*;

use crate::approval::Turn;
use crate::support::assert_contains;

#[track_caller]
pub fn value(home: &TestHome, form: &str) -> Value {
    let result = home.kioku(["lisp", "--json", form]).json();
    assert_eq!(result["status"], "ok", "{result:#}");
    result["value"].clone()
}

#[track_caller]
pub fn refusal(home: &TestHome, form: &str) -> Value {
    value(home, &format!("(handler-case {form} (host-error (error) (princ-to-string error)))"))
}

/// `file` has the test `good`, and one that fails at `places`. The project has another that fails, in another file.
#[track_caller]
fn check(home: &TestHome, runner: &str, file: &str, good: &str, places: [&str; 2]) {
    let run = |options: &str| value(home, &format!("(test:run {runner} :file {file:?} {options})"));
    let whole = run("");
    let (tests, failure) = (&whole["tests"], &whole["tests"]["failures"][0]);
    assert_eq!(json!([whole["outcome"], tests["passed"], tests["failed"]]), json!(["failed", 1, 1]), "{whole:#}");
    assert!(whole["exit_code"].as_i64() > Some(0), "{whole:#}");
    assert_contains(&failure["test_at"], places[0]);
    assert_contains(&failure["assertion_at"], places[1]);
    let plain = value(home, &format!("(kioku.tools:exec :command {})", whole["command"]));
    assert_eq!(plain["tests"]["failures"][0]["test_at"], failure["test_at"], "{plain:#}");

    let one = run(&format!(":name {good:?}"));
    assert_eq!(json!([one["outcome"], one["exit_code"], one["tests"]["passed"]]), json!(["passed", 0, 1]), "{one:#}");

    for name in [".*", "--help"] {
        let none = run(&format!(":name {name:?}"));
        assert_eq!(none["outcome"], if none["exit_code"] == 0 { "unknown" } else { "failed" }, "{none:#}");
        assert_eq!(none["tests"]["failed"], 0, "{none:#}");
    }
}

fn rust() -> TestHome {
    TestHome::without_model()
        .with_file("Cargo.toml", "[package]\nname = 'sample'\nedition = '2021'\n")
        .with_file("src/lib.rs", "mod sums;\n#[test]\nfn other() { panic!() }\n")
        .with_file("src/sums.rs", "#[test]\nfn adds() {}\n#[test]\nfn subtracts() {\n    assert_eq!(2, 3);\n}\n")
}

#[test]
fn cargo_test() {
    check(&rust(), "", "src/sums.rs", "adds", ["src/sums.rs:4", "src/sums.rs:5"]);
}

#[test]
fn nextest() {
    check(&rust(), ":runner :nextest", "src/sums.rs", "adds", ["src/sums.rs:4", "src/sums.rs:5"]);
}

#[test]
fn pytest_and_its_junit_report() {
    let code = "def test_adds(): pass\ndef same(a, b):\n    assert a == b\ndef test_subtracts():\n    same(2, 3)\n";
    let home =
        TestHome::without_model().with_file("test_a.py", code).with_file("test_b.py", "def test_other(): assert 0\n");
    check(&home, "", "test_a.py", "adds", ["test_a.py:5", "test_a.py:3"]);

    let form = r#"(progn (run "pytest" "test_a.py" "--junitxml=out.xml") (test:read-report :file "out.xml"))"#;
    let failure = json!({
        "name": "test_a.test_subtracts", "test_at": "test_a.py:5", "assertion_at": "test_a.py:3", "message": "assert 2 == 3",
    });
    let tests = json!({"runners": ["junit"], "passed": 1, "failed": 1, "skipped": 0, "failures": [failure]});
    assert_eq!(value(&home, form), json!({"outcome": "failed", "tests": tests}));
}

#[test]
fn go_test() {
    let start = "package a\nimport \"testing\"\n";
    let tests = "func TestAdds(t *testing.T) {}\nfunc TestSubtracts(t *testing.T) {\n t.Error(\"no\")\n}\n";
    let home = TestHome::without_model()
        .with_file("go.mod", "module a\n")
        .with_file("a/a_test.go", format!("{start}{tests}"))
        .with_file("a/b_test.go", format!("{start}func TestOther(t *testing.T) {{ t.Fail() }}\n"));
    check(&home, "", "a/a_test.go", "Adds", ["a/a_test.go:4", "a_test.go:5"]);
    assert_eq!(value(&home, r#"(test:run :name "TestAdds/absent")"#)["outcome"], "unknown");
}

fn javascript(script: &str, import: &str) -> TestHome {
    let tests = "test('adds (1+1) $x', () => {});\ntest('subtracts', () => {\n  throw new Error('no');\n});\n";
    let peers = std::env::var_os("KIOKU_PEERS_DIR").expect("run the tests with scripts/test, which installs the peers");
    let modules = Path::new(&peers).join("test-runners/node_modules").canonicalize().unwrap();
    let home = TestHome::without_model()
        .with_config(&format!("sandbox.read = [{modules:?}]"))
        .with_file("package.json", json!({"scripts": {"test": script}}).to_string())
        .with_file("a.test.js", format!("{import}\n{tests}"))
        .with_file("b.test.js", format!("{import}\ntest('other', () => {{ throw 1 }});\n"));
    std::fs::create_dir(home.path("node_modules")).unwrap();
    for name in [".bin", "vitest"] {
        std::os::unix::fs::symlink(modules.join(name), home.path("node_modules").join(name)).unwrap();
    }
    home
}

#[test]
fn node_test() {
    let home = javascript("node --test", "const test = require('node:test');");
    check(&home, "", "a.test.js", "(1+1) $x", ["a.test.js:3", "a.test.js:4"]);
    home.write("empty.test.js", "");
    assert_eq!(value(&home, r#"(test:run :file "empty.test.js")"#)["outcome"], "unknown");
}

#[test]
fn vitest() {
    let home = javascript("vitest", "import { test } from 'vitest';");
    check(&home, "", "a.test.js", "(1+1) $x", ["a.test.js:3", "a.test.js:4"]);
}

#[test]
fn jest() {
    check(&javascript("jest", ""), "", "a.test.js", "(1+1) $x", ["a.test.js:3", "a.test.js:4"]);
}

#[test]
fn reports_are_read_leniently_and_one_that_breaks_off_has_not_passed() {
    let home = TestHome::without_model();
    let read = |text: &str| {
        home.write("report", text);
        value(&home, r#"(test:read-report :file "report")"#)
    };
    let xml = "<?xml version='1.0'?>\n<testsuites><testsuite tests='99'><testcase name='a'/>\n\
               <testcase name='b'><skipped/></testcase><testcase classname='C' name='x &lt; y'><error>R & D &amp; co\n\
               <![CDATA[at org.junit.Assert.fail(Assert.java:1)\nat C.x(C.java:7)]]></error></testcase>\n\
               </testsuite></testsuites>\n";
    let report = read(xml);
    let (tests, failure) = (&report["tests"], &report["tests"]["failures"][0]);
    assert_eq!(json!([tests["passed"], tests["failed"], tests["skipped"]]), json!([1, 1, 1]));
    assert_eq!(json!([failure["name"], failure["assertion_at"]]), json!(["C.x < y", "C.java:7"]));
    assert_contains(&failure["message"], "R & D & co");
    assert_eq!(read(&format!("\u{feff}\n{}", xml.replace('\n', "\r\n"))), report);

    for (text, outcome) in [
        ("<testsuite><testcase name='a'/></testsuite>", "passed"),
        ("<testsuite><testcase name='a'/><testca", "unknown"),
        ("<testsuite tests='3'/>", "unknown"),
        ("1..2\nok 1 - a\nok 2 - b\n", "passed"),
        ("1..2\nok 1 - a\nnot ok 2 - b\n", "failed"),
        ("TAP version 13\n1..2\nok 1 - a\n", "unknown"),
    ] {
        assert_eq!(read(text)["outcome"], outcome, "{text}");
    }
    assert_contains(refusal(&home, r#"(test:read-report :text "<html/>")"#), "not JUnit XML");
}

#[test]
fn verify_finds_the_projects_command_in_the_workspace_or_in_scratch() {
    let home = rust()
        .with_file("package.json", "\u{feff}{\"scripts\": {\"pretest\": \"true\",\r\n\"test\": \"echo fine\"}}")
        .with_file("Makefile", "test := no\n.PHONY: lint\nlint:\n\texit 3\n\nother:\n\ttrue\n")
        .with_file("py/pyproject.toml", "[tool.ruff]\n")
        .with_file("go/go.mod", "module a\n");
    for (arguments, command) in [
        (":typecheck", "cargo check --all-targets # Cargo.toml"),
        (":test :from \"Cargo.toml\"", "cargo test --no-fail-fast # Cargo.toml"),
        (":lint :directory \"py\"", "ruff check . # pyproject.toml"),
        (":build :directory \"go\"", "go build ./... # go.mod"),
    ] {
        assert_eq!(value(&home, &format!("(test:verify {arguments} :dry-run t)")), json!({ "command": command }));
    }
    let brief = |form: &str| {
        let result = value(&home, form);
        json!([result["command"], result["outcome"], result["exit_code"]])
    };
    let command = "npm run test # package.json: pretest: true ⏎ test: echo fine";
    assert_eq!(brief("(test:verify :test)"), json!([command, "unknown", 0]));
    assert_eq!(brief("(test:verify :lint)"), json!(["make lint # Makefile: lint: ⏎ exit 3", "failed", 2]));
    let in_scratch = r#"(progn (shell "echo 'build: ; touch made' >Makefile" :location :scratch)
                               (test:verify :build :location :scratch))"#;
    assert_eq!(brief(in_scratch), json!(["make build # Makefile: build: ; touch made", "passed", 0]));
    assert!(!home.exists("made"));
    assert_contains(refusal(&home, "(test:verify \"echo hi\")"), "typecheck");
    assert_contains(refusal(&home, "(test:verify :package :directory \"go\")"), "has no package command");
}

#[test]
fn a_script_that_changes_while_its_question_waits_is_not_run() {
    let model = ScriptedModel::start([]);
    let home = TestHome::new(&model).with_config("mode = 'protected'").with_file("Makefile", "lint:\n\ttouch first\n");
    let verify =
        || calls("lisp_eval", json!({"code": "(handler-case (test:verify :lint) (error (e) (princ-to-string e)))"}));
    let turn = Turn::under_task(&home, &model, [verify(), verify()]);
    assert_contains(turn.question(), "touch first");
    home.write("Makefile", "lint:\n\ttouch second\n");
    turn.answer(&["approve"]);
    eventually_some(|| turn.question().to_string().contains("touch second").then_some(()));
    assert!(!home.exists("first") && !home.exists("second"));
    turn.answer(&["approve"]);
    assert_contains(&turn.finish(&model)[crate::task_guard::PREPARING_CALLS], "the approval is void");
    assert!(home.exists("second"));
}
