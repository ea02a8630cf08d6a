use std::path::PathBuf;

use clap::{Args, CommandFactory};
use clap_mangen::Man;
use kioku_protocol::{Error, Result};
use serde_json::json;

use crate::cli::{Cli, Run};
use crate::context::Context;

const DESCRIPTION: &str = "\
kioku is a coding agent for the terminal. Its model programs a confined, persistent Common Lisp image. Every effect is \
journaled before it happens, and all work runs on one background server that outlives the terminal.

With no command, kioku opens the terminal client. `kioku exec PROMPT` runs one turn with no UI, `kioku undo` takes the \
last one back, and `kioku doctor` checks the installation.

Settings are in ~/.config/kioku/config.toml. With KIOKU_HOME=DIR, the settings, the data and the server's socket are \
all under DIR.

The exit status is 0 when done, 1 on failure, 2 for wrong usage or configuration, 3 when a person is needed, and 130 \
when interrupted.";

/// Print the manual page, to read with `man -l -`
#[derive(Args)]
pub struct Manual {
    /// Write it into DIR instead, with a page for each command
    #[arg(long, value_name = "DIR")]
    into: Option<PathBuf>,
}

impl Run for Manual {
    fn run(self, context: &mut Context) -> Result<u8> {
        let cli = Cli::command().long_about(DESCRIPTION).disable_help_subcommand(true);
        let Some(folder) = self.into else {
            let mut page = Vec::new();
            Man::new(cli).render(&mut page).map_err(Error::internal)?;
            let page = String::from_utf8_lossy(&page);
            return context.console.report(&json!({ "page": page }), |_| page.to_string());
        };
        let folder = context.directory()?.join(folder);
        (std::fs::create_dir_all(&folder).and_then(|()| clap_mangen::generate_to(cli, &folder)))
            .map_err(|cause| Error::io(format!("write the manual into {}", folder.display()), cause))?;
        context.console.report(&json!({ "directory": folder }), |_| format!("The manual is in {}.", folder.display()))
    }
}
