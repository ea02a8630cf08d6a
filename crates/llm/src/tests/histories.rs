//! Any history makes a valid request, and a growing one keeps its prefix.

use kioku_test_support::{calls, http_error, says};

use super::*;

fn random_item(random: &mut fastrand::Rng) -> Item {
    let ids = ["", "a", "b", "functions.read:0", "call_0123456789012345678901234567890123456789012345"];
    let text = random.choice(["", " \n", "text", "\"}]},"]).unwrap().to_owned();
    let images = vec![image("AAAA"); random.usize(0..2)];
    match random.u32(0..3) {
        0 => Item::User { text, images },
        1 => Item::ToolResult { call_id: random.choice(ids).unwrap().into(), text, images, is_error: random.bool() },
        _ => {
            let calls = (0..random.usize(0..4)).map(|_| {
                let name = random.choice(["read", "", "a.b c"]).unwrap();
                call(
                    random.choice(ids).unwrap(),
                    name,
                    random.choice(["{}", "", "{\"a\":", "[1]", "{\"a\":\"\\ud800\"}"]).unwrap(),
                )
            });
            Item::Assistant(Reply { calls: calls.collect(), ..Reply::partial(text) })
        }
    }
}

#[tokio::test]
async fn any_history_is_valid_and_encodes_the_same_after_a_restart() {
    let mut random = fastrand::Rng::with_seed(2);
    for api in APIS {
        let mut talk = Talk::with_server(api, ScriptedModel::respond(|_| says("Ok.")));
        for _ in 0..25 {
            talk.transcript = Transcript::default();
            talk.model.vision = random.bool();
            talk.model.name = random.choice(["coder", "devstral"]).unwrap().into();
            for _ in 0..4 {
                (0..random.usize(0..4)).for_each(|_| talk.transcript.push(random_item(&mut random)));
                talk.ask().await.unwrap();
            }
            let grown = talk.server.last_request().raw;
            talk.restart();
            talk.ask().await.unwrap();
            assert_eq!(talk.server.last_request().raw, grown);
        }
    }
}

#[tokio::test]
async fn each_request_begins_with_the_one_before() {
    for api in APIS {
        let parallel = calls("read", json!({})).and_call("read", json!({})).reasoning("Two.");
        let mut talk = Talk::new(api, [parallel.clone(), says("Lost."), says("Done."), parallel, says("Done.")]);
        talk.step().await;
        talk.ask().await.unwrap();
        talk.transcript.push(Item::user("That reply was interrupted."));
        talk.step().await;
        talk.restart();
        talk.step().await;
        talk.step().await;
        assert!(talk.server.requests().windows(2).all(|pair| pair[1].extends(&pair[0])), "{api:?}");
        assert!(!talk.server.request(0).extends(&talk.server.request(1)));
    }
}

#[tokio::test]
async fn results_follow_their_calls_whatever_came_between_and_a_missing_one_is_supplied() {
    for api in APIS {
        let mut talk = Talk::new(api, [says("Ok.")]);
        talk.transcript = Transcript::from(vec![
            Item::user("Start"),
            calling(["a", "b", "c"].map(|id| call(id, "read", "{}"))),
            Item::tool_result("c", "third", false),
            Item::user("A notice"),
            Item::tool_result("a", "first", false),
        ]);
        talk.step().await;
        let request = talk.server.request(0);
        assert_eq!(
            request.tool_results(),
            ["first", "This call was interrupted, and no result was recorded.", "third"]
        );
        assert_eq!(request.user_texts(), ["Start", "A notice"]);
    }
}

#[tokio::test]
async fn images_reach_a_model_that_sees_and_become_notes_for_one_that_does_not() {
    for api in APIS {
        let mut talk = Talk::new(api, [says("Ok."), says("Ok.")]);
        talk.transcript = Transcript::from(vec![
            Item::User { text: "Look".into(), images: vec![image("AAAA")] },
            calling([call("a", "read", "{}"), call("b", "read", "{}")]),
            Item::ToolResult {
                call_id: "a".into(),
                text: "a.png".into(),
                images: vec![image("BBBB")],
                is_error: false,
            },
            Item::tool_result("b", "text", false),
        ]);
        talk.ask().await.unwrap();
        talk.model.vision = false;
        talk.ask().await.unwrap();
        assert_eq!(talk.server.request(0).images(), ["AAAA", "BBBB"]);
        let blind = talk.server.request(1);
        assert_eq!((blind.images().len(), blind.raw.matches("An image is left out").count()), (0, 2));
    }
}

#[tokio::test]
async fn a_strict_server_gets_short_ids_and_alternating_roles_by_its_name_or_after_it_complains() {
    let complaint = http_error(400, "Tool call id was call_x but must be a-z, A-Z, 0-9, with a length of 9.");
    for (name, refusals) in [("devstral-small", vec![]), ("coder", vec![complaint])] {
        let mut talk = Talk::new(Api::Chat, refusals.into_iter().chain([says("Ok."), says("Ok.")]));
        talk.model.name = name.into();
        let id = "call_a_long_id_from_elsewhere";
        for item in
            [calling([call(id, "read", "{}")]), Item::tool_result(id, "x", false), Item::user("A"), Item::user("B")]
        {
            talk.transcript.push(item);
        }
        talk.step().await;
        let first = talk.server.last_request();
        talk.step().await;
        assert!(talk.server.last_request().extends(&first));
        assert!(first.call_ids().iter().all(|id| id.len() == 9 && id.chars().all(char::is_alphanumeric)));
        let roles: Vec<_> = first.body["messages"].as_array().unwrap().iter().map(|message| &message["role"]).collect();
        assert_eq!(roles, ["system", "user", "assistant", "tool", "assistant", "user"]);
        assert_eq!(first.last_user_text(), "A\n\nB");
    }
}

#[test]
fn the_stored_format_is_stable() {
    let stored = json!([
        {"type": "user", "text": "Look", "images": [{"media_type": "image/png", "base64": "AAAA"}]},
        {
            "type": "assistant", "provider": "p", "model": "m", "api": "anthropic", "text": "t", "reasoning": "r",
            "calls": [{"id": "a", "name": "read", "arguments": "{}"}], "native": [{"type": "tool_use"}],
            "usage": {"input": 4, "cached": 3, "output": 2, "cache_write": 1}, "stop": "length",
        },
        {"type": "tool_result", "call_id": "a", "text": "no", "is_error": true},
    ]);
    let items: Vec<Item> = serde_json::from_value(stored.clone()).unwrap();
    assert_eq!(items[2], Item::tool_result("a", "no", true));
    assert_eq!(json!(items), stored);
}
