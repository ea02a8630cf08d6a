//! One agent in a home of its own, and the turns that it takes there.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use kioku_test_support::{Step, TestHome, TimedModel, says};
use rustix::process::Pid;

use crate::peers::agents::Agent;
use crate::peers::namespace::Namespace;
use crate::peers::processes::Meter;

/// Only a hang reaches it.
const TURN_LIMIT: Duration = Duration::from_secs(1200);

/// Dropping it ends the agent's processes and removes its home.
pub struct Visit<'a> {
    pub namespace: &'a Namespace,
    pub model: &'a TimedModel,
    pub agent: Agent,
    pub home: TestHome,
    pub workspace: PathBuf,
}

pub struct Turn {
    pub launch_ms: f64,
    pub first_request_bytes: f64,
    pub steps_ms: Vec<f64>,
    pub cpu_ms: f64,
    pub peak_mib: f64,
}

impl Visit<'_> {
    /// Launches the agent for a turn in which the model runs this many commands, one by one, and then replies.
    pub fn turn(&self, steps: usize) -> Turn {
        let log_path = self.home.root().join("log");
        let log = File::create(&log_path).unwrap();
        let mut command = self.home.program(self.agent.program());
        command.args(self.agent.arguments()).arg("Do the sums.");
        command.current_dir(&self.workspace).env("PWD", &self.workspace).stdout(log.try_clone().unwrap()).stderr(log);
        // Or the agent's first sync would pay for what was written to set it up.
        rustix::fs::sync();

        let mut meter = Meter::start(self.namespace);
        let (launched, mut status) = (Instant::now(), None);
        let exchanges = self.model.during(sums(self.agent, steps), || {
            status = meter.follow(Pid::from_child(&command.spawn().unwrap()), TURN_LIMIT);
        });
        let (cpu, peak_mib) = meter.finish();
        assert!(
            status.is_some_and(|status| status.exit_status() == Some(0)) && exchanges.len() == steps + 1,
            "{} ended as {status:?} after {} of {} requests. It printed:\n{}",
            self.agent.name(),
            exchanges.len(),
            steps + 1,
            String::from_utf8_lossy(&fs::read(log_path).unwrap()),
        );
        Turn {
            launch_ms: milliseconds(exchanges[0].arrived - launched),
            first_request_bytes: exchanges[0].bytes as f64,
            steps_ms: exchanges.windows(2).map(|pair| milliseconds(pair[1].arrived - pair[0].answered)).collect(),
            cpu_ms: milliseconds(cpu),
            peak_mib,
        }
    }
}

impl Drop for Visit<'_> {
    fn drop(&mut self) {
        self.namespace.clear();
    }
}

/// A refused command would be a very fast one. So each prints a sum that only a shell could have worked out, and the
/// script counts no request that lacks the last one's.
fn sums(agent: Agent, steps: usize) -> impl FnMut(&str) -> Option<Step> + use<> {
    let mut asked = 0;
    move |request| {
        // Without tools it is not part of the turn.
        if !request.contains(r#""tools":[{"#) {
            return None;
        }
        if asked > 0 && !request.contains(&format!("sum-{}-", 1000 + asked)) {
            let last_call = request.rfind("echo sum-").unwrap_or(0);
            eprintln!("The shell did not run step {asked}: {:.800}", &request[last_call..]);
            return None;
        }
        if asked == steps {
            return Some(says("Done."));
        }
        asked += 1;
        Some(agent.shell_call(&format!("echo sum-$((1000 + {asked}))-")))
    }
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}
