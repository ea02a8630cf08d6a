//! Slash commands, `!command` and Lisp forms.

use kioku_test_support::{ScriptedModel, Terminal, TestHome, calls, eventually, key, says};
use serde_json::json;

use super::{staff, start, wait_until_gone};

#[track_caller]
fn enter(terminal: &Terminal, line: &str, shown: &str) {
    terminal.send_line(line);
    terminal.wait_for(shown);
}

#[test]
fn the_command_line_works_in_the_channel_in_view() {
    let model =
        ScriptedModel::start([calls("write", json!({ "path": "a.txt", "content": "kiwi\n" })), says("Written.")]);
    let home = TestHome::new(&model);
    let elsewhere = home.outside().canonicalize().unwrap();
    home.kioku(["-C", elsewhere.to_str().unwrap(), "channel", "new", "far"]).success();
    let mut terminal = start(&home);

    terminal.send_line("/resume far");
    terminal.wait_for_title("#far");
    enter(&terminal, "/agent new bob", "Made @bob in #far.");
    enter(&terminal, "/agenda add 'Mend #7'", "Added item 1");
    assert_eq!(home.kioku(["-C", elsewhere.to_str().unwrap(), "agenda", "--json"]).json()[0]["text"], "Mend #7");
    enter(&terminal, "/lisp disable", "#far: off");
    enter(&terminal, "/agents", "idle in #main");
    terminal.send_line("ada");
    terminal.wait_for_title("#main");

    enter(&terminal, "write it", "Written.");
    enter(&terminal, "/diff", "b/a.txt");
    enter(&terminal, "/context", "results of write");
    enter(&terminal, "/undo", "Took back the changes to 1 file");
    assert!(!home.exists("a.txt"));

    enter(&terminal, "/checkpoint create kept", "Made checkpoint kept");
    enter(&terminal, "/checkpoint delete kept", "enter to choose");
    enter(&terminal, "", "declined, so nothing was changed");
    enter(&terminal, "/checkpoint delete kept", "enter to choose");
    enter(&terminal, "yes", "Deleted checkpoint kept");

    enter(&terminal, "/help undo", "Usage: /undo");
    enter(&terminal, "/help", "/help NAME");
    for (line, said) in [("/send main -", "has no standard input"), ("/server run x", "not a slash command")] {
        enter(&terminal, line, said);
    }
    terminal.send(&"\x7f".repeat("/server run x".len()));
    terminal.send_line("/quit");
    assert_eq!(terminal.wait(), 0);
}

#[test]
fn resume_lists_the_channels_of_worktrees_too() {
    let home = TestHome::new(&ScriptedModel::start([])).with_file("notes", "").with_git();
    let terminal = start(&home);
    home.kioku(["channel", "new", "side", "--worktree"]).success();
    enter(&terminal, "/resume", "Resume");
    terminal.send(key::ENTER);
    terminal.wait_for_title("#side");
}

#[test]
fn a_slip_keeps_the_draft_and_a_path_is_a_message() {
    let model = ScriptedModel::start([says("First."), says("Second."), says("Third.")])
        .with_models(json!([{ "id": "model" }, { "id": "other" }]));
    let home = TestHome::new(&model);
    let terminal = start(&home);

    enter(&terminal, "/statsu", "Did you mean /status?");
    enter(&terminal, "\x7f\x7fus --jsno", "unexpected argument '--jsno'");
    enter(&terminal, "\x7f\x7fon", "\"workspace\"");
    enter(&terminal, "/etc/hosts is wrong", "First.");
    enter(&terminal, "(well, maybe)", "Second.");
    assert!(model.request(0).last_user_text().contains("/etc/hosts is wrong"));
    assert!(model.request(1).last_user_text().contains("(well, maybe)"));

    terminal.send_line("/new fresh");
    terminal.wait_for_title("#fresh");
    enter(&terminal, "/effort", "How hard @fresh thinks");
    enter(&terminal, "low", "The effort of @fresh is now low.");
    enter(&terminal, "/model", "scripted/other");
    enter(&terminal, "scripted/other", "The model of @fresh is now scripted/other.");
    home.write("notes.txt", "Indent with tabs.");
    enter(&terminal, "/attach notes.txt", "[file notes.txt]");
    enter(&terminal, "/init", "Third.");
    let request = model.request(2);
    assert_eq!((request.model(), request.assistant_texts().len()), ("other", 0));
    assert!(request.last_user_text().contains("Write AGENTS.md"));
    assert!(request.user_texts().concat().contains("notes.txt"));

    enter(&terminal, "/mode protected", "protected: ");
    terminal.send_line("/clear again");
    terminal.wait_for_title("#again");
    terminal.wait_for("scripted/other low · protected");
}

#[test]
fn markdown_commands_are_expanded_and_nothing_in_them_runs() {
    let model = ScriptedModel::start([says("First."), says("Second."), says("Third.")]);
    let fix = "\u{feff}---\r\ndescription: Mend an issue\r\n---\r\n\r\n!`touch ran` Mend $1.\r\nAll: $ARGUMENTS\r\n";
    let home = TestHome::new(&model)
        .with_file(".claude/commands/git/fix.md", fix)
        .with_file(".claude/commands/broken.md", "---\ndescription: x\n")
        .with_file(".claude/commands/undo.md", "My own undo.");
    let utf16: Vec<u8> = "\u{feff}Greet 記憶.".encode_utf16().flat_map(u16::to_le_bytes).collect();
    home.write(home.user_home().join(".claude/commands/greet.md"), utf16);
    std::os::unix::fs::symlink(home.config_file(), home.path(".claude/commands/leak.md")).unwrap();
    let terminal = start(&home);

    enter(&terminal, "/help git:fix", "Mend an issue");
    enter(&terminal, "/fix #7 soon", "First.");
    enter(&terminal, "/greet warmly", "Second.");
    enter(&terminal, "/project:undo", "Third.");
    for (number, text) in
        ["\n!`touch ran` Mend #7.\nAll: #7 soon\n", "\nGreet 記憶.\n\nwarmly\n", "My own undo."].iter().enumerate()
    {
        assert!(model.request(number).last_user_text().contains(text), "{text}");
    }
    assert!(!home.exists("ran"));
    enter(&terminal, "/help broken", "warning: its front matter has no closing");
    enter(&terminal, "/leak", "links out of the workspace");
}

#[test]
fn the_agent_gets_the_users_commands_and_forms_without_being_woken() {
    let model = ScriptedModel::start([says("Seen.")]);
    let home = TestHome::new(&model);
    let terminal = start(&home);
    let wait_for_last = |state: &str| eventually(|| home.kioku(["log", "--json"]).json()[0]["state"] == state);

    enter(&terminal, "!echo live-$((6*7)); sleep 600", "live-42");
    terminal.send("\x1b");
    wait_for_last("CANCELLED");
    terminal.send_line("!echo made > made.txt");
    wait_for_last("SUCCEEDED");
    enter(&terminal, "/undo", "Took back the changes to 1 file");

    enter(&terminal, "(+ 1000 unknown)", "Lisp is paused");
    enter(&terminal, "use-value", "/restart use-value");
    enter(&terminal, "234", "1234");
    enter(&terminal, "(see above)", "Lisp is paused");
    assert_eq!(model.request_count(), 0);
    enter(&terminal, "send", "Seen.");
    wait_until_gone(&terminal, "Lisp is paused");
    terminal.wait_for("Aborted.");

    let told = model.request(0).user_texts().concat();
    for text in ["sleep 600", "live-42", "(+ 1000 unknown)", "1234", "<message from=\"human\">\n(see above)"] {
        assert!(told.contains(text), "{text} is not in {told}");
    }
}

#[test]
fn diff_shows_the_last_turn_as_a_whole_or_all_that_is_uncommitted() {
    let model = ScriptedModel::start([
        calls("write", json!({ "path": "new.txt", "content": "draft\n" })),
        calls("exec", json!({ "command": "echo final > new.txt" })),
        says("Done."),
    ]);
    let home = TestHome::new(&model).with_file("old.txt", "before\n").with_git();
    staff(&home, "main", "ada");
    assert_eq!(home.kioku(["diff"]).success().stdout, "");
    home.git(["config", "diff.external", "touch ran; true"]);
    home.write("old.txt", "by hand\n");
    home.kioku(["send", "main", "go", "--wait"]).success();

    let new = "--- /dev/null\n+++ b/new.txt\n@@ -0,0 +1 @@\n+final\n";
    assert_eq!(home.kioku(["diff"]).success().stdout, new);
    let all = home.kioku(["diff", "--uncommitted"]).success().stdout;
    assert!(all.contains("-before\n+by hand\n") && all.ends_with(new) && !home.exists("ran"), "{all}");

    let census = home.kioku(["context", "ada", "--json"]).json();
    let part = |kind: &str| census["parts"].as_array().unwrap().iter().find(|part| part["kind"] == kind).unwrap();
    assert_eq!(part("system prompt")["bytes"], model.request(0).system().len());
    assert_eq!((&part("tool calls")["items"], &part("replies")["bytes"]), (&json!(2), &json!("Done.".len())));
}

#[test]
fn a_skill_is_completed_and_sent_with_its_arguments() {
    let model = ScriptedModel::start([says("First."), says("Second.")]);
    let home = TestHome::new(&model)
        .with_file(".agents/skills/ship-it/SKILL.md", "---\ndescription: Sends it out\n---\nShip $ARGUMENTS, keep $1.")
        .with_file(".claude/skills/undo/SKILL.md", "---\ndescription: Mine\n---\nMy own undo.");
    let terminal = start(&home);

    terminal.send("/shi");
    terminal.wait_for("Sends it out");
    terminal.send("\t");
    terminal.wait_for("› /ship-it");
    enter(&terminal, "v2", "First.");
    assert!(model.request(0).last_user_text().contains("\nShip v2, keep $1.\n"));
    enter(&terminal, "/skill:undo gently", "Second.");
    let sent = model.request(1).last_user_text();
    assert!(sent.contains("\ngently\n\nFollow the skill `undo`.") && sent.contains("\nMy own undo.\n"), "{sent}");
    enter(&terminal, "/skills list debugging", "Finding the cause");
}

#[test]
fn the_first_screen_greets_and_completes_files_and_a_slow_command_shows_that_it_runs() {
    let model = ScriptedModel::start([says("Read.")]);
    let home = TestHome::new(&model).with_file("src/parser.rs", "");
    let terminal = home.terminal([""; 0]);
    terminal.wait_for("No channel here yet");
    terminal.wait_for("Describe a task");
    terminal.send("see @pars");
    terminal.wait_for("src/parser.rs");
    terminal.send(key::TAB);
    terminal.wait_for("see src/parser.rs");
    enter(&terminal, "now", "Read.");
    assert!(model.request(0).last_user_text().contains("see src/parser.rs now"));

    enter(&terminal, "!sleep 600", "Running your command");
    terminal.send(key::CTRL_C);
    wait_until_gone(&terminal, "Running your command");
}

#[test]
fn on_the_first_screen_whatever_needs_a_channel_makes_one() {
    let model = ScriptedModel::start([calls("write", json!({"path": "early", "content": ""})), says("A plan.")]);
    let home = TestHome::new(&model);
    let first_screen = |folder: &str| {
        home.write(format!("{folder}/notes"), "");
        let terminal = home.terminal(["-C", folder]);
        terminal.wait_for("No channel here yet");
        terminal
    };
    enter(&first_screen("shell"), "!ls", "notes");
    enter(&first_screen("lisp"), "(* 6 7)", "⇒ 42");
    enter(&first_screen("effort"), "/effort high", "The effort of @effort is now high.");
    enter(&first_screen("recovery"), "/recovery", "No Lisp worker has started here.");

    // Shift-Tab and a message, faster than the server answers.
    let terminal = first_screen("plan");
    terminal.send("\x1b[Z");
    enter(&terminal, "tidy up", "A plan.");
    assert_eq!(home.kioku(["agent", "set", "plan", "--json"]).json()["stance"], "plan");
    assert!(!home.exists("plan/early"));
}
