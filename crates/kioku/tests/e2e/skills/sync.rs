//! `kioku skills sync`.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use kioku_test_support::*;

use super::{BUNDLED, column, skill};
use crate::support::assert_contains;

const MARKED: &str = "\u{feff}# Mine \r\n<!-- kioku:begin -->\r\n<!-- kioku:end -->\r\n\nno ending";

fn deployed(home: &TestHome, name: &str) -> PathBuf {
    home.user_home().join(format!(".agents/skills/kioku-{name}/SKILL.md"))
}

#[track_caller]
fn states(home: &TestHome, flags: &[&str], status: i32) -> Vec<String> {
    column(&home.kioku([&["skills", "sync", "--json"], flags].concat()).status(status), "state")
}

#[test]
fn sync_replaces_only_what_is_marked_and_remove_takes_only_that() {
    let home = TestHome::without_model().with_file("AGENTS.md", MARKED).with_file("target.md", "TARGET");
    fs::set_permissions(home.path("AGENTS.md"), Permissions::from_mode(0o640)).unwrap();
    assert_eq!(states(&home, &["--check"], 1), [&["missing"; 6][..], &["outdated"]].concat());
    assert!(!home.exists(home.user_home().join(".agents")));
    assert_eq!(states(&home, &[], 0), ["written"; 7]);
    assert_eq!(states(&home, &["--check"], 0), ["current"; 7]);
    assert_eq!(column(&home.kioku(["skills", "--json"]), "name"), BUNDLED, "kioku ignores its own copies");
    assert_contains(home.read("AGENTS.md"), "\r\n- `kioku-review`: Reviewing");
    assert_eq!(home.path("AGENTS.md").metadata().unwrap().permissions().mode() & 0o777, 0o640);

    let (ours, mine) = (home.read(deployed(&home, "debugging")), skill("kioku-japanese", "Mine", ""));
    home.write(deployed(&home, "debugging"), ours.replace('\n', "\r\n") + "old");
    home.write(deployed(&home, "japanese"), &mine);
    fs::remove_file(deployed(&home, "lisp")).unwrap();
    symlink(home.path("target.md"), deployed(&home, "lisp")).unwrap();
    home.write(deployed(&home, "memory").with_file_name("mine.txt"), "");
    home.write(deployed(&home, "retired"), &ours);
    let expected = ["written", "refused", "refused", "current", "removed", "current", "current", "current"];
    assert_eq!(states(&home, &[], 1), expected);
    assert_eq!(home.read(deployed(&home, "debugging")), ours);

    assert_eq!(states(&home, &["--remove"], 0), [&["removed"; 4][..], &["written"]].concat());
    assert_eq!(fs::read_dir(home.user_home().join(".agents/skills")).unwrap().count(), 3);
    assert_eq!([deployed(&home, "japanese"), deployed(&home, "lisp")].map(|it| home.read(it)), [&mine, "TARGET"]);
    assert_eq!(home.read("AGENTS.md"), MARKED);
}

#[test]
fn doubled_markers_and_links_are_refused() {
    let doubled = [MARKED, MARKED].join("\n");
    let home = TestHome::without_model().with_file("AGENTS.md", &doubled).with_file("real/CLAUDE.md", MARKED);
    symlink(home.path("real"), home.user_home().join(".agents")).unwrap();
    symlink("real/CLAUDE.md", home.path("linked.md")).unwrap();
    assert_eq!(states(&home, &["--agents-md", "linked.md"], 1), ["refused"; 8]);
    assert_contains(home.kioku(["skills", "sync"]).status(1).stdout, "AGENTS.md: line 7 has a second");
    assert_eq!([home.read("AGENTS.md"), home.read("linked.md")], [&doubled, MARKED]);
    assert!(!home.exists("real/skills"));
}

#[cfg(debug_assertions)]
#[test]
fn an_interrupted_sync_is_finished_by_the_next_start_that_has_the_setting() {
    let home = TestHome::without_model();
    // Each file has a point before its renaming and one after it.
    let fault = format!("crash:skill_sync:5:{}", home.root().join("struck").display());
    Running::start(home.command(["skills", "sync"]).env("KIOKU_FAULT", fault)).wait().status(137);
    let draft = deployed(&home, "lisp").with_file_name(".kioku-draft");
    assert!(home.exists(&draft));
    home.kioku(["log"]).success();
    assert_eq!(states(&home, &["--check"], 1), [&["current"; 2][..], &["missing"; 4]].concat());

    home.kioku(["server", "stop"]).success();
    home.configure("skills.sync = true");
    home.kioku(["log"]).success();
    assert_eq!(states(&home, &["--check"], 0), ["current"; 6]);
    assert!(!home.exists(&draft));
}
