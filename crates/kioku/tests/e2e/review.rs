//! Diff review.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use kioku_test_support::{Gate, ScriptedModel, Signal, Step, TestHome, calls, http_error, says};
use serde_json::{Value, json};

use crate::support::assert_contains;
use crate::turns::sh;

pub fn finding(severity: &str, path: &str, line: u32, quote: &str, title: &str) -> Value {
    json!({"severity": severity, "path": path, "line": line, "quote": quote, "title": title, "detail": "Ask @bob."})
}

pub fn finds(findings: &[Value]) -> Step {
    says(json!({ "findings": findings }).to_string())
}

fn commit(home: &TestHome) {
    home.git(["add", "--all", "--force"]);
    home.git(["commit", "--quiet", "--allow-empty", "-m", "work"]);
}

fn review(home: &TestHome, arguments: &[&str]) -> Value {
    home.kioku(["review", "--json"].iter().chain(arguments)).success().json()
}

/// The named fields of each item.
fn listed(items: &Value, fields: &[&str]) -> String {
    let row = |item: &Value| Vec::from_iter(fields.iter().map(|field| item[field].to_string())).join(" ");
    Vec::from_iter(items.as_array().unwrap().iter().map(row)).join(", ").replace('"', "")
}

#[test]
fn each_scope_covers_its_own_files() {
    let model = ScriptedModel::respond(|request| match request.tool_names().is_empty() {
        true => finds(&[]),
        false if request.call_ids().is_empty() => calls("write", json!({"path": "turn", "content": "by the agent\n"})),
        false => says("Written."),
    });
    let home = TestHome::new(&model).with_file("unstaged", "old\n").with_git();
    commit(&home);
    assert!(review(&home, &[])["model"].is_null());
    assert_eq!(model.request_count(), 0);
    home.git(["branch", "trunk"]);
    for name in ["first", "second"] {
        home.write(name, format!("the {name}\n"));
        commit(&home);
    }
    home.write("staged", "in the index\n");
    home.git(["add", "staged"]);
    home.write("unstaged", "new\n");
    home.write("folder/untracked", "loose\n");
    home.kioku(["exec", "write it"]).success();

    for (arguments, files) in [
        (&[][..], "staged, unstaged"),
        (&["--staged"], "staged"),
        (&["--unstaged"], "unstaged"),
        (&["--unstaged", "--untracked"], "unstaged, folder/untracked, turn"),
        (&["folder/untracked", "staged"], "staged, folder/untracked"),
        (&["--base", "trunk"], "first, second"),
        (&["--commit"], "second"),
        (&["--commit", "HEAD~"], "first"),
        (&["--turn"], "turn"),
    ] {
        assert_eq!(listed(&review(&home, arguments)["files"], &["path"]), files, "{arguments:?}");
    }
    assert_contains(model.last_request().last_user_text(), "File \"turn\", new\n+1: by the agent\n");
    for wrong in [&["--base", "nowhere"][..], &["--commit=--output=x"], &["--staged", "--turn"], &["typo"]] {
        home.kioku(["review"].iter().chain(wrong)).status(2);
    }
}

#[test]
fn nothing_of_the_repository_runs_and_nothing_private_is_sent() {
    let model = ScriptedModel::start([finds(&[])]);
    let home = TestHome::new(&model).with_config("[rules]\ndeny_paths = ['*.private']").with_git();
    let kept = [("code", "one\ntwo\n"), ("touched", "same\n"), (".env", "A=hidden\nB=1\nC=2\nD=3\n")];
    kept.iter().for_each(|(path, text)| home.write(path, text));
    home.write("a.private", "hidden\n");
    home.write(".gitattributes", "* filter=a=b diff=own\n");
    commit(&home);
    home.git(["mv", ".env", "settings"]);
    home.write("settings", "A=hidden\nB=1\nC=2\nD=4\n");
    home.write("code", format!("\u{feff}one\r\ntwo\r\nkey = ghp_{}\r\n", "hidden".repeat(6)));
    home.write("pem", format!("-----BEGIN {0}-----\nhiddenhiddenhidden\n-----END {0}-----\n", "PRIVATE KEY"));
    home.write("a.private", "hidden too\n");
    home.write("image", b"\x89PNG\0\0\0\x01hidden");
    symlink("a.private", home.path("link")).unwrap();
    home.git(["add", "pem", "image", "link"]);
    home.write("loose", "hidden\n");
    home.write("touched", "same\n");
    // The sandbox would hide a trace that it left, so it fails instead, and git with it.
    let program = home.path(".git/fails");
    home.write(&program, "#!/bin/sh\nexit 1\n");
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    for key in ["filter.a=b.clean", "diff.own.textconv", "diff.own.command", "diff.external"] {
        home.git(["config", key, program.to_str().unwrap()]);
    }
    home.git(["config", "filter.a=b.required", "true"]);
    let index = home.read_bytes(".git/index");

    let review = review(&home, &["--fail-on", "low"]);
    assert_eq!(
        listed(&review["omitted"], &["path", "reason"]),
        "loose untracked, pem credential, settings credential, code secret, a.private denied, image binary, link link"
    );
    assert_contains(model.last_request().last_user_text(), " 1: one\n 2: two\n+3: key = [REDACTED");
    assert!(!model.last_request().raw.contains("hidden"));
    assert_eq!(home.read_bytes(".git/index"), index);
}

/// The sandbox would hide any trace of either, so each is made to spoil the review instead.
#[test]
fn hooks_and_the_file_system_monitor_stay_off() {
    let model = ScriptedModel::start([finds(&[])]);
    let home = TestHome::new(&model).with_file("code", "old\n").with_git();
    commit(&home);
    let install = |path: &str, script: &str| {
        home.write(path, format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(home.path(path), fs::Permissions::from_mode(0o755)).unwrap();
    };
    install(".git/sees-nothing", r"printf 'token\0'");
    home.git(["config", "core.fsmonitor", ".git/sees-nothing"]);
    home.git(["status"]);
    home.git(["update-index", "--fsmonitor-valid", "code"]);
    home.write("code", "newer\n");
    assert_eq!(home.git(["diff", "--name-only"]), "", "the monitor hides the change");

    // Git ignores how this hook ends, so each of kioku's calls is first made to run it with the same settings.
    install(".git/hooks/post-index-change", "exit 1");
    let real = sh(&home, "command -v git");
    let settings = r#"for word; do case $word in -c|*=*) settings="$settings $word";; *) break;; esac; done"#;
    let run = format!("{0} $settings hook run --ignore-missing post-index-change && exec {0} \"$@\"", real.trim());
    install(".git/bin/git", &format!("{settings}\n{run}"));
    let path = format!("{}:{}", home.path(".git/bin").display(), sh(&home, "printf %s \"$PATH\""));
    let home = home.with_env("PATH", path);
    sh(&home, "! git --version");

    review(&home, &[]);
    assert_contains(model.last_request().last_user_text(), "+1: newer");
}

#[test]
fn findings_are_checked_kept_and_turn_stale() {
    let model = ScriptedModel::start([finds(&[
        finding("low", "b.py", 1, "+1: odd()", "<b>Odd</b> \x1b[2J"),
        finding("high", "a.py", 7, "total /  count", "Divides by zero"),
        finding("medium", "a.py", 1, "assert count", "The guard is gone"),
        finding("critical", "a.py", 1, "launch()", "Invented"),
        finding("critical", "c.py", 1, "", "Elsewhere"),
    ])]);
    let roles = format!("[providers.other]\nbase_url = {:?}\n[roles]\ncheck = 'other/critic'", model.base_url());
    let home = TestHome::new(&model).with_config(&roles).with_file("a.py", "assert count\nstart()\n").with_git();
    commit(&home);
    home.write("a.py", "start()\nmean = total / count\n");
    home.write("b.py", "odd()\r");
    home.kioku(["memory", "add", "The count of a total may be zero."]).success();
    home.kioku(["memory", "add", "Releases happen on Fridays."]).success();

    let text = home.kioku(["review", "--untracked", "--fail-on", "high"]).status(1).stdout;
    assert_contains(&text, "a.py:2: high: Divides by zero\n  | mean = total / count\n");
    assert_contains(&text, "Discarded (not a line of the change): a.py:1: critical: Invented");
    assert!(!text.contains('\x1b'));
    let request = model.last_request();
    assert_eq!((request.model(), request.tool_names().len()), ("critic", 0));
    assert!(request.raw.contains("may be zero") && !request.raw.contains("Fridays"), "{}", request.raw);
    assert_eq!(home.kioku(["usage", "--json"]).json()["by_purpose"][0]["name"], "review");

    home.write("b.py", "even()\n");
    home.kill_server();
    let kept = review(&home, &["--show", "--fail-on", "critical"]);
    assert_eq!(
        listed(&kept["findings"], &["path", "line", "removed", "stale"]),
        "a.py 2 false false, a.py 1 true false, b.py 1 false true"
    );
    let markdown = home.kioku(["review", "--format", "markdown", "--show", &kept["id"].as_str().unwrap()[..5]]);
    assert_contains(markdown.success().stdout, "### low: \\<b\\>Odd\\</b\\> ␛\\[2J (stale)\n");
    home.kioku(["review", "--show", "nothing"]).status(1);
}

#[test]
fn a_large_change_is_split_and_what_is_missing_is_named() {
    let model = ScriptedModel::respond(|request| match request.last_user_text() {
        text if text.len() > 6000 => http_error(400, "This model's maximum context length is 2048 tokens."),
        text if text.contains("garble") => says("Looks fine!"),
        text if text.contains("+900: ") => finds(&[finding("low", "a-long", 900, "line 900", "Late")]),
        _ => finds(&[]),
    });
    let provider = format!("[providers.small]\nbase_url = {:?}\ncontext_window = 8192", model.base_url());
    let home = TestHome::new(&model).with_config(&provider).with_git();
    commit(&home);
    home.write("a-long", String::from_iter((1..=1000).map(|number| format!("line {number}\n"))));
    home.write("a-wide", "x".repeat(20_000));
    home.write("a-huge", "a line of text\n".repeat(150_000));
    (1..=199).for_each(|number| home.write(format!("f/{number:03}"), "text\n"));

    let arguments = ["review", "--json", "--untracked", "--model", "small/model"];
    let review = home.kioku(arguments.iter().chain(&["--fail-on", "high"])).status(1).json();
    assert_eq!(listed(&review["omitted"], &["path", "reason"]), "f/199 limit, a-huge too_large, a-wide too_large");
    assert_eq!(listed(&review["findings"], &["path", "line"]), "a-long 900");
    let sent: Vec<_> = model.requests().iter().map(|request| request.last_user_text()).collect();
    assert!(sent.iter().all(|text| text.len() < 2 * 8192));
    let answered = sent.iter().filter(|text| text.len() <= 6000).flat_map(|text| text.lines());
    assert_eq!(answered.filter(|line| line.starts_with('+')).count(), 1000 + 198);

    home.write("g", "garble\n");
    let partly = home.kioku(arguments.iter().chain(&["a-long", "g"])).status(1).json();
    assert_contains(listed(&partly["omitted"], &["path", "reason"]), "g failed");
    assert_eq!(json!([partly["complete"], partly["failure"]["code"]]), json!([false, "PROVIDER"]));
    assert_eq!(home.kioku(["review", "--json", "g"]).status(1).json()["error"]["code"], "PROVIDER");
}

#[test]
fn ctrl_c_stops_a_review() {
    let model = ScriptedModel::start([finds(&[]).held(&Gate::new())]);
    let home = TestHome::new(&model).with_git().with_file("new", "text\n");
    let running = home.spawn(["review", "new"]);
    model.wait_for_request(0);
    running.signal(Signal::INT);
    running.wait().status(130);
}
