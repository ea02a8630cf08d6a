//! What confinement adds to a command and to a worker's start, and the memory that the helpers hold.
//!
//! Run it with `cargo bench -p kioku-sandbox`.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use kioku_sandbox::{BackendChoice, Drive, Exit, Mode, Options, Places, Policy, Spawn, Supervisor, drive};

const COMMAND: [&str; 3] = ["/bin/bash", "-c", "true"];
const WORKER: [&str; 5] = ["/usr/bin/sbcl", "--non-interactive", "--no-sysinit", "--no-userinit", "--no-print"];
const BARE_SANDBOX: &str = "bwrap --unshare-all --ro-bind / / --dev /dev --proc /proc";

fn main() {
    kioku_sandbox::run_helper_if_asked();
    let runtime = tokio::runtime::Runtime::new().unwrap();
    for backend in [BackendChoice::Bubblewrap, BackendChoice::Landlock] {
        runtime.block_on(runtime.spawn(measure(backend))).unwrap();
    }
}

async fn measure(backend: BackendChoice) {
    // Outside temp, as a real home is.
    let dir = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let [workspace, user_home, state] = ["work", "home", "state"].map(|name| dir.path().join(name));
    for folder in [&workspace.join(".git/hooks"), &user_home, &state] {
        fs::create_dir_all(folder).unwrap();
    }
    let supervisor = Supervisor::new(Options { receipts_dir: state.clone(), backend });
    let places =
        Places { workspace, user_home, private: vec![state], env: &BTreeMap::new(), read: vec![], write: vec![] };
    let agent = || Policy::for_agent(&places, Mode::Development);

    println!("{backend:?}\n  first command {:.2?}", confined(&supervisor, agent(), &COMMAND).await);
    compare("command", 500, &supervisor, agent, &COMMAND, &COMMAND).await;
    print_helpers(Path::new("/proc/self"));
    let bare_worker: Vec<_> = BARE_SANDBOX.split(' ').chain(WORKER).collect();
    compare("worker", 50, &supervisor, || Policy::for_worker([], &places.workspace), &WORKER, &bare_worker).await;
    supervisor.shutdown().await;
}

async fn compare(
    name: &str,
    rounds: usize,
    supervisor: &Supervisor,
    policy: impl Fn() -> Policy,
    argv: &[&str],
    bare: &[&str],
) {
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..rounds {
        times[0].push(confined(supervisor, policy(), argv).await);
        let start = Instant::now();
        assert!(Command::new(bare[0]).args(&bare[1..]).env_clear().output().unwrap().status.success());
        times[1].push(start.elapsed());
    }
    times.iter_mut().for_each(|times| times.sort());
    let [ours, bare] = times.map(|times| times[rounds / 2]);
    println!("  {name} {ours:.2?}, bare {bare:.2?}, ratio {:.2}", ours.div_duration_f64(bare));
}

async fn confined(supervisor: &Supervisor, policy: Policy, argv: &[&str]) -> Duration {
    let start = Instant::now();
    let child = supervisor.spawn(Spawn::new("bench", policy, argv, "/")).await.unwrap();
    assert_eq!(drive(child, Drive::default(), |_| ()).await.exit, Exit::Code(0));
    start.elapsed()
}

fn print_helpers(process: &Path) {
    for task in fs::read_dir(process.join("task")).unwrap() {
        for child in fs::read_to_string(task.unwrap().path().join("children")).unwrap().split_whitespace() {
            let child = Path::new("/proc").join(child);
            let status = fs::read_to_string(child.join("status")).unwrap();
            let field = |name| status.lines().find_map(|line| line.strip_prefix(name)).unwrap_or_default().trim();
            println!("  {} holds {}", field("Name:"), field("VmRSS:"));
            print_helpers(&child);
        }
    }
}
