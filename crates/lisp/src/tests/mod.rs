//! Real SBCL under real confinement. `KIOKU_TEST_SBCL` names another SBCL to test.

mod evaluating;
mod images;
mod limits;
mod pausing;
mod workers;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures_util::future::BoxFuture;
use kioku_protocol::{Code, Error, Result};
use kioku_sandbox::{BackendChoice, Options, Supervisor};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use crate::*;

kioku_sandbox::helper_in_tests!();

const ME: &str = "me";

#[derive(Default)]
struct TestHost {
    calls: Mutex<Vec<Value>>,
    blocked: Notify,
    /// How many more times it says that a person is being asked.
    asking: Mutex<u32>,
}

impl Host for TestHost {
    fn call<'a>(&'a self, name: &'a str, arguments: Value, cancel: CancellationToken) -> BoxFuture<'a, Result<Value>> {
        Box::pin(async move {
            match name {
                "echo_back" => self.calls.lock().push(arguments.clone()),
                "block" => {
                    self.blocked.notify_one();
                    cancel.cancelled().await;
                    tokio::task::yield_now().await;
                    self.calls.lock().push("wound up".into());
                }
                _ => return Err(Error::new(Code::UnknownTool, "no such operation.").hint("Try another.")),
            }
            Ok(arguments)
        })
    }

    fn awaits_person(&self) -> bool {
        let mut asking = self.asking.lock();
        asking.checked_sub(1).inspect(|left| *asking = *left).is_some()
    }
}

struct Fixture {
    pool: Pool,
    settings: Settings,
    host: Arc<TestHost>,
    dir: TempDir,
}

/// Beside the test binary, so that the image is built once and not for each test.
fn shared_cache() -> PathBuf {
    std::env::current_exe().unwrap().ancestors().nth(3).unwrap().join("tmp/lisp-cache")
}

fn owner(key: &str) -> Owner {
    Owner { key: key.into(), label: format!("@{key}") }
}

fn new_pool(dir: &Path, cache: PathBuf, backend: BackendChoice) -> Pool {
    Pool::new(Supervisor::new(Options { receipts_dir: dir.join("receipts"), backend }), cache, dir.join("state"))
}

impl Fixture {
    fn new() -> Self {
        let dir = TempDir::new().unwrap();
        let mut settings = Settings::new(&std::env::vars().collect::<BTreeMap<_, _>>());
        settings.sbcl = std::env::var_os("KIOKU_TEST_SBCL").map_or(settings.sbcl, Into::into);
        let properties = json!({
            "old_text": {"type": "string", "description": "What to find."},
            "all": {"type": ["boolean", "null"]},
            "paths": {"type": "array"},
            "pageSize": {"type": "integer"},
        });
        let schema = json!({"properties": properties, "required": ["old_text"]});
        settings.tools = [Tool { name: "echo_back".into(), doc: "Returns its arguments.".into(), schema }].into();
        Self { pool: new_pool(dir.path(), shared_cache(), BackendChoice::Auto), settings, host: Arc::default(), dir }
    }

    fn run(&self, id: &str) -> Run {
        Run { id: id.into(), host: Some(self.host.clone()), timeout: MAX_TIMEOUT, ..Run::default() }
    }

    fn request(&self, code: &str) -> Eval {
        Eval { code: code.into(), run: self.run("op"), ..Eval::default() }
    }

    async fn submit(&self, eval: Eval) -> Result<Outcome> {
        self.pool.eval(&owner(ME), &self.settings, eval).await
    }

    async fn eval_as(&self, key: &str, code: &str) -> Result<Outcome> {
        self.pool.eval(&owner(key), &self.settings, self.request(code)).await
    }

    async fn eval(&self, code: &str) -> Outcome {
        self.submit(self.request(code)).await.unwrap()
    }

    async fn value(&self, code: &str) -> Value {
        let outcome = self.eval(code).await;
        assert_eq!(outcome.status, Status::Ok, "{code}: {outcome:#?}");
        outcome.value
    }

    async fn failure(&self, code: &str) -> Failure {
        let outcome = self.eval(code).await;
        assert_eq!(outcome.status, Status::Error, "{code}: {outcome:#?}");
        outcome.error.unwrap()
    }

    /// Cancels `code` once it prints something.
    async fn cancel_when_it_prints(&self, code: &str) -> Outcome {
        let mut eval = self.request(code);
        let cancel = eval.run.cancel.clone();
        eval.run.on_output = Some(Arc::new(move |_, _| cancel.cancel()));
        self.submit(eval).await.unwrap()
    }

    async fn describe(&self, name: &str) -> String {
        self.pool.describe(&owner(ME), &self.settings, Some(name)).await.unwrap()
    }

    fn state(&self) -> WorkerState {
        self.pool.status().into_iter().find(|worker| worker.key == ME).unwrap().state
    }
}

#[track_caller]
fn assert_has(text: impl std::fmt::Debug, part: &str) {
    let text = format!("{text:?}").replace("\\\"", "\"");
    assert!(text.contains(part), "{part:?} is not in {text}");
}

#[tokio::test]
async fn the_lisp_tests_pass_without_warnings() {
    let lisp = Fixture::new();
    let dir = Path::new(env!("CARGO_MANIFEST_DIR")).join("lisp/tests");
    let harness = std::fs::read_to_string(dir.join("harness.lisp")).unwrap();
    let files = dir.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut problems = BTreeMap::new();
    for file in files.filter(|file| !file.ends_with("harness.lisp")) {
        lisp.value(&harness).await;
        let outcome = lisp.eval(&format!("{}\n(run-tests)", std::fs::read_to_string(&file).unwrap())).await;
        if outcome.value != json!([]) || !outcome.warnings.is_empty() {
            problems.insert(file, (outcome.value, outcome.error, outcome.warnings));
        }
        lisp.pool.reset(ME).await.unwrap();
    }
    assert!(problems.is_empty(), "{problems:#?}");
}
