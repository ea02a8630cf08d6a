//! Ways to measure that every topic may use.

use std::fmt;
use std::time::{Duration, Instant};

use kioku_client::Client;
use kioku_protocol::turn::CallTool;
use kioku_test_support::Value;

/// The times of one thing over many rounds. Shown as the median and the 90th percentile.
pub struct Times(Vec<Duration>);

impl Times {
    /// Of the medians.
    pub fn ratio_to(&self, baseline: &Self) -> f64 {
        self.percentile(50).div_duration_f64(baseline.percentile(50))
    }

    fn percentile(&self, percent: usize) -> Duration {
        self.0[self.0.len() * percent / 100]
    }
}

impl fmt::Display for Times {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [median, slow] = [50, 90].map(|percent| self.percentile(percent).as_secs_f64() * 1000.0);
        write!(f, "{median:.2} ms ({slow:.2})")
    }
}

pub fn time(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

/// Takes turns between the things measured, so that a busy moment costs them alike. One more round warms them up.
pub fn in_turns<const N: usize>(rounds: usize, things: [&mut dyn FnMut() -> Duration; N]) -> [Times; N] {
    let mut things = things.map(|thing| (thing, Vec::new()));
    for _ in 0..=rounds {
        things.iter_mut().for_each(|(thing, times)| times.push(thing()));
    }
    things.map(|(_, mut times)| {
        times.remove(0);
        times.sort();
        Times(times)
    })
}

pub fn resident_mb(pid: u64) -> f64 {
    status_mb(pid, "VmRSS:")
}

pub fn peak_mb(pid: u64) -> f64 {
    status_mb(pid, "VmHWM:")
}

fn status_mb(pid: u64, field: &str) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let kib = status.lines().find_map(|line| line.strip_prefix(field)?.trim().strip_suffix(" kB"));
    kib.unwrap().parse::<f64>().unwrap() * 1024.0 / 1e6
}

pub fn call_tool(client: &mut Client, name: &str, arguments: Value) -> Value {
    client.call(&CallTool { name: name.into(), arguments, call_id: None }).unwrap()
}
