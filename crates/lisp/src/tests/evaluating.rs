use super::*;

#[tokio::test]
async fn values_are_json_where_json_holds_them_and_printed_otherwise() {
    let lisp = Fixture::new();
    let cases = [
        ("(+ 1 2)", json!(3)),
        ("1.5", json!(1.5)),
        ("\"記憶\"", json!("記憶")),
        ("nil", json!("NIL")),
        ("", json!("NIL")),
        ("t", json!("T")),
        ("1/3", json!("1/3")),
        ("(list 1 2)", json!("(1 2)")),
        ("(let ((s \"a\")) (list s s))", json!("(\"a\" \"a\")")),
        ("(expt 2 64)", json!("18446744073709551616")),
        ("(values 1 2)", json!(1)),
        ("(vector 1 nil t :null '(2) 1/2 'a)", json!([1, false, true, null, [2], "1/2", "A"])),
        ("(json-object :a #())", json!({"a": []})),
        ("(let ((l (list 1 2))) (setf (cddr l) l) l)", json!("#1=(1 2 . #1#)")),
        ("(let ((v (vector 1))) (setf (aref v 0) v))", json!("#1=#(#1#)")),
        ("(defstruct node next) (let ((n (make-node))) (setf (node-next n) n))", json!("#1=#S(NODE :NEXT #1#)")),
    ];
    for (code, value) in cases {
        assert_eq!(lisp.value(code).await, value, "{code}");
    }
    assert_has(lisp.value("sb-ext:double-float-positive-infinity").await, "INFINITY");
}

#[tokio::test]
async fn state_persists_and_belongs_to_one_owner() {
    let lisp = Fixture::new();
    lisp.value("(defvar *n* 20) (defun twice (x) (* 2 x)) (with-open-file (out \"mine\" :direction :output))").await;
    assert_eq!(lisp.value("(twice *n*)").await, 40);
    assert_eq!(lisp.value("(1+ *)").await, 41);
    let other = lisp.eval_as("other", "(vector (fboundp 'twice) (probe-file \"mine\"))").await.unwrap();
    assert_eq!(other.value, json!([false, false]));
}

#[tokio::test]
async fn output_of_every_kind_is_kept_apart_from_the_protocol() {
    let lisp = Fixture::new();
    let code = r#"(princ "out") (princ "err" *error-output*) (format t "~&next")
        (sb-unix:unix-write 1 (sb-ext:string-to-octets "raw") 0 3) (close *standard-output*) 1"#;
    let outcome = lisp.eval(code).await;
    assert_eq!((outcome.value, outcome.stdout.as_str()), (json!(1), "out\nnext"));
    assert!(["errraw", "rawerr"].contains(&outcome.stderr.as_str()), "{}", outcome.stderr);
    assert_eq!(lisp.eval("(princ 2)").await.stdout, "2");
}

#[tokio::test]
async fn an_error_names_its_type_form_and_callers() {
    let lisp = Fixture::new();
    let outcome = lisp.eval("(defun inner (x) (list (/ 1 x)))\n\n(princ 1) (list (inner 0))").await;
    let error = outcome.error.unwrap();
    assert_eq!((error.kind.as_str(), error.line), ("DIVISION-BY-ZERO", Some(3)));
    assert_eq!((error.backtrace, outcome.stdout, outcome.stderr), (vec!["(INNER 0)".into()], "1".into(), "".into()));
    assert_eq!(lisp.failure("(call-host \"missing\")").await.code.unwrap(), "UNKNOWN_TOOL");
    assert_has(lisp.failure("(parse-jsn \"1\")").await.message, "Nearest: parse-json");
    assert_has(lisp.failure("(replace-regex 1)").await.message, "Nearest: regex-replace");
    for miscall in ["(regex-replace \"a\" \"b\")", "(mapcar #'regex-replace '(1))"] {
        assert_has(lisp.failure(miscall).await.message, "Usage: (regex-replace pattern string replacement)");
    }
    assert_has(lisp.failure("(search-files \"a\" :in 1)").await.message, "Usage: (search-files pattern &key");
}

#[tokio::test]
async fn a_syntax_error_gives_its_place_and_nothing_runs() {
    let lisp = Fixture::new();
    let cases = [
        ("\n  (defun f (x)\n (list #\\( \")\" x", (2, 3), "lacks 2 closing", Some("(defun f (x)")),
        ("\n(princ \"open)", (2, 8), "never closed", Some("\"open)")),
        ("\n(list 1))", (2, 9), "unmatched close", None),
        ("\n(nowhere:f)", (2, 10), "NOWHERE", None),
        ("\n#.(princ 1) (a ,b)", (2, 16), "not inside a backquote", None),
    ];
    for (code, (line, column), text, unclosed) in cases {
        let outcome = lisp.eval(&format!("(princ \"ran\"){code}")).await;
        let error = outcome.error.unwrap();
        assert_has(&error.message, text);
        assert_eq!(
            (error.line, error.column, error.unclosed.as_deref()),
            (Some(line), Some(column), unclosed),
            "{code}"
        );
        assert_eq!(outcome.stdout, "");
    }
}

#[tokio::test]
async fn a_form_may_define_the_package_that_the_next_one_uses() {
    let lisp = Fixture::new();
    let code = "\u{feff}(defpackage :a (:use :cl) (:export :f))\r\n(defun a:f () #.(+ 1 2))\r\n(a:f) ; done";
    assert_eq!(lisp.value(code).await, 3);
}

#[tokio::test]
async fn compiler_warnings_come_back_in_brief() {
    let lisp = Fixture::new();
    let outcome = lisp.eval("(defun f (unused) (g) (nowhere)) (defun g () 1) (defun g () (let ((1 2))))").await;
    assert_eq!((outcome.status, outcome.warnings.len(), outcome.stderr.as_str()), (Status::Ok, 3, ""), "{outcome:#?}");
    ["UNUSED", "1 is not a symbol", "NOWHERE"].into_iter().for_each(|part| assert_has(&outcome.warnings, part));
}

#[tokio::test]
async fn a_definition_named_like_the_api_leaves_the_api_alone() {
    let lisp = Fixture::new();
    let code = "(defun caller () (to-json 1)) (defun to-json (x) (list :mine x)) (caller)";
    assert_eq!(lisp.value(code).await, "(:MINE 1)");
    assert_eq!(lisp.value("(kioku.json:to-json #(1))").await, "[1]");
}

#[tokio::test]
async fn a_structure_or_a_constant_can_be_changed() {
    let lisp = Fixture::new();
    lisp.value("(defstruct point x) (defconstant +name+ \"a\")").await;
    lisp.value("(defstruct point x y) (defconstant +name+ \"b\")").await;
    assert_eq!(lisp.value("(vector (point-y (make-point :y 2)) +name+)").await, json!([2, "b"]));
}

#[tokio::test]
async fn contents_larger_than_a_frame_travel_both_ways() {
    let lisp = Fixture::new();
    let code = "(json-get (tools:echo-back :old-text (make-string 1500000 :initial-element #\\記)) :old-text)";
    assert!(lisp.value(code).await == "記".repeat(1_500_000));
}

#[tokio::test]
async fn proposals_come_back_only_from_a_successful_evaluation() {
    let lisp = Fixture::new();
    let code = r#"(propose-write "a" "old") (propose-delete "b") (propose-write "a" "new")"#;
    let expected = [("b", None), ("a", Some("new"))];
    let expected = expected.map(|(path, content)| Proposal { path: path.into(), content: content.map(Into::into) });
    assert_eq!(lisp.eval(code).await.proposals, expected);
    let failed = lisp.eval(&format!("{code} (error \"no\")")).await;
    assert_eq!((failed.proposals, failed.notices), (vec![], vec!["The proposed changes (2) were dropped.".into()]));
    assert_eq!(lisp.eval("1").await.proposals, []);
}

#[tokio::test]
async fn describe_maps_the_api_and_finds_near_names() {
    let lisp = Fixture::new();
    lisp.value("(defun mine (a &key (b 2)) \"Does my thing. At length.\" (+ a b))").await;
    let map = lisp.pool.describe(&owner(ME), &lisp.settings, None).await.unwrap();
    ["kioku.json", "parse-json", "echo-back", "cl-ppcre"].into_iter().for_each(|part| assert_has(&map, part));
    assert_eq!(
        lisp.describe("kioku.user").await,
        "kioku.user: Your own definitions.\n(mine a &key (b 2))  Does my thing."
    );
    assert_has(lisp.describe("json").await, "(to-json value &key indent)");
    assert_has(lisp.describe("kioku.json:parse-json").await, "Signals JSON-ERROR");
    assert_has(lisp.describe("echo_back").await, ":old-text (string, required) What to find.");
    assert_has(lisp.describe("prase-json").await, "Nearest: parse-json");
    assert_has(lisp.describe("#.(error 1)").await, "Nothing is called");
    assert_eq!(lisp.pool.complete(&owner(ME), &lisp.settings, "parse-j").await.unwrap()[0], "parse-json");
    assert_eq!(lisp.pool.complete(&owner(ME), &lisp.settings, "tools:e").await.unwrap(), ["tools:echo-back"]);
}

#[tokio::test]
async fn a_running_worker_follows_a_change_of_tools() {
    let mut lisp = Fixture::new();
    lisp.value("(tools:echo-back)").await;
    let tool = |n| Tool { name: format!("mcp_{n}"), doc: format!("Number {n}."), schema: json!({"type": "object"}) };
    lisp.settings.tools = (0..500).map(tool).collect();
    assert_has(lisp.describe("mcp_499").await, "Number 499.");
    assert_eq!(lisp.failure("(tools:echo-back)").await.kind, "UNDEFINED-FUNCTION");
}

#[tokio::test]
async fn a_reference_is_live_and_private() {
    let lisp = Fixture::new();
    let reference = lisp.eval("(defvar *v* (vector 1)) *v*").await.reference.unwrap();
    lisp.value(&format!("(setf (aref (reference {reference:?}) 0) 2)")).await;
    assert_eq!(lisp.pool.inspect_ref(ME, &reference).await.unwrap(), json!([2]));
    assert_eq!(lisp.pool.inspect_ref("other", &reference).await.unwrap_err().code, Code::NotFound);
}

#[tokio::test]
async fn an_input_is_a_read_only_copy() {
    let lisp = Fixture::new();
    let source = lisp.dir.path().join("source");
    std::fs::write(&source, "one").unwrap();
    let inputs = vec![Input { name: "../d/[a].txt".into(), file: std::fs::File::open(&source).unwrap() }];
    let outcome = lisp.submit(Eval { inputs, ..lisp.request("(defvar *in* (input-path \"../d/[a].txt\"))") }).await;
    let copied = &outcome.unwrap().inputs[0];
    assert_eq!((copied.size, &copied.blake3), (3, &blake3::hash(b"one").to_string()));
    std::fs::write(&source, "two").unwrap();
    lisp.failure("(ignore-errors (sb-posix:chmod *in* #o600)) (open *in* :direction :output :if-exists :append)").await;
    lisp.failure("(delete-file *in*)").await;
    assert_eq!(lisp.value("(uiop:read-file-string *in*)").await, "one");
    assert_has(lisp.failure("(input-path \"b\")").await.message, "is not an input");
}
