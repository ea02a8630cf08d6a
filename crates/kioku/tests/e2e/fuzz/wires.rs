//! What a client and a Lisp worker send to the server.

use std::io::Write;
use std::os::unix::net::UnixStream;

use kioku_client::{Client, Endpoint, Incoming};
use kioku_protocol::server::Hello;
use kioku_protocol::turn::CallTool;
use kioku_protocol::undo::Recover;
use kioku_protocol::wire::Frame;
use kioku_protocol::{Code, Error};
use kioku_test_support::*;

use super::{mutate, rounds};
use crate::support::*;

struct Line {
    socket: UnixStream,
    incoming: Incoming,
}

impl Line {
    fn open(home: &TestHome) -> Self {
        home.kioku(["status"]).success();
        let endpoint = Endpoint::new(&home.kioku_home().join("data/run"));
        let socket = endpoint.with_address(|address| UnixStream::connect(address)).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        let mut client = Client::over(socket.try_clone().unwrap(), socket.try_clone().unwrap());
        client.call(&Hello { directory: home.workspace(), env: home.environment(), attended: false }).unwrap();
        Self { socket, incoming: client.split().1 }
    }

    /// The error, if that is the answer.
    fn send(&mut self, line: &[u8]) -> Option<Error> {
        self.socket.write_all(&[line, b"\n"].concat()).unwrap();
        loop {
            match self.incoming.receive().unwrap_or_else(|error| panic!("{error}: {}", line.escape_ascii())) {
                Frame::Event(_) => {}
                Frame::Response { .. } => return None,
                Frame::Failure { error, .. } => return Some(error),
            }
        }
    }
}

#[test]
fn a_line_that_is_not_utf_8_is_refused_and_the_connection_goes_on() {
    let home = TestHome::without_model();
    let mut line = Line::open(&home);
    assert_eq!(line.send(b"{\"id\":1,\"method\":\"\xff\",\"params\":{}}").unwrap().code, Code::Usage);
    assert!(line.send(br#"{"id":2,"method":"status","params":{}}"#).is_none());
}

#[test]
fn every_damaged_request_gets_an_answer_that_blames_the_request() {
    let model = ScriptedModel::respond(|_| says("Heard."));
    let home = TestHome::new(&model).with_file("notes", "one\ntwo\n");
    let requests = json!([
        ["channel.new", {"name": "room", "parent": null, "with_agent": false}],
        ["agent.new", {"handle": "ann", "channel": "room", "parent": null, "read_only": false}],
        ["send", {"channel": "room", "text": "hello @ann", "key": "k", "after_turn": false, "wait": true}],
        ["channel.history", {"channel": "room", "after": 1, "limit": 5}],
        ["channel.timeline", {"channel": "room", "before": 9, "limit": 5}],
        ["channel.read", {"channel": "room", "seq": 1}],
        ["channel.waiting", {"channel": "room"}],
        ["agent.subscribe", {"agent": "ann", "channel": "lobby", "subscribed": true}],
        ["agent.interrupt", {"agents": ["ann"]}],
        ["agent.context", {"agent": "ann", "channel": "room"}],
        ["watch", {"channel": null, "after": 1}],
        ["log", {"limit": 5}],
        ["usage", {"days": 7, "channel": "room"}],
        ["memory.add", {"text": "The parser is in src.", "agent": null, "files": ["notes"], "key": "m"}],
        ["memory.search", {"query": "parser yesterday", "limit": 5}],
        ["tool.call", {"name": "read", "arguments": {"path": "notes", "offset": 1, "limit": 1}}],
        ["tool.call", {"name": "write", "arguments": {"path": "new", "content": "text"}, "call_id": "c"}],
    ]);
    let requests = requests.as_array().unwrap();
    let framed = |method: &Value, params: &Value| json!({"id": 1, "method": method, "params": params}).to_string();
    let mut line = Line::open(&home);
    for request in requests {
        let error = line.send(framed(&request[0], &request[1]).as_bytes());
        assert!(error.is_none(), "{request}: {error:?}");
    }
    rounds(800, |random| {
        let request = random.choice(requests).unwrap();
        let mut params = request[1].clone();
        mutate::value(random, &mut params);
        let mut sent = framed(&request[0], &params).into_bytes();
        // Only where no path could be damaged into one outside the workspace.
        if random.u8(..4) == 0 && request[0].as_str().unwrap().starts_with("channel.") {
            sent = mutate::bytes(random, &sent);
            sent.retain(|byte| *byte != b'\n');
        }
        if let Some(error) = (!sent.trim_ascii().is_empty()).then(|| line.send(&sent)).flatten() {
            assert!(!matches!(error.code, Code::Internal | Code::Store), "{error:?}: {}", sent.escape_ascii());
        }
    });
    assert_eq!(stored_texts(&home, "PRAGMA integrity_check"), ["ok"]);
}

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
