//! `kioku rewind`.

use kioku_test_support::*;

use crate::settings::home_with_agent;
use crate::support::*;

fn history(home: &TestHome, channel: &str) -> Vec<String> {
    let messages = home.kioku(["channel", "history", channel, "--json"]).success().json();
    let line = |message: &Value| format!("{} {}", message["seq"], message["text"].as_str().unwrap());
    messages.as_array().unwrap().iter().map(line).collect()
}

fn say(home: &TestHome, channel: &str, text: &str) {
    home.kioku(["send", channel, text, "--wait"]).success();
}

fn write(content: &str) -> Step {
    calls("write", json!({"path": "notes", "content": content}))
}

#[test]
fn the_context_and_the_files_go_back_and_the_branch_goes_on() {
    let model = ScriptedModel::start([write("one\n"), says("A."), write("two\n"), shell("touch made"), says("B.")]);
    let home = home_with_agent(&model);
    say(&home, "work", "first");
    say(&home, "work", "second");
    assert_eq!(home.kioku(["rewind", "work"]).success().stdout, "1  first\n3  second\n");
    home.kioku(["rewind", "work", "2"]).status(2);
    home.kioku(["rewind", "work", "9"]).status(1);
    assert_contains(home.kioku(["rewind", "work", "3", "--dry-run"]).success().stdout, "remove   made");

    home.write("notes", "mine\n");
    assert_contains(home.kioku(["rewind", "work", "3", "--files"]).status(1).stderr, "nothing was rewound");
    assert!(home.exists("made") && history(&home, "work").len() == 4);
    assert_eq!(stored_texts(&home, "SELECT item FROM context WHERE item LIKE '%second%'").len(), 1);

    home.write("notes", "two\n");
    let rewound = home.kioku(["rewind", "work", "3", "--files", "--json"]).success().json();
    assert_eq!((&rewound["text"], &rewound["branch"]), (&json!("second"), &json!("work-rewound")));
    assert_eq!((home.read("notes").as_str(), home.exists("made")), ("one\n", false));
    assert_eq!(history(&home, "work"), ["1 first", "2 A."]);
    assert_eq!(history(&home, "work-rewound"), ["1 second", "2 B."]);
    let archived =
        "SELECT c.name FROM channels c JOIN channels p ON p.id = c.parent WHERE c.archived AND p.name = 'work'";
    assert_eq!(stored_texts(&home, archived), ["work-rewound"]);

    model.extend([says("C."), says("D."), says("ready")]);
    say(&home, "work", "third");
    let trunk = model.last_request();
    assert!(trunk.extends(&model.request(1)) && !trunk.user_texts().concat().contains("second"));
    assert_eq!(trunk.tool_results().len(), 1);
    say(&home, "work-rewound", "go on");
    assert!(model.last_request().extends(&model.request(4)));
    assert_contains(model.last_request().user_texts().concat(), "undid the changes");
    assert_contains(home.kioku(["doctor", "--repair"]).stdout, "nothing to mend");
    assert_contains(home.kioku(["doctor", "--repair"]).stdout, "valid");
}

#[test]
fn a_message_that_steered_goes_back_to_where_it_was_read() {
    let gate = Gate::new();
    let model = ScriptedModel::start([write("one\n").saying("Before.").held(&gate), write("two\n"), says("Steered.")]);
    model.push(says("Later."));
    let home = home_with_agent(&model);
    let turn = home.spawn(["send", "work", "first", "--wait"]);
    model.wait_for_request(0);
    home.kioku(["send", "work", "queued", "--after-turn"]).success();
    home.kioku(["send", "work", "steer"]).success();
    assert_contains(home.kioku(["rewind", "work", "1"]).status(1).stderr, "@ada is at work");
    gate.open();
    turn.wait().success();
    model.wait_for_request(3);
    eventually(|| home.kioku(["agent", "list", "--json"]).json()[0]["status"] == "idle");

    assert_contains(home.kioku(["rewind", "work", "3", "--dry-run"]).success().stdout, "1 operation");
    home.kioku(["rewind", "work", "3"]).success();
    assert_eq!(history(&home, "work"), ["1 first", "2 queued", "3 Before."]);
    assert_eq!(history(&home, "work-rewound"), ["1 steer", "2 Steered.", "3 Later."]);

    model.extend([write("three\n"), says("Again.")]);
    say(&home, "work", "anew");
    let told = model.request(4).user_texts().concat();
    assert!(told.contains("queued") && told.contains("but not the files") && !told.contains("steer"), "{told}");
    assert_eq!((home.read("notes").as_str(), &results(&model)[1]["error"]["code"]), ("two\n", &json!("STALE_FILE")));
}
