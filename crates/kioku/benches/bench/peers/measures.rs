//! What is compared, and kioku's target for each. Less is better in all of them.

use serde::{Deserialize, Serialize};

/// One agent's results.
#[derive(Serialize, Deserialize)]
pub struct Figures {
    pub fresh_launch_ms: f64,
    pub second_launch_ms: f64,
    pub step_ms: f64,
    pub large_step_ms: f64,
    pub slowdown: f64,
    pub steps_cpu_ms: f64,
    pub reply_mib: f64,
    pub steps_mib: f64,
    pub request_bytes: f64,
    /// A peer has no lean setting, so this is its usual request.
    pub lean_request_bytes: f64,
}

pub struct Measure {
    pub name: &'static str,
    unit: &'static str,
    pub of: fn(&Figures) -> f64,
    pub target: Target,
}

#[derive(Clone, Copy)]
pub enum Target {
    /// At most the best peer's figure divided by this.
    PartOfBest(u8),
    AtMost(f64),
    Under(f64),
}

pub const MEASURES: [Measure; 10] = {
    use Target::{AtMost, PartOfBest, Under};
    [
        Measure::new("launch to first request, fresh home", "ms", |it| it.fresh_launch_ms, PartOfBest(8)),
        Measure::new("launch again, kioku's server running", "ms", |it| it.second_launch_ms, PartOfBest(15)),
        Measure::new("one shell step", "ms", |it| it.step_ms, PartOfBest(2)),
        Measure::new("one shell step in 50,000 files", "ms", |it| it.large_step_ms, PartOfBest(1)),
        Measure::new("steps 491–500 against steps 1–10", "", |it| it.slowdown, AtMost(1.3)),
        Measure::new("CPU for 50 steps", "ms", |it| it.steps_cpu_ms, PartOfBest(6)),
        Measure::new("peak memory, one reply", "MiB", |it| it.reply_mib, PartOfBest(4)),
        Measure::new("peak memory, 50 steps", "MiB", |it| it.steps_mib, PartOfBest(4)),
        Measure::new("first request", "bytes", |it| it.request_bytes, AtMost(12_000.0)),
        Measure::new("first request, kioku with lean tools", "bytes", |it| it.lean_request_bytes, Under(4000.0)),
    ]
};

impl Measure {
    const fn new(name: &'static str, unit: &'static str, of: fn(&Figures) -> f64, target: Target) -> Self {
        Self { name, unit, of, target }
    }

    /// With at least three digits, and the unit.
    pub fn show(&self, value: f64) -> String {
        let number = match value {
            0.0..9.995 => format!("{value:.2}"),
            9.995..99.95 => format!("{value:.1}"),
            _ => with_commas(value.round() as u64),
        };
        format!("{number} {}", self.unit).trim_end().into()
    }

    pub fn target_wording(&self) -> String {
        match self.target {
            Target::PartOfBest(1) => "at most the best".into(),
            Target::PartOfBest(parts) => format!("at most 1/{parts} of the best"),
            Target::AtMost(limit) => format!("at most {}", self.show(limit)),
            Target::Under(limit) => format!("under {}", self.show(limit)),
        }
    }
}

fn with_commas(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", with_commas(number / 1000), number % 1000) }
}
