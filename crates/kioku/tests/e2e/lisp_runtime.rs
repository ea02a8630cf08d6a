//! The Lisp tools as a model and a person use them. The runtime's own edge cases are tested in `kioku-lisp`.

use kioku_client::{Client, Endpoint};
use kioku_protocol::Code;
use kioku_protocol::server::Hello;
use kioku_protocol::turn::CallTool;
use kioku_test_support::{ScriptedModel, Signal, TestHome, Value, calls, eventually, json, says};

struct Agents {
    home: TestHome,
    model: ScriptedModel,
}

impl Agents {
    fn new() -> Self {
        let model = ScriptedModel::start([]);
        Self { home: TestHome::new(&model), model }
    }

    /// One turn with one tool call. Gives the result as the model got it.
    fn text_of(&self, options: &[&str], tool: &str, arguments: Value) -> String {
        self.model.push(calls(tool, arguments));
        self.model.push(says("Done."));
        self.home.kioku(["exec", "go"].iter().chain(options)).success();
        let text = self.model.last_request().last_tool_text();
        assert!(text.len() <= 16 << 10, "{} bytes", text.len());
        text
    }

    fn call_with(&self, options: &[&str], tool: &str, arguments: Value) -> Value {
        serde_json::from_str(&self.text_of(options, tool, arguments)).unwrap()
    }

    fn call(&self, tool: &str, arguments: Value) -> Value {
        self.call_with(&["--channel", "work"], tool, arguments)
    }

    fn eval(&self, code: &str) -> Value {
        self.call("lisp_eval", json!({ "code": code }))
    }
}

fn lisp(home: &TestHome, code: &str) -> Value {
    home.kioku(["lisp", "--json", code]).json()
}

fn connect(home: &TestHome) -> Client {
    let hello = Hello { directory: home.workspace(), env: Default::default(), attended: false };
    Endpoint::new(&home.kioku_home().join("data/run")).join(&hello).unwrap().unwrap().0
}

#[track_caller]
fn assert_has(value: &Value, part: &str) {
    assert!(value.to_string().contains(part), "{part:?} is not in {value}");
}

#[test]
fn a_helper_defined_in_one_turn_drives_journalled_tools_in_the_next() {
    let agents = Agents::new();
    let defined = agents
        .eval("(defun shout (path) (json-get (tools:exec :command (format nil \"tr a-z A-Z < ~a\" path)) :output))");
    assert_eq!(
        (&defined["status"], &defined["generation"], &defined["value"]),
        (&json!("ok"), &json!(1), &json!("SHOUT"))
    );

    let used = agents.eval(r#"(kioku.tools:write :path "a" :content "x y") (tools:edit :path "a" :old-text "y" :new_text "z") (shout "a")"#);
    assert_eq!((&used["value"], agents.home.read("a").as_str()), (&json!("X Z"), "x z"));
    assert_eq!((&used["changes"][1]["path"], &used["changes"][1]["state"]), (&json!("a"), &json!("APPLIED")));

    let command = &agents.home.kioku(["log", "--json"]).success().json()[0];
    assert_eq!((&command["kind"], &command["parent"]), (&json!("exec"), &used["op"]));
    let shown = agents.home.kioku(["show", "--json", command["op"].as_str().unwrap()]).success().json();
    assert_eq!(shown["intent"]["generation"], 1);
}

#[test]
fn a_worker_reaches_the_project_only_through_the_tools() {
    let home =
        TestHome::without_model().with_file("notes.txt", "private").with_env("OPENAI_API_KEY", "a-key-for-nobody");
    for path in [home.path("notes.txt"), home.config_file()] {
        assert_has(&lisp(&home, &format!("(open {path:?})"))["error"], "only the scratch folder");
    }
    assert_eq!(lisp(&home, "(uiop:getenv \"OPENAI_API_KEY\")")["value"], "NIL");
    assert_has(&lisp(&home, "(tools:read :path \"notes.txt\")")["value"], "private");
    assert_eq!(lisp(&home, &format!("(tools:read :path {:?})", home.config_file()))["error"]["code"], "DENIED");
    assert_eq!(lisp(&home, "(tools:lisp-eval :code \"1\")")["error"]["code"], "DENIED");
    assert_eq!(lisp(&home, "(tools:lisp-status :action :reset)")["error"]["code"], "DENIED");
    assert_has(&lisp(&home, "(tools:lisp-describe :symbol \"tools:exec\")")["value"], ":command (string, required)");
}

#[test]
fn proposals_apply_as_one_batch_or_not_at_all() {
    let agents = Agents::new();
    agents.home.write("old", "1");
    let proposals = r#"(propose-write "dir/new" "2") (propose-delete "old")"#;
    assert_has(&agents.eval(&format!("{proposals} (error \"late\")"))["notices"], "dropped");
    let refused = agents.eval(&format!("{proposals} (propose-delete \"missing\")"));
    assert_eq!((&refused["status"], &refused["error"]["code"]), (&json!("error"), &json!("NOT_FOUND")));
    let outside = agents.home.outside().join("file");
    let unapproved = agents.eval(&format!("{proposals} (propose-write {outside:?} \"\")"));
    assert_eq!((&unapproved["status"], &unapproved["changes"][0]["state"]), (&json!("error"), &json!("NOT_APPLIED")));
    assert!(agents.home.exists("old") && !agents.home.exists("dir") && !outside.exists());

    let changes = &agents.eval(proposals)["changes"];
    assert_eq!(
        (&changes[1]["path"], &changes[1]["state"], &changes[1]["op"]),
        (&json!("old"), &json!("APPLIED"), &changes[0]["op"])
    );
    assert!(agents.home.read("dir/new") == "2" && !agents.home.exists("old"));

    agents.home.write("dir/new", "by hand");
    assert_eq!(agents.eval("(propose-write \"dir/new\" \"3\")")["error"]["code"], "STALE_FILE");
}

#[test]
fn inputs_come_from_the_workspace_or_this_channels_attachments() {
    let agents = Agents::new();
    agents.home.write("data/a.txt", "inside");
    let outside = agents.home.outside().join("b.txt");
    std::fs::write(&outside, "attached").unwrap();
    std::os::unix::fs::symlink(&outside, agents.home.path("link")).unwrap();
    let outside = outside.to_str().unwrap();
    let read = |options: &[&str], name: &str| {
        let code = format!("(uiop:read-file-string (input-path {name:?}))");
        agents.call_with(options, "lisp_eval", json!({ "code": code, "inputs": [name] }))
    };

    let inside = read(&["--channel", "work"], "data/a.txt");
    assert_eq!((&inside["value"], &inside["inputs"][0]["size"]), (&json!("inside"), &json!(6)));
    for name in [outside, "link", "../anything"] {
        assert_eq!(read(&["--channel", "work"], name)["error"]["code"], "DENIED", "{name}");
    }
    assert_eq!(read(&["--channel", "work", "--attach", outside], outside)["value"], "attached");
    assert_eq!(read(&["--channel", "other"], outside)["error"]["code"], "DENIED");
}

#[test]
fn a_long_result_is_shortened_saved_whole_and_private() {
    let agents = Agents::new();
    let code = "(dotimes (n 3000) (format t \"記憶 ~d~%\" n)) (map 'vector (lambda (n) (json-object :n n)) (alexandria:iota 5000))";
    let short = agents.eval(code);
    assert_has(&short["stdout"], "lisp_inspect pointer /stdout");
    assert_eq!(short["value"][0], json!({ "n": 0 }));

    let (mut joined, mut offset) = (String::new(), json!(0));
    while !offset.is_null() {
        let page = agents.call("lisp_inspect", json!({ "op": short["op"], "section": "stdout", "offset": offset }));
        joined += page["text"].as_str().unwrap();
        offset = page["next_offset"].clone();
    }
    assert_eq!(joined, (0..3000).map(|n| format!("記憶 {n}\n")).collect::<String>());
    for arguments in [
        json!({ "op": short["op"], "pointer": "/value/4999/n" }),
        json!({ "op": short["op"], "section": "value", "pointer": "/4999/n" }),
        json!({ "ref": short["ref"], "pointer": "/4999/n" }),
    ] {
        assert_eq!(agents.call("lisp_inspect", arguments)["text"], "4999");
    }
    for arguments in [json!({ "op": short["op"] }), json!({ "ref": short["ref"] })] {
        assert_eq!(agents.call_with(&["--channel", "other"], "lisp_inspect", arguments)["error"]["code"], "NOT_FOUND");
    }
}

#[test]
fn a_compiler_error_is_lifted_out_of_the_middle_of_a_log() {
    let agents = Agents::new();
    agents.home.write("bad.c", "int main(void) { return missing; }\n");
    let command = "seq 9000; cc -fsyntax-only bad.c; status=$?; seq 9000; exit $status";

    let direct = agents.call("exec", json!({ "command": command }));
    assert!(!direct["output"].to_string().contains("missing"));
    let error = &direct["diagnostics"][0];
    let page = agents.call("result", json!({ "op": direct["op"], "offset": error["offset"], "limit": 10 }));
    assert_has(&error["message"], "missing");
    assert_eq!(page["output"], "bad.c:1:25");

    let through_lisp = agents.eval(&format!("(tools:exec :command {command:?})"));
    let error = &through_lisp["diagnostics"][0];
    let arguments =
        json!({ "op": through_lisp["op"], "pointer": error["pointer"], "offset": error["offset"], "limit": 10 });
    assert_eq!(agents.call("lisp_inspect", arguments)["text"], "bad.c:1:25");
}

#[test]
fn a_repeated_call_id_gives_the_saved_result_and_runs_nothing() {
    let home = TestHome::without_model();
    lisp(&home, "(defvar *runs* 0)");
    let mut client = connect(&home);
    let mut call = |code: &str| {
        client.call(&CallTool {
            name: "lisp_eval".into(),
            arguments: json!({ "code": code }),
            call_id: Some("one".into()),
        })
    };

    let first = call("(incf *runs*)").unwrap();
    assert_eq!(call("(incf *runs*)").unwrap(), first);
    assert_eq!(call("(incf *runs* 2)").unwrap_err().code, Code::Conflict);
    home.configure("journal.result_days = 0");
    assert_eq!(call("(incf *runs*)").unwrap_err().code, Code::ResultExpired);
    assert_eq!(lisp(&home, "*runs*")["value"], 1);
}

#[test]
fn a_paused_loop_is_fixed_and_goes_on_without_repeating_its_effects() {
    let agents = Agents::new();
    let code = r#"(defun label (n) (/ 6 (- 3 n)))
        (do-items (n '(1 2 3 4)) (tools:exec :command (format nil "echo ~a >> log" (label n))) n)"#;
    let paused = agents.call("lisp_eval", json!({ "code": code, "pause_on_error": true }));
    assert_eq!((&paused["status"], &paused["restarts"][0]["name"]), (&json!("paused"), &json!("retry")));
    assert_eq!(agents.call("lisp_status", json!({}))["paused"], paused["op"]);

    let resume = json!({ "op": paused["op"], "restart": "retry", "code": "(defun label (n) (- n))" });
    assert_eq!(agents.call_with(&["--channel", "other"], "lisp_resume", resume.clone())["error"]["code"], "NOT_FOUND");
    assert_eq!(agents.call("lisp_resume", resume)["value"], json!([1, 2, 3, 4]));
    assert_eq!(agents.home.read("log"), "3\n6\n-3\n-4\n");
}

#[test]
fn status_starts_nothing_pages_by_ten_and_resets() {
    let agents = Agents::new();
    let untouched = agents.call("lisp_status", json!({}));
    assert_eq!(untouched, json!({ "worker": "stopped", "generation": 0, "definitions": [], "operations": [] }));
    assert_eq!(agents.home.kioku(["status", "--json"]).success().json()["workers"], json!([]));

    let ops: Vec<Value> = (0..11).map(|n| agents.eval(&format!("(defun f () {n})"))["op"].clone()).collect();
    let first = agents.call("lisp_status", json!({}));
    assert_eq!(
        (&first["worker"], &first["definitions"], &first["operations"][0]["op"]),
        (&json!("idle"), &json!(["f"]), &ops[10])
    );
    let second = agents.call("lisp_status", json!({ "offset": first["next_offset"] }));
    assert_eq!((&second["operations"][0]["op"], &second["next_offset"]), (&ops[0], &Value::Null));

    let reset = agents.call("lisp_status", json!({ "action": "reset" }));
    assert_eq!((&reset["worker"], &reset["definitions"]), (&json!("stopped"), &json!([])));
    assert_has(&agents.eval("(f)")["notices"], "was reset");
}

#[test]
fn describe_and_warnings_reach_the_model() {
    let agents = Agents::new();
    let defined = agents.eval("(defun mine (unused) \"Does my thing.\" 1)");
    assert_has(&defined["diagnostics"], "UNUSED is defined but never used");
    let describe = |arguments| agents.text_of(&["--channel", "work"], "lisp_describe", arguments);
    assert!(describe(json!({})).contains("kioku.tools"));
    assert!(describe(json!({ "symbol": "kioku.user" })).contains("(mine unused)  Does my thing."));
}

#[test]
fn a_one_shot_run_frees_its_worker_and_the_cap_names_who_holds_one() {
    let agents = Agents::new();
    agents.home.configure("[lisp]\nmax_workers = 1\n");
    assert_eq!(agents.call_with(&[], "lisp_eval", json!({ "code": "1" }))["value"], 1);
    assert_eq!(agents.eval("2")["value"], 2);
    let refused = lisp(&agents.home, "3");
    assert_eq!(refused["error"]["code"], "WORKER_LIMIT");
    assert_has(&refused["error"]["message"], "#work");

    let stop = json!({ "action": "stop", "agent": agents.home.kioku(["log", "--json"]).json()[1]["agent"] });
    assert_eq!(agents.call_with(&["--channel", "other"], "lisp_status", stop.clone())["error"]["code"], "DENIED");
    connect(&agents.home).call(&CallTool { name: "lisp_status".into(), arguments: stop, call_id: None }).unwrap();
    assert_eq!(lisp(&agents.home, "3")["value"], 3);
}

#[test]
fn an_interrupt_ends_the_command_in_progress_and_keeps_the_heap() {
    let home = TestHome::without_model();
    let running =
        home.spawn(["lisp", "--json", "(defvar *kept* 1) (tools:exec :command \"touch started; sleep 600\")"]);
    eventually(|| home.exists("started"));
    running.signal(Signal::INT);
    assert_eq!(running.wait().json()["status"], "cancelled");
    let log = home.kioku(["log", "--json"]).success().json();
    assert_eq!(
        (&log[0]["kind"], &log[0]["state"], &log[1]["state"]),
        (&json!("exec"), &json!("CANCELLED"), &json!("CANCELLED"))
    );
    assert_eq!(lisp(&home, "*kept*")["value"], 1);
}

#[test]
fn definitions_outlive_the_server() {
    let home = TestHome::without_model();
    lisp(&home, "(defun kept () 7)");
    home.kill_server();
    let result = lisp(&home, "(restore-definitions) (kept)");
    assert_eq!((&result["value"], &result["generation"]), (&json!(7), &json!(2)));
    assert_has(&result["notices"], "ended with the server");
}

#[test]
fn after_three_crashes_a_worker_waits_for_recover_and_its_definitions_come_back() {
    let agents = Agents::new();
    let crashes = (0..3).map(|_| calls("lisp_eval", json!({ "code": "(defun kept () 7) (sb-ext:exit :abort t)" })));
    agents.model.extend(crashes);
    let refused = agents.eval("1");
    assert_eq!(refused["error"]["code"], "LISP_UNAVAILABLE");
    assert_has(&refused["error"]["hint"], "kioku recover");
    let worker = agents.home.kioku(["status", "--json"]).success().json()["workers"][0].clone();
    assert_eq!(worker["state"], "halted");
    assert_eq!(lisp(&agents.home, "(defvar *mine* 1) *mine*")["value"], 1);

    let recovered = agents.home.kioku(["recover", "--json"]).success().json();
    assert_eq!(recovered["workers"], json!([agents.home.kioku(["log", "--json"]).json()[1]["agent"]]));
    let result = agents.eval("(restore-definitions) (kept)");
    assert_eq!((&result["value"], &result["generation"]), (&json!(7), &json!(4)));
    assert_has(&result["notices"], "crashed");
    assert_eq!(lisp(&agents.home, "*mine*")["value"], 1);
}

#[test]
fn cancel_ends_an_evaluation_or_a_pause_and_keeps_the_heap() {
    let agents = Agents::new();
    let running = agents.home.spawn(["lisp", "(defvar *kept* 1) (write-line \"begun\") (loop (sleep 1))"]);
    running.wait_for_stdout("begun");
    let paused = agents.call("lisp_eval", json!({ "code": "(defvar *kept* 2) (break)", "pause_on_error": true }));
    agents.home.kioku(["cancel"]).success();

    running.wait().status(130);
    let resumed = agents.call("lisp_resume", json!({ "op": paused["op"], "restart": "continue" }));
    assert_has(&resumed["error"]["message"], "is not paused");
    assert_eq!([&lisp(&agents.home, "*kept*")["value"], &agents.eval("*kept*")["value"]], [1, 2]);
}

#[test]
fn the_largest_heap_that_may_be_configured_works() {
    let home = TestHome::without_model().with_config("lisp.heap_mb = 65536");
    assert_eq!(lisp(&home, "(sb-ext:gc :full t) (+ 1 2)")["value"], 3);
}
