//! Where servers come from: the commands, a repository and other programs.

use super::*;

fn listed(home: &TestHome) -> Value {
    home.kioku(["mcp", "list", "--json"]).success().json()
}

#[test]
fn adding_and_removing_leave_the_rest_of_the_file_alone() {
    let home = TestHome::without_model();
    let before = "# Mine.\r\nmode = \"protected\"\r\n";
    home.write(home.config_file(), before);
    home.kioku(["mcp", "add", "a_b", "-e", "K=v", "--", "npx", "-y", "it's \"x\""]).success();
    assert_eq!(listed(&home)[0]["args"], json!(["-y", "it's \"x\""]));
    assert_contains(home.kioku(["mcp", "add", "a_b", "other"]).status(1).stderr, "already");
    assert_contains(home.kioku(["mcp", "add", "A-B", "other"]).status(2).stderr, "one name in Lisp");
    assert_contains(home.kioku(["mcp", "add", "a b", "other"]).status(2).stderr, "`a-b`");
    assert_contains(home.kioku(["mcp", "add", "c", "ftp://127.0.0.1"]).status(2).stderr, "http://");
    assert_contains(home.kioku(["mcp", "remove", "ab"]).status(1).stderr, "a_b");
    home.kioku(["mcp", "remove", "a_b"]).success();
    assert_eq!(home.read(home.config_file()), before);
    assert_eq!(home.server_pid(), None);
}

#[test]
fn a_repositorys_servers_apply_only_as_they_were_trusted() {
    let servers = json!({ "mcpServers": {
        "my toy": { "command": "python3", "args": ["${SCRIPT}", "${KIND:-many}"] },
        "old": { "type": "sse", "url": "http://127.0.0.1/sse" },
    }});
    let saved = format!("\u{feff}{servers:#}").replace('\n', "\r\n");
    let home = TestHome::without_model().with_file("server.py", SCRIPTED).with_file(".mcp.json", &saved);
    assert_contains(home.kioku(["mcp", "list", "--check"]).success().stderr, ".mcp.json is not trusted");
    home.kioku(["trust"]).success();
    let unset = home.kioku(["mcp", "list", "--check"]).status(1);
    assert_contains(unset.stdout, "SCRIPT is not set");
    assert_contains(unset.stderr, "transport sse");
    assert_eq!(times(&home, "initialize"), 0);

    let home = home.with_env("SCRIPT", "server.py").with_config("mcp.servers.my-toy.enabled_tools = ['tool_7']");
    let toy = &home.kioku(["mcp", "list", "--check", "--json"]).success().json()[0];
    assert_eq!((&toy["source"], &toy["tools"]), (&json!("repository"), &json!(["tool_7"])));

    home.write(".mcp.json", saved + "}");
    assert_eq!(listed(&home)[0]["enabled"], false);
    assert_contains(home.kioku(["trust"]).status(2).stderr, ".mcp.json is not JSON");
}

#[test]
fn the_servers_of_claude_code_and_codex_are_imported_once() {
    let home = TestHome::without_model();
    let claude = json!({
        "mcpServers": {
            "docs": { "type": "http", "url": "http://127.0.0.1/mcp", "headers": { "X-Key": "${KEY}" } },
            "broken": { "command": ["a"] },
        },
        "projects": {
            home.workspace().to_str().unwrap(): { "mcpServers": { "here": { "command": "here", "env": { "PORT": 1 } } } },
            "/elsewhere": { "mcpServers": { "there": { "command": "there" } } },
        },
    });
    home.write(home.user_home().join(".claude.json"), claude.to_string());
    let codex = "[mcp_servers.docs]\ncommand = 'twin'\n[mcp_servers.db]\nurl = 'http://127.0.0.1/db'\n\
                 bearer_token_env_var = 'DB'\ntool_timeout_sec = 1.5\nenabled = false";
    home.write(home.user_home().join(".codex/config.toml"), codex);

    let report = home.kioku(["mcp", "import", "--json"]).success().json();
    assert_eq!(report["imported"], json!(["here", "docs", "db"]));
    assert_contains(&report["skipped"][0], "wrong type at `command`");
    let saved = home.read(home.config_file());
    for line in ["PORT = \"1\"", "X-Key = \"${KEY}\"", "bearer_token_env = \"DB\"", "timeout_s = 2", "enabled = false"]
    {
        assert_contains(&saved, line);
    }
    assert_eq!(home.kioku(["mcp", "import", "--json"]).success().json()["imported"], json!([]));
    assert!(home.kioku(["mcp", "import"]).success().stdout.starts_with("Imported none.\n"));
    assert_eq!(home.read(home.config_file()), saved);
}
