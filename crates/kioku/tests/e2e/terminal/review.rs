//! `/review` and its list of findings.

use kioku_test_support::{ScriptedModel, TestHome, key, says};

use super::start;
use crate::review::{finding, finds};
use crate::support::assert_contains;

#[test]
fn one_key_hands_a_finding_to_the_agent() {
    let findings = [finding("high", "a.py", 1, "one", "First flaw"), finding("low", "a.py", 2, "two", "Second flaw")];
    let model = ScriptedModel::start([finds(&findings), says("Mended.")]);
    let home = TestHome::new(&model).with_git().with_file("a.py", "one()\ntwo()\n");
    let terminal = start(&home);
    super::staff(&home, "other", "bob");

    terminal.send_line("/review --untracked");
    terminal.wait_for("enter hands it to the agent");
    terminal.send(key::UP);
    terminal.wait_for("› a.py:2: low: Second flaw");
    home.write("a.py", "two()\n");
    terminal.send(key::ENTER);
    terminal.wait_for("Mended.");
    let told = model.last_request().user_texts().concat();
    assert_contains(&told, "The file has changed since it was reviewed.\n\n> low: Second flaw\n");
    assert_eq!((model.request_count(), told.contains("First flaw")), (2, false));

    terminal.send_line("/review --show");
    terminal.wait_for("› a.py:1: high: First flaw (stale)");
}
