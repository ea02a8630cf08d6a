//! Expiry, the limits on space, and `kioku gc`.

use kioku_test_support::*;

use crate::support::*;
use crate::turns::{Turns, sh, writes};

fn make_older(home: &TestHome, days: i64) {
    store(home).execute("UPDATE operations SET started_at = started_at - ?", [days * 86_400_000]).unwrap();
}

/// A file that does not compress.
fn write_noise(home: &TestHome, path: &str, bytes: usize) {
    sh(home, &format!("head -c {bytes} /dev/urandom > {path}"));
}

/// The call ends its turn with an error that names the ways out.
#[track_caller]
fn assert_stopped(home: &Turns, step: Step, setting: &str) {
    home.model.push(step);
    let end = home.kioku(["exec", "--json", "--channel", "main", "go"]).status(1).events().pop().unwrap();
    ["STORAGE_FULL", "kioku gc", setting].iter().for_each(|part| assert_contains(&end["error"], part));
}

fn removes(path: &str) -> Step {
    calls("remove", json!({ "path": path }))
}

#[test]
fn results_expire_while_identities_and_backups_stay() {
    let home = Turns::new();
    let ops = home.turn([shell("echo ran | tee -a count"), calls("lisp_eval", json!({"code": "(+ 1 2)"}))]);
    let look = || {
        let steps = [calls("result", json!({"op": ops[0]})), calls("lisp_inspect", json!({"op": ops[1]}))];
        home.attempt(steps).1
    };
    make_older(&home, 29);
    assert_eq!(look()[0]["output"], "ran\n");
    make_older(&home, 2);
    let recent = home.turn([shell("echo recent")]);
    look().iter().for_each(|result| assert_contains(result, "RESULT_EXPIRED"));

    let shown = home.show(&ops[0]);
    assert_eq!((&shown["state"], &shown["output"]), (&json!("SUCCEEDED"), &json!({})));
    assert_eq!((&shown["receipt"]["result_expired"], home.read("count").as_str()), (&json!(true), "ran\n"));
    assert_eq!(home.show(&recent[0])["output"]["output"], "recent\n");
    home.kioku(["undo"]).success();
    assert!(!home.exists("count"));
}

#[test]
fn backups_warn_then_stop_changes_until_gc_frees_the_oldest() {
    let home = Turns::new();
    // A recording's snapshots, or the first one, could hold a second copy of these files.
    home.configure("journal.backup_mb = 1\nreplay.record = \"off\"");
    home.turn([shell("true")]);
    ["a", "b", "c", "d"].iter().for_each(|name| write_noise(&home, name, 300_000));
    let (output, early) = home.attempt([removes("a"), removes("b")]);
    assert!(!output.stderr.contains("kioku gc"), "{output}");
    assert_contains(home.attempt([removes("c")]).0.stderr, "for backups of files is used");
    assert_contains(home.kioku(["status"]).success().stdout, "kioku gc");
    assert_stopped(&home, removes("d"), "journal.backup_mb");
    assert!(home.exists("d"));

    let oldest = early[0]["op"].as_str().unwrap();
    assert_contains(home.kioku(["gc"]).success().stderr, "backups of 2 operations");
    let foreseen = home.kioku(["gc", "--dry-run", "--yes", "--json"]).success().json();
    assert_eq!((&foreseen["deleted"], &home.show(oldest)["receipt"]["undoable"]), (&json!(false), &json!(true)));
    let freed = home.kioku(["gc", "--yes", "--json"]).success().json();
    assert_eq!((&freed["deleted"], &freed["backup_bytes"]), (&json!(true), &foreseen["backup_bytes"]));
    assert_eq!(home.show(oldest)["receipt"]["undoable"], false);
    assert_contains(home.kioku(["undo", oldest]).status(1).stderr, "a: its copy is no longer kept");

    home.kioku(["undo"]).success();
    assert_eq!(home.read_bytes("c").len(), 300_000);
    home.turn([removes("d")]);
    assert!(!home.exists("d"));
}

#[test]
fn a_full_journal_stops_effects_but_not_reading_or_undo() {
    let home = Turns::new();
    home.configure("journal.max_mb = 4");
    home.turn([writes("a", "text"), shell("yes | head -c 3300000")]);
    assert_contains(home.attempt([shell("yes | head -c 1000000")]).0.stderr, "for the journal is used");
    assert_stopped(&home, shell("touch b"), "journal.max_mb");
    assert_stopped(&home, writes("b", ""), "journal.max_mb");
    assert_contains(&home.attempt([calls("read", json!({"path": "a"}))]).1[0], "text");
    home.kioku(["undo"]).success();
    assert!(!home.exists("a") && !home.exists("b"));

    home.kioku(["gc", "--yes"]).success();
    assert!(home.kioku_home().join("data/kioku.db").metadata().unwrap().len() < 2 << 20);
    home.turn([shell("touch b")]);
    assert!(home.exists("b"));
}

#[test]
fn gc_spares_what_is_recent_unless_told_to_take_all() {
    let home = Turns::new();
    home.write("a", "first");
    home.write("b", "first");
    let old = home.turn([writes("a", "second")]);
    make_older(&home, 31);
    let recent = home.turn([writes("a", "third"), shell("rm b")]);
    let undoable = || [&old[0], &recent[0], &recent[1]].map(|op| home.show(op)["receipt"]["undoable"] == true);
    assert_eq!(undoable(), [true, true, true]);
    home.kioku(["gc", "--yes"]).success();
    assert_eq!(undoable(), [false, true, true]);
    assert_contains(home.kioku(["gc"]).success().stdout, "nothing to free");

    home.kioku(["gc", "--all", "--yes"]).success();
    assert_eq!(undoable(), [false, false, false]);
    assert_contains(home.kioku(["undo"]).status(1).stderr, "2 files cannot be restored");
    home.turn([shell("rm a")]);
    home.kioku(["undo"]).success();
    assert_eq!(home.read("a"), "third");
}

#[test]
fn gc_takes_the_snapshots_of_a_workspace_that_is_gone() {
    let home = Turns::new();
    let other = home.root().join("other");
    home.write(other.join("f"), "text");
    home.model.extend([shell("true"), says("Done.")]);
    home.kioku(["-C", other.to_str().unwrap(), "exec", "go"]).success();
    home.turn([shell("touch a")]);
    std::fs::remove_dir_all(other).unwrap();
    let snapshots = || home.kioku_home().join("data/snapshots").read_dir().unwrap().count();
    assert_eq!(snapshots(), 2);
    home.kioku(["gc", "--yes"]).success();
    assert_eq!(snapshots(), 1);
    home.kioku(["undo"]).success();
}

#[test]
fn the_snapshot_budget_drops_the_oldest_commands_and_says_so() {
    let home = Turns::new();
    home.configure("journal.snapshot_mb = 1");
    write_noise(&home, "f", 200_000);
    let rewrite = || shell("head -c 200000 /dev/urandom > f");
    let (output, results) = home.attempt([(); 8].map(|()| rewrite()));
    assert_contains(output.stderr, "oldest commands can no longer be undone");
    let oldest = results[0]["op"].as_str().unwrap();
    assert_eq!(home.show(oldest)["receipt"]["undoable"], false);
    for undo in [home.kioku(["undo"]), home.kioku(["undo", oldest])] {
        let refusal = undo.status(1).stderr;
        ["f: its copy is no longer kept", "journal.snapshot_mb"]
            .iter()
            .for_each(|part| assert_contains(&refusal, part));
    }

    let before = home.read_bytes("f");
    assert_eq!(home.show(&home.turn([rewrite()])[0])["receipt"]["undoable"], true);
    home.kioku(["undo"]).success();
    assert!(home.read_bytes("f") == before);
}
