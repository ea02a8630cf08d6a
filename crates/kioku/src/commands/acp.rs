use clap::Args;
use kioku_protocol::Result;

use crate::cli::Run;
use crate::context::Context;

/// Serve an editor over the Agent Client Protocol, on standard input and output
#[derive(Args)]
pub struct Acp {}

impl Run for Acp {
    fn run(self, context: &mut Context) -> Result<u8> {
        kioku_bridges::serve_acp(context.launcher()?).map(|()| 0)
    }
}
