//! Requests about participants. One is named by its handle or a unique prefix of its ID.

use serde::{Deserialize, Serialize};

use crate::turn::Mode;
use crate::wire::methods;
use crate::world::{Agent, Stance};

methods! {
    "agent.new": NewAgent => Agent;
    "agent.list": ListAgents => Vec<Agent>;
    "agent.configure": Configure => Agent;
    "agent.approve_plan": ApprovePlan => Agent;
    "agent.move": MoveAgent => Agent;
    "agent.subscribe": Subscribe => Agent;
    "agent.interrupt": Interrupt => Vec<String>;
}

#[derive(Debug, Serialize, Deserialize)]
pub struct NewAgent {
    pub handle: String,
    pub channel: String,
    pub parent: Option<String>,
    pub model: Option<String>,
    #[serde(default)]
    pub read_only: bool,
}

/// Oldest first, without the human.
#[derive(Debug, Serialize, Deserialize)]
pub struct ListAgents {}

/// Changes the settings that are given, all or none. A mode or stance holds at once, the others from the next step.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Configure {
    pub agent: String,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub mode: Option<Mode>,
    pub stance: Option<Stance>,
    /// Those that follow the configuration again.
    pub reset: Vec<Setting>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Setting {
    Model,
    Effort,
    Mode,
}

/// Commits at once. What the agent has in flight finishes where it began.
#[derive(Debug, Serialize, Deserialize)]
pub struct MoveAgent {
    pub agent: String,
    pub channel: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Subscribe {
    pub agent: String,
    pub channel: String,
    pub subscribed: bool,
}

/// Ends the turns of these agents and of their descendants. Responds with the handles of those that were working.
#[derive(Debug, Serialize, Deserialize)]
pub struct Interrupt {
    pub agents: Vec<String>,
}

/// Ends an agent's plan mode and tells it to implement its plan.
#[derive(Debug, Serialize, Deserialize)]
pub struct ApprovePlan {
    pub agent: String,
    /// The user's version, to follow instead.
    #[serde(default)]
    pub edited: Option<String>,
}
