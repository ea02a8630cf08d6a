//! `kioku mcp` and `kioku acp`, each against its protocol's official client.

mod acp;
mod mcp;

use std::path::Path;
use std::process::Stdio;

use kioku_test_support::*;

/// One of the scripts in tests/peers.
struct Peer {
    process: Running,
    last_id: u64,
    /// All that it has printed so far.
    heard: Vec<Value>,
}

impl Peer {
    fn start(home: &TestHome, script: &str, arguments: &[&str]) -> Self {
        let peers = std::env::var_os("KIOKU_PEERS_DIR").expect("run the tests with scripts/test");
        // Node looks for modules only above a script.
        let (copy, modules) = (home.root().join(script), home.root().join("node_modules"));
        if !copy.exists() {
            std::os::unix::fs::symlink(Path::new(&peers).join("protocol-clients/node_modules"), modules).unwrap();
            std::fs::copy(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/peers").join(script), &copy).unwrap();
        }
        let process =
            Running::start(home.program("node").arg(copy).arg(kioku_binary()).args(arguments).stdin(Stdio::piped()));
        Self { process, last_id: 0, heard: Vec::new() }
    }

    fn send(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.process.send(format!("{}\n", json!({ "id": self.last_id, "method": method, "params": params })));
        self.last_id
    }

    #[track_caller]
    fn hear(&mut self, matches: impl Fn(&Value) -> bool) -> Value {
        self.process.wait_for_event(|event| {
            self.heard.push(event.clone());
            matches(event)
        })
    }

    #[track_caller]
    fn response(&mut self, id: u64) -> Value {
        match self.heard.iter().find(|event| event["id"] == id) {
            Some(response) => response.clone(),
            None => self.hear(|event| event["id"] == id),
        }
    }

    #[track_caller]
    fn result(&mut self, id: u64) -> Value {
        let mut response = self.response(id);
        assert!(response["error"].is_null(), "{response}");
        response["result"].take()
    }

    #[track_caller]
    fn ask(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        self.result(id)
    }
}

fn pluck(items: &Value, field: &str) -> Value {
    items.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}
