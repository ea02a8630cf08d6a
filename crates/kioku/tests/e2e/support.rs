//! What several test modules share.

use kioku_test_support::*;

/// A model that makes these calls, one a step, and then says "Done.".
pub fn script<const N: usize>(steps: [(&str, Value); N]) -> ScriptedModel {
    ScriptedModel::start(steps.into_iter().map(|(tool, arguments)| calls(tool, arguments)).chain([says("Done.")]))
}

pub fn shell(command: &str) -> Step {
    calls("exec", json!({ "command": command }))
}

/// The results of all calls so far, each as JSON where it is that.
pub fn results(model: &ScriptedModel) -> Vec<Value> {
    let parse = |text: String| serde_json::from_str(&text).unwrap_or(Value::String(text));
    model.last_request().tool_results().into_iter().map(parse).collect()
}

/// The workspace's operations, newest first.
pub fn log(home: &TestHome) -> Vec<Value> {
    serde_json::from_value(home.kioku(["log", "--json"]).success().json()).unwrap()
}

pub fn store(home: &TestHome) -> rusqlite::Connection {
    let store = rusqlite::Connection::open(home.kioku_home().join("data/kioku.db")).unwrap();
    store.busy_timeout(PATIENCE).unwrap();
    store
}

/// A `sleep` whose processes can be told from all others on the machine, from outside any PID namespace.
pub struct Sleep(String);

impl Sleep {
    pub fn new() -> Self {
        static COUNT: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(0);
        Self(format!("3000.{}{:04}", std::process::id(), COUNT.fetch_add(1, std::sync::atomic::Ordering::Relaxed)))
    }

    pub fn running(&self) -> usize {
        let wanted = format!("sleep\0{}\0", self.0);
        let processes = std::fs::read_dir("/proc").unwrap().flatten();
        processes
            .filter(|entry| std::fs::read(entry.path().join("cmdline")).is_ok_and(|line| line == wanted.as_bytes()))
            .count()
    }
}

impl std::fmt::Display for Sleep {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "sleep {}", self.0)
    }
}

#[track_caller]
pub fn assert_contains(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}

/// The first column of a query on the store.
pub fn stored_texts(home: &TestHome, sql: &str) -> Vec<String> {
    store(home).prepare(sql).unwrap().query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

pub fn number_from_env(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|text| text.parse().unwrap_or_else(|_| panic!("{name} must be a whole number")))
}
