//! Odd names, schemas and lists; servers that are noisy, slow or dead.

use super::*;

#[test]
fn odd_names_schemas_and_pages_are_offered_legally_and_called_by_their_real_names() {
    let turns = scripted("odd", "direct = ['*']");
    turns.attempt([]);
    let request = turns.model.last_request();
    let tools = request.body["tools"].as_array().unwrap().iter().map(|tool| &tool["function"]);
    let tools: Vec<_> = tools.filter(|tool| tool["name"].as_str().unwrap().starts_with("mcp__")).collect();
    let names: Vec<_> = tools.iter().map(|tool| tool["name"].as_str().unwrap()).collect();
    assert_eq!((names.len(), names.iter().collect::<std::collections::HashSet<_>>().len()), (14, 14), "{names:?}");
    for (name, tool) in names.iter().zip(&tools) {
        assert!(name.len() <= 64 && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)), "{name}");
        assert!(tool["parameters"]["type"] == "object" && tool["parameters"]["properties"].is_object(), "{tool}");
    }
    let merged = json!({ "pageSize": { "type": "integer" }, "tagList": { "type": "array", "items": {} } });
    assert_eq!(tools[7]["parameters"], json!({ "type": "object", "properties": merged }));

    turns.kioku(["server", "stop"]).success();
    let (output, results) = turns.attempt([
        calls(names[0], json!({})),
        calls(names[1], json!({})),
        calls("mcp__toy__noisy", json!({})),
        calls("mcp__toy__bulk", json!({})),
        lisp("(length (mcp:toy/bulk))"),
        lisp("(mcp:call \"toy/get_item\" :page-size 5 :tag-list nil)"),
        lisp("(mcp:toy/get-item)"),
        calls("mcp__toy__grow", json!({})),
        lisp("(mcp:toy/grown)"),
    ]);
    assert_eq!(results[0]["output"], "look.up {}");
    assert_eq!(results[1]["output"], "x".repeat(70) + " {}");
    assert_eq!(results[2]["output"], "noisy {}");
    assert!(!(output.stdout + &output.stderr).contains("chatter"));
    assert_contains(&results[3]["output"], "characters left out");
    assert_eq!(results[4]["value"], 200_000);
    assert_eq!(results[5]["value"], r#"get_item {"pageSize": 5, "tagList": []}"#);
    assert_eq!(results[6]["value"], "get-item {}");
    assert_eq!(results[8]["value"], "grown {}");
    assert!(turns.model.last_request().tool_names().contains(&"mcp__toy__grown".into()));
}

#[test]
fn a_server_that_dies_or_hangs_is_started_anew_and_no_call_is_repeated() {
    let turns = scripted("odd", "");
    turns.configure("lisp.route = 'off'");
    let (_, results) = turns.attempt([mcp("toy/die"), mcp("toy/pid")]);
    assert_eq!(results[0]["state"], "FAILED");
    assert_contains(&results[0]["error"]["message"], "last words");
    let pid = results[1]["output"].as_str().unwrap().parse().unwrap();
    assert!(is_running(pid));

    turns.configure("mcp.servers.toy.timeout_s = 1");
    let (_, results) = turns.attempt([mcp("toy/hang")]);
    assert_eq!((&results[0]["state"], &results[0]["error"]["code"]), (&json!("FAILED"), &json!("TIMEOUT")));
    assert!(!is_running(pid));
    assert_eq!([times(&turns, "die"), times(&turns, "hang"), times(&turns, "initialize")], [1, 1, 2]);

    turns.configure("mcp.servers.toy.timeout_s = 600");
    for (tool, state) in [("stall", "CANCELLED"), ("hang", "UNKNOWN")] {
        let before = times(&turns, tool);
        turns.model.push(mcp(&format!("toy/{tool}")));
        let running = turns.spawn(["exec", "go"]);
        eventually(|| times(&turns, tool) > before);
        turns.kill_server();
        running.wait();
        assert_eq!((&log(&turns)[0]["state"], times(&turns, tool)), (&json!(state), before + 1));
    }
}

#[test]
fn a_server_that_never_answers_or_is_missing_holds_up_no_turn() {
    let turns = scripted("mute", "direct = ['*']\nstart_timeout_s = 3000");
    turns.configure("lisp.route = 'off'\nmcp.wait_ms = 10\nmcp.servers.gone.command = 'no-such-program'");
    let (output, results) = turns.attempt([calls("mcp", json!({})), mcp("gone/anything")]);
    assert_contains(output.stderr, "`toy` is still starting");
    assert_contains(&results[0], "`toy` is still starting");
    assert_contains(&results[1]["error"]["message"], "no-such-program");
}
