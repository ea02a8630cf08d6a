//! A cast that is placed in channels, and ways to see who heard what.

use kioku_test_support::*;

use crate::cast::{Cast, speaker};
use crate::support::*;

pub struct Office(Cast);

impl std::ops::Deref for Office {
    type Target = Cast;

    fn deref(&self) -> &Cast {
        &self.0
    }
}

impl Office {
    /// Makes these channels with these residents. An agent with no step left says nothing.
    pub fn new(channels: &[(&str, &[&str])]) -> Self {
        let office = Self(Cast::improvising("", |_| says("")));
        for (channel, residents) in channels {
            office.run(["channel", "new", channel]);
            for handle in *residents {
                office.run(["agent", "new", handle, "--channel", channel]);
            }
        }
        office
    }

    /// The JSON of a command that must succeed.
    #[track_caller]
    pub fn run<const N: usize>(&self, args: [&str; N]) -> Value {
        self.json(&args)
    }

    /// The code of the error, which must come with a hint.
    #[track_caller]
    pub fn refusal<const N: usize>(&self, args: [&str; N]) -> Value {
        let output = self.home.kioku(["--json"].into_iter().chain(args));
        assert!(output.code != 0 && output.json()["error"]["hint"].is_string(), "{output}");
        output.json()["error"]["code"].clone()
    }

    /// Sends and waits. Returns the agents that called the model meanwhile, sorted, once for each call.
    #[track_caller]
    pub fn tell(&self, channel: &str, text: &str) -> Vec<String> {
        let before = self.model.request_count();
        self.run(["send", "--wait", channel, text]);
        let mut woken: Vec<_> = self.model.requests()[before..].iter().map(speaker).collect();
        woken.sort();
        woken
    }

    /// Has an agent with no step left begin a turn with this one, which waits for the gate.
    pub fn occupy(&self, channel: &str, handle: &str, step: Step) -> Gate {
        let (gate, before) = (Gate::new(), self.model.request_count());
        self.script(handle, [step.held(&gate)]);
        self.run(["send", channel, &format!("@{handle} start")]);
        self.model.wait_for_request(before);
        gate
    }

    /// All the messages in the agent's latest request.
    pub fn heard(&self, handle: &str) -> Vec<String> {
        self.requests_of(handle).last().map_or(Vec::new(), |request| messages_in(&request.user_texts().join("\n")))
    }

    /// Each message as `from: text`.
    pub fn history(&self, channel: &str) -> Vec<String> {
        let line = |message: &Value| ["from", "text"].map(|field| message[field].as_str().unwrap()).join(": ");
        self.run(["channel", "history", channel]).as_array().unwrap().iter().map(line).collect()
    }

    pub fn channel(&self, name: &str) -> Value {
        let channels = self.run(["channel", "list", "--all"]);
        channels.as_array().unwrap().iter().find(|channel| channel["name"] == name).unwrap().clone()
    }

    pub fn settle(&self) {
        settle(&self.home);
    }
}

/// Waits until no agent works or has a reason to.
pub fn settle(home: &TestHome) {
    let (store, mut client) = (store(home), home.connect());
    let number = |sql| store.query_row(sql, [], |row| row.get::<_, i64>(0)).unwrap();
    eventually(|| {
        let events = "SELECT coalesce(max(id), 0) FROM timeline";
        let (before, wakes) = (number(events), number("SELECT count(*) FROM deliveries WHERE wakes"));
        let agents = client.call(&kioku_protocol::agent::ListAgents {}).unwrap();
        wakes == 0 && agents.iter().all(|agent| agent.status == Default::default()) && number(events) == before
    });
}

/// Each message as `human: text`, or `agent @ann in CHANNEL: text` if it is from another channel.
pub fn messages_in(text: &str) -> Vec<String> {
    let line = |envelope: &str| {
        let (heading, rest) = envelope.split_once("\">\n").unwrap();
        format!("{}: {}", heading.replace("\" channel=\"", " in "), rest.split_once("\n</message>").unwrap().0)
    };
    text.split("<message from=\"").skip(1).map(line).collect()
}
