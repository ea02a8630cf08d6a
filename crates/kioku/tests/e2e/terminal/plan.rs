//! Approving a plan, and following the task that comes of it.

use kioku_test_support::*;

use super::*;
use crate::cast::Cast;
use crate::support::*;

const RIGHT: &str = "\x1b[C";
const TAKES_KEYS: &str = "or type a reply";

#[test]
fn a_plan_is_answered_edited_and_approved_and_its_task_shows() {
    let gate = Gate::new();
    let task = calls("task", json!({"goal": "Make it", "check": {"command": "ls", "matches": "made"}}));
    let model = ScriptedModel::start([says("Use spaces."), says("Use tabs."), task, shell("touch made").held(&gate)]);
    model.push(says("Made."));
    let home = TestHome::new(&model).with_env("VISUAL", "sed -i s/tabs/both/");
    let terminal = start(&home);
    terminal.send_line("/plan indent it");
    terminal.wait_for(TAKES_KEYS);
    terminal.send("and tabs");
    terminal.wait_for("and tabs");
    terminal.send(key::ENTER);
    terminal.wait_for("│ Use tabs.");
    terminal.wait_for(TAKES_KEYS);
    terminal.send(RIGHT);
    terminal.wait_for("› Edit");
    terminal.send(key::ENTER);
    terminal.wait_for("│ Use both.");
    terminal.wait_for(TAKES_KEYS);
    assert_eq!(home.kioku(["agent", "set", "ada", "--json"]).json()["stance"], "plan");
    terminal.send(key::ENTER);

    terminal.wait_for("Goal: Make it");
    terminal.wait_for("task working, 0/1 verified");
    assert_contains(model.request(2).user_texts().concat(), "Implement this version:\n\nUse both.");
    open(&home, 30, 100).wait_for("task working, 0/1 verified");
    gate.open();
    terminal.wait_for("task done, 1/1 verified");
}

#[test]
fn words_said_while_a_child_works_are_not_offered_as_the_plan() {
    let (cast, [waiting, report, plan]) = (Cast::new(""), [(); 3].map(|()| Gate::new()));
    let delegate = calls("delegate", json!({ "task": "Look around.", "handle": "kid" }));
    cast.script("ada", [delegate, says("Waiting.").held(&waiting), says("Use tabs.").held(&plan)]);
    cast.script("kid", [says("It has tabs.").held(&report)]);
    let terminal = start(&cast);
    terminal.send_line("/plan indent it");
    terminal.wait_for("@kid");
    waiting.open();
    terminal.wait_for("Waiting.");
    wait_until_gone(&terminal, "esc to interrupt");
    assert!(!terminal.screen().contains("Approve"), "{}", terminal.screen());

    report.open();
    terminal.wait_for("It has tabs.");
    terminal.wait_until("an idle child", |screen| !screen.rows(0, 20).any(|row| row.contains("@kid")));
    plan.open();
    terminal.wait_for("Approve");
}
