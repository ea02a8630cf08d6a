//! Streamable HTTP: sessions, bearer tokens and OAuth.

use std::os::unix::fs::PermissionsExt;

use super::*;
use crate::turns::sh;

/// A home with Lisp off, and the scripted server on loopback as `web`.
fn served(mode: &str) -> (Turns, Running) {
    let turns = Turns::new();
    turns.write("server.py", SCRIPTED);
    let server = Running::start(turns.program("python3").args(["server.py", mode]));
    let url = eventually_some(|| std::fs::read_to_string(turns.path("events")).ok().filter(|url| url.ends_with('\n')));
    turns.kioku(["mcp", "add", "web", url.trim()]).success();
    turns.configure("lisp.route = 'off'");
    (turns, server)
}

#[track_caller]
fn assert_tokens_only_in(turns: &Turns, files: &str) {
    let found = sh(turns, &format!("cd {:?}; grep -rl planted- . || true", turns.kioku_home()));
    assert_eq!(found.trim(), files);
    assert!(turns.model.requests().iter().all(|request| !request.body.to_string().contains("planted-")));
}

#[test]
fn the_reference_server_works_over_http() {
    // It listens on every interface unless it is told otherwise.
    let on_loopback = "const { Server } = require('net'), listen = Server.prototype.listen;
        Server.prototype.listen = function () {
            return listen.call(this, 0, '127.0.0.1', () => require('fs').writeFileSync('port', this.address().port + '\\n'));
        };";
    let home = TestHome::without_model().with_file("loopback.cjs", on_loopback);
    let arguments = ["--require", "./loopback.cjs", &reference("everything"), "streamableHttp"];
    let _server = Running::start(home.program("node").args(arguments));
    let port = eventually_some(|| std::fs::read_to_string(home.path("port")).ok().filter(|port| port.ends_with('\n')));
    home.kioku(["mcp", "add", "all", &format!("http://127.0.0.1:{}/mcp", port.trim())]).success();
    assert_contains(home.kioku(["lisp", "(mcp:all/echo :message \"記憶\")"]).success().stdout, "Echo: 記憶");
}

#[test]
fn a_lost_session_is_made_anew_and_a_lost_answer_is_unknown() {
    let (turns, _server) = served("http");
    assert_contains(turns.kioku(["mcp", "list", "--check"]).status(1).stdout, "unauthorized");
    let turns = Turns { home: turns.home.with_env("WEB_PASS", "planted-access-0"), model: turns.model };
    turns.configure("mcp.servers.web.bearer_token_env = 'WEB_PASS'");
    turns.model.extend([
        mcp("web/whoami"),
        crate::support::shell("echo \"<$WEB_PASS>\""),
        mcp("web/restart"),
        mcp("web/get-item"),
        mcp("web/hang"),
        mcp("web/hang"),
        mcp("web/look-up"),
        says("Done."),
    ]);
    assert_contains(turns.kioku(["exec", "go"]).status(3).stderr, "kioku abandon");
    let results = crate::support::results(&turns.model);
    assert_contains(&results[0]["output"], "you are [REDACTED");
    assert_eq!(results[1]["output"], "<>\n");
    assert_eq!(results[3]["output"], "get-item {}");
    assert_eq!(results[4]["state"], "UNKNOWN", "{}", results[4]);
    assert_eq!(results[5]["error"]["code"], "RECONCILIATION_REQUIRED");
    assert_eq!(results[6]["state"], "SUCCEEDED");
    assert_eq!([times(&turns, "initialize"), times(&turns, "get-item"), times(&turns, "hang")], [2, 1, 1]);
    assert_tokens_only_in(&turns, "");
}

#[test]
fn a_login_is_kept_private_renewed_and_forgotten() {
    let (turns, _server) = served("oauth");
    assert_contains(&turns.attempt([mcp("web/whoami")]).1[0]["error"]["hint"], "kioku mcp login web");

    let script = format!("exec {:?} mcp login web 2>login", kioku_binary());
    let login = Running::start(turns.program("sh").args(["-c", &script]));
    let page = eventually_some(|| {
        let said = std::fs::read_to_string(turns.path("login")).ok().filter(|said| said.ends_with('\n'))?;
        Some(said.lines().nth(1)?.to_owned())
    });
    let browser = "import sys, urllib.request as r; r.build_opener(r.ProxyHandler({})).open(sys.argv[1])";
    Running::start(turns.program("python3").args(["-c", browser, &page])).wait().success();
    login.wait().success();
    let file = turns.kioku_home().join("data/mcp-logins.toml");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    let (_, results) = turns.attempt([mcp("web/expire"), mcp("web/whoami")]);
    assert_contains(&results[1]["output"], "you are [REDACTED");
    assert_eq!(["authorization_code", "refresh_token", "whoami"].map(|event| times(&turns, event)), [1, 1, 1]);
    assert_tokens_only_in(&turns, "./data/mcp-logins.toml");

    turns.kioku(["mcp", "logout", "web"]).success();
    assert_tokens_only_in(&turns, "");
    assert_contains(&turns.attempt([mcp("web/whoami")]).1[0]["error"]["message"], "unauthorized");
}
