//! The user's commands around tool calls and at the end of a turn.

use kioku_test_support::*;

use crate::support::{Sleep, assert_contains, results, script};

const GUARD: &str = r#"
[[hooks.before_tool]]
tools = ["exec"]
command = '''if grep -q '"command":"touch no'; then echo Not that one >&2; exit 2; fi'''
"#;

#[test]
fn hooks_see_each_call_and_lisp_is_no_way_round_one_that_refuses() {
    let model = script([
        ("exec", json!({ "command": "touch no" })),
        ("lisp_eval", json!({ "code": "(kioku.tools:exec :command \"touch no\")" })),
        ("lisp_eval", json!({ "code": "(run '(\"touch\" \"no\"))" })),
        ("exec", json!({ "command": "touch yes" })),
        ("write", json!({ "path": "a.txt", "content": "a" })),
    ]);
    let home = TestHome::new(&model).with_config(GUARD).with_config(
        "hooks.after_tool = [{ tools = ['write'], command = 'cat > after.json; echo Line too short; exit 1' }]
         hooks.turn_end = [{ command = 'cat > end.json' }]",
    );
    let run = home.kioku(["exec", "--channel", "work", "go"]).success();

    let results = results(&model);
    results[..3].iter().for_each(|result| assert_contains(result, "exited with 2: Not that one"));
    assert!(!home.exists("no") && home.exists("yes"));
    assert_contains(&results[4]["hook"], "Line too short");
    assert_contains(&run.stderr, "exited with 1: Line too short");
    let [after, end] = ["after.json", "end.json"].map(|file| home.read(file).parse::<Value>().unwrap());
    assert_eq!([&after["event"], &after["tool"], &after["channel"]], ["after_tool", "write", "work"]);
    assert_eq!([&after["arguments"]["path"], &after["result"]["state"]], ["a.txt", "SUCCEEDED"]);
    assert_eq!([&end["event"], &end["status"], &end["text"]], ["turn_end", "completed", "Done."]);
}

#[test]
fn a_repositorys_hook_joins_the_users_once_trusted_and_one_that_hangs_refuses() {
    let sleep = Sleep::new();
    let theirs = format!("hooks.before_tool = [{{ tools = ['write'], command = '{sleep} & {sleep}', timeout_s = 1 }}]");
    let home = TestHome::without_model().with_config(GUARD).with_file(".kioku/config.toml", theirs);
    let lisp = |code: &str| {
        let run = home.kioku(["lisp", code]);
        run.stdout + &run.stderr
    };
    lisp("(kioku.tools:write :path \"early\" :content \"x\")");
    home.kioku(["trust"]).success();
    // More than a pipe holds, for a hook that reads none of it.
    let late = lisp("(kioku.tools:write :path \"late\" :content (make-string 200000 :initial-element #\\x))");
    assert_contains(late, "did not finish in 1 s");
    assert!(home.exists("early") && !home.exists("late"));
    assert_eq!(sleep.running(), 0);
    assert_contains(lisp("(kioku.tools:exec :command \"touch no\")"), "Not that one");

    home.configure("hooks.after_tool = [{ tools = ['exce'], command = 'true' }]");
    assert_contains(home.kioku(["lisp", "1"]).status(2).stderr, "`exce`, which is no tool");
}
