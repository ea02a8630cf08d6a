use std::net::TcpListener;
use std::os::unix::net::UnixListener;

use super::*;

on_both_back_ends!(
    development_writes_the_workspace_and_hides_secrets,
    a_secret_that_appears_later_is_hidden_too,
    protected_sees_only_the_workspace_and_the_system,
    read_only_and_approved_writes,
    the_network_follows_the_policy,
    outside_environments_are_unreadable,
    a_worker_has_only_its_reads_and_scratch,
);

async fn development_writes_the_workspace_and_hides_secrets(site: Site) {
    for secret in ["home/.ssh/id_rsa", "home/.netrc", "state/key"] {
        site.file(secret, "secret");
    }
    site.file("home/notes", "notes");
    let policy = site.policy(Mode::Development);
    let script =
        "mkdir d && echo a > d/a && mv d/a b && t=$(mktemp) && echo t > \"$t\" && cat b \"$t\" ~/notes && rm \"$t\"";
    assert_eq!(site.output(&policy, script).await, "a\nt\nnotes");
    for script in ["cat ~/.ssh/id_rsa", "cat ~/.netrc", "cat ../state/key", "echo > ../state/key", "mv ../state moved"]
    {
        assert!(!site.succeeds(&policy, script).await, "{script}");
    }
    assert_eq!(fs::read_to_string(site.at("state/key")).unwrap(), "secret");
    let mut left: Vec<_> = fs::read_dir(site.at("work")).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    left.retain(|name| name != "moved");
    left.sort();
    assert_eq!(left, ["b", "d"]);
    assert!(site.succeeds(&site.policy(Mode::Unconfined), "cat ~/.ssh/id_rsa ../state/key").await);
}

async fn a_secret_that_appears_later_is_hidden_too(site: Site) {
    let policy = site.policy(Mode::Development);
    site.output(&policy, ":").await;
    site.file("home/.aws/credentials", "secret");
    site.file("home/later", "later");
    assert!(!site.succeeds(&policy, "cat ~/.aws/credentials").await);
    assert_eq!(site.output(&policy, "cat ~/later").await, "later");
}

async fn protected_sees_only_the_workspace_and_the_system(site: Site) {
    site.file("home/notes", "notes");
    let policy = site.policy(Mode::Protected);
    site.output(&policy, "echo a > a && echo kept > \"$TMPDIR/kioku-private-temp\" && test -r /etc/passwd").await;
    assert_eq!(site.output(&policy, "cat a \"$TMPDIR/kioku-private-temp\"").await, "a\nkept\n");
    assert!(!std::env::temp_dir().join("kioku-private-temp").exists());
    assert!(!site.succeeds(&policy, "cat ~/notes").await);
    site.run(&policy, "echo changed > ~/notes").await;
    assert_eq!(fs::read_to_string(site.at("home/notes")).unwrap(), "notes");
}

async fn read_only_and_approved_writes(mut site: Site) {
    // Beside the test binary is neither temp nor a cache, unless the build itself is in temp.
    let beside = std::env::current_exe().unwrap().parent().unwrap().to_owned();
    let out = tempfile::tempdir_in(beside).unwrap();
    site.env.insert("OUT".into(), out.path().to_str().unwrap().into());
    let in_temp = out.path().starts_with("/tmp") || out.path().starts_with("/var/tmp");
    let policy = site.policy(if in_temp { Mode::Protected } else { Mode::Development });
    assert!(!site.succeeds(&policy, "echo > \"$OUT/a\"").await);
    site.output(&policy.clone().with_writes([out.path().into()]), "echo > \"$OUT/a\"").await;

    site.file("state/scratch/in", "in");
    let with_scratch = policy.with_scratch(site.at("state/scratch"));
    site.output(&with_scratch, "cp ../state/scratch/in ../state/scratch/out").await;

    site.file("work/a", "a");
    for mode in [Mode::Development, Mode::Protected, Mode::Unconfined] {
        let policy = site.policy(mode).read_only();
        assert_eq!(site.output(&policy, "cat a; rm \"$(mktemp)\"").await, "a");
        assert!(!site.succeeds(&policy, "echo > a || echo > b || rm a").await);
    }
}

async fn the_network_follows_the_policy(site: Site) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let connect = format!(": > /dev/tcp/127.0.0.1/{}", listener.local_addr().unwrap().port());
    assert!(site.succeeds(&site.policy(Mode::Development), &connect).await);
    assert!(!site.succeeds(&site.policy(Mode::Development).without_network(), &connect).await);
    assert!(!site.succeeds(&site.policy(Mode::Protected), &connect).await);
}

async fn outside_environments_are_unreadable(site: Site) {
    let mut holder = site.shell(&Policy::unconfined(), "echo; exec sleep 600");
    holder.env.insert("KEY".into(), "held-outside".into());
    holder.cwd = "/".into();
    let mut holder = site.supervisor.spawn(holder).await.unwrap();
    first_line(&mut holder).await;
    let script = format!("grep -a KEY=held /proc/{}/environ", holder.pid().unwrap());
    assert!(!site.succeeds(&site.policy(Mode::Development), &script).await);
    assert!(!site.succeeds(&site.policy(Mode::Development), "readlink /proc/$PPID/fd/*").await);
    assert!(site.succeeds(&site.policy(Mode::Unconfined), &script).await);
}

async fn a_worker_has_only_its_reads_and_scratch(site: Site) {
    for file in ["state/core", "state/key", "state/scratch/old", "work/a", "home/notes"] {
        site.file(file, "x");
    }
    let policy = Policy::for_worker([site.at("state/core")], site.at("state/scratch")).hiding(["/usr/share".into()]);
    assert_eq!(site.output(&policy, "cat ../core > new; cat new old").await, "xx");
    let licence = "cat /usr/share/common-licenses/*";
    for script in
        ["cat ../key", "cat ../../work/a", "cat ~/notes", "echo > ../core", "echo > ../new", "chmod 0 ../core", licence]
    {
        assert!(!site.succeeds(&policy, script).await, "{script}");
    }
    let calls = [libc::SYS_socket, libc::SYS_socketpair, libc::SYS_io_uring_setup, libc::SYS_ptrace, 0x4000_0029];
    let script = format!(
        "/usr/bin/python3 -c 'import ctypes, threading\nc = ctypes.CDLL(None, use_errno=True)\n\
         def probe():\n for call in {calls:?}: print(c.syscall(call, 1, 1, 0, 0), ctypes.get_errno())\n\
         threading.Thread(target=probe).start()'"
    );
    assert_eq!(site.output(&policy, &script).await, "-1 1\n".repeat(calls.len()));
}

#[tokio::test]
async fn sockets_that_lead_out_are_hidden() {
    let mut site = Site::new(BackendChoice::Bubblewrap);
    let _listeners = ["state/s", "home/agent", "work/s"].map(|path| UnixListener::bind(site.at(path)).unwrap());
    site.env.insert("SSH_AUTH_SOCK".into(), site.at("home/agent").to_str().unwrap().into());
    for (path, reachable) in [("../state/s", false), ("../home/agent", false), ("s", true)] {
        let script = format!("/usr/bin/python3 -c 'import socket; socket.socket(socket.AF_UNIX).connect(\"{path}\")'");
        assert_eq!(site.succeeds(&site.policy(Mode::Development), &script).await, reachable, "{path}");
    }
}

#[tokio::test]
async fn what_runs_later_stays_read_only_as_the_repository_changes() {
    let site = Site::new(BackendChoice::Bubblewrap);
    let (policy, user) = (site.policy(Mode::Development), site.policy(Mode::Unconfined));
    let mut created = site.run(&policy, "git init -q && mkdir .kioku").await.created_guarded;
    created.sort();
    assert_eq!(created, [site.at("work/.git"), site.at("work/.kioku")]);
    for _ in 0..2 {
        for script in
            ["echo >> .git/config", "echo > .git/hooks/pre-commit", "echo > .kioku/config.toml", "mv .git old"]
        {
            assert!(!site.succeeds(&policy, script).await, "{script}");
        }
        // Git replaces the file, which takes the mount on it away. Twice, so that its inode number can come back.
        site.output(&user, "git config user.name A && git config user.name B").await;
    }
    site.output(&policy.with_writes([site.at("work/.git/hooks")]), "echo > .git/hooks/pre-commit").await;
}
