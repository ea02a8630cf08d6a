//! A worker's start, a warm evaluation and an idle worker's memory, all through the server.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::time::Duration;

use kioku_client::Client;
use kioku_config::Home;
use kioku_lisp::{Check, Pool, Settings};
use kioku_protocol::server::GetStatus;
use kioku_sandbox::{BackendChoice, Exit, Options, Policy, Spawn, Supervisor};
use kioku_test_support::{TestHome, json};
use tokio::runtime::Runtime;

use crate::measure::{call_tool, in_turns, resident_mb, time};
use crate::report::Report;

const STARTS: usize = 41;
const CALLS: usize = 501;

pub fn run(report: &mut Report) {
    let home = TestHome::without_model().with_file("README.md", "text\n").with_git();
    home.kioku(["lisp", "0"]).success();
    let bare = Bare::new(&home);

    let mut idle_mb = 0.0_f64;
    let mut first_result = || {
        // Each workspace has a worker and a sandbox of its own, so nothing is left from the round before.
        let mut client = home.connect_in(&new_folder(&home));
        let taken = evaluate(&mut client);
        idle_mb = idle_mb.max(largest_worker_mb(&mut client));
        call_tool(&mut client, "lisp_status", json!({"action": "stop"}));
        taken
    };
    let [first, bare_start] = in_turns(STARTS, [&mut first_result, &mut || bare.start(&home)]);

    let [mut lisp, mut shell] = [(); 2].map(|()| home.connect());
    let [warm, exec] = in_turns(CALLS, [&mut || evaluate(&mut lisp), &mut || exec_true(&mut shell)]);

    let (start_ratio, warm_ratio) = (first.ratio_to(&bare_start), warm.ratio_to(&exec));
    let rows = [
        [
            "a new worker's first result".into(),
            first.to_string(),
            format!("bare `sbcl --core`: {bare_start}"),
            format!("{start_ratio:.2}"),
            report.target("at most 1.5", start_ratio <= 1.5),
        ],
        [
            "a warm `lisp_eval`".into(),
            warm.to_string(),
            format!("`exec` of `true`: {exec}"),
            format!("{warm_ratio:.2}"),
            report.target("at most 0.5", warm_ratio <= 0.5),
        ],
        [
            "the largest idle worker, resident".into(),
            format!("{idle_mb:.1} MB"),
            String::new(),
            String::new(),
            report.target("under 40 MB", idle_mb < 40.0),
        ],
    ];
    let Check { version, sandbox, .. } = &bare.image;
    report.paragraph(&format!(
        "SBCL {version} under {sandbox}. Medians (90th percentiles) of {STARTS} starts and {CALLS} calls."
    ));
    report.table(["measure", "kioku", "beside", "ratio", "target"], rows);
    bare.runtime.block_on(bare.supervisor.shutdown());
}

fn evaluate(client: &mut Client) -> Duration {
    time(|| assert_eq!(call_tool(client, "lisp_eval", json!({"code": "(+ 1 2)"}))["value"], 3))
}

fn exec_true(client: &mut Client) -> Duration {
    time(|| assert_eq!(call_tool(client, "exec", json!({"command": "true"}))["exit_code"], 0))
}

fn largest_worker_mb(client: &mut Client) -> f64 {
    let workers = client.call(&GetStatus {}).unwrap().workers;
    workers.iter().filter_map(|worker| worker["pid"].as_u64()).map(resident_mb).reduce(f64::max).unwrap()
}

fn new_folder(home: &TestHome) -> PathBuf {
    let folder = home.root().join(kioku_protocol::TurnId::random().as_str());
    std::fs::create_dir(&folder).unwrap();
    folder
}

/// SBCL with a worker's core and sandbox, and no server, journal or probe.
struct Bare {
    runtime: Runtime,
    supervisor: Supervisor,
    image: Check,
}

impl Bare {
    fn new(home: &TestHome) -> Self {
        let (runtime, env) = (Runtime::new().unwrap(), home.environment());
        let supervisor = Supervisor::new(Options { receipts_dir: new_folder(home), backend: BackendChoice::Auto });
        let pool = Pool::new(supervisor.clone(), Home::locate(&env).unwrap().cache_dir.join("lisp"), new_folder(home));
        let mut settings = Settings::new(&env);
        settings.sbcl = std::env::var_os("KIOKU_TEST_SBCL").map_or(settings.sbcl, Into::into);
        let image = runtime.block_on(pool.check(&settings)).unwrap();
        Self { runtime, supervisor, image }
    }

    /// The core exits as soon as it finds that it has no host.
    fn start(&self, home: &TestHome) -> Duration {
        let (Check { sbcl, core, .. }, scratch) = (&self.image, new_folder(home));
        let argv: [&OsStr; 4] = [sbcl.as_ref(), "--core".as_ref(), core.as_ref(), "--noinform".as_ref()];
        let spawn = Spawn::new("bare", Policy::for_worker([sbcl.clone(), core.clone()], &scratch), argv, &scratch);
        let run = async { self.supervisor.spawn(spawn).await.unwrap().wait().await };
        time(|| assert_eq!(self.runtime.block_on(run), Exit::Code(0)))
    }
}
