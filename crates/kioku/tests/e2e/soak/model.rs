//! A model that has agents cause effects which leave a mark each time that they run, and that often fails.

use std::sync::{Arc, Mutex};

use kioku_test_support::*;

use super::{AGENTS, handle};
use crate::cast::{evaluates, sends, speaker};
use crate::support::*;

#[derive(Clone, Copy, Default)]
pub enum Weather {
    /// Every turn ends at once.
    #[default]
    Calm,
    Storm,
    /// Each agent makes one edit, command and evaluation, and nothing fails.
    RollCall(u32),
}

#[derive(Default)]
pub struct Forecast {
    pub weather: Weather,
    /// The marks of replies that broke off, which must never appear.
    pub broken: Vec<String>,
}

pub fn start(seed: u64, forecast: Arc<Mutex<Forecast>>) -> ScriptedModel {
    let straggler = Sleep::new();
    ScriptedModel::respond(move |request| {
        let (agent, mut forecast) = (speaker(request), forecast.lock().unwrap());
        match forecast.weather {
            Weather::Storm => {
                let mut random = fastrand::Rng::with_seed(seed << 32 | request.number as u64);
                let mark = format!("mark{}x", request.number);
                let step = work(&mut random, &agent, &mark, &straggler);
                let broken = match random.u8(..50) {
                    0 | 1 => step.cut(),
                    2 | 3 => step.reset(),
                    4 => step.stall(),
                    5..9 => http_error(random.choice([400, 429, 500, 503]).unwrap(), "Not now."),
                    9..22 => return says(""),
                    _ => return step,
                };
                forecast.broken.push(mark);
                broken
            }
            Weather::RollCall(number) => match roll_call_marks(number, &agent) {
                [edited, ..] if request.raw.contains(&edited) => says(""),
                [edited, run, evaluated] => calls("edit", edit(&agent, &edited))
                    .and_call("exec", json!({ "command": record(&run) }))
                    .and_call("lisp_eval", json!({ "code": format!("(shell {:?})", record(&evaluated)) })),
            },
            Weather::Calm => says(""),
        }
    })
}

pub fn roll_call_marks(number: u32, agent: &str) -> [String; 3] {
    ["edit", "exec", "lisp"].map(|kind| format!("mark{number}{agent}{kind}"))
}

fn work(random: &mut fastrand::Rng, agent: &str, mark: &str, straggler: &Sleep) -> Step {
    let (command, other) = (record(mark), handle(random.usize(..AGENTS)));
    match random.u8(..12) {
        0..3 => calls("edit", edit(agent, mark)),
        3..5 => shell(&format!("{command}; echo {mark} | tee {agent}.out; sleep 0.1")),
        5 => shell(&format!("{command}; setsid {straggler} > /dev/null 2>&1 &")),
        6 => calls("exec", json!({ "command": format!("{command}; echo up; {straggler}"), "background": true })),
        7..9 => evaluates(&format!("(shell {command:?}) (sleep 0.1) (propose-write \"{agent}.out\" {mark:?})")),
        9 => sends(&other, &format!("{mark} @{other}")),
        _ => sends(&other, mark),
    }
}

fn record(mark: &str) -> String {
    format!("echo {mark} >> ../ledger")
}

fn edit(agent: &str, mark: &str) -> Value {
    json!({ "path": format!("{agent}.txt"), "old_text": "END", "new_text": format!("{mark}\nEND") })
}
