//! Language servers: the real pyright and typescript-language-server, and a scripted one that misbehaves.

use std::path::{Path, PathBuf};

use kioku_test_support::*;

use crate::support::assert_contains;

const SCRIPTED: &str = include_str!("../../../../scripts/peers/scripted_language_server.py");
const PATIENT: &str =
    "[code]\nsemantic_timeout_ms = 200000\nevaluation_timeout_ms = 200000\ndiagnostics_wait_ms = 200000";

fn real_servers() -> PathBuf {
    let peers = std::env::var_os("KIOKU_PEERS_DIR").expect("run the tests with scripts/test, which installs the peers");
    Path::new(&peers).join("language-servers/node_modules")
}

fn scripted() -> TestHome {
    let home = TestHome::without_model().with_file("server.py", SCRIPTED).with_config(PATIENT);
    // Its own folder as an argument tells this test's server from others.
    let args = json!(["server.py", home.root()]);
    home.with_config(&format!(
        "[code.servers.toy]\ncommand = '/usr/bin/python3'\nargs = {args}\nextensions = ['.toy']\nsettings.toy.size = 3"
    ))
}

fn scripted_servers(home: &TestHome) -> usize {
    let wanted = format!("server.py\0{}\0", home.root().display());
    let lines = std::fs::read_dir("/proc").unwrap().flatten().flat_map(|it| std::fs::read(it.path().join("cmdline")));
    lines.filter(|line| line.ends_with(wanted.as_bytes())).count()
}

#[track_caller]
fn value(home: &TestHome, code: &str) -> Value {
    let result = home.kioku(["lisp", "--json", "--timeout", "220", code]).json();
    assert_eq!(result["status"], "ok", "{code}\n{result:#}");
    result["value"].clone()
}

#[track_caller]
fn ask(home: &TestHome, path: &str, kind: &str, (line, character): (u32, u32), status: &str) -> Value {
    let answer = value(home, &format!("(code:semantic {path:?} :{kind} :line {line} :character {character})"));
    assert_eq!(answer["status"], status, "{kind} in {path}: {answer:#}");
    assert!(answer["version"].is_string(), "{answer:#}");
    answer
}

fn range(line: u32, start: u32, end: u32) -> Value {
    json!({"start": {"line": line, "character": start}, "end": {"line": line, "character": end}})
}

fn place(path: &str, line: u32, start: u32, end: u32) -> Value {
    json!({"path": path, "range": range(line, start, end)})
}

/// The result of an edit, as text.
#[track_caller]
fn edit(home: &TestHome, path: &str, old: &str, new: &str) -> String {
    value(home, &format!("(kioku.tools:edit :path {path:?} :old-text {old:?} :new-text {new:?})")).to_string()
}

#[test]
fn pyright_from_the_path_counts_in_utf16_and_follows_changes() {
    let path = format!("{}:{}", real_servers().join(".bin").display(), std::env::var("PATH").unwrap());
    let home = TestHome::without_model()
        .with_env("PATH", path)
        .with_config(PATIENT)
        .with_file("shapes.py", "def area(side: int) -> int:\n    return side * side\n")
        .with_file("far away/記.py", "import shapes\nshapes.area(1)\n")
        .with_file("main.py", "\u{feff}import shapes\r\nx = ('😀😀😀😀😀😀', shapes.area(2))\r\n");
    let at = (1, 29);
    assert_eq!(
        ask(&home, "main.py", "references", at, "ok")["locations"],
        json!([place("far away/記.py", 1, 7, 11), place("main.py", 1, 28, 32), place("shapes.py", 0, 4, 8)])
    );
    assert_eq!(ask(&home, "main.py", "definition", at, "ok")["locations"], json!([place("shapes.py", 0, 4, 8)]));
    let hover = ask(&home, "main.py", "hover", at, "ok");
    assert_contains(&hover["text"], "def area(side: int) -> int");
    assert_eq!(hover["range"], range(1, 28, 32));
    assert_contains(
        &value(&home, r#"(code:semantic "main.py" :completion :line 1 :character 31)"#)["completions"][0],
        "area",
    );
    ask(&home, "main.py", "implementation", at, "unsupported");
    assert_eq!(ask(&home, "main.py", "diagnostics", at, "ok")["diagnostics"], json!([]));

    home.write("shapes.py", "def area(side: str) -> int:\n    return 1\n");
    let found = &ask(&home, "main.py", "diagnostics", at, "ok")["diagnostics"];
    assert_eq!((&found[0]["range"], &found[0]["severity"]), (&range(1, 33, 34), &json!("error")), "{found:#}");

    let result = edit(&home, "main.py", "x = ", "nowhere()\nx = ");
    assert_contains(&result, r#"line 2: error: \"nowhere\" is not defined"#);
    assert!(!result.contains("side"), "the old error has only moved: {result}");

    std::fs::remove_file(home.path("shapes.py")).unwrap();
    assert_contains(&ask(&home, "main.py", "diagnostics", at, "ok")["diagnostics"], "could not be resolved");
}

#[test]
fn typescript_from_the_project_counts_in_utf16_and_follows_changes() {
    let shapes =
        "export interface Shape { area(): number }\nexport class Square implements Shape { area() { return 4 } }\n";
    let main = "import { Shape } from './shapes';\nexport const f = (s: Shape): [string, number] => ['😀😀😀😀😀😀', s.area()];\n";
    let home = TestHome::without_model()
        .with_config(PATIENT)
        .with_file("tsconfig.json", r#"{"compilerOptions": {"lib": ["es5"], "types": []}}"#)
        .with_file("shapes.ts", shapes)
        .with_file("main.ts", main);
    std::os::unix::fs::symlink(real_servers(), home.path("node_modules")).unwrap();
    let (at, declared) = ((1, 69), place("shapes.ts", 0, 25, 29));
    assert_eq!(ask(&home, "main.ts", "definition", at, "ok")["locations"], json!([declared]));
    assert_eq!(ask(&home, "main.ts", "implementation", at, "ok")["locations"], json!([place("shapes.ts", 1, 39, 43)]));
    assert_eq!(
        ask(&home, "main.ts", "references", at, "ok")["locations"],
        json!([place("main.ts", 1, 68, 72), declared, place("shapes.ts", 1, 39, 43)])
    );
    assert_contains(&ask(&home, "main.ts", "hover", at, "ok")["text"], "Shape.area(): number");
    assert_eq!(
        ask(&home, "main.ts", "completion", at, "ok")["completions"],
        json!([{"label": "area", "kind": "method"}])
    );
    assert_eq!(ask(&home, "main.ts", "diagnostics", at, "ok")["diagnostics"], json!([]));
    let result = edit(&home, "main.ts", "const f", "const g");
    assert!(!result.contains("diagnostics"), "a clean file stays clean: {result}");

    home.write("shapes.ts", shapes.replace("area", "size"));
    let found = &ask(&home, "main.ts", "diagnostics", at, "ok")["diagnostics"];
    assert_eq!((&found[0]["range"], &found[0]["code"]), (&range(1, 68, 72), &json!("2339")), "{found:#}");
    assert_contains(edit(&home, "shapes.ts", "return 4", "return '4'"), "line 2: error: Property 'size'");
}

#[test]
fn a_server_is_confined_answered_and_told_of_changes_and_ends_when_idle() {
    let home = scripted()
        .with_config("mode = 'unconfined'\ncode.max_captures = 2\nrules.deny_paths = ['*.secret']")
        .with_file("a.toy", "bad1 fine")
        .with_file("b.toy", "");
    let result = edit(&home, "a.toy", "fine", "bad2 fine");
    assert!(!result.contains("diagnostics") && scripted_servers(&home) == 0, "an edit starts no server: {result}");
    assert_eq!(ask(&home, "a.toy", "diagnostics", (0, 0), "ok")["total"], 2);
    assert_contains(
        edit(&home, "a.toy", "fine", "bad3"),
        r#"toy has new diagnostics for a.toy:\nline 1: error: bad3""#,
    );

    home.write("c.toy", "");
    std::fs::remove_file(home.path("b.toy")).unwrap();
    let report: Value =
        serde_json::from_str(ask(&home, "a.toy", "hover", (0, 0), "ok")["text"].as_str().unwrap()).unwrap();
    let changes = ["a.toy 2", "c.toy 1", "b.toy 3"];
    assert_eq!(report, json!({"settings": [3, null], "unknown": -32601, "may_write": false, "changes": changes}));
    let references = ask(&home, "a.toy", "references", (0, 0), "partial");
    assert_eq!(references["locations"], json!([place("a.toy", 0, 0, 1), place("b.toy", 0, 0, 1)]));
    assert_eq!(references["total"], 3);
    ask(&home, "a.toy", "definition", (0, 0), "unsupported");
    let stale = r#"(let ((old (code:open "a.toy"))) (write-file "a.toy" "new") (code:semantic old :diagnostics))"#;
    assert_eq!(value(&home, stale)["status"], "stale");
    assert_eq!(scripted_servers(&home), 1);

    home.kioku(["cancel"]).success();
    assert_eq!(scripted_servers(&home), 0);
    home.configure("code.server_idle_s = 1");
    ask(&home, "a.toy", "hover", (0, 0), "ok");
    eventually(|| scripted_servers(&home) == 0);
    ask(&home, "a.toy", "hover", (0, 0), "ok");
}

#[test]
fn silence_is_no_clean_file_and_a_crashing_server_is_restarted_within_a_bound() {
    let home = scripted().with_file("a.toy", "fine").with_file("notes.txt", "").with_file("a.go", "");
    ask(&home, "a.toy", "hover", (0, 0), "ok");
    home.configure("[code]\nsemantic_timeout_ms = 1500\ndiagnostics_wait_ms = 300");
    assert_contains(edit(&home, "a.toy", "fine", "silent"), "diagnostics for a.toy are not known yet");
    assert_eq!(ask(&home, "a.toy", "diagnostics", (0, 0), "timeout").get("diagnostics"), None);
    ask(&home, "a.toy", "hover", (0, 0), "timeout");

    home.configure(PATIENT);
    home.write("a.toy", "crash");
    for _ in 0..3 {
        let answer = ask(&home, "a.toy", "hover", (0, 0), "unavailable");
        assert_contains(&answer, "toy exited with status 7");
        assert_contains(&answer, "out of cheese");
    }
    home.write("a.toy", "fine");
    assert_contains(ask(&home, "a.toy", "hover", (0, 0), "unavailable"), "has failed 3 times");
    home.kioku(["cancel"]).success();
    ask(&home, "a.toy", "hover", (0, 0), "ok");

    assert_contains(ask(&home, "notes.txt", "hover", (0, 0), "unsupported"), "[code.servers]");
    let home = home.with_env("PATH", "/nonexistent");
    assert_contains(ask(&home, "a.go", "hover", (0, 0), "unavailable"), "go install golang.org/x/tools/gopls");
}
