//! What the model calls have used and cost.

use serde::{Deserialize, Serialize};

use crate::wire::methods;

methods! {
    "usage": GetUsage => Report;
}

#[derive(Debug, Serialize, Deserialize)]
pub struct GetUsage {
    /// How many UTC days, today among them.
    pub days: u32,
    /// A name. Without it, the whole home.
    pub channel: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Report {
    pub total: Sum,
    pub by_purpose: Vec<Group>,
    pub by_channel: Vec<Group>,
    pub by_model: Vec<Group>,
    /// Oldest first, and only the days with a call.
    pub by_day: Vec<Group>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Group {
    pub name: String,
    #[serde(flatten)]
    pub sum: Sum,
}

/// Each figure sums the calls that reported it, and is `None` if none did.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Sum {
    pub calls: u64,
    /// Including `cached`.
    pub input: Option<u64>,
    pub cached: Option<u64>,
    pub output: Option<u64>,
    /// In US dollars.
    pub cost: Option<f64>,
    pub unknown: Unknown,
}

impl Sum {
    /// The name, calls, input, cached input, output and cost, for people. A `+` marks a figure that leaves calls out.
    pub fn row(&self, name: &str) -> [String; 6] {
        let figure = |known: Option<String>, unknown: u64| match known {
            Some(known) if unknown > 0 => known + "+",
            known => known.unwrap_or("unknown".into()),
        };
        let tokens = |known: Option<u64>, unknown| figure(known.map(|count| count.to_string()), unknown);
        let is_whole = self.unknown.cached == self.unknown.input;
        let share =
            self.cached.zip(self.input).filter(|_| is_whole).and_then(|(cached, all)| (cached * 100).checked_div(all));
        [
            name.into(),
            self.calls.to_string(),
            tokens(self.input, self.unknown.input),
            tokens(self.cached, self.unknown.cached) + &share.map(|share| format!(" ({share}%)")).unwrap_or_default(),
            tokens(self.output, self.unknown.output),
            figure(self.cost.map(|cost| format!("${cost:.4}")), self.unknown.cost),
        ]
    }

    /// What to say below the rows that this is the total of. None of them has a `+` unless this one does.
    pub fn footnote(&self) -> Option<String> {
        let has_plus = self.row("").iter().any(|figure| figure.contains('+'));
        let notes = [
            (has_plus, "A + marks a sum that leaves out calls whose figure is unknown."),
            (self.unknown.cost > 0, "Prices go under [models] in the settings file."),
        ];
        let notes: Vec<_> = notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)).collect();
        (!notes.is_empty()).then(|| notes.join(" "))
    }
}

/// How many calls each figure leaves out.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unknown {
    pub input: u64,
    pub cached: u64,
    pub output: u64,
    pub cost: u64,
}
