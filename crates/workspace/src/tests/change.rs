use std::os::unix::ffi::OsStrExt;

use super::*;

#[track_caller]
fn assert_conflict(plan: &Plan) {
    assert_eq!(kind(plan.check()), ErrorKind::Conflict);
    assert!(matches!(plan.apply(), Err(ApplyError::NotApplied(Error { kind: ErrorKind::Conflict, .. }))));
}

#[test]
fn a_plan_changes_nothing_until_it_is_applied() {
    let fixture = Fixture::new();
    let plan = fixture.files.plan_write("a/b/new.txt", b"hi\n").unwrap();
    assert!(fixture.names(".").is_empty());
    assert_eq!(plan.diff(), "--- /dev/null\n+++ b/a/b/new.txt\n@@ -0,0 +1 @@\n+hi\n");
    plan.apply().unwrap();
    assert_eq!(plan.changes().len(), 3);
    for change in plan.changes() {
        assert_eq!(state_of(&change.path).unwrap(), change.after);
    }
    assert_eq!(fixture.names("a/b"), ["new.txt"]);
    fixture.files.plan_remove("a/b/new.txt").unwrap().apply().unwrap();
    assert_eq!(state_of(&plan.path).unwrap(), None);
}

#[test]
fn a_link_stays_and_its_target_keeps_its_mode() {
    let fixture = Fixture::new();
    fixture.put("real", "one\n").chmod("real", 0o751).link("link", "real").link("dangling", "later");
    let plan = fixture.files.plan_edit("link", "one", "two", false).unwrap();
    plan.apply().unwrap();
    assert_eq!((plan.display.as_str(), fixture.text("real").as_str()), ("real", "two\n"));
    assert_eq!(state_of(&fixture.path("real")).unwrap().unwrap().mode, 0o751);
    fixture.files.plan_write("dangling", b"x").unwrap().apply().unwrap();
    let removal = fixture.files.plan_remove("link").unwrap();
    assert_eq!((removal.before.unwrap().kind, &removal.before_bytes[..]), (Kind::Symlink, &b"real"[..]));
    removal.apply().unwrap();
    assert_eq!(fixture.names("."), ["dangling", "later", "real"]);
}

#[test]
fn parting_hard_links_is_said() {
    let fixture = Fixture::new();
    fs::hard_link(fixture.put("a", "old").path("a"), fixture.path("b")).unwrap();
    let plan = fixture.files.plan_write("a", b"new").unwrap();
    plan.apply().unwrap();
    assert!(plan.notes[0].contains("parted"));
    assert_eq!((fixture.text("a"), fixture.text("b")), ("new".into(), "old".into()));
}

#[test]
fn of_racing_writes_exactly_one_wins() {
    let fixture = Fixture::new();
    fixture.put("f", "start");
    let plans: Vec<_> = (0..8).map(|n| fixture.files.plan_write("f", &[b'0' + n]).unwrap()).collect();
    let winners: Vec<_> = std::thread::scope(|scope| {
        let runs: Vec<_> = plans.iter().map(|plan| scope.spawn(move || plan.apply().ok().map(|()| plan))).collect();
        runs.into_iter().filter_map(|run| run.join().unwrap()).collect()
    });
    assert_eq!(winners.len(), 1);
    assert_eq!(fixture.text("f").as_bytes(), winners[0].after_bytes);
    assert_eq!(fixture.names("."), ["f"]);
}

#[test]
fn a_changed_target_voids_the_plan() {
    let fixture = Fixture::new();
    fixture.put("f", "1").put("g", "1").link("link", "g");
    let [write, create, linked] = ["f", "new", "link"].map(|name| fixture.files.plan_write(name, b"2").unwrap());
    let removal = fixture.files.plan_remove("f").unwrap();
    fs::remove_file(fixture.path("link")).unwrap();
    fixture.put("f", "user").put("new", "user").link("link", "f");
    [write, create, linked, removal].iter().for_each(assert_conflict);
    assert_eq!([fixture.text("f"), fixture.text("new"), fixture.text("g")], ["user", "user", "1"]);
}

#[test]
fn a_directory_swapped_for_a_link_leads_nowhere() {
    let fixture = Fixture::new();
    fs::create_dir(fixture.path("dir")).unwrap();
    let mut plan = fixture.files.plan_write("dir/sub/f", b"x").unwrap();
    fs::remove_dir(fixture.path("dir")).unwrap();
    fixture.link("dir", "../home");
    assert_conflict(&plan);
    // As if the swap came just after the path was resolved again.
    plan.request = None;
    assert!(matches!(plan.apply(), Err(ApplyError::NotApplied(_))));
    assert!(fixture.names("../home").is_empty());
}

#[test]
fn changes_that_leave_the_workspace_need_approval() {
    let fixture = Fixture::new();
    fixture.link("out", "../home").put("dir/f", "");
    for name in ["../f", "out/f", "dir/../../f", ".git/hooks/pre-commit", ".kioku/config.toml"] {
        assert!(matches!(fixture.files.plan_write(name, b"").unwrap().access, Access::NeedsApproval(_)), "{name}");
    }
    assert_eq!(fixture.files.plan_write("out/f", b"").unwrap().display, fixture.top.join("home/f").to_str().unwrap());
    assert_eq!(fixture.files.plan_write("dir/../f", b"").unwrap().access, Access::Allowed);
    assert_eq!(fixture.files.plan_remove("out").unwrap().access, Access::Allowed);
    assert_eq!(kind(fixture.files.plan_write("dir/f/inside", b"")), ErrorKind::Invalid);
    assert_eq!(kind(fixture.files.plan_write("fresh/", b"")), ErrorKind::Invalid);
}

#[test]
fn a_failed_write_takes_its_new_parents_away() {
    let fixture = Fixture::new();
    let plan = fixture.files.plan_write(format!("a/b/{}", "n".repeat(300)), b"").unwrap();
    assert!(matches!(plan.apply(), Err(ApplyError::NotApplied(_))));
    assert!(fixture.names(".").is_empty());
}

#[test]
fn what_a_crash_left_is_removed() {
    let fixture = Fixture::new();
    fixture.put(&format!(".kioku-{:.16}.tmp", Digest::of(b"f")), "half").put("f", "");
    remove_leftover(&fixture.path("f"));
    assert_eq!(fixture.names("."), ["f"]);
}

#[test]
fn a_change_survives_json_whatever_its_path() {
    let after = Some(State::new(Kind::File, 0o644, b"x"));
    for name in [&b"/plain"[..], b"/caf\xe9"] {
        let change = Change { path: std::ffi::OsStr::from_bytes(name).into(), before: None, after };
        assert_eq!(serde_json::from_str::<Change>(&serde_json::to_string(&change).unwrap()).unwrap(), change);
    }
}

#[test]
fn a_diff_shows_text_and_names_the_rest() {
    let (before, after) = (utf16("\u{feff}a\n"), utf16("\u{feff}b\n"));
    assert_eq!(unified_diff(Some(&before), Some(&after), "f"), "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+b\n");
    assert!(unified_diff(Some(b"\0"), None, "f").ends_with("Binary contents differ: 1 bytes before, 0 after\n"));
    assert_eq!(unified_diff(Some(b"a"), Some(b"a"), "f"), "");
}

#[test]
fn a_large_undo_is_exact_and_syncs_once_for_many_files() {
    let fixture = Fixture::new();
    for number in 0..600 {
        fixture.put(&format!("top/{}/{number}", number % 40), number.to_string());
    }
    let before = fixture.chmod("top/1", 0o750).chmod("top/2/2", 0o600).link("top/link", "1").picture();
    let tracker = fixture.tracker(Options::default());
    let observed = fixture.observe(&tracker, "rm -r top; echo > top");
    batch::SYNCS.set(0);
    fixture.undo(&observed.changes, &[&tracker.blobs().unwrap()]);
    assert_eq!(fixture.picture(), before);
    // Five for the contents, 128 files at a time, and one for the names.
    #[cfg(target_os = "linux")]
    assert_eq!(batch::SYNCS.get(), 6);
}

#[test]
fn a_batch_that_fails_midway_says_how_far_it_got() {
    for count in [3, 200] {
        let fixture = Fixture::new();
        let mut plans: Vec<_> =
            (0..count).map(|n| fixture.files.plan_write(format!("{n:03}"), b"new").unwrap()).collect();
        // It passes the first check, and fails the second because the batch has made its file by then.
        plans.insert(count - 1, fixture.files.plan_write("000", b"twice").unwrap());
        let stopped = apply_all(&plans).unwrap_err();
        assert_eq!((stopped.applied, stopped.unknown, stopped.error.kind), (count - 1, 0, ErrorKind::Conflict));
        assert_eq!((fixture.names(".").len(), fixture.text("000").as_str()), (count - 1, "new"));

        plans.reverse();
        assert_eq!((apply_all(&plans).unwrap_err().applied, fixture.names(".").len()), (0, count - 1));
    }
}
