//! The release archive, `kioku doctor` on a broken installation, and what kioku connects to.

use std::collections::BTreeSet;
use std::path::Path;

use kioku_test_support::*;

use crate::support::{assert_contains, results, script};

#[test]
fn the_archive_holds_one_working_binary_with_its_manual_and_completions() {
    let model =
        script([("lisp_eval", json!({"code": "(kioku.tools:write :path \"a.txt\" :content \"new\") (* 6 7)"}))]);
    let home = TestHome::new(&model).with_file("a.txt", "old");
    let sh = |line: &str| Running::start(home.program("bash").args(["-ec", line])).wait().success().stdout;
    let mut package = home.program(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../scripts/package"));
    package.arg("--binary").arg(kioku_binary()).args(["--out", "../dist"]).env("GZIP", "-1");
    let archive = Running::start(&mut package).wait().success().stdout;
    sh(&format!("cd ../dist; sha256sum -c *.sha256; tar -xzf {} --strip-components=1 -C ~", archive.trim()));

    assert_eq!(sh("cd; find . -type f -perm /111"), "./bin/kioku\n");
    sh("cd ~/share; test -s doc/kioku/LICENSE-MIT -a -s doc/kioku/LICENSE-APACHE");
    assert_eq!(sh("~/bin/kioku exec 'renew a.txt'; cat a.txt"), "Done.\nnew");
    assert_eq!(results(&model)[0]["value"], 42);
    assert_eq!(sh("~/bin/kioku undo >&2; cat a.txt"), "old");

    assert_contains(sh("man -M ~/share/man kioku"), "KIOKU_HOME");
    assert_contains(sh("man -M ~/share/man kioku-exec"), "--max-steps");
    let complete = "set +e; source ~/share/bash-completion/completions/kioku
        try() { COMP_WORDS=(kioku \"$@\") COMP_CWORD=$#; _kioku kioku \"${!#}\" \"${COMP_WORDS[-2]}\"; echo \"${COMPREPLY[@]}\"; }
        try doc; try channel his; try exec --max-s";
    assert_eq!(sh(complete), "doctor\nhistory\n--max-steps\n");
    for file in ["zsh/site-functions/_kioku", "fish/vendor_completions.d/kioku.fish"] {
        assert_contains(home.read(home.user_home().join("share").join(file)), "max-steps");
    }
}

#[test]
fn doctor_says_how_to_mend_each_failure_even_of_the_store() {
    let model = ScriptedModel::start([http_error(500, "broken")]);
    let home = TestHome::new(&model).with_config("lisp.sbcl = '/bin/false'");
    let failures = || -> Vec<Value> {
        let report = home.kioku(["doctor", "--json"]).status(1).json();
        let failed = report["checks"].as_array().unwrap().iter().filter(|check| check["ok"] == false);
        failed
            .inspect(|check| assert!(check["hint"].is_string(), "{check}"))
            .map(|check| check["name"].clone())
            .collect()
    };
    assert_eq!(failures(), ["lisp", "model"]);
    home.kioku(["server", "stop"]).success();
    for file in ["data/kioku.db", "data/kioku.db-wal"] {
        home.write(home.kioku_home().join(file), "not a database ".repeat(500));
    }
    assert_eq!(failures(), ["store"]);
}

#[test]
fn no_process_connects_to_anything_but_the_configured_model() {
    let model = script([("exec", json!({"command": "true"})), ("lisp_eval", json!({"code": "1"}))]);
    model.push(says("ready"));
    let home = TestHome::new(&model).with_env("KIOKU", kioku_binary());
    let session = "$KIOKU --version; $KIOKU memory add 'tabs here'; $KIOKU memory search tabs; $KIOKU skills list
        $KIOKU exec work; $KIOKU doctor; $KIOKU usage; $KIOKU; $KIOKU server stop";
    // The server, the workers and the commands all descend from this shell.
    let mut strace = home.program("strace");
    strace.args(["-f", "--seccomp-bpf", "-o", "../calls", "-e", "trace=connect,sendto,sendmsg,sendmmsg", "-s", "0"]);
    strace.args(["sh", "-ec", session]);
    let mut terminal = Terminal::spawn(strace, 30, 100);
    terminal.wait_for_title("#");
    terminal.send(key::CTRL_D);
    assert_eq!(terminal.wait(), 0, "{}", terminal.text());

    let calls = home.read("../calls");
    let addresses = calls.split("{sa_family=AF_INET").skip(1).map(|rest| rest.split('}').next().unwrap());
    let origin = model.origin();
    let configured =
        format!(", sin_port=htons({}), sin_addr=inet_addr(\"127.0.0.1\")", origin.rsplit(':').next().unwrap());
    assert_eq!(addresses.collect::<BTreeSet<_>>(), BTreeSet::from([configured.as_str()]));
}
