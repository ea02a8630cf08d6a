//! What each back end adds to a command, and the memory that the helper processes hold.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use kioku_sandbox::{BackendChoice, Drive, Exit, Mode, Options, Places, Policy, Spawn, Supervisor, drive};
use kioku_test_support::TestHome;
use tokio::runtime::Runtime;

use crate::measure::{in_turns, resident_mb, time};
use crate::report::Report;

const ROUNDS: usize = 501;
const COMMAND: [&str; 3] = ["/bin/bash", "-c", "true"];

pub fn run(report: &mut Report) {
    report.paragraph(&format!("`bash -c true`, without server or journal. Medians (90th percentiles) of {ROUNDS}."));
    let rows = [BackendChoice::Bubblewrap, BackendChoice::Landlock].map(measure);
    report.table(["back end", "first command", "later ones", "unconfined", "ratio", "helpers, resident"], rows);
}

fn measure(backend: BackendChoice) -> [String; 6] {
    // Outside temp, as a real home is.
    let home = TestHome::without_model();
    let [workspace, user_home, state] = ["work", "home", "state"].map(|name| home.outside().join(name));
    for folder in [&workspace.join(".git/hooks"), &user_home, &state] {
        fs::create_dir_all(folder).unwrap();
    }
    let runtime = Runtime::new().unwrap();
    let supervisor = Supervisor::new(Options { receipts_dir: state.clone(), backend });
    let places =
        Places { workspace, user_home, private: vec![state], env: &BTreeMap::new(), read: vec![], write: vec![] };
    let mut confined = || {
        let run = async {
            let spawn = Spawn::new("bench", Policy::for_agent(&places, Mode::Development), COMMAND, "/");
            drive(supervisor.spawn(spawn).await.unwrap(), Drive::default(), |_| ()).await.exit
        };
        time(|| assert_eq!(runtime.block_on(run), Exit::Code(0)))
    };
    let mut bash = Command::new(COMMAND[0]);
    bash.args(&COMMAND[1..]).env_clear();

    let first = confined();
    let [ours, bare] =
        in_turns(ROUNDS, [&mut confined, &mut || time(|| assert!(bash.output().unwrap().status.success()))]);
    let helpers = descendants_mb(std::process::id().into());
    runtime.block_on(supervisor.shutdown());
    let ratio = format!("{:.2}", ours.ratio_to(&bare));
    [
        format!("{backend:?}"),
        format!("{first:.1?}"),
        ours.to_string(),
        bare.to_string(),
        ratio,
        format!("{helpers:.1} MB"),
    ]
}

fn descendants_mb(pid: u64) -> f64 {
    let tasks = fs::read_dir(format!("/proc/{pid}/task")).unwrap().flatten();
    let children: String = tasks.flat_map(|task| fs::read_to_string(task.path().join("children"))).collect();
    children
        .split_whitespace()
        .map(|child| child.parse().unwrap())
        .map(|child| resident_mb(child) + descendants_mb(child))
        .sum()
}
