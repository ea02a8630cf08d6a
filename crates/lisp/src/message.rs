//! The messages between the host and a worker. The other side is `lisp/kernel/main.lisp`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use kioku_protocol::Error;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::probe::Report;
use crate::{Definition, Failure, Restart, Stream};

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum ToWorker<'a> {
    Hello {
        generation: u64,
        scratch: &'a Path,
        heap_mb: u64,
        hidden: &'a [PathBuf],
    },
    Tools {
        tools: Vec<Value>,
    },
    Eval {
        id: u64,
        code: &'a str,
        inputs: BTreeMap<&'a str, PathBuf>,
        pause_on_error: bool,
    },
    Resume {
        restart: usize,
        code: Option<&'a str>,
    },
    Interrupt {
        id: u64,
    },
    Query {
        id: u64,
        what: Query,
        text: &'a str,
    },
    Reply {
        call: u64,
        value: Value,
    },
    #[serde(rename = "reply")]
    Refusal {
        call: u64,
        error: Error,
    },
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Query {
    Describe,
    Complete,
    Inspect,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum FromWorker {
    Ready { probe: Report },
    Answer { id: u64, value: Option<Value>, error: Option<String> },
    Output { stream: Stream, text: String },
    Defined(Definition),
    Call { call: u64, name: String, arguments: Value },
    Propose { call: u64, path: String, content: Option<String> },
    Definitions { call: u64 },
    Forget { call: u64, name: String },
    Result(Box<Ending>),
}

impl FromWorker {
    /// The number under which the worker awaits a reply, if it does.
    pub fn call(&self) -> Option<u64> {
        match self {
            Self::Call { call, .. }
            | Self::Propose { call, .. }
            | Self::Definitions { call }
            | Self::Forget { call, .. } => Some(*call),
            _ => None,
        }
    }
}

#[derive(Deserialize)]
pub struct Ending {
    pub id: u64,
    pub status: EndingStatus,
    /// JSON text, so that a value can never make the message around it unreadable.
    pub value: Option<String>,
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    pub error: Option<Failure>,
    #[serde(default)]
    pub restarts: Vec<Restart>,
    pub warnings: Vec<String>,
    pub notices: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EndingStatus {
    Ok,
    Error,
    Interrupted,
    Paused,
}
