//! Selecting the back end for typed decisions, and seeing how it does.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::wire::methods;
use crate::{Code, Error, Millis};

methods! {
    "decisions.status": GetStatus => Status;
    "decisions.select": Select => Status;
}

/// Calls no back end.
#[derive(Debug, Serialize, Deserialize)]
pub struct GetStatus {}

/// Saves the choice once the back end has answered a known question. `off` asks nothing.
#[derive(Debug, Serialize, Deserialize)]
pub struct Select {
    pub backend: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Status {
    pub backend: String,
    pub model: Option<String>,
    /// A URL or a socket.
    pub address: Option<String>,
    /// Why no request could be sent.
    pub problem: Option<Error>,
    /// Each switch, as it is set.
    pub uses: BTreeMap<String, bool>,
    pub model_choice: String,
    /// Each route's model, by its name.
    pub routes: BTreeMap<String, String>,
    /// Since the server started, oldest first.
    pub recent: Vec<Diagnostic>,
}

/// One request in labels and counts: nothing of what was asked or answered.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Diagnostic {
    pub at: Millis,
    pub purpose: String,
    pub backend: String,
    pub questions: usize,
    pub abstained: usize,
    pub error: Option<Code>,
    pub duration_ms: u64,
}
