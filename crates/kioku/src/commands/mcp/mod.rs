mod login;
mod manage;

use clap::{Args, Subcommand};
use kioku_protocol::Result;

use crate::cli::{Run, subcommands};
use crate::context::Context;

/// Manage the MCP servers whose tools agents get
#[derive(Args)]
pub struct Mcp {
    #[command(subcommand)]
    action: Action,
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
        self.action.run(context)
    }
}
