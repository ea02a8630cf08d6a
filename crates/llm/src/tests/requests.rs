//! How settings show in a request.

use kioku_test_support::{PATIENCE, calls, says};

use super::*;

async fn sent(api: Api, change: impl FnOnce(&mut Talk)) -> kioku_test_support::Request {
    let mut talk = Talk::new(api, [says("Ok.")]);
    change(&mut talk);
    talk.step().await;
    talk.server.request(0)
}

#[tokio::test]
async fn tools_are_mentioned_only_when_there_are_some() {
    for api in APIS {
        let request = sent(api, |_| {}).await;
        assert_eq!((request.system(), request.tool_names()), ("Be brief.".into(), vec!["read".into()]));
        assert!(!sent(api, |talk| talk.tools.clear()).await.raw.contains("tools"));
    }
}

#[tokio::test]
async fn a_change_of_tools_or_settings_shows_in_the_next_request() {
    type Change = fn(&mut Talk);
    let changes: [(&str, Change); 4] = [
        ("Writes.", |talk| {
            talk.tools.push(ToolSpec { name: "write".into(), description: "Writes.".into(), schema: json!({}) });
        }),
        ("Saves.", |talk| talk.tools[1].description = "Saves.".into()),
        ("web_search", |talk| talk.model.web_search = true),
        ("xhigh", |talk| talk.model.effort = Some("xhigh".into())),
    ];
    let mut talk = Talk::new(Api::Responses, (0..=changes.len()).map(|_| says("Ok.")));
    talk.step().await;
    for (before, (word, change)) in changes.into_iter().enumerate() {
        change(&mut talk);
        talk.step().await;
        assert_eq!([before, before + 1].map(|number| talk.server.request(number).raw.contains(word)), [false, true]);
    }
}

#[tokio::test]
async fn the_key_goes_in_the_header_that_the_provider_reads() {
    for (api, query, header, value) in [
        (Api::Chat, "", "authorization", "Bearer sk-1"),
        (Api::Responses, "/?api-version=2025-04-01", "api-key", "sk-1"),
        (Api::Anthropic, "/", "x-api-key", "sk-1"),
    ] {
        let request = sent(api, |talk| {
            talk.model.key = Some("sk-1\r\n".into());
            talk.model.base_url.push_str(query);
        })
        .await;
        assert_eq!(request.headers[header], value);
        assert_eq!(request.headers.values().filter(|value| value.contains("sk-1")).count(), 1);
        assert_eq!(request.target, format!("/v1/{}{}", api.path(), query.trim_start_matches('/')));
    }
}

#[tokio::test]
async fn extra_headers_and_fields_join_ours_but_cannot_replace_the_conversation() {
    let request = sent(Api::Responses, |talk| {
        let extra =
            json!({"service_tier": "flex", "reasoning": {"summary": "detailed"}, "include": ["x"], "input": "no"});
        talk.model.body = extra.as_object().unwrap().clone();
        talk.model.effort = Some("high".into());
        talk.model.headers = vec![("User-Agent".into(), "mine".into())];
    })
    .await;
    assert_eq!(request.headers["user-agent"], "mine");
    assert_eq!(request.body["service_tier"], "flex");
    assert_eq!(request.body["reasoning"], json!({"effort": "high", "summary": "detailed"}));
    assert_eq!(request.body["include"], json!(["reasoning.encrypted_content", "x"]));
    assert_eq!(request.user_texts(), ["Hello"]);
}

#[tokio::test]
async fn a_bad_address_or_key_is_reported_before_anything_is_sent() {
    let mut talk = Talk::new(Api::Chat, []);
    talk.model.key = Some("sk-1\nx-injected: yes".into());
    let error = talk.ask().await.unwrap_err();
    assert!(error.kind == ErrorKind::Config && !error.message.contains("sk-1"), "{error}");
    talk.model.base_url = "no scheme".into();
    assert!(talk.ask().await.unwrap_err().message.contains("base_url"));
}

#[tokio::test]
async fn effort_takes_the_form_that_the_model_knows() {
    let budget = json!({"type": "enabled", "budget_tokens": 6000});
    for (api, name, field, expected) in [
        (Api::Chat, "coder", "reasoning_effort", json!("high")),
        (Api::Anthropic, "claude-sonnet-4-20250514", "thinking", budget.clone()),
        (Api::Anthropic, "claude-haiku-4-5", "thinking", budget.clone()),
        (Api::Anthropic, "coder", "thinking", budget),
        (Api::Anthropic, "claude-opus-4-6", "thinking", json!({"type": "adaptive"})),
        (Api::Anthropic, "claude-sonnet-5", "output_config", json!({"effort": "high"})),
    ] {
        let request = sent(api, |talk| {
            talk.model.name = name.into();
            talk.model.effort = Some("high".into());
            talk.model.max_output_tokens = Some(8000);
        })
        .await;
        assert_eq!(request.body[field], expected, "{name}");
    }
}

#[tokio::test]
async fn an_output_schema_is_strict_only_where_that_is_allowed() {
    let open = json!({"type": "object", "properties": {"n": {"type": "integer"}}});
    let closed = |inner: &Value| json!({"properties": {"a": inner}, "required": ["a"], "additionalProperties": false});
    for (api, at) in APIS.into_iter().zip(["/response_format/json_schema", "/text/format", "/output_config/format"]) {
        for (schema, strict) in [(closed(&json!({"type": "string"})), true), (closed(&open), false)] {
            let request = sent(api, |talk| talk.output_schema = Some(schema.clone())).await;
            let format = request.body.pointer(at).unwrap();
            assert_eq!(format["schema"], schema);
            assert_eq!(format["strict"].as_bool(), (api != Api::Anthropic).then_some(strict));
        }
    }
}

#[tokio::test]
async fn anthropic_breakpoints_mark_the_system_prompt_and_the_ends_of_this_request_and_the_last() {
    let mut talk = Talk::new(Api::Anthropic, std::iter::repeat_n(calls("read", json!({})), 4));
    for _ in 0..4 {
        talk.step().await;
    }
    let body = talk.server.request(3).body;
    let marked = |block: &Value| block["cache_control"] == json!({"type": "ephemeral"});
    assert!(marked(&body["system"][0]));
    let messages = body["messages"].as_array().unwrap();
    assert_eq!(Vec::from_iter((0..messages.len()).filter(|&n| marked(&messages[n]["content"][0]))), [4, 6]);
}

#[tokio::test]
async fn models_are_listed_with_their_windows() {
    let entries = json!([{"id": "a", "context_length": 8192}, {"id": "b", "meta": {"n_ctx": 4096}}, {"id": "c"}, 7]);
    let mut talk = Talk::with_server(Api::Anthropic, ScriptedModel::start([]).with_models(entries));
    let info = |id: &str, context_window| ModelInfo { id: id.into(), context_window };
    let listed = talk.client.list_models(&talk.model, PATIENCE).await.unwrap();
    assert_eq!(listed, [info("a", Some(8192)), info("b", Some(4096)), info("c", None)]);

    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    talk.model.base_url = format!("http://{}", silent.local_addr().unwrap());
    let error = talk.client.list_models(&talk.model, Duration::from_millis(20)).await.unwrap_err();
    assert_eq!(error.message, "local did not list its models in time");
}
