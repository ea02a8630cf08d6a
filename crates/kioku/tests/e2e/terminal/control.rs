//! Steering, interrupting, stances, questions and rewind.

use kioku_test_support::*;

use super::*;
use crate::support::*;

const ESC: &str = "\x1b";
const SHIFT_TAB: &str = "\x1b[Z";
const CTRL_Q: &str = "\x11";
const TAKES_KEYS: &str = "esc to hide";

fn type_then(terminal: &Terminal, text: &str, key: &str) {
    terminal.send(text);
    terminal.wait_for(text);
    terminal.send(key);
}

#[test]
fn messages_wait_in_sight_and_esc_keeps_the_partial_reply() {
    let gate = Gate::new();
    let model = ScriptedModel::start([shell("true").held(&gate), says("Halfway through it").stall(), says("Resumed.")]);
    let home = TestHome::new(&model);
    let terminal = start(&home);
    type_then(&terminal, "begin", key::ENTER);
    model.wait_for_request(0);
    type_then(&terminal, "use tabs", key::ENTER);
    terminal.wait_for("at the next step: use tabs");
    type_then(&terminal, "then tidy", key::TAB);
    terminal.wait_for("after this turn: then tidy");
    gate.open();
    let steered = model.wait_for_request(1).user_texts().concat();
    assert!(steered.contains("use tabs") && !steered.contains("then tidy"));
    wait_until_gone(&terminal, "at the next step");

    terminal.wait_for("Half");
    terminal.send(ESC);
    terminal.wait_for("with your next message: then tidy");
    type_then(&terminal, "carry on", key::ENTER);
    terminal.wait_for("Resumed.");
    assert!(model.request(2).assistant_texts().concat().contains("Half"));
    assert_contains(model.request(2).last_user_text(), "then tidy");
    wait_until_gone(&terminal, "with your next message");
}

#[test]
fn an_edit_is_shown_in_full_hidden_and_answered_in_another_terminal() {
    let content: String = (1..=80).map(|number| format!("row {number}\x1b[2J\n")).collect();
    let model = ScriptedModel::start([calls("write", json!({"path": "list", "content": content})), says("Written.")]);
    let home = TestHome::new(&model);
    let terminal = start(&home);
    for stance in ["plan", "ask-before-edits"] {
        terminal.send(SHIFT_TAB);
        eventually(|| home.kioku(["agent", "set", "ada", "--json"]).json()["stance"] == stance);
        terminal.wait_for(&format!("{stance}: "));
    }
    type_then(&terminal, "make a list", key::ENTER);
    terminal.wait_for(TAKES_KEYS);
    terminal.wait_for("│ +row 1␛[2J");
    terminal.send("\x1b[F");
    terminal.wait_for("│ +row 80␛[2J");
    terminal.send(ESC);
    terminal.wait_for("1 question waiting");
    terminal.send(CTRL_Q);
    terminal.wait_for(TAKES_KEYS);

    let late = open(&home, 10, 40);
    late.wait_for(TAKES_KEYS);
    assert_contains(late.screen(), "› Yes   No");
    assert!(!home.exists("list"));
    late.send("y\r");
    wait_until_gone(&terminal, "@ada asks");
    terminal.wait_for("Written.");
    assert_eq!(home.read("list"), content);
}

#[test]
fn ask_takes_a_choice_or_other_words_and_always_is_remembered() {
    let ask = |question| calls("ask", json!({"question": question, "choices": ["Tabs", "Spaces"]}));
    let outside = calls("exec", json!({"command": "touch out", "escalate": "it must"}));
    let model =
        ScriptedModel::start([ask("Indent?"), ask("Sure?"), outside, says("Noted."), ask("Well?"), says("Alone.")]);
    let home = TestHome::new(&model);
    let terminal = start(&home);
    type_then(&terminal, "set it up", key::ENTER);
    terminal.wait_for("› 1. Tabs");
    terminal.send("2");
    terminal.wait_for("› 2. Spaces");
    terminal.send(key::ENTER);
    terminal.wait_for("│ Sure?");
    terminal.wait_for(TAKES_KEYS);
    type_then(&terminal, "2 of them", key::ENTER);
    terminal.wait_for("│ $ touch out");
    terminal.wait_for("› Yes   No   Always");
    terminal.send("a");
    terminal.wait_for("› Always");
    terminal.send(key::ENTER);
    terminal.wait_for("Noted.");
    terminal.wait_for("→ Spaces");
    assert_eq!(results(&model)[..2], [json!({"answer": "Spaces"}), json!({"answer": "2 of them"})]);
    assert_contains(home.kioku(["approvals", "list"]).success().stdout, "touch");

    home.kioku(["exec", "unattended"]).success();
    assert_eq!(model.last_request().last_tool_result()["status"], "unavailable");
}

#[test]
fn a_message_typed_over_an_approval_does_not_answer_it() {
    let outside = calls("exec", json!({"command": "touch out", "escalate": "it must"}));
    let model = ScriptedModel::start([outside, says("Left alone.")]);
    let home = TestHome::new(&model);
    let terminal = start(&home);
    type_then(&terminal, "set it up", key::ENTER);
    terminal.wait_for(TAKES_KEYS);
    terminal.send("also, why not inside?");
    terminal.wait_for("ctrl-q to answer");
    terminal.wait_for("also, why not inside?");
    terminal.send(key::ENTER);
    terminal.wait_for("Write a message");

    terminal.wait_for(TAKES_KEYS);
    type_then(&terminal, "half a thought", CTRL_Q);
    terminal.wait_for(TAKES_KEYS);
    terminal.send("no\r");
    terminal.wait_for("Left alone.");
    assert!(!home.exists("out"));
    assert_contains(model.last_request().last_user_text(), "also, why not inside?");
    assert_contains(terminal.screen(), "half a thought");
    assert_eq!(home.kioku(["approvals", "list", "--json"]).success().json(), json!([]));
}

#[test]
fn a_stance_taken_during_a_reply_holds_for_its_calls() {
    let gate = Gate::new();
    let write = calls("write", json!({"path": "notes", "content": "new\n"}));
    let model = ScriptedModel::start([write.held(&gate), says("Only looked.")]);
    let home = TestHome::new(&model);
    let terminal = start(&home);
    type_then(&terminal, "begin", key::ENTER);
    model.wait_for_request(0);
    terminal.send(SHIFT_TAB);
    terminal.wait_for("plan: only reads");
    gate.open();
    terminal.wait_for("Only looked.");
    assert!(!home.exists("notes"));
}

#[test]
fn esc_esc_rewinds_with_the_files_and_other_terminals_follow() {
    let write = calls("write", json!({"path": "notes", "content": "new\n"}));
    let model = ScriptedModel::start([says("A plan."), write, says("Regrettable."), says("Better.")]);
    let home = TestHome::new(&model);
    let (terminal, other) = (start(&home), open(&home, 24, 80));
    type_then(&terminal, "/plan think first", key::ENTER);
    terminal.wait_for("A plan.");
    assert_contains(model.request(0).user_texts().concat(), "Plan mode");
    type_then(&terminal, "/mode nor", key::ENTER);
    terminal.wait_for("normal: ");
    home.kioku(["send", "main", "try this", "--wait"]).success();
    other.wait_for("Regrettable.");

    terminal.send(ESC);
    terminal.wait_for("esc again to rewind");
    terminal.send(ESC);
    terminal.wait_for("Rewind to before");
    terminal.send(key::ENTER);
    terminal.wait_for("remove   notes");
    terminal.send("r");
    for terminal in [&terminal, &other] {
        terminal.wait_for("kept in #main-rewound");
        wait_until_gone(terminal, "Regrettable.");
    }
    assert!(!home.exists("notes") && !other.screen().contains("try this"));
    terminal.wait_for("try this");
    type_then(&terminal, " instead", key::ENTER);
    other.wait_for("Better.");
    assert_contains(model.last_request().last_user_text(), "try this instead");
    assert_eq!(model.last_request().assistant_texts(), ["A plan."]);
}
