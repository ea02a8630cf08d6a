//! `kioku lisp` without a terminal: one evaluation, and the upkeep of workers.

use kioku_test_support::*;

fn value(home: &TestHome, code: &str) -> String {
    home.kioku(["lisp", code]).success().stdout
}

#[test]
fn output_comes_before_the_value_and_state_stays_between_calls() {
    let home = TestHome::without_model();
    value(&home, "(defvar *n* 41)");
    let output = home.kioku(["lisp", r#"(princ "out") (princ "err" *error-output*) (1+ *n*)"#]).success();
    assert_eq!((output.stdout.as_str(), output.stderr.as_str()), ("out\n42\n", "err\n"));
    assert_eq!(value(&home, "-7"), "-7\n");
    assert_eq!(value(&home, "(json-object :a (vector 1 2))"), "{\"a\":[1,2]}\n");
}

#[test]
fn json_is_the_result_that_a_model_gets_and_a_person_gets_all_of_it() {
    let home = TestHome::without_model();
    let result = home.kioku(["lisp", "--json", "(princ 1) 2"]).success().json();
    let (op, reference) = (&result["op"], &result["ref"]);
    assert_eq!(result, json!({"op": op, "status": "ok", "generation": 1, "value": 2, "ref": reference, "stdout": "1"}));

    let large = r#"(dotimes (n 90000) (format t "~d~%" n)) (make-string 50000 :initial-element #\記)"#;
    assert!(home.kioku(["lisp", "--json", large]).success().stdout.len() <= (16 << 10) + 1);
    let expected = (0..90_000).map(|n| format!("{n}\n")).collect::<String>() + &"記".repeat(50_000) + "\n";
    assert!(value(&home, large) == expected);
}

#[test]
fn a_file_or_a_pipe_reads_the_same_however_it_was_saved() {
    let clean = "; two lines\n(length \"é\nb\")\n";
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let home = TestHome::without_model();
    for bytes in [clean.as_bytes(), windows.as_bytes(), &utf16] {
        home.write("sub/a.lisp", bytes);
        assert_eq!(home.kioku(["lisp", "-C", "sub", "--file", "a.lisp"]).success().stdout, "3\n");
        assert_eq!(home.kioku_with_stdin(["lisp"], bytes).success().stdout, "3\n");
    }
}

#[test]
fn wrong_usage_is_refused_before_anything_starts() {
    let home = TestHome::without_model();
    let cases: [(&[&str], &str); 7] = [
        (&[], "no code"),
        (&["--file", "absent.lisp"], "absent.lisp"),
        (&["1", "--timeout", "601"], "at most 600"),
        (&["1", "--stop"], "--stop"),
        (&["1", "--agent", "a"], "--stop"),
        (&["1", "--channel", "a"], "--channel"),
        (&["--route", "sometimes"], "enable"),
    ];
    for (arguments, cause) in cases {
        let output = home.kioku([&["lisp"], arguments].concat()).status(2);
        assert!(output.stderr.contains(cause), "{output}");
    }
    assert_eq!(home.server_pid(), None);
}

#[test]
fn an_error_or_a_timeout_fails_with_its_cause() {
    let home = TestHome::without_model();
    let output = home.kioku(["lisp", "(print 1)\n(error \"no ~a\" :luck)"]).status(1);
    assert_eq!(output.stdout, "\n1 \n");
    assert!(output.stderr.contains("error: no LUCK\n  (SIMPLE-ERROR, line 2"), "{output}");

    let output = home.kioku(["lisp", "1\n (list 2"]).status(1);
    assert!(output.stderr.contains("line 2, column 2)\n  never closed: (list 2"), "{output}");
    assert_eq!(home.kioku(["lisp", "--json", "--timeout", "0.2", "(loop)"]).status(1).json()["status"], "timeout");
}

#[test]
fn output_shows_while_it_runs_and_ctrl_c_keeps_the_heap() {
    let home = TestHome::without_model();
    let running = home.spawn(["lisp", r#"(defvar *kept* 5) (write-line "begun") (loop (sleep 1))"#]);
    running.wait_for_stdout("begun");
    running.signal(Signal::INT);
    assert_eq!(running.wait().status(130).stdout, "begun\n");
    assert_eq!(value(&home, "*kept*"), "5\n");
}

#[test]
fn an_input_is_readable_and_a_change_is_named() {
    let home = TestHome::without_model().with_file("a.txt", "first\n");
    let code = r#"(with-open-file (in (input-path "a.txt")) (propose-write "b.txt" (read-line in)))"#;
    let output = home.kioku(["lisp", "--input", "a.txt", code]).success();
    assert!(output.stderr.contains("change applied: b.txt"), "{output}");
    assert_eq!(home.read("b.txt"), "first");
}

#[test]
fn a_question_waits_for_another_client() {
    let home = TestHome::without_model();
    let path = home.outside().join("a.txt");
    let running = home.spawn(["lisp", &format!("(tools:write :path {path:?} :content \"x\")")]);
    running.wait_for_stderr("Waiting for `kioku approve");
    let status = home.kioku(["status", "--json"]).json();
    home.kioku(["approve", status["waiting"][0]["id"].as_str().unwrap()]).success();
    running.wait().success();
    assert_eq!(home.read(path), "x");
}

#[test]
fn definitions_outlive_a_stop_but_not_a_reset() {
    let home = TestHome::without_model();
    value(&home, "(defun seven () 7)");
    home.kioku(["lisp", "--stop"]).success();
    assert_eq!(value(&home, "(fboundp 'seven)"), "NIL\n");
    home.kioku(["lisp", "--stop"]).success();
    let restored = home.kioku(["lisp", "--restore"]).success();
    assert_eq!((&*restored.stdout, &*restored.stderr), ("Restored 1 definition.\n", ""));
    assert_eq!(value(&home, "(seven)"), "7\n");
    home.kioku(["lisp", "--reset"]).success();
    assert_eq!(home.kioku(["lisp", "--restore"]).success().stdout, "Restored 0 definitions.\n");
}

#[test]
fn an_agents_worker_is_stopped_restored_and_reset_without_touching_ones_own() {
    let model = ScriptedModel::start([]);
    let home = TestHome::new(&model);
    let evaluate = |code: &str| {
        model.extend([calls("lisp_eval", json!({"code": code})), says("Done.")]);
        let end = home.kioku(["exec", "--json", "--channel", "work", "go"]).success().events().pop().unwrap();
        (end["agent"].as_str().unwrap().to_owned(), model.last_request().last_tool_result())
    };
    value(&home, "(defvar *mine* 1)");
    let (agent, _) = evaluate("(defun seven () 7)");

    home.kioku(["lisp", "--stop", "--agent", &agent]).success();
    home.kioku(["lisp", "--restore", "--agent", &agent]).success();
    let (_, result) = evaluate("(seven)");
    assert_eq!((&result["value"], &result["generation"]), (&json!(7), &json!(2)));

    home.kioku(["lisp", "--reset", "--agent", &agent]).success();
    assert_eq!(evaluate("(saved-definitions)").1["value"], json!([]));
    assert_eq!(value(&home, "*mine*"), "1\n");
    assert_eq!(
        home.kioku(["lisp", "--json", "--stop", "--agent", "nobody"]).status(1).json()["error"]["code"],
        "NOT_FOUND"
    );
}

#[test]
fn the_first_build_is_announced_and_can_be_interrupted() {
    let home = TestHome::without_model();
    let cache = home.root().join("empty-cache");
    let home = home.with_env("KIOKU_CACHE_DIR", cache);
    let running = home.spawn(["lisp", "(loop)"]);
    running.wait_for_stderr("Building the Lisp image");
    running.signal(Signal::INT);
    running.wait().status(130);
}
