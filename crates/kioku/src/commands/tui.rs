use std::io::IsTerminal;

use clap::{Args, CommandFactory};
use kioku_config::Config;
use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, Result};

use crate::cli::{Cli, Run};
use crate::context::Context;

const MAX_COMMAND_CHARS: usize = 20;

#[derive(Args)]
pub struct Tui {
    /// With no command, kioku opens the terminal client, and sends this first
    prompt: Option<String>,
    /// Taken only so that `kioku chanel list` is told about its first word.
    #[arg(hide = true)]
    surplus: Vec<String>,
    /// Names where `--host` keeps the channel and the draft, for after a dropped link.
    #[arg(long, hide = true)]
    bookmark: Option<u64>,
}

impl Tui {
    /// Keeps a slip of the fingers from reaching a model, and a prompt from being dropped beside a command.
    pub fn check(&self, has_command: bool) -> Result<()> {
        let Some(prompt) = &self.prompt else { return Ok(()) };
        let is_literal = std::env::args_os().any(|argument| argument == "--");
        let meant = (!is_literal).then(|| nearest_command(prompt)).flatten();
        let hint = match meant {
            Some(meant) => format!("Did you mean `kioku {meant}`? To send it as a prompt, use `kioku -- {prompt}`."),
            None if has_command || !self.surplus.is_empty() => {
                "Put a prompt of several words in quotes. `kioku --help` lists the commands.".into()
            }
            None => return Ok(()),
        };
        Err(Error::new(Code::Usage, format!("there is no command `{}`", one_line(prompt, 40))).hint(hint))
    }
}

impl Run for Tui {
    fn run(self, context: &mut Context) -> Result<u8> {
        require_terminal(context)?;
        let (launcher, home) = (context.launcher()?, context.home()?);
        let workspace = kioku_workspace::find_root(&launcher.hello.directory);
        let settings = Config::load(&home, Some(&workspace))?.terminal;
        let state_dir = home.data_dir.join("terminal");
        kioku_os::create_private_dir(&state_dir)
            .map_err(|cause| Error::io(format!("create {}", state_dir.display()), cause))?;
        let prompt = self.prompt.filter(|prompt| !prompt.trim().is_empty());
        let command_line = std::sync::Arc::new(crate::slash::Mirror::default());
        let bookmark = self.bookmark;
        let options = kioku_tui::Options { launcher, workspace, settings, prompt, state_dir, bookmark, command_line };
        let farewell = kioku_tui::run(options)?;
        context.console.note(&farewell.text);
        Ok(farewell.status)
    }
}

pub fn require_terminal(context: &Context) -> Result<()> {
    let is_dumb = context.env().get("TERM").is_some_and(|term| term == "dumb");
    if !std::io::stdin().is_terminal() || !std::io::stdout().is_terminal() || is_dumb || context.global.json {
        return Err(Error::new(Code::Usage, "the terminal client needs a terminal, and has no JSON")
            .hint("From a script, use `kioku exec PROMPT`. `kioku --help` lists the commands."));
    }
    Ok(())
}

/// The command that a single word starts, or misses by a letter, or by two if the word is long.
fn nearest_command(word: &str) -> Option<String> {
    if !(3..=MAX_COMMAND_CHARS).contains(&word.len()) || word.contains(char::is_whitespace) {
        return None;
    }
    let (word, cli) = (word.to_lowercase(), Cli::command());
    let names = cli.get_subcommands().map(clap::Command::get_name).chain(["help", "--version"]);
    let distances = names.map(|name| (strsim::damerau_levenshtein(&word, name), name));
    let near =
        distances.filter(|(distance, name)| *distance <= 1 + usize::from(word.len() > 5) || name.starts_with(&word));
    near.min().map(|(_, name)| name.into())
}
