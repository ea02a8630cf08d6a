//! Roles, and the account of model calls.

use kioku_test_support::{ScriptedModel, TestHome, calls, http_error, says};
use serde_json::json;

#[test]
fn usage_sums_what_was_reported_and_keeps_the_rest_unknown() {
    let steps =
        [says("a").usage(1000, 400, 10), says("b").without_usage(), says("c").without_usage(), http_error(400, "no")];
    let model = ScriptedModel::start(steps);
    let home = TestHome::new(&model);
    assert!(home.kioku(["usage"]).success().stdout.contains("No model was called"));
    for channel in ["one", "one", "two"] {
        home.kioku(["exec", "--channel", channel, "hi"]).success();
    }
    home.kioku(["exec", "--channel", "two", "hi"]);

    let report = home.kioku(["usage", "--json"]).json();
    let unknown = json!({"input": 3, "cached": 3, "output": 3, "cost": 4});
    let total = json!({"calls": 4, "input": 1000, "cached": 400, "output": 10, "cost": null, "unknown": unknown});
    assert_eq!(report["total"], total);
    assert_eq!(json!([report["by_purpose"][0]["name"], report["by_purpose"][0]["calls"]]), json!(["turn", 4]));
    let two = &report["by_channel"][1];
    assert_eq!(json!([two["name"], two["calls"], two["input"]]), json!(["two", 2, null]));
    assert_eq!(home.kioku(["usage", "--json", "--channel", "two"]).json()["total"]["calls"], 2);
    let text = home.kioku(["usage"]).success().stdout;
    assert!(text.contains("1000+") && text.contains("(40%)") && text.contains("A + marks"), "{text}");
    let without_sums = home.kioku(["usage", "--channel", "two"]).success().stdout;
    assert!(!without_sums.contains('+') && without_sums.contains("Prices go under"), "{without_sums}");
}

#[test]
fn a_child_takes_the_model_of_its_role() {
    let model = ScriptedModel::respond(|request| match request.call_ids().is_empty() && request.model() != "small" {
        true => calls("delegate", json!({"task": "look around"})),
        false => says("done"),
    });
    let provider = format!("[providers.other]\nbase_url = {:?}\n", model.base_url());
    let home = TestHome::new(&model).with_config(&format!("{provider}[roles]\nchild = 'other/small'"));
    home.kioku(["exec", "go"]).success();
    let child = model.requests().into_iter().find(|request| request.model() == "small").unwrap();
    assert!(child.last_user_text().contains("look around"));

    home.configure("[roles]\nplan = 'nowhere/big'");
    assert!(home.kioku(["exec", "go"]).stderr.contains("unknown provider \"nowhere\""));
}
