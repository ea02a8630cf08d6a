//! Tests with real processes. Most run once on each back end.

crate::helper_in_tests!();

/// Declares `NAME::bubblewrap` and `NAME::landlock` for each `async fn NAME(Site)`.
macro_rules! on_both_back_ends {
    ($($name:ident),* $(,)?) => {$(
        mod $name {
            #[tokio::test]
            async fn bubblewrap() {
                super::$name(super::Site::new(crate::BackendChoice::Bubblewrap)).await;
            }

            #[tokio::test]
            async fn landlock() {
                super::$name(super::Site::new(crate::BackendChoice::Landlock)).await;
            }
        }
    )*};
}

mod commands;
mod confinement;
mod lifecycle;
mod tools;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{fs, io};

use tokio::io::AsyncReadExt;

use crate::*;

/// A home, a workspace and kioku's own folder, with a supervisor.
struct Site {
    supervisor: Supervisor,
    choice: BackendChoice,
    root: PathBuf,
    env: BTreeMap<String, String>,
    _dir: Folder,
}

struct Folder(tempfile::TempDir);

impl Drop for Folder {
    /// A first removal, which can lose the race with the supervisor's receipt. `TempDir` then makes the second.
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(self.0.path());
    }
}

impl Site {
    /// In the temp folder, which commands can write: the hardest place to keep anything from them.
    fn new(choice: BackendChoice) -> Self {
        let dir = tempfile::Builder::new().prefix("kioku 記憶 ").tempdir().unwrap();
        let root = dir.path().canonicalize().unwrap();
        for folder in ["home", "work", "state"] {
            fs::create_dir(root.join(folder)).unwrap();
        }
        let env = [("PATH", "/usr/local/bin:/usr/bin:/bin"), ("HOME", root.join("home").to_str().unwrap())]
            .map(|(name, value)| (name.to_owned(), value.to_owned()));
        let supervisor = Supervisor::new(Options { receipts_dir: root.join("state/receipts"), backend: choice });
        Self { supervisor, choice, root, env: env.into(), _dir: Folder(dir) }
    }

    fn at(&self, relative: &str) -> PathBuf {
        self.root.join(relative)
    }

    fn file(&self, relative: &str, text: &str) {
        fs::create_dir_all(self.at(relative).parent().unwrap()).unwrap();
        fs::write(self.at(relative), text).unwrap();
    }

    fn places(&self) -> Places<'_> {
        let (workspace, user_home, private) = (self.at("work"), self.at("home"), vec![self.at("state")]);
        Places { workspace, user_home, private, env: &self.env, read: vec![], write: vec![] }
    }

    fn policy(&self, mode: Mode) -> Policy {
        Policy::for_agent(&self.places(), mode)
    }

    fn shell(&self, policy: &Policy, script: &str) -> Spawn {
        let mut spawn = Spawn::new("op", policy.clone(), ["bash", "-c", script], policy.workspace());
        spawn.env = self.env.clone();
        non_interactive(&mut spawn.env);
        spawn
    }

    async fn start(&self, script: &str) -> Child {
        self.supervisor.spawn(self.shell(&self.policy(Mode::Development), script)).await.unwrap()
    }

    async fn run(&self, policy: &Policy, script: &str) -> Finished {
        drive(self.supervisor.spawn(self.shell(policy, script)).await.unwrap(), Drive::default(), |_| ()).await
    }

    async fn succeeds(&self, policy: &Policy, script: &str) -> bool {
        self.run(policy, script).await.exit == Exit::Code(0)
    }

    /// The output of a script that must succeed.
    async fn output(&self, policy: &Policy, script: &str) -> String {
        let finished = self.run(policy, script).await;
        assert_eq!(finished.exit, Exit::Code(0), "{script}: {}", finished.output.text());
        finished.output.text()
    }
}

async fn first_line(child: &mut Child) -> String {
    let mut line = Vec::new();
    while line.last() != Some(&b'\n') {
        line.push(child.stdout.as_mut().unwrap().read_u8().await.unwrap());
    }
    String::from_utf8(line).unwrap()
}

/// The pipe closes only when every process that holds it has gone.
async fn rest_of_output(child: &mut Child) -> String {
    let mut rest = String::new();
    child.stdout.as_mut().unwrap().read_to_string(&mut rest).await.unwrap();
    rest
}

/// Leaves one process in a session of its own and one orphan, both holding the output pipe, and then says `up`.
const STRAGGLERS: &str = "exec 7>&1; read -r < <(setsid sh -c '(sleep 600 >&7 &); echo; exec sleep 600'); echo up";
