//! Deep planning.

use kioku_test_support::*;
use serde_json::{Value, json};

use crate::support::*;

const SOURCE: &str = "fn parse() {}\r\nconst LIMIT: u8 = 3;\r\n";

/// Which child sent the request.
fn part(request: &Request) -> &'static str {
    let brief = &request.user_texts()[0];
    let signs = [
        ("Your part: limits", "limits"),
        ("Your part: errors", "errors"),
        ("You are the critic", "critic"),
        ("Write the plan", "writer"),
    ];
    signs.into_iter().find(|(sign, _)| brief.contains(sign)).map_or("root", |(_, part)| part)
}

pub fn report(request: &Request) -> Step {
    let fact =
        |text: &str, quote: &str| json!({"text": text, "citations": [{"path": "a.rs", "line": 1, "quote": quote}]});
    let report = match part(request) {
        "root" => json!({
            "summary": "One file.",
            "facts": [fact("There is a parser", "fn parse()"), fact("It is fast", "fn fast()"), fact("It is done", "{}")],
            "assumptions": ["Nobody else calls it"],
            "subproblems": ["limits", "errors"],
        }),
        "limits" => json!({"summary": "Three.", "facts": [fact("The limit is 3", "2\tconst LIMIT: u8 = 3;")]}),
        "errors" => json!({"summary": "None.", "facts": null}),
        "critic" => {
            json!({"summary": "Fair.", "upheld": [1, 2, 4, 5], "objections": [{"claim": 3, "reason": "empty"}]})
        }
        _ => json!({
            "summary": "Raise it.",
            "steps": [
                {"text": "Set the limit", "claims": [1, 99], "check": {"command": "ls", "matches": "made"}},
                {"text": "Rest", "check": {"command": "echo ok"}},
            ],
        }),
    };
    says(format!("```json\n{report}\n```")).usage(100, 0, 10)
}

fn home(model: &ScriptedModel) -> TestHome {
    TestHome::new(model).with_file("a.rs", SOURCE)
}

fn each(plan: &Value, list: &str, field: &str) -> Vec<String> {
    plan[list].as_array().unwrap().iter().map(|entry| entry[field].as_str().unwrap().to_owned()).collect()
}

fn parts(model: &ScriptedModel) -> Vec<&'static str> {
    model.requests().iter().map(part).collect()
}

#[test]
fn a_plan_sorts_its_claims_by_evidence_and_becomes_a_task() {
    let model = ScriptedModel::respond(report);
    let provider = format!("[providers.other]\nbase_url = {:?}\n", model.base_url());
    let home = home(&model).with_config(&format!("{provider}[roles]\nplan = 'other/big'"));
    let output = home.kioku(["plan", "raise the limit"]).success();
    assert_contains(
        &output.stderr,
        "├─ ✓ raise the limit\n│  ├─ ✓ limits\n│  └─ ✓ errors\n├─ ✓ Critique\n└─ ✓ Synthesis",
    );
    assert_contains(&output.stdout, "1. Set the limit [1]\n   Check: `ls`");
    assert_contains(&output.stdout, "Verified:\n[1] There is a parser\n    a.rs:1 [");
    assert!(model.requests().iter().all(|request| request.model() == "big"));

    let show = || home.kioku(["plan", "--json", "show"]).json();
    assert_eq!(each(&show(), "claims", "standing"), ["verified", "provisional", "unresolved", "assumed", "verified"]);
    assert_eq!(json!([show()["spent"]["requests"], show()["spent"]["tokens"]]), json!([5, 550]));
    let usage = &home.kioku(["usage", "--json"]).json()["by_purpose"][0];
    assert_eq!(json!([usage["name"], usage["calls"], usage["input"]]), json!(["plan", 5, 500]));

    home.write("a.rs", "\u{feff}\nfn parse() {}\nconst LIMIT: u8 = 4;\n");
    let claims = &show()["claims"];
    assert_eq!(json!([claims[0]["standing"], claims[0]["citations"][0]["line"]]), json!(["verified", 2]));
    assert_eq!(json!([claims[4]["standing"], claims[4]["citations"][0]["state"]]), json!(["provisional", "stale"]));

    assert_contains(home.kioku(["plan", "task"]).status(2).stderr, "--check");
    let task = home.kioku(["plan", "task", "--check", "test -f made", "--json"]).json();
    assert_eq!(json!([task["state"], task["goal"]["check"]["command"]]), json!(["waiting", "test -f made"]));
    assert_eq!(each(&task, "items", "text"), ["Set the limit"]);
    assert_eq!(model.request_count(), 5);
    model.extend([shell("touch made"), says("Made.")]);
    home.kioku(["task", "resume"]).success();
    eventually(|| home.kioku(["task", "show", "--json"]).json()["state"] == "done");
    assert_contains(model.request(5).user_texts().concat(), "2. Rest");

    home.kioku(["plan", "delete", show()["id"].as_str().unwrap()]).success();
    assert_contains(home.kioku(["plan", "list"]).stdout, "no plans");
}

#[test]
fn a_finding_of_the_plan_check_buys_one_more_synthesis_within_the_budget() {
    let decider = Decider::start(|asked| Some(if asked.name == "incomplete" { "yes" } else { "no" }));
    let model = ScriptedModel::respond(|request| match request.last_user_text().contains("leaves out something") {
        true => says(json!({"summary": "Raise both.", "steps": [{"text": "Set them"}]}).to_string()),
        false => report(request),
    });
    let home = home(&model).with_config(&decider.config());
    let output = home.kioku(["plan", "raise the limit"]).success();
    assert_contains(&output.stderr, "A check suspects that the plan leaves out");
    assert_contains(&output.stdout, "Raise both.");
    assert_eq!((model.request_count(), decider.requests().len()), (6, 1));
    ["raise the limit", "Set the limit", "fn parse()"]
        .iter()
        .for_each(|it| assert_contains(&decider.asked()[0].state, it));

    assert_contains(home.kioku(["plan", "again", "--max-requests", "5"]).success().stdout, "Raise it.");
    assert_eq!(decider.requests().len(), 1);
    decider.fail_with(Some(503));
    assert_contains(home.kioku(["plan", "again"]).success().stderr, "Going on without a check of the plan");
}

#[test]
fn a_planning_child_cannot_write_run_or_delegate() {
    let first = calls("write", json!({"path": "made", "content": "x"}))
        .and_call("exec", json!({"command": "touch made"}))
        .and_call("lisp_eval", json!({"code": "(kioku.tools:exec :command \"touch made\")"}))
        .and_call("delegate", json!({"task": "touch made"}))
        .and_call("mcp__files__write", json!({"path": "made"}));
    let second = calls("read", json!({"path": "a.rs"})).and_call("search", json!({"pattern": "LIMIT"}));
    let model = ScriptedModel::respond(report);
    model.extend([first, second]);
    let home = home(&model).with_config("[planning]\nmax_depth = 1");
    let plan = home.kioku(["plan", "--json", "raise the limit"]).success().json();

    assert_eq!(model.request(0).tool_names(), ["read", "search"]);
    let results = model.request(2).tool_results();
    assert_eq!(results.iter().filter(|result| result.contains("DENIED")).count(), 5);
    assert!(results[5..].iter().all(|result| result.contains("LIMIT: u8")), "{results:?}");
    assert!(!home.exists("made") && log(&home).is_empty());
    assert_contains(&plan["claims"], "Beyond the budget of depth: limits");
}

#[test]
fn a_spent_budget_leaves_a_partial_plan_that_resumes() {
    let model = ScriptedModel::respond(report);
    let home = home(&model);
    assert_contains(home.kioku(["plan", "x", "--max-nodes", "2"]).status(2).stderr, "from 3 to 256");
    let plan = home.kioku(["plan", "--json", "x", "--max-tokens", "600"]).status(1).json();
    assert_eq!((each(&plan, "claims", "standing"), model.request_count()), (vec!["unresolved".to_owned()], 0));

    let plan = home.kioku(["plan", "resume", "--json", "--max-tokens", "9000", "--max-requests", "4"]).status(1).json();
    assert_eq!(json!([plan["state"], plan["summary"]]), json!(["exhausted", "Raise it."]));
    assert_eq!(parts(&model), ["root", "limits", "critic", "writer"]);
    assert_eq!(json!([plan["claims"][5]["text"], plan["claims"][5]["standing"]]), json!(["errors", "unresolved"]));

    model.extend([http_error(429, "slow down"), says("no JSON")]);
    home.kioku(["plan", "resume", "--max-requests", "9"]).success();
    assert_eq!(parts(&model)[4..], ["errors", "errors", "errors", "critic", "writer"]);

    let plan = home.kioku(["plan", "--json", "y", "--max-nodes", "4"]).success().json();
    assert_contains(&plan["claims"], "Beyond the budget of nodes: errors");
    model.push(says("late").held(&Gate::new()));
    let plan = home.kioku(["plan", "--json", "z", "--timeout", "1"]).status(1).json();
    assert_contains(&plan["error"]["hint"], "--timeout");
}

#[test]
fn a_request_of_unknown_outcome_is_resent_only_with_consent() {
    let model = ScriptedModel::respond(|request| match part(request) {
        "limits" if request.tool_results().is_empty() => calls("read", json!({"path": "a.rs"})),
        "limits" => report(request).stall(),
        _ => report(request),
    });
    let home = home(&model);
    let planning = home.spawn(["plan", "raise the limit", "--parallel", "1"]);
    model.wait_for_request(2);
    home.kill_server();
    planning.wait();
    let plan = home.kioku(["plan", "show", "--json"]).json();
    assert_eq!(plan["state"], "interrupted");
    assert_eq!(each(&plan, "nodes", "state"), ["done", "waiting", "waiting", "unknown", "waiting"]);
    assert_contains(home.kioku(["plan", "resume"]).status(3).stderr, "--resend");
    assert_eq!(model.request_count(), 3);

    let planning = home.spawn(["plan", "resume", "--resend"]);
    assert_eq!(model.wait_for_request(3).raw, model.request(2).raw);
    assert_eq!(home.kioku(["plan", "cancel", "--json"]).json()["state"], "cancelled");
    assert_contains(planning.wait().status(130).stdout, "Provisional:\n[1] There is a parser");

    let plan = home.kioku(["plan", "resume", "--skip", "--json"]).success().json();
    assert_eq!(parts(&model)[4..], ["errors", "critic", "writer"]);
    assert_contains(&plan["claims"][4]["reason"], "was lost");
    assert_eq!(home.kioku(["usage", "--json"]).json()["total"]["calls"], plan["spent"]["requests"]);
}
