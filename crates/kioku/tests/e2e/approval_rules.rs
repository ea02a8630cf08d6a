//! The user's `[rules]`. How a command line is read is tested in `kioku-journal`.

use kioku_test_support::*;

use crate::approval::{Turn, escalated, fates, scripted, unattended, write, writing};
use crate::support::*;
use crate::task_guard::under_task;

fn lisp(code: &str) -> Step {
    calls("lisp_eval", json!({ "code": code }))
}

#[test]
fn a_denied_command_runs_in_no_mode_and_by_no_route() {
    let (model, home) = scripted();
    home.configure(
        "approval = 'auto'\n[rules]\ndeny_commands = ['rm']\nallow_commands = ['rm']\nallow_escalation = ['rm']",
    );
    for mode in ["protected", "development", "unconfined"] {
        home.configure(&format!("mode = '{mode}'"));
        let job = calls("exec", json!({"command": "rm a", "background": true}));
        let steps = [shell("ls && env A=1 bash -c 'echo $(/bin/rm a)'"), escalated("rm a"), job, shell("echo rm a")];
        let results = under_task(&home, &model, steps);
        assert_eq!(fates(&results), ["declined", "declined", "declined", "SUCCEEDED"]);
        assert_eq!((&results[0]["state"], &results[0]["rule"]), (&json!("NOT_APPLIED"), &json!("rm")));
    }
    for result in unattended(&home, &model, [lisp(r#"(run '("rm" "a"))"#), lisp(r#"(run '("sh") :input "rm a")"#)]) {
        assert_contains(&result["error"], "deny rule `rm`");
    }
    assert!(home.exists("a"));
}

#[test]
fn an_allow_rule_spares_only_its_own_question() {
    let (model, home) = scripted();
    home.configure("mode = 'protected'\n[rules]\nallow_commands = ['cat', 'git status']\nallow_escalation = ['touch']");
    let touch = format!("touch {}/x", home.outside().display());
    let covered = [shell("git status -s && cat a"), escalated(&touch)];
    let others = [shell("cat a; rm a"), shell("cat a > b"), escalated("cat a"), writing("cat a", home.outside())];
    let results = under_task(&home, &model, covered.into_iter().chain(others));
    assert_eq!(fates(&results), [&["SUCCEEDED"; 2][..], &["unavailable"; 4]].concat());
    assert!(home.outside().join("x").exists());
}

#[test]
fn denied_paths_are_neither_read_nor_changed() {
    let (model, home) = scripted();
    home.write(".env", "hidden words\n");
    home.write("keys/a.pem", "hidden words\n");
    home.configure("[rules]\ndeny_paths = ['.env', '*.pem']\nallow_paths = ['**']");
    std::os::unix::fs::symlink(".env", home.path("alias")).unwrap();
    for mode in ["unconfined", "development"] {
        home.configure(&format!("mode = '{mode}'"));
        let read = |path| calls("read", json!({ "path": path }));
        let search = calls("search", json!({"pattern": "hidden"}));
        let steps =
            [read(".env"), read("alias"), write("keys/b.pem"), shell("cat keys/a.pem"), shell("ls > c.pem"), search];
        let results = unattended(&home, &model, steps);
        results[..3].iter().for_each(|result| assert_contains(result, "rules.deny_paths"));
        assert_eq!(fates(&results[3..5]), ["declined"; 2]);
        assert_contains(&results[5], "Nothing found");
    }
    let indirect = unattended(&home, &model, [shell("cat .en?; echo more >> .en?; touch b; rm keys/*")]);
    assert!(!indirect[0].to_string().contains("hidden words"));
    assert_eq!((home.read(".env").as_str(), home.exists("b")), ("hidden words\n", true));

    assert!(!home.exists("keys/a.pem"), "the sandbox hides no pattern with a wildcard");
    home.kioku(["undo", "--yes"]).success();
    assert_eq!(home.read("keys/a.pem"), "hidden words\n");

    home.configure("sandbox.backend = 'landlock'");
    assert_eq!(fates(&unattended(&home, &model, [shell("touch c"), shell("cat .env")])), ["SUCCEEDED", "declined"]);
}

#[test]
fn allowed_paths_are_changed_without_a_question() {
    let (model, home) = scripted();
    let notes = home.outside().join("notes");
    home.write(notes.join("a"), "");
    home.configure(&format!("rules.allow_paths = [{notes:?}]"));
    let covered = [write(notes.join("b")), writing(&format!("touch {}/c", notes.display()), &notes.join("c"))];
    let others = [write(notes.join("../b")), write(notes.join(".git/hooks/a")), writing("true", home.outside())];
    let results = unattended(&home, &model, covered.into_iter().chain(others));
    assert_eq!(fates(&results), [&["SUCCEEDED"; 2][..], &["unavailable"; 3]].concat());
}

#[test]
fn every_edit_can_be_confirmed_for_all_agents_or_for_one() {
    let (model, home) = scripted();
    home.configure("approval = 'auto'\nrules.confirm_edits = true");
    let from_lisp = lisp(r#"(kioku.tools:write :path "c" :content "x")"#);
    let turn = Turn::start(&home, &model, [write("b"), from_lisp]);
    assert_contains(&turn.answer(&["approve"])["detail"], "+new");
    assert_eq!(turn.answer(&["deny"])["text"], "Allow this change? c would be created.");
    turn.finish(&model);
    assert!(home.exists("b") && !home.exists("c"));

    for (configured, own, fate) in [(false, true, "unavailable"), (true, false, "SUCCEEDED")] {
        home.configure(&format!("rules.confirm_edits = {configured}"));
        let settings = json!({ "confirm_edits": own }).to_string();
        store(&home).execute("UPDATE participants SET settings = ?", [settings]).unwrap();
        model.extend([write("d"), says("Done.")]);
        home.kioku(["exec", "--continue", "go"]).success();
        assert_eq!(fates(&results(&model)).last(), Some(&fate));
    }
}

#[test]
fn a_trusted_repository_adds_deny_rules_and_lifts_none() {
    let (model, home) = scripted();
    home.configure("rules.deny_commands = ['rm']");
    home.write(".kioku/config.toml", "rules.deny_commands = ['mv']");
    home.kioku(["trust", "--yes"]).success();
    assert_eq!(fates(&unattended(&home, &model, [shell("rm a"), shell("mv a b")])), ["declined"; 2]);
}

#[test]
fn a_rule_that_could_never_match_is_reported() {
    for (rule, complaint) in [("deny_commands = ['git push:*']", "first words"), ("deny_paths = ['a[']", "a[")] {
        let (_model, home) = scripted();
        home.configure(&format!("[rules]\n{rule}"));
        let said = home.kioku(["exec", "go"]).status(2).stderr;
        assert_contains(&said, "config.toml:");
        assert_contains(&said, complaint);
    }
}
