use clap::{Args, Subcommand};
use kioku_protocol::Result;
use kioku_protocol::journal::{Grant, ListGrants, RevokeGrants};

use crate::cli::{Run, subcommands};
use crate::console::{local_time, table};
use crate::context::Context;

subcommands! {
    /// List or revoke the commands that may always run outside the sandbox
    #[derive(Subcommand)]
    pub enum Approvals {
        List(List),
        Revoke(Revoke),
    }
}

/// Show the prefixes that you allowed with "always" in this workspace
#[derive(Args)]
pub struct List {
    /// Those of every workspace
    #[arg(long)]
    everywhere: bool,
}

/// Have kioku ask again before a command with this prefix leaves the sandbox
#[derive(Args)]
pub struct Revoke {
    /// As `kioku approvals list` shows it, in quotes
    #[arg(required_unless_present = "all")]
    prefix: Option<String>,
    /// Every prefix of this workspace
    #[arg(long, conflicts_with = "prefix")]
    all: bool,
}

impl Run for List {
    fn run(self, context: &mut Context) -> Result<u8> {
        let row =
            |grant: &Grant| [grant.prefix.clone(), local_time(grant.granted_at), grant.workspace.display().to_string()];
        context.ask(&ListGrants { everywhere: self.everywhere }, |grants| {
            if grants.is_empty() { "No prefix is approved.".into() } else { table(grants.iter().map(row)) }
        })
    }
}

impl Run for Revoke {
    fn run(self, context: &mut Context) -> Result<u8> {
        context.ask(&RevokeGrants { prefix: self.prefix }, |grants| {
            let revoked: String = grants.iter().map(|grant| format!("Revoked `{}`.\n", grant.prefix)).collect();
            if revoked.is_empty() { "No prefix was approved here.".into() } else { revoked }
        })
    }
}
