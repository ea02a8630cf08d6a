//! `--host`, through the real ssh and a real sshd on loopback.

use std::fs::{self, Permissions};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};

use kioku_test_support::*;

use crate::support::{Sleep, assert_contains, results, shell, stored_texts};

/// Two homes, and an sshd that logs `near` in to `far` under the name `far`.
struct Machines {
    near: TestHome,
    far: TestHome,
    links: Arc<Mutex<Links>>,
}

#[derive(Default)]
struct Links {
    is_down: bool,
    accepted: usize,
    open: Vec<(TcpStream, Child)>,
}

impl Machines {
    fn new(far: TestHome) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let near = TestHome::without_model().with_env("SIDE", "near").with_env("ONLY_NEAR", "leaked");
        let root = far.root().display();
        for key in ["host_key", "user_key"] {
            let mut keygen = far.program("ssh-keygen");
            Running::start(keygen.args(["-q", "-t", "ed25519", "-N", "", "-f", &format!("{root}/{key}")]))
                .wait()
                .success();
        }
        far.write("../known_hosts", format!("far {}", far.read("../host_key.pub")));
        let server = format!(
            "HostKey {root}/host_key\nAuthorizedKeysFile {root}/user_key.pub\nAuthenticationMethods publickey\n\
             StrictModes no\nUsePAM no\nPermitUserRC no\nSetEnv HOME={root}/home SHELL=/bin/sh\n"
        );
        far.write("../sshd_config", server);
        let client = format!(
            "HostName 127.0.0.1\nPort {}\nHostKeyAlias far\nUserKnownHostsFile {root}/known_hosts\n\
             IdentityFile {root}/user_key\nIdentitiesOnly yes\nIdentityAgent none\nBatchMode yes\n",
            listener.local_addr().unwrap().port()
        );
        far.write("../ssh_config", client);
        // ssh finds its own configuration through the user database, whatever HOME says.
        write_script(&near, "ssh", &format!("exec /usr/bin/ssh -F {root}/ssh_config \"$@\""));
        let path = format!("{}/bin:/usr/bin:/bin", near.root().display());

        write_script(&far, "kioku", &format!("exec {} \"$@\"", kioku_binary().display()));
        let command = far.program("sh");
        let exports =
            command.get_envs().map(|(name, value)| format!("export {}={:?}\n", name.display(), value.unwrap()));
        let exports: String = exports.collect();
        far.write(
            "../home/.profile",
            format!("{exports}export SIDE=far PATH={root}/bin:/usr/bin:/bin\ncd\necho Welcome\n"),
        );

        let (links, config) = (Arc::<Mutex<Links>>::default(), far.root().join("sshd_config"));
        let shared = links.clone();
        std::thread::spawn(move || listener.incoming().flatten().for_each(|link| serve(link, &config, &shared)));
        Self { near: near.with_env("PATH", path), far, links }
    }

    fn command(&self, arguments: &[&str]) -> Command {
        self.near.command([&["--host", "far", "-C", "../workspace"], arguments].concat())
    }

    fn kioku(&self, arguments: &[&str]) -> Output {
        Running::start(&mut self.command(arguments)).wait()
    }

    /// Cuts every link, and refuses new ones.
    fn go_down(&self) {
        let mut links = self.links.lock().unwrap();
        links.is_down = true;
        for (link, mut sshd) in links.open.drain(..) {
            link.shutdown(Shutdown::Both).ok();
            sshd.wait().unwrap();
        }
    }

    fn come_up(&self) {
        self.links.lock().unwrap().is_down = false;
    }

    fn connections(&self) -> usize {
        self.links.lock().unwrap().accepted
    }
}

impl Drop for Machines {
    fn drop(&mut self) {
        self.go_down();
    }
}

/// As inetd would, so that the test holds the socket and can cut it.
fn serve(link: TcpStream, config: &Path, links: &Mutex<Links>) {
    let mut links = links.lock().unwrap();
    links.accepted += 1;
    if links.is_down {
        return;
    }
    // Only root's sshd wants this folder, and only root can make it.
    fs::create_dir_all("/run/sshd").ok();
    let end = || Stdio::from(OwnedFd::from(link.try_clone().unwrap()));
    let mut sshd = Command::new("/usr/sbin/sshd");
    sshd.args(["-i", "-e", "-o", "LogLevel=ERROR", "-f"]).arg(config).stdin(end()).stdout(end());
    links.open.push((link, sshd.spawn().expect("scripts/test installs sshd")));
}

fn write_script(home: &TestHome, name: &str, body: &str) {
    let path = home.root().join("bin").join(name);
    home.write(&path, format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(path, Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn a_command_runs_with_the_far_directory_and_environment_and_can_be_interrupted() {
    let sleep = Sleep::new();
    let steps = [shell("echo \"$SIDE[$ONLY_NEAR]\"; pwd; touch made"), says("Done."), shell(&sleep.to_string())];
    let model = ScriptedModel::start(steps);
    let machines = Machines::new(TestHome::new(&model));
    let prompt = "it's \"$(touch x)\" `y` \\ ; --host é\n~.";
    let mut exec = Running::start(machines.command(&["exec", "--json", "--", prompt]).stdin(Stdio::piped()));
    exec.send("piped text");
    let output = exec.wait().success();
    assert_eq!(output.events_of("turn_end")[0]["text"], "Done.");
    assert_contains(output.stderr, "Welcome");
    assert_contains(model.request(0).last_user_text(), &format!("{prompt}\n\n```\npiped text"));
    assert_contains(&results(&model)[0], "far[]");
    assert!(machines.far.exists("made") && !machines.near.exists("made"));
    assert_eq!(machines.near.server_pid(), None);
    assert_eq!(machines.kioku(&["show", "nothing", "--json"]).status(1).json()["error"]["code"], "NOT_FOUND");

    let waiting = Running::start(&mut machines.command(&["exec", "--json", "wait"]));
    eventually(|| sleep.running() == 1);
    waiting.signal(Signal::INT);
    assert_eq!(waiting.wait().status(130).events_of("turn_end")[0]["status"], "interrupted");

    let gate = Gate::new();
    model.push(says("Finished alone.").held(&gate));
    let mut cut = Running::start(&mut machines.command(&["exec", "--json", "--channel", "cut", "go"]));
    cut.wait_for_event(|event| event["type"] == "turn_start");
    machines.go_down();
    assert_contains(cut.wait().status(1).stdout, "the link to far dropped");
    gate.open();
    eventually(|| machines.far.kioku(["channel", "history", "cut"]).stdout.contains("Finished alone."));
    assert_eq!(model.request_count(), 4);
}

#[test]
fn the_terminal_client_comes_back_to_its_channel_and_draft_and_repeats_nothing() {
    let gate = Gate::new();
    let model = ScriptedModel::start([says("Said in the outage.").held(&gate), says("Second reply.")]);
    let machines = Machines::new(TestHome::new(&model));
    let mut terminal = Terminal::spawn(machines.command(&["the first prompt"]), 30, 100);
    terminal.wait_for("the first prompt");
    model.wait_for_request(0);
    terminal.send("half a tho");
    terminal.wait_for("half a tho");

    machines.go_down();
    terminal.wait_for("Reconnecting");
    assert!(!terminal.look(|screen| screen.alternate_screen()));
    gate.open();
    machines.far.kioku(["channel", "new", "newer"]).success();
    machines.far.kioku(["send", "newer", "elsewhere"]).success();
    eventually(|| machines.connections() > 1);
    machines.come_up();
    terminal.wait_for("Said in the outage.");
    terminal.send_line("ught");
    terminal.wait_for("Second reply.");
    let said = stored_texts(&machines.far, "SELECT text FROM messages ORDER BY text");
    assert_eq!(said, ["Said in the outage.", "Second reply.", "elsewhere", "half a thought", "the first prompt"]);

    terminal.send(key::CTRL_D);
    assert_eq!(terminal.wait(), 0);
    assert!(!terminal.is_raw());
    assert_eq!(fs::read_dir(machines.far.kioku_home().join("data/terminal/bookmarks")).unwrap().count(), 0);
}

#[test]
fn a_bad_host_another_version_a_missing_kioku_and_no_link_each_get_their_error() {
    let machines = Machines::new(TestHome::without_model());
    for host in ["-V", "me@-V", "ssh://-V", "far away", "far;", "$far", ""] {
        let refused = machines.near.kioku([&format!("--host={host}"), "status"]).status(2);
        assert_contains(refused.stderr, "expected NAME, USER@NAME");
    }
    assert_contains(machines.kioku(&["exec", &"x".repeat(100 << 10)]).stderr, "at most 90 KiB");
    assert_contains(machines.kioku(&[]).status(2).stderr, "needs a terminal");
    assert_contains(machines.kioku(&["web"]).status(2).stderr, "only this machine");
    assert_eq!(machines.connections(), 0);

    let error = || machines.kioku(&["status", "--json"]).status(1).json()["error"].clone();
    // The far end is told that this one is of another version.
    write_script(&machines.far, "kioku", &format!("exec {} \"$1\" 99.0.0 \"$3\"", kioku_binary().display()));
    assert_eq!(error()["code"], "VERSION_MISMATCH");
    assert_eq!(machines.far.server_pid(), None);
    machines.far.write("../home/.profile", "PATH=/nonexistent\n");
    assert_eq!(error()["message"], "kioku was not found on far");
    machines.go_down();
    assert_eq!(error()["message"], "could not reach far over ssh");
}
