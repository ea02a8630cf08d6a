//! The review, lessons and index reasoning: what they are sent, what they may keep, and when they are not run.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use kioku_test_support::*;

use crate::support::*;

type Queue = Arc<Mutex<VecDeque<Step>>>;

/// Turns and background calls have a script each, since they overlap.
struct Pupil {
    home: TestHome,
    model: ScriptedModel,
    turns: Queue,
    background: Queue,
}

impl Pupil {
    fn new(config: &str) -> Self {
        let (turns, background) = (Queue::default(), Queue::default());
        let queues = (turns.clone(), background.clone());
        let model = ScriptedModel::respond(move |request| match request.tool_names().is_empty() {
            true => queues.1.lock().unwrap().pop_front().expect("no background call is due"),
            false => queues.0.lock().unwrap().pop_front().unwrap_or_else(|| says("The agent's own words.")),
        });
        let home = TestHome::new(&model).with_config("memory.review = true").with_config(config);
        Self { home, model, turns, background }
    }

    fn will_answer(&self, steps: impl IntoIterator<Item = Step>) {
        self.background.lock().unwrap().extend(steps);
    }

    #[track_caller]
    fn turn(&self, channel: &str, prompt: &str, steps: impl IntoIterator<Item = Step>) {
        self.turns.lock().unwrap().extend(steps);
        self.home.kioku(["exec", "--channel", channel, prompt]).success();
    }

    /// A turn whose task ends, which makes a review due.
    #[track_caller]
    fn task(&self, channel: &str, prompt: &str) {
        self.home.kioku(["exec", "--channel", channel, "--check", "true", prompt]).success();
    }

    #[track_caller]
    fn memory(&self, arguments: &[&str]) -> Value {
        self.home.kioku(["memory", "--json"].iter().chain(arguments)).success().json()
    }

    /// Each call's purpose and state, once all background work has ended.
    #[track_caller]
    fn settled(&self) -> Vec<String> {
        let calls = &self.memory(&["calls", "--wait"])["calls"];
        each(calls, "purpose").iter().zip(each(calls, "state")).map(|(what, state)| format!("{what} {state}")).collect()
    }

    fn asked(&self) -> Vec<Request> {
        self.model.requests().into_iter().filter(|request| request.tool_names().is_empty()).collect()
    }

    /// Moves the calls so far into yesterday.
    fn next_day(&self) {
        store(&self.home).execute("UPDATE memory_calls SET at = at - 86400000", []).unwrap();
    }
}

fn each(list: &Value, field: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap().to_owned()).collect()
}

fn reply(field: &str, value: Value) -> Step {
    says(json!({ field: value }).to_string())
}

fn finds(text: &str, quote: &str) -> Step {
    reply("candidates", json!([{ "action": "add", "text": text, "quotes": [quote] }]))
}

#[test]
fn the_eighth_turn_brings_one_bounded_review_that_keeps_only_what_is_quoted() {
    let pupil = Pupil::new("roles.summary = 'scripted/other'");
    pupil.home.write("ports.txt", format!("The gateway listens on 7443.\n{}", "\"\\ 記憶\n".repeat(4000)));
    pupil.home.kioku(["channel", "new", "main"]).success();
    pupil.home.kioku(["agent", "new", "ann", "--channel", "main", "--model", "scripted/own"]).success();
    let read = || calls("read", json!({ "path": "ports.txt" }));
    pupil.turn("main", "We always use pnpm here. DB_PASSWORD=hunter2hunter2", []);
    for _ in 2..8 {
        pupil.turn("main", &"a \"long\" message\n".repeat(400), [read(), read()]);
    }
    assert!(pupil.settled().is_empty());

    let gate = Gate::new();
    let candidates = json!([
        { "kind": "preference", "text": "Use pnpm.", "quotes": ["always use pnpm"] },
        { "text": "The gateway's port is 7443.", "quotes": ["listens on 7443"], "files": ["ports.txt", "gone.txt"] },
        { "text": "From the agent.", "quotes": ["The agent's own words"] },
        { "text": "Half invented.", "quotes": ["always use pnpm", "and never yarn"] },
        { "kind": "lesson", "text": "From one case.", "quotes": ["always use pnpm"] },
        { "action": "erase", "text": 1 },
    ]);
    pupil.will_answer([reply("candidates", candidates).held(&gate)]);
    pupil.turn("main", "That is all.", []);
    eventually(|| pupil.asked().len() == 1);
    pupil.turn("main", "A turn need not wait for it.", []);
    assert_eq!(each(&pupil.memory(&["calls"])["calls"], "state"), ["running"]);
    gate.open();
    assert_eq!(pupil.settled(), ["review done"]);

    let request = &pupil.asked()[0];
    assert!((16 << 10..=32 << 10).contains(&request.raw.len()), "{}", request.raw.len());
    assert_eq!(request.model(), "own");
    assert!(!request.raw.contains("hunter2"));
    let pending = pupil.memory(&["list", "--pending"]);
    assert_eq!(each(&pending, "text"), ["Use pnpm.", "The gateway's port is 7443."]);
    assert_eq!(each(&pending, "freshness"), ["unchecked", "fresh"]);
    assert_eq!([0, 1].map(|at| &pending[at]["evidence"][0]["source"]), ["human", "tool"]);
    assert_eq!(pupil.memory(&["list"]), json!([]));
    assert_contains(pupil.home.kioku(["memory", "calls"]).success().stdout, "2 to approve, 4 dropped");
}

#[test]
fn a_review_updates_its_own_memories_but_holds_what_would_change_a_persons() {
    let pupil = Pupil::new("memory.save = 'auto'");
    let theirs = pupil.memory(&["add", "Releases are on Monday."])["id"].clone();
    let no_claims = || reply("claims", json!([]));
    pupil.will_answer([finds("The cache is Redis.", "cache is Redis"), no_claims()]);
    pupil.task("main", "Our cache is Redis.");
    assert_eq!(pupil.settled(), ["review done", "split done"]);

    let own = pupil.memory(&["list"])[1]["id"].clone();
    let candidates = json!([
        { "action": "update", "id": own, "text": "The cache is Valkey.", "quotes": ["now Valkey"] },
        { "action": "update", "id": theirs, "text": "Releases are on Friday.", "quotes": ["release on Friday"] },
        { "action": "hold", "text": "Tests may move.", "quotes": ["maybe move"], "reason": "only a maybe" },
    ]);
    pupil.will_answer([reply("candidates", candidates), no_claims()]);
    pupil.task("main", "The cache is now Valkey, we release on Friday, and maybe move the tests.");
    assert_eq!(pupil.settled().len(), 4);
    assert!(!pupil.asked()[2].raw.contains("Our cache is Redis"));
    let saved = pupil.memory(&["list"]);
    assert_eq!(each(&saved, "text"), ["Releases are on Monday.", "The cache is Valkey."]);
    assert_eq!((&saved[0]["update"], &saved[1]["id"]), (&Value::Null, &own));
    let held = pupil.memory(&["list", "--pending"]);
    assert_eq!((each(&held, "state"), &held[1]["note"]), (vec!["held".to_owned(); 2], &json!("only a maybe")));
}

#[test]
fn the_thirteenth_review_of_a_day_waits_for_the_next_and_none_runs_when_turned_off() {
    let pupil = Pupil::new("memory.review = false");
    pupil.task("off", "go");
    assert!(pupil.settled().is_empty());

    pupil.home.configure("memory.review = true");
    pupil.will_answer((0..13).map(|_| reply("candidates", json!([]))));
    for number in 0..12 {
        pupil.task(&format!("c{number}"), "go");
    }
    assert_eq!(pupil.settled(), ["review done"; 12]);
    pupil.task("c12", "go");
    assert_eq!((pupil.settled().len(), &pupil.memory(&["calls"])["reviews_left"]), (12, &json!(0)));
    pupil.next_day();
    pupil.turn("c12", "and now?", []);
    assert_eq!((pupil.settled(), pupil.asked().len()), (vec!["review done".into()], 13));
}

#[test]
fn exclusion_covers_children_and_a_call_in_flight_and_outlasts_a_restore() {
    let pupil = Pupil::new("memory.save = 'auto'");
    pupil.home.kioku(["channel", "new", "private"]).success();
    pupil.home.kioku(["channel", "new", "child", "--parent", "private"]).success();
    pupil.home.kioku(["checkpoint", "create", "before"]).success();
    let gate = Gate::new();
    pupil.will_answer([finds("The merger is in May.", "merger is in May").held(&gate)]);
    pupil.task("child", "The merger is in May.");
    eventually(|| pupil.asked().len() == 1);
    assert_eq!(pupil.memory(&["exclude", "private"])["dismissed_calls"], 1);
    assert_eq!(pupil.settled(), ["review dismissed"]);
    gate.open();

    pupil.home.kioku(["checkpoint", "restore", "before", "--yes"]).success();
    pupil.home.kioku(["channel", "new", "later", "--parent", "child"]).success();
    pupil.task("later", "The merger is in June.");
    let save = calls("memory", json!({ "text": "The merger is in July.", "quote": "merger is in July" }));
    pupil.turn("later", "The merger is in July.", [save]);
    assert_contains(pupil.model.last_request().last_tool_text(), "excluded");
    assert_eq!(pupil.settled(), ["review dismissed"]);
    assert_eq!([pupil.memory(&["list"]), pupil.memory(&["list", "--pending"])], [json!([]), json!([])]);
    assert_eq!(pupil.memory(&["calls"])["excluded"], json!(["child", "later", "private"]));
    assert_contains(pupil.home.kioku(["memory", "exclude", "nowhere"]).status(1).stderr, "nowhere");
}

#[test]
fn a_call_of_unknown_outcome_is_held_until_a_person_retries_it() {
    let pupil = Pupil::new("");
    let answer = || finds("Staging is called fern.", "is called fern");
    pupil.will_answer([answer().stall()]);
    pupil.task("main", "Staging is called fern.");
    eventually(|| pupil.asked().len() == 1);
    pupil.home.kill_server();
    pupil.turn("main", "Said afterwards.", []);
    assert_eq!(pupil.settled(), ["review held"]);
    assert_contains(pupil.home.kioku(["status"]).success().stdout, "1 held background call");

    let id = |at: usize| each(&pupil.memory(&["calls"])["calls"], "id").remove(at);
    pupil.will_answer([answer().reset(), says("Not JSON."), answer()]);
    pupil.home.kioku(["memory", "retry", &id(0)]).status(1);
    pupil.home.kioku(["memory", "retry", &id(1)]).status(1);
    assert_eq!(pupil.settled(), ["review retried", "review retried", "review failed"]);
    assert_eq!(pupil.memory(&["retry", &id(2)[..8]])[0]["state"], "done");
    assert_eq!(each(&pupil.memory(&["list", "--pending"]), "text"), ["Staging is called fern."]);
    assert_contains(pupil.home.kioku(["memory", "retry", &id(3)]).status(1).stderr, "is done");
    let asked = pupil.asked();
    assert_eq!((asked.len(), asked[3].last_user_text()), (4, asked[0].last_user_text()));

    pupil.will_answer([http_error(503, "overloaded")]);
    pupil.task("main", "Once more.");
    assert_eq!(pupil.settled()[4], "review held");
    assert_eq!(pupil.memory(&["dismiss", &id(4)])["state"], "dismissed");
    assert!(!pupil.home.kioku(["status"]).success().stdout.contains("held"));
}

#[test]
fn a_lesson_needs_three_independent_episodes_with_two_fixes_and_lapses_with_them() {
    let pupil = Pupil::new("memory.save = 'auto'");
    let script = "[ -e ready ] || { echo \"error: no schema at /tmp/$$/schema.rs:$$\"; exit 1; }; rm ready; echo built";
    pupil.home.write("build.sh", script);
    let build = || shell("sh build.sh");
    let fixed = || [build(), shell("touch ready"), build()];
    // Two rounds for one message are one episode, and what works with nothing done was not fixed.
    pupil.turn("a", "build", fixed().into_iter().chain(fixed()));
    pupil.turn("b", "build", [build()]);
    pupil.turn("b", "again", [build()]);
    pupil.home.write("ready", "");
    pupil.turn("b", "again", [build()]);
    pupil.turn("c", "build", [build()]);
    assert!(pupil.settled().is_empty());

    pupil.will_answer([reply("lesson", json!("Touch `ready` before a build."))]);
    pupil.turn("c", "mend it", [shell("touch ready && sh build.sh")]);
    assert_eq!(pupil.settled(), ["lesson done"]);
    assert_eq!(pupil.asked()[0].last_user_text().lines().count(), 3);
    let lesson = &pupil.memory(&["search", "ready build"])[0];
    assert_eq!([&lesson["kind"], &lesson["freshness"]], ["lesson", "unchecked"]);
    let (quotes, ops) = (each(&lesson["evidence"], "quote"), each(&lesson["evidence"], "op"));
    assert_eq!((quotes.len(), quotes[1].as_str()), (5, "built"));
    assert_contains(pupil.home.kioku(["show", &ops[0]]).success().stdout, &quotes[0]);

    pupil.home.kioku(["channel", "delete", "a", "--with", "a"]).success();
    assert_eq!(each(&pupil.memory(&["list"]), "state"), ["lapsed"]);
    assert_eq!(pupil.memory(&["search", "ready build"]), json!([]));
}

#[test]
fn facts_and_links_are_kept_only_if_cited_and_entailed_and_go_with_their_sources() {
    let pupil = Pupil::new("memory.save = 'auto'");
    let add = |text: &str| pupil.memory(&["add", text])["id"].as_str().unwrap().to_owned();
    let (one, other) = (add("Billing uses Postgres, and Mika owns it."), add("Billing ships on Tuesdays."));
    add("Nothing cites this.");
    let cites = [json!({ "memory": one, "quote": "Mika owns it" }), json!({ "memory": other, "quote": "on Tuesdays" })];
    let claims = json!([
        { "text": "Mika owns billing.", "cites": [cites[0]] },
        { "text": "Mika's service ships on Tuesdays.", "entity": "billing", "cites": cites },
        { "text": "Mika owns every service.", "cites": [cites[0]] },
        { "text": "Of two entities.", "entity": "Postgres", "cites": cites },
        { "text": "Misquoted.", "cites": [{ "memory": other, "quote": "on Fridays" }] },
    ]);
    let verdicts = [(1, true), (2, true), (3, false)].map(|(claim, is)| json!({ "claim": claim, "entailed": is }));
    let verdicts = reply("verdicts", json!(verdicts));
    pupil.will_answer([reply("claims", claims), verdicts.clone().cut(), verdicts]);
    pupil.home.kioku(["memory", "reason"]).status(1);
    assert_eq!(pupil.settled(), ["split done", "check held"]);
    assert_eq!((each(&pupil.memory(&["list"]), "text").len(), pupil.memory(&["reason"])), (3, json!([])));

    pupil.memory(&["retry", &each(&pupil.memory(&["calls"])["calls"], "id")[1]]);
    let checked = pupil.asked()[2].last_user_text();
    assert!(checked.lines().count() == 3 && !checked.contains("Nothing cites"), "{checked}");
    assert_eq!(
        each(&pupil.memory(&["list"]), "text")[3..],
        ["Mika owns billing.", "Mika's service ships on Tuesdays."]
    );
    let link = &pupil.memory(&["search", "Mika service Tuesdays"])[0];
    assert_eq!(each(&link["evidence"], "id"), [one.as_str(), other.as_str()]);
    assert_eq!(pupil.asked().len(), 3);

    pupil.memory(&["edit", &other, "Billing ships daily."]);
    assert_eq!(each(&pupil.memory(&["list"]), "state")[3..], ["active", "lapsed"]);
    pupil.memory(&["forget", &one, "--yes"]);
    assert_eq!(each(&pupil.memory(&["list"]), "text"), ["Billing ships daily.", "Nothing cites this."]);

    // A round does not begin with the day's last call, since its check could not follow.
    for number in 4..8 {
        pupil.will_answer([reply("claims", json!([]))]);
        pupil.memory(&["reason"]);
        add(&format!("Note {number}."));
    }
    assert_contains(pupil.home.kioku(["memory", "reason"]).status(1).stderr, "8 calls a day");
    assert_eq!(pupil.asked().len(), 7);
}
