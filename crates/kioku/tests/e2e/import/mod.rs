//! `kioku import`.

pub mod fixtures;
mod formats;

use std::collections::BTreeSet;

use fixtures::*;
use kioku_test_support::*;

use crate::support::*;

#[test]
fn the_usual_folders_come_in_read_and_dated_and_nobody_wakes_or_moves() {
    let model = ScriptedModel::start([]);
    let home = TestHome::new(&model);
    let user = home.user_home();
    let rollout = user.join(".codex/sessions/2025/03/01/rollout-a.jsonl");
    let text = codex_session(&home, "a", "Codex asks @human @pi", json!({}));
    home.write(&rollout, &text);
    home.write(user.join(".claude/projects/p/s.jsonl"), jsonl(&[claude(&home, "1", "", "user", json!("Claude"))]));
    home.write(
        user.join(".pi/agent/sessions/p/s.jsonl"),
        jsonl(&[pi_header(&home, "a"), pi_says("1", "", "user", "Pi")]),
    );

    assert_eq!(import(&home, &["--from", "pi"])["channels"].as_array().unwrap().len(), 1);
    assert_contains(
        home.kioku(["import"]).success().stdout,
        "Imported 2 new channels, 0 grown; 1 file with nothing new.",
    );
    for name in ["codex-asks-human-pi", "claude", "pi"] {
        let made = channel(&home, name);
        assert_eq!([&made["unread"], &made["mentions"], &made["active_at"]], [0, 0, TIME_MS]);
        assert_eq!((&made["cwd"], &made["residents"]), (&json!(home.workspace()), &json!([name])));
    }
    assert_eq!(channel(&home, "lobby")["residents"], json!(["human"]));
    let times = "SELECT at || '' FROM messages UNION SELECT at || '' FROM timeline UNION SELECT 'due' FROM deliveries";
    assert_eq!(stored_texts(&home, times), [TIME_MS.to_string()]);
    assert_eq!((model.request_count(), home.read(&rollout)), (0, text));

    let elsewhere = TestHome::without_model()
        .with_env("CODEX_HOME", user.join(".codex"))
        .with_env("CLAUDE_CONFIG_DIR", user.join(".claude"))
        .with_env("PI_CODING_AGENT_DIR", user.join(".pi/agent"));
    import(&elsewhere, &[]);
    let ids = "SELECT channel || ' ' || id FROM participants WHERE kind = 'agent' ORDER BY id";
    assert_eq!(stored_texts(&elsewhere, ids), stored_texts(&home, ids));
}

#[test]
fn a_dry_run_and_a_second_run_write_nothing() {
    let home = TestHome::without_model();
    assert_contains(home.kioku(["import"]).success().stdout, "There are no histories in");
    home.write("a.jsonl", codex_session(&home, "a", "Task", json!({})));
    let store = store(&home);
    let before = version(&store);
    let promised = import(&home, &["a.jsonl", "--dry-run"]);
    assert_eq!(version(&store), before);
    assert_eq!(import(&home, &["a.jsonl"]), promised);
    let after = version(&store);
    assert_ne!(after, before);
    assert_eq!((&import(&home, &["a.jsonl"])["unchanged"], version(&store)), (&json!(1), after));
}

#[test]
fn torn_and_unknown_records_are_counted_and_a_bad_file_is_named_but_not_quoted() {
    let home = TestHome::without_model();
    let last = codex_says("user", "Torn").to_string();
    let start = codex_session(&home, "a", "Task", json!({})) + &jsonl(&[codex("hologram", json!({}))]);
    home.write("s/a.jsonl", "private words\n{\"private\": 1}\n");
    home.write("s/b.jsonl", format!("{start}{}", &last[..40]));
    home.write("s/empty.jsonl", "");
    let output = home.kioku(["import", "s", "--json"]).status(1);
    let report = output.json();
    assert_eq!(report["skipped"], json!([{ "file": home.path("s/b.jsonl"), "damaged": 1, "unknown": 1 }]));
    assert_eq!((&report["failed"][0]["file"], &report["failed"][1]), (&json!(home.path("s/a.jsonl")), &Value::Null));
    assert!(!(output.stdout + &output.stderr).contains("private"));

    home.write("s/b.jsonl", start + &last);
    assert_eq!(import(&home, &["s/b.jsonl"])["channels"][0]["messages"], 1);
    assert_eq!(history(&home, "task"), ["human: Task", "agent: Done.", "human: Torn"]);
    assert_contains(home.kioku(["import", "s/b.jsonl", "--from", "pi"]).status(1).stdout, "of Codex, not of pi");
    assert_contains(home.kioku(["import", "nowhere"]).status(2).stderr, "no file or folder nowhere");
}

#[test]
fn a_grown_source_completes_its_last_call_and_later_adds_to_a_renamed_and_continued_channel() {
    let model = ScriptedModel::start([]);
    let home = TestHome::new(&model);
    home.write(
        "a.jsonl",
        jsonl(&[codex_meta(&home, "a", json!({})), codex_says("user", "Task"), codex_call("c", "ls")]),
    );
    import(&home, &["a.jsonl"]);
    append(&home, "a.jsonl", &[codex_output("c", "late"), codex_says("assistant", "Done.")]);
    import(&home, &["a.jsonl"]);
    home.kioku(["channel", "rename", "task", "mine"]).success();
    let first = go_on(&home, &model, "mine");
    assert_eq!(first.tool_results(), ["late"]);

    append(&home, "a.jsonl", &[codex_says("user", "Task")]);
    let grown = &import(&home, &["a.jsonl"])["channels"][0];
    assert_eq!((&grown["name"], &grown["new"], &grown["messages"]), (&json!("mine"), &json!(false), &json!(1)));
    assert_eq!(
        history(&home, "mine"),
        ["human: Task", "agent: Done.", "human: go on", "agent: Going on.", "human: Task"]
    );
    let second = go_on(&home, &model, "mine");
    assert!(second.extends(&first));
    assert_eq!((second.user_texts().concat().matches("Task").count(), second.tool_results().len()), (2, 1));
}

#[test]
fn a_deleted_channel_stays_deleted() {
    let home = TestHome::without_model();
    home.write("a.jsonl", codex_session(&home, "a", "Task", json!({})));
    import(&home, &["a.jsonl"]);
    let delete = "UPDATE channels SET deleted = 1 WHERE name = 'task'; UPDATE participants SET deleted = 1 WHERE handle = 'task'";
    store(&home).execute_batch(delete).unwrap();
    append(&home, "a.jsonl", &[codex_says("user", "More")]);
    assert_eq!(import(&home, &["a.jsonl"])["deleted"], 1);
    assert_eq!(listed(&home, "channel").len(), 1);
}

#[test]
fn a_child_keeps_its_parent_whatever_the_order() {
    for order in [["top", "middle", "bottom"], ["bottom", "middle", "top"], ["bottom", "top", "middle"]] {
        let home = TestHome::without_model();
        for (id, more) in [("top", json!({})), ("middle", spawned_by("top")), ("bottom", spawned_by("middle"))] {
            home.write(id, codex_session(&home, id, id, more));
        }
        for file in order {
            import(&home, &[file]);
        }
        let agents = listed(&home, "agent");
        for (name, parent) in [("top", Value::Null), ("middle", json!("top")), ("bottom", json!("middle"))] {
            assert_eq!(channel(&home, name)["parent"], parent);
            assert_eq!(agents.iter().find(|agent| agent["handle"] == name).unwrap()["parent"], parent);
        }
    }
}

#[test]
fn sessions_that_claim_each_other_as_parents_still_form_a_tree() {
    let home = TestHome::without_model();
    for (id, parent) in [("a", "b"), ("b", "a"), ("c", "c")] {
        home.write(format!("s/{id}.jsonl"), codex_session(&home, id, id, spawned_by(parent)));
    }
    import(&home, &["s"]);
    for what in ["channel", "agent"] {
        assert_eq!(listed(&home, what).iter().filter(|found| found["parent"].is_string()).count(), 1);
    }
}

#[test]
fn colliding_handles_of_32_characters_become_valid_and_unique_once() {
    let (home, title) = (TestHome::without_model(), "a".repeat(32));
    let write =
        |id: usize| home.write(format!("s/{id:02}.jsonl"), codex_session(&home, &id.to_string(), &title, json!({})));
    home.kioku(["agent", "new", &title.to_uppercase(), "--channel", "lobby"]).success();
    (1..12).for_each(write);
    import(&home, &["s"]);
    let before = listed(&home, "agent");
    let handles: BTreeSet<_> = before.iter().map(|agent| agent["handle"].as_str().unwrap().to_lowercase()).collect();
    assert_eq!(handles.len(), 12);
    assert!(handles.iter().all(|handle| handle.len() <= 32 && !handle.ends_with('-')), "{handles:?}");

    home.kioku(["server", "stop"]).success();
    (0..12).for_each(write);
    import(&home, &["s"]);
    let after = listed(&home, "agent");
    assert!(after.len() == 13 && before.iter().all(|agent| after.contains(agent)));
}

#[test]
fn keys_and_the_secrets_in_tool_calls_never_reach_the_store() {
    let (key, token) = ("a-key-that-kioku-holds", format!("ghp_{}", "a1".repeat(18)));
    let home = TestHome::without_model().with_env("OPENAI_API_KEY", key);
    let records = [
        codex_meta(&home, "a", json!({})),
        codex_says("user", &format!("Use {key}")),
        codex_call("c", &format!("login {token}")),
        codex_output("c", &format!("{token} {key}")),
    ];
    home.write("a.jsonl", jsonl(&records));
    import(&home, &["a.jsonl"]);
    let everything = "SELECT text FROM messages UNION SELECT item FROM context UNION SELECT name FROM channels
                      UNION SELECT coalesce(body, '') FROM timeline";
    let stored = stored_texts(&home, everything).concat();
    assert!(stored.contains("login [REDACTED") && !stored.contains(key) && !stored.contains(&token), "{stored}");
}

#[test]
fn a_long_import_that_is_cut_off_resumes_and_its_agent_remembers_the_end() {
    const TURNS: usize = 4000;
    let home = TestHome::without_model();
    let turns = (0..TURNS).map(|turn| codex_says("user", &format!("turn {turn} {}", "word ".repeat(100))));
    home.write("a.jsonl", jsonl(&[codex_meta(&home, "a", json!({}))].into_iter().chain(turns).collect::<Vec<_>>()));
    listed(&home, "channel");
    // Stands for a failing disk, in the middle of the file.
    let trigger =
        "CREATE TRIGGER cut BEFORE INSERT ON messages WHEN new.seq = 3900 BEGIN SELECT raise(ABORT, 'cut'); END";
    store(&home).execute_batch(trigger).unwrap();
    home.kioku(["import", "a.jsonl"]).status(1);
    store(&home).execute_batch("DROP TRIGGER cut").unwrap();

    let resumed = &import(&home, &["a.jsonl"])["channels"][0];
    assert!(resumed["messages"].as_u64().unwrap() < 1000);
    assert_contains(&resumed["warnings"], "remembers only the end");
    let in_place = "SELECT count(*) || ' ' || sum(text LIKE 'turn ' || (seq - 1) || ' %') FROM messages";
    assert_eq!(stored_texts(&home, in_place), [format!("{TURNS} {TURNS}")]);
    let context = stored_texts(&home, "SELECT item FROM context").concat();
    assert!(context.contains("turn 3999 ") && context.contains("turn 3000 ") && !context.contains("turn 0 "));
}

#[test]
fn an_imported_prompt_outlasts_a_summary() {
    let model = ScriptedModel::start([says("The gist."), says("On.")]);
    let home = TestHome::new(&model);
    home.write("a.jsonl", codex_session(&home, "a", "Task", json!({})));
    import(&home, &["a.jsonl"]);
    home.kioku(["compact", "--channel", "task"]).success();
    home.kioku(["exec", "--channel", "task", "go on"]).success();
    let request = model.last_request();
    ["\"human\">\nTask\n", "The gist."].iter().for_each(|part| assert_contains(&request.user_texts()[0], part));
    assert_eq!(request.assistant_texts(), [""; 0]);
}
