//! The runs behind the figures. The agents take turns, so that a busy moment costs them alike.

use std::time::Instant;

use kioku_test_support::{TestHome, TimedModel};

use crate::peers::agents::Agent;
use crate::peers::measures::Figures;
use crate::peers::namespace::Namespace;
use crate::peers::turn::{Turn, Visit};
use crate::sources::populate;

pub const RUNS: usize = 3;
pub const STEPS: usize = 50;
/// For the agents that would spend minutes among 50,000 files.
pub const FEWER_STEPS: usize = 11;

struct Trials<'a> {
    namespace: &'a Namespace,
    model: TimedModel,
    agents: &'a [Agent],
}

/// In the order of `agents`.
pub fn measure(namespace: &Namespace, agents: &[Agent]) -> Vec<Figures> {
    let trials = Trials { namespace, model: TimedModel::start(), agents };
    let replies = trials.in_turns("one reply, twice", RUNS, |visit| [visit.turn(0), visit.turn(0)]);
    let steps = trials.in_turns("50 steps", RUNS, |visit| visit.turn(STEPS));
    let long = trials.in_turns("500 steps", RUNS, |visit| visit.turn(500).steps_ms);

    let shared = repository(TestHome::without_model(), 50_000);
    let large = trials.in_turns("50,000 files", RUNS, |visit| {
        visit.workspace = shared.workspace();
        visit.turn(if matches!(visit.agent, Agent::Kioku | Agent::Pi) { STEPS } else { FEWER_STEPS })
    });

    let lean = trials.visit(Agent::Kioku);
    lean.home.configure("tools = 'lean'");
    let lean_bytes = lean.turn(0).first_request_bytes;

    let step = |turn: &Turn| median(&turn.steps_ms, |ms| *ms);
    let figures = |(at, agent): (usize, &Agent)| {
        let request_bytes = median(&replies[at], |[fresh, _]| fresh.first_request_bytes);
        Figures {
            fresh_launch_ms: median(&replies[at], |[fresh, _]| fresh.launch_ms),
            second_launch_ms: median(&replies[at], |[_, second]| second.launch_ms),
            step_ms: median(&steps[at], step),
            large_step_ms: median(&large[at], step),
            slowdown: median(&long[at], |steps| median(&steps[490..], |ms| *ms) / median(&steps[..10], |ms| *ms)),
            steps_cpu_ms: median(&steps[at], |turn| turn.cpu_ms),
            reply_mib: median(&replies[at], |[fresh, _]| fresh.peak_mib),
            steps_mib: median(&steps[at], |turn| turn.peak_mib),
            request_bytes,
            lean_request_bytes: if *agent == Agent::Kioku { lean_bytes } else { request_bytes },
        }
    };
    agents.iter().enumerate().map(figures).collect()
}

impl Trials<'_> {
    /// For each agent, what each of its runs gave.
    fn in_turns<T>(&self, name: &str, runs: usize, trial: impl Fn(&mut Visit) -> T) -> Vec<Vec<T>> {
        let mut results: Vec<_> = self.agents.iter().map(|_| Vec::new()).collect();
        for run in 1..=runs {
            for (agent, results) in self.agents.iter().zip(&mut results) {
                let start = Instant::now();
                results.push(trial(&mut self.visit(*agent)));
                eprintln!("{name}, run {run} of {runs}: {} took {:.1?}", agent.name(), start.elapsed());
            }
        }
        results
    }

    fn visit(&self, agent: Agent) -> Visit<'_> {
        let home = repository(agent.fresh_home(self.model.base_url()), 10);
        Visit { namespace: self.namespace, model: &self.model, agent, workspace: home.workspace(), home }
    }
}

fn repository(home: TestHome, files: usize) -> TestHome {
    populate(&home, files);
    // The files go into one pack, as in a clone, and no maintenance starts in the background to count as the agent's.
    let settings = "[core]\nbigFileThreshold = 1\n[maintenance]\nauto = false\n";
    home.write(home.user_home().join(".config/git/config"), settings);
    let home = home.with_git();
    std::fs::remove_dir_all(home.user_home().join(".config/git")).unwrap();
    home
}

fn median<T>(items: &[T], value: impl Fn(&T) -> f64) -> f64 {
    let mut values: Vec<_> = items.iter().map(value).collect();
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}
