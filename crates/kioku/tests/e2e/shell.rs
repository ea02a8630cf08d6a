//! `exec` and `result`. The sandbox's own edge cases are tested in `kioku-sandbox`.

use kioku_test_support::*;

use crate::support::*;

fn last_op(request: &Request) -> Value {
    request.last_tool_result()["op"].clone()
}

#[test]
fn a_command_returns_when_its_shell_exits() {
    let sleep = Sleep::new();
    let model = script([
        ("exec", json!({ "command": format!("{sleep} & echo up") })),
        ("exec", json!({ "command": format!("setsid {sleep} & echo up; exit 3") })),
        ("exec", json!({"command": "(while :; do echo more; sleep 0.01; done) & echo up"})),
    ]);
    let home = TestHome::new(&model);
    home.kioku(["exec", "go"]).success();
    let results = results(&model);
    assert_eq!(results.iter().map(|result| result["exit_code"].clone()).collect::<Vec<_>>(), [0, 3, 0]);
    results.iter().for_each(|result| assert_contains(&result["output"], "up"));

    eventually(|| sleep.running() == 2);
    home.kioku(["server", "stop"]).success();
    assert_eq!(sleep.running(), 0);
}

#[test]
fn a_timeout_ends_the_whole_tree_and_keeps_the_output() {
    let sleep = Sleep::new();
    let model =
        script([("exec", json!({"command": format!("echo begun; setsid {sleep} & {sleep} | cat"), "timeout_s": 2}))]);
    let home = TestHome::new(&model);
    home.kioku(["exec", "go"]).success();
    let result = &results(&model)[0];
    assert_eq!(
        (&result["state"], &result["timed_out"], &result["output"]),
        (&json!("FAILED"), &json!(true), &json!("begun\n"))
    );
    assert_eq!(sleep.running(), 0);
}

#[test]
fn nothing_waits_for_a_person_and_signals_are_as_usual() {
    let model = script([
        ("exec", json!({"command": "cat; test -t 0 || test -t 1 || echo no terminal"})),
        ("exec", json!({"command": "echo x > a && git add a && git commit"})),
        ("exec", json!({"command": "git commit -qm Add && git log --format=%s -1"})),
        ("exec", json!({"command": "yes | head -1"})),
    ]);
    TestHome::new(&model).with_file("b", "").with_git().with_env("EDITOR", "vim").kioku(["exec", "go"]).success();
    let results = results(&model);
    assert_eq!(results[1]["state"], "FAILED");
    assert_eq!([0, 2, 3].map(|at| results[at]["output"].clone()), ["no terminal\n", "Add\n", "y\n"]);
}

#[test]
fn a_flood_is_shortened_and_can_be_paged() {
    let model = ScriptedModel::respond(|request| match request.tool_results().len() {
        0 => shell("head -c 200000000 /dev/zero | tr '\\0' x"),
        1 => shell("seq 100000"),
        2 => calls("result", json!({"op": last_op(request), "offset": 288_888, "limit": 12})),
        _ => says("Done."),
    });
    let home = TestHome::new(&model);
    home.kioku(["exec", "go"]).success();

    assert!(model.last_request().tool_results().iter().all(|result| result.len() <= 16 << 10));
    let results = results(&model);
    let numbers = results[1]["output"].as_str().unwrap();
    assert!(numbers.starts_with("1\n2\n") && numbers.ends_with("99999\n100000\n"));
    assert_contains(numbers, "`result` with this op and offset");
    assert_eq!((&results[2]["output"], &results[2]["next_offset"]), (&json!("50000\n50001\n"), &json!(288_900)));

    let flood = home.kioku(["show", "--json", results[0]["op"].as_str().unwrap()]).success().json();
    assert_eq!(flood["receipt"]["output_bytes"], 200_000_000);
    assert!(((8 << 20) - 1024..(8 << 20) + 1024).contains(&flood["output"]["output"].as_str().unwrap().len()));
}

#[test]
fn jobs_can_be_listed_fed_collected_and_stopped() {
    let sleep = Sleep::new();
    let command = sleep.to_string();
    let model = ScriptedModel::respond(move |request| {
        let op = |at: usize| serde_json::from_str::<Value>(&request.tool_results()[at]).unwrap()["op"].clone();
        match request.tool_results().len() {
            0 => calls("exec", json!({"command": "tr a-z A-Z", "background": true})),
            1 => calls("exec", json!({"command": command, "background": true})),
            2 => calls("result", json!({})),
            3 => calls("result", json!({"op": op(0), "input": "hello\n"})),
            4 => calls("result", json!({"op": op(0), "input": "", "wait_s": 200})),
            5 => calls("result", json!({"op": op(1), "stop": true})),
            _ => says("Done."),
        }
    });
    let home = TestHome::new(&model);
    home.kioku(["exec", "go"]).success();

    let results = results(&model);
    assert_eq!(results[2]["jobs"].as_array().unwrap().len(), 2);
    assert_eq!([3, 4, 5].map(|at| results[at]["state"].clone()), ["RUNNING", "SUCCEEDED", "CANCELLED"]);
    assert_eq!((&results[4]["output"], sleep.running()), (&json!("HELLO\n"), 0));
    assert!(!model.last_request().user_texts().concat().contains("Job "), "a collected job needs no notice");
}

#[test]
fn a_job_outlives_its_turn_and_tells_its_agent_when_it_ends() {
    let job = json!({"command": "while [ ! -e go ]; do sleep 0.02; done; echo built; exit 4", "background": true});
    let model = ScriptedModel::start([calls("exec", job), says("Started."), says("It failed.")]);
    let home = TestHome::new(&model);
    home.kioku(["exec", "--channel", "build", "go"]).success();
    assert_eq!(home.kioku(["status", "--json"]).json()["jobs"][0]["agent"], "build");

    home.write("go", "");
    assert_contains(model.wait_for_request(2).last_user_text(), "FAILED, exit code 4. Its output ends:\nbuilt");
}

#[test]
fn the_sandbox_guards_what_lies_outside_and_says_how_to_ask() {
    let model = ScriptedModel::start([]);
    let home = TestHome::new(&model).with_file("a", "").with_git();
    let outside = home.outside().join("x");
    model.extend([
        shell(&format!("echo x > {}", outside.display())),
        shell("echo x > .git/hooks/pre-commit"),
        shell("cat $KIOKU_HOME/config.toml"),
        says("Done."),
    ]);
    home.kioku(["exec", "go"]).success();

    let results = results(&model);
    assert!(results.iter().all(|result| result["state"] == "FAILED"), "{results:?}");
    assert_contains(&results[0]["hint"], "`writes`");
    assert!(!outside.exists() && !home.exists(".git/hooks/pre-commit"));
}
