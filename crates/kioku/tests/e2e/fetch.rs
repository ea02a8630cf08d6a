//! `fetch`, against servers of the test's own.

use std::net::TcpListener;

use kioku_test_support::*;

use crate::cast::Cast;
use crate::support::{assert_contains, results, script};

fn fetch(origin: &str, path: &str) -> (&'static str, Value) {
    ("fetch", json!({ "url": format!("{origin}{path}") }))
}

#[test]
fn a_place_that_the_user_named_is_read_in_pages_and_no_other_is_reached() {
    let (site, other) = (Site::default(), Site::default());
    let (origin, unnamed) = (site.listen(), other.listen());
    site.put("/guide", "text/html; charset=iso-8859-1", &b"<h1>Caf\xe9</h1><a href=long>More</a>"[..]);
    site.put("/long", "text/plain", "x".repeat(20_000) + "end");
    site.redirect("/old", "/guide");
    site.redirect("/away", &format!("{unnamed}/"));
    site.redirect("/round", "/round");
    let model = script([
        fetch(&origin, "/old"),
        fetch(&origin, "/long"),
        ("fetch", json!({ "url": format!("{origin}/long"), "offset": 14_848 })),
        ("lisp_eval", json!({ "code": format!("(length (kioku.tools:fetch :url \"{origin}/long\"))") })),
        fetch(&origin, "/away"),
        fetch(&unnamed.replace("127.0.0.1", "localhost"), "/"),
        fetch(&origin, "/missing"),
        fetch(&origin, "/round"),
        fetch("file://", "/notes.md"),
    ]);
    TestHome::new(&model).kioku(["exec", &format!("Read {origin}/old.")]).success();

    let results = results(&model);
    let text = |at: usize| results[at].as_str().unwrap();
    assert!(text(0).starts_with(&format!("[{origin}/guide, ")));
    assert_contains(text(0), &format!("# Café\n\n[More]({origin}/long)"));
    assert!(text(1).ends_with("x\n[It goes on: call again with `offset` 14848.]"));
    assert!(text(2).ends_with(&format!("]\n{}end", "x".repeat(20_000 - 14_848))));
    assert_eq!(results[3]["value"], 20_003);
    let codes: Vec<_> = results[4..].iter().map(|result| &result["error"]["code"]).collect();
    assert_eq!(codes, ["DENIED", "DENIED", "NOT_FOUND", "IO", "INVALID_ARGUMENT"]);
    assert_eq!(site.take_requests().iter().filter(|request| request.starts_with("GET /long")).count(), 2);
    assert!(other.take_requests().is_empty());
}

#[test]
fn an_agent_cannot_name_a_place_but_the_configuration_can_within_the_limits_and_the_mode() {
    let (site, silent) = (Site::default(), TcpListener::bind("127.0.0.1:0").unwrap());
    let (origin, silent) = (site.listen(), format!("http://{}", silent.local_addr().unwrap()));
    site.put("/", "text/plain", "Hello.");
    site.put("/huge", "text/plain", "x".repeat((1 << 20) + 1));
    let cast = Cast::new("");
    let get = |origin: &str, path: &str| calls("fetch", fetch(origin, path).1);
    cast.script("boss", [calls("delegate", json!({ "task": format!("Read {origin}/"), "handle": "kid" }))]);
    cast.script("kid", [get(&origin, "/")]);
    cast.kioku(["exec", "--channel", "boss", "go"]).success();
    assert_contains(&cast.results("kid")[0], "is a private address");

    let result_of = |step: Step, mode: &str| {
        cast.script("boss", [step]);
        cast.kioku(["exec", "--channel", "boss", "--mode", mode, "go"]).success();
        cast.results("boss").pop().unwrap()
    };
    cast.configure("fetch = { allow = ['localhost'], max_mb = 1 }");
    assert_contains(result_of(get(&origin, "/"), "protected"), "needs the network");
    assert!(site.take_requests().is_empty());
    assert_contains(result_of(get(&origin, "/"), "development"), "Hello.");
    assert_contains(result_of(get(&origin, "/huge"), "development"), "more than 1 MiB");
    cast.configure("fetch.timeout_s = 1");
    assert_eq!(result_of(get(&silent, "/"), "development")["error"]["code"], "TIMEOUT");
}
