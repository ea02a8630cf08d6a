//! What snapshots add to a command in a small and a large workspace, and what an undo takes.

use std::fs;
use std::time::Duration;

use kioku_client::Client;
use kioku_protocol::undo::{Undo, UndoTarget};
use kioku_test_support::{TestHome, Value, json};

use crate::measure::{call_tool, in_turns, resident_mb, time};
use crate::report::Report;
use crate::sources::populate;

const COMMANDS: usize = 201;
const UNDOS: usize = 5;

pub fn run(report: &mut Report) {
    let [mut small, mut large] = [50, 50_000].map(Project::new);
    let mut rows = Vec::new();
    let untargeted =
        |name: &str, [small, large]: [String; 2]| [name.into(), small, large, String::new(), String::new()];

    let first = [&mut small, &mut large].map(|project| milliseconds(project.exec("true").0));
    rows.push(untargeted("the first command, which waits for the baseline", first));
    let resident = [&small, &large].map(|project| resident_mb(project.home.server_pid().unwrap().into()));
    rows.push(untargeted("the server after it, resident", resident.map(|mb| format!("{mb:.1} MB"))));

    let commands = [("changes nothing", "true", Value::Null), ("changes a file", "date +%N > note", json!(["note"]))];
    for (name, command, changed) in commands {
        let run = |project: &mut Project| {
            let (taken, result) = project.exec(command);
            assert_eq!(result["changed"], changed);
            taken
        };
        let [in_small, in_large] = in_turns(COMMANDS, [&mut || run(&mut small), &mut || run(&mut large)]);
        let ratio = in_large.ratio_to(&in_small);
        let target = report.target("at most 2", ratio <= 2.0);
        rows.push([
            format!("a command that {name}"),
            in_small.to_string(),
            in_large.to_string(),
            format!("{ratio:.2}"),
            target,
        ]);
    }

    let restarted = [&mut small, &mut large].map(|project| {
        project.home.kioku(["server", "stop"]).success();
        project.client = start(&project.home);
        milliseconds(project.exec("true").0)
    });
    rows.push(untargeted("the first command after a restart", restarted));
    report.paragraph(&format!("Files of 1.6 KB. Medians (90th percentiles) of {COMMANDS} commands."));
    report.table(["measure", "50 files", "50,000 files", "ratio", "target"], rows);

    let removals = [(1, "package_0/module_0/file_0.rs"), (500, "package_0/module_{0..19}"), (5000, "package_{0..4}")];
    let rows = removals.map(|(count, paths)| {
        let [times] = in_turns(UNDOS, [&mut || large.remove_and_undo(count, paths)]);
        [count.to_string(), times.to_string()]
    });
    report.paragraph(&format!("Undoing `rm -r` among the 50,000 files. Medians (slowest) of {UNDOS}."));
    report.table(["files restored", "time"], rows);
}

struct Project {
    client: Client,
    home: TestHome,
}

impl Project {
    /// The server runs, but has not yet looked at the workspace.
    fn new(files: usize) -> Self {
        let home = TestHome::without_model();
        populate(&home, files);
        Self { client: start(&home), home }
    }

    fn exec(&mut self, command: &str) -> (Duration, Value) {
        let mut result = Value::Null;
        let taken = time(|| result = call_tool(&mut self.client, "exec", json!({"command": command})));
        assert_eq!(result["exit_code"], 0, "{result}");
        (taken, result)
    }

    fn remove_and_undo(&mut self, count: usize, paths: &str) -> Duration {
        let sample = self.home.path("package_0/module_0/file_0.rs");
        let before = fs::read(&sample).unwrap();
        let op = self.exec(&format!("rm -r {paths}")).1["op"].as_str().unwrap().to_owned();
        assert!(!sample.exists());
        let taken = time(|| {
            let undone = self.client.call(&Undo { target: UndoTarget::Operations(vec![op]), partial: false }).unwrap();
            let restored = undone.plan.files.iter().filter(|file| file.action.writes() && file.path.ends_with(".rs"));
            assert_eq!((restored.count(), undone.error.is_none()), (count, true));
        });
        assert_eq!(fs::read(&sample).unwrap(), before);
        taken
    }
}

fn start(home: &TestHome) -> Client {
    home.kioku(["log"]).success();
    home.connect()
}

fn milliseconds(time: Duration) -> String {
    format!("{} ms", time.as_millis())
}
