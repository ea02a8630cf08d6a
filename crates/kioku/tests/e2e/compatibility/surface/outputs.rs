//! What `--json` prints: every command is run, and the protocol's types add what only rare outcomes show.

use kioku_protocol::event::EventKind;
use kioku_protocol::{self as protocol, QuestionId, journal, memory, planning, replay, task, turn, undo, world};
use kioku_test_support::*;

use super::Facts;
use super::probe::describe;
use crate::compatibility::homes;
use crate::compatibility::story;
use crate::compatibility::tour::{Tour, items, says_json, text};

/// The terminal client and the two protocols print no JSON of their own, and a login needs a browser.
const NOT_RUN: [&str; 4] = ["", "acp", "mcp", "mcp login"];
/// Fields whose contents are the user's or the model's.
const OPAQUE: [&str; 5] = ["arguments", "input_schema", "output_schema", "result", "value"];
const IN_EVERY_EVENT: [&str; 7] = ["type", "channel", "channel_id", "agent", "cause", "event", "at"];

pub fn gather(tour: &Tour, commands: &[String], facts: &mut Facts) {
    story::begin(tour);
    homes::readings(tour).iter().for_each(|line| drop(tour.run(line)));
    look_around(tour);
    story::go_on(tour);
    manage_the_world(tour);
    manage_memories(tour);
    manage_the_installation(tour);

    let mut unseen: Vec<_> = commands.iter().filter(|command| !NOT_RUN.contains(&command.as_str())).collect();
    for (line, value) in tour.printed.take() {
        let named = commands.iter().filter(|command| format!("{line} ").starts_with(&format!("{command} ")));
        let command = named.max_by_key(|command| command.len()).unwrap();
        unseen.retain(|other| *other != command);
        match command.as_str() {
            "exec" => event(&value, facts),
            _ => shape(&format!("json {command} "), &value, facts),
        }
    }
    assert!(unseen.is_empty(), "run these commands here too, so that their JSON is recorded: {unseen:?}");
    rare_events().for_each(|kind| event(&json!(kind), facts));
    rare_fields(facts);
}

fn shape(place: &str, value: &Value, facts: &mut Facts) {
    let kind = match value {
        _ if OPAQUE.iter().any(|name| place.ends_with(&format!(".{name}"))) => "any",
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(items) => {
            items.iter().for_each(|item| shape(&format!("{place}[]"), item, facts));
            "array"
        }
        Value::Object(fields) => {
            fields.iter().for_each(|(name, value)| shape(&format!("{place}.{name}"), value, facts));
            "object"
        }
    };
    facts.insert(format!("{}: {kind}", place.trim_end()));
}

fn event(event: &Value, facts: &mut Facts) {
    let kind = text(&event["type"]);
    facts.insert(format!("event {kind}"));
    for (name, value) in event.as_object().unwrap() {
        let kind = if IN_EVERY_EVENT.contains(&name.as_str()) { "*" } else { kind };
        shape(&format!("event {kind} .{name}"), value, facts);
    }
    if let Some(Ok(result)) = event["result"].as_str().map(serde_json::from_str) {
        shape(&format!("result {} ", text(&event["name"])), &result, facts);
    }
}

fn run_all(tour: &Tour, lines: &[&str]) {
    lines.iter().for_each(|line| drop(tour.run(line)));
}

fn look_around(tour: &Tour) {
    run_all(tour, &["agenda", "functions", "skills", "plan show", "task show", "undo --dry-run", "memory export"]);
    run_all(tour, &["replay run chat", "replay export chat", "server status", "doctor --repair", "gc --dry-run"]);
    tour.ending_with(1, "show nothing");
    tour.ending_with(1, "lisp '(error \"wrong\")'");
    tour.model.push(says("OK"));
    tour.run("doctor");
    let mut web = tour.start("web");
    tour.printed.borrow_mut().push(("web".into(), web.wait_for_event(|_| true)));
}

fn manage_the_world(tour: &Tour) {
    run_all(tour, &["channel new one", "channel rename one two", "channel read two", "agent new ada --channel two"]);
    run_all(tour, &["agent move ada lobby", "agent subscribe ada two", "agent unsubscribe ada two"]);
    run_all(
        tour,
        &["agent interrupt ada", "agent delete ada --yes", "channel archive two", "channel delete side --yes"],
    );
    run_all(
        tour,
        &["agenda set 1 --status done", "agenda remove 1", "approvals revoke --all", "replay delete chat --yes"],
    );
    run_all(tour, &["functions rollback double", "functions disable double", "functions enable double"]);
    tour.run(&format!("plan delete {} --yes", tour.each("plan list", "id")[0]));

    tour.run("agent set chat --stance plan");
    tour.turn("--channel chat 'Make a plan.'", []);
    tour.run("task stop");
    for (start, stop) in [("agent approve chat", "agent interrupt chat"), ("task resume", "cancel")] {
        let stalled = tour.model.request_count();
        tour.model.push(says("Working.").stall());
        tour.run(start);
        tour.model.wait_for_request(stalled);
        tour.run(stop);
    }
    run_all(tour, &["lisp --stop", "checkpoint delete release --yes"]);
}

fn manage_memories(tour: &Tour) {
    tour.run("memory embeddings disable");
    let pending = tour.each("memory list --pending", "id");
    for (command, id) in [("show", 0), ("approve", 0), ("reject", 1)] {
        tour.run(&format!("memory {command} {}", pending[id]));
    }
    run_all(tour, &["memory export ../memories.jsonl", "memory import ../memories.jsonl"]);
    tour.configure("memory.review = true");
    tour.model.push(says_json(json!({ "claims": [] })).cut());
    tour.ending_with(1, "memory reason");
    let calls = tour.run("memory calls");
    let held = items(&calls["calls"]).iter().find(|call| call["state"] == "held").unwrap();
    tour.run(&format!("memory dismiss {}", text(&held["id"])));
}

fn manage_the_installation(tour: &Tour) {
    run_all(tour, &["model list my-chat", "model use my-chat/model --no-check", "model logout my-chat"]);
    let decider = Decider::start(|_| Some("red"));
    tour.configure(&decider.config());
    run_all(tour, &["decisions use", "decisions off", "completions bash", "manual", "manual --into ../manual"]);

    tour.write("../home/.claude.json", json!({ "mcpServers": { "theirs": { "command": "true" } } }).to_string());
    tour.run(&format!("mcp add mine {}", tour.model.origin()));
    run_all(tour, &["mcp import", "mcp list", "mcp logout mine", "mcp remove mine"]);

    let hit = json!({ "full_name": "a/b", "description": "Forms", "stargazers_count": 1 });
    tour.site.put_json("/search/repositories", [json!({ "items": [hit] })]);
    let source = format!("file://{}", tour.workspace().display());
    run_all(tour, &["skills search forms", &format!("skills search --in {source}"), "skills sync"]);
    std::fs::remove_dir_all(tour.path(".agents")).unwrap();
    run_all(tour, &[&format!("skills add {source} --yes"), "skills list", "skills remove forms --yes"]);
    run_all(tour, &["gc --all --yes", "server stop"]);
}

/// Those that need a terminal, a second client or lucky timing.
fn rare_events() -> impl Iterator<Item = EventKind> {
    let text = String::new;
    let question = json!({ "id": "", "agent": "", "channel": "", "channel_id": "", "kind": "choice", "text": "",
                           "detail": "?", "choices": [""], "always": "" });
    [
        EventKind::Notice { text: text() },
        EventKind::ToolOutput { call: text(), text: text() },
        EventKind::LispOutput { call: text(), stderr: false, offset: 0, text: text() },
        EventKind::Question { question: serde_json::from_value(question).unwrap() },
        EventKind::QuestionClosed { question: QuestionId::random() },
        EventKind::Restored { checkpoint: text() },
        EventKind::Rewound { branch: text() },
    ]
    .into_iter()
}

fn rare_fields(facts: &mut Facts) {
    macro_rules! describe {
        ($($place:literal: $kind:ty;)*) => { $(describe::<$kind>($place, facts);)* };
    }
    describe! {
        "json (any failure) .error": protocol::Error;
        "event turn_end ": turn::TurnEnd;
        "event message .message": world::Message;
        "json agenda list []": protocol::agenda::Item;
        "json agent list []": world::Agent;
        "json channel list []": protocol::channel::Channel;
        "json channel delete ": protocol::deletion::Deleted;
        "json checkpoint list []": protocol::checkpoint::Checkpoint;
        "json context ": protocol::inspect::Census;
        "json decisions status ": protocol::decisions::Status;
        "json doctor .checks[]": protocol::server::Finding;
        "json import ": protocol::import::Imported;
        "json import .skipped[]": protocol::import::Skipped;
        "json log []": journal::Operation;
        "json memory calls ": protocol::learning::Calls;
        "json memory forget ": memory::Forgotten;
        "json memory list []": memory::Revision;
        "json memory list [].freshness": memory::Freshness;
        "json memory list [].scope": memory::Reach;
        "json memory list [].state": memory::State;
        "json memory list [].update": memory::Revision;
        "json model login ": protocol::model::LoggedIn;
        "json plan show ": planning::Progress;
        "json plan show .claims[]": planning::Claim;
        "json plan show .steps[]": planning::Step;
        "json replay run ": replay::Replayed;
        "json review ": protocol::review::Review;
        "json status ": protocol::server::Status;
        "json status .waiting[]": journal::Prompt;
        "json task show ": task::Task;
        "json undo ": undo::UndoPlan;
    }
}
