//! A crash, or a full disk, at each durable write in turn. See `kioku-fault`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use kioku_test_support::*;

use crate::support::*;

/// Each file before and after the turn.
const FILES: [(&str, Option<&str>, Option<&str>); 5] = [
    ("written", None, Some("new")),
    ("edited", Some("one"), Some("one two")),
    ("proposed", Some("old"), Some("fresh")),
    ("deleted", Some("for Lisp"), None),
    ("removed", Some("for rm"), None),
];

const POINTS: [&str; 8] =
    ["pack-sync", "pack-write", "rename", "snapshot-log", "store-commit", "store-sync", "temp-file", "unlink"];

struct Trial {
    home: TestHome,
    model: ScriptedModel,
    /// Exists once the fault has struck.
    flag: PathBuf,
    fault: String,
    first_reply: Gate,
}

impl Trial {
    fn new(kind: &str, point: &str, at: u32) -> Self {
        let first_reply = Gate::new();
        let gate = first_reply.clone();
        let model = ScriptedModel::respond(move |request| {
            if !request.tool_results().is_empty() || !request.user_texts().concat().contains("\nwork\n") {
                return says("Done.");
            }
            let code = r#"(propose-write "proposed" "fresh") (propose-delete "deleted")"#;
            calls("write", json!({"path": "written", "content": "new"}))
                .and_call("edit", json!({"path": "edited", "old_text": "one", "new_text": "one two"}))
                .and_call("lisp_eval", json!({ "code": code }))
                // The counter is outside the workspace, where no undo takes it back.
                .and_call("exec", json!({"command": "printf x >> ../counter; rm removed"}))
                .held(&gate)
        });
        let home = TestHome::new(&model).with_file("../counter", "");
        FILES.iter().for_each(|(path, before, _)| before.iter().for_each(|text| home.write(path, text)));
        let flag = home.root().join("struck");
        Self { fault: format!("{kind}:{point}:{at}:{}", flag.display()), home, model, flag, first_reply }
    }

    fn start(&self, arguments: &[&str]) -> Running {
        Running::start(self.home.command(arguments).env("KIOKU_FAULT", &self.fault))
    }

    fn faulty(&self, arguments: &[&str]) -> Output {
        self.start(arguments).wait()
    }

    fn tree(&self) -> BTreeMap<String, String> {
        let names = self.home.workspace().read_dir().unwrap().map(|entry| entry.unwrap().file_name());
        names.map(|name| (name.to_str().unwrap().to_owned(), self.home.read(&name))).collect()
    }

    #[track_caller]
    fn assert_tree(&self, worked: bool) {
        let file = |(path, before, after): (&str, Option<&str>, Option<&str>)| {
            Some((path.to_owned(), if worked { after } else { before }?.to_owned()))
        };
        assert_eq!(self.tree(), FILES.into_iter().filter_map(file).collect());
    }

    /// The turn and its undo, as far as they get. Returns the operations that the client was told had succeeded, and
    /// the output of the last command.
    fn run(&self) -> (Vec<Value>, Output) {
        let turn = self.start(&["exec", "--json", "--channel", "c", "work"]);
        // The baseline is taken in the background. With that done first, each run numbers its points alike.
        let snapshots = self.home.kioku_home().join("data/snapshots");
        let folders = || snapshots.read_dir().into_iter().flatten().flatten();
        eventually(|| self.flag.exists() || folders().any(|folder| folder.path().join("states").exists()));
        self.first_reply.open();
        let turn = turn.wait();
        let ended = turn.events_of("tool_end").into_iter();
        let succeeded = ended.filter(|event| event["ok"] == true).map(|event| event["op"].clone()).collect();
        if turn.code != 0 {
            return (succeeded, turn);
        }
        self.assert_tree(true);
        let undo = self.faulty(&["undo", "--json"]);
        if undo.code == 0 {
            self.assert_tree(false);
        }
        (succeeded, undo)
    }

    fn check(&self, succeeded: &[Value]) {
        let (home, asked) = (&self.home, self.model.requests().pop());
        let next = home.kioku(["exec", "--channel", "c", "and now?"]);
        let log = log(home);
        let unknown: Vec<_> = log.iter().filter(|operation| operation["state"] == "UNKNOWN").collect();
        assert!(unknown.iter().all(|operation| operation["kind"] == "exec"), "hashes settle a file change: {log:?}");
        next.status(if unknown.is_empty() { 0 } else { 3 });
        assert!(log.iter().all(|operation| operation["state"] != "RUNNING"), "{log:?}");
        assert!(asked.is_none_or(|asked| self.model.last_request().extends(&asked)), "the history lost something");

        let kinds: BTreeSet<_> = log.iter().map(|operation| operation["kind"].as_str()).collect();
        assert_eq!(kinds.len(), log.len(), "an effect was repeated: {log:?}");
        let command = log.iter().find(|operation| operation["kind"] == "exec");
        match (command.and_then(|command| command["state"].as_str()), home.read("../counter").as_str()) {
            (None | Some("NOT_APPLIED"), "") | (Some("SUCCEEDED"), "x") | (Some("CANCELLED" | "UNKNOWN"), "" | "x") => {
            }
            mismatch => panic!("the command's state and its counter are {mismatch:?}"),
        }

        let told = results(&self.model);
        let accounts =
            told.iter().flat_map(|result| result["effects"].as_array().into_iter().flatten().chain([result]));
        let claimed = accounts.filter(|account| account["state"] == "SUCCEEDED").map(|account| &account["op"]);
        for op in claimed.chain(succeeded) {
            assert!(log.iter().any(|logged| logged["op"] == *op && logged["state"] == "SUCCEEDED"), "{op} in {log:?}");
        }
        self.check_files(&log);

        let undo = home.kioku(["undo", "--json"]);
        assert!(undo.code == 0 || undo.json()["error"]["code"] == "NOT_FOUND", "{undo}");
        self.assert_tree(false);
    }

    /// Each file is whole, and as the journal says.
    fn check_files(&self, log: &[Value]) {
        let tree = self.tree();
        for (path, before, after) in FILES {
            let applied = |operation: &&Value| {
                let changes = operation["changes"].as_array().unwrap();
                let all = changes.iter().all(|change| change["state"] == "APPLIED");
                assert!(all || operation["state"] != "SUCCEEDED", "{operation}");
                changes.iter().any(|change| change["path"] == path && change["state"] == "APPLIED")
            };
            let latest = log.iter().find(applied);
            let expected = if latest.is_some_and(|operation| operation["kind"] != "undo") { after } else { before };
            assert_eq!(tree.get(path).map(String::as_str), expected, "{path} after {log:?}");
        }
    }
}

/// Strikes at one point after another until a run is untouched. Returns the names of those struck.
fn sweep(kind: &str, point: &str, after_strike: impl Fn(&Trial, &Output)) -> Vec<String> {
    let mut struck = BTreeSet::new();
    for at in 1.. {
        let trial = Trial::new(kind, point, at);
        let (succeeded, last) = trial.run();
        let Ok(name) = std::fs::read_to_string(&trial.flag) else {
            last.success();
            break;
        };
        println!("{kind} at point {at}, {name}");
        after_strike(&trial, &last);
        trial.check(&succeeded);
        struck.insert(name);
    }
    struck.into_iter().collect()
}

fn make_room(trial: &Trial, last: &Output) {
    assert_ne!(last.code, 0, "{last}");
    ["STORAGE_FULL", "kioku gc"].iter().for_each(|part| assert_contains(last, part));
    std::fs::remove_file(&trial.flag).unwrap();
}

#[test]
fn a_crash_at_any_write_loses_nothing() {
    assert_eq!(sweep("crash", "any", |_, _| ()), POINTS);
}

#[test]
fn a_full_disk_at_any_write_loses_nothing() {
    assert_eq!(sweep("full", "any", make_room), POINTS);
}

#[test]
fn a_server_that_dies_on_a_full_disk_starts_again_and_settles_once_there_is_room() {
    for point in ["rename", "snapshot-log"] {
        let struck = sweep("full", point, |trial, last| {
            trial.home.kill_server();
            let still_full = format!("full:any:0:{}", trial.flag.display());
            Running::start(trial.home.command(["gc", "--dry-run"]).env("KIOKU_FAULT", still_full)).wait().success();
            make_room(trial, last);
        });
        assert_eq!(struck, [point]);
    }
}

#[test]
fn a_receipt_proves_an_end_only_once_it_is_written() {
    for (kind, at, state) in [("crash", 1, "UNKNOWN"), ("crash", 2, "CANCELLED"), ("full", 1, "UNKNOWN")] {
        let (trial, sleep) = (Trial::new(kind, "receipt", at), Sleep::new());
        trial.model.push(shell(&sleep.to_string()));
        trial.faulty(&["status"]).success();
        let _turn = trial.home.spawn(["exec", "go"]);
        eventually(|| sleep.running() == 1);
        trial.home.kill_server();
        assert_eq!((&log(&trial.home)[0]["state"], sleep.running()), (&json!(state), 0));
    }
}

#[test]
fn a_file_that_someone_changed_after_the_crash_is_unknown_and_left_alone() {
    // Just after the edit's rename.
    let trial = Trial::new("crash", "rename", 4);
    trial.run();
    trial.home.write("edited", "the user's");
    let edit = &log(&trial.home)[0];
    assert_eq!(
        json!([edit["kind"], edit["state"], edit["changes"][0]["state"]]),
        json!(["edit", "UNKNOWN", "UNKNOWN"])
    );
    assert_eq!(trial.home.read("edited"), "the user's");
}

/// A shell that sees a small file system as kioku's data folder, and starts a server there for each line of input.
fn on_a_small_disk(home: &TestHome, data: &Path) -> Running {
    home.kioku(["status"]).success();
    home.kioku(["server", "stop"]).success();
    let mut bwrap = home.program("bwrap");
    bwrap.args(["--unshare-user", "--dev-bind", "/", "/", "--perms", "0700", "--size", "8000000", "--tmpfs"]).arg(data);
    bwrap.arg("--bind").args([data.join("run"), data.join("run")]);
    bwrap.args(["sh", "-c", r#"while read line; do "$0" log --json --limit 1 </dev/null | tr -d '\n'; echo; done"#]);
    Running::start(bwrap.arg(kioku_binary()).stdin(Stdio::piped()))
}

#[test]
fn a_really_full_disk_stops_changes_and_loses_nothing() {
    let command = "rm notes; while [ ! -e ../go ]; do sleep 0.02; done; echo made > made";
    let model = ScriptedModel::start([shell(command), says("I see.")]);
    let home = TestHome::new(&model).with_file("notes", "keep me\n");
    let data = home.kioku_home().join("data");
    let mut starter = on_a_small_disk(&home, &data);
    let mut start = || {
        starter.send("\n");
        let log = starter.wait_for_event(|_| true);
        assert!(log.is_array(), "{log}");
        PathBuf::from(format!("/proc/{}/root{}/filler", home.server_pid().unwrap(), data.display()))
    };
    let filler = start();
    let turn = home.spawn(["exec", "--channel", "c", "go"]);
    eventually(|| !home.exists("notes"));
    assert_eq!(std::fs::write(&filler, vec![1; 9_000_000]).unwrap_err().kind(), std::io::ErrorKind::StorageFull);
    home.write("../go", "");
    assert_contains(turn.wait().status(1).stderr, "kioku gc");
    assert_eq!(home.kioku(["exec", "--json", "more"]).status(1).json()["error"]["code"], "STORAGE_FULL");
    home.kioku(["status"]).success();

    home.kill_server();
    std::fs::remove_file(start()).unwrap();
    assert_ne!(log(&home)[0]["state"], "RUNNING");
    home.kioku(["undo"]).success();
    assert_eq!((home.read("notes").as_str(), home.exists("made")), ("keep me\n", false));
}
