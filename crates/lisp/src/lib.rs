//! The SBCL image cache, the worker pool and the Lisp sources.
//!
//! A [`Pool`] gives each [`Owner`] one confined SBCL process, started from a cached core. Code in it reaches the
//! world only through the [`Host`] of the evaluation that is running. Nothing that a worker sends is trusted.

mod evaluation;
mod frame;
mod host;
mod image;
mod inputs;
mod message;
mod outcome;
mod pool;
mod probe;
mod runtime;
mod saved;
mod seats;
mod settings;
mod slot;
mod sources;
#[cfg(test)]
mod tests;
mod worker;

pub use evaluation::{DEFAULT_TIMEOUT, Eval, MAX_TIMEOUT, OnOutput, Resume, Run};
pub use host::{Host, Tool};
pub use inputs::{CopiedInput, Input};
pub use outcome::{Failure, Outcome, Proposal, Restart, Status, Stream};
pub use pool::{Check, Pool};
pub use saved::{AllDefinitions, Definition, remove_tree};
pub use settings::{Owner, Settings};
pub use slot::{Hold, WorkerState, WorkerStatus};

use kioku_protocol::{Error, Result};

const MIB: usize = 1024 * 1024;

/// Runs file work off the runtime's threads.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)?
}
