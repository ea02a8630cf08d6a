//! The main job for a user who is not root, in a home with a long and odd path, under one hardship after another.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;

use kioku_test_support::*;

use crate::support::*;

const NOBODY: u32 = 65534;

struct User {
    home: TestHome,
    model: ScriptedModel,
    id: u32,
    binary: PathBuf,
    folder: PathBuf,
    workspace: PathBuf,
    /// The options of a bubblewrap that kioku itself runs in.
    hardship: Vec<OsString>,
}

impl User {
    fn new() -> Self {
        let model = ScriptedModel::start([]);
        let home = TestHome::new(&model);
        let folder = home.root().join("記憶 の [home] ".repeat(10)).join("long name ".repeat(8) + "終");
        assert!(folder.to_str().unwrap().chars().count() >= 200);
        let workspace = folder.join("作業 folder");
        home.write(folder.join(".config/kioku/config.toml"), home.read(home.config_file()));
        home.write(workspace.join("notes"), "one\n");
        let (mut id, mut binary) = (rustix::process::geteuid().as_raw(), kioku_binary());
        if id == 0 {
            // The checkout may be closed to other users.
            (id, binary) = (NOBODY, home.root().join("kioku-copy"));
            Running::start(home.program("cp").arg(kioku_binary()).arg(&binary)).wait().success();
            Running::start(home.program("chown").args(["-R", &format!("{id}:{id}")]).arg(home.root())).wait().success();
        }
        Self { home, model, id, binary, folder, workspace, hardship: Vec::new() }
    }

    fn kioku(&self, arguments: &[&str]) -> Output {
        let mut command =
            self.home.program(if self.hardship.is_empty() { self.binary.clone() } else { "bwrap".into() });
        if !self.hardship.is_empty() {
            command.args(["--unshare-user", "--dev-bind", "/", "/"]).args(&self.hardship).arg(&self.binary);
        }
        if self.id == NOBODY {
            command.uid(NOBODY).gid(NOBODY);
        }
        command.env("HOME", &self.folder).env_remove("KIOKU_HOME").env_remove("KIOKU_CACHE_DIR");
        Running::start(command.args(arguments).current_dir(&self.workspace)).wait()
    }

    /// The next server starts under it.
    fn suffer(&mut self, hardship: impl IntoIterator<Item: Into<OsString>>) {
        self.kioku(&["server", "stop"]).success();
        self.hardship = hardship.into_iter().map(Into::into).collect();
    }

    /// A turn that reads, edits, evaluates and runs a command. Returns its output and the last three results.
    fn turn(&self, options: &[&str]) -> (Output, [Value; 3]) {
        self.model.extend([
            calls("read", json!({"path": "notes"})),
            calls("edit", json!({"path": "notes", "old_text": "one", "new_text": "two"})),
            calls("lisp_eval", json!({"code": r#"(propose-write "提案" "new") (+ 1 2)"#})),
            shell("id -u; cat ~/.config/kioku/config.toml; echo made > made"),
            says("Done."),
        ]);
        let output = self.kioku(&[&["exec", "mend the notes"], options].concat()).success();
        let [read, edit, evaluation, command] = results(&self.model).try_into().unwrap();
        assert_contains(read, "one");
        let printed = command["output"].as_str().unwrap();
        assert!(printed.starts_with(&format!("{}\n", self.id)) && !printed.contains("scripted"), "{command}");
        (output, [edit, evaluation, command])
    }

    fn files(&self) -> String {
        let list =
            Running::start(self.home.program("sh").args(["-c", "grep -r . | sort"]).current_dir(&self.workspace));
        list.wait().success().stdout
    }

    /// Returns what the turn printed on standard error.
    fn finishes_a_task_and_undoes_it(&self) -> String {
        let (output, _) = self.turn(&["--check", "grep -q two notes"]);
        assert_contains(&output.stdout, "Verified, Goal");
        assert_eq!(self.files(), "made:made\nnotes:two\n提案:new\n");
        self.kioku(&["undo"]).success();
        assert_eq!(self.files(), "notes:one\n");
        output.stderr
    }

    fn can_look_but_not_change(&self, cause: &str) {
        let (_, [edit, evaluation, command]) = self.turn(&[]);
        [&edit, &evaluation, &command].iter().for_each(|result| assert_contains(result, cause));
        assert_eq!((&edit["state"], &evaluation["value"]), (&json!("NOT_APPLIED"), &json!(3)));
        assert_contains(&edit["error"]["hint"], "read-only");
        assert_eq!(self.files(), "notes:one\n");
        self.kioku(&["recover"]).success();
    }

    fn chmod(&self, change: &str) {
        Running::start(self.home.program("chmod").args(["-R", change]).arg(&self.workspace)).wait().success();
    }
}

impl Drop for User {
    fn drop(&mut self) {
        self.kioku(&["server", "stop"]);
        self.chmod("u+w");
    }
}

/// One test, since this user has to build a Lisp image of their own.
#[test]
fn an_ordinary_user_works_in_an_odd_home_without_namespaces_and_in_a_read_only_workspace() {
    let mut user = User::new();
    user.kioku(&["lisp", "1"]).success();
    assert!(!user.finishes_a_task_and_undoes_it().contains("Landlock"));

    user.suffer(["--disable-userns"]);
    assert_contains(user.finishes_a_task_and_undoes_it(), "confined by Landlock, because bubblewrap does not work");

    user.chmod("a-w");
    user.can_look_but_not_change("Permission denied");
    user.chmod("u+w");

    user.suffer(["--ro-bind".into(), user.workspace.clone(), user.workspace.clone()]);
    user.can_look_but_not_change("Read-only file system");
}
