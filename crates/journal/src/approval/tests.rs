use super::prefix::{covers, forbids, suggest};
use super::programs::Reach;

fn denied(rule: &str, text: &str) -> bool {
    Reach::of(text).unwrap().commands.iter().any(|words| forbids(rule, words))
}

#[test]
fn a_deny_rule_sees_through_the_shell() {
    for text in [
        "git push",
        "/usr/bin/git  push origin",
        "git -C sub -c a.b=c push",
        "g'it' \"pu\"sh",
        "\\git \\\n push",
        "true && git push",
        "ls | cat; false || git push &",
        "ls # it's fine\ngit push",
        "(cd sub; { git push; })",
        "if true; then git push; fi",
        "for a in b; do git push; done",
        "case a in a) git push;; esac",
        "function f { git push; }",
        "A=1 B='x y' git push",
        ">log 2>&1 git push",
        "env -u A B=1 sudo -u me nice -n 5 timeout 10s git push",
        "env -S 'git push'",
        "flock /tmp/lock git push",
        "echo a | xargs -n 1 git push",
        "find . -name a -exec git push {} \\;",
        "bash -o pipefail -lc 'ls; sh -c \"git push\"'",
        "eval git 'push'",
        "echo $(git push)",
        "echo \"a ${b:-$(git push)}\"",
        "echo `echo \\`git push\\``",
        "diff <(git push) b",
        "cat <<END\n$(git push)\nEND",
        "cat <<'END'\nit's\nEND\ngit push",
        "bash <<'END'\ngit push\nEND",
        "sh <<< 'git push'",
        "echo 'git push' | sh",
        "$'git' push",
    ] {
        assert!(denied("git push", text), "{text}");
    }
}

#[test]
fn a_deny_rule_leaves_mere_mentions_alone() {
    for text in [
        "git stash push",
        "git pushy",
        "git commit -m 'git push'",
        "echo git push",
        "echo '$(git push)'",
        "ls # git push",
        "timeout 5 grep git push",
        "cat > notes <<'END'\ngit push\n$(git push)\nEND",
        "git commit -m \"$(cat <<'END'\nDon't\ngit push\nEND\n)\"",
    ] {
        assert!(!denied("git push", text), "{text}");
    }
    assert!(!denied("curl", "command -v curl"));
}

#[test]
fn a_deny_rules_options_may_stand_anywhere() {
    assert!(["rm -rf a", "rm -fr a", "rm a -v -r -f"].iter().all(|text| denied("rm -rf", text)));
    assert!(!denied("rm -rf", "rm -r --verbose file"));
    assert!(denied("git push --force", "git push origin main --force"));
    assert!(!denied("git push --force", "git push --force-with-lease"));
}

#[test]
fn a_prefix_covers_only_what_it_names() {
    let allowed = ["git push".to_owned(), "git fetch".to_owned()];
    for text in ["git push", "git push -u origin 'a;b' 2>&1", "git fetch && git push >/dev/null\n", "git push -- a"] {
        assert!(covers(&allowed, text), "{text}");
    }
    for text in [
        "",
        "git",
        "git pushy",
        "'git push'",
        "./git push",
        "git push; ls",
        "git push\nls",
        "git push | sh",
        "git push & ls",
        "git push $(ls)",
        "git push \"`ls`\"",
        "git push <(ls)",
        "git push $A",
        "git push > file",
        "git push >& file",
        "git push <<< a",
        "git push # <<< a",
        "git push *",
        "git push 'a",
        "git push --receive-pack=ls a",
        "git push --exe ls a",
        "A=1 git push",
        "env git push",
        "export A=1; git push",
    ] {
        assert!(!covers(&allowed, text), "{text}");
    }
}

#[test]
fn always_is_offered_for_one_plain_command() {
    for (text, prefix) in [
        ("git push origin main", "git push"),
        ("gh pr create --title 'A b'", "gh pr create"),
        ("docker compose up -d", "docker compose up"),
        ("docker build .", "docker build"),
        ("git -C sub push", "git -C sub push"),
    ] {
        assert_eq!(suggest(text).as_deref(), Some(prefix));
        assert!(covers(&[prefix.into()], text));
    }
    for text in ["git push; ls", "bash deploy", "python3.12 a.py", "sudo ls", "./deploy now", "A=1 git push"] {
        assert_eq!(suggest(text), None, "{text}");
    }
}

#[test]
fn a_line_built_to_be_expensive_is_given_up() {
    for part in ["$(", "(", "eval ", "sudo -a ", "\"$("] {
        assert!(Reach::of(&part.repeat(15_000)).is_none(), "{part}");
    }
}

#[test]
fn every_short_run_of_special_characters_is_read_to_its_end() {
    let parts = ["a", " ", "\n", "'", "\"", "\\", "$", "`", "(", ")", "<", ">", "&", "#", "2", "é"];
    for number in 0..parts.len().pow(4) {
        let text: String = (0..4).map(|place| parts[number / parts.len().pow(place) % parts.len()]).collect();
        assert!(Reach::of(&text).unwrap().commands.iter().all(|words| !words.is_empty()), "{text}");
    }
}
