use std::os::unix::net::UnixStream;
use std::time::Duration;

use tokio::io::AsyncWriteExt;

use super::*;

on_both_back_ends!(
    a_command_gets_its_input_and_reports_its_end,
    a_command_starts_with_a_clean_slate,
    a_failed_start_names_its_cause,
    stragglers_live_on_until_they_are_ended,
    a_straggler_that_keeps_printing_holds_nothing_up,
    a_timeout_ends_the_whole_pipeline,
    cancelling_ends_a_tree_that_ignores_sigterm,
    a_flood_is_counted_and_hashed_but_not_kept,
    many_commands_at_once_keep_their_own_results,
);

async fn a_command_gets_its_input_and_reports_its_end(site: Site) {
    let policy = site.policy(Mode::Development);
    let (mut ours, theirs) = UnixStream::pair().unwrap();
    let script = "cat; echo $HOME >&2; echo rpc >&3; exit 7";
    let spawn = Spawn {
        stdin: Stdin::Pipe,
        stderr: Stderr::Pipe,
        extra_fds: vec![theirs.into()],
        ..site.shell(&policy, script)
    };
    let mut child = site.supervisor.spawn(spawn).await.unwrap();
    assert_eq!(child.backend().to_string(), format!("{:?}", site.choice).to_lowercase());
    child.stdin.take().unwrap().write_all(b"fed").await.unwrap();
    let mut chunks = 0;
    let options = Drive { errors: Some(Capture::default()), ..Drive::default() };
    let finished = drive(child, options, |chunk| chunks += chunk.len() as u64).await;
    let errors = finished.errors.unwrap();
    assert_eq!((finished.exit, finished.ended_confirmed), (Exit::Code(7), true));
    assert_eq!((finished.output.text().as_str(), errors.text().trim()), ("fed", site.env["HOME"].as_str()));
    assert_eq!(chunks, 3 + errors.total);
    assert_eq!(io::read_to_string(&mut ours).unwrap(), "rpc\n");

    let child = site.start("exec sleep 600").await;
    assert!(site.supervisor.owns(child.pid().unwrap()) && !site.supervisor.owns(std::process::id()));
    assert!(site.supervisor.owns(u32::MAX), "a process that cannot be traced is not taken for a person");
    child.signal(libc::SIGUSR1);
    assert_eq!((child.wait().await, child.pid()), (Exit::Signal(libc::SIGUSR1), None));
}

async fn a_command_starts_with_a_clean_slate(site: Site) {
    let policy = site.policy(Mode::Development);
    let spawn = Spawn::new("op", policy.clone(), ["grep", "-E", "^(Sig(Blk|Ign)|CapEff)", "/proc/self/status"], "/");
    let status = drive(site.supervisor.spawn(spawn).await.unwrap(), Drive::default(), |_| ()).await.output.text();
    assert_eq!(status.matches("\t0000000000000000\n").count(), 3, "{status}");
    assert_eq!(site.output(&policy, "cat; yes | head -1; ls /proc/$$/fd; true").await, "y\n0\n1\n2\n");
    assert_ne!(site.run(&policy, "echo > /dev/tty").await.exit, Exit::Code(0));
}

async fn a_failed_start_names_its_cause(site: Site) {
    let policy = site.policy(Mode::Development);
    let long = "x".repeat(1 << 20);
    for (spawn, expected) in [
        (Spawn::new("op", policy.clone(), ["no-such-tool"], "/"), "cannot start `no-such-tool`: No such file"),
        (Spawn::new("op", policy.clone(), ["true"], "/no/where"), "cannot run a command in /no/where: No such file"),
        (site.shell(&policy, &long), "cannot start `bash`: Argument list too long"),
        (site.shell(&policy, "a\0b"), "cannot start `bash`: Invalid argument"),
        (site.shell(&policy.clone().with_writes(["/no/where".into()]), ":"), "cannot open /no/where to a command"),
    ] {
        let error = site.supervisor.spawn(spawn).await.unwrap_err();
        assert!(error.to_string().starts_with(expected) && error.hint().is_some(), "{error}");
    }
    assert_eq!(site.output(&policy, "echo fine").await, "fine\n");
}

async fn stragglers_live_on_until_they_are_ended(site: Site) {
    let mut child = site.start(STRAGGLERS).await;
    assert_eq!(child.wait().await, Exit::Code(0));
    let bystander = Spawn { label: "other".into(), ..site.shell(&site.policy(Mode::Development), "exec sleep 600") };
    let bystander = site.supervisor.spawn(bystander).await.unwrap();
    assert_eq!(site.supervisor.jobs().len(), 2);
    assert_eq!(site.supervisor.end_where(|job| job.label() == "op").await, Ended::Confirmed);
    assert_eq!(rest_of_output(&mut child).await, "up\n");
    assert_eq!((site.supervisor.jobs().len(), bystander.exit()), (1, None));
}

async fn a_straggler_that_keeps_printing_holds_nothing_up(site: Site) {
    let child = site.start("echo up; yes &").await;
    let job = child.handle();
    let finished = drive(child, Drive::default(), |_| ()).await;
    assert_eq!((finished.exit, finished.ended_confirmed), (Exit::Code(0), false));
    assert!(finished.output.head.starts_with(b"up\n"));
    assert_eq!(job.end_tree().await, Ended::Confirmed);
}

async fn a_timeout_ends_the_whole_pipeline(site: Site) {
    let mut child = site.start("echo ready; sleep 600 | cat").await;
    first_line(&mut child).await;
    let finished = drive(child, Drive { timeout: Some(Duration::from_millis(1)), ..Drive::default() }, |_| ()).await;
    assert_eq!(
        (finished.exit, finished.timed_out, finished.ended_confirmed),
        (Exit::Signal(libc::SIGTERM), true, true)
    );
}

async fn cancelling_ends_a_tree_that_ignores_sigterm(site: Site) {
    let child = site.start(&format!("trap '' TERM; {STRAGGLERS}; sleep 600")).await;
    let options = Drive::default();
    let (cancel, so_far) = (options.cancel.clone(), options.output.clone());
    let finished = drive(child, options, |_| cancel.cancel()).await;
    assert_eq!(
        (finished.exit, finished.cancelled, finished.ended_confirmed),
        (Exit::Signal(libc::SIGKILL), true, true)
    );
    assert_eq!((finished.output.text(), so_far.snapshot().text()), ("up\n".into(), "up\n".into()));
}

async fn a_flood_is_counted_and_hashed_but_not_kept(site: Site) {
    let output = site.run(&site.policy(Mode::Development), "head -c 40000000 /dev/zero; printf end").await.output;
    let mut hasher = blake3::Hasher::new();
    hasher.update(&vec![0; 40_000_000]).update(b"end");
    assert_eq!((output.total, output.digest.as_str()), (40_000_003, hasher.finalize().to_hex().as_str()));
    assert!(output.head.len() + output.tail.len() == 8 << 20 && output.tail.ends_with(b"\0end"));
}

async fn many_commands_at_once_keep_their_own_results(site: Site) {
    let mut tasks = tokio::task::JoinSet::new();
    for code in 0..24 {
        let supervisor = site.supervisor.clone();
        let spawn = site.shell(&site.policy(Mode::Protected), &format!("echo {code}; exit {code}"));
        tasks.spawn(
            async move { (code, drive(supervisor.spawn(spawn).await.unwrap(), Drive::default(), |_| ()).await) },
        );
    }
    for (code, finished) in tasks.join_all().await {
        assert_eq!((finished.exit, finished.output.text()), (Exit::Code(code), format!("{code}\n")));
    }
}
