use super::*;

/// `+` for a creation, `-` for a removal and `~` for another change; then what was skipped.
fn summary(fixture: &Fixture, observed: &Observed) -> String {
    let sign = |change: &Change| match (change.before, change.after) {
        (None, _) => '+',
        (_, None) => '-',
        _ => '~',
    };
    let changes =
        observed.changes.iter().map(|change| format!("{}{}", sign(change), fixture.files.display(&change.path)));
    let skipped =
        observed.skipped.iter().map(|skip| format!("{:?}:{}", skip.reason, fixture.files.display(&skip.path)));
    changes.chain(skipped).collect::<Vec<_>>().join(" ")
}

/// Runs `setup` and then each command, once watching and once scanning.
#[track_caller]
fn check(options: Options, setup: &str, commands: &[(&str, &str)]) {
    for max_watches in [options.max_watches, 0] {
        let fixture = Fixture::new();
        let tracker = fixture.sh(setup).tracker(Options { max_watches, ..options.clone() });
        for (script, expected) in commands {
            let observed = fixture.observe(&tracker, script);
            assert_eq!((summary(&fixture, &observed).as_str(), observed.notice), (*expected, None), "{script}");
        }
    }
}

fn stored(fixture: &Fixture) -> Vec<(String, u64)> {
    let size = |name: &str| fixture.top.join("private/snapshots").join(name).metadata().unwrap().len();
    fixture.names("../private/snapshots").into_iter().map(|name| (name.clone(), size(&name))).collect()
}

#[test]
fn every_kind_of_change_is_seen() {
    check(
        Options::default(),
        "mkdir -p a/b; echo 1 > a/b/f; echo 1 > g",
        &[
            ("cat g; touch g; echo x > tmp; rm tmp", ""),
            ("cp -p g ../g; echo 2 > g; touch -r ../g g", "~g"),
            ("chmod +x g; chmod 700 a; ln -s g link", "~a ~g +link"),
            ("mv a z", "-a -a/b -a/b/f +z +z/b +z/b/f"),
            ("echo 2 > z/b/f; mkdir -p a/b", "+a +a/b ~z/b/f"),
            ("mv a t; mv z a; mv t z", "~a +a/b/f ~z -z/b/f"),
            ("echo 3 > a/b/f; echo 3 > z/b/h", "~a/b/f +z/b/h"),
            ("rm -r a; echo > a; rm g; mkdir g", "~a -a/b -a/b/f ~g"),
            ("mv z ../away; echo 4 > ../away/b/h", "-z -z/b -z/b/h"),
            ("cd ..; rm -r work; mkdir work; echo > work/new", "-a -g -link +new"),
            ("echo more > new", "~new"),
        ],
    );
}

#[test]
fn a_snapshot_is_skipped_only_while_nothing_has_changed() {
    let fixture = Fixture::new();
    let tracker = fixture.sh("echo 1 > a").tracker(Options::default());
    fixture.observe(&tracker, "true");
    let [first, second] = [(); 2].map(|()| tracker.begin_if_current().unwrap());
    let unchanged = tracker.finish_if_unchanged(&first).unwrap();
    assert_eq!(unchanged, Observed { overlapped: true, ..Observed::default() });

    fixture.sh("echo 2 > a");
    assert_eq!((tracker.begin_if_current(), tracker.finish_if_unchanged(&second)), (None, None));
    // Another command's snapshot takes the events, but the change is still after this mark.
    fixture.observe(&tracker, "true");
    assert_eq!(tracker.finish_if_unchanged(&second), None);
    assert_eq!(summary(&fixture, &tracker.finish(&second).unwrap()), "~a");
}

#[test]
fn a_write_through_another_hard_link_is_seen() {
    check(
        Options::default(),
        "mkdir d; echo 1 > d/a; echo 1 > shared; ln shared ../outside",
        &[("ln d/a b; echo 2 >> b", "+b ~d/a"), ("echo 2 >> ../outside", "~shared")],
    );
}

#[test]
fn the_rule_for_what_is_kept() {
    check(
        Options { max_file_bytes: 100, max_ignored_file_bytes: 10, max_ignored_entries: 3, ..Options::default() },
        r"printf '\357\273\277.env\r\n*.log\r\n*.o\r\ntarget/\r\nlocal/\r\nnested/\r\n' > .gitignore",
        &[
            ("echo k > .env; seq 9 > big.log; echo > x.o", "+.env LargeIgnored:big.log BuildOutput:x.o"),
            ("seq 9 > plain; seq 99 > huge; mkfifo pipe", "+plain TooLarge:huge Special:pipe"),
            ("seq 999 > huge; rm big.log", "LargeIgnored:big.log TooLarge:huge"),
            ("mkdir target build; echo > target/x; echo > build/x", "+build +build/x BuildOutput:target"),
            ("mkdir node_modules env; echo > env/pyvenv.cfg", "BuildOutput:env BuildOutput:node_modules"),
            ("mkdir -p .git inner-home; echo > .git/HEAD; echo > inner-home/store", ""),
            ("mkdir -p nested/.git; seq 9 > nested/a.log; echo > nested/.git/x", "+nested +nested/a.log"),
            ("mkdir -p local/d; echo > local/d/a", "+local +local/d +local/d/a"),
            ("echo 2 > local/d/a", "~local/d/a"),
            ("touch local/d/b local/d/c", "LargeIgnored:local"),
        ],
    );
}

#[test]
fn a_change_of_rules_neither_creates_nor_removes_files() {
    check(
        Options::default(),
        "mkdir dist; echo 1 > dist/a; echo 1 > dist/b; echo dist > .gitignore",
        &[
            ("rm .gitignore", "-.gitignore BuildOutput:dist"),
            ("echo 2 > dist/a", "~dist/a"),
            ("echo dist > .gitignore; rm dist/b", "+.gitignore -dist/b BuildOutput:dist"),
        ],
    );
}

#[test]
fn the_version_moves_only_with_the_files() {
    let fixture = Fixture::new();
    let tracker = fixture.put("a", "1").tracker(Options::default());
    tracker.begin().unwrap();
    // The baseline's thread may hold the lock for a moment.
    let version = || std::iter::repeat_with(|| tracker.version()).flatten().next().unwrap();
    let first = version();
    assert_eq!(version(), first);
    fixture.put("a", "2");
    assert_ne!(version(), first);
}

#[test]
fn a_step_that_changes_nothing_writes_nothing() {
    let fixture = Fixture::new();
    let tracker = fixture.put("a/f", "x").tracker(Options::default());
    fixture.observe(&tracker, "true");
    let before = stored(&fixture);
    assert_eq!(fixture.observe(&tracker, "cat a/f"), Observed::default());
    assert_eq!(stored(&fixture), before);
}

#[test]
fn earlier_changes_are_not_blamed_on_the_command_and_overlaps_are_flagged() {
    let fixture = Fixture::new();
    let tracker = fixture.tracker(Options::default());
    let job = tracker.begin().unwrap();
    fixture.put("early", "");
    let inner = fixture.observe(&tracker, "echo > late");
    let outer = tracker.finish(&job).unwrap();
    assert_eq!((summary(&fixture, &inner), inner.overlapped), ("+late".into(), true));
    assert_eq!((summary(&fixture, &outer), outer.overlapped), ("+early +late".into(), true));
    assert!(!fixture.observe(&tracker, "true").overlapped);
}

#[test]
fn lost_events_fall_back_to_a_scan() {
    let fixture = Fixture::new();
    let tracker = fixture.put("a", "").put("b", "").put("d/f", "").tracker(Options::default());
    let mark = tracker.begin().unwrap();
    let queue =
        fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").map_or(0, |text| text.trim().parse().unwrap());
    // Events merge only when they are the same as the one before.
    for name in ["a", "b"].into_iter().cycle().take(queue + 2) {
        fixture.chmod(name, fixture.path(name).metadata().unwrap().permissions().mode());
    }
    fixture.put("d/f", "changed").put("new/f", "");
    assert_eq!(summary(&fixture, &tracker.finish(&mark).unwrap()), "~d/f +new +new/f");
    assert_eq!(summary(&fixture, &fixture.observe(&tracker, "rm new/f")), "-new/f");
}

#[test]
fn running_out_of_watches_midway_misses_nothing() {
    check(
        Options { max_watches: 3, ..Options::default() },
        "mkdir a",
        &[("mkdir b c d", "+b +c +d"), ("touch a/f b/f c/f d/f", "+a/f +b/f +c/f +d/f")],
    );
}

#[test]
fn a_mark_outlives_its_tracker_even_with_a_torn_log() {
    let fixture = Fixture::new();
    let tracker = fixture.put("f", "one").put("g", "").tracker(Options::default());
    fixture.observe(&tracker, "echo > earlier");
    let before = fixture.put("f", "the user's").picture();
    let stored = serde_json::to_string(&tracker.begin().unwrap()).unwrap();
    drop(tracker);
    fixture.sh("rm f; echo half > g; printf 'a torn frame, cut short' >> ../private/snapshots/states");
    let tracker = fixture.tracker(Options::default());
    let observed = tracker.finish(&serde_json::from_str(&stored).unwrap()).unwrap();
    assert_eq!((summary(&fixture, &observed), observed.resumed), ("-f ~g".into(), true));
    fixture.undo(&observed.changes, &[&tracker.blobs().unwrap()]);
    assert_eq!(fixture.picture(), before);
}

#[test]
fn lost_snapshots_are_admitted_and_taken_again() {
    for (damage, is_mark_lost) in [("truncate -s 70 states", true), ("rm ./*", true), ("rm ./*.pack", false)] {
        let fixture = Fixture::new();
        let mark = fixture.put("f", "text").tracker(Options::default()).begin().unwrap();
        let tracker = fixture.sh(&format!("cd ../private/snapshots; {damage}")).tracker(Options::default());
        let observed = tracker.finish(&mark).unwrap();
        assert_eq!((observed.notice.is_some(), observed.changes), (is_mark_lost, Vec::new()), "{damage}");
        fixture.undo(&fixture.observe(&tracker, "rm f").changes, &[&tracker.blobs().unwrap()]);
        assert_eq!(fixture.text("f"), "text");
    }
}

#[test]
fn a_snapshot_that_cannot_be_saved_is_an_error_and_can_be_retried() {
    let fixture = Fixture::new();
    let tracker = fixture.put("f", "text").sh("mkdir -p ../private/snapshots/states.new").tracker(Options::default());
    assert!(tracker.begin().is_err());
    fixture.sh("rmdir ../private/snapshots/states.new");
    assert_eq!(summary(&fixture, &fixture.observe(&tracker, "rm f")), "-f");
}

#[test]
fn a_home_folder_or_a_huge_tree_gives_a_notice_and_no_copy() {
    let limits = [
        (Options { max_entries: 3, ..Options::default() }, "more than 3 files"),
        (Options { max_tree_bytes: 5, ..Options::default() }, "holds more than"),
        (Options { time_limit: std::time::Duration::ZERO, ..Options::default() }, "takes over 0 s"),
    ];
    for (options, expected) in limits {
        let fixture = Fixture::new();
        let tracker = fixture.sh("mkdir d; for n in 1 2 3 4; do echo $n > d/$n; done").tracker(options);
        let observed = fixture.observe(&tracker, "rm d/1");
        assert!(observed.notice.as_ref().unwrap().contains(expected), "{observed:?}");
        assert_eq!((observed.notice, stored(&fixture)), (tracker.notice(), Vec::new()));
    }
    let fixture = Fixture::new();
    let options = Options { home: Some(fixture.root.clone()), ..Options::default() };
    let tracker = Tracker::start(&fixture.root, fixture.top.join("private/snapshots"), options);
    assert!(tracker.notice().unwrap().contains("home folder"));
    assert!(fixture.observe(&tracker, "touch f").notice.is_some() && fixture.names("../private").is_empty());
}

#[test]
fn the_largest_files_are_left_out_first() {
    let fixture = Fixture::new();
    fixture.put("a-large", vec![1; 900_000]).put("b", vec![2; 400_000]).put("c", "small");
    let tracker = fixture.tracker(Options { max_tree_bytes: 1_000_000, ..Options::default() });
    assert_eq!(summary(&fixture, &fixture.observe(&tracker, "rm a-large b c")), "-b -c OverLimit:a-large");
    assert!(tracker.notice().unwrap().contains("largest"));
}

#[test]
fn the_budget_drops_the_oldest_but_nothing_that_an_open_mark_needs() {
    let fixture = Fixture::new();
    let tracker = fixture.tracker(Options { budget_bytes: 50_000, ..Options::default() });
    let run = || {
        let mark = tracker.begin().unwrap();
        fixture.sh("head -c 10000 /dev/urandom > f");
        (tracker.finish(&mark).unwrap(), mark)
    };
    let runs: Vec<_> = (0..12).map(|_| run()).collect();
    let kept: Vec<_> = runs.iter().map(|(_, mark)| tracker.can_undo(mark).unwrap()).collect();
    assert!(kept.is_sorted() && !kept[0] && kept[10] && tracker.notice().is_some(), "{kept:?}");
    let blobs = tracker.blobs().unwrap();
    assert!(blobs.size() < 70_000);
    for ((observed, _), _) in runs.iter().zip(kept).filter(|(_, kept)| *kept) {
        blobs.get(&observed.changes[0].before.unwrap().digest).unwrap();
    }
    let (before, job) = (fixture.picture(), tracker.begin().unwrap());
    (0..12).for_each(|_| drop(run()));
    fixture.undo(&tracker.finish(&job).unwrap().changes, &[&blobs]);
    assert_eq!(fixture.picture(), before);
}

#[test]
fn head_follows_commits_packed_refs_and_worktrees() {
    let fixture = Fixture::new();
    let git = "GIT_CONFIG_GLOBAL=/dev/null git -c user.name=t -c user.email=t@example.com";
    let tracker = fixture.sh(&format!("{git} init -q")).tracker(Options::default());
    let observed =
        fixture.observe(&tracker, &format!("{git} commit -q --allow-empty -m one; git rev-parse HEAD > ../id"));
    let id = Some(fixture.text("../id").trim().to_owned());
    assert_eq!((observed.head_before, &observed.head_after, observed.changes), (None, &id, Vec::new()));
    fixture.sh(&format!("{git} worktree add -q ../tree; git pack-refs --all"));
    assert_eq!([head(&fixture.root), head(&fixture.top.join("tree"))], [id.clone(), id]);
}
