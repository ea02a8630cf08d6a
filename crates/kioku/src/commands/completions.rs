use clap::{Args, Command, CommandFactory};
use clap_complete::Shell;
use kioku_protocol::Result;
use serde_json::json;

use crate::cli::{Cli, Run};
use crate::context::Context;

/// Print the completion script for a shell
#[derive(Args)]
pub struct Completions {
    /// The shell that will load it
    shell: Shell,
}

impl Run for Completions {
    fn run(self, context: &mut Context) -> Result<u8> {
        let cli = Cli::command();
        // Without the prompt, which a shell would expect before the command.
        let flags = cli.get_arguments().filter(|it| !it.is_positional() && !it.is_hide_set());
        let root = Command::new("kioku").version(env!("CARGO_PKG_VERSION"));
        let mut offered = root.args(flags).subcommands(cli.get_subcommands());
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut offered, "kioku", &mut script);
        let script = String::from_utf8_lossy(&script);
        context.console.report(&json!({ "script": script }), |_| script.to_string())
    }
}
