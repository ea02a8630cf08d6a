//! What servers send, and what must go back to them.

use kioku_test_support::{calls, says};

use super::*;

fn delta(delta: Value) -> Value {
    json!({"choices": [{"delta": delta}]})
}

fn fragment(fragment: Value) -> Value {
    delta(json!({"tool_calls": [fragment]}))
}

fn finish(reason: &str) -> Value {
    json!({"choices": [{"delta": {}, "finish_reason": reason}]})
}

#[tokio::test]
async fn each_format_gives_the_same_reply() {
    for api in APIS {
        let step = calls("read", json!({"path": "記憶"})).and_call("search", json!("")).saying("Looking.");
        let mut talk = Talk::new(api, [step.reasoning("Hmm.").usage(100, 60, 7).byte_by_byte()]);
        let reply = talk.ask().await.unwrap();
        let expected = Reply {
            provider: "local".into(),
            model: "coder".into(),
            api: Some(api),
            text: "Looking.".into(),
            reasoning: "Hmm.".into(),
            calls: vec![call("call_0_0", "read", r#"{"path":"記憶"}"#), call("call_0_1", "search", "{}")],
            native: reply.native.clone(),
            usage: Usage { input: Some(100), cached: Some(60), output: Some(7), ..Usage::default() },
            stop: Stop::Finished,
        };
        assert_eq!((reply, talk.shown.as_str()), (expected, "Looking."));
    }
}

#[tokio::test]
async fn usage_that_was_not_reported_is_unknown() {
    for api in APIS {
        let mut usage = Talk::new(api, [says("Hi").without_usage()]).ask().await.unwrap().usage;
        assert_eq!(usage, Usage::default());
        (0..2).for_each(|_| usage += Usage { output: Some(3), ..Usage::default() });
        assert_eq!(usage, Usage { output: Some(6), ..Usage::default() });
    }
}

#[tokio::test]
async fn a_call_cut_by_the_token_limit_never_parses_and_spoils_no_later_request() {
    for api in APIS {
        for arguments in ["", r#"{"path": "a"#] {
            let cut = calls("read", json!({})).and_call("read", json!(arguments)).hitting_the_limit();
            let mut talk = Talk::new(api, [cut, says("Sorry.")]);
            let reply = talk.step().await;
            assert_eq!(reply.stop, Stop::Length);
            assert_eq!(Vec::from_iter(reply.calls.iter().map(|call| call.parse_arguments().is_ok())), [true, false]);
            talk.step().await;
        }
    }
}

#[tokio::test]
async fn a_reply_that_used_the_whole_limit_is_cut_whatever_the_server_says() {
    let mut talk = Talk::new(Api::Responses, [says("One, two").usage(5, 0, 16)]);
    talk.model.max_output_tokens = Some(16);
    assert_eq!(talk.ask().await.unwrap().stop, Stop::Length);
}

#[tokio::test]
async fn fragments_without_an_index_join_the_open_call_and_its_signature_survives_a_restart() {
    let signed = json!({"google": {"thought_signature": "abc"}});
    let stream = sse([
        fragment(json!({"id": "a", "function": {"name": "read", "arguments": "{\"n\""}})),
        fragment(json!({"function": {"arguments": ":1}"}})),
        fragment(json!({"extra_content": signed})),
        fragment(json!({"id": "b", "function": {"name": "read", "arguments": {"n": 2}}})),
        finish("stop"),
    ]);
    let mut talk = Talk::new(Api::Chat, [stream, says("Done.")]);
    assert_eq!(talk.step().await.calls, [call("a", "read", r#"{"n":1}"#), call("b", "read", r#"{"n":2}"#)]);
    talk.restart();
    talk.step().await;
    let sent = &talk.server.request(1).body["messages"][2]["tool_calls"];
    assert_eq!((&sent[0]["extra_content"], sent[1].get("extra_content")), (&signed, None));
}

#[tokio::test]
async fn calls_at_one_index_stay_apart_whether_their_ids_differ_repeat_or_are_missing() {
    for ids in [["a", "b"], ["a", "a"], ["", ""]] {
        let whole = |id, arguments| {
            fragment(json!({"index": 0, "id": id, "function": {"name": "read", "arguments": arguments}}))
        };
        let stream = sse([whole(ids[0], r#"{"n":1}"#), whole(ids[1], r#"{"n":2}"#), json!("[DONE]")]);
        let calls = Talk::new(Api::Chat, [stream]).ask().await.unwrap().calls;
        assert_eq!(calls, [call(&calls[0].id, "read", r#"{"n":1}"#), call(&calls[1].id, "read", r#"{"n":2}"#)]);
        assert!(calls[0].id != calls[1].id && !calls[0].id.is_empty());
    }
}

#[tokio::test]
async fn interleaved_calls_are_told_apart_by_index_even_when_each_fragment_repeats_the_name() {
    let part = |index, id, arguments| {
        fragment(json!({"index": index, "id": id, "function": {"name": "read", "arguments": arguments}}))
    };
    let stream =
        sse([part(0, "a", r#"{"n":"#), part(1, "b", "{"), part(0, "a", "{}}"), part(1, "", "}"), finish("tool_calls")]);
    let reply = Talk::new(Api::Chat, [stream]).ask().await.unwrap();
    assert_eq!(reply.calls, [call("a", "read", r#"{"n":{}}"#), call("b", "read", "{}")]);
}

#[tokio::test]
async fn reasoning_goes_back_in_every_later_request_but_only_to_its_own_model() {
    for api in APIS {
        let mut talk = Talk::new(api, [calls("read", json!({})).reasoning("First."), says("Ok.").reasoning("Second.")]);
        talk.server.extend(std::iter::repeat_n(says("Ok."), 5));
        talk.step().await;
        talk.step().await;
        talk.restart();
        let own = talk.model.clone();
        let other_api = if api == Api::Anthropic { Api::Chat } else { Api::Anthropic };
        for (model, expected) in [
            (own.clone(), &["First.", "Second."][..]),
            (Model { name: "other".into(), ..own.clone() }, &[]),
            (Model { provider: "other".into(), ..own.clone() }, &[]),
            (Model { api: other_api, ..own.clone() }, &[]),
            (own.clone(), &["First.", "Second."]),
        ] {
            talk.model = model;
            talk.step().await;
            assert_eq!(talk.server.last_request().reasonings(), expected);
        }
    }
}

#[tokio::test]
async fn pieces_of_signed_reasoning_details_go_back_whole() {
    let detail = |detail: Value| delta(json!({"reasoning": detail["text"], "reasoning_details": [detail]}));
    let stream = sse([
        detail(json!({"type": "reasoning.text", "text": "Th", "signature": "", "index": 0})),
        detail(json!({"type": "reasoning.text", "text": "ink", "index": 0})),
        detail(json!({"type": "reasoning.text", "signature": "sig", "index": 0})),
        delta(json!({"content": "Hi"})),
        finish("stop"),
    ]);
    let mut talk = Talk::new(Api::Chat, [stream, says("Ok.")]);
    assert_eq!(talk.step().await.reasoning, "Think");
    talk.step().await;
    let details = json!([{"type": "reasoning.text", "text": "Think", "signature": "sig", "index": 0}]);
    let expected = json!({"role": "assistant", "content": "Hi", "reasoning_details": details});
    assert_eq!(talk.server.request(1).body["messages"][2], expected);
}

#[tokio::test]
async fn responses_items_keep_their_phase_and_lose_reasoning_that_cannot_be_replayed() {
    let content = json!([{"type": "output_text", "text": "Checking."}]);
    let output = json!([
        {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": null},
        {"type": "message", "id": "msg_1", "role": "assistant", "phase": "commentary", "content": content},
        {"type": "function_call", "id": "fc_1", "call_id": "a", "name": "read", "arguments": "{}"},
    ]);
    let stream = sse([json!({"type": "response.completed", "response": {"output": output}})]);
    let mut talk = Talk::new(Api::Responses, [stream, says("Ok.")]);
    assert_eq!(talk.step().await.text, "Checking.");
    talk.step().await;
    let expected = [
        json!({"type": "message", "role": "assistant", "phase": "commentary", "content": content}),
        json!({"type": "function_call", "call_id": "a", "name": "read", "arguments": "{}"}),
    ];
    assert_eq!(talk.server.request(1).body["input"].as_array().unwrap()[1..3], expected);
}

#[tokio::test]
async fn a_refusal_is_marked() {
    let chat = sse([delta(json!({"refusal": "No."})), finish("stop")]);
    let anthropic = sse([json!({"type": "message_delta", "delta": {"stop_reason": "refusal"}})]);
    for (api, stream) in [(Api::Chat, chat), (Api::Anthropic, anthropic)] {
        assert_eq!(Talk::new(api, [stream]).ask().await.unwrap().stop, Stop::Refused);
    }
}

#[tokio::test]
async fn a_finish_reason_or_done_alone_is_a_proper_end() {
    let whole = sse([delta(json!({"content": "Hi"})), finish("stop")]);
    let mut talk = Talk::new(Api::Chat, [whole.cut(), sse([delta(json!({"content": "Hi"})), json!("[DONE]")]).stall()]);
    assert_eq!(talk.step().await.text, "Hi");
    assert_eq!(talk.step().await.text, "Hi");
}

#[tokio::test]
async fn an_endless_event_is_refused() {
    let endless = raw_sse([b"data: ".as_slice(), &vec![b'x'; 17 << 20]].concat()).stall();
    let error = Talk::new(Api::Chat, [endless]).ask().await.unwrap_err();
    assert_eq!(error.message, "local sent an event larger than 16 MiB");
}

#[tokio::test]
async fn events_of_the_wrong_shape_cause_no_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    let kinds = "content_block_start content_block_delta message_delta response.output_item.added \
                 response.output_item.done response.function_call_arguments.delta response.completed";
    let kinds: Vec<_> = kinds.split(' ').collect();
    for api in APIS {
        let mut talk = Talk::new(api, []);
        for _ in 0..60 {
            let mut event = || {
                let mut event = json!({"type": random.choice(&kinds), "choices": [junk(&mut random, 4)]});
                for field in ["item", "content_block", "delta", "response"] {
                    event[field] = junk(&mut random, 3);
                }
                event
            };
            let ends = [json!({"type": "message_stop"}), json!({"type": "response.completed"}), json!("[DONE]")];
            talk.server.push(sse(std::iter::repeat_with(&mut event).take(6).chain(ends)));
            let reply = talk.ask().await.unwrap();
            let mut transcript = Transcript::from(vec![Item::Assistant(reply)]);
            let mut request =
                Request { system: "", tools: &[], transcript: &mut transcript, output_schema: None, cache_key: None };
            serde_json::from_slice::<Value>(&request.body(&talk.model)).unwrap();
        }
    }
}

fn junk(random: &mut fastrand::Rng, depth: u32) -> Value {
    let fields =
        "type delta content text thinking tool_calls function arguments reasoning_details output input partial_json";
    match random.u32(0..if depth == 0 { 3 } else { 8 }) {
        0 => Value::Null,
        1 => json!(7),
        2 => json!(random.choice(["function_call", "tool_use", "message", "reasoning", "text"])),
        3 | 4 => json!([junk(random, depth - 1)]),
        _ => fields
            .split(' ')
            .map(|field| (field, if random.u32(0..3) == 0 { junk(random, depth - 1) } else { Value::Null }))
            .collect(),
    }
}
