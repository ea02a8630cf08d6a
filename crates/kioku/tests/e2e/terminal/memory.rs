//! Candidates above the composer, and `/memory`.

use kioku_test_support::*;

use super::{start, wait_until_gone};

#[test]
fn one_key_decides_a_candidate_while_work_and_typing_go_on() {
    let proposes = |text: &str| calls("memory", json!({ "text": text, "quote": "we deploy on Tuesdays" }));
    let (long, gate) = (format!("Deploys are {}slow", "very ".repeat(100)), Gate::new());
    let steps =
        [proposes("Deploy day is Tuesday"), proposes("Fridays are calm"), proposes(&long), says("Heard.").held(&gate)];
    let model = ScriptedModel::start(steps);
    let home = TestHome::new(&model).with_env("VISUAL", "sed -i s/Tuesday/Monday/");
    let listed = |arguments: &[&str]| home.kioku([&["memory", "list", "--json"], arguments].concat()).success().json();
    let terminal = start(&home);

    terminal.send_line("we deploy on Tuesdays");
    terminal.wait_for("Remember this? (1 of 3) · alt-y");
    terminal.send("yn draft\x1by");
    terminal.wait_for("Remember this? (1 of 2) · alt-y");
    terminal.wait_for("yn draft");
    terminal.send("\x1bn");
    terminal.wait_for("alt-m to read it all");
    terminal.send("\x1by");
    terminal.wait_for("from you, in #main: \"we deploy on Tuesdays\"");
    terminal.send("d");
    eventually(|| listed(&["--pending"]) == json!([]));
    wait_until_gone(&terminal, "Remember this?");
    gate.open();
    terminal.wait_for("Heard.");
    let saved = listed(&[]);
    assert_eq!((saved.as_array().unwrap().len(), &saved[0]["text"]), (1, &json!("Deploy day is Tuesday")));

    terminal.send("\x15");
    for (keys, shown) in [("e", "Saved revision 2"), ("w", "Earlier: Revision 1"), ("f", "for good")] {
        terminal.send_line("/memory");
        terminal.wait_for("[unchecked] Deploy day");
        terminal.send("\r");
        terminal.wait_for("Why   Forget");
        terminal.send(keys);
        terminal.wait_for(shown);
        assert_eq!(listed(&[])[0]["text"], "Deploy day is Monday");
    }
    terminal.send_line("yes");
    terminal.wait_for("Forgot ");
    assert_eq!(listed(&[]), json!([]));
}
