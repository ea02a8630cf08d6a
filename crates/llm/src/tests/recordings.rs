//! Streams recorded from real services, which are kept outside the repository.

use std::path::Path;

use kioku_test_support::says;

use super::*;

#[tokio::test]
#[ignore = "needs KIOKU_STREAMS_DIR"]
async fn recorded_streams_give_their_expected_replies() {
    let folder = std::env::var_os("KIOKU_STREAMS_DIR").expect("KIOKU_STREAMS_DIR names the folder of recordings");
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(folder);
    let expected: Value = serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
    let expected = expected.as_object().unwrap();
    assert!(!expected.is_empty());
    for (name, entry) in expected {
        let api = serde_json::from_value(json!(name.split_once('/').unwrap().0)).unwrap();
        let whole = raw_sse(std::fs::read(folder.join(name)).unwrap());
        for step in [whole.clone(), whole.byte_by_byte()] {
            assert_eq!(&outcome(api, step).await, entry, "{name}");
        }
    }
}

async fn outcome(api: Api, step: Step) -> Value {
    let mut talk = Talk::new(api, [step, says("The reply made a valid history.")]);
    let Ok(reply) = talk.ask().await else {
        assert_eq!(talk.retries, []);
        return json!({"text": talk.shown, "tool_calls": [], "error": true});
    };
    assert_eq!(talk.shown, reply.text);
    assert!(reply.usage.input >= reply.usage.cached);
    talk.transcript.push(Item::Assistant(reply.clone()));
    talk.restart();
    talk.step().await;
    let describe =
        |call: &ToolCall| json!({"id": call.id, "name": call.name, "arguments": call.parse_arguments().unwrap()});
    json!({"text": reply.text, "tool_calls": Vec::from_iter(reply.calls.iter().map(describe)), "error": false})
}
