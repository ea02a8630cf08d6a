//! `kioku undo`. The edge cases of snapshots and merges are tested in `kioku-workspace`.

use kioku_test_support::*;

use crate::support::*;
use crate::turns::{Turns, sh, writes};

const LINES: &str = "one\ntwo\nthree\nfour\nfive\nsix\n";

fn edits(path: &str, old: &str, new: &str) -> Step {
    calls("edit", json!({ "path": path, "old_text": old, "new_text": new }))
}

fn evaluates(code: &str) -> Step {
    calls("lisp_eval", json!({ "code": code }))
}

/// Every path with its kind, mode, link target and checksum.
fn tree(home: &TestHome) -> String {
    sh(home, r"find . -name .git -prune -o -printf '%p %y %m %l\n' -type f -exec cksum {} + | sort")
}

fn warnings(home: &TestHome, op: &str) -> String {
    home.kioku(["undo", "--dry-run", "--json", op]).success().json()["warnings"].to_string()
}

#[test]
fn each_undo_goes_one_turn_further_back_without_git() {
    let home = Turns::new();
    home.write("a", "old\n");
    home.write("gone", "keep me\n");
    let start = tree(&home);
    home.turn([edits("a", "old", "new"), writes("deep/er/b", "b"), calls("remove", json!({"path": "gone"}))]);
    let middle = tree(&home);
    home.turn([shell("sed -i s/new/newer/ a"), edits("a", "newer", "newest")]);
    home.turn([shell("cat a")]);

    home.kioku(["undo"]).success();
    assert_eq!(tree(&home), middle);
    let undone = home.kioku(["undo", "--json"]).success().json();
    assert_eq!((&undone["kind"], &undone["state"]), (&json!("undo"), &json!("SUCCEEDED")));
    assert_eq!((tree(&home), undone["changes"].as_array().unwrap().len()), (start, 3));
    assert_contains(home.kioku(["undo"]).status(1).stderr, "there is nothing to undo");
}

#[test]
fn a_file_comes_back_in_place_of_the_folder_that_a_batch_made() {
    let home = Turns::new();
    home.write("a", "old");
    let batch = evaluates(r#"(propose-write "a/one" "1") (propose-write "a/two" "2")"#);
    home.turn([calls("remove", json!({"path": "a"})), batch]);
    home.kioku(["undo"]).success();
    assert_eq!(home.read("a"), "old");
}

#[test]
fn one_operation_is_undone_alone_and_the_rest_of_its_turn_later() {
    let home = Turns::new();
    let ops = home.turn([writes("a", "a"), shell("touch b"), shell("true")]);
    home.kioku(["undo", &ops[0][..6]]).success();
    assert_eq!((home.exists("a"), home.exists("b")), (false, true));
    assert_contains(home.kioku(["undo", &ops[0]]).status(1).stderr, "already as they were");
    assert_contains(home.kioku(["undo", &ops[2]]).status(1).stderr, "changed no file");
    assert_eq!(home.kioku(["undo", "--json", "nonsense"]).status(1).json()["error"]["code"], "NOT_FOUND");

    home.write("a", "a");
    home.kioku(["undo"]).success();
    assert_eq!((home.exists("a"), home.exists("b")), (true, false));
}

#[test]
fn whatever_a_command_did_comes_back_and_git_is_left_alone() {
    let Turns { model, home } = Turns::new();
    let home = home.with_file("src/a.rs", "a\n").with_file("notes", "one\n").with_file(".gitignore", ".env\n");
    let home = Turns { model, home: home.with_git() };
    sh(
        &home,
        "echo mine >> notes; echo KEY=1 > .env; chmod 600 .env; head -c 3000000 /dev/urandom > src/data.bin
         echo > src/run; chmod 750 src/run; ln -s ../notes src/link; ln -s nowhere dangling; mkdir -m 700 src/empty
         touch 'src/two words'; git init -q inner; echo i > inner/file; git -C inner add file",
    );
    let start = tree(&home);
    let repositories = || sh(&home, "find .git inner/.git -type f -exec cksum {} + | sort");
    for command in [
        "rm -rf src",
        "sed -i s/one/two/ notes .env; echo more >> .env",
        "git checkout .",
        "rm .env; chmod 644 src/run; chmod 755 src/empty; ln -sfn a.rs src/link; rm dangling",
        "mv src lib; mv notes src",
        "rm inner/file; echo new > inner/other",
        "truncate -s 5 src/data.bin; exit 1",
    ] {
        home.turn([shell(command)]);
        let (changed, git) = (tree(&home), repositories());
        assert_ne!(changed, start, "{command}");
        let undo = home.kioku(["undo", "--json"]).success().json();
        assert_eq!((&tree(&home), &repositories()), (&start, &git), "{command}");
        home.kioku(["undo", undo["op"].as_str().unwrap()]).success();
        assert_eq!(tree(&home), changed, "{command}");
        home.kioku(["undo"]).success();
        assert_eq!(tree(&home), start, "{command}");
    }
}

#[test]
fn a_name_that_is_not_utf8_comes_back() {
    let home = Turns::new();
    let name = r#""$(printf 'caf\351')""#;
    sh(&home, &format!("echo text > {name}"));
    home.turn([shell("rm caf*")]);
    home.kioku(["undo"]).success();
    assert_eq!(sh(&home, &format!("cat {name}")), "text\n");
}

#[test]
fn an_evaluation_is_undone_with_its_proposals_writes_and_commands() {
    let home = Turns::new();
    home.write("old", "old\n");
    let start = tree(&home);
    let code = r#"(write-file "a" "1") (run "echo 2 >> a; touch b") (propose-write "c/d" "3") (propose-delete "old")"#;
    let ops = home.turn([evaluates(code)]);
    assert_eq!((home.read("c/d").as_str(), home.exists("old")), ("3", false));
    let diff = &home.show(&ops[0])["diff"];
    ["+1", "+3", "-old"].iter().for_each(|line| assert_contains(diff, line));
    home.kioku(["undo", &ops[0]]).success();
    assert_eq!(tree(&home), start);

    home.turn([evaluates(r#"(propose-write "agent's" "")"#)]);
    home.kioku(["lisp", r#"(propose-write "mine" "")"#]).success();
    home.kioku(["undo"]).success();
    assert_eq!((home.exists("agent's"), home.exists("mine")), (true, false));
    home.kioku(["undo"]).success();
    assert_eq!(tree(&home), start);
}

#[test]
fn edits_from_before_and_after_are_kept_by_a_merge() {
    for step in [edits("f", "three", "3"), shell("sed -i s/three/3/ f")] {
        let home = Turns::new();
        home.write("f", LINES);
        home.turn([shell("true")]);
        sh(&home, "sed -i s/one/before/ f");
        home.turn([step]);
        sh(&home, "sed -i s/six/after/ f; chmod 700 f; touch mine");
        let edited = tree(&home);
        let undo = home.kioku(["undo", "--json"]).success().json();
        assert_eq!(undo["files"], json!([{"path": "f", "action": "merge"}]));
        assert_eq!(sh(&home, "cat f mine; stat -c %a f"), "before\ntwo\nthree\nfour\nfive\nafter\n700\n");
        home.kioku(["undo", undo["op"].as_str().unwrap()]).success();
        assert_eq!(tree(&home), edited);
    }
}

#[test]
fn a_conflict_is_shown_and_changes_nothing_unless_partial() {
    let home = Turns::new();
    home.write("f", LINES);
    home.turn([edits("f", "two", "agent"), writes("new", "")]);
    sh(&home, "sed -i s/agent/mine/ f");
    let edited = tree(&home);
    let refusal = home.kioku(["undo"]).status(1).stderr;
    assert_contains(&refusal, "<<<<<<< now, at line 2\nmine\n=======\ntwo\n>>>>>>> before");
    assert_contains(&refusal, "--partial");
    assert_eq!(home.kioku(["undo", "--json"]).status(1).json()["error"]["code"], "CONFLICT");
    assert_eq!(tree(&home), edited);

    assert_contains(home.kioku(["undo", "--partial"]).success().stdout, "1 file, and could not restore 1");
    assert_eq!((home.read("f"), home.exists("new")), (LINES.replace("two", "mine"), false));
}

#[test]
fn a_turn_that_is_all_conflict_can_be_passed_over_and_is_not_called_undone() {
    let home = Turns::new();
    home.turn([writes("first", "")]);
    let ops = home.turn([writes("second", "agent")]);
    home.write("second", "mine");
    assert_contains(home.kioku(["undo", "--partial"]).status(1).stderr, "nothing was restored");
    assert_eq!(home.show(&ops[0])["receipt"]["undone"], false);
    home.kioku(["undo"]).success();
    assert_eq!((home.exists("first"), home.read("second").as_str()), (false, "mine"));
}

#[test]
fn a_damaged_copy_is_never_written() {
    for step in [writes("f", "new"), shell("printf new > f")] {
        let home = Turns::new();
        home.write("f", "precious");
        home.turn([step]);
        home.kioku(["server", "stop"]).success();
        sh(&home, "find $KIOKU_HOME/data -name '*.pack' -exec sed -i s/precious/previous/ {} +");
        assert_contains(home.kioku(["undo"]).status(1).stderr, "is damaged");
        assert_eq!(home.read("f"), "new");
    }
}

#[test]
fn the_agent_is_told_without_being_woken() {
    let home = Turns::new();
    home.turn([writes("a.txt", "a")]);
    let undo = home.kioku(["undo", "--json"]).success().json();
    let told = || {
        let request = home.model.request_count();
        home.turn([]);
        assert_eq!(home.model.request_count(), request + 1);
        home.model
            .request(request)
            .user_texts()
            .concat()
            .matches("undid earlier work, which changed 1 file: `a.txt`")
            .count()
    };
    assert_eq!(told(), 1);
    home.kioku(["undo", undo["op"].as_str().unwrap()]).success();
    assert_eq!(told(), 2);
}

#[test]
fn the_files_are_listed_first_and_a_doubt_is_put_to_the_person() {
    let home = Turns::new();
    home.write("old", "");
    home.turn([shell("mv old new")]);
    let listing = "To undo 1 operation by @main: `mv old new`\nremove   new\nrestore  old\n";
    assert_eq!(home.kioku(["undo", "--dry-run"]).success().stdout, listing);
    assert!(home.exists("new"));

    store(&home).execute_batch("UPDATE operations SET started_at = ended_at - 60000").unwrap();
    for (answer, status, restored) in [("n", 130, false), ("y", 0, true)] {
        let mut terminal = home.terminal(["undo"]);
        terminal.wait_for("Undo anyway?");
        ["restore  old", "ran for 60 s"].iter().for_each(|part| assert_contains(terminal.text(), part));
        terminal.send_line(answer);
        assert_eq!((terminal.wait(), home.exists("old")), (status, restored));
    }
}

#[test]
fn a_job_is_warned_of_and_does_not_take_the_blame_for_recorded_work() {
    let home = Turns::new();
    let job = json!({"command": "touch built; while [ ! -e go ]; do sleep 0.02; done", "background": true});
    let ops = home.turn([calls("exec", job), writes("edited", "")]);
    assert_eq!(home.kioku(["undo", "--json", &ops[0]]).status(1).json()["error"]["code"], "BUSY");
    assert_contains(warnings(&home, &ops[1]), "is still running here");

    home.model.extend([shell("touch theirs"), says("Done."), says("The job has ended.")]);
    home.kioku(["exec", "--channel", "other", "go"]).success();
    let theirs = home.model.last_request().last_tool_result()["op"].as_str().unwrap().to_owned();
    assert_contains(warnings(&home, &theirs), "ran while another command or job did");
    home.write("go", "");
    eventually(|| home.show(&ops[0])["state"] == "SUCCEEDED");
    assert_contains(home.kioku(["undo", &ops[0]]).success().stderr, "cannot be told from its own");
    assert_eq!(["built", "edited", "theirs"].map(|name| home.exists(name)), [false, true, true]);
}

#[test]
fn a_moved_head_is_warned_of_and_stays_where_it_is() {
    let Turns { model, home } = Turns::new();
    let home = Turns { model, home: home.with_git() };
    let ops = home.turn([writes("a", ""), shell("touch b")]);
    ops.iter().for_each(|op| assert_eq!(warnings(&home, op), "[]"));
    sh(&home, "git add .; git commit -qm Later");
    ops.iter().for_each(|op| assert_contains(warnings(&home, op), "HEAD has moved"));
    home.kioku(["undo"]).success();
    assert_eq!(sh(&home, "git log -1 --format=%s; git status --porcelain"), "Later\n D a\n D b\n");
}

#[test]
fn what_was_not_kept_is_named() {
    let home = Turns::new();
    home.configure("journal.snapshot_file_mb = 1");
    home.write("node_modules/x/index.js", "");
    home.write("huge", vec![0; 2 << 20]);
    home.write("small", "");
    let ops = home.turn([shell("rm -rf node_modules"), shell("rm huge small; mkdir __pycache__")]);
    let undo = home.kioku(["undo"]).success();
    assert_contains(&undo.stderr, "cannot restore  huge: too large to keep");
    assert_contains(&undo.stderr, "cannot restore  node_modules: build output");
    assert_contains(&undo.stdout, "1 file, and could not restore 2");
    assert!(home.exists("small"));
    assert_contains(home.kioku(["undo", &ops[0]]).status(1).stderr, "node_modules: build output");
}

#[test]
fn a_new_folder_that_holds_something_else_stays_and_stops_nothing() {
    let home = Turns::new();
    home.turn([writes("pkg/a.py", ""), shell("mkdir pkg/__pycache__; touch pkg/__pycache__/a.pyc")]);
    assert_contains(home.kioku(["undo"]).success().stderr, "pkg: the directory still holds __pycache__");
    assert!(!home.exists("pkg/a.py") && home.exists("pkg/__pycache__/a.pyc"));
}

#[test]
fn a_home_folder_gets_a_notice_and_no_copy() {
    let Turns { model, home } = Turns::new();
    let workspace = home.workspace();
    let home = home.with_env("HOME", workspace).with_file("data", "data").with_file("notes", "old");
    home.git(["init", "--quiet"]);
    model.extend([shell("rm data"), writes("notes", "new"), says("Done.")]);
    assert_contains(home.kioku(["exec", "go"]).success().stderr, "is a home folder");
    assert_contains(home.kioku(["status"]).success().stdout, "is a home folder");

    assert_contains(home.kioku(["undo"]).success().stderr, "what commands change there cannot be undone");
    assert_eq!(sh(&home, "ls; cat notes; find $KIOKU_HOME/data -path '*/snapshots/*' -type f"), "notes\nold");
}

#[test]
fn show_gives_a_commands_diff_and_the_log_stays_short() {
    let home = Turns::new();
    home.write("f", LINES);
    let long = format!("sed -i s/two/2/ f; chmod 711 f; ln -s f link # {}", "x".repeat(70_000));
    let ops = home.turn([shell(&long), shell("mkdir many; cd many; seq 1200 | xargs touch")]);
    let shown = home.kioku(["show", &ops[0]]).success().stdout;
    ["-two\n+2\n", "-> file 711", "link: nothing -> symlink"].iter().for_each(|part| assert_contains(&shown, part));

    let logged = &home.kioku(["log", "--json"]).success().json()[0];
    assert_eq!((logged["changes"].as_array().unwrap().len(), &logged["changes_total"]), (1000, &json!(1200)));
    assert_eq!(home.show(&ops[1])["changes"].as_array().unwrap().len(), 1200);
}
