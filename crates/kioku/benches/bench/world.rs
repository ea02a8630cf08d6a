//! Many agents at once, and a store with many messages.

use std::time::Duration;

use kioku_client::Client;
use kioku_protocol::channel::{GetTimeline, NewChannel, Post};
use kioku_protocol::world::AgentStatus;
use kioku_test_support::{Gate, ScriptedModel, TestHome, calls, eventually, json, says};

use crate::measure::{in_turns, resident_mb, time};
use crate::report::Report;

/// An unoptimised build only tries the benchmark out.
const AGENTS: usize = if cfg!(debug_assertions) { 20 } else { 200 };
const MANY: u32 = if cfg!(debug_assertions) { 50_000 } else { 1_000_000 };
const FEW: u32 = 1000;
const ROUNDS: usize = 201;
const PAGE: u32 = 100;

pub fn run(report: &mut Report) {
    agents_at_once(report);
    stored_messages(report);
}

fn agents_at_once(report: &mut Report) {
    let gate = Gate::new();
    let held = gate.clone();
    let model = ScriptedModel::respond(move |request| match request.tool_results().is_empty() {
        true => calls("read", json!({"path": "notes.md"})),
        false => says("I have read the notes.").paused(&held),
    });
    let home = TestHome::new(&model).with_file("notes.md", "A line of the notes.\n".repeat(500)).with_git();
    model.push(says("Warm."));
    home.kioku(["exec", "warm up"]).success();
    let (server, mut client) = (home.server_pid().unwrap().into(), home.connect());
    let before = resident_mb(server);

    let mut after = 0.0;
    let taken = time(|| {
        for number in 0..AGENTS {
            let name = format!("agent-{number}");
            staffed_channel(&mut client, &name);
            send(&mut client, &name, "Read the notes.");
        }
        model.wait_for_request(2 * AGENTS);
        assert_eq!(working(&mut client), AGENTS);
        after = resident_mb(server);
        gate.open();
        eventually(|| working(&mut client) == 0);
    });
    let last = home.kioku(["channel", "list", "--json"]).json();
    assert_eq!(last.as_array().unwrap().iter().filter(|channel| channel["unread"] == 1).count(), AGENTS + 1);

    let each = (after.max(resident_mb(server)) - before) / AGENTS as f64;
    report.paragraph(&format!(
        "{AGENTS} agents each read a 10 KB file, and are all in the middle of their replies at once. \
         From the first one's making to the last reply took {:.1} s.",
        taken.as_secs_f64()
    ));
    let target = report.target("under 2 MB", each < 2.0);
    let row = [format!("{before:.1} MB"), format!("{after:.1} MB"), format!("{each:.2} MB"), target];
    report.table(["the server before", "with all working", "each agent", "target"], [row]);
}

fn stored_messages(report: &mut Report) {
    let gate = Gate::new();
    let held = gate.clone();
    let model = ScriptedModel::respond(move |_| says("Done.").held(&held));
    let homes = [MANY, FEW].map(|messages| filled_home(&model, messages));
    let [mut many, mut few] = homes.each_ref().map(TestHome::connect);
    for (number, client) in [&mut many, &mut few].into_iter().enumerate() {
        send(client, "main", "@main start");
        model.wait_for_request(number);
    }
    let post = |client: &mut Client| send(client, "main", "@main one more thing");
    let sending = in_turns(ROUNDS, [&mut || post(&mut many), &mut || post(&mut few)]);
    let opening = in_turns(ROUNDS, [&mut || open(&mut many), &mut || open(&mut few)]);

    let rows = [("sending", sending), ("opening a channel", opening)]
        .map(|(name, [many, few])| report.at_most_twice(name, &few, &many));
    report.paragraph(&format!(
        "Half of the messages are in the channel used, and wait for one of its residents to read them. The others \
         are in channels of 100. Opening fetches {PAGE} events. Medians (90th percentiles) of {ROUNDS}."
    ));
    report.table(["measure", &format!("{FEW} messages"), &format!("{MANY} messages"), "ratio", "target"], rows);
    drop(homes);
    gate.open();
}

pub fn filled_home(model: &ScriptedModel, messages: u32) -> TestHome {
    let home = TestHome::new(model);
    home.kioku(["status"]).success();
    staffed_channel(&mut home.connect(), "main");
    home.kioku(["agent", "new", "reader", "--channel", "main"]).success();
    home.kioku(["server", "stop"]).success();
    let fill = format!(
        "BEGIN;
         CREATE TEMP TABLE numbers AS
             WITH RECURSIVE up (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM up WHERE n + 1 < {messages} / 2)
             SELECT n FROM up;
         INSERT INTO channels (id, name, directory, workspace, last_seq, active_at)
             SELECT 'other-' || (n / 100), 'other-' || (n / 100), directory, workspace, 100, 0
             FROM numbers, channels WHERE n % 100 = 0 AND name = 'main';
         INSERT INTO messages (channel, seq, sender, text, at)
             SELECT iif(in_main, c.id, 'other-' || (n / 100)), iif(in_main, n, n % 100) + 1, p.id,
                    'Message ' || n || ', which is about as long as a line of a chat.', 0
             FROM numbers CROSS JOIN (SELECT 0 AS in_main UNION ALL SELECT 1), channels c, participants p
             WHERE c.name = 'main' AND p.handle = 'human' ORDER BY n;
         INSERT INTO timeline (channel, agent, cause, message, at) SELECT channel, 'human', id, id, at FROM messages;
         INSERT INTO deliveries (recipient, message, cause, wakes, mentioned)
             SELECT p.id, m.id, m.id, 0, 0 FROM participants p JOIN messages m USING (channel) WHERE handle = 'reader';
         UPDATE channels SET last_seq = {messages} / 2 WHERE name = 'main';
         COMMIT;"
    );
    let store = rusqlite::Connection::open(home.kioku_home().join("data/kioku.db")).unwrap();
    store.busy_timeout(kioku_test_support::PATIENCE).unwrap();
    store.execute_batch(&fill).unwrap();
    assert_eq!(store.query_row("SELECT count(*) FROM timeline", [], |row| row.get(0)), Ok(messages));
    drop(store);
    home.kioku(["status"]).success();
    home
}

fn staffed_channel(client: &mut Client, name: &str) {
    client.call(&NewChannel { name: Some(name.into()), with_agent: true, ..NewChannel::default() }).unwrap();
}

fn working(client: &mut Client) -> usize {
    let agents = client.call(&kioku_protocol::agent::ListAgents {}).unwrap();
    agents.iter().filter(|agent| agent.status == AgentStatus::Working).count()
}

fn send(client: &mut Client, channel: &str, text: &str) -> Duration {
    let post = Post { channel: channel.into(), text: text.into(), ..Post::default() };
    time(|| assert_eq!(client.call(&post).unwrap().woken.len(), 1))
}

fn open(client: &mut Client) -> Duration {
    let request = GetTimeline { channel: "main".into(), before: None, limit: PAGE };
    time(|| assert_eq!(client.call(&request).unwrap().events.len(), PAGE as usize))
}
