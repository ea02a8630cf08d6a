//! Two homes that differ tenfold in one respect, and the rows that compare them.

use std::time::Duration;

use kioku_client::Client;
use kioku_test_support::{ScriptedModel, TestHome, Value, json};

use crate::measure::{call_tool, in_turns, peak_mb, time};
use crate::report::Report;

/// How a cost may depend on the size.
#[derive(Clone, Copy)]
pub enum Growth {
    Flat,
    Linear,
}

pub type Action<'a> = (&'a str, Growth, &'a dyn Fn(&mut Subject) -> Duration);

pub struct Table<'a> {
    pub report: &'a mut Report,
    pub model: &'a ScriptedModel,
    pub rows: Vec<[String; 6]>,
}

impl Table<'_> {
    /// Adds a row for each action, and one for the peak memory of a new server that has done them all.
    pub fn compare(
        &mut self,
        (usual, unit): (usize, &str),
        fill: impl Fn(&TestHome, usize),
        actions: &[Action<'_>],
        memory: Growth,
    ) {
        // An unoptimised binary only tries the benchmark out.
        let is_trial = cfg!(debug_assertions) && std::env::var_os("KIOKU_TEST_BINARY").is_none();
        let usual = if is_trial { usual / 20 } else { usual };
        let [mut small, mut large] = [usual, 10 * usual].map(|size| Subject::new(self.model, size, &fill));
        let mut title = format!("{usual} {unit}");
        let mut add = |name: &str, [small, large]: [String; 2], ratio: f64, (wording, most): (&str, f64)| {
            let target = self.report.target(wording, ratio <= most);
            self.rows.push([std::mem::take(&mut title), name.into(), small, large, format!("{ratio:.2}"), target]);
        };
        for (name, growth, act) in actions {
            let (rounds, target) = match growth {
                Growth::Flat => (15, ("flat", 2.0)),
                Growth::Linear => (5, ("linear", 15.0)),
            };
            let times = in_turns(rounds, [&mut || act(&mut small), &mut || act(&mut large)]);
            add(name, times.each_ref().map(ToString::to_string), times[1].ratio_to(&times[0]), target);
        }
        let peaks = [small, large].map(|subject| peak_mb(subject.home.server_pid().unwrap().into()));
        let target = match memory {
            Growth::Flat => ("flat", 1.5),
            Growth::Linear => ("linear", 10.0),
        };
        add("peak memory", peaks.map(|mb| format!("{mb:.1} MB")), peaks[1] / peaks[0], target);
    }
}

pub struct Subject {
    client: Client,
    pub home: TestHome,
    pub size: usize,
    changes: usize,
}

impl Subject {
    fn new(model: &ScriptedModel, size: usize, fill: impl Fn(&TestHome, usize)) -> Self {
        let home = TestHome::new(model).with_config("providers.scripted.context_window = 16000");
        fill(&home, size);
        home.kioku(["server", "stop"]).success();
        // Or the first sync that is measured would pay for the filling.
        rustix::fs::sync();
        home.kioku(["log"]).success();
        Self { client: home.connect(), home, size, changes: 0 }
    }

    /// The words are parted by spaces.
    pub fn kioku(&self, words: &str) -> Duration {
        time(|| {
            let output = self.home.command(words.split(' ')).output().unwrap();
            assert!(output.status.success(), "kioku {words}: {}", String::from_utf8_lossy(&output.stderr));
        })
    }

    /// The result must hold `expected`.
    pub fn tool(&mut self, name: &str, arguments: Value, expected: &str) -> Duration {
        let mut result = Value::Null;
        let taken = time(|| result = call_tool(&mut self.client, name, arguments));
        assert!(result.to_string().contains(expected), "{name}: {result:.500}");
        taken
    }

    pub fn restart(&mut self) -> Duration {
        self.home.kioku(["server", "stop"]).success();
        let taken = self.kioku("log --limit 1");
        self.client = self.home.connect();
        taken
    }

    /// A command that adds a line to the file.
    pub fn append(&mut self, path: &str) -> Duration {
        let command = format!("echo {} >> {path}", self.new_text());
        self.tool("exec", json!({ "command": command }), &format!(r#""changed":["{path}"]"#))
    }

    pub fn new_text(&mut self) -> String {
        self.changes += 1;
        format!("change-{}", self.changes)
    }

    pub fn undo(&mut self, path: &str) -> Duration {
        let before = self.home.read(path);
        self.append(path);
        let taken = self.kioku("undo --yes");
        assert!(self.home.read(path) == before);
        taken
    }
}
