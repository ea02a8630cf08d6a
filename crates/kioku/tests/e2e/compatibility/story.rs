//! Work that leaves rows in every table, and more work that builds on it.
//!
//! `go_on` runs on the home of every release, so it may rely only on what `begin` did in the first.

use std::fs;

use kioku_test_support::*;

use super::tour::{FORMATS, Tour, items, says_json, text, vectors, words};
use crate::cast::evaluates;
use crate::crash::lose_the_receipt;
use crate::import::fixtures::{codex_call, codex_meta, codex_output, codex_says, jsonl};
use crate::review::{finding, finds};
use crate::support::{assert_contains, shell};

/// A second workspace, in which an operation stays `UNKNOWN`.
pub const CRASHED: &str = "-C ../crashed";
const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR";
const SUMMARY: &str = "The notes were read.";

/// Nothing may expire, however old the release is.
const SETTINGS: &str = r#"
model = "my-chat/model"
journal.result_days = 36500
skills.list_bytes = 200
rules.deny_commands = ["git push --force"]
models."my-chat/model" = { input_price = 2.5, output_price = 10.0 }
"#;

pub fn begin(tour: &Tour) {
    furnish(tour);
    learn(tour);
    program(tour);
    tour.run("checkpoint create release");
    converse(tour);
    cooperate(tour);
    answer_questions(tour);
    plan_and_review(tour);
    change_files(tour);
    remember(tour);
    crash(tour);
}

fn furnish(tour: &Tour) {
    tour.configure(SETTINGS);
    for name in ["notes", "edited", "removed", "swept", "staged"] {
        tour.write(name, format!("{name} 記憶\n"));
    }
    tour.write("pixel.png", PNG);
    tour.write(".kioku/config.toml", "decisions.uses.restart = false\n");
    tour.write(tour.kioku_home().join("AGENTS.md"), "Write plainly.\n");
    tour.write(tour.user_home().join(".gitconfig"), "[user]\nname = Test\nemail = test@example.invalid\n");
    tour.git(["init", "--quiet", "--initial-branch=main", "--template="]);
    tour.write(".agents/skills/forms/SKILL.md", "---\nname: forms\ndescription: Fills forms\n---\nUse ink.\n");
    tour.git(["add", "--all"]);
    tour.git(["commit", "--quiet", "--message=Start"]);
    tour.run("trust");
    tour.keep("model login", tour.kioku_with_stdin(words("model login my-chat --no-check"), "not-a-real-key"), 0);
}

/// A task, a command that failed and then worked, and the review that follows.
fn learn(tour: &Tour) {
    tour.configure("memory.review = true");
    let build = || shell("cat ready");
    let task = json!({ "items": [{ "text": "Get ready", "check": { "command": "ls", "matches": "ready" } }] });
    let candidates = json!([{ "kind": "decision", "text": "The cache is Redis.", "quotes": ["cache is Redis"] }]);
    tour.model.extend([calls("task", task), build(), shell("echo yes > ready"), build(), says("Built.")]);
    tour.model.push(says_json(json!({ "candidates": candidates })));
    tour.run("exec --channel build --check 'test -e ready' 'Build it. Our cache is Redis.'");
    assert_eq!(tour.run("memory calls --wait")["calls"][0]["state"], "done");
    tour.configure("memory.review = false");
}

fn converse(tour: &Tour) {
    for api in FORMATS {
        tour.run(&format!("channel new {api} --parent build"));
        tour.run(&format!("agent new {api} --channel {api} --model my-{api}/model"));
        let step = calls("read", json!({ "path": "notes" })).reasoning("The notes may help.").saying("Reading.");
        tour.turn(&format!("--channel {api} --image pixel.png 'Read the notes.'"), [step.usage(900, 100, 20)]);
    }
    tour.run("agent set responses --effort high --mode protected");

    tour.turn("--channel compacted --attach notes 'Read it.'", [calls("read", json!({ "path": "notes" }))]);
    tour.model.push(says(SUMMARY));
    assert_eq!(tour.run("compact compacted")["summarized"], true);
    tour.run("lisp --route only --channel compacted");

    tour.turn("--channel chat 'A wrong turning.'", [http_error(503, "overloaded")]);
    tour.run(&format!("rewind chat {}", tour.run("rewind chat")[0]["seq"]));

    let records = [
        codex_meta(tour, "session", json!({})),
        codex_says("user", "Imported"),
        codex_call("call", "ls"),
        codex_output("call", "notes"),
        codex_says("assistant", "Listed."),
    ];
    tour.write(tour.user_home().join(".codex/sessions/rollout-a.jsonl"), jsonl(&records));
    tour.run("import");
}

/// A saved definition, a staged change, and a shared function in two revisions.
fn program(tour: &Tour) {
    let publish = |more: &str| {
        evaluates(&format!(
            r#"(functions:publish "double" {more} :description "Doubles a number." :examples '((2 4))
                 :input-schema (json-object :type "number") :output-schema (json-object :type "number"))"#
        ))
    };
    tour.configure("approval = 'auto'");
    let revisions = [r#":source "(lambda (n) (+ n n))""#, r#":source "(lambda (n) (* 2 n))" :replaces 1"#];
    tour.turn("--channel build 'Share it.'", revisions.map(publish));
    tour.configure("approval = 'ask'");
    tour.write(
        "../home/stage.lisp",
        r#"(defun triple (n) (* 3 n))
           (princ "staging")
           (stage:verify (stage:stage (stage:observe '("staged")) '((:write "staged" "new"))) "grep new staged")"#,
    );
    tour.run("lisp --file ../home/stage.lisp");
}

fn cooperate(tour: &Tour) {
    tour.script("build", [calls("delegate", json!({ "task": "Look around.", "handle": "scout", "read_only": true }))]);
    tour.run("send build 'Send a scout.' --wait --key once");
    tour.run("channel new side --worktree");
    tour.run("agent subscribe imported side");
    tour.run("send side 'For later.'");
    tour.run("replay record metadata side");
    tour.run("agenda add 'Ship it' --status doing --owner build");
    tour.run("channel new gone");
    tour.run("agent new gone --channel gone --parent chat");
    tour.run("channel delete gone --with gone --yes");
}

fn answer_questions(tour: &Tour) {
    let escalated = |command| calls("exec", json!({ "command": command, "escalate": "to see it" }));
    let ask = calls("ask", json!({ "question": "Which?", "choices": ["this", "that"] }));
    tour.model.extend([escalated("git status"), escalated("git log"), ask, says("Done.")]);
    let sending = tour.start("send build 'Ask me.' --wait");
    for answer in ["approve ID --always", "deny ID", "answer ID this"] {
        let id = eventually_some(|| tour.run("status")["waiting"][0]["id"].as_str().map(str::to_owned));
        tour.run(&answer.replace("ID", &id));
    }
    sending.wait().success();
}

fn plan_reports() -> [Step; 3] {
    let fact = json!({ "text": "There are notes", "citations": [{ "path": "notes", "line": 1, "quote": "notes" }] });
    let step = json!({ "text": "Keep them", "claims": [1], "check": { "command": "ls", "matches": "notes" } });
    [
        json!({ "summary": "One file.", "facts": [fact], "assumptions": ["They are read"] }),
        json!({ "summary": "Fair.", "upheld": [1], "objections": [{ "claim": 2, "reason": "unseen" }] }),
        json!({ "summary": "Keep the notes.", "steps": [step] }),
    ]
    .map(says_json)
}

/// One plan that became a task, one that was cut short, and a review.
fn plan_and_review(tour: &Tour) {
    tour.model.extend(plan_reports());
    tour.run("plan 'Tidy up'");
    tour.run("plan task --check 'test -e notes'");
    let stalled = tour.model.request_count() + 1;
    tour.model.extend([calls("read", json!({ "path": "notes" })), says("Thinking.").stall()]);
    let planning = tour.start("plan 'Tidy more'");
    tour.model.wait_for_request(stalled);
    tour.run("plan cancel");
    planning.wait().status(130);

    tour.model.push(finds(&[finding("high", "ready", 1, "yes", "Too sure")]));
    assert_eq!(items(&tour.run("review --untracked ready")["findings"]).len(), 1);
}

fn change_files(tour: &Tour) {
    tour.turn("--channel files 'Write a draft.'", [calls("write", json!({ "path": "draft", "content": "draft\n" }))]);
    tour.run("undo --yes");
    let steps = [
        calls("search", json!({ "pattern": "edited" })).and_call("read", json!({ "path": "edited" })),
        calls("edit", json!({ "path": "edited", "old_text": "edited", "new_text": "changed" })),
        calls("read", json!({ "path": "removed" })),
        calls("remove", json!({ "path": "removed" })),
        shell("rm swept; echo made > made; echo all swept"),
    ];
    tour.turn("--channel files 'Change the files.'", steps);
}

fn remember(tour: &Tour) {
    let add = |arguments: &str| text(&tour.run(&format!("memory add {arguments}"))["id"]).to_owned();
    let billing = add("'Billing uses Postgres, and ships on Tuesdays.' --file notes --key billing");
    let private = add("'Short replies.' --kind preference --agent scout");
    tour.run(&format!("memory edit {private} 'Very short replies.'"));
    tour.run(&format!("memory forget {} --yes", add("'To be forgotten.' --scope user")));
    let save = calls("memory", json!({ "text": "Staging is called fern.", "quote": "is called fern" }));
    tour.turn("--channel files 'Staging is called fern.'", [save]);
    tour.run("memory exclude side");

    // The second claim is left waiting for its check.
    let claim = |text: &str, id: &str, quote: &str| {
        says_json(json!({ "claims": [{ "text": text, "cites": [{ "memory": id, "quote": quote }] }] }))
    };
    tour.configure("memory.review = true");
    tour.model.extend([claim("Billing ships on Tuesdays.", &billing, "ships on Tuesdays"), entailed()]);
    tour.run("memory reason");
    let search = add("'Search uses Lucene, and runs nightly.'");
    tour.model.extend([claim("Search runs nightly.", &search, "runs nightly"), entailed().cut()]);
    tour.ending_with(1, "memory reason");
    tour.configure("memory.review = false");

    let active = crate::support::stored_texts(tour, "SELECT id FROM memories WHERE state = 'active'").len();
    tour.site.put_json("/embeddings", [1, active, 1].map(vectors));
    tour.run("memory embeddings enable --model vectors/small");
    tour.run("memory search Postgres");
}

fn entailed() -> Step {
    says_json(json!({ "verdicts": [{ "claim": 1, "entailed": true }] }))
}

/// The server dies with two jobs running and no receipt. One of them is then abandoned.
fn crash(tour: &Tour) {
    fs::create_dir(tour.root().join("crashed")).unwrap();
    let job = || calls("exec", json!({ "command": "sleep 3000", "background": true }));
    tour.turn(&format!("--channel crashed 'Start the jobs.' {CRASHED}"), [job(), job()]);
    tour.run(&format!("status {CRASHED}"));
    tour.kill_server();
    lose_the_receipt(tour);
    let unknown = &tour.ending_with(3, &format!("recover {CRASHED}"))["unresolved"][0]["op"];
    tour.run(&format!("abandon {} --note 'It is gone.' {CRASHED}", text(unknown)));
}

pub fn go_on(tour: &Tour) {
    take_back_files(tour);
    continue_conversations(tour);
    use_what_was_kept(tour);
    restore_the_checkpoint(tour);
}

/// And then takes the restore back.
fn restore_the_checkpoint(tour: &Tour) {
    let restored = tour.run("checkpoint restore release --yes");
    assert_eq!(tour.each("agent list", "handle"), ["build"]);
    assert_eq!(tour.each("memory list --pending", "text"), ["The cache is Redis."]);
    tour.run("lisp --restore");
    assert_eq!(tour.run("lisp '(triple 14)'")["value"], 42);
    tour.turn("--channel build 'And after the restore?'", []);
    assert_eq!(tour.model.last_request().assistant_texts(), ["Built.", "Done."]);
    tour.run(&format!("checkpoint restore {} --yes", text(&restored["kept"]["id"])));
}

/// From a snapshot, and from backups.
fn take_back_files(tour: &Tour) {
    for name in ["swept", "removed", "edited"] {
        tour.run(&format!("undo {} --yes", tour.operation(name)));
        assert_eq!(tour.read(name), format!("{name} 記憶\n"));
    }
    assert!(!tour.exists("made"));
}

fn continue_conversations(tour: &Tour) {
    let go_on = |channel: &str| {
        tour.turn(&format!("--channel {channel} 'Go on.'"), []);
        tour.model.last_request()
    };
    for api in FORMATS {
        let request = go_on(api);
        assert_eq!((request.api.name(), request.images().len()), (api, 1));
        assert_eq!(request.assistant_texts(), ["Reading.", "Done."]);
        assert_eq!(request.reasonings(), ["The notes may help."], "{api}");
        assert_contains(request.last_tool_text(), "notes 記憶");
        assert_contains(&request.raw, "Write plainly.");
        assert!(api != "chat" || format!("{:?}", request.headers).contains("not-a-real-key"));
    }
    let compacted = go_on("compacted");
    assert_contains(&compacted.raw, SUMMARY);
    assert!(!compacted.tool_names().contains(&"exec".into()), "the channel keeps its route");
    assert_contains(go_on("imported").user_texts().concat(), "For later.");

    tour.model.push(says("I see."));
    let end = tour.ending_with(3, &format!("exec --channel crashed 'Go on.' {CRASHED}"));
    assert_eq!(end["error"]["code"], "RECONCILIATION_REQUIRED");
    assert_contains(tour.model.last_request().user_texts().concat(), "sleep 3000");
}

fn use_what_was_kept(tour: &Tour) {
    tour.turn("--channel build 'Look again.'", [calls("exec", json!({ "command": "git status", "escalate": "to" }))]);
    assert_eq!(tour.run(r#"lisp '(functions:call "double" 21)'"#)["value"], 42);
    let apply = r#"(stage:apply (find-if (lambda (it) (search "candidate" (json-get it :ref))) (stage:references))
                                :require-verified t)"#;
    tour.run(&format!("lisp '{apply}'"));
    assert_eq!(tour.read("staged"), "new");

    let resent = tour.model.request_count();
    tour.model.extend(plan_reports());
    assert_eq!(tour.run("plan resume --resend")["summary"], "Keep the notes.");
    assert_contains(tour.model.request(resent).last_tool_text(), "notes 記憶");

    // No memory has this word, so only a vector can find one.
    assert!(!tour.each("memory search zebra", "id").is_empty());
    tour.configure("memory.embeddings = 'off'");
    assert_contains(&tour.each("memory search Lucene", "text")[0], "Search uses Lucene");
    let calls = tour.run("memory calls");
    let held = items(&calls["calls"]).iter().find(|call| call["state"] == "held").unwrap();
    tour.configure("memory.review = true");
    tour.model.push(entailed());
    tour.run(&format!("memory retry {}", text(&held["id"])));
    tour.configure("memory.review = false");
    assert!(tour.each("memory list --pending", "text").contains(&"Search runs nightly.".into()));
}
