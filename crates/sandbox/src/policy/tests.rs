use std::fs;
use std::os::unix::fs::symlink;

use super::*;

struct Tree {
    _dir: tempfile::TempDir,
    root: PathBuf,
}

impl Tree {
    fn new() -> Self {
        let dir = tempfile::tempdir().unwrap();
        let tree = Self { root: dir.path().canonicalize().unwrap(), _dir: dir };
        tree.file("work/a.txt", "");
        tree.file("home/notes", "");
        tree
    }

    fn at(&self, relative: &str) -> PathBuf {
        self.root.join(relative)
    }

    fn file(&self, relative: &str, text: &str) {
        fs::create_dir_all(self.at(relative).parent().unwrap()).unwrap();
        fs::write(self.at(relative), text).unwrap();
    }

    fn places(&self) -> Places<'static> {
        static ENV: BTreeMap<String, String> = BTreeMap::new();
        let (workspace, user_home, private) = (self.at("work"), self.at("home"), vec![self.at("work/state")]);
        Places { workspace, user_home, private, env: &ENV, read: vec![], write: vec![] }
    }

    fn policy(&self, mode: Mode) -> Policy {
        Policy::for_agent(&self.places(), mode)
    }

    /// One letter for reading (r or -), and one for writing (w, ? or -).
    fn verdict(&self, policy: &Policy, relative: &str) -> String {
        let read = if policy.may_read(&self.at(relative)).is_ok() { 'r' } else { '-' };
        let write = match policy.may_write(&self.at(relative)) {
            Write::Allowed => 'w',
            Write::NeedsApproval(_) => '?',
            Write::Denied(_) => '-',
        };
        format!("{read}{write}")
    }
}

#[test]
fn each_mode_judges_each_kind_of_path() {
    let tree = Tree::new();
    let policies = [
        tree.policy(Mode::Development),
        tree.policy(Mode::Protected),
        tree.policy(Mode::Unconfined),
        tree.policy(Mode::Development).read_only(),
    ];
    for (path, expected) in [
        ("work/a.txt", "rw rw rw r-"),
        ("work/src/config", "rw rw rw r-"),
        ("work/.gitignore", "rw rw rw r-"),
        ("work/.git/config", "r? r? rw r-"),
        ("work/.git/hooks/pre-commit", "r? r? rw r-"),
        ("work/vendor/lib/.GIT/config", "r? r? rw r-"),
        ("work/.kioku/config.toml", "r? r? rw r-"),
        ("work/state/kioku.db", "-- -- rw --"),
        ("workshop/a.txt", "r? -? rw r-"),
        ("home/notes", "r? -? rw r-"),
        ("home/.cache/x", "r? -? rw r-"),
        ("home/.ssh/id_ed25519", "-- -- rw --"),
        ("/etc/hosts", "r? r? rw r-"),
        ("/proc/1/environ", "-? -? rw --"),
    ] {
        let verdicts = policies.each_ref().map(|policy| tree.verdict(policy, path));
        assert_eq!(verdicts.join(" "), expected, "{path}");
    }
}

#[test]
fn the_user_opens_more_but_never_the_private_folders() {
    let tree = Tree::new();
    let read = vec![tree.at("home/.ssh/known_hosts"), tree.at("work/state/keys")];
    let policy = Policy::for_agent(&Places { read, write: vec![tree.at("home")], ..tree.places() }, Mode::Protected)
        .with_writes([tree.at("work/.kioku"), tree.at("work/state")])
        .with_scratch(tree.at("work/state/scratch"));
    for (path, expected) in [
        ("home/notes", "rw"),
        ("home/other/.git/config", "r?"),
        ("home/.ssh/known_hosts", "r?"),
        ("home/.ssh/id_rsa", "--"),
        ("work/.kioku/config.toml", "rw"),
        ("work/state/keys", "--"),
        ("work/state/scratch/a", "rw"),
    ] {
        assert_eq!(tree.verdict(&policy, path), expected, "{path}");
    }
}

#[test]
fn credentials_are_hidden_where_they_really_are() {
    let tree = Tree::new();
    tree.file("dotfiles/ssh/id_rsa", "");
    symlink(tree.at("dotfiles/ssh"), tree.at("home/.ssh")).unwrap();
    assert_eq!(tree.verdict(&tree.policy(Mode::Development), "dotfiles/ssh/id_rsa"), "--");
}

#[test]
fn npmrc_is_hidden_only_when_it_holds_a_token() {
    let tree = Tree::new();
    for (text, expected) in [("fund=false", "r?"), ("//a/:_authToken=${TOKEN}", "r?"), ("//a/:_authToken=abc", "--")] {
        tree.file("home/.npmrc", text);
        assert_eq!(tree.verdict(&tree.policy(Mode::Development), "home/.npmrc"), expected, "{text}");
    }
}

#[test]
fn a_link_that_a_command_could_have_made_opens_nothing() {
    let tree = Tree::new();
    symlink(tree.at("home"), tree.at("work/out")).unwrap();
    let policy = Policy::for_agent(&Places { write: vec![tree.at("work/out")], ..tree.places() }, Mode::Protected);
    assert_eq!(tree.verdict(&policy, "home/notes"), "-?");
}

#[test]
fn a_git_file_opens_only_a_repository_that_names_the_workspace_in_return() {
    let tree = Tree::new();
    tree.file("main/.git/HEAD", "");
    tree.file("main/.git/objects/x", "");
    tree.file("work/.git", "gitdir: ../main/.git/worktrees/w\n");
    for (back, expected) in [("home/notes", None), ("work/.git", Some(Access::Write))] {
        tree.file("main/.git/worktrees/w/gitdir", tree.at(back).to_str().unwrap());
        assert_eq!(tree.policy(Mode::Protected).layout().access(&tree.at("main/.git/objects")), expected);
    }
}

#[test]
fn a_workspace_inside_a_private_folder_is_usable() {
    let tree = Tree::new();
    let policy = Policy::for_agent(&Places { private: vec![tree.root.clone()], ..tree.places() }, Mode::Development);
    assert_eq!(["work/a.txt", "home/notes"].map(|path| tree.verdict(&policy, path)), ["rw", "--"]);
}

#[test]
fn a_policy_keeps_no_unrelated_variable_and_survives_json() {
    let tree = Tree::new();
    let env = BTreeMap::from([("API_KEY".to_owned(), "secret".to_owned())]);
    let policy = Policy::for_agent(&Places { env: &env, ..tree.places() }, Mode::Development);
    assert_eq!(policy, tree.policy(Mode::Development));
    assert_eq!(serde_json::from_str::<Policy>(&serde_json::to_string(&policy).unwrap()).unwrap(), policy);
}
