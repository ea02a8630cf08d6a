use super::*;

/// Runs `setup`, then `command` as the agent and `later` as the user, and undoes the command.
fn undo_after(setup: &str, command: &str, later: &str) -> (Fixture, Vec<String>) {
    let fixture = Fixture::new();
    let tracker = fixture.sh(setup).tracker(Options::default());
    let changes = fixture.observe(&tracker, command).changes;
    let undos = fixture.sh(later).undo(&changes, &[&tracker.blobs().unwrap()]);
    (fixture, undos.iter().map(describe).collect())
}

fn describe(undo: &Undo) -> String {
    match &undo.outcome {
        Outcome::Restore(_) => format!("restore {}", undo.display),
        Outcome::Merge(_) => format!("merge {}", undo.display),
        Outcome::AlreadyAsBefore => format!("same {}", undo.display),
        Outcome::Conflict(why) => format!("conflict {}: {why}", undo.display),
        Outcome::NotRestorable(why) | Outcome::Stays(why) => format!("cannot {}: {why}", undo.display),
    }
}

#[test]
fn whatever_a_command_did_is_undone_and_that_can_be_undone() {
    let fixture = Fixture::new();
    fixture.sh(r#"mkdir -p src/deep empty lib/.git; echo a > src/deep/a; echo b > lib/b; echo k > .env
        echo .env > .gitignore; seq 400000 > untracked; echo > run; chmod 750 run src; ln -s run link; echo f > swap
        echo odd > "$(printf 'caf\351\nx')""#);
    let (tracker, before) = (fixture.tracker(Options::default()), fixture.picture());
    let script = "rm -rf src .env caf*; echo > src; rmdir empty; sed -i s/b/c/ lib/b; mv untracked moved; chmod 600 run
        ln -sfn lib link; rm swap; mkdir -p swap/in new/er; echo > swap/in/f";
    let (changes, after) = (fixture.observe(&tracker, script).changes, fixture.picture());
    let undos = fixture.undo(&changes, &[&tracker.blobs().unwrap()]);
    assert_eq!(fixture.picture(), before);
    assert!(fixture.undo(&changes, &[]).iter().all(|undo| matches!(undo.outcome, Outcome::AlreadyAsBefore)));

    let plans: Vec<_> = undos.iter().map(|undo| undo.outcome.plan().unwrap()).collect();
    let backups = Blobs::open(fixture.top.join("private/backups")).unwrap();
    backups.put_all(plans.iter().map(|plan| &plan.before_bytes[..])).unwrap();
    fixture.undo(&plans.iter().flat_map(|plan| plan.changes()).collect::<Vec<_>>(), &[&backups]);
    assert_eq!(fixture.picture(), after);
}

#[test]
fn a_later_edit_elsewhere_in_the_file_is_kept() {
    let (fixture, outcomes) = undo_after("seq 5 > f", "sed -i s/1/agent/ f", "sed -i s/5/user/ f; chmod 700 f");
    assert_eq!(outcomes, ["merge f"]);
    assert_eq!(fixture.picture()[Path::new("f")], Item::File(0o700, b"1\n2\n3\n4\nuser\n".into()));
}

#[test]
fn a_later_edit_of_the_same_lines_is_a_conflict_and_stays() {
    let (fixture, outcomes) = undo_after("seq 3 > f", "sed -i s/2/agent/ f", "sed -i s/agent/user/ f");
    let shown =
        "conflict f: the same lines have changed since\n<<<<<<< now, at line 2\nuser\n=======\n2\n>>>>>>> before";
    assert_eq!((outcomes, fixture.text("f")), (vec![shown.to_owned()], "1\nuser\n3\n".into()));
}

#[test]
fn other_later_changes_are_never_reverted() {
    let cases = [
        ("true", "echo a > f", "echo b >> f", "conflict f: it has changed since it was created, so it was not removed"),
        ("echo a > f", "rm f", "echo b > f", "conflict f: something else has been put in its place since"),
        ("echo a > f", "echo b > f", "rm f", "conflict f: it has been removed since"),
        ("ln -s a f", "ln -sf b f", "ln -sf c f", "conflict f: the link has been pointed elsewhere since"),
        ("true", "mkdir d", "touch d/mine", "cannot d: the directory still holds mine"),
        ("echo > d", "rm d; mkdir d", "touch d/mine", "conflict d: the directory still holds mine"),
        ("mkdir d; echo > d/f", "rm d/f", "rmdir d; ln -s ../home d", "conflict d/f: d is no longer a directory"),
        (
            r"printf '\0a' > f",
            "echo b >> f",
            "echo c >> f",
            "conflict f: it has changed since, and a binary file cannot be merged",
        ),
    ];
    for (setup, command, later, expected) in cases {
        assert_eq!(undo_after(setup, command, later).1, [expected]);
    }
}

#[test]
fn a_restored_file_gets_its_parents_back() {
    let (fixture, _) = undo_after("mkdir -p a/b; echo x > a/b/f", "rm a/b/f", "rm -r a");
    assert_eq!(fixture.text("a/b/f"), "x\n");
}

#[test]
fn a_parent_in_conflict_is_not_brought_back_for_its_children() {
    let (fixture, outcomes) = undo_after("mkdir d; echo > d/f", "rm -r d; echo > d", "rm d");
    assert_eq!(outcomes, ["conflict d: it has been removed since", "conflict d/f: d is no longer a directory"]);
    assert!(fixture.names(".").is_empty());
}

#[test]
fn an_edit_between_two_of_the_agents_is_kept_in_any_encoding() {
    let encodings: [fn(&str) -> Vec<u8>; 2] = [|text| text.into(), |text| utf16(&format!("\u{feff}{text}"))];
    for encode in encodings {
        let fixture = Fixture::new();
        let backups = Blobs::open(fixture.top.join("private")).unwrap();
        let edit = |old, new| {
            let plan = fixture.files.plan_edit("f", old, new, false).unwrap();
            backups.put_all([&plan.before_bytes[..], &plan.after_bytes]).unwrap();
            plan.apply().unwrap();
            plan.changes()
        };
        fixture.put("f", encode("a\r\n-\r\nb\r\n-\r\nc"));
        let (first, _users, second) = (edit("a", "A"), edit("b", "記"), edit("c", "C"));
        fixture.undo(&[first, second].concat(), &[&backups]);
        assert_eq!(fs::read(fixture.path("f")).unwrap(), encode("a\r\n-\r\n記\r\n-\r\nc"));
    }
}

#[test]
fn a_missing_or_damaged_copy_is_reported_and_never_written() {
    let fixture = Fixture::new();
    let tracker = fixture.put("f", "precious").tracker(Options::default());
    let changes = fixture.observe(&tracker, "rm f").changes;
    assert_eq!(describe(&fixture.undo(&changes, &[])[0]), "cannot f: its copy is no longer kept");
    fixture.sh("printf X | dd of=../private/snapshots/00000001.pack bs=1 seek=30 conv=notrunc");
    assert!(describe(&fixture.undo(&changes, &[&tracker.blobs().unwrap()])[0]).ends_with("is damaged"));
    assert!(fixture.names(".").is_empty());
}
