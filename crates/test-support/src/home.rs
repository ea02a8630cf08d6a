//! A home folder, a kioku home and a workspace that belong to one test.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use rustix::process::{Pid, Signal};
use tempfile::TempDir;
use toml::Table;

use crate::{Api, ClosedPort, Output, Running, ScriptedModel, eventually, is_running};

/// The binary under test. `KIOKU_TEST_BINARY` names another, such as a release build.
pub fn kioku_binary() -> PathBuf {
    let named = ["KIOKU_TEST_BINARY", "CARGO_BIN_EXE_kioku"].into_iter().find_map(std::env::var_os);
    named.map_or_else(|| profile_dir().join("kioku"), PathBuf::from)
}

/// Such as `target/debug`, which holds the test executable under `deps`.
fn profile_dir() -> PathBuf {
    std::env::current_exe().unwrap().ancestors().nth(2).unwrap().to_owned()
}

fn target_tmp() -> PathBuf {
    profile_dir().with_file_name("tmp")
}

/// Relative paths are in the workspace. Dropping it stops its server and removes its files.
pub struct TestHome {
    root: PathBuf,
    env: BTreeMap<OsString, OsString>,
    outside: OnceLock<TempDir>,
    _folder: TempDir,
    _no_local_model: ClosedPort,
}

impl TestHome {
    /// A home whose model is `scripted/model`, over Chat Completions.
    pub fn new(model: &ScriptedModel) -> Self {
        Self::with_api(model, Api::Chat)
    }

    pub fn with_api(model: &ScriptedModel, api: Api) -> Self {
        Self::without_model().with_config(&format!(
            "model = 'scripted/model'\n[providers.scripted]\napi = '{}'\nbase_url = '{}'\nretry_delay_ms = 5",
            api.name(),
            model.base_url(),
        ))
    }

    /// A home with no model, no key and no local server to find.
    pub fn without_model() -> Self {
        Self::in_folder(TempDir::with_prefix("kioku-test-").unwrap())
    }

    /// Like [`Self::without_model`], in a folder that does not exist yet.
    pub fn at(root: &Path) -> Self {
        let (parent, name) = (root.parent().unwrap(), root.file_name().unwrap());
        Self::in_folder(tempfile::Builder::new().prefix(name).rand_bytes(0).tempdir_in(parent).unwrap())
    }

    fn in_folder(folder: TempDir) -> Self {
        let root = folder.path().canonicalize().unwrap();
        for name in ["home", "kioku", "workspace", "tmp"] {
            fs::DirBuilder::new().mode(0o700).create(root.join(name)).unwrap();
        }
        let closed = ClosedPort::reserve();
        let nowhere = closed.origin();
        Self {
            env: toolchain_env(),
            root: root.clone(),
            outside: OnceLock::new(),
            _folder: folder,
            _no_local_model: closed,
        }
        .with_env("HOME", root.join("home"))
        .with_env("KIOKU_HOME", root.join("kioku"))
        .with_env("TMPDIR", root.join("tmp"))
        .with_env("LANG", "C.UTF-8")
        .with_env("OLLAMA_HOST", &nowhere)
        .with_env("LLAMACPP_HOST", &nowhere)
        // Shared, so that the Lisp image is built once.
        .with_env("KIOKU_CACHE_DIR", target_tmp().join("cache"))
        .with_config("[memory]\nreview = false")
        .with_config(&std::env::var("KIOKU_TEST_SBCL").map(|sbcl| format!("lisp.sbcl = {sbcl:?}")).unwrap_or_default())
    }

    pub fn with_file(self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> Self {
        self.write(path, content);
        self
    }

    pub fn with_config(self, toml: &str) -> Self {
        self.configure(toml);
        self
    }

    pub fn with_env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.env.insert(name.into(), value.as_ref().to_owned());
        self
    }

    /// Makes the workspace a repository on `main`, with the files so far in its first commit.
    pub fn with_git(self) -> Self {
        self.write(self.user_home().join(".gitconfig"), "[user]\nname = Test\nemail = test@example.invalid\n");
        self.git(["init", "--quiet", "--initial-branch=main"]);
        self.git(["add", "--all"]);
        self.git(["commit", "--quiet", "--allow-empty", "--message=Start"]);
        self
    }

    /// Merges settings into `config.toml`, table by table.
    #[track_caller]
    pub fn configure(&self, toml: &str) {
        let mut config: Table = fs::read_to_string(self.config_file()).unwrap_or_default().parse().unwrap();
        merge(&mut config, toml.parse().unwrap());
        self.write(self.config_file(), config.to_string());
    }

    /// The folder that holds all the others.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// A folder that the sandbox may not write. The others are under `/tmp`, which `development` mode allows.
    pub fn outside(&self) -> &Path {
        fs::create_dir_all(target_tmp()).unwrap();
        self.outside.get_or_init(|| TempDir::with_prefix_in("outside-", target_tmp()).unwrap()).path()
    }

    pub fn workspace(&self) -> PathBuf {
        self.root.join("workspace")
    }

    pub fn user_home(&self) -> PathBuf {
        self.root.join("home")
    }

    pub fn kioku_home(&self) -> PathBuf {
        self.root.join("kioku")
    }

    pub fn config_file(&self) -> PathBuf {
        self.kioku_home().join("config.toml")
    }

    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.workspace().join(path)
    }

    /// True for a dangling link too.
    pub fn exists(&self, path: impl AsRef<Path>) -> bool {
        self.path(path).symlink_metadata().is_ok()
    }

    #[track_caller]
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        String::from_utf8(self.read_bytes(path)).unwrap()
    }

    #[track_caller]
    pub fn read_bytes(&self, path: impl AsRef<Path>) -> Vec<u8> {
        let path = self.path(path);
        match fs::read(&path) {
            Ok(bytes) => bytes,
            Err(error) => panic!("could not read {}: {error}", path.display()),
        }
    }

    /// Makes missing folders.
    #[track_caller]
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Any program, in the workspace, with this home's environment and no input. Run it with [`Running::start`].
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.workspace()).env_clear().envs(&self.env).stdin(Stdio::null());
        command
    }

    /// kioku, as [`Self::program`] sets it up.
    pub fn command(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Command {
        let mut command = self.program(kioku_binary());
        command.args(args);
        command
    }

    #[track_caller]
    pub fn kioku(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Output {
        self.spawn(args).wait()
    }

    #[track_caller]
    pub fn kioku_with_stdin(&self, args: impl IntoIterator<Item: AsRef<OsStr>>, input: impl AsRef<[u8]>) -> Output {
        self.spawn_piped(args).feed(input.as_ref().to_vec()).wait()
    }

    #[track_caller]
    pub fn spawn(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Running {
        Running::start(&mut self.command(args))
    }

    /// Leaves standard input open for [`Running::send`].
    #[track_caller]
    pub fn spawn_piped(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Running {
        Running::start(self.command(args).stdin(Stdio::piped()))
    }

    /// Runs git, which must succeed, and returns what it printed.
    #[track_caller]
    pub fn git(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> String {
        Running::start(self.program("git").args(args)).wait().success().stdout
    }

    /// `None` when no server runs.
    #[track_caller]
    pub fn server_pid(&self) -> Option<u32> {
        self.kioku(["server", "status", "--json"]).json()["pid"].as_u64().map(|pid| pid as u32)
    }

    /// Ends this home's server as a crash would, and waits until it is gone.
    #[track_caller]
    pub fn kill_server(&self) {
        let pid = self.server_pid().expect("a server is running");
        rustix::process::kill_process(Pid::from_raw(pid as i32).unwrap(), Signal::KILL).unwrap();
        eventually(|| !is_running(pid));
    }
}

impl Drop for TestHome {
    fn drop(&mut self) {
        if kioku_binary().exists() {
            Running::start(self.command(["server", "stop"]).current_dir(&self.root)).finish();
        }
    }
}

/// What the installed tools need to be found and to run under another `HOME`.
fn toolchain_env() -> BTreeMap<OsString, OsString> {
    let rustup = std::env::home_dir().map(|home| ("RUSTUP_HOME".into(), home.join(".rustup").into()));
    let kept = ["PATH", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "SBCL_HOME"];
    rustup.into_iter().chain(std::env::vars_os().filter(|(name, _)| kept.iter().any(|kept| name == kept))).collect()
}

fn merge(base: &mut Table, extra: Table) {
    for (key, value) in extra {
        match (base.get_mut(&key), value) {
            (Some(toml::Value::Table(base)), toml::Value::Table(extra)) => merge(base, extra),
            (_, value) => drop(base.insert(key, value)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_merge_into_the_providers_table() {
        let model = ScriptedModel::start([]);
        let home = TestHome::with_api(&model, Api::Anthropic).with_config("providers.scripted.context_window = 99");
        let config: Table = home.read(home.config_file()).parse().unwrap();
        assert_eq!(config["providers"]["scripted"]["api"].as_str(), Some("anthropic"));
        assert_eq!(config["providers"]["scripted"]["context_window"].as_integer(), Some(99));
        assert_eq!(config["memory"]["review"].as_bool(), Some(false));
    }

    #[test]
    fn commands_get_the_homes_environment_and_repository() {
        let home = TestHome::without_model().with_file("src/a.txt", "a").with_git();
        assert_eq!(home.git(["ls-files"]), "src/a.txt\n");
        let env = Running::start(&mut home.program("env")).wait().success().stdout;
        assert!(env.contains(&format!("KIOKU_HOME={}\n", home.kioku_home().display())));
        assert!(!env.contains("CARGO_"), "{env}");
    }

    #[test]
    fn a_running_command_can_be_fed_watched_and_signalled() {
        let home = TestHome::without_model();
        let mut cat = Running::start(home.program("cat").stdin(Stdio::piped()));
        cat.send("{\"n\":1}\n{\"n\":2}\n{\"n\":3}\n");
        assert_eq!(cat.wait_for_event(|event| event["n"] != 1)["n"], 2);
        assert_eq!(cat.wait_for_event(|_| true)["n"], 3);
        assert!(is_running(cat.pid()));
        cat.signal(Signal::KILL);
        eventually(|| !is_running(cat.pid()));
        assert_eq!(cat.wait().status(137).events().len(), 3);
    }
}
