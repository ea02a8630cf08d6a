//! What must hold after a soak, once its server has stopped.

use std::collections::{BTreeSet, HashMap};

use kioku_test_support::*;

use super::model::roll_call_marks;
use super::{AGENTS, Soak, handle};
use crate::cast::speaker;
use crate::support::*;

impl Soak {
    pub fn check(&self) {
        assert_eq!(stored_texts(&self.home, "PRAGMA integrity_check"), ["ok"]);
        assert_eq!(stored_texts(&self.home, "PRAGMA foreign_key_check"), [""; 0]);
        let log = self.home.read(self.home.kioku_home().join("data/server.log"));
        assert!(!log.contains("panicked"), "{log}");
        self.check_effects();
        self.check_messages();
        self.check_leavings();
    }

    fn check_effects(&self) {
        let home = &self.home;
        let marks_in = |text: String| -> Vec<String> {
            text.split_whitespace().filter(|word| word.starts_with("mark")).map(String::from).collect()
        };
        let run = marks_in(home.read("../ledger"));
        let edited = marks_in((0..AGENTS).map(|number| home.read(handle(number) + ".txt") + "\n").collect());
        let sent = marks_in(stored_texts(home, "SELECT text FROM messages WHERE text LIKE 'mark%'").join("\n"));
        let mut marks = BTreeSet::new();
        for mark in run.iter().chain(&edited).chain(&sent) {
            assert!(marks.insert(mark), "the effect with {mark} ran twice");
        }
        for mark in &self.forecast.lock().unwrap().broken {
            assert!(!marks.contains(mark), "the reply with {mark} broke off, but its call ran");
        }
        for (call, agent) in (1..=self.roll_calls).flat_map(|call| (0..AGENTS).map(move |agent| (call, agent))) {
            for mark in roll_call_marks(call, &handle(agent)) {
                assert!(marks.contains(&mark), "the call with {mark} failed with nothing in its way");
            }
        }

        let operations = |filter: &str| stored_texts(home, &format!("SELECT summary FROM operations WHERE {filter}"));
        let succeeded = |kind: &str| operations(&format!("kind = '{kind}' AND state = 'SUCCEEDED'"));
        assert_eq!(operations("state IN ('RUNNING', 'UNKNOWN')"), [""; 0]);
        assert_eq!((succeeded("edit").len(), succeeded("channel_send").len()), (edited.len(), sent.len()));
        for mark in marks_in(succeeded("exec").join("\n")) {
            assert!(marks.contains(&mark), "the command with {mark} is said to have run");
        }
        let journalled = BTreeSet::from_iter(marks_in(operations("kind = 'exec'").join("\n")));
        run.iter().for_each(|mark| assert!(journalled.contains(mark), "the command with {mark} is not in the journal"));
        println!("{} commands, {} edits and {} messages of agents", run.len(), edited.len(), sent.len());
    }

    /// Each is stored once, and is once in the last request of the agent that resides in its channel.
    fn check_messages(&self) {
        let stored = stored_texts(&self.home, "SELECT text FROM messages");
        for text in &self.acknowledged {
            assert_eq!(stored.iter().filter(|other| *other == text).count(), 1, "{text}");
        }
        let mut told = HashMap::new();
        let mut requests = (0..self.model.request_count()).rev().map(|number| self.model.request(number));
        while told.len() < AGENTS {
            let request = requests.next().unwrap();
            told.entry(speaker(&request)).or_insert_with(|| request.user_texts().concat());
        }
        for (agent, told) in told {
            let owed = format!(
                "SELECT text FROM messages JOIN channels ON channels.id = messages.channel
                 JOIN participants ON participants.id = sender WHERE name = '{agent}' AND handle != name"
            );
            for text in stored_texts(&self.home, &owed) {
                assert_eq!(told.matches(&format!("\n{text}\n</message>")).count(), 1, "{text} for @{agent}:\n{told}");
            }
        }
    }

    fn check_leavings(&self) {
        eventually(|| !self.processes.iter().any(|process| process.is_alive()));
        let found =
            Running::start(self.home.program("find").args([".", "-mindepth", "1"]).current_dir(self.home.root()));
        let is_temporary = |path: &&str| match path.strip_prefix("./workspace/") {
            Some(name) => !name.starts_with("agent") || !(name.ends_with(".txt") || name.ends_with(".out")),
            None => {
                [".tmp", ".part"].iter().any(|end| path.ends_with(end))
                    || ["./tmp/", "/spool/", "/scratch/"].iter().any(|folder| path.contains(folder))
                    || (path.contains("/receipts/") && !path.ends_with(".json"))
            }
        };
        let found = found.wait().success().stdout;
        assert_eq!(Vec::from_iter(found.lines().filter(is_temporary)), [""; 0]);
        assert!(found.matches("/receipts/").count() <= 1, "only the last server's receipt is unread:\n{found}");
    }
}
