//! Private network and PID namespaces. A peer can reach nothing but the scripted model, and no process gets away.

use std::process::{Command, Stdio};
use std::{env, fs, io};

const INSIDE: &str = "KIOKU_BENCH_INSIDE_NAMESPACES";

/// Shows that this is process 1 and that loopback is the only network. No agent is started without it.
pub struct Namespace(());

/// Runs this program again in new namespaces, and returns its standard output.
pub fn run_self_inside() -> Vec<u8> {
    // Not bubblewrap, which covers parts of /proc and so keeps the agents' own sandboxes from mounting theirs.
    let mut unshare = Command::new("unshare");
    if !rustix::process::geteuid().is_root() {
        unshare.arg("--map-root-user");
    }
    unshare.args(["--net", "--pid", "--mount-proc", "--kill-child"]).arg(env::current_exe().unwrap());
    let (lifeline, _held) = io::pipe().unwrap();
    let output =
        unshare.env(INSIDE, "1").stdin(lifeline).stderr(Stdio::inherit()).output().expect("`unshare` is installed");
    assert!(output.status.success(), "the comparison failed, or this system allows no namespaces; see above");
    output.stdout
}

impl Namespace {
    /// `None` unless [`run_self_inside`] started this process.
    pub fn entered() -> Option<Self> {
        env::var_os(INSIDE)?;
        let devices = fs::read_to_string("/proc/self/net/dev").unwrap();
        let devices: Vec<_> = devices.lines().filter_map(|line| Some(line.split_once(':')?.0.trim())).collect();
        assert!(devices == ["lo"], "refusing to run agents with these network devices: {devices:?}");
        let is_first = fs::read_link("/proc/self").unwrap().as_os_str() == "1";
        assert!(is_first, "refusing to run agents outside a PID namespace of their own");
        let raised = Command::new("ip").args(["link", "set", "lo", "up"]).status().expect("`ip` is installed");
        assert!(raised.success());
        // Process 1 is deaf to Ctrl-C. It leaves when the program outside does, and takes every agent with it.
        std::thread::spawn(|| {
            let _ = io::stdin().read_line(&mut String::new());
            std::process::exit(1);
        });
        Some(Self(()))
    }
}
