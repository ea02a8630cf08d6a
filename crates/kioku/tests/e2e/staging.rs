//! Staged changes: observing, staging, verifying on a copy, and applying.

use std::os::unix::fs::symlink;

use kioku_test_support::*;

use crate::lisp_api::{assert_fails, value};
use crate::support::{Sleep, assert_contains, log, results, script, stored_texts};

const DOCS: &str = include_str!("../../../../docs/staging.md");
const BROKEN: &str = "\u{feff}def add(a, b):\r\n    return a - b\r\n";
const TEST: &str =
    "import unittest, calc\nclass T(unittest.TestCase):\n    def test_add(self): self.assertEqual(calc.add(2, 3), 5)\n";

fn with_project(home: TestHome) -> TestHome {
    home.with_file("calc.py", BROKEN).with_file("test_calc.py", TEST).with_file("old.txt", "old\n")
}

/// Stages the right fix, and keeps it in `*fix*`.
fn stage_fix(home: &TestHome) -> String {
    let code = r#"(defparameter *seen* (stage:observe '("calc.py" "old.txt" "new/file.txt" "absent") :globs "test_*.py"))
        (defparameter *fix* (stage:stage *seen* '((:edit "calc.py" "a - b" "a ? b") (:edit "calc.py" "?" "+")
                                                  (:delete "old.txt") (:write "new/file.txt" ("new")))))
        (json-get *fix* :ref)"#;
    value(home, code).as_str().unwrap().into()
}

fn copies(home: &TestHome) -> usize {
    let owners = std::fs::read_dir(home.kioku_home().join("data/staged/copies")).into_iter().flatten().flatten();
    owners.map(|owner| owner.path().read_dir().unwrap().count()).sum()
}

#[test]
fn the_documented_example_applies_the_fix_that_passes_as_one_undoable_change() {
    let home = with_project(TestHome::without_model());
    let receipt = value(&home, DOCS.split("```lisp").nth(1).unwrap().split("```").next().unwrap());
    assert_eq!(receipt["verified"], true);
    assert_eq!((home.read("calc.py"), home.read("NOTES.md")), (BROKEN.replace('-', "+"), "Fixed.".into()));
    assert!(!home.exists("__pycache__"));
    assert_eq!(copies(&home), 0);
    let op = receipt["op"].as_str().unwrap();
    assert_contains(home.kioku(["show", op, "--json"]).success().stdout, "passed `python3 -m unittest`");

    let rows = value(&home, r#"(stage:compare (remove-if-not (lambda (it) (json-get it :label)) (stage:references)))"#);
    assert_eq!((&rows[0]["label"], &rows[0]["verified"]), (&json!("times"), &json!(false)));
    assert_eq!(rows[0]["checks"][0]["tests"], json!({"passed": 0, "failed": 1, "skipped": 0}));
    assert_eq!((&rows[1]["added"], &rows[1]["removed"]), (&json!(2), &json!(1)));
    assert_contains(&rows[0]["stale"], "NOTES.md, calc.py");

    home.kioku(["undo", op]).success();
    assert_eq!((home.read("calc.py"), home.exists("NOTES.md")), (BROKEN.into(), false));
}

#[test]
fn only_a_real_pass_of_that_very_candidate_counts() {
    let home = with_project(TestHome::without_model());
    stage_fix(&home);
    let checks = r#"(stage:verify *fix* '("test ! -e old.txt && grep new new/file.txt" ("true" :tests t)
        "echo 'x = 1' > calc.py" "true"))"#;
    let result = value(&home, checks);
    assert_eq!((&result["passed"], &result["checks"][0]["passed"]), (&json!(false), &json!(true)));
    assert_contains(&result["checks"][1]["reason"], "no test was seen");
    assert_contains(&result["checks"][2]["reason"], "it changed calc.py");
    assert_eq!(result["checks"][3]["reason"], "not run");
    assert_fails(&home, "(stage:apply *fix* :require-verified t)", "is not verified");
    let hidden = r#"(stage:verify (stage:stage *seen* '((:delete "old.txt"))) "python3 -m unittest || true")"#;
    assert_contains(&value(&home, hidden)["checks"][0]["reason"], "but tests failed");

    assert_eq!(value(&home, r#"(stage:verify *fix* "python3 -m unittest" :tests t)"#)["passed"], true);
    let verified = value(&home, "(json-get *fix* :ref)");
    stage_fix(&home);
    let twin = value(&home, "(stage:apply *fix*)");
    assert_eq!(twin["verified"], false);
    home.kioku(["undo", twin["op"].as_str().unwrap()]).success();
    home.write("unobserved.py", "");
    let receipt = value(&home, &format!("(stage:apply {verified})"));
    assert_eq!(receipt["verified"], true);
    assert_contains(&receipt["notes"], "not observed may have changed");
    assert_eq!((home.exists("old.txt"), home.read("new/file.txt")), (false, "new\n".into()));
}

#[test]
fn a_change_to_anything_observed_stops_it_and_bad_input_is_named() {
    let home = with_project(TestHome::without_model());
    stage_fix(&home);
    for appearing in ["absent", "sub/test_more.py"] {
        home.write(appearing, "");
        assert_fails(&home, "(stage:apply *fix*)", &format!("changed since it was observed: {appearing}"));
        std::fs::remove_file(home.path(appearing)).unwrap();
    }
    home.write("test_calc.py", "");
    assert_fails(&home, r#"(stage:verify *fix* "true")"#, "observed: test_calc.py");
    assert_fails(&home, "(stage:apply *fix*)", "observed: test_calc.py");
    assert_eq!(home.read("calc.py"), BROKEN);
    assert_eq!(value(&home, r#"(stage:text *seen* "test_calc.py")"#), TEST);
    assert_eq!(value(&home, r#"(list (stage:text *fix* "old.txt") (stage:text *seen* "absent"))"#), "(NIL NIL)");
    assert_contains(value(&home, "(stage:diff *fix*)"), "+    return a + b");

    home.write("test_calc.py", TEST);
    std::fs::File::create(home.path("huge")).unwrap().set_len(3 << 30).unwrap();
    for (code, complaint) in [
        (r#"(stage:verify *fix* "true")"#, "limit of 2 GiB"),
        (r#"(stage:observe "huge")"#, "the limit is"),
        (r#"(stage:observe "../elsewhere")"#, "outside the workspace"),
        (r#"(stage:observe "*.py")"#, "is a glob"),
        (r#"(stage:stage *seen* '((:write "other" "x")))"#, "was not observed"),
        (r#"(stage:stage *seen* '((:delete "absent")))"#, "does not exist"),
        (r#"(stage:stage *seen* '(:delete "old.txt"))"#, "a list of changes"),
        ("(stage:stage *seen* '())", "change nothing"),
        ("(stage:verify *fix* '())", "1 to 32 checks"),
        ("(stage:apply *seen*)", "you have no candidate"),
    ] {
        assert_fails(&home, code, complaint);
    }
    assert_eq!(value(&home, r#"(stage:verify *fix* "test -L huge" :share "huge")"#)["passed"], true);
}

#[test]
fn what_changes_while_the_question_waits_stops_the_apply() {
    let code = r#"(stage:apply (stage:stage (stage:observe '("old.txt" "calc.py")) '((:delete "old.txt"))))"#;
    let model = script([("lisp_eval", json!({ "code": code }))]);
    let home = with_project(TestHome::new(&model)).with_config("[rules]\nconfirm_edits = true");
    home.kioku(["channel", "new", "work"]).success();
    home.kioku(["agent", "new", "ann", "--channel", "work"]).success();
    let turn = home.spawn(["send", "work", "@ann go", "--wait"]);
    let question =
        eventually_some(|| home.kioku(["status", "--json"]).json()["waiting"][0]["id"].as_str().map(String::from));
    home.write("calc.py", "mine\n");
    home.kioku(["approve", &question]).success();
    turn.wait().success();
    assert_contains(&results(&model)[0]["error"], "observed: calc.py");
    assert!(home.exists("old.txt"));
    assert!(log(&home).iter().any(|op| op["kind"] == "stage_apply" && op["state"] == "NOT_APPLIED"));
}

#[test]
fn checks_use_installed_packages_but_cannot_write_the_real_tree() {
    for config in
        ["mode = \"unconfined\"", "mode = \"protected\"\napproval = \"auto\"", "sandbox.backend = \"landlock\""]
    {
        let home = TestHome::without_model()
            .with_config(config)
            .with_file(".gitignore", "node_modules\ntarget\n")
            .with_file("node_modules/dep/index.js", "dep\n")
            .with_file("target/old", "")
            .with_file("packages/own/index.js", "before\n");
        symlink("../packages/own", home.path("node_modules/own")).unwrap();
        let (real, sleep) = (home.workspace().display().to_string(), Sleep::new());
        let code = format!(
            r#"(stage:verify (stage:stage (stage:observe "packages/own/index.js") '((:write "packages/own/index.js" "after")))
                 '("grep dep node_modules/dep/index.js && test -L node_modules/dep && grep after node_modules/own/index.js"
                   "mkdir target node_modules/.cache && touch target/new && chmod 0 target"
                   "! touch {real}/made && ! tee node_modules/dep/index.js < .gitignore"
                   "{sleep} > /dev/null 2>&1 &"))"#
        );
        let result = value(&home, &code);
        assert_eq!(result["passed"], true, "{config}: {result:#}");
        assert_eq!([home.read("node_modules/dep/index.js"), home.read("packages/own/index.js")], ["dep\n", "before\n"]);
        assert_eq!((home.exists("made"), copies(&home), sleep.running()), (false, 0, 0));
    }
}

#[test]
fn references_outlast_a_crash_belong_to_their_owner_and_can_be_collected() {
    let borrow = r#"(stage:diff (read-file "reference"))"#;
    let model = script([("lisp_eval", json!({ "code": borrow }))]);
    let home = with_project(TestHome::new(&model));
    let (fix, sleep) = (stage_fix(&home), Sleep::new());
    value(&home, r#"(stage:verify *fix* "python3 -m unittest")"#);
    let cut_short = home.spawn(["lisp", &format!(r#"(stage:verify *fix* "{sleep}")"#)]);
    eventually(|| sleep.running() == 1);
    assert_eq!(copies(&home), 1);
    home.kill_server();
    cut_short.wait();
    assert_eq!(value(&home, &format!("(stage:compare {fix:?})"))[0]["verified"], true);
    assert_eq!(copies(&home), 0);

    home.write("reference", &fix);
    home.kioku(["exec", "look"]).success();
    assert_contains(&results(&model)[0]["error"], "you have no candidate");

    let stored = || -> u64 {
        let packs = home.kioku_home().join("data/staged/contents").read_dir().unwrap().flatten();
        packs.map(|pack| pack.metadata().unwrap().len()).sum()
    };
    let once = stored();
    stage_fix(&home);
    home.kioku(["gc", "--yes"]).success();
    assert_eq!((stored(), stored_texts(&home, "SELECT id FROM staged").len()), (once, 5));
    assert!(home.kioku(["gc", "--all", "--yes", "--json"]).success().json()["staged_bytes"].as_u64() > Some(0));
    assert!(stored() < once);
    assert_fails(&home, &format!("(stage:apply {fix:?})"), "you have no candidate");
}
