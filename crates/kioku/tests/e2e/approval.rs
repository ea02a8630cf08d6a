//! Questions before effects: what they show, who answers, and what an answer grants.

use std::fs;
use std::os::unix::fs::symlink;

use kioku_test_support::*;

use crate::support::*;
use crate::task_guard::under_task;

/// A turn at a terminal, whose questions wait.
pub struct Turn<'a> {
    home: &'a TestHome,
    terminal: Terminal,
}

impl<'a> Turn<'a> {
    pub fn start(home: &'a TestHome, model: &ScriptedModel, steps: impl IntoIterator<Item = Step>) -> Self {
        model.extend(steps.into_iter().chain([says("Done.")]));
        Self { home, terminal: home.terminal(["exec", "go"]) }
    }

    /// The same for protected mode. Its results begin with those of the preparing calls.
    pub fn under_task(home: &'a TestHome, model: &ScriptedModel, steps: impl IntoIterator<Item = Step>) -> Self {
        crate::task_guard::prepare_task(home, model);
        model.extend(steps.into_iter().chain([says("Done.")]));
        Self { home, terminal: home.terminal(["exec", "-c", "go"]) }
    }

    pub fn question(&self) -> Value {
        eventually_some(|| self.home.kioku(["status", "--json"]).json()["waiting"].get(0).cloned())
    }

    /// Answers the next question from another client, and returns it.
    pub fn answer(&self, command: &[&str]) -> Value {
        let question = self.question();
        self.home.kioku([&[command[0], question["id"].as_str().unwrap()], &command[1..]].concat()).success();
        question
    }

    pub fn finish(mut self, model: &ScriptedModel) -> Vec<Value> {
        assert_eq!(self.terminal.wait(), 0);
        results(model)
    }
}

/// Runs the steps where nobody can be asked, so that whatever needs a question is `unavailable`.
pub fn unattended(home: &TestHome, model: &ScriptedModel, steps: impl IntoIterator<Item = Step>) -> Vec<Value> {
    model.extend(steps.into_iter().chain([says("Done.")]));
    home.kioku(["exec", "go"]).success();
    results(model)
}

/// Each result's reason for not going ahead, or else its error code, or else its state.
pub fn fates(results: &[Value]) -> Vec<&str> {
    let fields = ["/reason", "/error/code", "/state"];
    results.iter().map(|result| fields.iter().find_map(|at| result.pointer(at)?.as_str()).unwrap_or("text")).collect()
}

pub fn write(path: impl AsRef<std::path::Path>) -> Step {
    calls("write", json!({"path": path.as_ref(), "content": "new\n"}))
}

pub fn escalated(command: &str) -> Step {
    calls("exec", json!({"command": command, "escalate": "to publish"}))
}

pub fn writing(command: &str, path: &std::path::Path) -> Step {
    calls("exec", json!({"command": command, "writes": [path]}))
}

pub fn scripted() -> (ScriptedModel, TestHome) {
    let model = ScriptedModel::start([]);
    let home = TestHome::new(&model).with_file("a", "old\n").with_git();
    (model, home)
}

#[test]
fn a_change_outside_shows_its_real_target_and_diff_and_the_first_answer_wins() {
    let (model, home) = scripted();
    let target = home.outside().join("notes");
    home.write(&target, "old\n");
    symlink(home.outside(), home.path("link")).unwrap();
    let edit = calls("edit", json!({"path": "link/notes", "old_text": "old", "new_text": "new"}));
    let turn = Turn::start(&home, &model, [edit]);

    let question = turn.answer(&["approve"]);
    assert_contains(&question["text"], &format!("{} is outside the workspace", target.display()));
    assert_contains(question["detail"].as_str().unwrap(), "-old\n+new\n");
    let late = home.kioku(["deny", "--json", question["id"].as_str().unwrap()]).status(1);
    assert_eq!(late.json()["error"]["code"], "NOT_FOUND");
    assert_eq!(fates(&turn.finish(&model)), ["SUCCEEDED"]);
    assert_eq!(home.read(target), "new\n");
}

#[test]
fn auto_covers_protected_commands_and_nothing_that_reaches_further() {
    let (model, home) = scripted();
    home.configure("mode = 'protected'");
    assert_eq!(fates(&under_task(&home, &model, [shell("true"), write("b")])), ["unavailable", "SUCCEEDED"]);

    for mode in ["protected", "development"] {
        home.configure(&format!("mode = '{mode}'\napproval = 'auto'\nsandbox.read = [{:?}]", home.root()));
        let further = ["../up", ".git/hooks/pre-commit", ".kioku/config.toml", "sub/.git/config"];
        let commands = [shell("true"), escalated("true"), writing("true", home.outside())];
        let results = under_task(&home, &model, commands.into_iter().chain(further.map(write)));
        assert_eq!(fates(&results), [&["SUCCEEDED"][..], &["unavailable"; 6]].concat(), "{results:?}");
        assert_contains(&results[1]["message"], "not a refusal");
        assert!(!further.iter().any(|path| home.exists(path)));
    }
}

#[test]
fn each_way_of_not_saying_yes_is_recorded_with_its_reason() {
    let (model, home) = scripted();
    let turn = Turn::start(&home, &model, [write("../up"), escalated("touch b")]);
    turn.answer(&["deny"]);
    turn.answer(&["answer", "perhaps"]);
    assert_eq!(fates(&turn.finish(&model)), ["declined", "invalid_answer"]);

    home.configure("rules.question_timeout_s = 1");
    assert_eq!(fates(&Turn::start(&home, &model, [write("../up")]).finish(&model)), ["timed_out"]);

    home.configure("rules.question_timeout_s = 3000");
    let mut turn = Turn::start(&home, &model, [write("../up")]);
    turn.terminal.wait_for("[y]es");
    turn.terminal.send("\x03");
    assert_eq!(turn.terminal.wait(), 130);

    let log = home.kioku(["log", "--json"]).json();
    let recorded = |op: &Value| {
        assert_eq!(op["state"], "NOT_APPLIED");
        home.kioku(["show", "--json", op["op"].as_str().unwrap()]).json()["receipt"].clone()
    };
    let receipts: Vec<_> = log.as_array().unwrap().iter().map(recorded).collect();
    assert_eq!(fates(&receipts), ["cancelled", "timed_out", "invalid_answer", "declined"]);
    assert_eq!(home.kioku(["status", "--json"]).json()["waiting"], json!([]));
    assert!(!home.exists("../up") && !home.exists("b"));
}

#[test]
fn a_target_that_changes_while_the_question_waits_voids_the_approval() {
    let (model, home) = scripted();
    let [file, folder, granted, elsewhere] =
        ["file", "folder", "granted", "else"].map(|name| home.outside().join(name));
    [&folder, &granted, &elsewhere].iter().for_each(|path| fs::create_dir(path).unwrap());
    let command = writing(&format!("touch {}/x", granted.display()), &granted);
    let turn = Turn::start(&home, &model, [write(&file), write(folder.join("x")), command]);

    turn.question();
    home.write(&file, "mine\n");
    turn.answer(&["approve"]);
    for swapped in [&folder, &granted] {
        turn.question();
        fs::remove_dir(swapped).unwrap();
        symlink(&elsewhere, swapped).unwrap();
        turn.answer(&["approve"]);
    }
    let results = turn.finish(&model);
    assert_eq!(fates(&results), ["CONFLICT"; 3], "{results:?}");
    assert_eq!((home.read(file).as_str(), elsewhere.read_dir().unwrap().count()), ("mine\n", 0));
}

#[test]
fn writes_opens_what_was_shown_for_that_command_only() {
    let (model, home) = scripted();
    let [file, folder] = ["file", "folder"].map(|name| home.outside().join(name));
    home.write(&file, "");
    fs::create_dir(&folder).unwrap();
    let attempt =
        |text| format!("cd {}; for f in file beside folder/new; do echo {text} >> $f; done", home.outside().display());
    let steps = [writing(&attempt(1), &file), writing(&attempt(2), &folder.join("new")), shell(&attempt(3))];
    let turn = Turn::start(&home, &model, steps);

    assert_eq!(turn.answer(&["approve"])["text"], format!("Let this command write to {}?", file.display()));
    assert_contains(&turn.answer(&["approve"])["text"], &format!("everything in {} (to create", folder.display()));
    turn.finish(&model);
    assert_eq!([home.read(file), home.read(folder.join("new"))], ["1\n", "2\n"]);
    assert!(!home.exists(home.outside().join("beside")));
}

#[test]
fn git_push_escalates_once_or_always_until_it_is_revoked() {
    let (model, home) = scripted();
    let remote = home.outside().to_str().unwrap();
    home.git(["init", "--quiet", "--bare", remote]);
    home.git(["remote", "add", "origin", remote]);
    let push = |branch: &str| escalated(&format!("git push origin main:{branch}"));

    let turn = Turn::start(&home, &model, [shell("git push origin main"), push("once"), push("always"), push("free")]);
    assert_contains(&turn.answer(&["approve"])["detail"], "$ git push origin main:once");
    assert_eq!(turn.answer(&["approve", "--always"])["always"], "git push");
    let results = turn.finish(&model);
    assert_eq!(fates(&results), ["FAILED", "SUCCEEDED", "SUCCEEDED", "SUCCEEDED"]);
    assert_contains(&results[0]["hint"], "`escalate`");

    home.kioku(["server", "stop"]).success();
    home.git(["init", "--quiet", "nested"]);
    let nested = calls("exec", json!({"command": "git push", "escalate": "to publish", "directory": "nested"}));
    let steps = [push("later"), escalated("git push origin main:more; touch b"), escalated("git fetch"), nested];
    assert_eq!(fates(&unattended(&home, &model, steps)), ["SUCCEEDED", "unavailable", "unavailable", "unavailable"]);

    model.extend([push("other"), says("Done.")]);
    home.kioku(["-C", "nested", "exec", "go"]).success();
    assert_eq!(model.last_request().last_tool_result()["reason"], "unavailable");
    assert_eq!(home.kioku(["-C", "nested", "approvals", "list", "--json"]).json(), json!([]));
    assert_contains(home.kioku(["-C", "nested", "approvals", "list", "--everywhere"]).stdout, "git push");

    home.kioku(["approvals", "revoke", "git"]).status(1);
    assert_eq!(home.kioku(["approvals", "revoke", "git push", "--json"]).json()[0]["prefix"], "git push");
    assert_eq!(fates(&unattended(&home, &model, [push("revoked")])), ["unavailable"]);
    assert_eq!(home.git(["-C", remote, "branch", "--format=%(refname:short)"]), "always\nfree\nlater\nonce\n");
}

#[test]
fn always_is_refused_where_it_was_not_offered_and_the_question_stays() {
    let (model, home) = scripted();
    let turn = Turn::start(&home, &model, [escalated("true && touch b")]);
    let refused = home.kioku(["approve", "--always", "--json", turn.question()["id"].as_str().unwrap()]);
    assert_eq!(refused.json()["error"]["code"], "INVALID_ARGUMENT");
    turn.terminal.wait_for("[y]es or [n]o");
    turn.terminal.send_line("y");
    assert_eq!(fates(&turn.finish(&model)), ["SUCCEEDED"]);
    assert_eq!(home.kioku(["approvals", "list", "--json"]).json(), json!([]));
}

#[test]
fn a_process_that_kioku_started_cannot_answer() {
    let (model, home) = scripted();
    let answering = format!(
        "until [ -s id ]; do sleep 0.02; done; setsid -f sh -c '{} approve --json $(cat id) > out; touch done'",
        kioku_binary().display()
    );
    let job = calls("exec", json!({"command": answering, "background": true, "escalate": "to see the socket"}));
    model.extend([job, write("../up")]);
    let turn = Turn::start(&home, &model, [says("Done.")]);
    turn.answer(&["approve"]);

    let question = turn.question();
    home.write("id", question["id"].as_str().unwrap());
    eventually(|| home.exists("done"));
    assert_contains(home.read("out"), "DENIED");
    assert_eq!(turn.answer(&["deny"]), question);
    assert_eq!(fates(&turn.finish(&model))[1], "declined");
}
