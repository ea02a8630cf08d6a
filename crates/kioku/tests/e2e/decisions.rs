//! `kioku decisions` and `kioku.decisions`. The wire formats are tested in their own crate.

use kioku_test_support::*;

use crate::runners::{refusal, value};
use crate::support::*;

const KEY: &str = "the-typesafe-key-of-the-user";
const CAUSE: &str = r#"(decisions:choice :cause "What failed?" '(:test (:build "Compiling")))"#;

/// Picks the option that the state mentions.
fn mentioned() -> Decider {
    Decider::start(|asked| match asked.name.as_str() {
        "is_flaky" => Some("0.25"),
        "effort" => Some("1"),
        _ => ["red", "build", "test", "skip"].into_iter().find(|option| asked.state.contains(option)),
    })
}

fn failure(home: &TestHome, state: &str) -> Value {
    value(home, &format!("(handler-case (decisions:ask {state} {CAUSE}) (host-error (it) (host-error-code it)))"))
}

#[test]
fn a_back_end_is_selected_only_after_a_right_answer_and_keeps_its_key_and_its_texts() {
    let (decider, wrong) = (mentioned(), Decider::start(|_| Some("green")));
    let home = TestHome::without_model().with_env("TYPESAFE_BASE_URL", decider.origin()).with_config(&format!(
        "[decisions]\ntimeout_s = 120\nnimble = {{ url = '{}/x', model = 'n' }}",
        wrong.origin()
    ));
    let before = home.read(home.config_file());
    let refused = |home: &TestHome, name| {
        home.kioku(["decisions", "use", name, "--json"]).status(1).json()["error"]["code"].clone()
    };
    assert_eq!(failure(&home, "\"build\""), "DECISION_UNSUPPORTED");
    assert_eq!(refused(&home, "typesafe"), "DECISION_AUTH");
    let home = home.with_env("TYPESAFE_API_KEY", KEY);
    assert_eq!(refused(&home, "nimble"), "UNVERIFIED");
    assert_eq!((home.read(home.config_file()), decider.requests().len()), (before, 0));

    assert_contains(home.kioku(["decisions", "use"]).success().stdout, "jev-latest");
    assert_eq!((decider.authorizations(), wrong.authorizations()), (vec![Some(format!("Bearer {KEY}"))], vec![None]));
    assert_eq!(value(&home, r#"(shell-output "printf %s ${TYPESAFE_API_KEY-unset}")"#), "unset");
    for secret in [format!("{KEY:?}"), format!("(vector \"ghp_{}\")", "a1".repeat(18))] {
        assert_eq!(failure(&home, &secret), "DECISION_INVALID_INPUT");
    }
    decider.fail_with(Some(503));
    assert_eq!(failure(&home, "\"private words\""), "DECISION_UNAVAILABLE");

    let status = home.kioku(["decisions", "status", "--json"]).success();
    assert_eq!(status.json()["recent"][4]["error"], "DECISION_UNAVAILABLE");
    assert!(!status.stdout.contains("private") && !status.stdout.contains("cause"), "{}", status.stdout);
    assert_contains(home.kioku(["decisions", "status"]).success().stdout, "answered 1 of 1");
    let usage = home.kioku(["usage", "--json"]).json()["total"].clone();
    assert_eq!(json!([usage["calls"], usage["input"], usage["unknown"]["input"]]), json!([3, 200, 1]));

    home.configure("decisions.uses.lisp = false");
    assert_eq!(failure(&home, "\"build\""), "DECISION_UNSUPPORTED");
    assert_eq!(home.kioku(["decisions", "off", "--json"]).success().json()["backend"], "off");
    assert_eq!(decider.requests().len(), 2);
    home.configure(&format!("decisions.nimble.url = '{}/x?key=1'", wrong.origin()));
    assert_contains(home.kioku(["decisions", "status"]).status(2).stderr, "query or fragment");
}

#[test]
fn lisp_asks_classifies_and_has_a_restart_picked() {
    let decider = mentioned();
    let home = TestHome::without_model().with_config(&decider.config());
    let others = r#"(decisions:yes-no :is-flaky "Rerun?") (decisions:score :effort "Size?" '("Small" "Large"))"#;
    let form = format!(
        "(let ((result (decisions:ask (json-object :log \"build\") (list {CAUSE} {others}))))
           (map 'vector (lambda (name) (decisions:answer result name)) '(:cause :is-flaky :effort)))"
    );
    assert_eq!(value(&home, &form), json!(["build", 0.25, 1.0]));
    assert_eq!(decider.asked()[0].options, ["test", "build", "unsure"]);

    let classify = |items: &str| {
        let form = format!("(multiple-value-call #'vector (decisions:classify {items} \"Which?\" '(:test :build)))");
        serde_json::from_str::<Value>(value(&home, &format!("(to-json {form})")).as_str().unwrap()).unwrap()
    };
    assert_eq!(
        classify(r#"(list "test" "?" (make-string 300000 :initial-element #\x) "build")"#),
        json!([["test", false, false, "build"], [false, "insufficient", "DECISION_TOO_LARGE", false]])
    );
    decider.fail_with(Some(429));
    assert_eq!(classify(r#"(make-list 100 :initial-element "test")"#)[1], json!(vec!["DECISION_UNAVAILABLE"; 100]));
    assert!((8..=11).contains(&decider.requests().len()), "{}", decider.requests().len());
    decider.fail_with(None);

    let code = "(do-items (n '(1 0 4)) (/ 4 n))";
    let model = ScriptedModel::respond(move |request| match request.number {
        0 => calls("lisp_eval", json!({"code": code, "pause_on_error": true})),
        1 => calls("lisp_eval", json!({"code": "(decisions:pick-restart :goal \"skip what is bad\")"})),
        2 => calls("lisp_resume", request.last_tool_result()["value"].clone()),
        _ => says("Done."),
    });
    assert_contains(refusal(&home, "(decisions:pick-restart)"), "no evaluation of yours is paused");
    let only_restarts = "[decisions.uses]\nclassify = false\nskills = false\nmemories = false\nanswer_check = false";
    let home = TestHome::new(&model).with_config(&decider.config()).with_config(only_restarts);
    home.kioku(["exec", "divide"]).success();
    assert_eq!(model.request(3).last_tool_result()["value"], json!([4, 1]));
    assert_contains(&decider.asked().last().unwrap().state, "DIVISION-BY-ZERO");
}

#[test]
fn the_back_end_model_asks_the_check_role_once_and_checks_its_reply() {
    let model = ScriptedModel::start([says("```json\n{\"colour\": \"red\"}\n```")]);
    let home = TestHome::new(&model).with_config("roles.check = 'scripted/checker'");
    assert_eq!(home.kioku(["decisions", "use", "model", "--json"]).success().json()["model"], "scripted/checker");
    let probe = model.request(0);
    assert_eq!((probe.model(), probe.tool_names().len()), ("checker", 0));
    assert_contains(probe.body["response_format"].clone(), r#""enum":["green","red","unsure"]"#);

    model.push(says(r#"{"cause": "unsure"}"#));
    let abstained = value(&home, &format!("(json-get (decisions:ask \"x\" {CAUSE}) :answers :cause)"));
    assert_eq!(abstained, json!({"type": "abstained", "reason": "insufficient"}));
    for (step, code) in [
        (says(r#"{"cause": "weather"}"#), "DECISION_MALFORMED_RESPONSE"),
        (says("A test."), "DECISION_MALFORMED_RESPONSE"),
        (says("x".repeat(270_000)), "DECISION_TOO_LARGE"),
        (http_error(503, "busy"), "DECISION_UNAVAILABLE"),
        (
            http_body(307, "").header("location", format!("{}/chat/completions", model.base_url())),
            "DECISION_UNAVAILABLE",
        ),
    ] {
        model.push(step);
        assert_eq!(failure(&home, "\"x\""), code);
    }
    assert_eq!(model.request_count(), 7);
    home.configure("decisions.model_timeout_s = 1");
    model.push(says("late").stall());
    assert_eq!(failure(&home, "\"x\""), "DECISION_TIMEOUT");
    assert_eq!(home.kioku(["usage", "--json"]).json()["total"]["calls"], 8);
}

#[test]
fn lisp_calls_the_judge_with_no_back_end() {
    let home = TestHome::without_model();
    let variables = "'((retries 0 1 2) (mode :safe :fast) (is-live t nil))";
    let form = |claim: &str, more: &str| {
        let given =
            "'((implies (eq is-live t) (eq mode :safe)) (or (eq is-live t) (lt 5 retries)) (not (lt retries 2)))";
        format!("(decisions:judge {variables} {given} '{claim} {more})")
    };
    let entailed = value(&home, &form("(ne mode \"fast\")", ""));
    assert_eq!((&entailed["verdict"], entailed.get("counterexample")), (&json!("entailed"), None));
    assert_eq!(entailed["witness"], json!({"retries": 2, "mode": "safe", "is_live": true}));
    assert_eq!(value(&home, &form("(eq is-live nil)", ""))["verdict"], "refuted");
    assert_eq!(value(&home, &form("(and)", ":max-steps 1"))["verdict"], "resource_limit");
    assert_eq!(value(&home, "(decisions:judge '((x 1 2)) '() '(eq x 1))")["verdict"], "undetermined");
    assert_eq!(value(&home, "(decisions:judge '((x)) '() '(and))")["verdict"], "inconsistent");
    assert_contains(refusal(&home, &form("(eq speed 1)", "")), "is not a variable");
}

#[test]
fn a_decision_counts_towards_the_turns_tokens() {
    let asks = calls("lisp_eval", json!({"code": format!("(decisions:ask \"build\" {CAUSE})")}));
    let (decider, model) = (mentioned(), ScriptedModel::start([asks.usage(5, 0, 5)]));
    let home = TestHome::new(&model).with_config(&decider.config());
    let end = home.kioku(["exec", "--json", "--max-tokens", "100", "go"]).status(1).events().pop().unwrap();
    assert_contains(&end["error"]["message"], "--max-tokens 100");
    assert_eq!(model.request_count(), 1);
    assert_eq!(end["usage"]["input"], 5 + 100 * decider.requests().len());
}
