mod login;
mod manage;

use clap::{Args, Subcommand};
use kioku_protocol::Result;

use crate::cli::{Run, subcommands};
use crate::context::Context;

/// Manage the MCP servers whose tools agents get. Alone, serve kioku's own tools on standard input and output
#[derive(Args)]
pub struct Mcp {
    #[command(subcommand)]
    action: Option<Action>,
}

subcommands! {
    #[derive(Subcommand)]
    enum Action {
        Add(manage::Add),
        List(manage::List),
        Remove(manage::Remove),
        Import(manage::Import),
        Login(login::Login),
        Logout(login::Logout),
    }
}

impl Run for Mcp {
    fn run(self, context: &mut Context) -> Result<u8> {
        match self.action {
            Some(action) => action.run(context),
            None => kioku_bridges::serve_mcp(context.launcher()?).map(|()| 0),
        }
    }
}
