//! Twenty agents at work while the server, workers and clients are killed and the model fails. See docs/stress.md.
//!
//! A seed fixes the dice of the test and of the model, but not the interleaving.

mod checks;
mod model;
mod processes;

use std::sync::{Arc, Mutex};
use std::time::Instant;

use kioku_client::Client;
use kioku_protocol::agent::{ListAgents, NewAgent};
use kioku_protocol::channel::{NewChannel, Post};
use kioku_protocol::server::GetStatus;
use kioku_protocol::undo::{Abandon, Cancel, Recover};
use kioku_test_support::*;
use model::{Forecast, Weather};
use processes::{Process, descriptors, family};
use rustix::process::{Pid, kill_process};

use crate::office::settle;
use crate::support::*;

const AGENTS: usize = 20;

/// The actions in each of a run's two storms. The model keeps every request, so a long soak is many runs.
const SHORT_STORM: usize = 40;
const LONG_STORM: usize = 300;

/// For what a server opens on first use, and keeps.
const SPARE_DESCRIPTORS: usize = 3;

#[test]
fn nothing_is_lost_repeated_or_leaked() {
    let (start, seconds) = (Instant::now(), number_from_env("KIOKU_SOAK_SECONDS"));
    for seed in number_from_env("KIOKU_SOAK_SEED").unwrap_or(0).. {
        println!("KIOKU_SOAK_SEED={seed}");
        Soak::new(seed).run(if seconds.is_some() { LONG_STORM } else { SHORT_STORM });
        if start.elapsed().as_secs() >= seconds.unwrap_or(0) {
            break;
        }
    }
}

fn handle(number: usize) -> String {
    format!("agent{number}")
}

struct Soak {
    /// Clients in progress, each with the text that it sends. They go first, or one could start another server.
    senders: Vec<(Running, String)>,
    client: Client,
    home: TestHome,
    model: ScriptedModel,
    forecast: Arc<Mutex<Forecast>>,
    random: fastrand::Rng,
    texts: usize,
    roll_calls: u32,
    acknowledged: Vec<String>,
    /// Those that each server had just before its end.
    processes: Vec<Process>,
    kills: Kills,
}

#[derive(Debug, Default)]
struct Kills {
    servers: usize,
    workers: usize,
    clients: usize,
}

impl Soak {
    fn new(seed: u64) -> Self {
        let forecast = Arc::<Mutex<Forecast>>::default();
        let model = model::start(seed, forecast.clone());
        let home = TestHome::with_api(&model, Api::ALL[seed as usize % Api::ALL.len()])
            .with_config("[providers.scripted]\nstall_timeout_s = 2\nmax_retries = 10\ncontext_window = 1000000")
            .with_file("../ledger", "");
        // Other tests share the image, so no crash may come while it is built.
        home.kioku(["lisp", "1"]).success();
        let mut client = home.connect();
        for handle in (0..AGENTS).map(handle) {
            home.write(format!("{handle}.txt"), "END\n");
            client.call(&NewChannel { name: Some(handle.clone()), ..NewChannel::default() }).unwrap();
            let channel = handle.clone();
            client.call(&NewAgent { handle, channel, parent: None, model: None, read_only: false }).unwrap();
        }
        Self {
            senders: Vec::new(),
            client,
            home,
            model,
            forecast,
            random: fastrand::Rng::with_seed(seed),
            texts: 0,
            roll_calls: 0,
            acknowledged: Vec::new(),
            processes: Vec::new(),
            kills: Kills::default(),
        }
    }

    /// One server lives through the second storm, since a crash would hide its leaks.
    fn run(mut self, actions: usize) {
        self.storm(actions, true);
        self.kill_server();
        self.roll_call();
        let server = self.home.server_pid().unwrap();
        let before = descriptors(server);
        self.storm(actions, false);
        self.roll_call();
        let mut shown = Vec::new();
        eventually(|| {
            let now = descriptors(server);
            let is_within = now.len() <= before.len() + SPARE_DESCRIPTORS;
            if !is_within && now != shown {
                println!("descriptors before: {before:?}\nand now: {now:?}");
                shown = now;
            }
            is_within
        });
        self.processes.extend(family(server));
        self.home.kioku(["server", "stop"]).success();
        self.check();
        println!("{} requests, {:?}", self.model.request_count(), self.kills);
    }

    fn storm(&mut self, actions: usize, crashes: bool) {
        self.forecast.lock().unwrap().weather = Weather::Storm;
        (0..AGENTS).for_each(|number| self.post(number));
        for _ in 0..actions {
            self.let_work_go_on();
            let agent = self.random.usize(..AGENTS);
            match self.random.u8(..20) {
                0..2 if crashes => self.kill_server(),
                2..5 => self.kill_worker(),
                5..8 => self.start_sender(agent),
                8..11 => self.kill_sender(),
                _ => self.post(agent),
            }
        }
    }

    /// Until a few more steps have begun, or none is to come.
    fn let_work_go_on(&mut self) {
        let target = self.model.request_count() + self.random.usize(..4);
        eventually(|| {
            self.model.request_count() >= target
                || self.client.call(&ListAgents {}).unwrap().iter().all(|agent| agent.status == Default::default())
        });
    }

    fn new_text(&mut self) -> String {
        self.texts += 1;
        format!("text{}x", self.texts)
    }

    fn post(&mut self, agent: usize) {
        let text = self.new_text();
        self.client.call(&Post { channel: handle(agent), text: text.clone(), ..Post::default() }).unwrap();
        self.acknowledged.push(text);
    }

    fn start_sender(&mut self, agent: usize) {
        let text = self.new_text();
        self.senders.push((self.home.spawn(["exec", "--json", "--channel", &handle(agent), &text]), text));
    }

    fn kill_sender(&mut self) {
        let Some((sender, text)) = self.senders.pop() else { return };
        self.kills.clients += usize::from(is_running(sender.pid()));
        sender.signal(Signal::KILL);
        self.acknowledged.extend(sender.wait().stdout.contains(&text).then_some(text));
    }

    fn kill_worker(&mut self) {
        let workers = self.client.call(&GetStatus {}).unwrap().workers;
        let mut ours = family(self.home.server_pid().unwrap());
        ours.retain(|process| workers.iter().any(|worker| worker["pid"] == process.pid));
        // A die of its own, so that the number of workers does not change the later actions.
        if let Some(worker) = self.random.fork().choice(ours).filter(Process::is_alive) {
            kill_process(Pid::from_raw(worker.pid as i32).unwrap(), Signal::KILL).ok();
            eventually(|| !worker.is_alive());
            self.kills.workers += 1;
        }
        self.recover();
    }

    fn kill_server(&mut self) {
        self.processes.extend(family(self.home.server_pid().unwrap()));
        self.home.kill_server();
        self.kills.servers += 1;
        self.home.kioku(["status"]).success();
        self.client = self.home.connect();
        self.recover();
    }

    /// What a person does to let the agents go on.
    fn recover(&mut self) {
        for operation in self.client.call(&Recover {}).unwrap().unresolved {
            assert_eq!(operation.kind, "exec", "hashes settle every other effect: {operation:?}");
            self.client.call(&Abandon { op: operation.op.to_string(), note: "it has ended".into() }).unwrap();
        }
    }

    /// Ends all work, and then has each agent show that it can still do everything.
    fn roll_call(&mut self) {
        self.forecast.lock().unwrap().weather = Weather::Calm;
        for (sender, text) in std::mem::take(&mut self.senders) {
            self.acknowledged.extend(sender.wait().stdout.contains(&text).then_some(text));
        }
        settle(&self.home);
        assert!(self.client.call(&Cancel {}).unwrap().confirmed);
        settle(&self.home);
        self.recover();
        self.roll_calls += 1;
        self.forecast.lock().unwrap().weather = Weather::RollCall(self.roll_calls);
        (0..AGENTS).for_each(|number| self.post(number));
        settle(&self.home);
    }
}
