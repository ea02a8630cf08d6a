//! `/plan --deep`.

use kioku_test_support::*;
use serde_json::json;

use super::*;
use crate::planning::report;
use crate::support::*;

#[test]
fn the_terminal_client_redraws_the_tree() {
    let (model, gate) = (ScriptedModel::respond(report), Gate::new());
    model.push(says(json!({"summary": "Split.", "subproblems": ["limits", "errors"]}).to_string()));
    model.extend([(); 2].map(|()| says(r#"{"summary": "Fine."}"#).held(&gate)));
    let home = TestHome::new(&model);
    let terminal = start(&home);
    terminal.resize(60, 100);
    terminal.send_line("/plan --deep raise the limit");
    terminal.wait_for("● errors");
    model.wait_for_request(2);
    gate.open();
    terminal.wait_for("makes this a task");
    assert_contains(terminal.screen(), "└─ ✓ errors");
    assert!(!terminal.screen().contains("● errors"));
}
