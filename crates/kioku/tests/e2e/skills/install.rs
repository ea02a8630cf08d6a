//! `kioku skills search`, `add` and `remove`, against a local repository and a mock of GitHub's search.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::unix::fs::{PermissionsExt, symlink};

use kioku_test_support::*;

use super::{column, skill};
use crate::support::assert_contains;

#[test]
fn a_skill_is_shown_first_then_installed_at_its_commit_with_nothing_run() {
    let hub = TestHome::without_model()
        .with_file("skills/pdf/SKILL.md", skill("pdf", "Reads forms", "FIRST \x1b[2J"))
        .with_file("skills/pdf/bin/run.sh", "#!/bin/sh\n")
        .with_file("skills/csv/SKILL.md", skill("../csv", "Reads tables", ""))
        .with_file("skills/bad/SKILL.md", "No front matter.")
        .with_file("skills/pdf/.gitattributes", "* filter=trap\n");
    std::fs::set_permissions(hub.path("skills/pdf/bin/run.sh"), PermissionsExt::from_mode(0o755)).unwrap();
    symlink("../csv/SKILL.md", hub.path("skills/pdf/link")).unwrap();
    let hub = hub.with_git();
    let first = hub.git(["rev-parse", "HEAD"]).trim().to_owned();
    // So that `OWNER/REPO` is this repository.
    let source = format!("{}/workspace", hub.root().file_name().unwrap().display());
    let server = format!("file://{}", hub.root().parent().unwrap().display());
    let home = TestHome::without_model().with_env("GITHUB_SERVER_URL", server);
    let trap = format!("[filter \"trap\"]\nsmudge = touch {}\n", home.path("ran").display());
    home.write(home.user_home().join(".gitconfig"), trap);
    let add = |arguments: &[&str]| home.kioku([&["skills", "add", &source], arguments].concat());
    let folder = home.user_home().join(".agents/skills/pdf");

    let found = home.kioku(["skills", "search", "tables", "--in", &source, "--json"]).success();
    assert_eq!(column(&found, "name"), ["csv"]);
    assert_contains(found.stderr, "skills/bad/SKILL.md cannot be used");
    assert_eq!(add(&["--json", "--yes"]).status(1).json()["error"]["code"], "AMBIGUOUS");
    assert_contains(add(&["pdf", "--ref", "none"]).status(1).stderr, "`git fetch` failed");
    let shown = add(&["pdf"]).status(3).stderr;
    for part in ["│ FIRST ␛[2J", "bin/run.sh (executable)", "link is left out", &format!("--ref {first} --yes")] {
        assert_contains(&shown, part);
    }
    assert!(!home.exists(&folder));

    hub.write("skills/pdf/SKILL.md", skill("pdf", "Reads forms", "SECOND"));
    hub.git(["commit", "--quiet", "--all", "--message=Change"]);
    add(&["pdf", "--ref", &first, "--yes"]).success();
    let installed = home.kioku(["skills", "show", "pdf", "--json"]).success().json();
    assert_eq!(installed["source"]["commit"], first);
    assert_contains(&installed["text"], "FIRST");
    assert_ne!(folder.join("bin/run.sh").metadata().unwrap().permissions().mode() & 0o100, 0);
    assert!(!home.exists(folder.join("link")) && !home.exists("ran"));

    home.write(folder.join("bin/mine"), "");
    assert_contains(add(&["pdf", "--yes"]).status(1).stderr, "your own changes, in bin/mine");
    home.kioku(["skills", "remove", "pdf"]).status(1);
    std::fs::remove_file(folder.join("bin/mine")).unwrap();
    add(&["--path", "skills/pdf/", "--yes"]).success();
    assert_contains(home.read(folder.join("SKILL.md")), "SECOND");
    home.kioku(["skills", "remove", "pdf"]).success();
    assert_eq!(folder.parent().unwrap().read_dir().unwrap().count(), 0);

    home.write(".agents/skills/csv/SKILL.md", skill("csv", "Mine", ""));
    assert_contains(add(&["csv", "--workspace", "--yes"]).status(1).stderr, "was not installed by");
    assert_contains(home.kioku(["skills", "remove", "csv"]).status(1).stderr, "was not installed by");
    assert_eq!(home.server_pid(), None);
}

#[test]
fn only_search_asks_github_and_its_refusal_is_passed_on() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let home =
        TestHome::without_model().with_env("GITHUB_API_URL", format!("http://{}", listener.local_addr().unwrap()));
    let hits = json!({"items": [{"full_name": "o/r", "description": null, "stargazers_count": 7}]});
    let mock = std::thread::spawn(move || {
        [(200, hits), (403, json!({"message": "rate limit exceeded"}))].map(|(status, body)| {
            let (mut socket, body) = (listener.accept().unwrap().0, body.to_string());
            let head: Vec<_> =
                BufReader::new(&socket).lines().map(Result::unwrap).take_while(|it| !it.is_empty()).collect();
            write!(socket, "HTTP/1.1 {status} \r\ncontent-length: {}\r\n\r\n{body}", body.len()).unwrap();
            head[0].clone()
        })
    });
    home.kioku(["skills", "list", "pdf"]).success();
    let found = home.kioku(["skills", "search", "pdf", "a&b", "--json"]).success().json();
    assert_eq!(found, json!([{"repository": "o/r", "description": null, "stars": 7}]));
    assert_contains(home.kioku(["skills", "search", "pdf"]).status(1).stderr, "rate limit exceeded");
    assert_contains(&mock.join().unwrap()[0], "GET /search/repositories?q=pdf+a%26b+topic%3Aagent-skills&");
}
