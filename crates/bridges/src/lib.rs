//! Serves kioku to other agents over MCP and to editors over ACP. Both are clients of the server.
//!
//! Each call or prompt has a connection and a thread of its own, so that it can be aborted alone, and so that a
//! restart of the server between two of them goes unnoticed.

mod abortable;
mod acp;
mod mcp;

pub use acp::serve_acp;
use kioku_client::{Client, Launcher};
use kioku_protocol::{Error, Result};
pub use mcp::serve_mcp;

/// Standard output belongs to the protocol, and peers keep standard error as a log.
fn connect(launcher: &Launcher) -> Result<Client> {
    launcher.connect(|notice| eprintln!("{notice}"))
}

fn block_on(serve: impl Future<Output = Result<()>>) -> Result<()> {
    let runtime = kioku_os::single_thread_runtime().map_err(|cause| Error::io("start the runtime", cause))?;
    let served = runtime.block_on(serve);
    // Threads may still wait for the server, on behalf of a peer that has gone.
    runtime.shutdown_background();
    served
}
