//! Recordings: what they keep, and running them again.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use kioku_test_support::*;

use crate::cast::{Cast, evaluates};
use crate::support::{assert_contains, shell, stored_texts};
use crate::turns::{Turns, sh, writes};

#[track_caller]
fn replay(home: &TestHome, arguments: &[&str]) -> Value {
    home.kioku(["replay", "--json"].iter().chain(arguments)).success().json()
}

fn each(items: &Value, field: &str) -> Value {
    items.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

fn reads(path: &str) -> Step {
    calls("read", json!({ "path": path }))
}

#[test]
fn a_recording_is_shown_and_exported_without_secrets_and_goes_with_its_channel() {
    let turns = Turns::new();
    let (token, body) = (format!("ghp_{}", "a1B2".repeat(9)), "c3D4".repeat(16));
    turns.write("key.pem", format!("-----BEGIN {0}-----\n{body}\n-----END {0}-----\n", "PRIVATE KEY"));
    turns.write("notes.md", format!("<script>alert(1)</script>\n{token}\nthe zanzibar cluster is sold\n"));
    sh(&turns, "git init -q");
    let first = reads("key.pem").saying(format!("I saw {token}")).reasoning("unspoken").usage(120, 100, 7);
    turns.attempt([first, reads("notes.md"), shell("cat notes.md; exit 3")]);

    let shown = replay(&turns, &["show"]);
    let kinds = ["turn_start", "message", "model", "tool", "model", "tool", "model", "tool", "model", "turn_end"];
    assert_eq!(each(&shown["entries"], "type"), json!(kinds));
    assert_eq!(each(&shown["entries"], "step"), json!([null, null, 1, 1, 2, 2, 3, 3, 4, null]));
    assert_contains(turns.kioku(["replay", "show", "main"]).success().stdout, "120 in (100 cached), 7 out");
    assert_contains(turns.kioku(["replay", "show", "--step", "3"]).success().stdout, "exit_code: 3");

    let path = replay(&turns, &["export"])["path"].as_str().unwrap().to_owned();
    let page = fs::read_to_string(&path).unwrap();
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o600);
    assert_contains(&page, "&lt;script&gt;alert(1)");
    assert!(!page.contains("<script"));
    let stored = || stored_texts(&turns, "SELECT entry FROM recorded_entries").concat();
    for absent in [&token, &body, "unspoken"] {
        assert!(!stored().contains(absent) && !page.contains(absent), "{absent}");
    }
    assert_contains(turns.kioku(["replay", "export", "-o", "out/page.html"]).status(2).stderr, "git would pick up");
    turns.write(".gitignore", "out/\n");
    replay(&turns, &["export", "-o", "out/page.html"]);
    assert_eq!(turns.read("out/page.html"), page);

    turns
        .kioku_with_stdin(["memory", "import", "-"], r#"{"id":"sale","text":"the zanzibar cluster is sold"}"#)
        .success();
    assert_contains(stored(), "zanzibar");
    turns.kioku(["memory", "forget", "sale"]).success();
    assert!(!stored().contains("zanzibar") && !fs::exists(&path).unwrap());

    replay(&turns, &["export", "main"]);
    let agent = shown["entries"][0]["agent"].as_str().unwrap();
    turns.kioku(["channel", "delete", "main", "--with", agent, "--yes"]).success();
    assert!(stored().is_empty() && !fs::exists(&path).unwrap());
}

#[test]
fn children_follow_their_parent_and_a_choice_outranks_the_default() {
    let cast = Cast::new("");
    let delegate = |kid: &str| {
        cast.script("boss", [calls("delegate", json!({ "task": "A private task.", "handle": kid }))]);
        cast.script(kid, [shell("echo private"), says("A private report.")]);
        cast.kioku(["exec", "--channel", "boss", "private words"]).success();
    };
    cast.kioku(["channel", "new", "boss"]).success();
    replay(&cast, &["record", "off", "boss"]);
    replay(&cast, &["record", "on", "--default"]);
    delegate("ann");
    assert_eq!(replay(&cast, &["list", "--all"]), json!([]));

    replay(&cast, &["record", "metadata", "--default"]);
    assert_eq!(replay(&cast, &["record", "inherit", "boss"])["record"], "metadata");
    delegate("bob");
    assert_eq!(replay(&cast, &["list"]).as_array().unwrap().len(), 2);
    assert_eq!(replay(&cast, &["show", "bob"])["entries"][3]["name"], "exec");
    assert!(!stored_texts(&cast, "SELECT entry FROM recorded_entries").concat().contains("private"));
    assert_contains(cast.kioku(["replay", "run", "bob"]).status(2).stderr, "recorded as metadata");

    replay(&cast, &["delete", "bob"]);
    assert_contains(cast.kioku(["replay", "show", "bob"]).status(1).stderr, "nothing is recorded in #bob");
    cast.kioku(["gc", "--all", "--yes"]).success();
    assert_eq!(replay(&cast, &["list"]), json!([]));
}

#[test]
fn the_size_limit_ends_the_recording_and_not_the_work() {
    let turns = Turns::new();
    turns.configure("[replay]\nmax_mb = 1");
    turns.model.extend([writes("a", "1"), says("word ".repeat(220_000))]);
    turns.kioku(["exec", "--channel", "main", "go"]).success();
    let shown = replay(&turns, &["show"]);
    assert_eq!((&shown["incomplete"], &shown["steps"]), (&json!(true), &json!(1)));
    assert_contains(turns.kioku(["replay", "run"]).success().stdout, "incomplete");
}

#[test]
fn a_replay_starts_each_turn_from_its_own_files_and_touches_nothing_real() {
    let model = ScriptedModel::start([]);
    let home = TestHome::new(&model).with_file("src/a.txt", "one\n").with_file("old/gone.txt", "old\n").with_git();
    let turns = Turns { home, model };
    let absolute = turns.path("src/a.txt").display().to_string();
    turns.write("draft.txt", "not committed\n");
    turns.attempt([
        shell("cat old/gone.txt draft.txt; rm -r old; git status --short; pwd; date; ls"),
        calls("edit", json!({ "path": absolute, "old_text": "one", "new_text": "two" })),
        shell(&format!("echo more >> {absolute}; git commit -qam second; git log --format=%s")),
        evaluates("(defvar *kept* (length (kioku.tools:read :path \"src/a.txt\")))"),
        evaluates("(kioku.tools:agenda :text \"only once\")"),
        calls("memory", json!({ "query": "anything" })),
    ]);
    turns.write("draft.txt", "edited between the turns\n");
    let job = turns.attempt([calls("exec", json!({ "command": "cat", "background": true }))]).1[0]["op"].clone();
    turns.attempt([
        reads("draft.txt"),
        evaluates("*kept*"),
        calls("result", json!({ "op": job, "input": "", "wait_s": 100 })),
    ]);
    sh(&turns, "rm -r src; echo later > draft.txt; mkdir new; echo x > new/x; git add -A; git commit -qm third");
    let real = || sh(&turns, "git log --format=%H; git status --short; cat draft.txt; ls -R");
    let (before, requests) = (real(), turns.model.request_count());

    let replayed = replay(&turns, &["run"]);
    assert_eq!((&replayed["matched"], &replayed["notices"]), (&json!(8), &json!([])), "{replayed}");
    assert_eq!(each(&replayed["skipped"], "step"), json!([5, 6]));
    assert_eq!((real(), turns.model.request_count()), (before, requests));
    assert_eq!(turns.kioku(["agenda", "--json"]).success().json().as_array().unwrap().len(), 1);
    assert_eq!(fs::read_dir(turns.kioku_home().join("data/staged/copies")).unwrap().count(), 0);

    let later = turns.kioku(["replay", "run", "--from-turn", "3", "--json"]).status(1).json();
    assert_eq!((&later["matched"], &later["difference"]["tool"]), (&json!(1), &json!("lisp_eval")));
}

#[test]
fn a_replay_repeats_no_outside_effect_and_reports_the_first_difference() {
    let turns = Turns::new();
    turns.configure("mode = \"unconfined\"");
    let (log, input) = (turns.user_home().join("log"), turns.user_home().join("input"));
    fs::write(&input, "first\n").unwrap();
    let append = format!("echo once >> {} 2>/dev/null", log.display());
    turns.attempt([
        shell(&format!("({append}) 2>/dev/null; true")),
        calls("exec", json!({ "command": append, "escalate": "to log" })),
        writes(&log.with_extension("txt").display().to_string(), "once"),
        shell(&format!("cat {}", input.display())),
        shell("echo never reached"),
    ]);
    fs::write(&input, "second\n").unwrap();
    fs::remove_file(log.with_extension("txt")).unwrap();

    let said = turns.kioku(["replay", "run"]).status(1).stdout;
    assert_contains(&said, "1 tool call matched, 2 skipped.\nStep 4 (turn 1) differs: exec");
    assert_contains(&said, "-  first\n+  second\n");
    assert_eq!(fs::read_to_string(&log).unwrap(), "once\nonce\n");
    assert!(!log.with_extension("txt").exists());
}
