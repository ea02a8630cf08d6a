//! What a client sends to the server.

use std::io::Write;
use std::os::unix::net::UnixStream;

use kioku_client::{Client, Endpoint, Incoming};
use kioku_protocol::server::Hello;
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

/// A method and its parameters on each line. Each succeeds after those before it, and none names a provider or a host,
/// or runs a command.
const VALID: &str = include_str!("requests.jsonl");

#[test]
fn every_damaged_request_gets_an_answer_that_blames_the_request() {
    let model = ScriptedModel::respond(|_| says("Heard."));
    let home = TestHome::new(&model).with_file("notes", "one\ntwo\n");
    let requests: Vec<Value> = VALID.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let framed = |method: &Value, params: &Value| json!({"id": 1, "method": method, "params": params}).to_string();
    let mut line = Line::open(&home);
    for request in &requests {
        let error = line.send(framed(&request[0], &request[1]).as_bytes());
        assert!(error.is_none(), "{request}: {error:?}");
    }
    rounds(2000, |random| {
        let request = random.choice(&requests).unwrap();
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
