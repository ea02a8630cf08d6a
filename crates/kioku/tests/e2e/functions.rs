//! Shared functions: publishing, approval, revisions, and calls in disposable workers.

use std::path::PathBuf;

use kioku_test_support::*;

use crate::approval::{Turn, scripted, unattended};
use crate::cast::{Cast, evaluates};
use crate::lisp_api::{assert_fails, value};
use crate::support::{assert_contains, log, store, stored_texts};

const DOCS: &str = include_str!("../../../../docs/functions.md");
const DOUBLE: &str = "(lambda (n) (* 2 n))";

/// Code that publishes `source` as `double`. The first of a repeated keyword counts, so `changes` overrides the rest.
fn publish(source: &str, changes: &str) -> String {
    format!(
        r#"(functions:publish "double" {changes} :source {source:?} :description "Doubles a number." :examples '((2 4.0))
             :input-schema (json-object :type "number") :output-schema (json-object :type "number"))"#
    )
}

fn functions(home: &TestHome, arguments: &[&str]) -> Output {
    home.kioku([&["functions", "--json"], arguments].concat())
}

fn disposable_folders(home: &TestHome) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(home.kioku_home().join("data/lisp/disposable")).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).collect()
}

#[test]
fn what_one_agent_publishes_another_calls_privately_in_a_worktree_after_a_restart() {
    let mut cast = Cast::new("approval = 'auto'");
    cast.home = cast.home.with_file("a", "a\n").with_git();
    cast.hire("ann", &[]);
    cast.script("ann", [evaluates(DOCS.split("```lisp").nth(1).unwrap().split("```").next().unwrap())]);
    cast.kioku(["exec", "--channel", "ann", "go"]).success();
    assert_eq!(cast.results("ann")[0]["value"], "nothing-is-lost", "{:?}", cast.results("ann"));
    cast.kioku(["server", "stop"]).success();

    cast.json(&["channel", "new", "side", "--worktree"]);
    cast.json(&["agent", "new", "bob", "--channel", "side"]);
    let unseen = r#"(length (functions:call 'slug (reverse "\\ \"etavirp\" ylurt")))"#;
    cast.script("bob", [evaluates("(functions:list)"), evaluates(unseen)]);
    cast.kioku(["exec", "--channel", "side", "go"]).success();
    let results = cast.results("bob");
    assert_eq!((&results[0]["value"][0]["name"], &results[0]["value"][0]["author"]), (&json!("slug"), &json!("ann")));
    assert_eq!(results[1]["value"], "truly-private".len());
    let stored = "SELECT intent || coalesce(receipt, '') FROM operations UNION ALL SELECT body FROM outputs";
    assert!(!stored_texts(&cast, stored).concat().contains("truly"));
    assert!(disposable_folders(&cast).is_empty());

    assert_contains(cast.kioku(["functions"]).success().stdout, "slug  revision 1  enabled  @ann  Turns a title");
    assert_contains(cast.kioku(["functions", "show", "slug"]).success().stdout, "(defun words (text)");
    assert_eq!(functions(&cast, &["-C", cast.outside().to_str().unwrap()]).success().json(), json!([]));
}

#[test]
fn the_user_approves_the_exact_source_and_a_revision_that_moved_meanwhile_is_not_replaced() {
    let (model, home) = scripted();
    let source = "; Twice.\n(lambda (n)  (+ n n))";
    let first = publish(source, "").replace("\\n", "\n");
    assert_contains(&unattended(&home, &model, [evaluates(&first)])[0]["error"]["message"], "nobody can be asked");

    let steps = [first.clone(), first, publish(DOUBLE, ":replaces 1")];
    let turn = Turn::start(&home, &model, steps.iter().map(|code| evaluates(code)));
    turn.answer(&["deny"]);
    assert_contains(turn.question()["detail"].as_str().unwrap(), source);
    assert_eq!(functions(&home, &[]).success().json(), json!([]));
    turn.answer(&["approve"]);
    assert_contains(&turn.question()["text"], "in place of revision 1");
    assert_eq!(value(&home, &publish("(lambda (n) (* n n))", ":replaces 1"))["revision"], 2);
    turn.answer(&["approve"]);

    let results = turn.finish(&model);
    assert_contains(&results[0]["error"]["message"], "declined");
    assert_eq!((&results[1]["value"]["revision"], &results[2]["error"]["code"]), (&json!(1), &json!("CONFLICT")));
    let shown = functions(&home, &["show", "double", "--revision", "1"]).success().json();
    assert_eq!((&shown["source"], &shown["current"], &shown["latest"]), (&json!(source), &json!(2), &json!(2)));
    let published = log(&home).into_iter().filter(|op| op["kind"] == "function_publish");
    let states: Vec<_> = published.map(|op| op["state"].clone()).collect();
    assert_eq!(states, ["SUCCEEDED", "SUCCEEDED", "NOT_APPLIED", "NOT_APPLIED"]);
}

#[test]
fn an_approval_is_void_once_the_task_has_moved_on() {
    let (model, home) = scripted();
    let task = calls("task", json!({ "goal": "Share it", "check": { "command": "ls", "matches": "a" } }));
    let turn = Turn::start(&home, &model, [task, evaluates(&publish(DOUBLE, ""))]);
    turn.question();
    // `kioku task stop` would also withdraw the question, which hides the gate's own check.
    store(&home).execute("UPDATE tasks SET generation = generation + 2", []).unwrap();
    turn.answer(&["approve"]);
    assert_contains(&turn.finish(&model)[1]["error"]["message"], "stopped or resumed meanwhile");
    assert_eq!(functions(&home, &[]).success().json(), json!([]));
}

#[test]
fn an_agent_without_the_authority_cannot_publish() {
    let (model, home) = scripted();
    home.configure("mode = 'protected'\napproval = 'auto'");
    let results = unattended(&home, &model, [evaluates(&publish(DOUBLE, ""))]);
    assert_contains(&results[0]["error"]["message"], "needs a working task");

    home.configure("approval = 'auto'");
    home.kioku(["channel", "new", "look"]).success();
    home.kioku(["agent", "new", "reader", "--channel", "look", "--read-only"]).success();
    model.extend([evaluates(&publish(DOUBLE, "")), says("Done.")]);
    home.kioku(["exec", "--channel", "look", "go"]).success();
    assert_contains(&model.last_request().last_tool_result()["error"]["message"], "may only read");
    assert_eq!(functions(&home, &[]).success().json(), json!([]));
}

#[test]
fn a_faulty_definition_is_refused_with_its_cause() {
    let home = TestHome::without_model();
    value(&home, "(defun mine (n) (* 2 n))");
    let counting = "(defvar *calls* 0) (lambda (n) (* n (incf *calls*)))";
    let unguarded = r#"(lambda (n) (let ((kioku.kernel::*host-calls-refused* nil)) (write-file "made" "") (* 2 n)))"#;
    for (source, changes, cause) in [
        (DOUBLE, ":examples '((1 2) (2 5))", "example 2 of `double` failed: it gave 4, not 5"),
        (counting, ":examples '((2 2) (2 4))", "it gave 2, not 4"),
        ("(lambda (n) (mine n))", "", "MINE"),
        ("(lambda (n)", "", "lacks 1 closing"),
        ("42", "", "must give a function"),
        (r#"(lambda (n) (tools:write :path "made" :content "") (* 2 n))"#, "", "cannot call the host"),
        (unguarded, "", "call the host"),
        (DOUBLE, r#":examples '(("two" 4))"#, "does not fit the input schema"),
        ("#'princ-to-string", r#":examples '((2 "2"))"#, "does not fit the output schema"),
        (DOUBLE, ":examples '()", "1 to 32 examples, not 0"),
        (DOUBLE, ":examples (loop repeat 33 collect '(1 2))", "not 33"),
        (DOUBLE, ":examples '(1 2)", "a list of (input output)"),
        (DOUBLE, r#":input-schema (json-object :type "numeral")"#, "input schema is not valid"),
        (DOUBLE, r#":output-schema (json-object "$ref" "other.json")"#, "output schema is not valid"),
        (DOUBLE, r#":description " ""#, "1 to 1000 characters"),
        (DOUBLE, r#":source (make-string 200000 :initial-element #\;)"#, "over the limit of 128"),
        (DOUBLE, ":source '(absent)", "no saved definition of ABSENT"),
        (DOUBLE, ":replaces 1", "no `double` to replace"),
    ] {
        assert_fails(&home, &publish(source, changes), cause);
    }
    assert_fails(&home, &publish(DOUBLE, "").replace("\"double\"", "\"../Double\""), "cannot name a function");
    assert!(!home.exists("made"));
    assert_eq!(functions(&home, &[]).success().json(), json!([]));
}

#[test]
fn values_pass_whole_and_a_call_that_fails_leaves_its_caller_unharmed() {
    let home = TestHome::without_model();
    let define = r#"(defun echo (input)
                      (cond ((equal input "spin") (loop))
                            ((equal input "die") (sb-ext:exit :abort t))
                            ((equal input "large") (make-string 9000000 :initial-element #\x))
                            (t input)))
                    (functions:publish 'echo :description "Echoes." :input-schema "{}" :output-schema t
                                             :examples '((:null :null) (nil nil)))"#;
    value(&home, define);
    let echoed =
        value(&home, r#"(map 'vector (lambda (it) (functions:call 'echo it)) '(:null nil #() "記\"\\ #.(x)"))"#);
    assert_eq!(echoed, json!([null, false, [], "記\"\\ #.(x)"]));
    for (arguments, cause) in [
        (r#"'echo "spin" :timeout 0.2"#, "`echo`, revision 1: it was stopped after"),
        (r#"'echo "die""#, "crashed"),
        (r#"'echo "large""#, "the result is over the limit"),
        (r#"'echo (make-string 2000000 :initial-element #\x)"#, "the input is over the limit"),
        ("'echo 1 :timeout -1", "the timeout must be above 0"),
        ("'absent 1", "no function `absent`"),
    ] {
        assert_fails(&home, &format!("(functions:call {arguments})"), cause);
    }
    assert_eq!(value(&home, "(echo (functions:call 'echo 7))"), 7);
    assert!(disposable_folders(&home).is_empty());
}

#[test]
fn rolling_back_and_disabling_hold_from_the_next_call() {
    let home = TestHome::without_model();
    let waiting = r#"(lambda (n) (when (= n 5) (scratch-write "began" "") (loop until (probe-file "go") do (sleep 0.01))) (* n n))"#;
    value(&home, &publish(DOUBLE, ""));
    assert_contains(functions(&home, &["rollback", "double"]).status(1).stdout, "replaced no other");
    assert_fails(&home, &publish(DOUBLE, ""), "is at revision 1");
    value(&home, &publish(waiting, ":replaces 1"));

    let call = "(coerce (multiple-value-list (functions:call 'double 5 :timeout 600)) 'vector)";
    let running = home.spawn(["lisp", "--json", call]);
    let scratch = eventually_some(|| {
        disposable_folders(&home).into_iter().map(|it| it.join("scratch")).find(|it| it.join("began").exists())
    });
    assert_contains(home.kioku(["functions", "rollback", "double"]).success().stdout, "at revision 1 of 2");
    functions(&home, &["disable", "double"]).success();
    std::fs::write(scratch.join("go"), "").unwrap();
    assert_eq!(running.wait().json()["value"], json!([25, 2]));

    home.write("third.lisp", "\u{feff}; As Windows saves it.\r\n\r\n(lambda (n)\r\n  (+ n 2))\r\n");
    let third = value(&home, &publish("", r#":replaces 1 :source (read-file "third.lisp")"#));
    assert_eq!((&third["revision"], &third["enabled"]), (&json!(3), &json!(false)));
    assert_fails(&home, call, "disabled");
    functions(&home, &["enable", "double"]).success();
    assert_eq!(value(&home, call), json!([7, 3]));
    functions(&home, &["rollback", "double"]).success();
    assert_eq!(value(&home, call), json!([10, 1]));
    assert_eq!(functions(&home, &["rollback", "double", "--to", "3"]).success().json()["current"], 3);
    assert_eq!(functions(&home, &["rollback", "double", "--to", "4"]).status(1).json()["error"]["code"], "NOT_FOUND");
}
