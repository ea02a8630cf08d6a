//! What each program's records become.

use kioku_test_support::*;

use super::fixtures::*;
use crate::support::*;

const REWIND: &str = "host: The conversation went back to an earlier point here.";

#[test]
fn a_history_with_unanswered_calls_and_stray_results_goes_on_in_each_wire_format() {
    for api in [Api::Chat, Api::Responses, Api::Anthropic] {
        let model = ScriptedModel::start([]);
        let home = TestHome::with_api(&model, api);
        let patch =
            json!({ "type": "custom_tool_call", "name": "apply.patch", "call_id": "a|b", "input": "*** Begin" });
        let thought = json!({ "type": "reasoning", "summary": [{ "text": "Look first." }], "encrypted_content": "x" });
        let records = [
            codex_meta(&home, "one", json!({})),
            codex_says("developer", "Codex's own rules"),
            codex_says("user", "<environment_context>there</environment_context>"),
            codex_says("user", "List files"),
            codex("event_msg", json!({ "type": "user_message", "message": "List files" })),
            codex("response_item", thought),
            codex_call("c1", "ls"),
            codex("response_item", patch),
            codex_output("c1", "a.txt"),
            codex_output("nobody", "stray"),
            codex_says("assistant", "One file."),
        ];
        home.write("r.jsonl", jsonl(&records));
        import(&home, &["r.jsonl"]);
        assert_eq!(history(&home, "list-files"), ["human: List files", "agent: One file."]);
        let timeline =
            "SELECT coalesce(body ->> 'summary', body ->> 'result', body ->> 'text', 'message') FROM timeline";
        assert_eq!(stored_texts(&home, timeline), ["message", "Look first.", "ls", "*** Begin", "a.txt", "message"]);

        let request = go_on(&home, &model, "list-files");
        assert_eq!(request.tool_results(), ["a.txt", "The imported history has no result for this call."]);
        assert_eq!(request.assistant_texts().last().unwrap(), "One file.");
        let said = request.user_texts().concat();
        assert!(said.contains("List files") && said.contains("began in Codex"), "{said}");
        assert!(!["own rules", "environment_context", "stray"].iter().any(|text| said.contains(text)), "{said}");
    }
}

#[test]
fn a_codex_fork_remembers_its_base_as_it_was_after_a_summary_and_a_rollback() {
    let model = ScriptedModel::start([]);
    let home = TestHome::new(&model);
    let numbered = |from: usize, records: Vec<Value>| {
        jsonl(&(from..).zip(records).map(|(at, record)| with(record, json!({ "ordinal": at }))).collect::<Vec<_>>())
    };
    let base = vec![
        codex_meta(&home, "base", json!({})),
        codex_says("user", "First"),
        codex_says("assistant", "Long reply."),
        codex("compacted", json!({ "message": "The gist." })),
        codex_says("user", "Mistake"),
        codex("event_msg", json!({ "type": "thread_rolled_back", "num_turns": 1 })),
        codex_says("user", "After the fork"),
    ];
    let link = json!({ "forked_from_id": "base", "history_base": { "thread_id": "base", "end_ordinal_exclusive": 6 } });
    home.write(
        "c/sessions/rollout-fork.jsonl",
        numbered(6, vec![codex_meta(&home, "fork", link), codex_says("user", "Fork")]),
    );
    assert_contains(&import(&home, &["c", "--dry-run"])["channels"][0]["warnings"], "file is gone");
    let packed = zstd::encode_all(numbered(0, base).as_bytes(), 1).unwrap();
    home.write("c/archived_sessions/rollout-base.jsonl.zst", packed);
    import(&home, &["c"]);

    let first = ["human: First", "agent: Long reply.", "human: Mistake", REWIND, "human: After the fork"];
    assert_eq!(history(&home, "first"), first);
    assert_eq!(history(&home, "fork"), ["human: Fork"]);
    assert_eq!(channel(&home, "fork")["parent"], "first");
    assert!(listed(&home, "agent").iter().all(|agent| agent["parent"].is_null()));
    let request = go_on(&home, &model, "fork");
    let said = request.user_texts().concat();
    assert!(said.contains("First") && said.contains("The gist."), "{said}");
    assert!(!said.contains("Mistake") && !said.contains("After the fork") && request.assistant_texts().is_empty());
}

#[test]
fn claude_code_keeps_calls_made_together_and_its_side_chains_become_children() {
    let model = ScriptedModel::start([]);
    let home = TestHome::new(&model);
    let user = |id, parent, content| claude(&home, id, parent, "user", content);
    let call = |id, parent, call: &str| {
        let block = json!([{ "type": "tool_use", "id": call, "name": "Read", "input": { "file_path": call } }]);
        let mut record = claude(&home, id, parent, "assistant", block);
        record["message"]["id"] = json!("msg_1");
        record
    };
    let result = |id, parent, call: &str| {
        user(id, parent, json!([{ "type": "tool_result", "tool_use_id": call, "content": [{ "text": call }] }]))
    };
    let reply =
        |id, parent, text: &str| claude(&home, id, parent, "assistant", json!([{ "type": "text", "text": text }]));
    let side = |record| with(record, json!({ "isSidechain": true }));
    let records = [
        json!({ "type": "file-history-snapshot", "snapshot": {} }),
        user("0", "", json!("Before the summary")),
        with(
            user("b", "", json!("")),
            json!({ "type": "system", "subtype": "compact_boundary", "logicalParentUuid": "0" }),
        ),
        with(user("s", "b", json!("The gist.")), json!({ "isCompactSummary": true })),
        user("1", "s", json!("Read both")),
        call("2", "1", "a"),
        call("3", "2", "b"),
        side(user("x", "", json!("Inline task"))),
        result("4", "3", "b"),
        side(reply("y", "x", "Inline done.")),
        result("5", "2", "a"),
        reply("6", "5", "Read."),
        user("7", "6", json!("Mistake")),
        user("8", "6", json!([{ "type": "text", "text": "Better" }, { "type": "image", "source": {} }])),
        json!({ "type": "custom-title", "customTitle": "Reading", "sessionId": "session" }),
    ];
    home.write("p/session.jsonl", jsonl(&records));
    let subagent = with(side(user("z", "", json!("File task"))), json!({ "agentId": "a1" }));
    home.write("p/session/subagents/agent-a1.jsonl", jsonl(&[subagent]));
    assert_eq!(import(&home, &["p"])["skipped"], json!([]));

    let better = "human: Better\n[an image, not imported]";
    let said = ["human: Before the summary", "human: Read both", "agent: Read.", "human: Mistake", REWIND, better];
    assert_eq!(history(&home, "reading"), said);
    assert_eq!(history(&home, "inline-task"), ["host: From the parent agent:\nInline task", "agent: Inline done."]);
    for child in ["inline-task", "file-task"] {
        assert_eq!(channel(&home, child)["parent"], "reading");
    }
    let request = go_on(&home, &model, "reading");
    assert_eq!(request.tool_results(), ["a", "b"]);
    let said = request.user_texts().concat();
    assert!(said.contains("The gist.") && said.contains("Better"), "{said}");
    assert!(!["Before the", "Mistake", "Inline"].iter().any(|text| said.contains(text)), "{said}");
}

#[test]
fn pi_goes_on_from_the_branch_that_it_was_last_on() {
    let model = ScriptedModel::start([]);
    let home = TestHome::new(&model);
    let call =
        json!({ "role": "assistant", "content": [{ "type": "toolCall", "id": "c", "name": "bash", "arguments": {} }] });
    let result = json!({ "role": "toolResult", "toolCallId": "c", "content": [{ "type": "text", "text": "out" }] });
    let records = [
        pi_header(&home, "tree"),
        pi_says("1", "", "user", "Start"),
        pi_says("2", "1", "assistant", "Summed up."),
        pi_says("3", "2", "user", "Left"),
        pi("4", "3", json!({ "type": "message", "message": call })),
        pi("5", "4", json!({ "type": "message", "message": result })),
        pi_says("6", "2", "user", "Right"),
    ];
    home.write("s/2025Z_tree.jsonl", jsonl(&records));
    import(&home, &["s"]);
    let summary = pi("7", "5", json!({ "type": "compaction", "summary": "The gist.", "firstKeptEntryId": "3" }));
    append(&home, "s/2025Z_tree.jsonl", &[summary, pi_says("8", "7", "assistant", "Left again.")]);
    let fork = with(pi_header(&home, "fork"), json!({ "parentSession": home.path("s/2025Z_tree.jsonl") }));
    home.write("s/2025Z_fork.jsonl", jsonl(&[fork, pi_says("1", "", "user", "Fork")]));
    import(&home, &["s"]);

    assert_eq!(history(&home, "start")[2..], ["human: Left", REWIND, "human: Right", REWIND, "agent: Left again."]);
    assert_eq!(channel(&home, "fork")["parent"], "start");
    let request = go_on(&home, &model, "start");
    assert_eq!(request.tool_results(), ["out"]);
    assert!(!request.assistant_texts().concat().contains("Summed up."));
    let said = request.user_texts().concat();
    assert!(said.find("The gist.").unwrap() < said.find("Left").unwrap() && !said.contains("Right"), "{said}");
}

#[test]
fn a_file_saved_another_way_holds_nothing_new() {
    let home = TestHome::without_model();
    let clean = codex_session(&home, "one", "記憶 cut \u{fffd}", json!({}));
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    home.write("s/a.jsonl", &clean);
    home.write("s/b.jsonl", format!("\u{feff}{}", clean.replace('\n', "\r\n\r\n").trim_end()));
    home.write("s/c.jsonl", utf16);
    home.write("s/d.jsonl", clean.replace('\u{fffd}', "\\ud83d"));
    let report = import(&home, &["s"]);
    assert_eq!((&report["unchanged"], &report["skipped"]), (&json!(3), &json!([])));
    assert_eq!(history(&home, "記憶-cut"), ["human: 記憶 cut \u{fffd}", "agent: Done."]);
}
