//! `kioku.code`, and syntax errors in changes. Each grammar's rules are tested in `crates/code`.

use kioku_test_support::*;

use crate::support::{assert_contains, results, script};

/// The values of `forms`, evaluated in order in one evaluation.
#[track_caller]
fn answers<const N: usize>(home: &TestHome, forms: [&str; N]) -> [Value; N] {
    let result = home.kioku(["lisp", "--json", &format!("(vector {})", forms.join(" "))]).json();
    assert_eq!(result["status"], "ok", "{result:#}");
    std::array::from_fn(|at| result["value"][at].clone())
}

fn names(answer: &Value) -> Vec<&str> {
    let items = answer["items"].as_array().unwrap_or_else(|| panic!("{answer:#}"));
    items.iter().map(|item| item["name"].as_str().unwrap()).collect()
}

fn range(line: u32, character: u32, end_line: u32, end_character: u32) -> Value {
    json!({"start": {"line": line, "character": character}, "end": {"line": end_line, "character": end_character}})
}

#[test]
fn every_language_is_outlined_in_a_git_worktree() {
    let mut home = TestHome::without_model();
    for (path, source) in [
        ("a.rs", "fn rust() { fn local() {} }"),
        ("b.py", "def python(): pass"),
        ("c.js", "function javascript() {}"),
        ("d.jsx", "const jsx = () => <p />"),
        ("e.ts", "interface typescript {}"),
        ("f.tsx", "function tsx(a: A) { return <p /> }"),
        ("g.go", "package g\nfunc golang() {}"),
        ("h.lisp", "(defun commonlisp ())"),
    ] {
        home = home.with_file(path, source);
    }
    let home = home.with_git();
    let tree = home.outside().join("tree");
    let tree = tree.to_str().unwrap();
    home.git(["worktree", "add", "-q", tree]);
    home.write("a.rs", "fn only_in_the_main_checkout() {}");

    let code = r#"(loop for path in (glob "?.*") for answer = (code:outline path)
                        collect (json-get answer :status) into statuses
                        append (map 'list (lambda (item) (json-get item :name)) (json-get answer :items)) into names
                        finally (return (format nil "~{~a ~}~a" names (remove-duplicates statuses :test #'equal))))"#;
    let result = home.kioku(["-C", tree, "lisp", "--json", code]).json();
    assert_eq!(result["value"], "rust python javascript jsx typescript tsx golang commonlisp (ok)", "{result:#}");
    let [capabilities] = answers(&home, ["(code:capabilities)"]);
    assert_eq!(capabilities["languages"].as_array().unwrap().len(), 8);
    assert_eq!(capabilities["limits"]["max_span_units"], 8000);
}

#[test]
fn positions_are_utf16_and_half_open_however_the_file_is_saved() {
    let source = "/* 😀 */ import x from 'y';\nclass A {\n  m() { log('😀', run(1)); }\n}\n";
    let windows = format!("\u{feff}{}", source.replace('\n', "\r\n"));
    let wide: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let home = TestHome::without_model();
    for bytes in [source.as_bytes(), windows.as_bytes(), &wide] {
        home.write("a.ts", bytes);
        let [imports, calls, span, inside, after] = answers(
            &home,
            [
                r#"(code:query "a.ts" :imports)"#,
                r#"(code:query "a.ts" :calls :name "run")"#,
                r#"(code:with-snapshot (s "a.ts") (code:span s (json-get (code:query s :calls) :items 0)))"#,
                r#"(code:enclosing "a.ts" 2 18)"#,
                r#"(code:enclosing "a.ts" 2 28)"#,
            ],
        );
        assert_eq!((names(&imports), &imports["items"][0]["range"]), (vec!["y"], &range(0, 9, 0, 27)));
        let call = json!({"kind": "call", "name": "run", "container": "m", "preview": "run(1)",
                          "range": range(2, 18, 2, 24), "name_range": range(2, 18, 2, 21)});
        assert_eq!(calls["items"], json!([call]));
        assert_eq!((&span["text"], &span["version"]), (&json!("log('😀', run(1))"), &calls["version"]));
        assert_eq!((names(&inside), &inside["node"]["range"]), (vec!["m", "A"], &range(2, 18, 2, 21)));
        assert_eq!(names(&after), ["A"]);
    }
    let halved = home.kioku(["lisp", "--json", r#"(code:span "a.ts" '(0 4 0 9))"#]).json();
    assert_contains(&halved["error"]["message"], "the middle of a character");
}

#[test]
fn a_snapshot_goes_stale_with_its_file_its_release_or_its_evaluation() {
    let home = TestHome::without_model().with_file("a.py", "def a(): pass\n");
    let [first, _, changed, second, released, kept] = answers(
        &home,
        [
            r#"(progn (defparameter *s* (code:open "a.py")) (symbol-value '*s*))"#,
            r#"(write-file "a.py" "def b(): pass")"#,
            "(code:outline (symbol-value '*s*))",
            r#"(code:outline "a.py")"#,
            r#"(code:outline (code:with-snapshot (s "a.py") s))"#,
            r#"(code:outline (set '*s* (code:open "a.py")))"#,
        ],
    );
    let [later] = answers(&home, ["(code:outline *s*)"]);
    assert_eq!((&first["language"], names(&second), &kept), (&json!("python"), vec!["b"], &second));
    assert_ne!(first["version"], second["version"]);
    for (answer, of) in [(changed, &first), (released, &second), (later, &second)] {
        assert_eq!(
            (&answer["status"], &answer["version"], &answer["items"]),
            (&json!("stale"), &of["version"], &Value::Null)
        );
    }
}

#[test]
fn what_cannot_be_answered_says_why() {
    let home = TestHome::without_model()
        .with_config("rules.deny_paths = ['hidden.py']")
        .with_file("hidden.py", "def hidden(): pass\n")
        .with_file("notes.txt", "text\n")
        .with_file("binary.py", b"\x7fELF\0\0\0\x01\x02\x03\0")
        .with_file("huge.py", "#".repeat((2 << 20) + 1))
        .with_file("broken.py", "def good(): pass\ndef bad(:\n");
    let cases = [
        ("hidden.py", "unavailable", "hidden.py"),
        ("missing.py", "unavailable", "missing.py"),
        ("notes.txt", "unsupported", "no grammar"),
        ("binary.py", "unsupported", "binary"),
        ("huge.py", "limit_exceeded", "code.max_file_kb"),
        ("broken.py", "partial", "syntax error at line 1"),
    ];
    let forms = cases.map(|(path, ..)| format!(r#"(code:with-snapshot (s "{path}") (code:outline s))"#));
    for (answer, (path, status, why)) in answers(&home, forms.each_ref().map(String::as_str)).iter().zip(cases) {
        assert_eq!((&answer["status"], &answer["path"]), (&json!(status), &json!(path)), "{answer:#}");
        assert_contains(&answer["message"], why);
        assert_eq!(answer["items"][0]["name"].as_str(), (status == "partial").then_some("good"));
    }
}

#[test]
fn each_budget_holds_and_what_it_cuts_can_be_asked_for() {
    let source: String = (0..12).map(|n| format!("def f{n}(): g('😀')\n")).collect();
    let home = TestHome::without_model().with_file("a.py", source).with_file("b.py", "").with_file("c.py", "");
    home.write("long.js", "f(1);\n".repeat(300_000));
    let configure = |code: &str| std::fs::write(home.config_file(), format!("[code]\n{code}\n")).unwrap();

    configure("max_outline_entries = 2\nmax_captures = 3\nmax_span_units = 14");
    let [first, last, calls, span] = answers(
        &home,
        [
            r#"(code:outline "a.py")"#,
            r#"(code:outline "a.py" :offset 10)"#,
            r#"(code:query "a.py" :calls)"#,
            r#"(code:span "a.py" '(0 0 1 0))"#,
        ],
    );
    assert_eq!((&first["status"], &first["next_offset"], &first["total"]), (&json!("partial"), &json!(2), &json!(12)));
    assert_eq!((&last["status"], names(&last), names(&calls).len()), (&json!("ok"), vec!["f10", "f11"], 3));
    assert_eq!(
        (&span["status"], &span["text"], &span["rest"]),
        (&json!("partial"), &json!("def f0(): g('"), &range(0, 13, 1, 0))
    );

    configure("max_response_kb = 2\nmax_files = 2\nmax_calls = 4");
    let outline = r#"(code:outline "a.py")"#;
    let [cut, _, third, again, fifth] =
        answers(&home, [outline, r#"(code:open "b.py")"#, r#"(code:open "c.py")"#, outline, outline]);
    assert!(cut.to_string().len() <= 2048 && cut["status"] == "partial", "{cut}");
    assert_eq!((&cut["next_offset"], &again), (&json!(names(&cut).len()), &cut));
    for (answer, key) in [(third, "code.max_files"), (fifth, "code.max_calls")] {
        assert_eq!(answer["status"], "limit_exceeded");
        assert_contains(&answer["message"], key);
    }

    let slow = r#"(code:outline "long.js")"#;
    configure("structural_timeout_ms = 1\nmax_open_mb = 1\nedit_timeout_ms = 1");
    let [late, held] = answers(&home, [slow, r#"(code:open "long.js")"#]);
    assert_eq!((&late["status"], &held["status"]), (&json!("timeout"), &json!("limit_exceeded")));
    let edit = home.kioku(["lisp", "--json", r#"(append-file "long.js" "(")"#]).json();
    assert_contains(edit, "no time to check the syntax of long.js");

    configure("evaluation_timeout_ms = 1");
    let [_, spent] = answers(&home, [slow, outline]);
    assert_eq!(spent["status"], "timeout");
    assert_contains(&spent["message"], "this evaluation has spent");
}

#[test]
fn a_change_that_brings_a_syntax_error_says_where() {
    let edit = |old: &str, new: &str| ("edit", json!({"path": "a.rs", "old_text": old, "new_text": new}));
    let model = script([
        edit("g(2)", "g(2"),
        edit("fn a", "// The error moves down.\nfn renamed"),
        edit("g(2", "g(2)"),
        ("write", json!({"path": "b.py", "content": "def f():\n    a = 1\n      b = 2\n"})),
        ("lisp_eval", json!({"code": r#"(propose-write "c.go" "package c") (propose-write "d.ts" "f(1;")"#})),
        ("lisp_eval", json!({"code": r#"(write-file "e.lisp" "(defun f ()")"#})),
    ]);
    let home = TestHome::new(&model).with_file("a.rs", "\u{feff}fn a() { f(1); }\r\nfn b() { g(2); }\r\n");
    home.configure("code.edit_timeout_ms = 60000");
    home.kioku(["exec", "go"]).success();

    let results = results(&model);
    assert_eq!(
        results[0]["notes"],
        json!(["The change was made, but it brings a syntax error. a.rs:2:13: missing `)`."])
    );
    for quiet in &results[1..3] {
        assert!(quiet["state"] == "SUCCEEDED" && !quiet.to_string().contains("syntax"), "{quiet}");
    }
    assert_contains(&results[3]["notes"], "b.py:3:7: the indentation");
    assert_contains(&results[4], "d.ts:1:");
    assert_eq!(results[4].to_string().matches("syntax error").count(), 1);
    assert_contains(&results[5], "e.lisp:1:");
    assert_eq!(home.read("d.ts"), "f(1;");
}
