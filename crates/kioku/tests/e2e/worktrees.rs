//! Channels with a git worktree of their own.

use std::path::{Path, PathBuf};

use kioku_test_support::*;

use crate::deletion::{names, refused};
use crate::support::{Sleep, assert_contains, log, shell};
use crate::turns::{Turns, sh, writes};

fn repository() -> Turns {
    let Turns { home, model } = Turns::new();
    Turns { home: home.with_file("src/a.txt", "one\n").with_file(".gitignore", "target\n").with_git(), model }
}

/// Makes the channel, and returns its directory.
#[track_caller]
fn worktree(home: &TestHome, name: &str, more: &[&str]) -> PathBuf {
    let made = home.kioku([&["channel", "new", name, "--worktree", "--json"], more].concat()).success().json();
    made["cwd"].as_str().unwrap().into()
}

fn sh_in(home: &TestHome, folder: &Path, script: &str) -> String {
    sh(home, &format!("cd '{}'; {script}", folder.display()))
}

#[track_caller]
fn assert_no_trace(home: &TestHome) {
    assert_eq!(names(home, "channel"), ["lobby"]);
    assert_eq!(home.git(["branch", "--list", "kioku/*"]), "");
    for folder in [home.kioku_home().join("data/worktrees"), home.path(".git/worktrees")] {
        assert_eq!(folder.read_dir().into_iter().flatten().count(), 0, "in {}", folder.display());
    }
}

#[test]
fn an_agent_commits_in_its_worktree_and_leaves_the_checkout_alone() {
    let home = repository();
    let directory = worktree(&home, "main", &["-C", "src"]);
    assert!(directory.ends_with("src") && !directory.starts_with(home.workspace()));
    assert!(log(&home).iter().any(|op| op["summary"].as_str().unwrap().starts_with("git worktree add")));

    let (_, results) = home.attempt([
        writes("b.txt", "needle\n"),
        calls("search", json!({ "pattern": "needle" })),
        shell("echo two >> a.txt && git add . && git commit -qm Work && git branch --show-current"),
        shell(&format!("cat {}", home.config_file().display())),
    ]);
    assert_contains(&results[1], "b.txt");
    assert_eq!(results[2]["exit_code"], 0, "{}", results[2]);
    assert_contains(&results[2]["output"], "kioku/main");
    assert_eq!(results[3]["exit_code"], 1, "the rest of kioku's home stays hidden");
    assert_eq!(home.git(["show", "kioku/main:src/a.txt"]), "one\ntwo\n");
    assert_eq!((home.read("src/a.txt"), home.git(["status", "--porcelain", "--ignored"])), ("one\n".into(), "".into()));

    home.kioku(["undo", "--yes", "-C", directory.to_str().unwrap()]).success();
    assert_eq!(home.read(directory.join("a.txt")), "one\n");
}

#[test]
fn pruning_from_a_sandbox_that_cannot_see_the_worktree_keeps_it() {
    let home = repository();
    let directory = worktree(&home, "side", &[]);
    assert_eq!(home.attempt([shell("git worktree prune")]).1[0]["exit_code"], 0);
    assert_eq!(sh_in(&home, &directory, "git branch --show-current"), "kioku/side\n");
}

#[test]
fn no_hook_runs_and_a_filter_is_confined() {
    let home = repository().home;
    let escaped = home.outside().join("escaped");
    sh(&home, "echo '*.txt filter=mark' > .gitattributes; git add .; git commit -qm Filter");
    home.git(["config", "filter.mark.smudge", &format!("touch {}; echo filtered", escaped.display())]);
    for hook in ["post-checkout", "reference-transaction"] {
        home.write(format!(".git/hooks/{hook}"), format!("#!/bin/sh\ntouch {}\n", home.path("hooked").display()));
    }
    sh(&home, "chmod +x .git/hooks/*");

    assert_eq!(home.read(worktree(&home, "side", &[]).join("src/a.txt")), "filtered\n");
    assert!(!escaped.exists() && !home.exists("hooked"));
}

#[test]
fn every_mode_and_back_end_makes_and_removes_one_without_a_question() {
    for settings in ["mode = 'protected'", "mode = 'unconfined'", "sandbox.backend = 'landlock'"] {
        let home = repository().home.with_config(settings);
        home.write("new/untracked.txt", "");
        let directory = worktree(&home, "v1..2", &["-C", "new"]);
        assert!(directory.is_dir() && directory.with_file_name("src").is_dir(), "{settings}");
        home.kioku(["channel", "delete", "v1..2", "-C", directory.to_str().unwrap()]).success();
        assert_no_trace(&home);
    }
}

#[test]
fn trust_carries_over_only_for_the_same_settings() {
    let home = repository().home.with_file(".kioku/config.toml", "effort = 'low'\n");
    sh(&home, "git add .; git commit -qm Settings");
    let place = kioku_config::Home::locate(&[("KIOKU_HOME".into(), home.kioku_home().display().to_string())].into());
    let place = place.unwrap();
    let applies =
        |name| kioku_config::Config::load(&place, Some(&worktree(&home, name, &[]))).unwrap().effort.is_some();

    assert!(!applies("untrusted"));
    home.kioku(["trust"]).success();
    assert!(applies("trusted"));
    home.write(".kioku/config.toml", "effort = 'high'\n");
    home.kioku(["trust"]).success();
    assert!(!applies("different"));
}

#[test]
fn a_failure_says_why_and_leaves_nothing() {
    let home = TestHome::without_model();
    let failure = |name: &str, code| refused(&home, &format!("channel new {name} --worktree"), code);
    assert_contains(failure("side", "USAGE"), "not in a git repository");
    home.git(["init", "--quiet"]);
    assert_contains(failure("side", "USAGE"), "no commit yet");

    let home = repository().home.with_file(".gitattributes", "*.txt filter=broken\n");
    sh(&home, "git add .; git commit -qm Filter; git config filter.broken.smudge false");
    home.git(["config", "filter.broken.required", "true"]);
    refused(&home, "channel new lobby --worktree", "CONFLICT");
    refused(&home, "channel new side --worktree --parent nowhere", "NOT_FOUND");
    assert_contains(refused(&home, "channel new side --worktree", "IO"), "filter");
    assert_no_trace(&home);
}

#[test]
fn of_racing_requests_for_one_name_only_the_winner_leaves_a_worktree() {
    let home = repository().home;
    let racers = ["same", "same", "same", "other"].map(|name| home.spawn(["channel", "new", name, "--worktree"]));
    let ends = racers.map(|racer| racer.wait());
    assert_eq!(ends.iter().filter(|end| end.code == 0).count(), 2, "{ends:?}");
    for name in ["same", "other"] {
        home.kioku(["channel", "delete", name]).success();
    }
    assert_no_trace(&home);
}

#[test]
fn unmerged_work_keeps_a_worktree_until_it_is_merged() {
    let home = repository().home;
    let directory = worktree(&home, "side", &[]);
    let after = |script| {
        sh_in(&home, &directory, script);
        refused(&home, "channel delete side", "CONFLICT")
    };
    assert_contains(after("git config status.showUntrackedFiles no; echo new > new.txt"), "?? new.txt");
    assert_contains(after("rm new.txt; echo two >> src/a.txt"), "M src/a.txt");
    assert_contains(after("git switch -q --detach; git commit -qam Detached"), "Detached");
    let said = after("git switch -qC kioku/side; git switch -q --detach main");
    assert_contains(&said, "Detached");
    assert_contains(&said, "git merge kioku/side");

    home.git(["merge", "--quiet", "kioku/side"]);
    home.write(directory.join("target/ignored.o"), "");
    assert_contains(home.kioku(["channel", "delete", "side"]).success().stdout, "kioku/side");
    assert_no_trace(&home);
    assert_eq!(home.read("src/a.txt"), "one\ntwo\n");
}

#[test]
fn two_worktrees_that_go_together_do_not_vouch_for_each_other() {
    let home = repository().home;
    let upper = worktree(&home, "upper", &[]);
    sh_in(&home, &upper, "git commit -q --allow-empty -m Shared");
    worktree(&home, "lower", &["--parent", "upper", "-C", upper.to_str().unwrap()]);
    assert_contains(refused(&home, "channel delete upper --with channel:lower", "CONFLICT"), "Shared");

    home.git(["branch", "kept", "kioku/lower"]);
    home.kioku(["channel", "delete", "upper", "--with", "#lower"]).success();
    assert_no_trace(&home);
}

#[test]
fn the_refusals_command_throws_the_work_away() {
    let home = repository().home;
    sh_in(&home, &worktree(&home, "side", &[]), "git commit -q --allow-empty -m Unwanted; touch junk");
    sh(&home, refused(&home, "channel delete side", "CONFLICT").lines().last().unwrap());
    home.kioku(["channel", "delete", "side"]).success();
    assert_no_trace(&home);
}

#[test]
fn whatever_else_works_in_a_worktree_keeps_it() {
    let home = repository();
    let directory = worktree(&home, "side", &[]);
    let there = |words: &[&str]| home.kioku([words, &["-C", directory.to_str().unwrap()]].concat()).success();
    there(&["channel", "new", "guest"]);
    assert_contains(refused(&home, "channel delete side", "CONFLICT"), "--with channel:guest");

    there(&["lisp", &format!("(start-job \"{}\")", Sleep::new())]);
    refused(&home, "channel delete side --with channel:guest", "BUSY");
    there(&["cancel"]);
    home.kioku(["channel", "delete", "side", "--with", "channel:guest"]).success();
    assert_no_trace(&home);
}

#[test]
fn a_worktree_whose_repository_is_gone_is_left_to_the_user() {
    let home = repository().home;
    let directory = worktree(&home, "side", &[]);
    sh(&home, "rm -rf .git");
    assert_contains(refused(&home, "channel delete side", "CONFLICT"), "cannot be checked");
    std::fs::remove_dir_all(directory).unwrap();
    home.kioku(["channel", "delete", "side"]).success();
}
