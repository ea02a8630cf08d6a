//! How an operation is declared.

use kioku_config::Route;
use kioku_protocol::Result;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use crate::{Call, Output};

/// An operation's arguments. The type's doc text and fields are what the model, the Lisp user and the reference
/// page all read. A model pays for those words in every request, so keep them few.
pub trait Operation: DeserializeOwned + JsonSchema + Send + 'static {
    const NAME: &str;
    const KIND: Kind;
    const OFFERED: Offered = Offered::Always;
    /// The tool whose place on an allow-list allows this operation.
    const PART_OF: &str = Self::NAME;

    /// The future is always run to its end: it is stopped through `call.actor.cancel`, never by being dropped.
    fn run(self, call: &Call) -> impl Future<Output = Result<Output>> + Send;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Changes nothing, so it may run beside other reads.
    Read,
    Effect,
}

/// Who is offered an operation as a tool. Lisp and clients can call them all.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Offered {
    Always,
    /// Unless commands must go through Lisp.
    WithShell,
    /// Unless Lisp is off.
    WithLisp,
    /// Only to other programs, for what an agent gets by taking turns. It is no Lisp function.
    ToGuests,
    /// No model's tool: a function for Lisp and for clients.
    Never,
}

impl Offered {
    pub fn on(self, route: Route) -> bool {
        match self {
            Self::Always => true,
            Self::WithShell => route != Route::Only,
            Self::WithLisp => route != Route::Off,
            Self::ToGuests | Self::Never => false,
        }
    }
}
