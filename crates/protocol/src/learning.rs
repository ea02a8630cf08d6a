//! The model calls that learn in the background, and keeping a channel out of them.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::wire::methods;
use crate::{CallId, Millis};

methods! {
    "memory.exclude": ExcludeChannel => Excluded;
    "memory.calls": ListCalls => Calls;
    "memory.retry": RetryCall => Vec<BackgroundCall>;
    "memory.dismiss": DismissCall => BackgroundCall;
    "memory.reason": Reason => Vec<BackgroundCall>;
}

/// For good, with every channel below it.
#[derive(Debug, Serialize, Deserialize)]
pub struct ExcludeChannel {
    pub channel: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Excluded {
    pub channel: String,
    /// How many calls, in flight or held, will now save nothing.
    pub dismissed_calls: usize,
}

/// Those of the client's workspace.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ListCalls {
    /// Answer once no background work is under way.
    pub wait: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Calls {
    /// Today's and all that wait for a person, oldest first.
    pub calls: Vec<BackgroundCall>,
    pub reviews_left: u32,
    pub reasoning_left: u32,
    /// The names of the excluded channels here.
    pub excluded: Vec<String>,
}

/// Here and below, `id` may be any unique prefix. The answer is the calls that were made.
#[derive(Debug, Serialize, Deserialize)]
pub struct RetryCall {
    pub id: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct DismissCall {
    pub id: String,
}

/// One round of index reasoning, now.
#[derive(Debug, Serialize, Deserialize)]
pub struct Reason {}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct BackgroundCall {
    pub id: CallId,
    pub purpose: CallPurpose,
    pub state: CallState,
    pub channel: String,
    pub model: String,
    /// What came of it.
    pub detail: String,
    pub at: Millis,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CallPurpose {
    Review,
    Lesson,
    /// Finding atomic facts and links.
    Split,
    /// Checking them for entailment.
    Check,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CallState {
    Running,
    Done,
    /// It may have been answered and billed, but no answer was kept.
    Held,
    /// It was refused, or its answer was of no use.
    Failed,
    Retried,
    Dismissed,
}

impl CallState {
    pub fn waits_for_person(self) -> bool {
        matches!(self, Self::Held | Self::Failed)
    }
}

impl fmt::Display for CallPurpose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for CallState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
