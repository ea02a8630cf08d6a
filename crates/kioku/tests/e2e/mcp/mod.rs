//! The MCP client: against the reference servers, and a scripted one that misbehaves.

mod faults;
mod http;
mod settings;

use std::path::Path;

use kioku_test_support::*;

use crate::support::{assert_contains, log};
use crate::turns::Turns;

const SCRIPTED: &str = include_str!("../../../../../scripts/peers/scripted_mcp_server.py");
const PATIENT: &str = "mcp.wait_ms = 100000";

fn reference(name: &str) -> String {
    let peers = std::env::var_os("KIOKU_PEERS_DIR").expect("run the tests with scripts/test, which installs the peers");
    let script = format!("mcp-servers/node_modules/@modelcontextprotocol/server-{name}/dist/index.js");
    Path::new(&peers).join(script).display().to_string()
}

/// A home with the scripted server as `toy`.
fn scripted(mode: &str, settings: &str) -> Turns {
    let turns = Turns::new();
    turns.write("server.py", SCRIPTED);
    turns.configure(PATIENT);
    turns.configure(&format!("[mcp.servers.toy]\ncommand = 'python3'\nargs = ['server.py', '{mode}']\n{settings}"));
    turns
}

/// How often this happened to the scripted server.
fn times(home: &TestHome, event: &str) -> usize {
    std::fs::read_to_string(home.path("events")).unwrap_or_default().lines().filter(|line| *line == event).count()
}

fn lisp(code: &str) -> Step {
    calls("lisp_eval", json!({ "code": code }))
}

fn describe(symbol: &str) -> Step {
    calls("lisp_describe", json!({ "symbol": symbol }))
}

fn mcp(tool: &str) -> Step {
    calls("mcp", json!({ "tool": tool }))
}

#[test]
fn the_reference_servers_work_from_lisp_and_directly() {
    let turns = Turns::new();
    turns.kioku(["mcp", "add", "all", "--direct", "get-tiny-image", "--", "node", &reference("everything")]).success();
    turns.kioku(["mcp", "add", "files", "--", "node", &reference("filesystem"), "."]).success();
    turns.configure(PATIENT);
    let note = turns.path("note.txt");
    let (_, results) = turns.attempt([
        describe("mcp:"),
        describe("mcp:files/write-file"),
        describe("get-sum"),
        lisp("(mcp:all/get-sum :a 2 :b 3)"),
        lisp(&format!(
            "(mcp:files/write-file :path {note:?} :content \"one\")
             (mcp:files/edit-file :path {note:?} :dry-run nil :edits (list (json-object :old-text \"one\" :new-text \"two\")))
             (json-get (nth-value 1 (mcp:files/read-text-file :path {note:?} :head nil)) :structured :content)"
        )),
        lisp("(mcp:files/read-text-file :path \"missing\")"),
        calls("mcp__all__get-tiny-image", json!({})),
    ]);
    assert_contains(&results[0], "mcp:all/echo");
    assert_contains(&results[1], "(mcp:files/write-file &key path content)");
    assert_contains(&results[2], "mcp:all/get-sum");
    assert_contains(&results[3]["value"], "is 5");
    assert_eq!((&results[4]["value"], turns.read("note.txt").as_str()), (&json!("two"), "two"), "{}", results[4]);
    assert_contains(&results[5]["error"], "ENOENT");
    assert_eq!(turns.model.last_request().images().len(), 1);
    let image = log(&turns).into_iter().find(|op| op["kind"] == "mcp_read").unwrap();
    turns.attempt([calls("result", json!({ "op": image["op"], "section": "image" }))]);
    assert_eq!(turns.model.last_request().images().len(), 2);
}

#[test]
fn five_hundred_tools_add_under_a_kilobyte_and_start_nothing() {
    for route in ["both", "off"] {
        let turns = scripted("many", "enabled = false");
        turns.configure(&format!("lisp.route = '{route}'"));
        let size = |channel| {
            turns.model.push(says("Hello."));
            turns.kioku(["exec", "--channel", channel, "hi"]).success();
            turns.model.last_request().body.to_string().len()
        };
        let without = size("a");
        turns.configure("mcp.servers.toy.enabled = true");
        assert_eq!(times(&turns, "initialize"), 0);
        let listed = turns.kioku(["mcp", "list", "--check", "--json"]).success().json();
        assert_eq!(listed[0]["tools"].as_array().unwrap().len(), 500);
        turns.kioku(["server", "stop"]).success();
        let added = size("b") - without;
        println!("route {route}: {added} bytes");
        assert!((1..1024).contains(&added), "{added}");
        assert_eq!(times(&turns, "initialize"), 1);
        assert_eq!(turns.model.last_request().tool_names().contains(&"mcp".into()), route == "off");
        if route == "off" {
            let (_, results) = turns.attempt([calls("mcp", json!({ "find": "499" })), mcp("toy/tool-499")]);
            assert_contains(&results[0], "toy/tool-499");
            assert_eq!(results[1]["output"], "tool_499 {}");
        }
    }
}

#[test]
fn a_read_only_agent_gets_only_what_changes_nothing() {
    let turns = scripted("odd", "direct = ['*']\ndisabled_tools = ['noisy']");
    turns.configure("lisp.route = 'off'");
    turns.kioku(["channel", "new", "main"]).success();
    turns.kioku(["agent", "new", "reader", "--channel", "main", "--read-only"]).success();
    let (_, results) = turns.attempt([
        mcp("toy/grow"),
        calls("mcp__toy__grow", json!({})),
        mcp("toy/noisy"),
        calls("mcp", json!({ "find": "toy/" })),
        mcp("toy/look.up"),
    ]);
    let codes: Vec<_> = results[..3].iter().map(|result| &result["error"]["code"]).collect();
    assert_eq!(codes, ["DENIED", "UNKNOWN_TOOL", "UNKNOWN_TOOL"]);
    assert!(!results[3].to_string().contains("grow") && results[3].to_string().contains("toy/bulk"), "{}", results[3]);
    assert_eq!(results[4]["state"], "SUCCEEDED");
    let offered = turns.model.last_request().tool_names();
    assert!(offered.contains(&"mcp__toy__bulk".into()) && !offered.contains(&"mcp__toy__grow".into()), "{offered:?}");
    assert_eq!(times(&turns, "grow"), 0);
}

#[test]
fn a_call_that_needs_a_person_is_not_made_without_one() {
    for (server, settings) in [("ask = ['look*']", "approval = 'auto'"), ("", "mode = 'protected'")] {
        let turns = scripted("odd", server);
        turns.configure(&format!("{settings}\nlisp.route = 'off'"));
        turns.model.extend([mcp("toy/look-up"), says("Done.")]);
        turns.kioku(["exec", "go"]);
        let op = &log(&turns)[0];
        assert_eq!((&op["kind"], &op["state"]), (&json!("mcp_read"), &json!("NOT_APPLIED")));
        assert_eq!(times(&turns, "look.up"), 0);
    }
}
