//! Where snapshots would be a copy of the disk, the user is told instead.

use kioku_test_support::*;

use crate::support::*;

#[test]
fn a_huge_tree_gives_a_notice_before_anything_is_copied() {
    let model =
        script([("exec", json!({"command": "touch made"})), ("write", json!({"path": "notes", "content": "new"}))]);
    let home = TestHome::new(&model).with_file("notes", "mine");
    // Over 1 GiB in files too small to be left out one by one. They are sparse.
    for number in 0..4400 {
        std::fs::File::create(home.path(number.to_string())).unwrap().set_len(250 << 10).unwrap();
    }
    assert_contains(home.kioku(["exec", "go"]).success().stderr, "holds more than");
    assert_contains(home.kioku(["status"]).success().stdout, "holds more than");
    let copies = ["-path", "*/snapshots/*", "-type", "f"];
    assert_eq!(Running::start(home.program("find").arg(home.kioku_home()).args(copies)).wait().success().stdout, "");

    assert_contains(home.kioku(["undo"]).success().stderr, "cannot be undone");
    assert_eq!((home.read("notes").as_str(), home.exists("made")), ("mine", true));
}
