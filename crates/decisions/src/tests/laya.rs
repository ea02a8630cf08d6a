use std::fs::{Permissions, set_permissions};
use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::sync::mpsc::{Receiver, channel};

use tempfile::TempDir;

use super::*;
use crate::MAX_BYTES;

struct Worker {
    endpoint: Endpoint,
    requests: Receiver<Value>,
    folder: TempDir,
}

fn framed(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_be_bytes()[..], bytes].concat()
}

fn frame(value: Value) -> Vec<u8> {
    framed(value.to_string().as_bytes())
}

fn ready() -> Vec<u8> {
    frame(json!({"version": 1, "ok": true, "status": "ready"}))
}

fn predicted(name: &str, answer: Value) -> Value {
    let usage = json!({"input_tokens": 24, "output_tokens": 0});
    json!({"version": 1, "ok": true, "result": {"model": "laya-rl", "usage": usage, "answers": {name: answer}}})
}

fn sure() -> Value {
    choice("build", [0.0359, 0.9641, 0.0], 7.0)
}

/// One reply for each connection. An empty one never answers.
fn worker<const N: usize>(replies: [Vec<u8>; N]) -> Worker {
    let (folder, (sender, requests)) = (TempDir::new().unwrap(), channel());
    let socket = folder.path().join("s");
    let listener = UnixListener::bind(&socket).unwrap();
    set_permissions(&socket, Permissions::from_mode(0o600)).unwrap();
    std::thread::spawn(move || -> std::io::Result<()> {
        for reply in replies {
            let (mut stream, mut length) = (listener.accept()?.0, [0; 4]);
            stream.read_exact(&mut length)?;
            sender.send(serde_json::from_reader((&stream).take(u32::from_be_bytes(length).into()))?).ok();
            if reply.is_empty() { stream.read_exact(&mut length)? } else { stream.write_all(&reply)? }
        }
        Ok(())
    });
    Worker { endpoint: Endpoint::Laya(socket), requests, folder }
}

#[test]
fn a_plain_worker_gets_one_choice_at_a_time_and_its_answers_are_unverified() {
    let on_the_gate = predicted("again", choice("build", [0.1, 0.9, 0.0], 1.0));
    let worker = worker([ready(), frame(predicted("cause", sure())), frame(on_the_gate)]);
    let questions = [cause(), Question { name: "again".into(), ..cause() }];
    let (decided, usage) = send(&worker.endpoint, json!([1]), &questions, PATIENCE).unwrap();
    assert_eq!((decided.choice("cause"), decided.choice("again")), (Some("build"), None));
    assert_eq!((decided.is_verified, usage.input), (false, Some(48)));
    let criteria = json!({"test": "A test", "build": "Compiling", "unsure": "Cannot tell"});
    let question = json!({"type": "choice", "instructions": "What failed?", "criteria": criteria});
    let predict = |name: &str| json!({"version": 1, "op": "predict", "state": "[1]", "questions": {name: question}});
    let expected = [json!({"version": 1, "op": "health"}), predict("cause"), predict("again")];
    assert_eq!(Vec::from_iter(worker.requests.try_iter()), expected);
    assert_eq!(outcome(&worker.endpoint, &[Question::noul("flaky", "?")]), "UNSUPPORTED");
}

#[test]
fn a_strict_worker_is_held_to_its_runtime() {
    let runtime = |digest: &str| json!({"model": "laya-ane", "runtimeFingerprint": digest, "limits": {}});
    let operations = ["health", "predict", "preflight", "predict_strict"];
    let health = frame(
        json!({"version": 1, "ok": true, "status": "ready", "operations": operations, "runtime": runtime("sha256:1")}),
    );
    let from = |digest| {
        let mut reply = predicted("cause", sure());
        reply["runtime"] = runtime(digest);
        frame(reply)
    };
    let worker = worker([health.clone(), from("sha256:1"), health, from("sha256:2")]);
    assert!(send(&worker.endpoint, json!(STATE), &[cause()], PATIENCE).unwrap().0.is_verified);
    let asked = worker.requests.iter().nth(1).unwrap();
    let named = json!([asked["op"], asked["model"], asked["expectedRuntimeFingerprint"]]);
    assert_eq!((named, asked.as_object().unwrap().len()), (json!(["predict_strict", "laya-ane", "sha256:1"]), 7));
    assert!((1..=120_000).contains(&asked["budgetMs"].as_u64().unwrap()));
    assert_eq!(outcome(&worker.endpoint, &[cause()]), "MALFORMED_RESPONSE");
}

#[test]
fn failures_and_bad_frames_are_named() {
    let failure = |code: &str| frame(json!({"version": 1, "ok": false, "error": {"code": code, "message": STATE}}));
    for (reply, expected) in [
        (failure("too_large"), "TOO_LARGE"),
        (failure("timeout"), "TIMEOUT"),
        (failure("reserved_token"), "INVALID_INPUT"),
        (failure("runtime_mismatch"), "UNSUPPORTED"),
        (failure("busy"), "UNAVAILABLE"),
        (failure(STATE), "UNAVAILABLE"),
        (framed(b""), "MALFORMED_RESPONSE"),
        (framed(b"\xff"), "MALFORMED_RESPONSE"),
        (ready()[..9].to_vec(), "MALFORMED_RESPONSE"),
        (frame(json!({"version": 2, "ok": true})), "MALFORMED_RESPONSE"),
        (frame(predicted("other", sure())), "MALFORMED_RESPONSE"),
        (framed(&vec![b' '; MAX_BYTES + 1]), "TOO_LARGE"),
        (b"HTTP/1.1 307 Moved\r\n\r\n".to_vec(), "TOO_LARGE"),
    ] {
        assert_eq!(outcome(&worker([ready(), reply]).endpoint, &[cause()]), expected);
    }
    assert_late(&worker([ready(), Vec::new()]).endpoint);

    let open = worker([ready()]);
    set_permissions(open.folder.path().join("s"), Permissions::from_mode(0o666)).unwrap();
    assert_eq!(outcome(&open.endpoint, &[cause()]), "AUTH");
    assert_eq!(outcome(&Endpoint::Laya(open.folder.path().join("none")), &[cause()]), "UNAVAILABLE");
}
