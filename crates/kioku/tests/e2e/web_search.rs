//! The provider's own web search.

use kioku_test_support::*;

use crate::support::assert_contains;

const ON: &str = "providers.scripted.web_search = true";
const SOURCE: &str = "https://a.example/news";

fn stream(events: impl IntoIterator<Item = Value>) -> Step {
    raw_sse(events.into_iter().map(|event| format!("data: {event}\n\n")).collect::<String>())
}

/// Each block comes with one delta.
fn blocks<const N: usize>(blocks: [(&Value, Value); N], stop_reason: &str) -> Step {
    let events = blocks.into_iter().enumerate().flat_map(|(index, (block, delta))| {
        [
            json!({"type": "content_block_start", "index": index, "content_block": block}),
            json!({"type": "content_block_delta", "index": index, "delta": delta}),
        ]
    });
    let end =
        [json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}}), json!({"type": "message_stop"})];
    stream(events.chain(end))
}

#[test]
fn anthropics_searches_go_back_in_pairs_and_a_pause_does_not_end_the_turn() {
    let search =
        |id: &str, input: Value| json!({"type": "server_tool_use", "id": id, "name": "web_search", "input": input});
    let hits = json!([{"type": "web_search_result", "url": SOURCE, "encrypted_content": "abc"}]);
    let result = json!({"type": "web_search_tool_result", "tool_use_id": "s1", "content": hits});
    let citation = json!({"type": "web_search_result_location", "url": SOURCE, "encrypted_index": "def"});
    let query = json!({"partial_json": "{\"query\": \"news\"}"});
    let (first, open) = (search("s1", json!({})), search("s2", json!({})));
    let model = ScriptedModel::start([
        blocks([(&first, query.clone()), (&result, json!({})), (&open, query)], "pause_turn"),
        blocks([(&json!({"type": "text", "text": "It is out."}), json!({"citation": citation}))], "end_turn"),
        says("Offline."),
    ]);
    let home = TestHome::with_api(&model, Api::Anthropic).with_config(ON);
    let run = home.kioku(["exec", "what is new?"]).success();
    assert_eq!(run.stdout, "It is out.\n");
    assert_contains(&run.stderr, "Searched the web: news");
    assert_contains(&run.stderr, SOURCE);
    home.kioku(["exec", "--continue", "--mode", "protected", "more"]).success();

    assert_eq!([1, 2].map(|at| model.request(at).raw.contains("web_search_20250305")), [true, false]);
    let messages = &model.request(2).body["messages"];
    assert_eq!(messages[1]["content"], json!([search("s1", json!({"query": "news"})), result]));
    assert_eq!(messages[3]["content"], json!([{"type": "text", "text": "It is out.", "citations": [citation]}]));
}

#[test]
fn a_responses_search_goes_back_as_it_came_and_chat_has_none() {
    let text = json!({"type": "output_text", "text": "Out.", "annotations": [{"type": "url_citation", "url": SOURCE}]});
    let output = [
        json!({"type": "web_search_call", "id": "ws_1", "status": "completed", "action": {"type": "search", "query": "news"}}),
        json!({"type": "message", "id": "msg_1", "role": "assistant", "content": [text]}),
    ];
    let reply = stream([json!({"type": "response.completed", "response": {"output": output}})]);
    let model = ScriptedModel::start([reply, says("Done.")]);
    let home = TestHome::with_api(&model, Api::Responses).with_config(ON);
    assert_contains(home.kioku(["exec", "what is new?"]).success().stderr, SOURCE);
    home.kioku(["exec", "--continue", "more"]).success();

    let body = model.request(1).body;
    assert_eq!(body["tools"].as_array().unwrap().last().unwrap(), &json!({"type": "web_search"}));
    assert!(body["input"].as_array().unwrap().windows(2).any(|pair| pair == output));
    home.configure("providers.scripted.api = 'chat'");
    assert_contains(home.kioku(["exec", "hi"]).status(2).stderr, "which the `chat` format lacks");
}
