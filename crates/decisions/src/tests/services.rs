use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};

use kioku_config::Service;

use super::*;
use crate::{Answer, Form, MAX_BYTES};

type Kind = fn(Service) -> Endpoint;
const KINDS: [Kind; 3] = [Endpoint::TypeSafe, Endpoint::Nimble, Endpoint::OpenAi];

/// Gives each request's head and body. `status` may go on with headers; an empty one never answers.
fn serve(kind: Kind, status: &str, body: impl ToString) -> (Endpoint, Receiver<(String, String)>) {
    let (listener, (sender, requests)) = (TcpListener::bind("127.0.0.1:0").unwrap(), channel());
    let url = format!("http://{}/v1/decide", listener.local_addr().unwrap()).parse().unwrap();
    let reply =
        (!status.is_empty()).then(|| format!("HTTP/1.1 {status}\r\nconnection: close\r\n\r\n{}", body.to_string()));
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten().map(BufReader::new) {
            let (mut head, mut body) = (String::new(), String::new());
            while stream.read_line(&mut head).unwrap_or(0) > 2 {}
            let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
            stream.by_ref().take(length.unwrap_or(0)).read_to_string(&mut body).ok();
            sender.send((head, body)).ok();
            match &reply {
                Some(reply) => stream.get_mut().write_all(reply.as_bytes()).ok(),
                None => stream.fill_buf().map(drop).ok(),
            };
        }
    });
    (kind(Service { url, model: "m".into(), key: Some("the-key".into()) }), requests)
}

fn three() -> [Question; 3] {
    let flaky =
        Question { form: Form::Noul { yes: Some("It passes".into()), no: None }, ..Question::noul("flaky", "Rerun?") };
    [cause(), flaky, Question::score("effort", "How big?", ["A line", "A module"])]
}

fn good() -> Value {
    json!({
        "cause": choice("build", [0.01, 0.95, 0.03], 0.93),
        "flaky": {"type": "noul", "noul": 0.02, "new": 1},
        "effort": {"type": "score", "score": 0.21, "confidence": 0.6, "probabilities": {"0": 0.8, "1": 0.2}},
    })
}

/// Serves `answers`, which are in TypeSafe's shape, in the format of `kind`.
fn answering(kind: Kind, mut answers: Value) -> (Endpoint, Receiver<(String, String)>) {
    let any = Service { url: "http://localhost".parse().unwrap(), model: String::new(), key: None };
    if let Endpoint::OpenAi(_) = kind(any) {
        let restate = |(name, answer): (&String, &Value)| {
            let mut restated = answer.clone();
            if answer["type"] == "noul" {
                restated = json!({"type": "predicate", "probability": answer["noul"]});
            } else if let Some(shares) = answer["probabilities"].as_object() {
                let value = |key: &String| key.parse::<u8>().map_or(json!(key), Value::from);
                restated["probabilities"] =
                    shares.iter().map(|(key, it)| json!({"value": value(key), "probability": it})).collect();
            }
            restated["name"] = json!(name);
            restated
        };
        answers = answers.as_object().unwrap().iter().map(restate).collect();
    }
    serve(kind, "200 OK", json!({"model": "m-1", "usage": {"input_tokens": 290}, "answers": answers}))
}

#[test]
fn each_service_is_asked_in_its_format_and_in_the_callers_order() {
    let systemone = json!({"model": "m", "state": {"log": STATE}, "questions": {
        "cause": {"type": "choice", "instructions": "What failed?",
                  "criteria": {"test": "A test", "build": "Compiling", "unsure": "Cannot tell"}},
        "flaky": {"type": "noul", "instructions": "Rerun?", "criteria": {"true": "It passes"}},
        "effort": {"type": "score", "instructions": "How big?", "criteria": ["A line", "A module"]},
    }});
    let openai = json!({"model": "m", "input": json!({"log": STATE}).to_string(), "questions": [
        {"name": "cause", "type": "choice", "instructions": "What failed?", "choices": [
            {"value": "test", "description": "A test"}, {"value": "build", "description": "Compiling"},
            {"value": "unsure", "description": "Cannot tell"}]},
        {"name": "flaky", "type": "predicate", "instructions": "Rerun?\nTrue: It passes"},
        {"name": "effort", "type": "score", "instructions": "How big?", "levels": [{"label": "A line"}, {"label": "A module"}]},
    ]});
    for (kind, expected) in KINDS.into_iter().zip([&systemone, &systemone, &openai]) {
        let (endpoint, requests) = answering(kind, good());
        let (decided, usage) = send(&endpoint, json!({"log": STATE}), &three(), PATIENCE).unwrap();
        let (head, body) = requests.recv().unwrap();
        assert!(head.starts_with("POST /v1/decide ") && head.contains("authorization: Bearer the-key\r\n"), "{head}");
        assert_eq!(body, expected.to_string());
        assert_eq!(decided.answers[0].1, Answer::Choice { choice: "build".into(), probability: Some(0.95) });
        assert_eq!([decided.number("flaky"), decided.number("effort")], [Some(0.02), Some(0.21)]);
        assert_eq!((decided.model.as_str(), usage.input, usage.output), ("m-1", Some(290), None));
    }
}

#[test]
fn each_service_has_its_own_gate() {
    for (answer, expected) in [
        (choice("build", [0.15, 0.85, 0.0], 0.8), ["build", "uncertain", "uncertain"]),
        (choice("build", [0.1, 0.9, 0.0], 0.79), ["uncertain", "build", "build"]),
        (choice("build", [0.5, 0.5, 0.0], 0.9), ["tie"; 3]),
        (choice("unsure", [0.0, 0.0, 1.0], 1.0), ["insufficient"; 3]),
        (json!({"type": "refusal"}), ["MALFORMED_RESPONSE", "MALFORMED_RESPONSE", "refusal"]),
    ] {
        let mut answers = good();
        answers["cause"] = answer;
        assert_eq!(KINDS.map(|kind| outcome(&answering(kind, answers.clone()).0, &three())), expected, "{answers}");
    }
}

#[test]
fn a_malformed_reply_gives_no_answer() {
    let faults: [fn(&mut Value); 12] = [
        |it| drop(it.as_object_mut().unwrap().shift_remove("flaky")),
        |it| it["more"] = it["flaky"].clone(),
        |it| it["cause"] = it["flaky"].clone(),
        |it| it["cause"]["choice"] = json!(STATE),
        |it| it["cause"]["choice"] = json!("test"),
        |it| it["cause"]["confidence"] = json!(1.5),
        |it| it["cause"]["probabilities"]["other"] = json!(0),
        |it| it["cause"]["probabilities"] = json!({"test": 0, "build": 1, "other": 0}),
        |it| it["cause"]["probabilities"]["build"] = json!(0.94),
        |it| it["flaky"]["noul"] = json!(-0.1),
        |it| it["flaky"]["noul"] = json!("0.1"),
        |it| it["effort"]["score"] = json!(0.23),
    ];
    for kind in KINDS {
        for fault in faults {
            let mut answers = good();
            fault(&mut answers);
            assert_eq!(outcome(&answering(kind, answers.clone()).0, &three()), "MALFORMED_RESPONSE", "{answers}");
        }
        for body in ["", STATE, "[]", r#"{"answers": 1}"#, r#"{"answers": [1, 2, 3]}"#] {
            assert_eq!(outcome(&serve(kind, "200 OK", body).0, &three()), "MALFORMED_RESPONSE", "{body}");
        }
    }
}

#[test]
fn a_failure_is_named_and_never_retried() {
    let (echo, long) =
        (json!({"detail": [{"input": STATE}]}), json!({"detail": {"error_type": "max_tokens_exceeded"}}));
    for (status, body, expected) in [
        (400, &echo, ["INVALID_INPUT"; 3]),
        (400, &long, ["TOO_LARGE", "INVALID_INPUT", "INVALID_INPUT"]),
        (401, &echo, ["AUTH"; 3]),
        (403, &echo, ["AUTH"; 3]),
        (408, &echo, ["TIMEOUT"; 3]),
        (413, &echo, ["TOO_LARGE"; 3]),
        (422, &echo, ["INVALID_INPUT", "TOO_LARGE", "INVALID_INPUT"]),
        (429, &echo, ["UNAVAILABLE"; 3]),
        (499, &echo, ["UNAVAILABLE", "CANCELLED", "UNAVAILABLE"]),
        (500, &echo, ["UNAVAILABLE"; 3]),
        (504, &echo, ["TIMEOUT"; 3]),
    ] {
        for (kind, expected) in KINDS.into_iter().zip(expected) {
            let (endpoint, requests) = serve(kind, &format!("{status} No"), body);
            assert_eq!((outcome(&endpoint, &three()).as_str(), requests.try_iter().count()), (expected, 1), "{status}");
        }
    }
}

#[test]
fn late_oversized_and_redirected_replies_are_refused() {
    for kind in KINDS {
        assert_late(&serve(kind, "", "").0);
        assert_eq!(outcome(&serve(kind, "200 OK", " ".repeat(MAX_BYTES + 1)).0, &three()), "TOO_LARGE");
        let (elsewhere, followed) = answering(kind, good());
        let moved = format!("307 Moved\r\nlocation: {}", elsewhere.service().unwrap().url);
        assert_eq!(outcome(&serve(kind, &moved, "").0, &three()), "UNAVAILABLE");
        assert_eq!(followed.try_iter().count(), 0);
    }
}

#[test]
fn input_past_a_limit_is_not_sent() {
    let options = |count: u32| vec![Question::choice("q", "?", (1..count).map(|at| (at.to_string(), "")))];
    let levels = |count: u32| vec![Question::score("q", "?", (0..count).map(|at| at.to_string()))];
    let many = |count: u32| Vec::from_iter((0..count).map(|at| Question::noul(at.to_string(), "?")));
    for (kind, (most_options, most_levels)) in KINDS.into_iter().zip([(255, 10), (26, 26), (255, 10)]) {
        let endpoint = answering(kind, good()).0;
        let refusal =
            |state: &str, asked: Vec<_>| Request::new(&endpoint, &json!(state), &asked).err().map(|it| it.code);
        for (over, expected) in [(0, None), (1, Some(Code::DecisionTooLarge))] {
            let asked = [options(most_options + over), levels(most_levels + over), many(64 + over)];
            assert_eq!(asked.map(|asked| refusal(STATE, asked)), [expected; 3]);
        }
        assert_eq!(refusal(&"x".repeat(MAX_BYTES), many(1)), Some(Code::DecisionTooLarge));
        let senseless = [options(1), levels(1), many(0), vec![cause(), cause()]];
        assert_eq!(senseless.map(|asked| refusal(STATE, asked)), [Some(Code::DecisionInvalidInput); 4]);
    }
}
