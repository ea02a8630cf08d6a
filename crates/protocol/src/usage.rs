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

/// How many calls each figure leaves out.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unknown {
    pub input: u64,
    pub cached: u64,
    pub output: u64,
    pub cost: u64,
}
