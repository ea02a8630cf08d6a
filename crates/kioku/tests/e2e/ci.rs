//! `kioku.ci`, with the real gh, whose settings send every request to a socket of the test's.

use std::os::unix::fs::PermissionsExt;

use kioku_test_support::*;

use crate::runners::{refusal, value};
use crate::support::*;

const TOKEN: &str = "the-users-own-github-key";
const API: &str = "/repos/acme/app/actions";

fn github(home: TestHome, no_proxy: &ClosedPort) -> (TestHome, Site) {
    let (site, socket) = (Site::default(), home.root().join("github"));
    site.listen_at(&socket);
    let run = json!({
        "id": 9_000_000_001_u64, "workflow_id": 5, "display_title": "Add sums", "status": "completed",
        "conclusion": "failure", "head_branch": "main", "head_sha": "abc", "event": "push",
        "created_at": "2026-01-02T03:04:05Z", "jobs_url": format!("https://api.github.com{API}/runs/9000000001/jobs"),
    });
    let workflow = json!({"id": 5, "name": "Checks", "path": ".github/workflows/checks.yml", "state": "active"});
    let step = |number: u32, name: &str, end: &str| json!({"number": number, "name": name, "status": "completed", "conclusion": end});
    let job = json!({
        "id": 7, "name": "linux", "status": "completed", "conclusion": "failure",
        "steps": [step(1, "build", "success"), step(2, "test", "failure")],
    });
    for (path, page) in [
        ("runs", json!({"total_count": 1, "workflow_runs": [run]})),
        ("runs/9000000001", run),
        ("runs/9000000001/jobs", json!({"total_count": 1, "jobs": [job]})),
        ("workflows", json!({"workflows": [workflow]})),
        ("workflows/5", workflow),
    ] {
        site.put_json(&format!("{API}/{path}"), [page]);
    }
    let lines = (0..5000)
        .map(|line| format!("line {line}"))
        .chain([format!("\x1b[31mkey {TOKEN}\x1b[0m"), "##[error]exit 1".into()]);
    let logs = home.root().join("logs");
    home.write(logs.join("linux/1_build.txt"), "built\n");
    home.write(
        logs.join("linux/2_test.txt"),
        lines.map(|line| format!("2026-01-02T03:04:05.0000000Z {line}\n")).collect::<String>(),
    );
    let zip = ["-m", "zipfile", "-c", "all.zip", "linux"];
    Running::start(home.program("/usr/bin/python3").args(zip).current_dir(&logs)).wait().success();
    site.put(&format!("{API}/runs/9000000001/logs"), "application/zip", home.read_bytes(logs.join("all.zip")));

    home.write(home.user_home().join(".config/gh/config.yml"), format!("http_unix_socket: {}\n", socket.display()));
    let home = home.with_git().with_env("GH_TOKEN", TOKEN).with_env("HTTPS_PROXY", no_proxy.origin());
    home.git(["remote", "add", "origin", "git@github.com:acme/app.git"]);
    (home, site)
}

#[test]
fn reads_this_repositorys_runs_whatever_the_workspace_says() {
    let closed = ClosedPort::reserve();
    let (home, site) = github(TestHome::without_model(), &closed);
    home.write("bin/gh", format!("#!/bin/sh\necho > {}\n", home.path("ran").display()));
    std::fs::set_permissions(home.path("bin/gh"), PermissionsExt::from_mode(0o755)).unwrap();
    home.write("tracked", "[remote \"origin\"]\nurl = https://github.com/acme/other\n");
    home.git(["config", "include.path", "../tracked"]);
    home.git(["config", "remote.origin.gh-resolved", "acme/other"]);
    let path = format!("{}:{}", home.path("bin").display(), std::env::var("PATH").unwrap());
    let home = home.with_env("PATH", path).with_env("GH_REPO", "acme/other");

    let runs = value(&home, r#"(ci:list-runs :branch "--web" :limit 3)"#);
    let shown = ["id", "workflow", "title", "conclusion"].map(|field| &runs[0][field]);
    assert_eq!(json!(shown), json!([9_000_000_001_u64, "Checks", "Add sums", "failure"]));

    let failed = value(&home, "(ci:failed-log (elt (ci:list-runs) 0))");
    let (step, text) = (&failed["steps"][0], failed["steps"][0]["log"].as_str().unwrap());
    assert_eq!(
        json!([failed["steps_total"], step["job"], step["step"], step["truncated"]]),
        json!([1, "linux", "test", true])
    );
    assert!(
        text.len() <= 10_000
            && text.ends_with(&format!("line 4999\nkey {}\n##[error]exit 1", concat!("[REDACTED", " by kioku]"))),
        "{text}"
    );
    assert_contains(value(&home, &format!("(kioku.tools:result :op {} :offset 0 :limit 200)", failed["op"])), "line 0");

    let requests = site.take_requests();
    assert_contains(&requests[0], "branch=--web");
    assert!(
        requests.iter().all(|request| request.starts_with(&format!("GET {API}/")) && request.contains(TOKEN)),
        "{requests:?}"
    );
    assert!(!home.exists("ran"));

    home.git(["remote", "add", "mirror", "https://git.example.invalid/acme/app"]);
    for (form, complaint) in [
        (r#"(ci:failed-log "--web")"#, "expected u64"),
        ("(ci:list-runs :limit 51)", "from 1 to 50"),
        (r#"(ci:list-runs :workflow "../../other/a.yml")"#, "cannot name a workflow"),
        (r#"(ci:list-runs :remote "acme/other")"#, "no remote"),
        (r#"(ci:list-runs :remote "mirror")"#, "not logged in"),
    ] {
        assert_contains(refusal(&home, form), complaint);
    }
    home.configure("rules.deny_commands = ['gh']");
    assert_contains(refusal(&home, "(ci:list-runs)"), "deny rule");
    home.configure("mode = 'protected'");
    assert_contains(refusal(&home, "(ci:list-runs)"), "needs the network");
    assert_eq!(site.take_requests(), [""; 0]);
}

#[test]
fn only_a_command_that_may_leave_the_sandbox_gets_the_token_and_the_model_never() {
    let model = ScriptedModel::start([
        shell("echo \"[$GH_TOKEN]\"; cat \"$GH_CONFIG_DIR/hosts.yml\""),
        crate::approval::escalated("printenv GH_TOKEN"),
        says("Done."),
    ]);
    let home = TestHome::new(&model).with_config("rules.allow_escalation = ['printenv']").with_env("GH_TOKEN", TOKEN);
    let settings = home.user_home().join("settings");
    home.write(settings.join("hosts.yml"), "github.com:\n  oauth_token: saved-login\n");
    let home = home.with_env("GH_CONFIG_DIR", settings);
    home.kioku(["exec", "go"]).success();
    let results = results(&model);
    let confined = results[0]["output"].as_str().unwrap();
    assert!(confined.starts_with("[]") && !confined.contains("saved-login"), "{confined}");
    assert_contains(&results[1]["output"], "REDACTED");
}

#[test]
fn an_agent_in_plan_mode_reads_runs_and_updates_nothing() {
    let (closed, lisp) = (ClosedPort::reserve(), |code: &str| ("lisp_eval", json!({ "code": code })));
    let model = script([lisp("(ci:list-runs)"), lisp(r#"(packages:update "left")"#)]);
    let (home, _site) = github(TestHome::new(&model), &closed);
    home.kioku(["channel", "new", "work"]).success();
    home.kioku(["agent", "new", "ada", "--channel", "work"]).success();
    home.kioku(["agent", "set", "ada", "--stance", "plan"]).success();
    home.kioku(["exec", "--channel", "work", "go"]);
    let results = results(&model);
    assert_eq!(results[0]["value"][0]["title"], "Add sums", "{results:?}");
    assert_contains(&results[1]["error"], "read-only agent");
}
