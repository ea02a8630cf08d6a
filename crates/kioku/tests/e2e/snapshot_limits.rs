//! Where snapshots would be a copy of the disk, the user is told instead.

use std::fs;

use kioku_test_support::*;

use crate::support::*;

/// `home`'s workspace holds `notes`, and its model runs a command and then writes that file.
fn assert_notice_and_no_copy(home: &TestHome, notice: &str) {
    assert_contains(home.kioku(["exec", "go"]).success().stderr, notice);
    assert_contains(home.kioku(["status"]).success().stdout, notice);
    let stored =
        Running::start(home.program("find").arg(home.kioku_home()).args(["-path", "*/snapshots/*", "-type", "f"]));
    assert_eq!(stored.wait().success().stdout, "");

    assert_contains(home.kioku(["undo"]).success().stderr, "cannot be undone");
    assert_eq!((home.read("notes").as_str(), home.exists("made")), ("mine", true));
}

fn model() -> ScriptedModel {
    script([("exec", json!({"command": "touch made"})), ("write", json!({"path": "notes", "content": "new"}))])
}

#[test]
fn a_home_folder_gives_a_notice_and_tool_edits_can_still_be_undone() {
    let model = model();
    let home = TestHome::new(&model).with_file("notes", "mine");
    let workspace = home.workspace();
    assert_notice_and_no_copy(&home.with_env("HOME", workspace), "is a home folder");
}

#[test]
fn a_huge_tree_gives_a_notice_before_anything_is_copied() {
    let model = model();
    let home = TestHome::new(&model).with_file("notes", "mine");
    // Over 1 GiB in files too small to be left out one by one. They are sparse.
    for number in 0..4400 {
        fs::File::create(home.path(number.to_string())).unwrap().set_len(250 << 10).unwrap();
    }
    assert_notice_and_no_copy(&home, "holds more than");
}
