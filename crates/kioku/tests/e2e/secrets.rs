//! What an operation records, and what it never does.

use std::path::PathBuf;

use kioku_test_support::*;

use crate::planted_key::files_holding;
use crate::support::*;

// In parts, so that kioku can write this file.
const MARKER: &str = concat!("[REDACTED", " by kioku]");
const TOKEN: &str = concat!("ghp", "_Zq8Lw3Xn5Rt7Vb1Md9Kc2Hf4Js6Pg0YaTeUi");

/// Of no known shape.
const KEY: &str = "w9Tq4zLm7Xc2Vb8Nk5Hd3Fs6Jg1Rp0Ya";
const HEADER: &str = "u2Ek7Oi4Bn9Qw1Zx";

fn home_with_keys(model: &ScriptedModel) -> TestHome {
    let headers = format!("{{ X-Gateway = 'Bearer {HEADER}', X-Title = 'an ordinary title' }}");
    TestHome::new(model)
        .with_config(&format!("[providers.scripted]\napi_key_env = 'PLANTED'\nheaders = {headers}"))
        .with_env("PLANTED", KEY)
        .with_file("keys.txt", format!("key {KEY}\nheader {HEADER}\nan ordinary title\n"))
}

/// In no request, and in none of kioku's files but the exact copies and the user's own settings.
#[track_caller]
fn assert_nowhere(home: &TestHome, model: &ScriptedModel, secret: &str) {
    let may_hold = ["data/file-backups", "data/snapshots", "config.toml"].map(|path| home.kioku_home().join(path));
    let mut files = files_holding(&home.kioku_home(), secret);
    files.retain(|file| !may_hold.iter().any(|allowed| file.starts_with(allowed)));
    assert_eq!(files, [] as [PathBuf; 0], "{secret}");
    model.requests().iter().for_each(|request| assert!(!request.raw.contains(secret), "{}", request.raw));
}

fn show(home: &TestHome, op: &Value) -> Value {
    home.kioku(["show", "--json", op.as_str().unwrap()]).success().json()
}

#[test]
fn a_held_key_reaches_neither_the_model_nor_the_disk() {
    let lisp = |code: &str| ("lisp_eval", json!({ "code": code }));
    let joined = format!("(concatenate 'string {:?} {:?} {:?})", &KEY[..11], &KEY[11..22], &KEY[22..]);
    let model = script([
        ("read", json!({"path": "keys.txt"})),
        ("read", json!({"path": "long.txt"})),
        ("search", json!({"pattern": "^key|^header"})),
        ("exec", json!({"command": "cat keys.txt; echo \"[$PLANTED]\"; cp keys.txt copy.txt"})),
        ("exec", json!({ "command": format!("echo {KEY}") })),
        ("edit", json!({"path": "keys.txt", "old_text": "key ", "new_text": "the key "})),
        lisp("(read-file \"keys.txt\")"),
        lisp("(shell \"cat keys.txt; cat keys.txt >&2\")"),
        lisp(&format!("(let ((table (make-hash-table))) (setf (gethash (print {joined}) table) 1) table)")),
        lisp(&format!("(error {joined})")),
        ("remove", json!({"path": "copy.txt"})),
    ]);
    let home = home_with_keys(&model)
        .with_file("long.txt", format!("{} {KEY}\n", "x".repeat(1975)))
        .with_file("AGENTS.md", format!("Use {KEY}."))
        .with_env("UNRELATED", "a-value-from-the-environment");
    let output = home.kioku(["exec", "--json", &format!("my key is {KEY}")]).success();

    assert_contains(&model.request(0).headers["authorization"], KEY);
    let results = results(&model);
    [0, 1, 2, 3, 4, 6, 7, 8, 9].into_iter().for_each(|at| assert_contains(&results[at], MARKER));
    assert_contains(&results[3]["output"], "an ordinary title\\n[]");
    assert_contains(home.read("keys.txt"), &format!("the key {KEY}"));
    assert_eq!(files_holding(&home.workspace(), KEY).len(), 3);
    for secret in [&KEY[..16], &KEY[16..], HEADER, "a-value-from-the-environment"] {
        assert_nowhere(&home, &model, secret);
        assert!(!output.stdout.contains(secret));
    }
}

#[test]
fn a_provider_that_echoes_the_key_does_not_get_it_stored() {
    let model = ScriptedModel::start([http_error(401, format!("no such key: {KEY} for {HEADER}"))]);
    let home = home_with_keys(&model);
    assert_contains(home.kioku(["exec", "go"]).stderr, "no such key");
    [KEY, HEADER].into_iter().for_each(|secret| assert_nowhere(&home, &model, secret));
}

#[test]
fn a_secret_that_is_printed_in_pieces_is_in_no_event_and_not_left_by_a_crash() {
    // Each secret's second half waits until the first has been taken in.
    let halves = |file| {
        format!(
            "printf '{file} %s' $(head -c 12 {file}); until [ -e {file}.go ]; do sleep 0.02; done; tail -c +13 {file}"
        )
    };
    let model = script([(
        "exec",
        json!({ "command": format!("{}; {}; echo the end; {}", halves("one"), halves("two"), Sleep::new()) }),
    )]);
    let home = home_with_keys(&model).with_file("one", format!("{KEY}\n")).with_file("two", format!("{TOKEN}\n"));
    let mut client = home.spawn(["exec", "--json", "go"]);
    let mut shown = String::new();
    for (awaited, gate) in [("one ", "one.go"), ("two ", "two.go"), ("the end", "end.go")] {
        while !shown.contains(awaited) {
            shown += client.wait_for_event(|event| event["type"] == "tool_output")["text"].as_str().unwrap();
        }
        home.write(gate, "");
    }
    let expected = format!("one {MARKER}\ntwo {MARKER}\nthe end");
    assert_eq!(shown.trim_end(), expected);

    home.kill_server();
    assert_eq!(files_holding(&home.kioku_home().join("data/spool"), &expected).len(), 1);
    let op = &home.kioku(["log", "--json"]).success().json()[0]["op"];
    assert_contains(show(&home, op)["output"]["output"].as_str().unwrap(), &expected);
    [&KEY[12..], &TOKEN[12..]].into_iter().for_each(|secret| assert_nowhere(&home, &model, secret));
}

#[test]
fn a_command_is_stored_without_its_secrets_and_its_variables_values() {
    let with_variable =
        "(run '(\"sh\" \"-c\" \"echo $LEVEL > level\") :env `((\"LEVEL\" . ,(reverse \"terces-tsom\"))))";
    let model = script([
        ("exec", json!({ "command": format!("DB_PASSWORD=correct-horse echo {TOKEN} | tee token") })),
        ("lisp_eval", json!({ "code": with_variable })),
    ]);
    let home = TestHome::new(&model);
    home.kioku(["exec", "go"]).success();

    assert_eq!((home.read("token").trim(), home.read("level").trim()), (TOKEN, "most-secret"));
    let command = show(&home, &results(&model)[0]["op"]);
    assert_eq!(command["command"], format!("DB_PASSWORD={MARKER} echo {MARKER} | tee token"));
    assert!(!command.to_string().contains(TOKEN), "{command}");
    assert_contains(home.kioku(["log"]).success().stdout, "export LEVEL=");
    assert_nowhere(&home, &model, "most-secret");
}

#[test]
fn the_marker_is_never_written_in_place_of_a_secret() {
    let model = script([
        ("write", json!({ "path": "new.txt", "content": format!("key {MARKER}") })),
        ("edit", json!({"path": "keys.txt", "old_text": "ordinary", "new_text": MARKER})),
        ("exec", json!({ "command": format!("cat > keys.txt <<'END'\nkey {MARKER}\nEND") })),
        ("lisp_eval", json!({"code": "(tools:write :path \"keys.txt\" :content (read-file \"keys.txt\"))"})),
        ("lisp_eval", json!({"code": "(propose-write \"keys.txt\" (read-file \"keys.txt\"))"})),
        ("lisp_eval", json!({"code": "(shell \"cat > keys.txt\" :input (read-file \"keys.txt\"))"})),
    ]);
    let home = home_with_keys(&model);
    let before = home.read("keys.txt");
    home.kioku(["exec", "go"]).success();
    results(&model).iter().for_each(|result| assert_contains(&result["error"], "in place of a secret"));
    assert_eq!((home.read("keys.txt"), home.exists("new.txt")), (before, false));
}

#[test]
fn an_operation_records_who_where_and_what_came_of_it() {
    let digest = |text: &str| json!(kioku_workspace::Digest::of(text.as_bytes()).to_string());
    let model = script([
        ("edit", json!({"path": "src/a", "old_text": "one", "new_text": "two"})),
        ("exec", json!({"command": "printf three > a; seq 50000; exit 4", "directory": "src"})),
        ("exec", json!({"command": "kill -TERM $$"})),
        ("exec", json!({"command": Sleep::new().to_string(), "timeout_s": 0.1})),
        ("lisp_eval", json!({"code": "(shell \"printf out; printf err >&2\")"})),
    ]);
    let home = TestHome::new(&model).with_file("src/a", "one");
    home.kioku(["exec", "--channel", "work", "go"]).success();
    let results = results(&model);
    let [edit, exit, signal, timeout, eval] = [0, 1, 2, 3, 4].map(|at| show(&home, &results[at]["op"]));
    let nested = show(&home, &results[4]["value"]["op"]);

    for operation in [&edit, &exit, &signal, &timeout, &eval, &nested] {
        assert_eq!([&operation["agent"], &operation["channel"]], ["work", "work"]);
        assert_eq!(operation["directory"], json!(home.workspace()));
    }
    for (operation, before, after) in [(&edit, "one", "two"), (&exit, "two", "three")] {
        let change = json!({"path": "src/a", "state": "APPLIED", "before": digest(before), "after": digest(after)});
        assert_eq!(operation["changes"], json!([change]));
    }
    assert_eq!(exit["intent"]["directory"], json!(home.path("src")));
    let numbers: String = (1..=50_000).map(|number| format!("{number}\n")).collect();
    assert_eq!((&exit["receipt"]["exit_code"], &exit["receipt"]["output_digest"]), (&json!(4), &digest(&numbers)));
    assert_eq!((&signal["receipt"]["signal"], &timeout["receipt"]["timed_out"]), (&json!(15), &json!(true)));
    assert_eq!(
        [&nested["receipt"]["output_digest"], &nested["receipt"]["stderr_digest"]],
        [&digest("out"), &digest("err")]
    );
    assert_eq!(eval["receipt"]["output_digest"], digest(eval["output"]["result"].as_str().unwrap()));
    let generation = results[4]["generation"].as_u64().unwrap();
    assert_eq!([&eval["receipt"]["generation"], &nested["intent"]["generation"]], [generation, generation]);
}
