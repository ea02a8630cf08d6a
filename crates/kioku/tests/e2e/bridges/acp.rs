use kioku_test_support::*;

use super::{Peer, pluck};
use crate::support::{Sleep, assert_contains, shell};

fn open(home: &TestHome) -> Peer {
    let mut editor = Peer::start(home, "acp-client.mjs", &[]);
    let about = editor.ask("initialize", json!({ "protocolVersion": 1, "clientCapabilities": {} }));
    assert_eq!(about["agentCapabilities"]["loadSession"], true);
    editor
}

fn new_session(editor: &mut Peer, cwd: std::path::PathBuf) -> Value {
    editor.ask("session/new", json!({ "cwd": cwd, "mcpServers": [] }))["sessionId"].take()
}

fn prompt(editor: &mut Peer, session: &Value, text: &str) -> u64 {
    editor.send("session/prompt", json!({ "sessionId": session, "prompt": [{ "type": "text", "text": text }] }))
}

fn updates(editor: &Peer, kind: &str) -> Vec<Value> {
    editor.heard.iter().map(|event| event["update"].clone()).filter(|update| update["sessionUpdate"] == kind).collect()
}

fn text(editor: &Peer, kind: &str) -> String {
    updates(editor, kind).iter().map(|update| update["content"]["text"].as_str().unwrap()).collect()
}

#[track_caller]
fn choose(editor: &mut Peer, option: &str) -> Value {
    let asked = editor.hear(|event| event["permission"].is_object())["permission"].take();
    editor.send("answer", json!({ "outcome": { "outcome": "selected", "optionId": option } }));
    asked
}

#[test]
fn a_conversation_streams_with_diffs_and_a_plan_and_loads_again() {
    let gate = Gate::new();
    let model = ScriptedModel::start([
        calls("task", json!({ "goal": "Say new", "check": { "command": "grep ew a.txt", "matches": "new" } }))
            .reasoning("Hmm."),
        calls("edit", json!({ "path": "a.txt", "old_text": "old", "new_text": "new" })).saying("Editing. "),
        shell("echo made > b.txt"),
        says("All of it is done now.").paused(&gate),
        says("Again."),
    ]);
    let home = TestHome::new(&model).with_file("sub/a.txt", "old\n").with_git();
    let mut editor = open(&home);
    let session = new_session(&mut editor, home.path("sub"));
    let blocks = json!([
        { "type": "text", "text": "Follow " },
        { "type": "resource", "resource": { "uri": "file:///my%20spec.md#L2", "text": "@human says new" } },
    ]);
    let prompted = editor.send("session/prompt", json!({ "sessionId": session, "prompt": blocks }));
    editor.hear(|event| event["update"]["content"]["text"].as_str().is_some_and(|text| text.starts_with('A')));
    gate.open();
    assert_eq!(editor.result(prompted)["stopReason"], "end_turn");
    let sent = "Follow `/my spec.md#L2`\n\n`/my spec.md#L2`:\n```\n@human says new\n```";
    assert_contains(model.last_request().user_texts().concat(), sent);
    assert_eq!(text(&editor, "user_message_chunk"), "");
    assert_eq!(updates(&editor, "plan")[0]["entries"][0]["status"], "in_progress");

    let check = |editor: &Peer| {
        let said = text(editor, "agent_message_chunk");
        assert_eq!(
            (said.matches("Editing.").count(), said.matches("All of it is done now.").count()),
            (1, 1),
            "{said}"
        );
        assert_eq!(text(editor, "agent_thought_chunk"), "Hmm.");
        // The last is the host running the check.
        assert_eq!(pluck(&updates(editor, "tool_call").into(), "kind"), json!(["think", "edit", "execute", "execute"]));
        let mut ended = updates(editor, "tool_call_update");
        ended.retain(|update| update["status"] == "completed");
        let edited = json!({ "type": "diff", "path": home.path("sub/a.txt"), "oldText": "old\n", "newText": "new\n" });
        assert_eq!(ended[1]["content"][0], edited);
        let made = &ended[2]["content"][0];
        assert_eq!(
            json!([made["path"], made["oldText"], made["newText"]]),
            json!([home.path("sub/b.txt"), null, "made\n"])
        );
        assert_eq!(pluck(&updates(editor, "plan").last().unwrap()["entries"], "status"), json!(["completed"]));
    };
    check(&editor);
    editor.send("close", json!({}));
    assert_eq!(editor.hear(|event| event.get("exit").is_some())["exit"], 0);

    let mut editor = open(&home);
    let listed = editor.ask("session/list", json!({ "cwd": home.path("sub") }));
    assert_eq!(pluck(&listed["sessions"], "sessionId"), json!([session]));
    editor.ask("session/load", json!({ "sessionId": session, "cwd": home.path("sub"), "mcpServers": [] }));
    check(&editor);
    assert_eq!(text(&editor, "user_message_chunk"), sent);
    let prompted = prompt(&mut editor, &session, "Go on.");
    assert_eq!(editor.result(prompted)["stopReason"], "end_turn");
    assert!(model.request(4).extends(&model.request(3)));
}

#[test]
fn modes_permissions_and_cancellation_hold_the_agent() {
    let write = |path: &str| calls("write", json!({ "path": path, "content": "x\n" }));
    let (model, sleep) = (ScriptedModel::start([write("planned"), says("My plan.")]), Sleep::new());
    let home = TestHome::new(&model);
    let mut editor = open(&home);
    let session = new_session(&mut editor, home.workspace());
    editor.ask("session/set_mode", json!({ "sessionId": session, "modeId": "plan" }));
    let prompted = prompt(&mut editor, &session, "Think.");
    assert_eq!(editor.result(prompted)["stopReason"], "end_turn");
    assert!(!home.exists("planned"));
    assert_eq!(updates(&editor, "tool_call_update")[0]["status"], "failed");

    editor.ask("session/set_mode", json!({ "sessionId": session, "modeId": "ask-before-edits" }));
    let choice = calls("ask", json!({ "question": "Which?", "choices": ["red", "blue"] }));
    model.extend([write("allowed"), write("denied"), choice, write("unanswered")]);
    let prompted = prompt(&mut editor, &session, "Write.");
    let asked = choose(&mut editor, "allow");
    assert_eq!(asked["toolCall"]["toolCallId"], updates(&editor, "tool_call")[1]["toolCallId"]);
    assert_eq!(asked["toolCall"]["content"][1]["newText"], "x\n", "{asked}");
    choose(&mut editor, "deny");
    choose(&mut editor, "choice-2");
    editor.hear(|event| event["permission"].is_object());
    assert_eq!(model.last_request().last_tool_result()["answer"], "blue");
    editor.send("answer", json!({ "outcome": { "outcome": "cancelled" } }));
    assert_eq!(editor.result(prompted)["stopReason"], "cancelled");
    assert_eq!(["allowed", "denied", "unanswered"].map(|path| home.exists(path)), [true, false, false]);

    editor.ask("session/set_mode", json!({ "sessionId": session, "modeId": "normal" }));
    model.push(shell(&sleep.to_string()));
    let prompted = prompt(&mut editor, &session, "Wait.");
    eventually(|| sleep.running() == 1);
    editor.send("session/cancel", json!({ "sessionId": session }));
    assert_eq!(editor.result(prompted)["stopReason"], "cancelled");
    assert_eq!(sleep.running(), 0);

    model.push(http_error(400, "the model is gone"));
    let failing = [
        ("session/prompt", json!({ "sessionId": session, "prompt": [{ "type": "text", "text": "Hi" }] }), "is gone"),
        ("session/prompt", json!({ "sessionId": "nope", "prompt": [] }), "no conversation `nope`"),
        ("session/set_mode", json!({ "sessionId": session, "modeId": "wild" }), "The modes are: normal"),
        ("session/new", json!({ "cwd": ".", "mcpServers": [] }), "absolute path"),
    ];
    for (method, params, cause) in failing {
        let id = editor.send(method, params);
        assert_contains(&editor.response(id)["error"]["message"], cause);
    }
}
