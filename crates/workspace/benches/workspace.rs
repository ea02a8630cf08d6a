//! The cost of a snapshot in a small and a large workspace, and of a search beside ripgrep's.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use kioku_sandbox::{Mode, Places, Policy};
use kioku_workspace::{Files, Options, Query, Tracker};

const PATTERN: &str = r"item_4999\d\b";

fn main() {
    for count in [50, 50_000] {
        let dir = tempfile::tempdir().unwrap();
        let (root, store) = (dir.path().canonicalize().unwrap().join("work"), dir.path().join("snapshots"));
        populate(&root, count);
        println!("{count} files");
        snapshots(&root, &store);
        search(&root);
    }
}

fn populate(root: &Path, count: usize) {
    for number in 0..count {
        let dir = root.join(format!("package_{}/module_{}", number / 1000, number / 25));
        fs::create_dir_all(&dir).unwrap();
        let line = |line| format!("pub fn item_{number}(value: u32) -> u32 {{ value + {line} }}\n");
        fs::write(dir.join(format!("file_{number}.rs")), (0..30).map(line).collect::<String>()).unwrap();
    }
    rustix::fs::sync();
}

fn snapshots(root: &Path, store: &Path) {
    let step = |tracker: &Tracker, command: &dyn Fn()| {
        let mark = tracker.begin().unwrap();
        command();
        tracker.finish(&mark).unwrap();
    };
    let start = || {
        let tracker = Tracker::start(root, store, Options::default());
        step(&tracker, &|| ());
        tracker
    };
    let (memory, began) = (resident_kib(), Instant::now());
    let tracker = start();
    println!("  first snapshot       {:.1?}, +{} KiB resident", began.elapsed(), resident_kib().saturating_sub(memory));
    println!("  step, no change      {:.1?}", median(999, || step(&tracker, &|| ())));
    let write = || fs::write(root.join("changed"), fastrand::u64(..).to_string()).unwrap();
    println!("  step, one file       {:.1?}", median(99, || step(&tracker, &write)));
    drop(tracker);
    println!("  restart              {:.1?}", median(3, || drop(start())));
}

fn search(root: &Path) {
    let (workspace, user_home, env) = (root.to_owned(), root.with_file_name("home"), &BTreeMap::new());
    let places = Places { workspace, user_home, private: Vec::new(), env, read: Vec::new(), write: Vec::new() };
    let files = Files::new(Policy::for_agent(&places, Mode::Development), root);
    let query = Query { pattern: Some(PATTERN.into()), ..Query::default() };
    let ours = median(9, || drop(files.search(&query).unwrap()));
    let ripgrep = || Command::new("rg").args(["-n", "--hidden", "--no-require-git", PATTERN]).arg(root).output();
    let theirs = median(9, || drop(ripgrep().expect("this benchmark needs ripgrep")));
    println!("  search               {ours:.1?}, {:.2} times ripgrep's {theirs:.1?}", ours.div_duration_f64(theirs));
}

fn median(runs: usize, work: impl Fn()) -> Duration {
    let time = |_| {
        let began = Instant::now();
        work();
        began.elapsed()
    };
    let mut times: Vec<_> = (0..runs).map(time).collect();
    times.sort();
    times[runs / 2]
}

fn resident_kib() -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap_or_default();
    line.trim_end_matches("kB").trim().parse().unwrap_or(0)
}
