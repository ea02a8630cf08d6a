use std::io::IsTerminal;

use clap::Args;
use kioku_protocol::{Code, Error, Result};

use crate::cli::Run;
use crate::context::Context;

#[derive(Args)]
pub struct Tui {
    /// With no command, kioku opens the terminal client, and sends this first
    prompt: Option<String>,
}

impl Run for Tui {
    fn run(self, context: &mut Context) -> Result<u8> {
        if !std::io::stdin().is_terminal() || !std::io::stdout().is_terminal() || context.global.json {
            return Err(Error::new(Code::Usage, "the terminal client needs a terminal, and has no JSON")
                .hint("From a script, use `kioku exec PROMPT`. `kioku --help` lists the commands."));
        }
        let (launcher, state_dir) = (context.launcher()?, context.home()?.data_dir.join("terminal"));
        let farewell = kioku_tui::run(kioku_tui::Options {
            launcher,
            prompt: self.prompt,
            state_dir,
            command_line: std::sync::Arc::new(crate::slash::Mirror::default()),
        })?;
        context.console.note(&farewell);
        Ok(0)
    }
}
