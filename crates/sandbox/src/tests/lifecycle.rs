use std::io::BufRead;
use std::os::fd::AsFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use super::*;

on_both_back_ends!(
    losing_the_server_ends_everything_and_leaves_a_receipt,
    nothing_survives_a_killed_supervisor,
    a_killed_keeper_leaves_no_orphan,
    a_stopped_keeper_goes_on,
    shutdown_ends_jobs_and_refuses_more,
);

/// The keeper, runner and supervisor above a job.
fn helpers_of(job: &Handle) -> [u32; 3] {
    let mut pid = job.pid().unwrap();
    [(); 3].map(|()| {
        pid = linux::parent_of(pid).unwrap();
        pid
    })
}

fn kill(pid: u32) {
    kill_process(Pid::from_raw(pid as i32).unwrap(), Signal::KILL).unwrap();
}

async fn until_gone(pid: u32) {
    let Some(process) = linux::open_process(Pid::from_raw(pid as i32).unwrap()) else { return };
    let wait = move || {
        let mut polled = [rustix::event::PollFd::new(&process, rustix::event::PollFlags::IN)];
        rustix::io::retry_on_intr(|| rustix::event::poll(&mut polled, None))
    };
    tokio::task::spawn_blocking(wait).await.unwrap().unwrap();
}

async fn start_tree(site: &Site) -> Child {
    let mut child = site.start(&format!("{STRAGGLERS}; exec sleep 600")).await;
    assert_eq!(first_line(&mut child).await, "up\n");
    child
}

async fn losing_the_server_ends_everything_and_leaves_a_receipt(site: Site) {
    let done = Spawn { label: "done".into(), ..site.shell(&site.policy(Mode::Protected), ":") };
    site.supervisor.spawn(done).await.unwrap().wait().await;
    let mut child = start_tree(&site).await;
    let (dir, [.., supervisor]) = (site.at("state/receipts"), helpers_of(&child));
    assert_eq!(read_receipts(&dir).unwrap(), []);
    drop(site.supervisor);
    assert_eq!(rest_of_output(&mut child).await, "");
    until_gone(supervisor).await;

    let [receipt] = read_receipts(&dir).unwrap().try_into().unwrap();
    assert_eq!((&receipt.finished, &receipt.ended), (&vec!["done".into()], &vec!["op".into()]));
    assert_eq!(["done", "op", "unseen"].map(|label| receipt.confirms(label)), [true, true, false]);
    assert!(receipt.boot_id.is_some() && receipt.boot_id == boot_id());
    assert!(!Receipt { confirmed: false, ..receipt.clone() }.confirms("op"));
    receipt.remove().unwrap();
    assert_eq!(fs::read_dir(dir).unwrap().count(), 0);
}

async fn nothing_survives_a_killed_supervisor(site: Site) {
    let mut child = start_tree(&site).await;
    let helpers = helpers_of(&child);
    kill(helpers[2]);
    assert_eq!(rest_of_output(&mut child).await, "");
    assert_eq!(child.end_tree().await, Ended::Confirmed);
    for helper in helpers {
        until_gone(helper).await;
    }
    assert_eq!(read_receipts(&site.at("state/receipts")).unwrap(), []);
    assert_eq!(site.output(&site.policy(Mode::Development), "echo again").await, "again\n");
}

async fn a_killed_keeper_leaves_no_orphan(site: Site) {
    let (mut child, bystander) = (start_tree(&site).await, start_tree(&site).await);
    kill(helpers_of(&child)[0]);
    assert_eq!((child.wait().await, child.end_tree().await), (Exit::Lost, Ended::Confirmed));
    assert_eq!(rest_of_output(&mut child).await, "");
    assert_eq!(bystander.exit(), None);
}

async fn a_stopped_keeper_goes_on(site: Site) {
    assert_eq!(site.start("kill -STOP $PPID; exit 3").await.wait().await, Exit::Code(3));
}

async fn shutdown_ends_jobs_and_refuses_more(site: Site) {
    let child = start_tree(&site).await;
    assert_eq!(site.supervisor.shutdown().await, Ended::Confirmed);
    assert_eq!(child.exit(), Some(Exit::Signal(libc::SIGKILL)));
    assert!(read_receipts(&site.at("state/receipts")).unwrap()[0].confirms("op"));
    let refused = site.supervisor.spawn(site.shell(&site.policy(Mode::Development), ":")).await;
    assert!(matches!(refused, Err(Error::Stopped)));
}

#[tokio::test]
async fn a_killed_runner_is_replaced_and_its_jobs_are_not_called_confirmed() {
    let site = Site::new(BackendChoice::Bubblewrap);
    let mut child = start_tree(&site).await;
    kill(helpers_of(&child)[1]);
    assert_eq!((child.wait().await, child.end_tree().await), (Exit::Lost, Ended::Unconfirmed));
    assert_eq!(rest_of_output(&mut child).await, "");
    assert_eq!(site.output(&site.policy(Mode::Development), "echo again").await, "again\n");
}

#[tokio::test]
async fn commands_share_a_runner_and_a_keeper_until_they_are_idle() {
    let mut site = Site::new(BackendChoice::Bubblewrap);
    let policy = site.policy(Mode::Protected);
    let keeper_of_next = async |site: &Site| {
        let child = site.supervisor.spawn(site.shell(&policy, "exec sleep 600")).await.unwrap();
        let keeper = linux::parent_of(child.pid().unwrap()).unwrap();
        let runner = linux::parent_of(keeper).unwrap();
        child.end_tree().await;
        (keeper, runner)
    };
    site.supervisor.warm(&policy);
    assert_eq!(keeper_of_next(&site).await, keeper_of_next(&site).await);

    let options = Options { receipts_dir: site.at("state/receipts"), backend: site.choice };
    site.supervisor = Supervisor::with(options, backend::find_bubblewrap(), Duration::from_millis(1));
    until_gone(keeper_of_next(&site).await.1).await;
    site.output(&policy, ":").await;
}

#[tokio::test]
async fn a_blocked_bubblewrap_gives_way_to_landlock_only_with_a_notice() {
    let mut site = Site::new(BackendChoice::Auto);
    let policy = site.policy(Mode::Development);
    site.output(&site.policy(Mode::Unconfined), "printf '#!/bin/sh\\necho no namespaces >&2; exit 1' > bwrap").await;
    fs::set_permissions(site.at("work/bwrap"), fs::Permissions::from_mode(0o755)).unwrap();
    let with_fake = |site: &Site, backend| {
        Supervisor::with(
            Options { receipts_dir: site.at("state/receipts"), backend },
            site.at("work/bwrap"),
            Duration::MAX,
        )
    };

    site.supervisor = with_fake(&site, BackendChoice::Auto);
    assert_eq!(site.start(":").await.backend(), Backend::Landlock);
    let notice = site.supervisor.take_notice().unwrap();
    assert!(notice.contains("no namespaces") && notice.contains("weaker"), "{notice}");
    site.output(&site.policy(Mode::Protected), ":").await;
    assert_eq!(site.supervisor.take_notice(), None);

    let error = with_fake(&site, BackendChoice::Bubblewrap).spawn(site.shell(&policy, ":")).await.unwrap_err();
    assert!(error.to_string().contains("no namespaces") && error.hint().unwrap().contains("Install bubblewrap"));
    assert_eq!(probe(BackendChoice::Auto).unwrap(), Probe { backend: Backend::Bubblewrap, notice: None });
}

/// The server is a copy of this binary, which deletes its own file and then runs the second half of this test.
#[tokio::test]
async fn an_ordinary_user_whose_binary_was_replaced_leaves_nothing_after_kill_9() {
    const INNER: &str = "KIOKU_TEST_SERVER_ROOT";
    if let Some(root) = std::env::var_os(INNER) {
        return serve_until_killed(root.into()).await;
    }
    let site = Site::new(BackendChoice::Auto);
    // Copied by another process, as a descriptor open for writing here could make the exec fail.
    assert!(
        Command::new("cp").arg(std::env::current_exe().unwrap()).arg(site.at("server")).status().unwrap().success()
    );
    let mut server = Command::new(site.at("server"));
    server.args(["whose_binary_was_replaced", "--nocapture"]).env(INNER, &site.root);
    if rustix::process::geteuid().is_root() {
        const NOBODY: u32 = 65534;
        for folder in ["", "home", "work", "state"] {
            std::os::unix::fs::chown(site.at(folder), Some(NOBODY), Some(NOBODY)).unwrap();
        }
        server.uid(NOBODY).gid(NOBODY).current_dir("/");
    }
    let mut server = server.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = io::BufReader::new(server.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line.ends_with("serving")));
    server.kill().unwrap();
    server.wait().unwrap();

    let receipts = read_receipts(&site.at("state/receipts")).unwrap();
    assert_eq!(receipts.iter().map(|receipt| receipt.confirms("op")).collect::<Vec<_>>(), [true, true]);
    // Every job holds this pipe too.
    assert_eq!(lines.count(), 0);
}

async fn serve_until_killed(root: PathBuf) {
    fs::remove_file(root.join("server")).unwrap();
    let mut sites = Vec::new();
    for backend in [BackendChoice::Bubblewrap, BackendChoice::Landlock] {
        let mut site = Site::new(backend);
        fs::remove_dir_all(std::mem::replace(&mut site.root, root.clone())).unwrap();
        site.supervisor = Supervisor::new(Options { receipts_dir: site.at("state/receipts"), backend });
        site.file("state/key", "secret");
        let script = format!("echo > a && ! cat ../state/key 2> /dev/null || exit; {STRAGGLERS}; exec sleep 600");
        let extra_fds = vec![io::stdout().as_fd().try_clone_to_owned().unwrap()];
        let spawn = Spawn { extra_fds, ..site.shell(&site.policy(Mode::Development), &script) };
        let mut child = site.supervisor.spawn(spawn).await.unwrap();
        assert_eq!(first_line(&mut child).await, "up\n");
        sites.push((site, child));
    }
    println!("serving");
    std::future::pending().await
}
