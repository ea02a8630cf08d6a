//! Real development tools, offline, in the `development` sandbox.

use super::*;

on_both_back_ends!(
    git_commits_and_never_waits_for_an_editor,
    a_worktree_commits_to_its_shared_folder,
    cargo,
    npm,
    python,
    go
);

const GIT_USER: &str = "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n";

/// Finds the tools where the person running the tests has them.
fn with_own_tools(mut site: Site) -> Site {
    site.env.insert("PATH".into(), std::env::var("PATH").unwrap());
    let rustup = std::env::var("RUSTUP_HOME").unwrap_or_else(|_| format!("{}/.rustup", std::env::var("HOME").unwrap()));
    site.env.insert("RUSTUP_HOME".into(), rustup);
    site.env.extend(std::env::var("RUSTUP_TOOLCHAIN").map(|name| ("RUSTUP_TOOLCHAIN".into(), name)));
    site
}

async fn git_commits_and_never_waits_for_an_editor(mut site: Site) {
    site.file("home/.gitconfig", GIT_USER);
    site.env.extend(["EDITOR", "GIT_EDITOR"].map(|name| (name.into(), "sleep 600;".into())));
    let policy = site.policy(Mode::Development);
    site.output(&policy, "git init -q").await;
    site.output(&policy, "echo 1 > a; git add a; git commit -qm one; git branch side; echo 2 > a; git commit -qam two")
        .await;
    assert!(!site.succeeds(&policy, "git switch -q side; echo 3 > a; git commit -a").await);
    let script = "git commit -qam three; git rebase main; echo 4 > a; git add a; git rebase --continue";
    site.output(&policy, script).await;
    assert_eq!(site.output(&policy, "git log --format=%s").await, "three\ntwo\none\n");
}

async fn a_worktree_commits_to_its_shared_folder(site: Site) {
    site.file("home/.gitconfig", GIT_USER);
    let script = "git init -q; git commit -qm one --allow-empty; git worktree add -q ../state/tree";
    site.output(&site.policy(Mode::Unconfined), script).await;
    let places = Places { workspace: site.at("state/tree"), read: vec![site.at("home/.gitconfig")], ..site.places() };
    let policy = Policy::for_agent(&places, Mode::Protected);
    assert_eq!(
        site.output(&policy, "echo > a; git add a; git commit -qm two; git log --format=%s").await,
        "two\none\n"
    );
    let guarded = !site.succeeds(&policy, "git config core.pager x || echo >> .git").await;
    assert_eq!(guarded, site.choice == BackendChoice::Bubblewrap);
}

async fn cargo(site: Site) {
    let site = with_own_tools(site);
    site.file("work/Cargo.toml", "[package]\nname = \"demo\"\nedition = \"2021\"\n[workspace]\n");
    site.file("work/src/main.rs", "fn main() { println!(\"built\"); }");
    assert_eq!(site.output(&site.policy(Mode::Development), "cargo run -q --offline").await, "built\n");
}

async fn npm(site: Site) {
    let site = with_own_tools(site);
    site.file("work/package.json", r#"{"scripts": {"test": "node -p \"require('dep')\""}}"#);
    site.file("work/dep/package.json", r#"{"name": "dep", "version": "1.0.0"}"#);
    site.file("work/dep/index.js", "module.exports = 'installed'");
    let script = "export npm_config_offline=true npm_config_update_notifier=false; npm i -s --install-links ./dep && npm test -s";
    assert_eq!(site.output(&site.policy(Mode::Development), script).await, "installed\n");
    assert!(site.at("home/.npm/_cacache").is_dir());
}

async fn python(site: Site) {
    site.file(
        "work/test_venv.py",
        "import pathlib\ndef test_it(tmp_path):\n    assert pathlib.Path('venv/bin/pip').exists()\n",
    );
    // Making the environment runs a real `pip install`, of pip's own wheel.
    let script = "/usr/bin/python3 -m venv --system-site-packages venv && venv/bin/python -m pytest -q test_venv.py";
    assert!(site.output(&site.policy(Mode::Development), script).await.contains("1 passed"));
}

async fn go(site: Site) {
    let site = with_own_tools(site);
    site.file("work/go.mod", "module demo\ngo 1.18\n");
    site.file("work/main.go", "package main\nfunc main() { println(\"built\") }\n");
    let script = "GOPROXY=off GOTOOLCHAIN=local go run .";
    assert_eq!(site.output(&site.policy(Mode::Development), script).await, "built\n");
    assert!(site.at("home/.cache/go-build/README").exists());
}
