//! Which failures are tried again, how, and what the user is told about the rest.

use kioku_test_support::{ClosedPort, Gate, calls, http_body, http_error, says};

use super::*;

#[tokio::test]
async fn passing_faults_are_retried_with_the_same_request_and_growing_delays() {
    for api in APIS {
        let half = calls("read", json!({"path": "a"})).saying("Never seen");
        let faults = [408, 429, 500, 529].map(|status| http_error(status, "busy"));
        let mut talk = Talk::new(api, faults.into_iter().chain([half.clone().cut(), half.reset(), says("At last.")]));
        talk.model.max_retries = 6;
        let reply = talk.ask().await.unwrap();
        assert_eq!((reply.text.as_str(), talk.shown.as_str(), reply.calls.len()), ("At last.", "At last.", 0));
        assert_eq!(talk.retries[1].1, "local answered 429: busy");
        assert!(talk.retries.len() == 6 && talk.retries.is_sorted_by(|a, b| a.0 < b.0));
        assert!(talk.server.requests().iter().all(|request| request.raw == talk.server.request(0).raw));
    }
}

#[tokio::test]
async fn a_stream_that_is_always_cut_fails_after_the_last_retry() {
    for api in APIS {
        let mut talk = Talk::new(api, std::iter::repeat_n(says("Half a sentence").cut(), 3));
        talk.model.max_retries = 2;
        let error = talk.ask().await.unwrap_err();
        assert_eq!(error.kind, ErrorKind::Unavailable);
        assert_eq!(error.message, "local ended the stream before the reply was complete (tried 3 times)");
    }
}

#[tokio::test]
async fn silence_comments_and_missing_headers_all_count_as_a_stall() {
    let gate = Gate::new();
    for step in [says("Half").stall(), says("Half").comments_only(), says("Late").held(&gate)] {
        let mut talk = Talk::with_server(Api::Chat, ScriptedModel::respond(move |_| step.clone()));
        talk.model.stall_timeout = Duration::from_millis(100);
        talk.model.max_retries = 1;
        assert_eq!(talk.ask().await.unwrap_err().message, "local stalled for 0.1 s (tried 2 times)");
    }
    gate.open();
}

#[tokio::test]
async fn dropping_the_future_cancels_and_leaves_the_transcript_usable() {
    let mut talk = Talk::new(Api::Chat, [says("Half").comments_only(), says("Again.")]);
    let streaming = tokio::sync::Notify::new();
    let request =
        Request { system: "", tools: &[], transcript: &mut talk.transcript, output_schema: None, cache_key: None };
    tokio::select! {
        result = talk.client.complete(&talk.model, request, |_| streaming.notify_one()) => panic!("{result:?}"),
        () = streaming.notified() => {}
    }
    assert_eq!(talk.ask().await.unwrap().text, "Again.");
}

#[tokio::test]
async fn an_error_inside_a_stream_is_retried_only_if_it_may_pass() {
    let overloaded = json!({"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}});
    let quota = json!({"type": "error", "error": {"code": "insufficient_quota", "message": "No credit"}});
    for api in APIS {
        let mut talk =
            Talk::new(api, [sse([overloaded.clone()]), raw_sse("data: {\"broken\n\n"), sse([quota.clone()])]);
        let error = talk.ask().await.unwrap_err();
        assert_eq!((error.kind, error.message.as_str()), (ErrorKind::Quota, "local reported an error: No credit"));
        assert_eq!(talk.retries[0].1, "local reported an error: Overloaded");
    }
}

#[tokio::test]
async fn retry_after_sets_the_delay_unless_it_is_too_long_to_wait() {
    let busy = http_error(429, "slow down");
    let steps = [
        busy.clone().header("retry-after", "0.05"),
        busy.clone().header("retry-after-ms", 60).retry_after(9),
        busy.clone().header("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT"),
        busy.clone().header("retry-after", "-1"),
        busy.clone().retry_after(3600),
        busy.header("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT"),
    ];
    let mut talk = Talk::new(Api::Chat, steps);
    talk.model.retry_delay = Duration::ZERO;
    assert_eq!(talk.ask().await.unwrap_err().hint.unwrap(), "The provider asks for a wait of 60 minutes.");
    assert_eq!(Vec::from_iter(talk.retries.iter().map(|(delay, _)| delay.as_millis())), [50, 60, 0, 0]);
    assert!(talk.ask().await.unwrap_err().hint.unwrap().contains("asks for a wait"));
}

#[tokio::test]
async fn a_refusal_is_named_and_never_sent_again() {
    use ErrorKind::*;
    for (status, body, kind) in [
        (400, r#"{"error":{"message":"Unknown parameter: 'foo'"}}"#, Rejected),
        (400, r#"{"error":{"message":"bad image, signature or response_format"}}"#, Rejected),
        (401, r#"{"error":{"message":"Incorrect API key provided"}}"#, Auth),
        (400, r#"[{"error":{"message":"API key not valid.","status":"INVALID_ARGUMENT"}}]"#, Auth),
        (402, r#"{"error":{"message":"Insufficient Balance"}}"#, Quota),
        (429, r#"{"error":{"message":"Pay up","code":"insufficient_quota"}}"#, Quota),
        (400, r#"{"error":{"message":"Your credit balance is too low"}}"#, Quota),
        (404, r#"{"error":{"message":"model 'coder' not found"}}"#, ModelMissing),
        (404, "404 page not found", Config),
        (200, "<html>Sign in</html>", Config),
        (200, r#"{"error":{"message":"No such thing","code":400}}"#, Rejected),
        (
            400,
            r#"{"error":{"message":"request (5031 tokens) exceeds the available context size (4096 tokens)"}}"#,
            Overflow,
        ),
        (500, r#"{"error":{"message":"Context size has been exceeded."}}"#, Overflow),
        (400, r#"{"error":"the input length exceeds the context length"}"#, Overflow),
        (400, r#"{"object":"error","message":"This model's maximum context length is 4096 tokens."}"#, Overflow),
        (
            400,
            r#"{"message":"The decoder prompt (length 5000) is longer than the maximum model length of 4096."}"#,
            Overflow,
        ),
        (400, r#"{"error":{"message":"prompt is too long: 210000 tokens > 200000 maximum"}}"#, Overflow),
        (400, r#"{"error":{"message":"Too much","code":"context_length_exceeded"}}"#, Overflow),
        (413, "", Overflow),
    ] {
        let mut talk = Talk::new(Api::Chat, [http_body(status, body)]);
        assert_eq!((talk.ask().await.unwrap_err().kind, talk.server.request_count()), (kind, 1), "{body}");
    }
}

#[tokio::test]
async fn a_quota_that_renews_each_minute_is_retried() {
    let body =
        r#"[{"error":{"message":"You exceeded your current quota","details":[{"quotaId":"RequestsPerMinute"}]}}]"#;
    assert_eq!(Talk::new(Api::Chat, [http_body(429, body), says("Ok.")]).ask().await.unwrap().text, "Ok.");
}

#[tokio::test]
async fn a_quote_is_short_plain_and_free_of_keys() {
    let message = format!("Bad key sk-secret-123\n\u{1b}[31m gateway-token-456 {}", "記".repeat(9000));
    let mut talk = Talk::new(Api::Chat, [http_error(401, message)]);
    talk.model.key = Some("sk-secret-123".into());
    talk.model.headers = vec![("x-gateway".into(), "Bearer gateway-token-456".into())];
    let error = talk.ask().await.unwrap_err();
    assert!(error.message.starts_with("local answered 401: Bad key [removed] [31m [removed] 記"), "{error}");
    assert!(error.message.chars().count() < 450);
    assert!(!format!("{:?}", talk.model).contains("-123"));
}

#[tokio::test]
async fn a_server_that_is_not_running_is_given_up_on_sooner() {
    let closed = ClosedPort::reserve();
    let mut talk = Talk::new(Api::Chat, []);
    talk.model.base_url = closed.origin();
    let error = talk.ask().await.unwrap_err();
    assert_eq!(error.hint.unwrap(), format!("Check that the server at {} is running.", closed.origin()));
    assert_eq!(talk.retries.len(), 2);
}

#[tokio::test]
async fn refused_reasoning_is_dropped_once_and_for_good_while_new_reasoning_is_kept() {
    let encrypted =
        http_body(400, json!({"error": {"message": "Could not verify", "code": "invalid_encrypted_content"}}));
    let signature = http_error(400, "messages.1.content.0: Invalid `signature` in `thinking` block");
    for (api, refusal) in [(Api::Responses, encrypted), (Api::Anthropic, signature)] {
        let read = calls("read", json!({}));
        let steps = [
            read.clone().reasoning("Old"),
            refusal.clone(),
            read.reasoning("New"),
            says("Ok."),
            refusal.clone(),
            refusal,
        ];
        let mut talk = Talk::new(api, steps);
        for _ in 0..3 {
            talk.step().await;
        }
        assert_eq!(talk.ask().await.unwrap_err().kind, ErrorKind::Rejected);
        let sent: Vec<_> = talk.server.requests().iter().map(|request| request.reasonings().concat()).collect();
        assert_eq!(sent, ["", "Old", "", "New", "New", ""]);
    }
}

#[tokio::test]
async fn refused_images_become_notes() {
    let mut talk = Talk::new(Api::Chat, [http_error(500, "image input is not supported"), says("Ok."), says("Ok.")]);
    talk.transcript.push(Item::User { text: "Look".into(), images: vec![image("AAAA")] });
    talk.step().await;
    talk.step().await;
    assert_eq!(Vec::from_iter(talk.server.requests().iter().map(|request| request.images().len())), [1, 0, 0]);
    assert!(talk.retries[0].1.ends_with("asking without the images"));
}

#[tokio::test]
async fn a_refused_schema_moves_into_the_prompt_and_a_refused_extra_is_left_out() {
    let refusals =
        [http_error(400, "This response_format type is unavailable"), http_error(422, "stream_options: forbidden")];
    let mut talk = Talk::new(Api::Chat, refusals.into_iter().chain([says("7")]));
    talk.output_schema = Some(json!({"type": "integer"}));
    talk.step().await;
    let request = talk.server.request(2);
    assert!(request.system().ends_with(r#"{"type":"integer"}"#));
    assert_eq!((request.body.get("response_format"), request.body.get("stream_options")), (None, None));
}

#[tokio::test]
async fn a_complaint_that_no_change_would_answer_is_final() {
    let mut talk = Talk::new(Api::Chat, [http_error(400, "Conversation roles must alternate")]);
    assert_eq!(talk.ask().await.unwrap_err().kind, ErrorKind::Rejected);
}
