//! The Lisp API where it needs the host. What runs in the worker alone is tested in `crates/lisp/lisp/tests`.

use std::path::Path;

use kioku_test_support::*;

use crate::support::{Sleep, assert_contains, results, script};
use crate::task_guard::under_task;

const SKILL: &str = include_str!("../../../../skills/lisp/SKILL.md");

fn eval(home: &TestHome, code: &str) -> Value {
    home.kioku(["lisp", "--json", code]).json()
}

#[track_caller]
pub fn value(home: &TestHome, code: &str) -> Value {
    let result = eval(home, code);
    assert_eq!(result["status"], "ok", "{code}\n{result:#}");
    result["value"].clone()
}

#[track_caller]
pub fn assert_fails(home: &TestHome, code: &str, part: &str) {
    let result = eval(home, code);
    assert_contains(result["error"]["message"].as_str().unwrap_or_else(|| panic!("{code}\n{result:#}")), part);
}

#[test]
fn a_command_gets_its_words_input_and_variables_and_keeps_its_streams_apart() {
    let home = TestHome::without_model().with_file("sub/f", "");
    let result = value(&home, r#"(kioku.process:shell "ls; echo $A >&2; exit 3" :directory "sub" :env '(("A" . 1)))"#);
    assert_eq!(
        result,
        json!({"op": result["op"], "state": "FAILED", "exit_code": 3, "stdout": "f\n", "stderr": "1\n"})
    );
    assert_eq!(
        value(&home, "(list (result-ok? *) (result-code *) (result-code (shell \"kill -9 $$\")))"),
        "(NIL 3 137)"
    );

    let changed = eval(&home, r#"(shell "echo x > made")"#);
    assert_eq!((&changed["value"]["changed"], &changed["changes"][0]["path"]), (&json!(["made"]), &json!("made")));

    assert_eq!(value(&home, r#"(run-output (list "printf" "%s|" "$(x) 'y'" 2))"#), "$(x) 'y'|2|");
    assert_eq!(value(&home, r#"(shell-output (format nil "printf %s ~a" (shell-quote "$(x) 'y'")))"#), "$(x) 'y'");
    assert_eq!(value(&home, r#"(run-lines "sort" "-r" :input #("a" "b"))"#), r#"("b" "a")"#);
    let python = r#"(python-output "import sys; print(sys.argv[1], input())" :args '("a") :input "記")"#;
    assert_eq!(value(&home, python), "a 記\n");
    let large = r#"(let ((text (make-string 3000000 :initial-element #\x)))
                     (list (length (run-output '("cat") :input text)) (result-ok? (python "pass" :input text))))"#;
    assert_eq!(value(&home, large), "(3000000 T)");
}

#[test]
fn a_command_that_goes_wrong_says_how() {
    let home = TestHome::without_model();
    assert_fails(&home, r#"(shell-lines "echo why >&2; exit 2")"#, "ended with code 2");
    assert_fails(&home, r#"(shell-output "echo $((6 * 7)) >&2; exit 2")"#, "\n42");
    assert_eq!(value(&home, r#"(run-lines '("grep" "x") :input "y" :ok-codes '(1))"#), "NIL");
    assert_fails(&home, r#"(run '("no-such-program"))"#, "on PATH");
    assert_fails(&home, r#"(run '("true") :cwd "x")"#, "The options are :DIRECTORY");
    assert_fails(&home, r#"(run '())"#, "the command is empty");
    assert_fails(&home, r#"(shell-output "head -c 9000000 /dev/zero | tr '\\0' x")"#, "limit of 8 MiB");

    let sleep = Sleep::new();
    assert_fails(&home, &format!(r#"(shell-output "{sleep} | cat" :timeout 0.2)"#), "timed out");
    assert_eq!(sleep.running(), 0);
}

#[test]
fn four_jobs_run_at_once_however_they_are_started() {
    let (home, sleep) = (TestHome::without_model(), Sleep::new());
    let start = format!(
        r#"(flet ((start () (handler-case (start-job "{sleep}") (host-error (e) (host-error-code e)))))
             (count "LIMIT_EXCEEDED" (mapcar #'sb-thread:join-thread (loop repeat 7 collect (sb-thread:make-thread #'start)))
                    :test #'equal))"#
    );
    assert_eq!(value(&home, &start), 3);
    eventually(|| sleep.running() == 4);
    assert_fails(&home, r#"(start-job '("true"))"#, "limit of 4 jobs");
    assert_eq!(value(&home, "(json-get (collect-job (first (list-jobs)) :timeout 0) :state)"), "RUNNING");
    let cancel = "(let ((job (first (list-jobs))))
                    (vector (job-running-p job) (json-get (cancel-job job) :state) (job-running-p job)))";
    assert_eq!(value(&home, cancel), json!([true, "CANCELLED", false]));

    value(&home, r#"(defparameter *job* (start-job "cat; echo e >&2" :input "in"))"#);
    for _ in 0..2 {
        assert_eq!(value(&home, "(result-output (collect-job *job*))"), "ine\n");
    }
    value(&home, "(mapc #'cancel-job (list-jobs))");
    assert_eq!(sleep.running(), 0);
}

#[test]
fn only_a_job_that_asks_for_it_sends_a_message() {
    let code = r#"(dolist (job (list (start-job "echo quiet") (start-job "echo loud" :notify t)))
                    (loop while (job-running-p job)))"#;
    let model = script([("lisp_eval", json!({ "code": code }))]);
    TestHome::new(&model).kioku(["exec", "go"]).success();
    let heard = model.last_request().user_texts().join("\n");
    assert!(heard.contains("echo loud") && !heard.contains("echo quiet"), "{heard}");
}

#[test]
fn a_command_reaches_the_scratch_folder_only_when_it_names_it() {
    let home = TestHome::without_model().with_file("a.bin", [0, 255, 1]);
    value(&home, r#"(scratch-write "d/in" "x") (shell-output "cp in out" :location :scratch :directory "d")"#);
    assert_eq!(value(&home, r#"(scratch-read "d/out")"#), "x");
    value(&home, r#"(run-output (list "cp" "a.bin" (scratch-path "a"))) (run-output "cp" (scratch-path "a") "b.bin")"#);
    assert_eq!(home.read_bytes("b.bin"), [0, 255, 1]);

    let beside = r#"(result-ok? (shell "ls ../inputs" :location :scratch))"#;
    assert_eq!(value(&home, beside), "NIL");
    value(&home, r#"(write-file "where" (namestring (scratch-path "d/in")))"#);
    assert_eq!(value(&home, r#"(result-ok? (shell "cat $(cat where)"))"#), "NIL");
    value(&home, r#"(sb-posix:symlink "d" (scratch-path "link"))"#);
    for directory in ["..", "/tmp", "link", "missing"] {
        let code = format!(r#"(shell "true" :location :scratch :directory "{directory}")"#);
        assert_fails(&home, &code, "is not a scratch folder");
    }
}

#[test]
fn files_are_read_whole_found_and_changed() {
    let home = TestHome::without_model()
        .with_file(".gitignore", "out/\n")
        .with_file("out/c.txt", "one")
        .with_file("src/a.txt", "\u{feff}one\r\ntwo\r\n")
        .with_file("large.log", "記憶\n".repeat(400_000));
    assert_eq!(value(&home, r#"(length (kioku.files:read-lines "large.log"))"#), 400_000);
    assert_eq!(
        value(&home, r#"(list (glob "*.txt") (glob "*" :directory "out"))"#),
        r#"(("src/a.txt") ("out/c.txt"))"#
    );
    assert_eq!(value(&home, r#"(search-files "TW." :ignore-case t)"#), r#"(("src/a.txt" 2 "two"))"#);
    assert_fails(&home, r#"(search-files "記")"#, "limit of 100000 hits");
    assert_eq!(value(&home, r#"(length (search-files "記" :limit 3))"#), 3);

    value(&home, r#"(edit-file "src/a.txt" "two" "2") (append-file "src/a.txt" '("3")) (remove-file "out/c.txt")"#);
    assert_eq!(home.read("src/a.txt"), "\u{feff}one\r\n2\r\n3\r\n");
    value(&home, r#"(append-file "new" "a") (append-file "new" "b") (append-file "new" '("c"))"#);
    assert_eq!(home.read("new"), "ab\nc\n");
    let facts = r#"(vector (file-exists-p "out/c.txt") (file-exists-p "src") (file-size "src/a.txt"))"#;
    assert_eq!(value(&home, facts), json!([false, true, 14]));
    assert_fails(&home, r#"(read-file "src/a.tx")"#, "Similar names: src/a.txt");
    for function in ["read-file", "file-size"] {
        assert_fails(&home, &format!("({function} {:?})", home.config_file()), "hidden");
    }
}

#[test]
fn an_agent_cannot_write_over_what_changed_since_lisp_read_it() {
    let stale = r#"(read-file "a") (shell "echo theirs > a") (write-file "a" "mine")"#;
    let fresh = r#"(write-file "a" (string-upcase (read-file "a")))"#;
    let model = script([stale, fresh].map(|code| ("lisp_eval", json!({ "code": code }))));
    let home = TestHome::new(&model).with_file("a", "old");
    home.kioku(["exec", "go"]).success();
    assert_eq!((&results(&model)[0]["error"]["code"], home.read("a").as_str()), (&json!("STALE_FILE"), "THEIRS\n"));
}

#[test]
fn an_effect_that_is_not_approved_stops_the_evaluation() {
    let model = ScriptedModel::start([]);
    let home = TestHome::new(&model);
    let outside = home.outside().join("f");
    for code in [r#"(run '("touch" "a"))"#, r#"(start-job "touch a")"#, &format!(r#"(write-file {outside:?} "x")"#)] {
        let step = calls("lisp_eval", json!({ "code": format!(r#"{code} (write-file "after" "x")"#) }));
        home.configure(if code.contains("touch") { "mode = 'protected'" } else { "mode = 'development'" });
        assert_contains(&under_task(&home, &model, [step])[0]["error"]["message"], "nobody can be asked");
    }
    assert!(!home.exists("a") && !home.exists("after") && !outside.exists());
}

#[test]
fn a_spreadsheets_file_reads_the_same_from_the_workspace_and_as_an_input() {
    let text = "\u{feff}sep=\t\r\nname\tnote\r\n\t\r\nZoë\t\"a\r\nb\"\r\n";
    let code = r#"(scratch-copy (input-path "t.csv") "copy")
                  (write-jsonl "t.jsonl" (read-csv "t.csv"))
                  (write-csv "clean.csv" (read-jsonl "t.jsonl"))
                  (map 'vector #'read-csv (list "clean.csv" (input-path "t.csv") (scratch-path "copy")))"#;
    let model = script([("lisp_eval", json!({"code": code, "inputs": ["t.csv"]}))]);
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let home = TestHome::new(&model).with_file("t.csv", utf16).with_file("bad.jsonl", "1\n{");
    home.kioku(["exec", "go"]).success();
    let rows = json!([{"name": "Zoë", "note": "a\nb"}]);
    assert_eq!(results(&model)[0]["value"], json!([rows, rows, rows]));
    assert_fails(&home, r#"(read-jsonl "bad.jsonl")"#, "bad.jsonl: Invalid JSON at line 2");
}

#[test]
fn regular_expressions_work_without_cl_ppcre() {
    let home = TestHome::without_model();
    assert_eq!(value(&home, r#"(regex-match "a(?=b)" "ab")"#), r#"("a")"#);
    value(&home, "(sb-ext:without-package-locks (rename-package :cl-ppcre :out-of-reach))");
    assert_fails(&home, r#"(regex-match "a(?=b)" "ab")"#, "not supported without cl-ppcre");
    value(&home, include_str!("../../../lisp/lisp/tests/harness.lisp"));
    value(&home, include_str!("../../../lisp/lisp/tests/regex.lisp"));
    value(&home, include_str!("../../../lisp/lisp/tests/scratch.lisp"));
    assert_eq!(value(&home, "(run-tests)"), json!([]));
}

fn sample_project(model: &ScriptedModel) -> TestHome {
    TestHome::new(model)
        .with_file("src/app.py", "from util import load_cfg\n# TODO: flags\nload_cfg()\n# FIXME: errors\n")
        .with_file("src/util.py", "def load_cfg(): pass  # TODO\n")
        .with_file("tests/a_test.py", "assert 'old' == 'new'\n")
        .with_file("tests/b_test.py", "assert 2 == 3, '2 != 3'\n")
        .with_file("data/sales.csv", "region;amount\r\nnorth;10,5\r\nsouth;7\r\nnorth;5\r\n")
        .with_file("package.json", r#"{"name": "shop"}"#)
}

#[test]
fn the_skill_is_on_the_map_and_its_examples_give_what_they_say() {
    let examples: Vec<_> = SKILL.split("```lisp\n").skip(1).map(|rest| rest.split_once("```").unwrap().0).collect();
    let describing = [json!({}), json!({"symbol": "examples"})].map(|arguments| calls("lisp_describe", arguments));
    let evaluating = examples.iter().map(|code| calls("lisp_eval", json!({ "code": code })));
    let model = ScriptedModel::start(describing.into_iter().chain(evaluating).chain([says("Done.")]));
    let home = sample_project(&model).with_file("tests/a_test.py", "").with_config("[lisp]\nroute = \"only\"\n");
    home.kioku(["exec", "go"]).success();

    let results = results(&model);
    assert_contains(results[0].as_str().unwrap(), "\"examples\"");
    let guide = results[1].as_str().unwrap();
    assert!(guide.starts_with("# ") && SKILL.trim_end().ends_with(guide), "{guide}");
    assert_eq!(results.len(), examples.len() + 2);
    for (code, result) in examples.iter().zip(&results[2..]) {
        let shown = result["value"].as_str().map_or_else(|| result["value"].to_string(), str::to_owned);
        assert_eq!(shown.trim(), code.split_once(";; => ").unwrap().1.trim(), "{result:#}");
        assert!(result["diagnostics"].is_null(), "{result:#}");
    }
    assert_eq!(home.read("src/util.py"), "def load_config(): pass  # TODO\n");
    assert_eq!(home.read("package.json"), "{\n  \"name\": \"shop\",\n  \"private\": true\n}\n");
}

#[test]
fn the_example_in_the_system_prompt_runs() {
    let model = ScriptedModel::respond(|request| {
        let system = request.system();
        let example: Vec<_> = system.lines().filter(|line| line.starts_with('(')).collect();
        if request.tool_results().is_empty() {
            calls("lisp_eval", json!({"code": example.join("\n")}))
        } else {
            says("Done.")
        }
    });
    sample_project(&model).kioku(["exec", "go"]).success();
    assert_eq!(results(&model)[0]["value"], r#"("tests/b_test.py")"#);
}

const GENERATED_FROM_HERE: &str = "<!-- The rest of this page is generated from the docstrings. -->\n";

/// A symbol that two packages export is listed under its own.
const WRITE_REFERENCE: &str = r#"
(with-output-to-string (out)
  (dolist (package kioku.kernel::*api-packages*)
    (format out "~%## ~(~a~)~%~%~a~%~%| name | what it does |~%| --- | --- |~%"
            (package-name package) (documentation package t))
    (dolist (symbol (kioku.kernel::package-symbols package))
      (format out "| `~a` | ~a |~%" (kioku.kernel::signature symbol)
              (if (eq (symbol-package symbol) package)
                  (regex-replace-all "[|*<\\\\]" (join (split-string (join (kioku.kernel::symbol-docs symbol)))) "\\\\\\&")
                  (format nil "See ~(~a~)." (package-name (symbol-package symbol))))))))"#;

#[test]
fn the_reference_page_is_current() {
    let home = TestHome::without_model();
    value(&home, &format!(r#"(write-file "reference" {WRITE_REFERENCE})"#));
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/lisp-api.md");
    let page = std::fs::read_to_string(&path).unwrap();
    let current =
        [page.split_once(GENERATED_FROM_HERE).unwrap().0, GENERATED_FROM_HERE, &home.read("reference")].concat();
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, &current).unwrap();
    }
    assert!(std::fs::read_to_string(&path).unwrap() == current, "run `UPDATE_DOCS=1 scripts/test reference`");
}
