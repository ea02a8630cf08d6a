//! Random sends, moves, subscriptions, deletions and restarts, against a model of who must get what.
//!
//! Agents reply while further messages and crashes arrive, so a seed fixes the actions but not the interleaving. The
//! model therefore takes the stored messages as given, and works out the recipients of each.

use std::collections::{BTreeMap, BTreeSet};

use kioku_client::Client;
use kioku_protocol::agent::{MoveAgent, NewAgent, Subscribe};
use kioku_protocol::channel::{History, NewChannel, Post};
use kioku_protocol::deletion::{DeleteAgent, DeleteChannel};
use kioku_protocol::world::Message;
use kioku_test_support::*;

use crate::office::Office;

const ACTIONS: usize = 100;

/// With so many agents and replies between two rests, the limit of 16 wakes holds no mention back.
const MAX_AGENTS: usize = 5;
const MAX_REPLIES: usize = 4;

#[test]
fn no_delivery_is_lost_or_doubled() {
    let seeds = std::env::var("KIOKU_TEST_SEEDS").map_or(4, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        println!("seed {seed}");
        let mut run = Run::new(seed);
        (0..ACTIONS).for_each(|_| run.act());
        run.finish();
    }
}

#[derive(Default)]
struct Agent {
    channel: String,
    subscriptions: BTreeSet<String>,
    /// The texts that it must get, in order.
    owed: Vec<String>,
}

struct Run {
    office: Office,
    client: Client,
    random: fastrand::Rng,
    /// With the number of the last message that the model has seen there.
    channels: BTreeMap<String, i64>,
    agents: BTreeMap<String, Agent>,
    /// The human's texts since the last rest.
    sent: Vec<String>,
    replies: usize,
    serial: u32,
}

impl Run {
    fn new(seed: u64) -> Self {
        let office = Office::new(&[("first", &[])]);
        let (client, random) = (office.home.connect(), fastrand::Rng::with_seed(seed));
        let (channels, agents) = (BTreeMap::from([("first".into(), 0)]), BTreeMap::new());
        Self { office, client, random, channels, agents, sent: Vec::new(), replies: 0, serial: 0 }
    }

    fn act(&mut self) {
        let channel = self.random.choice(self.channels.keys()).unwrap().clone();
        let Some(agent) = self.random.choice(self.agents.keys()).cloned() else { return self.new_agent(channel) };
        let action = self.random.u8(..100);
        if action >= 60 {
            self.rest();
        }
        match action {
            0..54 => self.send(channel, &agent),
            54..60 => self.restart(),
            60..70 => {
                self.client.call(&MoveAgent { agent: agent.clone(), channel: channel.clone() }).unwrap();
                self.agents.get_mut(&agent).unwrap().channel = channel;
            }
            70..82 => {
                let subscriptions = &mut self.agents.get_mut(&agent).unwrap().subscriptions;
                let subscribed = !subscriptions.remove(&channel) && subscriptions.insert(channel.clone());
                self.client.call(&Subscribe { agent, channel, subscribed }).unwrap();
            }
            82..90 if self.agents.len() < MAX_AGENTS => self.new_agent(channel),
            90..93 => {
                self.client.call(&DeleteAgent { agent: agent.clone(), recursive: false }).unwrap();
                self.retire(&agent);
            }
            93..96 if channel != "first" => self.delete_channel(channel),
            _ => {
                let name = self.unique("c");
                self.client.call(&NewChannel { name: Some(name.clone()), ..NewChannel::default() }).unwrap();
                self.channels.insert(name, 0);
            }
        }
    }

    fn unique(&mut self, stem: &str) -> String {
        self.serial += 1;
        format!("{stem}{}", self.serial)
    }

    fn new_agent(&mut self, channel: String) {
        let handle = self.unique("agent");
        let (name, place) = (handle.clone(), channel.clone());
        self.client.call(&NewAgent { handle, channel, parent: None, model: None, read_only: false }).unwrap();
        self.agents.insert(name, Agent { channel: place, ..Agent::default() });
    }

    /// Refused until all its residents are named.
    fn delete_channel(&mut self, channel: String) {
        let residents = self.agents.iter().filter(|(_, agent)| agent.channel == channel);
        let with: Vec<_> = residents.map(|(handle, _)| handle.clone()).collect();
        if let Some((_, too_few)) = with.split_first() {
            self.client.call(&DeleteChannel { channel: channel.clone(), with: too_few.into() }).unwrap_err();
        }
        self.client.call(&DeleteChannel { channel: channel.clone(), with: with.clone() }).unwrap();
        with.iter().for_each(|handle| self.retire(handle));
        self.channels.remove(&channel);
    }

    /// What it had not read goes with it.
    fn retire(&mut self, handle: &str) {
        let (heard, owed) = (self.heard(handle), self.agents.remove(handle).unwrap().owed);
        assert!(owed.starts_with(&heard), "@{handle} got {heard:?} of {owed:?}");
    }

    fn text(&mut self) -> String {
        let text = self.unique("text");
        let mentioned = self.agents.keys().filter(|_| self.random.u8(..5) == 0);
        mentioned.fold(text, |text, handle| format!("{text} @{handle}"))
    }

    /// Now and then the server dies with the request on its way, and the client sends it again.
    fn send(&mut self, channel: String, replier: &str) {
        if self.replies < MAX_REPLIES && self.random.bool() {
            self.replies += 1;
            let reply = says(self.text());
            self.office.script(replier, [reply]);
        }
        let text = self.text();
        let post = Post { channel, text: text.clone(), key: Some(text.clone()), ..Post::default() };
        match self.random.u8(..12) {
            0 => drop(self.client.call(&post).unwrap()),
            1 => {
                self.client.requests().send(&post).unwrap();
                self.restart();
            }
            _ => {}
        }
        self.client.call(&post).unwrap();
        self.sent.push(text);
    }

    fn restart(&mut self) {
        match self.random.bool() {
            true => self.office.home.kill_server(),
            false => drop(self.office.run(["server", "stop"])),
        }
        self.office.run(["status"]);
        self.client = self.office.home.connect();
    }

    /// Lets all work end, and notes who is owed each message that was stored since the last rest.
    fn rest(&mut self) {
        self.office.settle();
        self.office.forget_scripts();
        self.replies = 0;
        let mut stored = Vec::new();
        for (channel, last) in &mut self.channels {
            let request = History { channel: channel.clone(), after: Some(*last), limit: u32::MAX };
            for message in self.client.call(&request).unwrap() {
                *last += 1;
                assert_eq!(message.seq, *last);
                stored.push(message);
            }
        }
        stored.sort_by_key(|message| message.id);
        let from_human = stored.iter().filter(|message| message.from == "human").map(|message| message.text.clone());
        assert_eq!(from_human.collect::<Vec<_>>(), std::mem::take(&mut self.sent));

        for message in stored.iter().filter(|message| message.relay_of.is_none()) {
            let is_it = |other: &&Message| other.relay_of.unwrap_or(other.id) == message.id;
            let places: Vec<_> = stored.iter().filter(is_it).map(|shown| &shown.channel).collect();
            for (handle, agent) in self.agents.iter_mut().filter(|(handle, _)| **handle != message.from) {
                let listens =
                    places.iter().any(|place| **place == agent.channel || agent.subscriptions.contains(*place));
                if listens || message.text.split(" @").any(|word| word == handle) {
                    agent.owed.push(message.text.clone());
                }
            }
        }
    }

    fn heard(&self, handle: &str) -> Vec<String> {
        self.office.heard(handle).iter().map(|message| message.split_once(": ").unwrap().1.into()).collect()
    }

    /// Wakes everyone, so that each one's last request holds all that it ever got.
    fn finish(mut self) {
        self.rest();
        let text = self.agents.keys().fold("last".to_owned(), |text, handle| format!("{text} @{handle}"));
        self.client.call(&Post { channel: "first".into(), text: text.clone(), ..Post::default() }).unwrap();
        self.sent.push(text);
        self.rest();
        for (handle, agent) in &self.agents {
            assert_eq!(self.heard(handle), agent.owed, "@{handle}");
        }
        let left = "SELECT count(*) FROM deliveries";
        assert_eq!(crate::support::store(&self.office.home).query_row(left, [], |row| row.get(0)), Ok(0));
    }
}
