//! One server for each home: starting, replacing and leaving.

use std::collections::HashSet;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use kioku_test_support::*;

use crate::support::*;

#[test]
fn racing_first_clients_all_join_the_winner() {
    let model = ScriptedModel::respond(|_| says("Hi."));
    let home = TestHome::new(&model);
    let clients: Vec<_> = (0..20).map(|_| home.spawn(["exec", "--json", "hello"])).collect();
    let channel = |client: Running| client.wait().success().events().pop().unwrap()["channel"].to_string();
    assert_eq!(clients.into_iter().map(channel).collect::<HashSet<_>>().len(), 20);

    assert_eq!(home.kioku(["status", "--json"]).success().json()["agents"].as_array().unwrap().len(), 20);
    let home_path = home.kioku_home().display().to_string();
    let commands = std::fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .flat_map(|entry| std::fs::read_to_string(entry.path().join("cmdline")));
    assert_eq!(commands.filter(|command| command.contains("server\0run") && command.contains(&home_path)).count(), 1);
}

#[test]
fn status_and_stop_start_no_server_and_a_stale_socket_is_recovered() {
    let home = TestHome::without_model();
    for command in ["status", "stop"] {
        let report = home.kioku(["server", command, "--json"]).success().json();
        assert_eq!(report, json!({"running": false, "pid": null, "version": null}));
    }
    home.kioku(["status"]).success();
    home.kill_server();
    assert!(home.kioku_home().join("data/run/server.sock").exists());
    assert_eq!(home.server_pid(), None);

    home.kioku(["status"]).success();
    let pid = home.server_pid().unwrap();
    home.kioku(["server", "stop"]).success();
    eventually(|| !is_running(pid));
}

#[test]
fn a_stop_leaves_everything_in_the_store_s_own_file() {
    let home = TestHome::without_model();
    home.kioku(["memory", "add", "Staging is rebuilt nightly"]).success();
    home.kioku(["server", "stop"]).success();
    let copy = home.root().join("copy.db");
    std::fs::copy(home.kioku_home().join("data/kioku.db"), &copy).unwrap();
    let copy = rusqlite::Connection::open(copy).unwrap();
    assert_eq!(copy.query_row("SELECT count(*) FROM memories", [], |row| row.get::<_, i64>(0)).unwrap(), 1);
}

fn newer_binary(home: &TestHome) -> PathBuf {
    let path = home.root().join("kioku-newer");
    // Copied by another process: a descriptor of ours, inherited by a test's child, would keep the file busy.
    Running::start(home.program("cp").arg(kioku_binary()).arg(&path)).wait().success();
    std::fs::File::open(&path).unwrap().set_modified(SystemTime::now() + Duration::from_secs(86_400)).unwrap();
    path
}

#[test]
fn a_newer_binary_replaces_an_idle_server_and_tells_of_a_busy_one() {
    let gate = Gate::new();
    let model = ScriptedModel::start([says("Done.").held(&gate)]);
    let home = TestHome::new(&model);
    let newer = newer_binary(&home);
    let status = || Running::start(home.program(&newer).arg("status")).wait().success();

    let turn = home.spawn(["exec", "go"]);
    model.wait_for_request(0);
    let older = home.server_pid().unwrap();
    assert_contains(status().stderr, "busy with 1 working agent");
    gate.open();
    turn.wait().success();

    eventually(|| status().stderr.is_empty());
    let replaced = home.server_pid().unwrap();
    assert_ne!(replaced, older);
    home.kioku(["status"]).success();
    assert_eq!(home.server_pid(), Some(replaced), "an older binary leaves a newer server alone");
}

#[test]
fn an_idle_server_leaves_but_only_after_its_job() {
    let command = "while [ ! -e go ]; do sleep 0.05; done; sleep 1.5; touch done";
    let model = script([("exec", json!({"command": command, "background": true}))]);
    let home = TestHome::new(&model).with_config("[server]\nidle_exit_s = 1");
    home.kioku(["exec", "go"]).success();
    let pid = home.server_pid().unwrap();
    home.write("go", "");
    eventually(|| !is_running(pid));
    assert!(home.exists("done"));
}

#[test]
fn a_store_of_a_newer_version_is_refused_untouched() {
    let home = TestHome::without_model();
    home.kioku(["status"]).success();
    home.kioku(["server", "stop"]).success();
    assert_eq!(store(&home).query_row("PRAGMA journal_mode", [], |row| row.get::<_, String>(0)).unwrap(), "wal");
    store(&home).execute_batch("PRAGMA user_version = 9999").unwrap();
    let before = home.read_bytes(home.kioku_home().join("data/kioku.db"));

    assert_eq!(home.kioku(["status", "--json"]).status(1).json()["error"]["code"], "STORE_TOO_NEW");
    assert_eq!(home.read_bytes(home.kioku_home().join("data/kioku.db")), before);
}

#[test]
fn a_home_with_a_long_path_works_and_stays_private() {
    let model = script([("exec", json!({"command": "echo hi > made"}))]);
    let home = TestHome::new(&model);
    let long = home.root().join("記憶 with spaces ".repeat(10));
    let config = home.read(home.config_file());
    let home = home.with_env("KIOKU_HOME", &long);
    home.kioku(["status"]).success();
    home.write(long.join("config.toml"), config);
    home.kioku(["exec", "go"]).success();
    assert_eq!(home.read("made"), "hi\n");
    assert_private(&long.join("data"));
}

fn assert_private(path: &Path) {
    let mode = path.symlink_metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!(mode, if path.is_dir() { 0o700 } else { 0o600 }, "{}", path.display());
    path.read_dir().into_iter().flatten().for_each(|entry| assert_private(&entry.unwrap().path()));
}

#[test]
fn a_process_that_kioku_started_is_not_the_human() {
    let command = format!("{} server stop --json", kioku_binary().display());
    let model = script([("exec", json!({ "command": command }))]);
    TestHome::new(&model).kioku(["exec", "--mode", "unconfined", "go"]).success();
    assert_contains(&results(&model)[0]["output"], "DENIED");
}
