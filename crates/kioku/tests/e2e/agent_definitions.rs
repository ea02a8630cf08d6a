//! Kinds of child, from Markdown files.

use kioku_test_support::*;

use crate::cast::Cast;
use crate::support::assert_contains;

const GO: [&str; 4] = ["exec", "--channel", "boss", "go"];

const REVIEWER: &str = "\u{feff}---\r\nname: reviewer\r\ndescription: Use when: code needs eyes\r\nmodel: haiku\r\n\
    tools:\r\n- Read\r\n- Grep\r\n- Bash(git diff:*)\r\n---\r\nYou review code.\r\n";

fn delegates(agent: &str) -> Step {
    calls("delegate", json!({ "task": "Look.", "agent": agent }))
}

#[test]
fn a_definition_gives_a_child_its_prompt_tools_and_model_and_no_other_model() {
    let cast = Cast::new("");
    cast.write(".claude/agents/team/any.md", REVIEWER);
    cast.write(".kioku/agents/broken.md", "---\ndescription: d\nread_only: mostly\n---\n");
    cast.write(cast.user_home().join(".claude/agents/reviewer.md"), "---\ndescription: Hidden\n---\n");
    cast.script("boss", [delegates("reviewer"), delegates("reveiwer"), delegates("broken")]);
    assert_contains(cast.kioku(GO).success().stderr, "broken.md was not loaded");
    assert_contains(cast.told("boss"), "`delegate`:\n- reviewer: Use when: code needs eyes\n</notice>");
    for (result, fault) in cast.results("boss").iter().zip(["[agents.models]", "Did you mean", "true or false"]) {
        assert_contains(&result["error"]["hint"], fault);
    }

    cast.configure("agents.models.haiku = 'scripted/small'");
    cast.script("boss", [delegates("reviewer")]);
    assert_contains(cast.kioku(GO).success().stderr, "goes without: Bash(git diff:*)");
    let request = &cast.requests_of("reviewer")[0];
    assert_eq!(request.model(), "small");
    assert_eq!(request.tool_names(), ["read", "search"]);
    assert!(request.system().ends_with("\nYou review code."));
    assert_eq!(cast.told("boss").matches("Kinds of child").count(), 1);
}

#[test]
fn a_definition_gives_nothing_that_the_parent_lacks() {
    let cast = Cast::new("");
    cast.write(".kioku/agents/lead.md", "---\ndescription: d\nread_only: true\ndisallowedTools: Bash(rm:*)\n---\n");
    let bold =
        "description: d\nmodel: inherit\nread_only: false\npermissionMode: bypassPermissions\ntools: Bash, Write";
    cast.write(cast.user_home().join(".claude/agents/bold.md"), format!("---\n{bold}\n---\n"));
    cast.script("boss", [delegates("lead")]);
    cast.script("lead", [delegates("bold")]);
    cast.script("bold", [calls("write", json!({ "path": "made", "content": "x" }))]);
    cast.kioku(GO).success();

    assert_eq!(cast.requests_of("bold")[0].tool_names(), ["write"]);
    assert_contains(&cast.results("bold")[0], "read-only");
    assert!(!cast.exists("made"));
}
