//! `protected` mode, through the tools and Lisp.

use std::net::TcpListener;
use std::os::unix::fs::symlink;

use kioku_test_support::*;

use crate::support::*;
use crate::task_guard::under_task;

const BACKENDS: [&str; 2] = ["auto", "landlock"];

fn protected(model: &ScriptedModel) -> TestHome {
    TestHome::new(model).with_config("mode = 'protected'\napproval = 'auto'")
}

fn lisp(code: &str) -> Step {
    calls("lisp_eval", json!({ "code": code }))
}

#[test]
fn commands_read_the_workspace_and_the_system_and_write_the_workspace_and_their_own_temp() {
    for backend in BACKENDS {
        let model = ScriptedModel::start([]);
        let home = protected(&model).with_config(&format!("sandbox.backend = '{backend}'")).with_file("a", "mine\n");
        let elsewhere = [home.user_home().join("notes"), home.outside().join("notes"), home.root().join("tmp/notes")];
        elsewhere.iter().for_each(|path| home.write(path, "private"));
        let allowed =
            shell("cat a > b && ls /usr/bin /etc/passwd > /dev/null && t=$(mktemp) && echo x > $t && echo $t");
        let each = |verb: &'static str| elsewhere.iter().map(move |path| shell(&format!("{verb} {}", path.display())));
        let steps = [allowed, shell("cat $KIOKU_HOME/config.toml")].into_iter().chain(each("cat"));
        let results = under_task(&home, &model, steps.chain(each("echo changed >")));

        assert_eq!((&results[0]["state"], home.read("b")), (&json!("SUCCEEDED"), "mine\n".into()), "{backend}");
        let temp = std::path::Path::new(results[0]["output"].as_str().unwrap().trim());
        assert!(!temp.exists() || temp.parent() != Some(&home.root().join("tmp")), "{backend}: {temp:?}");
        results[1..5].iter().for_each(|result| assert_eq!(result["state"], "FAILED", "{backend}: {result}"));
        elsewhere.iter().for_each(|path| assert_eq!(home.read(path), "private", "{backend}"));
    }
}

#[test]
fn a_server_that_development_reaches_is_out_of_reach() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let connect = format!("exec 3<>/dev/tcp/127.0.0.1/{}", server.local_addr().unwrap().port());
    for backend in BACKENDS {
        let model = ScriptedModel::start([]);
        let home = protected(&model).with_config(&format!("sandbox.backend = '{backend}'"));
        let results = under_task(&home, &model, [shell(&connect), lisp(&format!("(shell {connect:?})"))]);
        assert_eq!([&results[0]["exit_code"], &results[1]["value"]["exit_code"]], [1, 1], "{backend}");
        assert_contains(&results[0]["hint"], "`escalate`");
        assert!(server.accept().is_err(), "{backend}");

        home.configure("mode = 'development'");
        assert_eq!(under_task(&home, &model, [shell(&connect)])[0]["state"], "SUCCEEDED");
        eventually(|| server.accept().is_ok());
    }
}

#[test]
fn a_command_needs_approval_and_so_does_a_change_outside_whatever_the_setting() {
    let model = ScriptedModel::start([]);
    let home = protected(&model);
    home.configure(&format!("sandbox.read = [{:?}]", home.outside()));
    let write = |path: Value| calls("write", json!({ "path": path, "content": "x" }));
    for (approval, step) in [("ask", shell("touch ran")), ("auto", write(json!(home.outside().join("x"))))] {
        home.configure(&format!("approval = '{approval}'"));
        let results = under_task(&home, &model, [write(json!(approval)), step]);
        assert_eq!(
            [&results[0]["state"], &results[1]["state"], &results[1]["reason"]],
            ["SUCCEEDED", "NOT_APPLIED", "unavailable"]
        );
    }
    assert!(!home.exists("ran") && !home.outside().join("x").exists());
}

#[test]
fn file_tools_refuse_links_directories_databases_credentials_and_kiokus_data() {
    let model = ScriptedModel::start([]);
    let home = protected(&model).with_file("real/a", "plain").with_file("store", "SQLite format 3\0private");
    symlink("real/a", home.path("link")).unwrap();
    symlink("real", home.path("folder-link")).unwrap();
    home.write("twin", "private");
    std::fs::hard_link(home.path("twin"), home.path("hard")).unwrap();
    let absolute = |path: std::path::PathBuf| path.display().to_string();
    let (ssh, notes) = (absolute(home.user_home().join(".ssh/config")), absolute(home.user_home().join("notes")));
    let (config, database) = (absolute(home.config_file()), absolute(home.kioku_home().join("data/kioku.db")));
    let refused: [(&[&str], &str); 7] = [
        (&["link", "folder-link/a", "hard"], "link"),
        (&["real"], "a directory"),
        (&["app.db", "app.DB-wal", "x.sqlite3-shm", "x.sqlite-journal", "store", "store-wal", &database], "database"),
        (&[".env", "api/.env.local", ".aws/credentials", "deploy/id_rsa", "tls.key", ".npmrc"], "a credential path"),
        (&[&ssh], "credentials"),
        (&[&config], "kioku's own data"),
        (&[&notes], "outside the workspace"),
    ];
    let cases = || refused.iter().flat_map(|(paths, why)| paths.iter().map(move |path| (*path, *why)));
    cases()
        .filter(|(path, _)| !home.exists(path) && *path != database)
        .for_each(|(path, _)| home.write(path, "private"));
    let attempts = |path: &str| {
        calls("read", json!({ "path": path }))
            .and_call("write", json!({"path": path, "content": "x"}))
            .and_call("edit", json!({"path": path, "old_text": "p", "new_text": "x"}))
            .and_call("remove", json!({ "path": path }))
            .and_call("lisp_eval", json!({ "code": format!("(read-file {path:?})") }))
    };
    let results = under_task(&home, &model, cases().map(|(path, _)| attempts(path)));
    assert_eq!(results.len(), 5 * cases().count());
    for ((path, why), results) in cases().zip(results.chunks(5)) {
        results
            .iter()
            .for_each(|result| assert!(result["error"]["message"].to_string().contains(why), "{path}: {result}"));
    }
    assert_eq!((home.read("real/a"), home.read(".env")), ("plain".into(), "private".into()));

    home.write(".env.example", "private, as an example");
    home.write("travel-journal", "private thoughts");
    let input = calls("lisp_eval", json!({"code": "1", "inputs": [".env"]}));
    let results = under_task(&home, &model, [calls("search", json!({"pattern": "private"})), input]);
    assert_eq!(results[0], ".env.example\n1:private, as an example\n\ntravel-journal\n1:private thoughts\n");
    assert_contains(&results[1], "a credential path");
}
