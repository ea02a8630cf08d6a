//! The web page: its guards over a plain socket, and its views in Chromium.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use kioku_test_support::*;

use crate::approval::escalated;
use crate::crash::{crash_in_a_command, lose_the_receipt};
use crate::review::{finding, finds};
use crate::support::*;

const HOSTILE: &str =
    "\"><img src=x onerror=alert(1)><script>alert(2)</script> ![a](x.png) [b](javascript:alert(3)) \u{202e}";

struct Page {
    url: String,
    _server: Running,
}

impl Page {
    fn serve(home: &TestHome) -> Self {
        let mut server = home.spawn(["web", "--json"]);
        Self { url: server.wait_for_event(|_| true)["url"].as_str().unwrap().into(), _server: server }
    }

    fn host_and_token(&self) -> (&str, &str) {
        self.url.trim_start_matches("http://").trim_end_matches('/').split_once('/').unwrap()
    }

    /// The whole response.
    fn request(&self, line: &str, headers: &str, body: &str) -> String {
        let mut socket = TcpStream::connect(self.host_and_token().0).unwrap();
        let form = format!("Content-Type: application/x-www-form-urlencoded\r\nContent-Length: {}", body.len());
        let request = format!("{line} HTTP/1.1\r\n{headers}\r\n{form}\r\nConnection: close\r\n\r\n{body}");
        socket.write_all(request.as_bytes()).unwrap();
        let mut response = String::new();
        socket.read_to_string(&mut response).unwrap();
        response
    }

    /// The screenshots go to `target/tmp/web`.
    fn tour(&self, home: &TestHome, name: &str) -> Running {
        let peers = PathBuf::from(std::env::var_os("KIOKU_PEERS_DIR").expect("run the tests with scripts/test"));
        let mut node = home.program("node");
        node.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("../web/browser/tours.cjs"));
        node.args([name, &self.url, concat!(env!("CARGO_TARGET_TMPDIR"), "/web")]).stdin(Stdio::piped());
        Running::start(node.env("NODE_PATH", peers.join("browser/node_modules")).env("HOSTILE", HOSTILE))
    }
}

/// Holds the tour at a point while `look` runs.
fn at(tour: &mut Running, point: &str, look: impl FnOnce()) {
    tour.wait_for_event(|event| event["reached"] == point);
    look();
    tour.send("\n");
}

fn listed(home: &TestHome, command: &[&str], field: &str) -> Vec<Value> {
    let all = home.kioku([command, &["--json"]].concat()).success().json();
    all.as_array().unwrap().iter().map(|one| one[field].clone()).collect()
}

#[test]
fn only_a_post_with_the_token_from_the_page_itself_changes_anything() {
    let home = TestHome::without_model();
    let page = Page::serve(&home);
    let (host, token) = page.host_and_token();
    let port = host.strip_prefix("127.0.0.1:").unwrap();
    let from = |host: &str, origin: &str| format!("Host: {host}\r\nOrigin: {origin}");
    let (own, no_origin) = (from(host, &format!("http://{host}")), format!("Host: {host}"));
    let (create, rebound) = (format!("POST /{token}/new-channel"), format!("evil.invalid:{port}"));
    let before = listed(&home, &["channel", "list"], "name");
    for (line, headers, status) in [
        ("GET /", &no_origin, 403),
        ("GET /page.js", &no_origin, 403),
        (&format!("GET /{}/events", &token[..31]), &no_origin, 403),
        (&format!("POST /{}/new-channel", "0".repeat(32)), &own, 403),
        (&format!("GET /{token}/"), &format!("Host: {rebound}"), 403),
        (&format!("GET /{token}/"), &from(host, "http://evil.invalid"), 403),
        (&create, &from(&rebound, &format!("http://{rebound}")), 403),
        (&create, &no_origin, 403),
        (&create, &from(host, "null"), 403),
        (&create, &from(host, "http://127.0.0.1:1"), 403),
        (&format!("GET /{token}/new-channel?name=made"), &own, 405),
        (&format!("GET /{token}/channel?in=gone"), &no_origin, 404),
        (&format!("GET /{token}/journal?limit=many"), &no_origin, 400),
        (&format!("GET /{token}/"), &format!("Host: localhost:{port}"), 200),
    ] {
        let response = page.request(line, headers, "name=made");
        assert!(response.starts_with(&format!("HTTP/1.1 {status}")), "{line}\n{headers}\n{response}");
        assert_contains(&response, "content-security-policy: default-src 'none'");
        assert!(!response.contains(token), "{response}");
    }
    assert_eq!(listed(&home, &["channel", "list"], "name"), before);
    assert_contains(page.request(&create, &own, "name=made"), "HTTP/1.1 303");

    let send = |body: &str| page.request(&format!("POST /{token}/send"), &own, body);
    assert_contains(send("message=+"), "the message is empty");
    (0..2).for_each(|_| assert_contains(send("key=k&message=one%0D%0Atwo"), "HTTP/1.1 303"));
    let texts = listed(&home, &["channel", "history", "made"], "text");
    assert_eq!(texts.iter().filter(|text| *text == "one\ntwo").count(), 1, "{texts:?}");
    assert_contains(home.kioku(["web", "--port", port]).status(1).stderr, "another `--port`");
}

#[test]
fn a_process_that_kioku_started_can_neither_serve_the_page_nor_use_its_token() {
    let model = ScriptedModel::start([]);
    let home = TestHome::new(&model);
    let page = Page::serve(&home);
    let (host, token) = page.host_and_token();
    home.write(
        "post.py",
        format!(
            "import http.client\n\
             link = http.client.HTTPConnection('{host}')\n\
             headers = {{'Origin': 'http://{host}', 'Content-Type': 'application/x-www-form-urlencoded'}}\n\
             link.request('POST', '/{token}/new-channel', 'name=made', headers)\n\
             print(link.getresponse().read())\n"
        ),
    );
    let serve = format!("KIOKU_HOME={} {} web --json", home.kioku_home().display(), kioku_binary().display());
    model.extend([shell("/usr/bin/python3 post.py"), says("Refused."), shell(&serve), says("Refused.")]);
    home.kioku(["exec", "go"]).success();
    assert_contains(&results(&model)[0]["output"], "kioku started the process");
    home.kioku(["exec", "--mode", "unconfined", "go"]).success();
    assert_contains(&results(&model)[0]["output"], "DENIED");

    let is_made = || listed(&home, &["channel", "list"], "name").contains(&json!("made"));
    assert!(!is_made());
    Running::start(home.program("/usr/bin/python3").arg("post.py")).wait().success();
    assert!(is_made());
}

#[test]
fn every_view_works_in_chromium_by_keyboard_at_phone_width_and_with_hostile_text() {
    let (old, new) = ("    for at in range(1, len(prices)):", "    for at in range(len(prices)):");
    let source =
        format!("def total(prices):\n    amount = 0\n{old}\n        amount += prices[at]\n    return amount\n");
    let (streaming, never) = (Gate::new(), Gate::new());
    let remembers = |text: &str| json!({"text": text, "quote": "we count from zero"});
    let model = ScriptedModel::start([
        calls("edit", json!({"path": "total.py", "old_text": old, "new_text": new}))
            .saying("The loop in `total` starts at 1, so it **skips the first price**.")
            .usage(5200, 0, 310)
            .paused(&streaming),
        calls("memory", remembers("Indexes count from zero")).usage(5600, 5100, 90),
        escalated("git status --short").usage(5800, 5500, 60),
        says("**Fixed**: the loop now starts at 0.").usage(6000, 5700, 140),
        calls("memory", remembers(HOSTILE)),
        calls("exec", json!({"command": format!("echo '{HOSTILE}{}'", "w".repeat(200)), "escalate": HOSTILE})),
        says(HOSTILE),
        finds(&[finding("high", "total.py", 3, new.trim(), HOSTILE)]),
        says("I will look."),
        says("Never.").held(&never),
    ])
    .with_models(json!([{"id": "model"}, {"id": "larger"}, {"id": HOSTILE}]));
    let home = TestHome::new(&model).with_file("total.py", &source).with_git();
    let page = Page::serve(&home);
    let mut tour = page.tour(&home, "work");

    at(&mut tour, "streaming", || streaming.open());
    at(&mut tour, "conversed", || {
        assert!(model.last_request().user_texts().iter().any(|text| text.contains(&format!("{HOSTILE}\nsecond line"))));
        assert_eq!(listed(&home, &["log"], "state")[..2], ["NOT_APPLIED", "SUCCEEDED"]);
        assert!(listed(&home, &["approvals", "list"], "prefix").is_empty());
        eventually(|| listed(&home, &["channel", "list"], "unread").iter().all(|unread| unread == 0));
    });
    at(&mut tour, "previewed", || {
        assert_contains(home.read("total.py"), new);
        assert_contains(model.last_request().user_texts().concat(), "A model's review reported this");
    });
    at(&mut tour, "working", || assert_eq!(model.wait_for_request(9).model(), "larger"));
    tour.wait().success();

    assert_eq!(home.read("total.py"), source);
    assert_eq!(listed(&home, &["memory", "list"], "text"), ["Indexes count from zero"]);
    assert_eq!(listed(&home, &["agent", "list"], "stance"), ["plan", "normal"]);
    let settings = home.read(home.config_file());
    assert!(settings.contains("approval = \"auto\"") && settings.contains("confirm_edits = true"), "{settings}");
    assert!(!settings.contains("mode ="), "{settings}");
}

#[test]
fn the_page_closes_an_unknown_outcome_and_outlasts_the_server() {
    let model = ScriptedModel::start([]);
    let home = crash_in_a_command(&model);
    lose_the_receipt(&home);
    let page = Page::serve(&home);
    let mut tour = page.tour(&home, "recover");
    at(&mut tour, "recovered", || {
        assert_eq!(log(&home)[0]["state"], "ABANDONED");
        home.kioku(["server", "stop"]).success();
    });
    at(&mut tour, "offline", || drop(home.kioku(["channel", "new", "later"]).success()));
    tour.wait().success();
}
