//! What a worker costs to start and to keep, beside a bare SBCL in the same sandbox.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;
use std::time::{Duration, Instant};

use kioku_lisp::{Check, Eval, Owner, Pool, Settings, Tool};
use kioku_sandbox::{BackendChoice, Exit, Options, Policy, Spawn, Supervisor};
use serde_json::json;

const ROUNDS: usize = 41;

#[tokio::main]
async fn run() {
    let dir = tempfile::tempdir().unwrap();
    let supervisor =
        Supervisor::new(Options { receipts_dir: dir.path().join("receipts"), backend: BackendChoice::Auto });
    let pool = Pool::new(
        supervisor.clone(),
        Path::new(env!("CARGO_TARGET_TMPDIR")).join("lisp-cache"),
        dir.path().join("state"),
    );
    let mut settings = Settings::new(&std::env::vars().collect::<BTreeMap<_, _>>());
    let schema =
        json!({"properties": {"path": {"type": "string", "description": "The file."}, "all": {"type": "boolean"}}});
    let tool = |n| Tool { name: format!("tool_{n}"), doc: "Does one thing. ".repeat(8), schema: schema.clone() };
    settings.tools = (0..40).map(tool).collect();
    let check = pool.check(&settings).await.unwrap();

    let (mut bare, mut first, mut warm, mut resident) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for round in 0..ROUNDS {
        bare.push(bare_start(&supervisor, &check, &dir.path().join(round.to_string())).await);
        let owner = Owner { key: round.to_string(), label: "bench".into() };
        first.push(evaluate(&pool, &owner, &settings).await);
        warm.push(evaluate(&pool, &owner, &settings).await);
        resident.push(resident_kb(pool.status()[0].pid.unwrap()));
        pool.release(&owner.key).await.unwrap();
    }
    let (bare, first) = (median(bare), median(first));
    println!("SBCL {} under {}, medians of {ROUNDS}", check.version, check.sandbox);
    println!("bare `sbcl --core` to its exit  {bare:.1?}");
    println!("new worker to its first result  {first:.1?}  ({:.2} times that)", first.div_duration_f64(bare));
    println!("warm evaluation                 {:.1?}", median(warm));
    println!("idle worker, resident           {:.1} MB", median(resident) as f64 / 1000.0);
    supervisor.shutdown().await;
}

fn main() {
    kioku_sandbox::run_helper_if_asked();
    run();
}

/// The saved core exits as soon as it finds that it has no host.
async fn bare_start(supervisor: &Supervisor, check: &Check, scratch: &Path) -> Duration {
    std::fs::create_dir(scratch).unwrap();
    let policy = Policy::for_worker([check.sbcl.clone(), check.core.clone()], scratch);
    let argv: Vec<OsString> = vec![(&check.sbcl).into(), "--core".into(), (&check.core).into(), "--noinform".into()];
    let start = Instant::now();
    let child = supervisor.spawn(Spawn::new("bare", policy, argv, scratch)).await.unwrap();
    assert_eq!(child.wait().await, Exit::Code(0));
    start.elapsed()
}

async fn evaluate(pool: &Pool, owner: &Owner, settings: &Settings) -> Duration {
    let start = Instant::now();
    let outcome = pool.eval(owner, settings, Eval { code: "(+ 1 2)".into(), ..Eval::default() }).await.unwrap();
    assert_eq!(outcome.value, 3);
    start.elapsed()
}

fn resident_kb(pid: u32) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.trim().strip_suffix(" kB")?.parse().ok()).unwrap()
}

fn median<T: Ord>(mut values: Vec<T>) -> T {
    values.sort();
    values.swap_remove(values.len() / 2)
}
