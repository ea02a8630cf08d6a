//! Whether a channel's agents are offered the shell, Lisp or both.

use kioku_test_support::*;

const QUESTION: &str = "Should agents in this channel use Lisp?";
const WORK: [&str; 4] = ["exec", "--channel", "work", "go"];
const NO_SBCL: &str = "lisp.sbcl = '/nonexistent/sbcl'";

fn home_on(model: &ScriptedModel, route: &str) -> TestHome {
    TestHome::new(model).with_config(&format!("lisp.route = '{route}'"))
}

/// The route that a request's tools amount to.
fn offered(request: &Request) -> &'static str {
    let tools = request.tool_names();
    match (tools.iter().any(|name| name == "exec"), tools.iter().any(|name| name.starts_with("lisp_"))) {
        (true, true) => "both",
        (false, true) => "only",
        (true, false) => "off",
        (false, false) => "neither",
    }
}

fn route(home: &TestHome, action: &str) -> Value {
    home.kioku(["lisp", "--json", "--route", action]).success().json()
}

fn waiting(home: &TestHome) -> Vec<Value> {
    home.kioku(["status", "--json"]).success().json()["waiting"].as_array().unwrap().clone()
}

fn writes(path: &str) -> Step {
    calls("write", json!({"path": path, "content": "x"}))
}

fn asked(home: &TestHome) -> Terminal {
    let terminal = home.terminal(WORK);
    terminal.wait_for(QUESTION);
    terminal.wait_for_ending("Your answer:");
    terminal
}

#[test]
fn by_default_the_shell_and_lisp_both_work() {
    let both = calls("exec", json!({"command": "touch a"})).and_call("lisp_eval", json!({"code": "(+ 1 2)"}));
    let model = ScriptedModel::start([both, says("Done.")]);
    let home = TestHome::new(&model);
    home.kioku(WORK).success();
    assert_eq!(offered(&model.request(0)), "both");
    assert_eq!((home.exists("a"), &model.request(1).last_tool_result()["value"]), (true, &json!(3)));
}

#[test]
fn only_refuses_exec_and_runs_commands_through_lisp() {
    let model = ScriptedModel::start([
        calls("exec", json!({"command": "touch direct"})),
        calls("lisp_eval", json!({"code": "(tools:exec :command \"touch through\")"})),
        says("Done."),
    ]);
    let home = home_on(&model, "only");
    home.kioku(WORK).success();
    assert_eq!(offered(&model.request(0)), "only");
    assert_eq!(model.request(1).last_tool_result()["error"]["code"], "DENIED");
    assert_eq!((home.exists("direct"), home.exists("through")), (false, true));
}

#[test]
fn a_broken_worker_does_not_bring_exec_back() {
    let model = ScriptedModel::start([
        calls("lisp_eval", json!({"code": "1"})),
        calls("exec", json!({"command": "touch direct"})),
        says("Stuck."),
    ]);
    let home = home_on(&model, "only").with_config(NO_SBCL);
    home.kioku(WORK).success();
    let codes = [1, 2].map(|number| model.request(number).last_tool_result()["error"]["code"].clone());
    assert_eq!(codes, ["LISP_UNAVAILABLE", "DENIED"]);
    assert!(model.requests().iter().all(|request| offered(request) == "only"));
    assert!(!home.exists("direct"));
}

#[test]
fn off_needs_no_sbcl_and_says_nothing_of_lisp() {
    let both = calls("exec", json!({"command": "touch a"})).and_call("lisp_eval", json!({"code": "1"}));
    let model = ScriptedModel::start([both, says("Done."), says("ready")]);
    let home = home_on(&model, "off").with_config(NO_SBCL);
    home.kioku(["exec", "go"]).success();
    assert!(home.exists("a"));
    assert!(!model.request(0).body.to_string().to_lowercase().contains("lisp"));
    assert_eq!(model.request(1).last_tool_result()["error"]["code"], "UNKNOWN_TOOL");

    assert_eq!(home.kioku(["status", "--json"]).success().json()["workers"], json!([]));
    home.kioku(["doctor"]).success();
    assert_eq!(route(&home, "status")["route"], "off");
}

#[test]
fn ask_asks_at_the_first_change_once_for_each_channel_and_remembers_across_a_restart() {
    let model = ScriptedModel::start([calls("read", json!({"path": "notes"})), says("Read.")]);
    let home = home_on(&model, "ask").with_file("notes", "text");
    home.kioku(WORK).success();

    model.extend([writes("a"), writes("b"), says("Done.")]);
    let mut terminal = asked(&home);
    assert!(!home.exists("a"));
    terminal.send_line("2");
    assert_eq!(terminal.wait(), 0);
    assert_eq!(terminal.text().matches(QUESTION).count(), 1);
    assert!(home.exists("a") && home.exists("b"));

    home.kioku(["server", "stop"]).success();
    model.extend([writes("c"), says("Done.")]);
    home.kioku(WORK).success();
    assert_eq!((offered(&model.last_request()), home.exists("c")), ("only", true));

    model.push(writes("d"));
    let unattended = home.kioku(["exec", "--channel", "other", "go"]).status(3);
    assert!(unattended.stderr.contains("lisp.route") && !home.exists("d"), "{unattended}");
}

#[test]
fn a_question_that_nobody_sees_stays_pending() {
    let model = ScriptedModel::start([writes("a"), says("Done.")]);
    let home = home_on(&model, "ask");
    drop(asked(&home));
    let question = waiting(&home).remove(0);
    assert_eq!((&route(&home, "status")["route"], home.exists("a")), (&json!("ask"), false));

    home.kioku(["answer", question["id"].as_str().unwrap(), "off"]).success();
    assert_eq!((offered(&model.wait_for_request(1)), home.exists("a")), ("off", true));
}

#[test]
fn cancelling_the_question_ends_the_attempt_keeps_the_work_and_chooses_nothing() {
    let model = ScriptedModel::start([calls("read", json!({"path": "notes"})), writes("a")]);
    let home = home_on(&model, "ask").with_file("notes", "what was learned");
    let mut terminal = asked(&home);
    terminal.send(key::CTRL_C);
    assert_eq!(terminal.wait(), 130);
    assert_eq!(route(&home, "status"), json!({"channel": "work", "route": "ask", "chosen": false}));
    assert!(waiting(&home).is_empty() && !home.exists("a"));

    model.extend([writes("a"), says("Done.")]);
    let mut terminal = asked(&home);
    assert!(model.request(2).extends(&model.request(1)));
    assert!(model.request(2).tool_results()[0].contains("what was learned"));
    terminal.send_line("both");
    assert_eq!((terminal.wait(), home.exists("a")), (0, true));
}

#[test]
fn choosing_a_route_answers_the_pending_question() {
    let model = ScriptedModel::start([writes("a"), says("Done.")]);
    let home = home_on(&model, "ask");
    let mut terminal = asked(&home);
    route(&home, "only");
    assert_eq!((terminal.wait(), offered(&model.request(1))), (0, "only"));
}

#[test]
fn a_route_chosen_while_the_model_thinks_is_not_asked_for() {
    let gate = Gate::new();
    let model = ScriptedModel::start([writes("a").held(&gate), says("Done.")]);
    let home = home_on(&model, "ask");
    let running = home.spawn(WORK);
    model.wait_for_request(0);
    route(&home, "disable");
    gate.open();
    running.wait().success();
    assert_eq!((offered(&model.request(1)), home.exists("a")), ("off", true));
}

#[test]
fn the_command_changes_one_channels_route() {
    let model = ScriptedModel::respond(|_| says("Done."));
    let home = TestHome::new(&model);
    let turn_in = |channel: &str| {
        home.kioku(["exec", "--channel", channel, "go"]).success();
        offered(&model.last_request())
    };
    assert_eq!(route(&home, "status"), json!({"channel": null, "route": "both", "chosen": false}));
    assert!(home.kioku(["lisp", "--route", "off"]).status(1).stderr.contains("lisp.route"));

    assert_eq!([turn_in("other"), turn_in("work")], ["both", "both"]);
    let changes = [("disable", "off"), ("enable", "both"), ("only", "only"), ("enable", "only"), ("both", "both")];
    for (action, expected) in changes {
        assert_eq!(route(&home, action), json!({"channel": "work", "route": expected, "chosen": true}));
        assert_eq!(turn_in("work"), expected);
    }
    assert_eq!(
        home.kioku(["lisp", "--route", "off", "--channel", "other"]).success().stdout,
        "#other: off (no Lisp)\n"
    );
    assert_eq!([turn_in("work"), turn_in("other")], ["both", "off"]);

    home.configure("lisp.route = 'only'");
    assert_eq!(route(&home, "enable")["route"], "only");
    home.kioku(["lisp", "--route", "off", "--channel", "absent"]).status(1);
}

#[test]
fn lean_tools_fit_in_4_kb_and_reach_everything_through_lisp() {
    let code = r#"(tools:read :path "a.py") (tools:edit :path "a.py" :old-text "x" :new-text "y")"#;
    for api in Api::ALL {
        let model = ScriptedModel::start([calls("lisp_eval", serde_json::json!({"code": code})), says("Done.")]);
        let home = TestHome::with_api(&model, api).with_config("tools = 'lean'").with_file("a.py", "x\n");
        home.kioku(["exec", "hi"]).success();
        let first = model.request(0);
        assert!(first.raw.len() < 4000, "{} bytes", first.raw.len());
        assert!(first.tool_names().iter().all(|name| name.starts_with("lisp_")));
        assert!(first.system().contains("exec result"));
        assert_eq!(home.read("a.py"), "y\n");

        model.push(says("Hello."));
        home.configure("lisp.route = 'off'");
        home.kioku(["exec", "hi"]).success();
        assert!(model.last_request().tool_names().contains(&"exec".into()));
    }
}
