//! Several clients at once, and what each leaves behind.

use kioku_test_support::{ScriptedModel, TestHome, key, says};

use super::{start, wait_until_gone};

#[test]
fn quitting_gives_the_terminal_back() {
    let model = ScriptedModel::start([says("Hello there.")]);
    let home = TestHome::new(&model);
    let mut terminal = start(&home);
    terminal.send_line("hi");
    terminal.wait_for("Hello there.");
    terminal.send(key::CTRL_D);
    wait_until_gone(&terminal, "Hello there.");
    assert_eq!(terminal.wait(), 0);
}
