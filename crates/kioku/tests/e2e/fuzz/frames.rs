//! What a Lisp worker sends to the server.

use kioku_protocol::turn::CallTool;
use kioku_protocol::undo::Recover;
use kioku_test_support::*;

use super::{mutate, rounds};

#[test]
fn damaged_frames_from_a_worker_cost_no_more_than_that_worker() {
    let home = TestHome::without_model().with_file("notes", "one\n");
    home.kioku(["lisp", "1"]).success();
    let (server, mut client) = (home.server_pid(), home.connect());
    let messages = [
        json!({"type": "output", "stream": "stdout", "text": "text"}),
        json!({"type": "answer", "id": 7, "value": 1, "error": null}),
        json!({"type": "call", "call": 900, "name": "read", "arguments": {"path": "notes"}}),
        json!({"type": "definitions", "call": 901}),
        json!({"type": "forget", "call": 902, "name": "f"}),
        json!({"type": "result", "id": 903, "status": "ok", "value": "1", "ref": "r", "warnings": [], "notices": []}),
    ];
    rounds(12, |random| {
        let mut stream = Vec::<u8>::new();
        for message in mutate::records(random, &messages) {
            let text = message.to_string().into_bytes();
            let text = if random.u8(..12) == 0 { mutate::bytes(random, &text) } else { text };
            let (first, last) = text.split_at(random.usize(..=text.len()));
            for (piece, goes_on) in [(first, 1 << 31), (last, 0)] {
                stream.extend((piece.len() as u32 | goes_on).to_be_bytes().iter().chain(piece));
            }
        }
        let numbers: String = stream.iter().map(|byte| format!("{byte} ")).collect();
        let code = format!(
            "(let ((bytes (coerce '({numbers}) '(vector (unsigned-byte 8)))))
               (sb-unix:unix-write kioku.kernel::*to-host* bytes 0 (length bytes)))"
        );
        let evaluation =
            |code: &str| CallTool { name: "lisp_eval".into(), arguments: json!({ "code": code }), call_id: None };
        let result = client.call(&evaluation(&code));
        assert!(result.as_ref().is_ok_and(|result| result["status"].is_string()), "{result:?}");
        // A worker that a frame has doomed may still take the next evaluation down with it.
        eventually(|| {
            client.call(&Recover {}).unwrap();
            client.call(&evaluation("(+ 1 2)")).is_ok_and(|result| result["value"] == 3)
        });
    });
    assert_eq!(home.server_pid(), server);
    assert!(!home.read(home.kioku_home().join("data/server.log")).contains("panicked"));
}
