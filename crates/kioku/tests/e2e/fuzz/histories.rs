//! The importers.

use kioku_protocol::import::Import;
use kioku_protocol::turn::{Exec, Target};
use kioku_test_support::*;

use super::{mutate, rounds};
use crate::import::fixtures::*;

/// The scripted model refuses a history that a provider would.
#[test]
fn a_damaged_history_is_refused_or_comes_in_once_and_can_go_on() {
    for api in Api::ALL {
        let model = ScriptedModel::respond(|_| says("Going on."));
        let home = TestHome::with_api(&model, api);
        home.kioku(["status"]).success();
        let mut client = home.connect();
        rounds(25, |random| {
            let random = &mut fastrand::Rng::with_seed(random.u64(..) ^ api as u64);
            let id = format!("s{}", random.u64(..));
            let mut original = [of_codex, of_claude, of_pi][random.usize(..3)](&home, &id);
            // A damaged directory could be any folder of this machine.
            original.iter_mut().for_each(forget_directory);
            let text = jsonl(&mutate::records(random, &original)).into_bytes();
            let text = if random.u8(..4) == 0 { mutate::bytes(random, &text) } else { text };
            let shown = String::from_utf8_lossy(&text);
            let mut import = |copy: &str| {
                let file = home.root().join(format!("{id}-{copy}.jsonl"));
                home.write(&file, &text);
                client
                    .call(&Import { file, from: None, dry_run: false })
                    .unwrap_or_else(|error| panic!("{error}\n{shown}"))
            };
            let (first, second) = (import("first"), import("second"));
            assert!(second.channels.is_empty(), "{second:?}\n{shown}");
            for channel in first.channels {
                let target = Target::Named(channel.name);
                let exec = Exec {
                    text: "go on".into(),
                    own_lines: None,
                    attachments: Vec::new(),
                    target,
                    options: Default::default(),
                };
                let error = client.call(&exec).map_or_else(Some, |executed| executed.end.error);
                assert!(error.is_none(), "{error:?}\n{shown}");
            }
        });
        assert!(model.request_count() > 10);
    }
}

fn forget_directory(record: &mut Value) {
    let Some(fields) = record.as_object_mut() else { return };
    fields.remove("cwd");
    fields.values_mut().for_each(forget_directory);
}

fn of_codex(home: &TestHome, id: &str) -> Vec<Value> {
    vec![
        codex_meta(home, id, json!({})),
        codex_says("user", "First"),
        codex("compacted", json!({ "message": "The gist." })),
        with(codex_says("user", "Mistake"), json!({ "timestamp": TIME_MS, "ordinal": 3 })),
        codex("event_msg", json!({ "type": "thread_rolled_back", "num_turns": 1 })),
        codex_call("a", "ls"),
        codex_call("b", "pwd"),
        codex_output("a", "one"),
        codex_output("b", "two"),
        codex_says("assistant", "Done."),
    ]
}

fn of_claude(home: &TestHome, id: &str) -> Vec<Value> {
    let call =
        json!([{ "type": "text", "text": "Look." }, { "type": "tool_use", "id": "a", "name": "Read", "input": {} }]);
    let records = [
        claude(home, "1", "", "user", json!("First")),
        with(claude(home, "2", "1", "user", json!("The gist.")), json!({ "isCompactSummary": true })),
        claude(home, "3", "2", "assistant", call),
        with(claude(home, "x", "", "user", json!("Aside")), json!({ "isSidechain": true })),
        claude(home, "4", "3", "user", json!([{ "type": "tool_result", "tool_use_id": "a", "content": "one" }])),
        claude(home, "5", "4", "user", json!("Mistake")),
        with(claude(home, "6", "4", "assistant", json!("Done.")), json!({ "timestamp": TIME_MS })),
    ];
    records.map(|record| with(record, json!({ "sessionId": id }))).into()
}

fn of_pi(home: &TestHome, id: &str) -> Vec<Value> {
    let call =
        json!({ "role": "assistant", "content": [{ "type": "toolCall", "id": "a", "name": "bash", "arguments": {} }] });
    let result = json!({ "role": "toolResult", "toolCallId": "a", "content": "one" });
    vec![
        pi_header(home, id),
        pi_says("1", "", "user", "First"),
        pi("2", "1", json!({ "type": "message", "message": call })),
        pi("3", "2", json!({ "type": "message", "message": result, "timestamp": TIME_MS })),
        pi_says("4", "1", "user", "Mistake"),
        pi("5", "3", json!({ "type": "compaction", "summary": "The gist.", "firstKeptEntryId": "2" })),
        pi_says("6", "5", "assistant", "Done."),
    ]
}
